//! Statements, and the blocks and jumps that their structure becomes.

use super::state::{Emitter, Join};
use crate::emit::captures::Captures;
use crate::ir::Prim;
use crate::kernel::{Atom, BlockId, Coordinate, Node, Statement, Var, VectorOp};
use crate::launch::NativeKernel;
use jit::{Condition, Op, Type, Value};
use std::collections::BTreeSet;
use std::rc::Rc;

/// A loop over lanes with few statements is written out, so that each lane is picked by a constant.
const MOST_TURNS_WRITTEN_OUT: i64 = 8;
const MOST_STATEMENTS_WRITTEN_OUT: usize = 8;

impl Emitter<'_> {
    /// Gives whether the item has left.
    pub fn function(&mut self, body: BlockId) -> Value {
        let b = self.b;
        if body == self.kernel.root {
            self.block(body);
            return b.long(0);
        }
        let changed: Rc<[_]> =
            Captures::of(self.kernel, body).vars.into_iter().filter(|it| it.1).map(|it| it.0).collect();
        changed.iter().for_each(|&var| self.leave_home(var));
        let end = b.block(false);
        let finish = |this: &mut Self, vars: &[Var], has_left: i64| {
            if b.is_open() {
                vars.iter().for_each(|&var| this.go_home(var));
                b.jump(end, vec![b.long(has_left)]);
            }
        };
        self.item_exit = Some(self.exit_with(&changed));
        b.scope(|| {
            for Node { statement, .. } in self.kernel.nodes(body).iter().take_while(|_| b.is_open()) {
                self.statement(statement);
                // At once, or all the results would wait on the stack.
                if let &Statement::Assign { var, .. } = statement
                    && changed.contains(&var)
                {
                    self.go_home(var);
                    self.at_home.insert(var, self.held[&var].clone());
                }
            }
            finish(self, &changed, 0);
        });
        let exit = self.item_exit.take().expect("it was just set");
        b.scope(|| {
            let outlasting = exit.vars.clone();
            self.arrive(exit);
            finish(self, &outlasting, 1);
        });
        b.enter(end, &[Type::Long])[0]
    }

    fn go_home(&mut self, var: Var) {
        if let Some(values) = self.held.get(&var).filter(|&it| self.at_home.get(&var) != Some(it)).cloned() {
            let home = self.home(var);
            self.put(home, &values);
        }
    }

    fn leave_home(&mut self, var: Var) {
        let home = self.home(var);
        let values = self.fetch(home, &self.types_of(var));
        self.at_home.insert(var, values.clone());
        self.held.insert(var, values);
    }

    fn invoke(&mut self, function: BlockId) {
        let (b, captures) = (self.b, Captures::of(self.kernel, function).vars);
        captures.keys().for_each(|&var| self.go_home(var));
        let has_left = b.call(b.argument(Type::Long, self.frame.links[&function]), &[b.frame], Some(Type::Long));
        captures.into_iter().filter(|it| it.1).for_each(|(var, _)| self.leave_home(var));
        let mut exit = self.item_exit.take().expect("a function is invoked within an item");
        self.go_if(has_left.expect("it has a type"), true, &mut exit);
        self.item_exit = Some(exit);
    }

    fn block(&mut self, block: BlockId) {
        let (b, nodes) = (self.b, self.kernel.nodes(block));
        nodes.iter().take_while(|_| b.is_open()).for_each(|node| self.statement(&node.statement));
    }

    fn statement(&mut self, statement: &Statement) {
        let (b, width) = (self.b, |var: Var| self.kernel.vars[var.index()].width);
        let values = match *statement {
            Statement::Let { var, prim, ref operands } => {
                if prim == Prim::Rarely || (prim == Prim::And && operands.iter().any(|&it| self.is_rare(it))) {
                    self.rare.insert(var);
                }
                self.expression(prim, operands, var)
            }
            Statement::Declare { var, value } => self.widened(value, width(var)),
            Statement::Assign { var, value } => {
                let values = self.widened(value, width(var));
                return drop(self.held.insert(var, values));
            }
            Statement::Coordinate { coordinate, .. } => vec![match coordinate {
                Coordinate::Group => b.argument(Type::Long, 8 * NativeKernel::GROUP as i32),
                Coordinate::Row => b.argument(Type::Long, 8 * NativeKernel::ROW as i32),
                Coordinate::Groups => b.long(1),
                Coordinate::Member => b.long(0),
            }],
            Statement::Vector { var, op, ref operands } => {
                if op == VectorOp::Any && self.is_rare(operands[0]) {
                    self.rare.insert(var);
                }
                self.of_lanes(op, operands, width(var))
            }
            Statement::Call { var, routine, ref arguments } => self.call(routine, arguments, var),
            Statement::If { condition, arms } => return self.branch(condition, arms),
            Statement::For { index, start, end, step, body } => return self.counted(index, [start, end, step], body),
            Statement::Forever { body } => {
                let exit = self.join_after(&[body]);
                return self.repeat(exit, body, None);
            }
            Statement::BreakIf(ends) => {
                let (ends, mut exit) = (self.scalar(ends), self.loop_exits.pop().expect("it is in a loop"));
                self.go_if(ends, false, &mut exit);
                return self.loop_exits.push(exit);
            }
            Statement::Item { body } => return self.item(body),
            Statement::Leave => {
                let mut exit = self.item_exit.take().expect("it is in an item");
                self.go(&mut exit);
                return self.item_exit = Some(exit);
            }
            Statement::Invoke { function } => return self.invoke(function),
            Statement::Function { .. } => return,
            Statement::Barrier | Statement::Shuffle { .. } | Statement::Keep { .. } => {
                unreachable!("a group is one call, which runs to its end")
            }
            _ => self.access(statement),
        };
        self.held.extend(statement.defined().map(|var| (var, values)));
    }

    fn is_rare(&self, atom: Atom) -> bool {
        matches!(atom, Atom::Var(var) if self.rare.contains(&var))
    }

    /// The variables from around a block that it changes.
    fn changed_by(&mut self, block: BlockId) -> Rc<[Var]> {
        if let Some(known) = self.changed.get(&block) {
            return known.clone();
        }
        let mut changed = BTreeSet::new();
        for Node { statement, .. } in self.kernel.nodes(block).iter().rev() {
            changed.extend(statement.assigned());
            for &inner in statement.blocks_run().iter().filter(|_| !matches!(statement, Statement::Function { .. })) {
                changed.extend(self.changed_by(inner).iter());
            }
            statement.defined().map(|var| changed.remove(&var));
        }
        self.changed.entry(block).or_insert(changed.into_iter().collect()).clone()
    }

    fn join(&self, vars: Rc<[Var]>) -> Join {
        Join { block: self.b.block(false), vars, is_reached: false }
    }

    fn join_after(&mut self, blocks: &[BlockId]) -> Join {
        let changed: BTreeSet<_> = blocks.iter().flat_map(|&block| self.changed_by(block).to_vec()).collect();
        self.join(changed.into_iter().collect())
    }

    fn current(&self, vars: &[Var]) -> Vec<Value> {
        vars.iter().flat_map(|var| &self.held[var]).copied().collect()
    }

    fn rebind(&mut self, vars: &[Var], values: &[Value]) {
        let mut values = values.iter();
        for var in vars {
            let held = self.held.get_mut(var).expect("a variable is declared before it is changed");
            held.iter_mut().zip(&mut values).for_each(|(place, &value)| *place = value);
        }
    }

    fn go(&mut self, to: &mut Join) {
        if self.b.is_open() {
            to.is_reached = true;
            self.b.jump(to.block, self.current(&to.vars));
        }
    }

    fn go_if(&mut self, truth: Value, is_rare: bool, to: &mut Join) {
        let [away, on] = self.b.branch(truth, [is_rare, false]);
        self.b.enter(away, &[]);
        self.go(to);
        self.b.enter(on, &[]);
    }

    fn arrive(&mut self, at: Join) {
        if at.is_reached {
            let types: Vec<_> = at.vars.iter().flat_map(|&var| self.types_of(var)).collect();
            self.rebind(&at.vars, &self.b.enter(at.block, &types));
        }
    }

    /// Whether the block, or a branch within it, ends the item.
    fn leaves(&self, block: BlockId, depth: u32) -> bool {
        self.kernel.nodes(block).iter().any(|node| match node.statement {
            Statement::If { arms, .. } => depth > 0 && self.leaves(arms[0], depth - 1),
            ref other => matches!(other, Statement::Leave),
        })
    }

    fn branch(&mut self, condition: Atom, arms: [BlockId; 2]) {
        let (b, truth, mut after) = (self.b, self.scalar(condition), self.join_after(&arms));
        let is_short = self.kernel.nodes(arms[0]).len() < 24;
        let (is_cold, before) =
            (self.is_rare(condition) || (is_short && self.leaves(arms[0], 1)), self.current(&after.vars));
        for (start, arm) in std::iter::zip(b.branch(truth, [is_cold, false]), arms) {
            self.rebind(&after.vars, &before);
            b.scope(|| {
                b.enter(start, &[]);
                self.block(arm);
                self.go(&mut after);
            });
        }
        self.arrive(after);
    }

    fn exit_with(&self, changed: &[Var]) -> Join {
        self.join(changed.iter().copied().filter(|var| self.outlasting.contains(var)).collect())
    }

    fn item(&mut self, body: BlockId) {
        let changed = self.changed_by(body);
        self.item_exit = Some(self.exit_with(&changed));
        let exit = self.b.scope(|| {
            self.block(body);
            let mut exit = self.item_exit.take().expect("it was just set");
            self.go(&mut exit);
            exit
        });
        self.arrive(exit);
    }

    /// The number of statements in a block that has no loops, calls or exits.
    fn plain_size(&self, block: BlockId) -> Option<usize> {
        let size = |node: &Node| match node.statement {
            Statement::If { arms, .. } => Some(self.plain_size(arms[0])? + self.plain_size(arms[1])?),
            Statement::Let { prim: Prim::Routine(_), .. } => None,
            Statement::Let { .. } | Statement::Vector { .. } | Statement::Load { .. } | Statement::Store { .. } => {
                Some(1)
            }
            Statement::Declare { .. } | Statement::Assign { .. } => Some(0),
            _ => None,
        };
        self.kernel.nodes(block).iter().map(size).sum()
    }

    fn counted(&mut self, index: Var, bounds: [Atom; 3], body: BlockId) {
        let (b, [start, end, step]) = (self.b, bounds.map(|it| self.scalar(it)));
        if let [Some(start), Some(end @ ..=MOST_TURNS_WRITTEN_OUT), Some(1)] =
            [start, end, step].map(|it| b.as_constant(it))
            && self.plain_size(body).is_some_and(|size| size <= MOST_STATEMENTS_WRITTEN_OUT)
        {
            return (start..end).for_each(|turn| {
                self.held.insert(index, vec![b.long(turn)]);
                self.block(body);
            });
        }
        let mut exit = self.join_after(&[body]);
        self.go_if(b.compare(Condition::LessEqual, end, start), false, &mut exit);
        self.held.insert(index, vec![start]);
        self.repeat(exit, body, Some((index, [end, step])));
    }

    fn repeat(&mut self, exit: Join, body: BlockId, counter: Option<(Var, [Value; 2])>) {
        let (b, carried) = (self.b, [&exit.vars[..], counter.map(|it| it.0).as_slice()].concat());
        self.loop_exits.push(exit);
        // What is made before the loop over items would hold a register through all of each.
        let may_hoist = self.item_exit.is_some();
        b.scope(|| {
            b.repeat(self.current(&carried), may_hoist, |head, parameters| {
                self.rebind(&carried, &parameters);
                self.block(body);
                if let Some((index, [end, step])) = counter.filter(|_| b.is_open()) {
                    let (next, mut exit) = (b.apply(Op::Add, &[self.held[&index][0], step]), self.loop_exits.pop());
                    self.held.insert(index, vec![next]);
                    exit.iter_mut()
                        .for_each(|exit| self.go_if(b.compare(Condition::LessEqual, end, next), false, exit));
                    self.loop_exits.extend(exit);
                }
                if b.is_open() {
                    b.jump(head, self.current(&carried));
                }
            })
        });
        let exit = self.loop_exits.pop().expect("it was pushed above");
        self.arrive(exit);
    }
}
