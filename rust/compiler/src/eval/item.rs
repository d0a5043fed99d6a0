//! The program of one item.

use super::context::Profiler;
use super::result::Layout;
use crate::host::Kind;
use crate::ir::{Def, Prim, Range, Scalar, Type};
use crate::parameter::Parameter;
use crate::scope::Slot;
use crate::setup::ROption;
use crate::sites::{Eval, Stop};
use crate::value::{Arg, Value};

impl Profiler<'_> {
    /// Builds the program of one item.
    pub fn profile(&mut self) -> Eval<Layout> {
        let ir = self.ir;
        if self.is_on(ROption::WarnsOfGrowth) {
            return self
                .refuse("a device does not warn of each vector that grows", "set options(check.bounds = FALSE)");
        }
        self.state.set(Slot::Stream, Value::Raw(ir.float(Def::Stream, Type::Scalar(Scalar::Stream), Range::ANY)));
        self.state.set(Slot::Options, Value::Dots([].into()));
        self.state.set(Slot::Effects, Value::list(vec![]));
        let outcome = self.scope(|cx| {
            let job = cx.import(cx.job)?;
            let value = cx.call(&job, vec![Arg::plain(cx.scalar(Kind::Integer, ir.add(ir.item(), 1)))])?;
            cx.end_item(value)
        });
        let value = match outcome {
            // Items that break an assumption may never get there.
            Err(Stop::Rare(rare)) if !rare.is_refusal() && !self.lessons.assumes_nothing && self.has_assumed() => {
                self.lessons.assumes_nothing = true;
                return Err(Stop::Restart);
            }
            // R raises an error at the first item, and has the words for it.
            Err(Stop::Rare(rare)) if !rare.is_refusal() => {
                ir.check(true, self.site_of(&rare));
                self.notes.leaves_steps = false;
                Value::Null
            }
            outcome => outcome?,
        };
        self.write_result(&value)
    }

    fn end_item(&mut self, value: Value) -> Eval<Value> {
        self.each(&self.state.get(&Slot::Options), &mut |cx, options| match options.parts()[..] {
            [] => Ok(Value::Null),
            _ => cx.refuse("it changes an option, and does not set it back", "set the option before, outside FUN"),
        })?;
        if self.lessons.sets_seed {
            self.leave_generator()?;
        }
        let value = self.complete(&value)?;
        self.with_steps(&value)
    }

    /// R's generator goes on from where the last item left its own.
    fn leave_generator(&mut self) -> Eval<Value> {
        let (ir, Value::Raw(stream)) = (self.ir, self.state.get(&Slot::Stream)) else {
            unreachable!("it is always set")
        };
        let items = ir.parameter(Parameter::Items, Scalar::Int, Range::LENGTH);
        self.branch(ir.eq(ir.add(ir.item(), 1), items), |cx, is_last| {
            let words = cx.integers((0..6).map(|at| ir.prim(Prim::Word(at), &[stream])).collect());
            if is_last { cx.call_named(".leave_generator", &[words]) } else { Ok(Value::Null) }
        })
    }

    /// Refuses a function that reads an option which the item has set.
    pub(super) fn require_usual_options(&self, function: &str) -> Eval<()> {
        let held = self.state.get(&Slot::Options);
        let changed =
            held.alternatives().iter().flat_map(|it| if let Value::Dots(options) = it { &options[..] } else { &[] });
        match changed.flat_map(|it| &it.name).find(|option| self.reads_option(function, option)) {
            Some(option) => {
                self.unsupported(format!("`{function}()` reads the option `{option}`, which FUN has changed"))
            }
            None => Ok(()),
        }
    }
}
