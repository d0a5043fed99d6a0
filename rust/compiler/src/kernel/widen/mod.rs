//! Makes one work-item do the work of several neighbours, as the lanes of vectors.
//!
//!     i = member                     i = 8 * member                  a run: i, i + 1, ..., i + 7
//!     x = load m0 i           =>     x = load run m0 i, mask
//!     if x < 0: y := 1               on = mask & x < 0
//!                                    if any on: y := select on, 1, y
//!
//! Neighbours are items, or else all the lanes of one item. What is the same for all of them stays scalar. The lanes
//! move in step, so barriers go. Code never runs with every lane off, so a scalar access is as safe as it was.

mod control;
mod memory;

use super::uniformity::Uniformity;
use super::*;
use crate::ir::{Arithmetic, Const, Prim, Scalar};
use crate::routines::Routine;
use rustc_hash::{FxHashMap, FxHashSet};

/// The width for which `routines/eight` has routines.
pub const EIGHT: u32 = 8;

/// What has become of a variable.
#[derive(Clone, Copy)]
enum Form {
    /// A scalar or a vector.
    Plain(Atom),
    /// Consecutive whole numbers from this scalar on.
    Run(Atom),
}

struct Widener<'a> {
    old: &'a Kernel,
    w: &'a Writer,
    width: u32,
    uniformity: Uniformity,
    assigned: FxHashSet<Var>,
    forms: FxHashMap<Var, Form>,
    /// The lanes that are on, and those that were where each variable was declared.
    mask: Atom,
    declared_under: FxHashMap<Var, Atom>,
    /// The lanes whose items are finished when the item's block ends.
    finished: Option<Var>,
    /// The copy of each function, and the lanes that are on within it.
    functions: FxHashMap<BlockId, (BlockId, Atom)>,
}

pub fn run(old: &Kernel, width: u32) -> Kernel {
    let w = Writer::new(old.name.clone(), old.group_size / width, 1);
    let statements = old.blocks.iter().flat_map(|block| &block.nodes).map(|node| &node.statement);
    let port = |&(port, var): &(Port, Var)| (var, Form::Plain(w.port(port, old.vars[var.index()].scalar)));
    let mut widener = Widener {
        old,
        w: &w,
        width,
        uniformity: Uniformity::new(old),
        assigned: statements.flat_map(Statement::assigned).collect(),
        forms: old.scalars.iter().map(port).collect(),
        mask: true.into(),
        declared_under: FxHashMap::default(),
        finished: None,
        functions: FxHashMap::default(),
    };
    widener.copy_memories();
    widener.block(old.root);
    w.finish()
}

/// The routine's counterpart for vectors of eight.
pub fn routine_for_eight(routine: Routine) -> Option<Routine> {
    Routine::find(&format!("{}_{EIGHT}", routine.name()))
}

impl Widener<'_> {
    fn form(&self, atom: Atom) -> Form {
        match atom {
            Atom::Var(var) => self.forms[&var],
            constant => Form::Plain(constant),
        }
    }

    fn value(&self, atom: Atom) -> Atom {
        self.spell_out(self.form(atom))
    }

    fn spell_out(&self, form: Form) -> Atom {
        match form {
            Form::Plain(atom) => atom,
            Form::Run(first) => self.w.add(first, self.w.convert(self.w.scalar(first), self.places())),
        }
    }

    fn places(&self) -> Atom {
        self.w.vector(VectorOp::Places, &[], VarType { scalar: Scalar::Int, width: self.width })
    }

    fn is_vector(&self, atom: Atom) -> bool {
        self.w.width(atom) > 1
    }

    fn in_lane(&self, atom: Atom, lane: Atom) -> Atom {
        let ty = VarType { scalar: self.w.scalar(atom), width: 1 };
        if self.is_vector(atom) { self.w.vector(VectorOp::Lane, &[atom, lane], ty) } else { atom }
    }

    fn vector_var(&self, value: Atom) -> Var {
        self.w.declare_as(value, self.width)
    }

    fn block(&mut self, block: BlockId) {
        for node in self.old.nodes(block) {
            self.statement(&node.statement);
        }
    }

    fn statement(&mut self, statement: &Statement) {
        let w = self.w;
        let form = match *statement {
            Statement::Let { prim, ref operands, .. } => self.prim(prim, operands),
            Statement::Declare { var, value } => self.declare(var, value),
            Statement::Assign { var, value } => return self.assign(var, self.value(value)),
            Statement::Coordinate { coordinate: Coordinate::Member, .. } if self.old.group_size == self.width => {
                Form::Run(0.into())
            }
            Statement::Coordinate { coordinate: Coordinate::Member, .. } => {
                Form::Run(w.mul(w.coordinate(Coordinate::Member), self.width as i32))
            }
            Statement::Coordinate { coordinate, .. } => Form::Plain(w.coordinate(coordinate)),
            Statement::Load { memory, index, .. } => Form::Plain(self.load(memory, index)),
            Statement::Store { memory, index, value } => return self.store(memory, index, self.value(value)),
            Statement::Atomic { .. } | Statement::Call { .. } => match self.call(statement) {
                Some(result) => Form::Plain(result),
                None => return,
            },
            Statement::If { condition, arms } => return self.branch(self.value(condition), arms),
            Statement::For { .. } | Statement::Forever { .. } => return self.repetition(statement),
            Statement::BreakIf(ends) => return self.break_if(self.value(ends)),
            Statement::Item { body } => return w.push(Statement::Item { body: w.block(|| self.block(body)) }),
            Statement::Leave => return self.leave(),
            Statement::Barrier => return,
            Statement::Function { body } => return self.function(body),
            Statement::Invoke { function } => return self.invoke(function),
            Statement::Shuffle { .. }
            | Statement::Keep { .. }
            | Statement::Vector { .. }
            | Statement::LoadRun { .. }
            | Statement::StoreRun { .. } => unreachable!("a kernel to widen has only scalars"),
        };
        self.forms.insert(statement.defined().expect("it has a value"), form);
    }

    fn prim(&self, prim: Prim, operands: &[Atom]) -> Form {
        let (w, forms) = (self.w, operands.iter().map(|&it| self.form(it)).collect::<Vec<_>>());
        let varies = |form: &Form| !matches!(*form, Form::Plain(atom) if !self.is_vector(atom));
        let varying: Vec<_> = (0..forms.len()).filter(|&at| varies(&forms[at])).collect();
        let firsts: Vec<_> = forms.iter().map(|&(Form::Plain(atom) | Form::Run(atom))| atom).collect();
        match (prim, varying.as_slice()) {
            (_, []) => return Form::Plain(w.prim(prim, &firsts)),
            (Prim::Add, &[at]) | (Prim::Sub | Prim::Flat | Prim::Convert(Scalar::Long), &[at @ 0])
                if matches!(forms[at], Form::Run(_)) =>
            {
                return Form::Run(w.prim(prim, &firsts));
            }
            _ => {}
        }
        let mut values: Vec<_> = forms.into_iter().map(|form| self.spell_out(form)).collect();
        let is_whole = w.scalar(values[0]) != Scalar::Double;
        Form::Plain(match prim {
            // A lane that is off may hold anything.
            Prim::Div | Prim::Rem if is_whole && self.is_vector(values[1]) => {
                values[1] = w.max(values[1], Atom::Const(Const::whole(w.scalar(values[1]), 1)));
                w.prim(prim, &values)
            }
            Prim::Routine(routine) if self.width == EIGHT && routine_for_eight(routine).is_some() => {
                w.prim(prim, &values)
            }
            Prim::Routine(_) | Prim::Exponent | Prim::Scale | Prim::Word(_) | Prim::Stream => {
                let scalar = prim.result(&values.iter().map(|&it| w.scalar(it)).collect::<Vec<_>>());
                let result = self.vector_var(Atom::Const(Const::whole(scalar.expect("it was verified"), 0)));
                self.in_each_lane(|lane| {
                    let operands: Vec<_> = values.iter().map(|&value| self.in_lane(value, lane)).collect();
                    self.set_lane(result, lane, w.prim(prim, &operands));
                });
                result.into()
            }
            _ => w.prim(prim, &values),
        })
    }

    fn declare(&mut self, var: Var, value: Atom) -> Form {
        let w = self.w;
        if !self.assigned.contains(&var) {
            return match self.form(value) {
                Form::Plain(atom) => Form::Plain(w.copy(atom)),
                run => run,
            };
        }
        let varies = self.uniformity.varies(var.into()) && self.old.clock != Some(var);
        self.declared_under.insert(var, self.mask);
        Form::Plain(w.declare_as(self.value(value), if varies { self.width } else { 1 }).into())
    }

    fn new_var(&self, old: Var) -> Var {
        if let Form::Plain(Atom::Var(var)) = self.forms[&old] { var } else { unreachable!("it is assigned") }
    }

    fn assign(&self, old: Var, value: Atom) {
        let (w, var) = (self.w, self.new_var(old));
        if !self.is_vector(var.into()) {
            // Only the clock is given a vector, and any lane's count will do.
            w.assign(var, self.in_lane(value, 0.into()));
        } else if self.declared_under[&old] == self.mask {
            w.assign(var, value);
        } else {
            w.assign(var, w.select(self.mask, value, var));
        }
    }

    fn in_each_lane(&self, write: impl FnOnce(Atom)) {
        let w = self.w;
        // A GPU keeps a vector in registers only if every lane is named by a constant.
        let unrolling = if self.width == EIGHT { Unrolling::Never } else { Unrolling::Whole };
        w.count(0, self.width as i32, 1, |lane| {
            w.unroll(unrolling);
            w.when(self.in_lane(self.mask, lane), || write(lane));
        });
    }

    fn set_lane(&self, var: Var, lane: Atom, value: Atom) {
        self.w.assign(var, self.w.select(self.w.eq(self.places(), lane), value, var));
    }

    /// A call or an atomic operation: once if it is the same for all lanes, else on vectors, else in each lane.
    fn call(&self, statement: &Statement) -> Option<Atom> {
        let w = self.w;
        let operands: Vec<_> = statement.operands().into_iter().map(|it| self.value(it)).collect();
        let scalar = statement.defined().map(|var| self.old.vars[var.index()].scalar);
        let write = |operands: &[Atom], width: u32| {
            let var = scalar.map(|scalar| w.new_typed_var(VarType { scalar, width }));
            w.push(match *statement {
                Statement::Call { routine, ref arguments, .. } => {
                    let argument = |(old, &new): (&CallArgument, &Atom)| match (old, new) {
                        (CallArgument::Reference(_), Atom::Var(var)) => CallArgument::Reference(var),
                        (&CallArgument::Memory { memory, is_written, .. }, offset) => {
                            CallArgument::Memory { memory, offset, is_written }
                        }
                        _ => CallArgument::Value(new),
                    };
                    Statement::Call { var, routine, arguments: arguments.iter().zip(operands).map(argument).collect() }
                }
                Statement::Atomic { atomic, memory, .. } => {
                    let var = var.expect("it has a value");
                    Statement::Atomic { var, atomic, memory, index: operands[0], value: operands[1] }
                }
                _ => unreachable!("it is one or the other"),
            });
            var.map(Atom::from)
        };
        let changed = statement.assigned().first().copied();
        if let &Statement::Call { routine, .. } = statement {
            if !operands.iter().any(|&it| self.is_vector(it)) {
                return write(&operands, 1);
            } else if let Some(stream) = changed.filter(|_| self.width == EIGHT && routine_for_eight(routine).is_some())
            {
                let moved = self.vector_var(operands[0]).into();
                let result = write(&[&[moved], &operands[1..]].concat(), EIGHT);
                self.assign(stream, moved);
                return result;
            }
        }
        let result = scalar.map(|scalar| self.vector_var(Atom::Const(Const::whole(scalar, 0))));
        self.in_each_lane(|lane| {
            // A routine may change its first operand, so each is a variable of its own.
            let own: Vec<Atom> = operands.iter().map(|&it| w.declare(self.in_lane(it, lane)).into()).collect();
            result.zip(write(&own, 1)).into_iter().for_each(|(result, value)| self.set_lane(result, lane, value));
            changed.into_iter().for_each(|stream| self.set_lane(self.new_var(stream), lane, own[0]));
        });
        result.map(Atom::from)
    }
}
