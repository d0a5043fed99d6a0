//! Branches and jumps, for an IR that has no jumps.
//!
//! When one arm of a branch leaves by `return`, `break` or `next`, the other arm stays open and takes in all that
//! follows, up to the end of the enclosing *scope*. Where the IR cannot tell whether an item has left, a flag does.

use super::arm::{Arm, Guard};
use super::context::Profiler;
use crate::ir::ValueId;
use crate::scope::{Savepoint, Scopes, Slot};
use crate::sites::{Eval, Stop};
use crate::syntax::Expr;
use crate::value::{Id, Leaf, Shape, Value};

const MOST_NESTED_GUARDS: usize = 48;

#[derive(Clone, Copy, PartialEq)]
enum Arms {
    /// If one fails, the other may run for all items.
    Independent,
    /// So may these, and a loop gathers their value even from an item that leaves it.
    OfTurn,
    /// Each reads what the other's items lack.
    OfChoice,
}

impl Profiler<'_> {
    /// Runs `body`, and ends the guards that it opens. Afterwards the item may be on its way to a target.
    pub fn scope(&mut self, body: impl FnOnce(&mut Self) -> Eval<Value>) -> Eval<Value> {
        self.scope_of(Arms::Independent, body)
    }

    pub fn scope_of_turn(&mut self, body: impl FnOnce(&mut Self) -> Eval<Value>) -> Eval<Value> {
        self.scope_of(Arms::OfTurn, body)
    }

    fn scope_of(&mut self, how: Arms, body: impl FnOnce(&mut Self) -> Eval<Value>) -> Eval<Value> {
        let floor = self.guards.len();
        let outcome = body(self);
        self.end_guards(floor, how, outcome)
    }

    /// The value of the last of some statements. Each that may leave nests the rest, so now and then they are rejoined.
    pub fn in_sequence<'e>(&mut self, statements: impl IntoIterator<Item = &'e Expr>, frame: Id) -> Eval<Value> {
        let floor = self.guards.len();
        statements.into_iter().try_fold(Value::Null, |_, statement| {
            if self.guards.len() > floor + MOST_NESTED_GUARDS {
                self.end_guards(floor, Arms::Independent, Ok(Value::Null))?;
                self.guard()?;
            }
            self.eval(statement, frame)
        })
    }

    fn end_guards(&mut self, floor: usize, how: Arms, mut outcome: Eval<Value>) -> Eval<Value> {
        while self.guards.len() > floor {
            let Guard { has_left, left, mark } = self.guards.pop().expect("a guard is open");
            let stayed = self.end_arm(mark, outcome);
            outcome = self.merge(has_left, [left, stayed], how);
        }
        outcome
    }

    pub fn arm(&mut self, body: impl FnOnce(&mut Self) -> Eval<Value>) -> Arm {
        let mark = self.state.mark();
        self.ir.enter();
        let outcome = self.scope(|cx| cx.with_own_signals(body));
        self.end_arm(mark, outcome)
    }

    fn end_arm(&mut self, mark: Savepoint, outcome: Eval<Value>) -> Arm {
        let changes = self.state.changes(mark);
        self.state.undo(mark);
        Arm { block: self.ir.leave(), mark, outcome, changes }
    }

    fn apply(&mut self, changes: Vec<(Slot, Value)>) {
        changes.into_iter().for_each(|(slot, value)| self.state.set(slot, value));
    }

    fn splice(&mut self, arm: Arm) -> Eval<Value> {
        self.ir.splice(arm.block);
        self.apply(arm.changes);
        arm.outcome
    }

    /// Goes on as if the arm had been profiled right here.
    pub fn accept(&mut self, arm: Arm) -> Eval<Value> {
        let value = self.splice(arm)?;
        self.guard()?;
        Ok(value)
    }

    /// Keeps items that are on their way to a target out of what follows.
    pub fn guard(&mut self) -> Eval<()> {
        let has_left = self.has_left();
        match self.ir.as_bool(has_left) {
            Some(false) => {}
            Some(true) => return Err(Stop::Jumped),
            None => {
                let left = self.arm(|_| Err(Stop::Jumped));
                self.guards.push(Guard { has_left, left, mark: self.state.mark() });
                self.ir.enter();
                self.targets.clone().into_iter().for_each(|target| self.lower_flag(target));
            }
        }
        Ok(())
    }

    /// Runs `body`, which may jump to `target`. Gives the value that it ends or jumps with.
    pub fn with_target(&mut self, target: Id, body: impl FnOnce(&mut Self) -> Eval<Value>) -> Eval<Value> {
        self.targets.push(target);
        self.lower_flag(target);
        self.state.set(Slot::Result(target), Value::Never);
        let outcome = self.scope(|cx| {
            let value = body(cx)?;
            cx.jump(target, value)
        });
        self.targets.pop();
        match (outcome, self.state.get(&Slot::Result(target))) {
            (Ok(_) | Err(Stop::Jumped), Value::Never) => Err(Stop::Jumped),
            (Ok(_) | Err(Stop::Jumped), value) => self.guard().map(|()| value),
            (Err(stop), _) => Err(stop),
        }
    }

    /// `arm` is called with true and with false, unless the condition is a constant.
    pub fn branch(&mut self, condition: ValueId, arm: impl FnMut(&mut Self, bool) -> Eval<Value>) -> Eval<Value> {
        self.fork(condition, Arms::Independent, arm)
    }

    fn fork(
        &mut self,
        condition: ValueId,
        how: Arms,
        mut arm: impl FnMut(&mut Self, bool) -> Eval<Value>,
    ) -> Eval<Value> {
        if let Some(taken) = self.ir.as_bool(condition) {
            return arm(self, taken);
        }
        self.settle()?;
        let first = self.arm(|cx| arm(cx, true));
        if first.outcome.as_ref().is_err_and(Stop::ends_profile) {
            return first.outcome;
        }
        let second = self.arm(|cx| arm(cx, false));
        let (has_left, left, stayed) = match (&first.outcome, &second.outcome) {
            (Err(Stop::Jumped), Ok(_)) => (condition, first, second),
            (Ok(_), Err(Stop::Jumped)) => (self.ir.not(condition), second, first),
            _ => {
                let value = self.merge(condition, [first, second], how)?;
                return self.guard().map(|()| value);
            }
        };
        if how == Arms::OfChoice {
            let value = self.merge(has_left, [left, stayed], how)?;
            return self.guard().map(|()| value);
        }
        self.guards.push(Guard { has_left, left, mark: stayed.mark });
        self.ir.resume(stayed.block);
        self.apply(stayed.changes);
        self.guard()?;
        stayed.outcome
    }

    /// Calls `body` with the value, or with each of its alternatives in a branch of their own.
    pub fn each(&mut self, value: &Value, body: &mut dyn FnMut(&mut Self, &Value) -> Eval<Value>) -> Eval<Value> {
        match value {
            Value::Choice(choice) => self
                .switch(choice.selector, choice.alternatives.len(), &mut |cx, at| body(cx, &choice.alternatives[at])),
            single => body(self, single),
        }
    }

    /// Calls `body` with each place below `count` that `selector` may be. The last stands for any other value.
    pub fn switch(
        &mut self,
        selector: ValueId,
        count: usize,
        body: &mut dyn FnMut(&mut Self, usize) -> Eval<Value>,
    ) -> Eval<Value> {
        self.switch_from(selector, 0..count, body)
    }

    fn switch_from(
        &mut self,
        selector: ValueId,
        places: std::ops::Range<usize>,
        body: &mut dyn FnMut(&mut Self, usize) -> Eval<Value>,
    ) -> Eval<Value> {
        if places.len() == 1 {
            return body(self, places.start);
        }
        self.fork(self.ir.eq(selector, places.start as i32), Arms::OfChoice, |cx, taken| {
            if taken { body(cx, places.start) } else { cx.switch_from(selector, places.start + 1..places.end, body) }
        })
    }

    fn merge(&mut self, condition: ValueId, mut arms: [Arm; 2], how: Arms) -> Eval<Value> {
        let ir = self.ir;
        if let Some(ended) = arms.iter().find(|arm| arm.outcome.as_ref().is_err_and(Stop::ends_profile)) {
            return ended.outcome.clone();
        }
        let rare =
            arms.each_ref().map(|arm| if let Err(Stop::Rare(rare)) = &arm.outcome { Some(rare.clone()) } else { None });
        let (at, rare) = match rare {
            [None, None] => return self.merge_paths(condition, arms, how),
            [Some(first), Some(second)] => {
                return Err(Stop::Rare(if second.is_refusal() && !first.is_compiled_code { second } else { first }));
            }
            [Some(rare), None] => (0, rare),
            [None, Some(rare)] => (1, rare),
        };
        let taken = if at == 0 { condition } else { ir.not(condition) };
        // What all items reach is no rare path.
        let is_common =
            if ir.is_uniform(taken) { rare.is_refusal() && self.decide(taken) } else { rare.is_compiled_code };
        if is_common {
            return Err(Stop::Rare(rare));
        }
        ir.check(taken, self.site_of(&rare));
        // If the others have left, the items that failed must leave too: what follows is not safe for them.
        let has_left = matches!(arms[1 - at].outcome, Err(Stop::Jumped));
        let exit = self.first_exit(&arms[1 - at]).filter(|_| has_left);
        let send_off = |cx: &mut Self, failed| {
            exit.inspect(|&target| {
                cx.scopes.state.set(Slot::Jumped(target), Value::Raw(ir.or(cx.flag(target), failed)))
            });
        };
        if how != Arms::OfChoice {
            let [first, second] = arms;
            let outcome = self.splice(if at == 0 { second } else { first });
            send_off(self, taken);
            return outcome;
        }
        arms[at] = self.arm(|cx| {
            send_off(cx, ir.of(true));
            Ok(Value::Never)
        });
        let value = self.merge_paths(condition, arms, how)?;
        if has_left { Err(Stop::Jumped) } else { Ok(value) }
    }

    /// A target that some items are on their way to at the end of the arm.
    fn first_exit(&self, arm: &Arm) -> Option<Id> {
        self.targets.iter().copied().find(|&target| self.flag_after(arm, target) != self.ir.of(false))
    }

    fn flag_after(&self, arm: &Arm, target: Id) -> ValueId {
        match arm.changes.iter().find(|it| it.0 == Slot::Jumped(target)) {
            Some((_, Value::Raw(flag))) => *flag,
            _ => self.flag(target),
        }
    }

    /// The value, with sizes of 0 where one of the flags is up, unless it has that shape already.
    fn fit_to_convert(&self, value: &Value, shape: &Shape, flags: &[ValueId]) -> Value {
        let ir = self.ir;
        let may_have_left = *value != Value::Never && flags.iter().any(|&flag| flag != ir.of(false));
        let Some(own) = may_have_left.then(|| self.shape_of(value)).filter(|own| own != shape) else {
            return value.clone();
        };
        let has_left = ir.any(flags.iter().copied());
        let pairs = std::iter::zip(self.flatten(value, &own), self.flatten(&Value::Never, &own));
        let mut leaves = pairs.map(|(leaf, blank)| match (self.fill(leaf, None), blank.value) {
            (size, Some(zero)) => ir.select(has_left, zero, size),
            (other, None) => other,
        });
        self.rebuild(&own, &mut leaves)
    }

    /// Joins the values and the states of two arms, each of which ends or jumps.
    fn merge_paths(&mut self, condition: ValueId, mut arms: [Arm; 2], how: Arms) -> Eval<Value> {
        let values = arms.each_ref().map(|arm| arm.outcome.clone().unwrap_or(Value::Never));
        let mut slots: Vec<Slot> = Vec::new();
        for (arm, value) in arms.iter_mut().zip(&values) {
            self.state.keep_reachable(arm.mark, value, &mut arm.changes);
            let new: Vec<_> =
                arm.changes.iter().map(|(slot, _)| slot).filter(|slot| !slots.contains(slot)).cloned().collect();
            slots.extend(new);
        }
        let mark = arms[0].mark.earlier(arms[1].mark);
        // A slot that one arm made does not exist in the other.
        let read = |cx: &Scopes, side: usize, slot: &Slot| match arms[side].changes.iter().find(|it| it.0 == *slot) {
            Some((_, value)) => value.clone(),
            None if mark.knows(slot.owner()) => cx.state.get(slot),
            None => Value::Never,
        };
        let mut rows = vec![values];
        for slot in &slots {
            let sides = [read(self, 0, slot), read(self, 1, slot)];
            rows.push(self.reconcile(slot, sides, read));
        }
        let shapes =
            rows.iter().map(|[a, b]| self.join(&self.shape_of(a), &self.shape_of(b))).collect::<Eval<Vec<Shape>>>()?;
        let both_left = arms.iter().all(|arm| arm.outcome.is_err());
        // What an item has jumped past it never reads, so it need not have sizes of 0. The other arm's then stay known.
        let innermost = self.targets.last().map(|&target| Slot::Result(target));
        let is_passed =
            |row: usize| if row == 0 { how != Arms::OfTurn } else { Some(&slots[row - 1]) == innermost.as_ref() };
        let mut side = 0..;
        let [(first, first_leaves), (second, second_leaves)] = arms.map(|arm| {
            let side = side.next().expect("there are two sides");
            let flags: Vec<_> = self.targets.iter().map(|&target| self.flag_after(&arm, target)).collect();
            self.ir.resume(arm.block);
            let leaves_of = |row: usize| {
                let (value, shape) = (&rows[row][side], &shapes[row]);
                let is_unread = arm.outcome.is_err() && *value == Value::Never && is_passed(row);
                // But a conversion reads it, also for the items that jumped within the arm.
                let beyond = if is_passed(row) { &flags[..flags.len() - usize::from(row > 0)] } else { &[] };
                let leaves = self.flatten(&self.fit_to_convert(value, shape, beyond), shape).into_iter();
                leaves.map(move |leaf| Leaf { value: leaf.value.filter(|_| !is_unread), ..leaf })
            };
            let leaves: Vec<_> = (0..rows.len()).flat_map(leaves_of).collect();
            (self.ir.leave(), leaves)
        });
        let pairs =
            std::iter::zip(first_leaves, second_leaves).map(|(a, b)| [self.fill(a, b.value), self.fill(b, a.value)]);
        let mut merged = self.ir.merge(condition, [first, second], pairs.collect()).into_iter();
        let value = self.rebuild(&shapes[0], &mut merged);
        for (slot, shape) in slots.into_iter().zip(&shapes[1..]) {
            let value = self.rebuild(shape, &mut merged);
            self.state.set(slot, value);
        }
        if both_left { Err(Stop::Jumped) } else { Ok(value) }
    }
}
