//! Makes a kernel that stops when it has used up its slice of time, and goes on from there at the next launch.
//!
//!     a                       if running: a
//!     for i:           =>     if running or at == 1: at := 1; forever:
//!       b                       if not running: running := true; else if clock > slice: running := false
//!     c                         if running: b
//!                               break if not running
//!                             if running: c
//!
//! Each block that can pause remembers which of its statements it is at. While the kernel is not running, control skips
//! all others: on its way out after a pause, and on its way back in. What lives across a pause is declared in the root,
//! and so is kept between launches. The lanes of an item pause together, since only what they all do moves the clock.

use super::uniformity::Uniformity;
use super::*;
use crate::arena::Table;
use crate::ir::{Const, Scalar};
use crate::launch::report;
use rustc_hash::{FxHashMap, FxHashSet};

/// A plain loop runs so many turns between looks at the clock, and a loop with no more never looks. That takes in
/// those over a group's lanes, whose local memory a pause would lose.
const STRIP: i32 = 1024;
const LONGEST_STRIP: i32 = 1 << 16;
/// The guesses at a loop whose lanes go their own ways, and at a routine that fills memory.
const UNKNOWN_TURNS: i64 = 256;
const PASS_OVER_MEMORY: i64 = 1 << 16;

struct Pauser<'a> {
    old: &'a Kernel,
    w: &'a Writer,
    uniformity: Uniformity,
    /// How often each variable is named, in the whole kernel.
    mentions: Table<Var, usize>,
    pausing: FxHashSet<BlockId>,
    /// The new body of each function.
    functions: FxHashMap<BlockId, BlockId>,
    is_running: Var,
    clock: Var,
}

pub fn run(old: &Kernel) -> Kernel {
    let w = &Writer::over(Kernel { blocks: vec![Block::default()], root: BlockId(0), clock: None, ..old.clone() });
    let (is_running, has_begun, clock) = (w.declare(false), w.declare(false), w.declare(0i64));
    let (mentions, (pausing, functions)) = (old.mentions_in(old.nodes(old.root)), Default::default());
    let mut pauser =
        Pauser { old, w, uniformity: Uniformity::new(old), mentions, pausing, functions, is_running, clock };
    if !pauser.find_pauses(old.root) {
        return old.clone();
    }
    let (state, mut at) = (w.global(Port::State, Scalar::Long), None);
    let body = w.block(|| at = Some(pauser.block(old.root, &|_| {})));
    let at = at.expect("the block was written");
    w.push(Statement::Keep { state, is_restored: true });
    w.assign_all(&[is_running, has_begun, clock], &[w.not(has_begun), true.into(), 0i64.into()]);
    w.push(Statement::If { condition: true.into(), arms: [body, w.block(|| {})] });
    w.assign(at, w.select(is_running, 0, at));
    w.when(w.not(w.eq(at, 0)), || {
        _ = w.atomic(Atomic::Max, w.global(Port::Report, Scalar::Int), report::OUT_OF_TIME, 1)
    });
    w.push(Statement::Keep { state, is_restored: false });
    w.kernel().clone()
}

impl Pauser<'_> {
    fn diverges(&self, statement: &Statement) -> bool {
        self.old.lanes > 1 && self.uniformity.diverges(self.old, statement)
    }

    /// Notes the blocks that hold a pause, and says whether this is one.
    fn find_pauses(&mut self, block: BlockId) -> bool {
        for Node { statement, .. } in self.old.nodes(block) {
            let inner = statement.blocks().iter().filter(|_| !self.diverges(statement));
            inner.copied().collect::<Vec<_>>().into_iter().for_each(|inner| _ = self.find_pauses(inner));
            if self.pauses(statement) {
                self.pausing.insert(block);
            }
        }
        self.pausing.contains(&block)
    }

    fn pauses(&self, statement: &Statement) -> bool {
        let holds_pause = statement.blocks_run().iter().any(|inner| self.pausing.contains(inner));
        match statement {
            Statement::Function { .. } => false,
            Statement::For { .. } if turns(statement).is_some_and(|turns| turns <= STRIP.into()) => holds_pause,
            Statement::For { .. } if self.strip_step(statement).is_some() => true,
            Statement::For { .. } | Statement::Forever { .. } => !self.diverges(statement),
            _ => holds_pause,
        }
    }

    /// The step of a loop whose turns can run in strips, with no pause within those.
    fn strip_step(&self, statement: &Statement) -> Option<i32> {
        let &Statement::For { end, step: Atom::Const(Const::Int(step)), body, .. } = statement else { return None };
        let breaks = self.old.nodes(body).iter().any(|node| matches!(node.statement, Statement::BreakIf(_)));
        let is_uneven = self.old.lanes > 1 && self.uniformity.varies(end);
        (!breaks && !is_uneven && !self.pausing.contains(&body)).then_some(step)
    }

    /// A rough count of the instructions that no pause within the block counts.
    fn cost(&self, block: BlockId) -> i64 {
        let cost = |Node { statement, .. }: &Node| match statement {
            Statement::Function { .. } => 0,
            Statement::Let { prim, .. } => prim.cost() as i64,
            Statement::Call { .. } if statement.accesses().iter().any(|&(.., writes)| writes) => PASS_OVER_MEMORY,
            Statement::Call { .. } => 200,
            Statement::For { body, .. } | Statement::Forever { body } if !self.pauses(statement) => {
                self.cost(*body).saturating_mul(turns(statement).unwrap_or(UNKNOWN_TURNS))
            }
            Statement::For { .. } | Statement::Forever { .. } => 1,
            _ => 1 + statement.blocks_run().iter().map(|&inner| self.cost(inner)).sum::<i64>(),
        };
        self.old.nodes(block).iter().map(cost).fold(1, i64::saturating_add).min(i32::MAX.into())
    }

    fn kept(&self, scalar: Scalar) -> Var {
        self.w.within(BlockId(0), || self.w.declare(Atom::Const(Const::whole(scalar, 0))))
    }

    /// Declares one of the old kernel's variables in the root.
    fn keep(&self, var: Var) {
        let value = Atom::Const(Const::whole(self.old.vars[var.index()].scalar, 0));
        self.w.within(BlockId(0), || self.w.push(Statement::Declare { var, value }));
    }

    fn while_running(&self, write: impl FnOnce()) {
        self.w.when(self.is_running.into(), write);
    }

    /// Code that holds a pause, and is the `number`th such in a block that is `at` one of them.
    fn resumable(&self, at: Var, number: i32, write: impl FnOnce()) {
        let w = self.w;
        w.when(w.or(self.is_running, w.eq(at, number)), || {
            w.assign(at, number);
            write();
        });
    }

    /// Gives the variable that says where the block is. `first` may write a pause, as statement -1.
    fn block(&mut self, block: BlockId, first: &dyn Fn(Var)) -> Var {
        let (w, at, mut nodes) = (self.w, self.kept(Scalar::Int), self.old.nodes(block));
        first(at);
        for number in 1.. {
            let is_plain = |it: &&Node| {
                !self.pauses(&it.statement)
                    && !matches!(it.statement, Statement::BreakIf(_) | Statement::Function { .. })
            };
            let (plain, rest) = nodes.split_at(nodes.iter().take_while(is_plain).count());
            self.plain_run(plain);
            let Some((Node { statement, .. }, rest)) = rest.split_first() else { break };
            match *statement {
                Statement::BreakIf(ends) => w.push(Statement::BreakIf(w.and(self.is_running, ends))),
                Statement::Function { body } => {
                    let new = w.block(|| _ = self.block(body, &|_| {}));
                    self.functions.insert(body, new);
                    w.push(Statement::Function { body: new });
                }
                _ => {
                    let written = w.block(|| self.pausing(statement));
                    let nodes = std::mem::take(&mut w.kernel().blocks[written.index()].nodes);
                    self.resumable(at, number, || nodes.into_iter().for_each(|node| w.push(node.statement)));
                }
            }
            nodes = rest;
        }
        at
    }

    fn plain_run(&self, nodes: &[Node]) {
        let (w, within) = (self.w, self.old.mentions_in(nodes));
        let outlives = |var: &Var| self.mentions.get(var) != within.get(var);
        w.when(if nodes.is_empty() { false.into() } else { self.is_running.into() }, || {
            for node in nodes {
                let mut statement = self.copy(&node.statement);
                let kept = statement.defined_mut().filter(|var| outlives(var)).map(|var| {
                    self.keep(*var);
                    let own = w.new_typed_var(self.old.vars[var.index()]);
                    (std::mem::replace(var, own), own)
                });
                w.push(statement);
                kept.into_iter().for_each(|(var, own)| w.assign(var, own));
            }
        });
    }

    fn copy(&self, statement: &Statement) -> Statement {
        let mut copy = statement.clone();
        if let Statement::Invoke { function } = &mut copy {
            *function = self.functions[function];
        }
        for inner in copy.blocks_mut() {
            let old = &self.old.blocks[inner.index()];
            *inner = self.w.block(|| {
                self.w.unroll(old.unrolling);
                old.nodes.iter().for_each(|node| self.w.push(self.copy(&node.statement)));
            });
        }
        copy
    }

    fn pausing(&mut self, statement: &Statement) {
        let w = self.w;
        match *statement {
            Statement::If { condition, arms } => {
                let taken = self.kept(Scalar::Bool);
                self.while_running(|| w.assign(taken, condition));
                let arms = arms.map(|arm| w.block(|| _ = self.block(arm, &|_| {})));
                w.push(Statement::If { condition: taken.into(), arms });
            }
            Statement::Item { body } => w.push(Statement::Item { body: w.block(|| _ = self.block(body, &|_| {})) }),
            Statement::Forever { body } => w.forever(|| self.turn(body)),
            Statement::For { index, start, end, step, body } => match self.strip_step(statement) {
                Some(step) => self.in_strips(statement, [start, end], step),
                None => {
                    self.keep(index);
                    self.while_running(|| w.assign(index, start));
                    w.forever(|| {
                        w.push(Statement::BreakIf(w.and(self.is_running, w.le(end, index))));
                        self.turn(body);
                        w.assign(index, w.add(index, step));
                    });
                }
            },
            _ => w.push(self.copy(statement)),
        }
    }

    /// Pauses if the slice is used up, or goes on if this is where the last launch paused.
    fn pause(w: &Writer, [is_running, clock]: [Var; 2], cost: i64) {
        let has_time = w.lt(clock, w.port(Port::Slice, Scalar::Long));
        w.assign(is_running, w.or(w.not(is_running), has_time));
        w.assign(clock, w.add(clock, cost));
    }

    fn turn(&mut self, body: BlockId) {
        let (w, cost, vars @ [is_running, _]) = (self.w, self.cost(body), [self.is_running, self.clock]);
        self.block(body, &|at| {
            w.when(w.or(is_running, w.eq(at, -1)), || {
                w.assign(at, -1);
                Pauser::pause(w, vars, cost);
            })
        });
        w.push(Statement::BreakIf(w.not(is_running)));
    }

    fn in_strips(&self, statement: &Statement, [start, end]: [Atom; 2], step: i32) {
        let (w, done, cost) = (self.w, self.kept(Scalar::Int), self.cost(statement.blocks()[0]));
        let turns = (i64::from(LONGEST_STRIP) / cost).clamp(1, STRIP.min(LONGEST_STRIP / step).max(1).into());
        let span = turns as i32 * step;
        self.while_running(|| w.assign(done, 0));
        w.forever(|| {
            w.push(Statement::BreakIf(w.and(self.is_running, w.le(end, done))));
            Pauser::pause(w, [self.is_running, self.clock], turns * cost);
            w.push(Statement::BreakIf(w.not(self.is_running)));
            let first = w.convert(Scalar::Int, w.min(w.add(w.long(start), w.long(done)), w.long(end)));
            let last = w.min(w.add(first, span), end);
            let Statement::For { index, step, body, .. } = self.copy(statement) else { unreachable!("it is a loop") };
            w.push(Statement::For { index, start: first, end: last, step, body });
            w.assign(done, w.add(done, span));
        });
    }
}

/// The most turns of a loop whose end and step are constants.
fn turns(statement: &Statement) -> Option<i64> {
    match *statement {
        Statement::For { end: Atom::Const(end), step: Atom::Const(step), .. } => {
            Some((end.as_whole()? - 1) / step.as_whole()? + 1)
        }
        _ => None,
    }
}
