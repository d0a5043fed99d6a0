//! Routines of the library that FUN comes to from several places. Each is profiled once for a signature, as a function
//! of the IR.
//!
//! The first call is put in place, where all that is known of its arguments serves. A second one starts the profile
//! again. A size or a constant stays one within the function, unless another call differs in it.

use super::context::Profiler;
use super::outlines::{Circumstances, Handling, Outlined};
use crate::ir::{Def, Range, Scalar, Type, ValueId};
use crate::scope::Slot;
use crate::sites::{Eval, Handler, Stop};
use crate::syntax::Name;
use crate::value::{Arg, Id, Leaf, Signal, Value};
use rustc_hash::FxBuildHasher;
use std::hash::BuildHasher;
use std::mem::{replace, take};
use std::rc::Rc;

const SIGNALS: [Signal; 2] = [Signal::Error, Signal::Warning];

impl Profiler<'_> {
    /// `routine` takes and gives only data. R's own warnings within it must not name the user's call.
    pub fn call_outlined(&mut self, routine: &Name, values: &[Value]) -> Eval<Value> {
        let in_place = |cx: &mut Self| cx.call_named(routine, values);
        if !self.lessons.outlined.contains(routine) {
            self.note_call_in_place(routine)?;
            return in_place(self);
        } else if !values.iter().all(Value::is_data) || !self.ir.makes_checks() {
            return in_place(self);
        }
        self.settle()?;
        let arguments = [self.state.get(&Slot::Stream)].into_iter().chain(values.iter().map(Value::without_origins));
        let arguments = Value::list(arguments.collect());
        let circumstances = Circumstances {
            routine: routine.clone(),
            arguments: self.shape_of(&arguments).in_arrays(),
            watch: self.position.watch,
            handling: SIGNALS.map(|signal| match self.handler(signal) {
                None => Handling::Nothing,
                Some(handler) => handler.target.map_or(Handling::Drops, |_| Handling::Jumps),
            }),
        };
        let leaves = self.flatten(&arguments, &circumstances.arguments).into_iter();
        let leaves: Vec<_> = leaves.map(|leaf| self.fill(leaf, None)).collect();
        match self.outline_for(circumstances, &leaves)? {
            Some(outlined) => self.call_function(&outlined, &leaves),
            None => in_place(self),
        }
    }

    /// An attempt that was taken back is no other call, but a turn of an unrolled loop is.
    fn note_call_in_place(&mut self, routine: &Name) -> Eval<()> {
        let callers = self.state.callers(self.caller);
        let path: Vec<_> = callers.map(|frame| self.state.frame(frame).position.key).collect();
        let call = (self.key(path), self.ir.scope());
        match self.outlines.put_in_place.insert(routine.clone(), call) {
            Some((key, scope)) if key != call.0 || self.ir.is_open(scope) => {
                self.lessons.outlined.insert(routine.clone());
                Err(Stop::Restart)
            }
            _ => Ok(()),
        }
    }

    fn outline_for(&mut self, circumstances: Circumstances, leaves: &[ValueId]) -> Eval<Option<Rc<Outlined>>> {
        let lesson = |place| (circumstances.routine.clone(), leaves.len(), place);
        for known in self.outlines.made.clone().into_iter().filter(|it| it.circumstances == circumstances) {
            let differs = |&place: &usize| {
                !known.parameters.contains(&known.given[place]) && !self.are_same(known.given[place], leaves[place])
            };
            let differing: Vec<_> = (0..leaves.len()).filter(differs).map(lesson).collect();
            if !differing.is_empty() {
                self.lessons.parameters.extend(differing);
                return Err(Stop::Restart);
            } else if self.accepts(&known, leaves) {
                return Ok(Some(known));
            }
        }
        let is_parameter = |place: usize| {
            !self.ir.values().is_free_of_ops(leaves[place]) || self.lessons.parameters.contains(&lesson(place))
        };
        let are_parameters: Vec<_> = (0..leaves.len()).map(is_parameter).collect();
        let outlined = self.apart(|cx| cx.profile_function(circumstances, leaves, &are_parameters))?.map(Rc::new);
        self.outlines.made.extend(outlined.clone());
        Ok(outlined)
    }

    /// Whether these leaves are all that the function takes its parameters to be.
    fn accepts(&self, known: &Outlined, leaves: &[ValueId]) -> bool {
        let ir = self.ir;
        std::iter::zip(&known.given, leaves).all(|(&given, &leaf)| {
            let is_long_enough = ir.ty(given).join(ir.ty(leaf)) == ir.ty(given);
            !known.parameters.contains(&given)
                || (self.are_same(leaf, argument_for(known, leaves, given))
                    && ir.range(leaf).within(ir.range(given))
                    && is_long_enough)
        })
    }

    fn are_same(&self, a: ValueId, b: ValueId) -> bool {
        let is_size = |it| self.ir.ty(it) == Type::Scalar(Scalar::Int) && self.is_size(it);
        a == b || (is_size(a) && is_size(b) && self.same_size(a, b).is_some())
    }

    /// Runs `profile` with nothing of the caller's in sight.
    fn apart<T>(&mut self, profile: impl FnOnce(&mut Self) -> T) -> T {
        let (savepoint, position, memos) = (self.state.mark(), self.position, take(&mut self.memos));
        let control = (take(&mut self.targets), take(&mut self.handlers), take(&mut self.guards));
        let (rolled, allowance) = (take(&mut self.rolled), self.budget.allowance.take());
        let (imports, loops_open) = (take(&mut self.imports.values), replace(&mut self.loops_open, 0));
        let profiled = profile(self);
        self.state.undo(savepoint);
        (self.position, self.memos) = (position, memos);
        (self.targets, self.handlers, self.guards) = control;
        (self.rolled, self.budget.allowance) = (rolled, allowance);
        (self.imports.values, self.loops_open) = (imports, loops_open);
        profiled
    }

    /// `None` if the routine can only be put in place.
    fn profile_function(
        &mut self,
        circumstances: Circumstances,
        leaves: &[ValueId],
        are_parameters: &[bool],
    ) -> Eval<Option<Outlined>> {
        let (ir, mut open, mut given) = (self.ir, self.ir.open_function(), Vec::new());
        for (place, &leaf) in leaves.iter().enumerate() {
            let twin = (0..place).find(|&earlier| are_parameters[earlier] && self.are_same(leaves[earlier], leaf));
            given.push(match twin {
                _ if !are_parameters[place] => leaf,
                Some(earlier) => given[earlier],
                None => {
                    let keeps_length = place > 0 && !are_parameters[place - 1];
                    let (ty, range) = general_form(ir.ty(leaf), ir.range(leaf), keeps_length);
                    ir.take(&mut open, ty, range)
                }
            });
        }
        let arguments = self.rebuild(&circumstances.arguments, &mut given.iter().copied());
        self.position.key = FxBuildHasher.hash_one(&circumstances.routine);
        let effects = self.state.get(&Slot::Effects);
        let outcome = self.scope(|cx| cx.run_routine(&circumstances, &cx.as_parameters(&arguments)));
        let value = match outcome {
            Ok(value) if value.is_data() && self.state.get(&Slot::Effects) == effects => value,
            outcome => {
                ir.abandon_function(open);
                return outcome.map(|_| None).or_else(|stop| if stop.ends_profile() { Err(stop) } else { Ok(None) });
            }
        };
        let shape = self.shape_of(&value);
        let leaves: Vec<_> = self.flatten(&value, &shape).into_iter().map(|leaf: Leaf| self.fill(leaf, None)).collect();
        let (parameters, mut results) = (open.parameters.clone(), Vec::new());
        for &leaf in &leaves {
            if !self.follows_from(leaf, &parameters) && !results.contains(&leaf) {
                results.push(leaf);
            }
        }
        let function = ir.close_function(open, results.clone());
        Ok(Some(Outlined { circumstances, given, parameters, function, shape, leaves, results }))
    }

    /// Gives the list of how it ended (0, or 1 + the place of the signal that it met), the stream and its value.
    fn run_routine(&mut self, circumstances: &Circumstances, arguments: &Value) -> Eval<Value> {
        let parts = arguments.parts();
        self.state.set(Slot::Stream, parts[0].clone());
        let args = parts[1..].iter().map(|&value| Arg::plain(value.clone())).collect();
        let done = self.state.new_id();
        self.with_target(done, |cx| cx.run_under_handlers(circumstances, args, done, 0))
    }

    /// The caller's handlers from place `at` on are stood in for by targets within the function.
    fn run_under_handlers(
        &mut self,
        circumstances: &Circumstances,
        args: Vec<Arg>,
        done: Id,
        at: usize,
    ) -> Eval<Value> {
        let end = |cx: &mut Self, how: usize, value| {
            let parts = vec![Value::Raw(cx.ir.of(how as i32)), cx.state.get(&Slot::Stream), value];
            cx.jump(done, Value::list(parts))
        };
        let Some(&handling) = circumstances.handling.get(at) else {
            let value = self.with_own_signals(|cx| cx.call(&Value::Known(circumstances.routine.clone()), args))?;
            return end(self, 0, value);
        };
        let target = (handling == Handling::Jumps).then(|| self.state.new_id());
        self.handlers.extend((handling != Handling::Nothing).then_some(Handler { signal: SIGNALS[at], target }));
        let inner = |cx: &mut Self| cx.run_under_handlers(circumstances, args, done, at + 1);
        let Some(target) = target else { return inner(self) };
        self.with_target(target, inner)?;
        end(self, at + 1, Value::Never)
    }

    /// Whether the caller can work it out itself, and so keep what it knows of its sizes.
    fn follows_from(&self, leaf: ValueId, parameters: &[ValueId]) -> bool {
        let values = self.ir.values();
        let is_whole = |value: ValueId| values[value].ty == Type::Scalar(Scalar::Int);
        let (mut is_made_within, mut is_costly, mut is_size) = (false, false, is_whole(leaf));
        values.reach(leaf, &mut Default::default(), |part| match parameters.contains(&part) {
            true => is_size &= is_whole(part),
            false => {
                is_made_within |= values.is_pinned(part);
                is_costly |= !is_whole(part) && !values.is_free_of_ops(part);
            }
        });
        !is_made_within && (is_size || !is_costly)
    }

    fn call_function(&mut self, outlined: &Outlined, leaves: &[ValueId]) -> Eval<Value> {
        let ir = self.ir;
        let arguments = outlined.parameters.iter().map(|&it| argument_for(outlined, leaves, it)).collect();
        let results = ir.call(outlined.function, arguments);
        let mut returned =
            outlined.leaves.iter().map(|&leaf| match outlined.results.iter().position(|&it| it == leaf) {
                Some(at) => results[at],
                None => self.at_caller(outlined, leaves, leaf),
            });
        let value = self.with_areas(&self.rebuild(&outlined.shape, &mut returned));
        let [&Value::Raw(how), stream, value] = value.parts()[..] else { unreachable!("it gives three parts") };
        self.state.set(Slot::Stream, stream.clone());
        for (code, signal) in (1..).zip(SIGNALS) {
            if let Some(target) = self.handler(signal).and_then(|handler| handler.target) {
                self.branch(
                    ir.eq(how, code),
                    |cx, met| if met { cx.jump(target, Value::Null) } else { Ok(Value::Null) },
                )?;
            }
        }
        Ok(value.clone())
    }

    fn at_caller(&self, outlined: &Outlined, leaves: &[ValueId], value: ValueId) -> ValueId {
        match self.ir.def(value) {
            _ if outlined.parameters.contains(&value) => argument_for(outlined, leaves, value),
            Def::Prim(prim, operands) => {
                let operands: Vec<_> = operands.into_iter().map(|it| self.at_caller(outlined, leaves, it)).collect();
                self.ir.prim(prim, &operands)
            }
            _ => value,
        }
    }
}

fn argument_for(outlined: &Outlined, leaves: &[ValueId], given: ValueId) -> ValueId {
    leaves[outlined.given.iter().position(|&it| it == given).expect("it was given")]
}

/// A type and a range that other calls' arguments are likely to have too.
fn general_form(ty: Type, range: Range, keeps_length: bool) -> (Type, Range) {
    let ty = if ty.is_array() && !keeps_length { Type::Array { element: ty.scalar(), length: None } } else { ty };
    (ty, if ty == Type::Scalar(Scalar::Int) { range.widen() } else { Range::of(ty.scalar()) })
}
