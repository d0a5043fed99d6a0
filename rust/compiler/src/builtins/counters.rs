//! `while (i <= n) { ...; i <- i + 1 }`, whose turns can be counted before they begin, as those of a `for` are.
//!
//! The count is only a guess. Every test and every step of the counter is still evaluated, and held against it. Most of
//! those checks fold away, and an item that fails one has FUN compiled again with no guess.

use crate::eval::Profiler;
use crate::host::Kind;
use crate::ir::{MAX_LENGTH, Range, Scalar, SiteId, ValueId};
use crate::sites::Eval;
use crate::syntax::{Call, Expr, Literal, Name};
use crate::value::{Id, Value};

/// A variable that each turn takes one higher.
pub struct Counter {
    name: Name,
    frame: Id,
    kind: Kind,
    start: ValueId,
    pub turns: ValueId,
    site: SiteId,
}

/// The operands of a call of one of these functions.
fn operands<'e>(expr: &'e Expr, functions: &[&str]) -> Option<[&'e Expr; 2]> {
    let Expr::Call(call) = expr else { return None };
    let [left, right] = &call.arguments[..] else { return None };
    functions.iter().any(|it| call.is(it)).then_some([&left.value, &right.value])
}

/// The kind of the 1, if the statement is `variable <- variable + 1`.
fn step_of(statement: &Expr, variable: &Expr) -> Option<Kind> {
    let [target, sum] = operands(statement, &["<-", "="])?;
    let [term, Expr::Literal(step)] = operands(sum, &["+"])? else { return None };
    let kind = match step {
        Literal::Integer(step) if step[..] == [1] => Kind::Integer,
        Literal::Double(step) if step[..] == [1f64.to_bits()] => Kind::Double,
        _ => return None,
    };
    (target == variable && term == variable).then_some(kind)
}

/// The number in a plain vector of length one, whose kind is the same for all items.
fn plain_number(cx: &Profiler, value: &Value) -> Option<(Kind, ValueId)> {
    let Value::Vector(it) = value else { return None };
    let is_plain = matches!(it.kind, Kind::Integer | Kind::Double)
        && it.attributes.is_empty()
        && cx.ir.as_whole(it.tag) == Some(it.kind.code().into())
        && cx.ir.as_whole(it.len) == Some(1);
    is_plain.then(|| (it.kind, cx.first(it)))
}

fn whole_number(cx: &Profiler, value: &Value) -> Option<(Kind, ValueId)> {
    let (kind, number) = plain_number(cx, value)?;
    Some((kind, if cx.ir.scalar(number) == Scalar::Double { cx.ir.as_integer(number)? } else { number }))
}

impl Counter {
    /// The counter of a `while` loop that is about to begin, if it seems to have one.
    pub fn of(cx: &mut Profiler, call: &Call, frame: Id) -> Eval<Option<Counter>> {
        let (ir, [test, body]) = (cx.ir, [0, 1].map(|place| &call.arguments[place].value));
        let (Some([variable @ Expr::Symbol(name), limit]), Expr::Call(body)) = (operands(test, &["<", "<="]), body)
        else {
            return Ok(None);
        };
        let changes = |changed: &Name| {
            Vec::from_iter(body.arguments.iter().map(|it| &it.value).filter(|it| it.assigned_names().contains(changed)))
        };
        let [statement] = changes(name)[..] else { return Ok(None) };
        // With no turns, the loop must not make the variable.
        if cx.state.get(&cx.state.variable(frame, name)) == Value::Unbound {
            return Ok(None);
        }
        // Filling a vector changes it, but seldom its size.
        let is_size = matches!(limit, Expr::Call(it) if ["length", "nrow", "ncol"].iter().any(|size| it.is(size)));
        let is_steady = is_size || limit.names().iter().all(|name| changes(name).is_empty());
        let Some(step) = step_of(statement, variable).filter(|_| is_steady) else { return Ok(None) };

        let attempt = cx.arm(|cx| Ok(Value::list(vec![cx.eval(variable, frame)?, cx.eval(limit, frame)?])));
        if !attempt.is_pure() {
            return Ok(None);
        }
        let ends = cx.accept(attempt)?;
        let [start, limit] = ends.parts()[..] else { return Ok(None) };
        let (Some((kind, start)), Some((_, limit))) = (whole_number(cx, start), plain_number(cx, limit)) else {
            return Ok(None);
        };
        if !ir.range(start).within(Range::LENGTH) || (kind, step) == (Kind::Integer, Kind::Double) {
            return Ok(None);
        }
        let Some(site) = cx.assumption("a loop does not keep to its counter") else { return Ok(None) };
        let limit = ir.clamp(cx.convert(limit, Kind::Integer), 0, MAX_LENGTH);
        let beyond = ir.add(limit, i32::from(operands(test, &["<="]).is_some()));
        // As with a range that rises, a rule lets the bounds of indices be proved.
        cx.rely_on(ir.le(start, beyond));
        let turns = ir.clamp(ir.sub(beyond, start), 0, MAX_LENGTH);
        Ok(Some(Counter { name: name.clone(), frame, kind, start, turns, site }))
    }

    pub fn expect(&self, cx: &Profiler, condition: ValueId) {
        cx.assume(condition, self.site);
    }

    /// Gives the variable the value that it has after so many turns.
    pub fn set(&self, cx: &mut Profiler, turns: ValueId) {
        let value = cx.scalar(self.kind, cx.convert(cx.ir.add(self.start, turns), self.kind));
        cx.assign(&self.name, self.frame, value);
    }

    /// Checks that the turn with this index has taken the variable one higher.
    pub fn expect_step(&self, cx: &mut Profiler, index: ValueId) -> Eval<()> {
        let (ir, value) = (cx.ir, cx.eval(&Expr::Symbol(self.name.clone()), self.frame)?);
        let expected = cx.convert(ir.add(ir.add(self.start, index), 1), self.kind);
        let found = plain_number(cx, &value).filter(|&(kind, _)| kind == self.kind);
        self.expect(cx, found.map_or(ir.of(false), |(_, number)| ir.eq(number, expected)));
        Ok(())
    }
}
