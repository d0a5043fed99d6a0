//! Branches and loops that lanes take different ways through, as masks.

use super::{Form, Widener};
use crate::ir::Scalar;
use crate::kernel::{Atom, BlockId, Node, Statement, Var, VarType, VectorOp};

/// The most statements in a turn that is written twice.
const SHORT_TURN: usize = 80;

impl Widener<'_> {
    fn any(&self, mask: Atom) -> Atom {
        self.w.vector(VectorOp::Any, &[mask], VarType { scalar: Scalar::Bool, width: 1 })
    }

    fn under(&mut self, mask: Atom, write: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.mask, mask);
        write(self);
        self.mask = outer;
    }

    pub(super) fn branch(&mut self, condition: Atom, arms: [BlockId; 2]) {
        let w = self.w;
        if !self.is_vector(condition) {
            return w.push(Statement::If { condition, arms: arms.map(|arm| w.block(|| self.block(arm))) });
        }
        let masks = [condition, w.not(condition)].map(|taken| w.and(self.mask, taken));
        for (arm, mask) in std::iter::zip(arms, masks).filter(|it| !self.old.nodes(it.0).is_empty()) {
            w.when(self.any(mask), || self.under(mask, |this| this.block(arm)));
        }
    }

    pub(super) fn repetition(&mut self, statement: &Statement) {
        let (w, body) = (self.w, statement.blocks()[0]);
        let ends_unevenly = self.uniformity.ends_unevenly(self.old, body);
        let live = if ends_unevenly { self.vector_var(self.mask).into() } else { self.mask };
        let &Statement::For { index, start, end, step, .. } = statement else {
            return w.forever(|| self.under(live, |this| this.block(body)));
        };
        let (end, step) = (self.value(end), self.value(step));
        match self.form(start) {
            Form::Plain(start) if !self.is_vector(start) && !self.is_vector(end) => w.count(start, end, step, |turn| {
                w.unroll(self.old.blocks[body.index()].unrolling);
                self.forms.insert(index, Form::Plain(turn));
                self.under(live, |this| this.turn(body));
            }),
            // The first lane is the last to end, unless it was off from the start.
            Form::Run(first) if !self.is_vector(end) && self.mask == true.into() && !ends_unevenly => {
                let rest =
                    if self.is_worth_copying(body) { self.full_turns(index, [first, end, step], body) } else { first };
                w.count(rest, end, step, |turn| {
                    self.forms.insert(index, Form::Run(turn));
                    self.under(w.lt(self.places(), w.sub(end, turn)), |this| this.turn(body));
                })
            }
            start => {
                let (live, turn) = (self.vector_var(live), w.declare(self.spell_out(start)));
                self.forms.insert(index, Form::Plain(turn.into()));
                w.forever(|| {
                    self.under(live.into(), |this| {
                        this.break_if(w.le(end, turn));
                        this.turn(body);
                    });
                    w.assign(turn, w.add(turn, step));
                });
            }
        }
    }

    /// Masks take much of a short turn's time, and little of a long one's.
    fn is_worth_copying(&self, body: BlockId) -> bool {
        let is_straight =
            |it: &Node| it.statement.blocks().is_empty() && !matches!(it.statement, Statement::BreakIf(_));
        self.old.nodes(body).len() <= SHORT_TURN && self.old.nodes(body).iter().all(is_straight)
    }

    /// Runs the turns that have every lane on, and gives the start of the next.
    fn full_turns(&mut self, index: Var, [first, end, step]: [Atom; 3], body: BlockId) -> Atom {
        let (w, rest) = (self.w, self.w.declare(first));
        w.count(first, w.sub(end, self.width as i32 - 1), step, |turn| {
            self.forms.insert(index, Form::Run(turn));
            self.block(body);
            w.assign(rest, w.add(turn, step));
        });
        w.copy(rest.into())
    }

    /// When some items leave early, all stop, and the others begin again. It is rare, and items have no effects.
    fn turn(&mut self, body: BlockId) {
        let (w, old) = (self.w, self.old);
        let is_item = old.nodes(body).iter().any(|node| matches!(node.statement, Statement::Item { .. }));
        let can_leave =
            || old.blocks.iter().flat_map(|it| &it.nodes).any(|it| matches!(it.statement, Statement::Leave));
        if !is_item || old.lanes > 1 || !can_leave() {
            return self.block(body);
        }
        let pending = self.vector_var(self.mask);
        w.forever(|| {
            let finished = *self.finished.insert(self.vector_var(pending.into()));
            self.under(finished.into(), |this| this.block(body));
            w.assign(pending, w.and(pending, w.not(finished)));
            w.push(Statement::BreakIf(w.not(self.any(pending.into()))));
        });
    }

    /// The lanes of one item invoke a function all together. Items may not, so their mask is passed to it.
    pub(super) fn function(&mut self, old: BlockId) {
        let (w, mask) = (self.w, if self.old.lanes > 1 { self.mask } else { self.vector_var(self.mask).into() });
        let body = w.block(|| self.under(mask, |this| this.block(old)));
        w.push(Statement::Function { body });
        self.functions.insert(old, (body, mask));
    }

    pub(super) fn invoke(&self, old: BlockId) {
        let (function, mask) = self.functions[&old];
        if let Atom::Var(mask) = mask {
            self.w.assign(mask, self.mask);
        }
        self.w.push(Statement::Invoke { function });
    }

    pub(super) fn leave(&self) {
        self.finished.into_iter().for_each(|finished| self.w.assign(finished, self.mask));
        self.w.push(Statement::Leave);
    }

    pub(super) fn break_if(&self, ends: Atom) {
        let w = self.w;
        match self.mask {
            Atom::Var(live) if self.is_vector(ends) => {
                w.assign(live, w.and(live, w.not(ends)));
                w.push(Statement::BreakIf(w.not(self.any(live.into()))));
            }
            _ => w.push(Statement::BreakIf(ends)),
        }
    }
}
