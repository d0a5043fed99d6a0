//! Functions that call themselves, as a loop over a stack.
//!
//! The IR cannot resume in the middle of a body, so a call runs from its start again each time that one of its own calls
//! has ended. It takes the answers of those that it has made before, and is suspended at the first that has none. What
//! calls change outside themselves, such as the random stream, is kept with each call and each answer, so every run of a
//! call does the same.

use super::context::Profiler;
use super::loops::Repetition;
use super::matching::Matched;
use super::recursive_call::Recursion;
use crate::entry::Trait;
use crate::ir::{Prim, ValueId};
use crate::scope::{Invoked, Savepoint, Slot};
use crate::setup::Setup;
use crate::sites::{Eval, Stop};
use crate::syntax::{Argument, Expr, Name};
use crate::value::{Arg, Closure, Code, Env, Id, Value};
use rustc_hash::FxBuildHasher;
use std::hash::BuildHasher;

/// R's own limit. An item that goes deeper is replayed, and so gets R's error.
const DEEPEST: i32 = 5000;
const HINT: &str = "assign the argument to a variable before the call";
/// The calls that are under way, the answers that they have had, and the next of those that the running call takes.
const SLOTS: [&str; 3] = [".calls", ".answers", ".cursor"];
/// The parts of a call on the stack. Its arguments follow, a list for each pattern.
const PATTERN: usize = 0;
const FIRST_ANSWER: usize = 1;
const SHARED: usize = 2;
const ARGUMENTS: usize = 3;

/// Names a function's code in any profile.
pub fn code_key(closure: &Closure) -> Option<u64> {
    let Code::User { fingerprint, .. } = closure.code else { return None };
    Some(FxBuildHasher.hash_one((fingerprint, closure.function.node)))
}

/// Adds the variables that `expr` is sure to read before it does anything else. Says whether it does nothing else.
fn first_reads(cx: &Setup, expr: &Expr, names: &mut Vec<Name>) -> bool {
    let mut reads_all = |parts: &[Argument]| parts.iter().all(|it| first_reads(cx, &it.value, names));
    match expr {
        Expr::Literal(_) | Expr::Embedded(_) => true,
        Expr::Call(call) if cx.callee_is(call, Trait::ReadsAllAtOnce) => reads_all(&call.arguments),
        Expr::Call(call) if !call.arguments.is_empty() => {
            if call.is("<-") || call.is("=") {
                reads_all(&call.arguments[1..]);
            } else if cx.callee_is(call, Trait::ReadsFirstAtOnce) {
                reads_all(&call.arguments[..1]);
            }
            false
        }
        Expr::Symbol(name) => {
            names.push(name.clone());
            true
        }
        _ => false,
    }
}

fn parts(record: &Value) -> &[Value] {
    if let Value::List(list) = record { &list.elements } else { unreachable!("a record is a list") }
}

fn raw(value: &Value) -> ValueId {
    if let &Value::Raw(raw) = value { raw } else { unreachable!("it was stored raw") }
}

impl Profiler<'_> {
    /// The call's value, if an earlier profile found that the function is recursive.
    pub(super) fn call_recursive(&mut self, closure: &Closure, args: &[Arg]) -> Option<Eval<Value>> {
        code_key(closure).filter(|key| self.lessons.recursive.contains(key))?;
        let running: Vec<_> = self.recursions.iter().map(|it| it.closure.clone()).collect();
        Some(match running.iter().position(|it| self.is_same_closure(it, closure)) {
            Some(level) => self.call_within(level, args),
            None => self.recurse(closure, args),
        })
    }

    fn is_same_closure(&mut self, a: &Closure, b: &Closure) -> bool {
        match (a.env, b.env) {
            _ if code_key(a) != code_key(b) => false,
            (Env::Host(a), Env::Host(b)) if a != b => self.holds("identical", [a, b]),
            (a, b) => a == b,
        }
    }

    /// The values of the arguments, by their full names. R would force them later, so that must make no difference.
    fn force_early(&mut self, closure: &Closure, args: &[Arg], shared: &[Slot]) -> Eval<Vec<Arg>> {
        let formals = closure.function.formal_names();
        let Matched { values, dots } = self.match_or_fail(&formals, args.to_vec())?;
        let named = std::iter::zip(formals, values).filter(|it| !it.1.is_missing());
        let mut args: Vec<_> = named.map(|(name, value)| Arg::named(name, value)).chain(dots).collect();
        let mut first = Vec::new();
        first_reads(self, &closure.function.body, &mut first);
        let has_default =
            |name: &Name| closure.function.formals.iter().any(|it| it.name == *name && it.default.is_some());
        let is_given = |name: &Name| args.iter().any(|arg| arg.name.as_ref() == Some(name));
        first.truncate(first.iter().take_while(|name| is_given(name) || !has_default(name)).count());
        let turn = |arg: &Arg| first.iter().position(|name| arg.name.as_ref() == Some(name));
        let mut order: Vec<_> = (0..args.len()).collect();
        order.sort_by_key(|&at| turn(&args[at]).unwrap_or(usize::MAX));
        for at in order {
            args[at].value = match &args[at].value {
                Value::Promise(promise) if turn(&args[at]).is_none() => {
                    self.force_if_harmless(&args[at].value, promise.id, shared)?
                }
                value => self.force(value)?,
            };
        }
        Ok(args)
    }

    /// An error is left to R, which knows whether the argument is ever used.
    fn force_if_harmless(&mut self, value: &Value, promise: Id, shared: &[Slot]) -> Eval<Value> {
        let (mark, handlers) = (self.state.mark(), self.handlers.clone());
        self.handlers.retain(|handler| handler.target.is_none());
        let forced = self.force(value);
        self.handlers = handlers;
        let is_effect = |(slot, _): &(Slot, Value)| {
            let is_ours = self.recursions.iter().any(|it| it.id == slot.owner());
            mark.knows(slot.owner())
                && !is_ours
                && !matches!(slot, Slot::Promise(_) | Slot::Jumped(_) | Slot::Result(_))
        };
        if self.state.changes(mark).iter().any(is_effect) || self.has_read_any(promise, shared) {
            return self.refuse("the result depends on when this recursive function first uses an argument", HINT);
        }
        forced
    }

    /// The outermost call.
    fn recurse(&mut self, closure: &Closure, args: &[Arg]) -> Eval<Value> {
        let forced = self.force_early(closure, args, &[])?;
        let (outside, level) = (self.state.mark(), self.recursions.len());
        let id = self.enter_frame(closure, vec![], None)?;
        self.recursions.push(Recursion {
            closure: closure.clone(),
            id,
            outside,
            handlers: self.handlers.len(),
            given: forced.iter().map(|arg| arg.value.clone()).collect(),
            patterns: vec![forced.clone()],
            shared: Vec::new(),
            has_learned: true,
        });
        let mut attempt = None;
        while std::mem::take(&mut self.recursions[level].has_learned) {
            attempt = Some(self.arm(|cx| cx.run_calls(level, &forced)));
        }
        let shared = self.recursions.pop().expect("it was pushed").shared;
        self.force_early(closure, args, &shared)?;
        match self.accept(attempt.expect("there was an attempt")) {
            Err(Stop::Jumped) if self.ir.as_bool(self.has_left()) == Some(false) => {
                self.fail("the recursion never ends")
            }
            outcome => outcome,
        }
    }

    fn run_calls(&mut self, level: usize, args: &[Arg]) -> Eval<Value> {
        let [calls, answers, cursor] = SLOTS.map(|name| self.recursions[level].slot(name));
        self.scopes.state.set(cursor, Value::Raw(self.ir.of(0)));
        self.state.set(answers, Value::list(vec![]));
        self.state.set(calls.clone(), Value::list(vec![]));
        let first = self.call_record(level, args)?;
        self.push_record(&calls, &first)?;
        let exit = self.state.new_id();
        let repetition = Repetition::plain(None);
        self.with_target(exit, |cx| cx.repeat(repetition, &mut |cx, _| cx.run_top_call(level, exit)))
    }

    fn run_top_call(&mut self, level: usize, exit: Id) -> Eval<Value> {
        let (ir, this) = (self.ir, &self.recursions[level]);
        let [calls, answers, cursor] = SLOTS.map(|name| this.slot(name));
        let (id, closure, patterns) = (this.id, this.closure.clone(), this.patterns.clone());
        let top = ir.sub(self.records(&calls), 1);
        let call = self.record_at(&calls, top);
        let call = parts(&call);
        self.restore_shared(level, &call[SHARED]);
        self.state.set(cursor.clone(), call[FIRST_ANSWER].clone());

        let mark = self.state.mark();
        let outcome = self.with_target(id, |cx| {
            let is_used = |at: &usize| call.get(ARGUMENTS + at).is_some_and(|it| *it != Value::Never);
            let used: Vec<_> = (0..patterns.len()).filter(is_used).collect();
            let place = (0..).zip(&used).fold(ir.of(0), |rest, (place, &at): (i32, _)| {
                ir.select(ir.eq(raw(&call[PATTERN]), at as i32), place, rest)
            });
            let value = cx.switch(place, used.len(), &mut |cx, place| {
                let bind = |(arg, stored): (&Arg, &Value)| match arg.value {
                    Value::Never => Arg { value: stored.clone(), ..arg.clone() },
                    _ => arg.clone(),
                };
                let args = patterns[used[place]].iter().zip(parts(&call[ARGUMENTS + used[place]])).map(bind);
                cx.invoking = Invoked::Indirectly;
                cx.inline(&closure, args.collect(), None)
            })?;
            Ok(Value::list(vec![Value::Raw(ir.of(true)), cx.outliving(level, value)?, Value::Never]))
        });
        self.learn_shared(level, mark);
        let outcome = outcome?;
        let [has_ended, value, next_call] = parts(&outcome) else { unreachable!("both ways give three parts") };
        if self.recursions[level].has_learned {
            return self.jump(exit, Value::Null);
        }

        self.branch(raw(has_ended), |cx, has_ended| {
            if !has_ended {
                let is_too_deep = ir.le(DEEPEST, top);
                cx.replay_if(is_too_deep, "the recursion is too deep");
                cx.branch(is_too_deep, |cx, stops| if stops { cx.jump(exit, Value::Never) } else { Ok(Value::Null) })?;
                return cx.push_record(&calls, next_call);
            }
            cx.branch(
                ir.eq(top, 0),
                |cx, is_last| if is_last { cx.jump(exit, value.clone()) } else { Ok(Value::Null) },
            )?;
            cx.keep_records(&calls, top);
            cx.keep_records(&answers, raw(&call[FIRST_ANSWER]));
            let answer = Value::list(vec![value.clone(), cx.shared_values(level)]);
            cx.push_record(&answers, &answer)
        })
    }

    /// A call that the function makes of itself.
    fn call_within(&mut self, level: usize, args: &[Arg]) -> Eval<Value> {
        let (ir, this) = (self.ir, &self.recursions[level]);
        let ([_, answers, cursor], id) = (SLOTS.map(|name| this.slot(name)), this.id);
        if self.handlers.len() > this.handlers {
            return self.refuse("a function handles the conditions of its own calls", "handle them outside it");
        }
        let args = self.force_early(&this.closure.clone(), args, &this.shared.clone())?;
        let at = raw(&self.state.get(&cursor));
        let is_answered = if self.state.get(&answers) == Value::list(vec![]) {
            ir.of(false)
        } else {
            ir.lt(at, self.records(&answers))
        };
        self.branch(is_answered, |cx, is_answered| {
            if !is_answered {
                let call = cx.call_record(level, &args)?;
                return cx.jump(id, Value::list(vec![Value::Raw(ir.of(false)), Value::Never, call]));
            }
            let answer = cx.record_at(&answers, at);
            cx.restore_shared(level, &parts(&answer)[1]);
            cx.state.set(cursor.clone(), Value::Raw(ir.add(at, 1)));
            Ok(parts(&answer)[0].clone())
        })
    }

    fn call_record(&mut self, level: usize, args: &[Arg]) -> Eval<Value> {
        let at = self.recursions[level].pattern_of(args);
        let this = &self.recursions[level];
        let stored = |(known, arg): (&Arg, &Arg)| match known.value {
            Value::Never => self.outliving(level, arg.value.clone()),
            _ => Ok(Value::Null),
        };
        let mut arguments = vec![Value::Never; this.patterns.len()];
        arguments[at] = Value::list(this.patterns[at].iter().zip(args).map(stored).collect::<Eval<_>>()?);
        let [_, answers, _] = SLOTS.map(|name| this.slot(name));
        let [pattern, first_answer] = [self.ir.of(at as i32), self.records(&answers)].map(Value::Raw);
        Ok(Value::list([vec![pattern, first_answer, self.shared_values(level)], arguments].concat()))
    }

    /// The value, unless it needs the frame of a call, which the next turn overwrites.
    fn outliving(&self, level: usize, value: Value) -> Eval<Value> {
        let mut owners = Vec::new();
        value.owners(&mut owners);
        if owners.into_iter().all(|owner| self.recursions[level].outside.knows(owner)) {
            return Ok(value);
        }
        self.refuse("a recursive function passes on a function that it has made", "rewrite it as a loop")
    }

    fn shared_values(&self, level: usize) -> Value {
        let read = |slot: &Slot| self.state.get(slot);
        let storable = |slot: &Slot| match slot {
            Slot::Stream => {
                let word = |at| Value::Raw(self.ir.prim(Prim::Word(at), &[raw(&read(slot))]));
                Value::list((0..6).map(word).collect())
            }
            _ => self.peek(read(slot), &read),
        };
        Value::list(self.recursions[level].shared.iter().map(storable).collect())
    }

    fn restore_shared(&mut self, level: usize, values: &Value) {
        for (slot, value) in self.recursions[level].shared.iter().zip(parts(values)) {
            let stream = || self.ir.prim(Prim::Stream, &parts(value).iter().map(raw).collect::<Vec<_>>());
            self.scopes
                .state
                .set(slot.clone(), if *slot == Slot::Stream { Value::Raw(stream()) } else { value.clone() });
        }
    }

    fn learn_shared(&mut self, level: usize, mark: Savepoint) {
        for (slot, _) in self.state.changes(mark) {
            let matters = match slot {
                Slot::Variable(..) | Slot::Stream | Slot::Options | Slot::Effects => true,
                Slot::Promise(promise) => self.movable(promise).is_none(),
                Slot::Jumped(_) | Slot::Result(_) => false,
            };
            let this = &mut self.recursions[level];
            if matters && this.outside.knows(slot.owner()) && !this.shared.contains(&slot) {
                this.shared.push(slot);
                this.has_learned = true;
            }
        }
    }
}
