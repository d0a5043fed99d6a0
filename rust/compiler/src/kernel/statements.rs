//! A kernel, its statements, and what they name.

use crate::arena::Table;
use crate::arena::index_type;
use crate::ir::{Const, Precision, Prim, Scalar, Sink, Source, ValueId};
use crate::launch::Element;
use crate::parameter::Parameter;
use crate::routines::Routine;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use smallvec::{SmallVec, smallvec};

index_type!(Var, "v");
index_type!(BlockId, "b");
index_type!(MemoryId, "m");
index_type!(
    /// Memories that may overlap belong to one buffer. Dependencies are kept by buffer.
    BufferId,
    "buffer"
);
index_type!(
    /// The contents of a buffer at some point.
    StateId,
    "s"
);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Atom {
    Var(Var),
    Const(Const),
}

impl Atom {
    pub fn as_var(self) -> Option<Var> {
        if let Atom::Var(var) = self { Some(var) } else { None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct VarType {
    pub scalar: Scalar,
    /// 1, or the items that a vector holds.
    pub width: u32,
}

/// What the host passes to a kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Port {
    Parameter(Parameter, Scalar),
    Input(Source, Scalar),
    Pitch(Source),
    /// A value that is the same for all items, as a long: itself, or the bits of a double.
    Uniform(ValueId),
    /// The elements that each item has in a sink.
    Width(Sink),
    Sink(Sink),
    FirstItem,
    ItemCount,
    Report,
    Status,
    Interrupt,
    Budget,
    Slice,
    State,
    Streams,
    StreamPerItem,
    Scratch(Element),
    ScratchCapacity(Element),
    HeapCapacity,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Space {
    Global(Port),
    Local(u32),
    Private(u32),
    Constant(Vec<Const>),
}

#[derive(Clone, Debug)]
pub struct Memory {
    pub space: Space,
    pub element: Scalar,
    pub buffer: BufferId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize)]
pub enum Coordinate {
    Group,
    Groups,
    /// The group's place in the second dimension of the grid.
    Row,
    /// The work-item's place in its group.
    Member,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
pub enum Atomic {
    Min,
    Max,
    Add,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
pub enum VectorOp {
    /// 0, 1, 2, ...
    Places,
    /// mask -> whether any lane is on
    Any,
    /// vector, place -> the value there
    Lane,
}

#[derive(Clone, Debug)]
pub enum CallArgument {
    Value(Atom),
    /// A variable that the routine changes.
    Reference(Var),
    Memory {
        memory: MemoryId,
        offset: Atom,
        is_written: bool,
    },
}

pub type Atoms = SmallVec<[Atom; 3]>;

#[derive(Clone, Debug)]
pub enum Statement {
    Let {
        var: Var,
        prim: Prim,
        operands: Atoms,
    },
    /// A variable that `Assign` may change.
    Declare {
        var: Var,
        value: Atom,
    },
    Assign {
        var: Var,
        value: Atom,
    },
    Coordinate {
        var: Var,
        coordinate: Coordinate,
    },
    Vector {
        var: Var,
        op: VectorOp,
        operands: Atoms,
    },
    /// With a vector of indices it gathers.
    Load {
        var: Var,
        memory: MemoryId,
        index: Atom,
    },
    Store {
        memory: MemoryId,
        index: Atom,
        value: Atom,
    },
    /// Consecutive elements from `index` on, in the lanes that are on.
    LoadRun {
        var: Var,
        memory: MemoryId,
        index: Atom,
        mask: Atom,
    },
    StoreRun {
        memory: MemoryId,
        index: Atom,
        value: Atom,
        mask: Atom,
    },
    /// On the report's words, which are unsigned, or on an arena's integers. `var` gets the word as it was.
    Atomic {
        var: Var,
        atomic: Atomic,
        memory: MemoryId,
        index: Atom,
        value: Atom,
    },
    Call {
        var: Option<Var>,
        routine: Routine,
        arguments: Vec<CallArgument>,
    },
    /// The value of the lane of this warp whose number differs by these bits, or else of the warp's first lane.
    Shuffle {
        var: Var,
        value: Atom,
        bits: Option<u32>,
    },
    If {
        condition: Atom,
        arms: [BlockId; 2],
    },
    For {
        index: Var,
        start: Atom,
        end: Atom,
        step: Atom,
        body: BlockId,
    },
    Forever {
        body: BlockId,
    },
    /// Ends the loop whose body it is directly in.
    BreakIf(Atom),
    /// The work on one item, which `Leave` ends.
    Item {
        body: BlockId,
    },
    Leave,
    Barrier,
    /// Code that runs only where it is invoked. It takes and gives its values in the variables around it.
    Function {
        body: BlockId,
    },
    Invoke {
        function: BlockId,
    },
    /// Saves the private memories and the variables that the root has declared, or restores them from an earlier launch.
    Keep {
        state: MemoryId,
        is_restored: bool,
    },
}

/// How a node uses a buffer: it reads the state `before`, and if it writes, it uses that up and makes `after`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Link {
    pub buffer: BufferId,
    pub before: StateId,
    pub after: Option<StateId>,
    pub reads: bool,
}

#[derive(Clone, Debug)]
pub struct Node {
    pub statement: Statement,
    /// In the order of their buffers.
    pub links: Vec<Link>,
}

impl From<Statement> for Node {
    fn from(statement: Statement) -> Node {
        Node { statement, links: vec![] }
    }
}

/// What the driver is asked to do with a loop.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
pub enum Unrolling {
    #[default]
    AsItLikes,
    Never,
    Times(u32),
    Whole,
}

#[derive(Clone, Debug, Default)]
pub struct Block {
    pub nodes: Vec<Node>,
    /// For the body of a loop.
    pub unrolling: Unrolling,
    /// For each buffer that its owner writes: the state that it begins with, and the one that it ends with.
    pub states: Vec<(BufferId, [StateId; 2])>,
}

#[derive(Clone, Debug)]
pub struct Kernel {
    pub name: String,
    pub group_size: u32,
    /// How many work-items share an item. It is 1 or the whole group.
    pub lanes: u32,
    /// What `Scalar::Double` stands for, except in routines.
    pub precision: Precision,
    /// The scalars that the host passes. Its memories are those in `Space::Global`.
    pub scalars: Vec<(Port, Var)>,
    /// Counts instructions between looks at the interrupt or the budget. It need not be exact, so items may share it.
    pub clock: Option<Var>,
    pub vars: Vec<VarType>,
    pub memories: Vec<Memory>,
    pub blocks: Vec<Block>,
    pub root: BlockId,
}

impl Kernel {
    pub fn type_of(&self, atom: Atom) -> VarType {
        match atom {
            Atom::Var(var) => self.vars[var.index()],
            Atom::Const(constant) => VarType { scalar: constant.scalar(), width: 1 },
        }
    }

    pub fn nodes(&self, block: BlockId) -> &[Node] {
        &self.blocks[block.index()].nodes
    }

    /// In statements.
    pub fn length(&self) -> usize {
        self.blocks.iter().map(|block| block.nodes.len()).sum()
    }

    /// How often these nodes, and all within them, read or change each variable.
    pub fn mentions_in(&self, nodes: &[Node]) -> Table<Var, usize> {
        let (mut mentions, mut pending) = (Table::default(), vec![nodes]);
        while let Some(nodes) = pending.pop() {
            for Node { statement, .. } in nodes {
                let read = statement.operands().into_iter().filter_map(Atom::as_var);
                read.chain(statement.assigned()).for_each(|var| *mentions.entry(var).or_default() += 1);
                pending.extend(statement.blocks().iter().map(|&inner| self.nodes(inner)));
            }
        }
        mentions
    }

    /// Whether its generators may be Mersenne Twisters.
    pub fn twists(&self) -> bool {
        let mut statements = self.blocks.iter().flat_map(|block| &block.nodes).map(|node| &node.statement);
        statements.any(|it| matches!(it, &Statement::Call { routine, .. } if routine == Routine::twister()))
    }

    /// The bodies of its functions, each after those that it invokes.
    pub fn functions(&self) -> Vec<BlockId> {
        fn visit(kernel: &Kernel, block: BlockId, bodies: &mut Vec<BlockId>) {
            for Node { statement, .. } in kernel.nodes(block) {
                statement.blocks().iter().for_each(|&inner| visit(kernel, inner, bodies));
                bodies.extend(if let &Statement::Function { body } = statement { Some(body) } else { None });
            }
        }
        let mut bodies = Vec::new();
        visit(self, self.root, &mut bodies);
        bodies
    }

    /// The variables that still matter once an item has left: those read outside it, and those that the next one finds.
    pub fn outlasting(&self) -> FxHashSet<Var> {
        let is_item = |node: &Node| matches!(node.statement, Statement::Item { .. });
        let (mut outlasting, mut pending) = (FxHashSet::default(), vec![self.root]);
        while let Some(nodes) = pending.pop().map(|block| self.nodes(block)) {
            let is_for_one_item = nodes.iter().any(is_item);
            for Node { statement, .. } in nodes.iter().filter(|node| !is_item(node)) {
                outlasting.extend(statement.operands().into_iter().filter_map(Atom::as_var));
                outlasting.extend(statement.defined().filter(|_| !is_for_one_item));
                pending.extend(statement.blocks());
            }
        }
        outlasting
    }

    /// Makes each work-item take one item only, which frees the registers that the loop over items would keep.
    pub fn take_one_item(&mut self) {
        let body = self.nodes(self.root).last().expect("it ends with that loop").statement.blocks()[0];
        self.blocks[body.index()].nodes.push(Statement::BreakIf(true.into()).into());
    }

    /// Everything that the host passes, in order.
    pub fn ports(&self) -> Vec<Port> {
        let (scalars, mut seen) = (self.scalars.iter().map(|&(port, _)| port), FxHashSet::default());
        scalars.chain(self.memories.iter().filter_map(Memory::port)).filter(|&port| seen.insert(port)).collect()
    }
}

impl Memory {
    pub fn port(&self) -> Option<Port> {
        if let Space::Global(port) = self.space { Some(port) } else { None }
    }
}

impl Port {
    pub fn is_written(self) -> bool {
        matches!(self, Port::Sink(_) | Port::Report | Port::Status | Port::Scratch(_) | Port::State)
    }
}

macro_rules! defined {
    ($statement:expr, $borrow:ident) => {
        match $statement {
            Statement::Let { var, .. }
            | Statement::Declare { var, .. }
            | Statement::Coordinate { var, .. }
            | Statement::Vector { var, .. }
            | Statement::Load { var, .. }
            | Statement::LoadRun { var, .. }
            | Statement::Atomic { var, .. }
            | Statement::Shuffle { var, .. }
            | Statement::For { index: var, .. } => Some(var),
            Statement::Call { var, .. } => var.$borrow(),
            _ => None,
        }
    };
}

impl Statement {
    pub fn blocks(&self) -> &[BlockId] {
        match self {
            Statement::If { arms, .. } => arms,
            Statement::For { body, .. }
            | Statement::Forever { body }
            | Statement::Item { body }
            | Statement::Function { body } => std::slice::from_ref(body),
            _ => &[],
        }
    }

    /// The blocks that it runs: its own, or the function's that it invokes.
    pub fn blocks_run(&self) -> &[BlockId] {
        if let Statement::Invoke { function } = self { std::slice::from_ref(function) } else { self.blocks() }
    }

    pub fn blocks_mut(&mut self) -> &mut [BlockId] {
        match self {
            Statement::If { arms, .. } => arms,
            Statement::For { body, .. }
            | Statement::Forever { body }
            | Statement::Item { body }
            | Statement::Function { body } => std::slice::from_mut(body),
            _ => &mut [],
        }
    }

    /// The variable that it brings into being.
    pub fn defined(&self) -> Option<Var> {
        defined!(self, as_ref).copied()
    }

    pub fn defined_mut(&mut self) -> Option<&mut Var> {
        defined!(self, as_mut)
    }

    /// The variables that it changes.
    pub fn assigned(&self) -> Vec<Var> {
        match self {
            &Statement::Assign { var, .. } => vec![var],
            Statement::Call { arguments, .. } => arguments
                .iter()
                .filter_map(|it| if let &CallArgument::Reference(var) = it { Some(var) } else { None })
                .collect(),
            _ => vec![],
        }
    }

    pub fn operands(&self) -> Atoms {
        match self {
            Statement::Let { operands, .. } | Statement::Vector { operands, .. } => operands.clone(),
            &Statement::LoadRun { index, mask, .. } => smallvec![index, mask],
            &Statement::StoreRun { index, value, mask, .. } => smallvec![index, value, mask],
            &(Statement::Declare { value, .. }
            | Statement::Assign { value, .. }
            | Statement::Shuffle { value, .. }) => smallvec![value],
            &(Statement::Load { index: only, .. }
            | Statement::If { condition: only, .. }
            | Statement::BreakIf(only)) => smallvec![only],
            &(Statement::Store { index, value, .. } | Statement::Atomic { index, value, .. }) => {
                smallvec![index, value]
            }
            &Statement::For { start, end, step, .. } => smallvec![start, end, step],
            Statement::Call { arguments, .. } => {
                let atom = |argument: &CallArgument| match *argument {
                    CallArgument::Value(atom) | CallArgument::Memory { offset: atom, .. } => atom,
                    CallArgument::Reference(var) => Atom::Var(var),
                };
                arguments.iter().map(atom).collect()
            }
            _ => smallvec![],
        }
    }

    /// The memories that it touches itself, each with whether it reads and whether it writes.
    pub fn accesses(&self) -> Vec<(MemoryId, bool, bool)> {
        match self {
            &(Statement::Load { memory, .. } | Statement::LoadRun { memory, .. }) => vec![(memory, true, false)],
            &(Statement::Store { memory, .. } | Statement::StoreRun { memory, .. }) => vec![(memory, false, true)],
            &Statement::Atomic { memory, .. } => vec![(memory, true, true)],
            Statement::Call { arguments, .. } => {
                let access = |it: &CallArgument| {
                    if let &CallArgument::Memory { memory, is_written, .. } = it {
                        Some((memory, true, is_written))
                    } else {
                        None
                    }
                };
                arguments.iter().filter_map(access).collect()
            }
            _ => vec![],
        }
    }
}
