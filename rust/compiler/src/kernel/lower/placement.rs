//! Chooses a block for each floating value: as close to its uses as it can be, but outside as many loops as it can be.

use crate::arena::Table;
use crate::ir::*;
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

#[derive(Clone, Copy)]
struct Nesting {
    parent: Scope,
    depth: usize,
    loops: usize,
}

#[derive(Default)]
struct Placer {
    scopes: Table<Scope, Nesting>,
    /// The innermost block that holds all the uses so far.
    uses: BTreeMap<ValueId, Scope>,
}

pub fn place(program: &Program) -> Table<ValueId, Scope> {
    let (values, mut placer) = (&program.values, Placer::default());
    placer.block(&program.body, Nesting { parent: Scope::ROOT, depth: 0, loops: 0 });
    let mut placement = Table::with_capacity_and_hasher(values.0.len(), Default::default());
    // A value comes after its operands, so going backwards meets all its uses first.
    while let Some((value, latest)) = placer.uses.pop_last() {
        let (mut best, mut scope) = (latest, latest);
        while scope != values[value].scope && scope != Scope::ROOT {
            scope = placer.scopes[&scope].parent;
            if placer.scopes[&scope].loops < placer.scopes[&best].loops {
                best = scope;
            }
        }
        placement.insert(value, best);
        values.operands(value).iter().for_each(|&operand| placer.note(operand, best));
        // An input may be copied whole wherever it is used.
        if let Def::Input { length, .. } = values[value].def {
            placer.note(length, Scope::ROOT);
        }
    }
    placement
}

/// Pairs the lesser of two doubles with the greater, in one block. Written together, they free both operands'
/// registers.
pub fn exchanges(values: &Values, placement: &Table<ValueId, Scope>) -> FxHashMap<ValueId, ValueId> {
    let doubles = || placement.iter().filter(|it| values[*it.0].ty == Type::Scalar(Scalar::Double));
    let lessers: FxHashMap<_, _> =
        doubles().filter_map(|(&it, &scope)| Some(((values.made_by::<2>(Prim::Min, it)?, scope), it))).collect();
    let pair = |(&greater, &scope): (&ValueId, &Scope)| {
        let [b, a] = values.made_by(Prim::Max, greater)?;
        lessers.get(&([a, b], scope)).map(|&lesser| [(lesser, greater), (greater, lesser)])
    };
    doubles().filter_map(pair).flatten().collect()
}

impl Placer {
    fn block(&mut self, block: &Block, nesting: Nesting) {
        self.scopes.insert(block.scope, nesting);
        for op in &block.ops {
            op.operands().into_iter().for_each(|operand| self.note(operand, block.scope));
            for (inner, yielded) in op.blocks() {
                let loops = nesting.loops + usize::from(matches!(op, Op::Loop(_)));
                self.block(inner, Nesting { parent: block.scope, depth: nesting.depth + 1, loops });
                yielded.into_iter().for_each(|value| self.note(value, inner.scope));
            }
        }
    }

    fn note(&mut self, value: ValueId, mut scope: Scope) {
        let mut other = self.uses.get(&value).copied().unwrap_or(scope);
        while scope != other {
            let deeper = if self.scopes[&scope].depth >= self.scopes[&other].depth { &mut scope } else { &mut other };
            *deeper = self.scopes[deeper].parent;
        }
        self.uses.insert(value, scope);
    }
}

/// A rough count of the instructions that each block gets.
pub fn costs(values: &Values, placement: &Table<ValueId, Scope>) -> Table<Scope, usize> {
    let mut costs = Table::default();
    for (&value, &scope) in placement {
        if let Def::Prim(prim, _) = values[value].def {
            *costs.entry(scope).or_default() += prim.cost();
        }
    }
    costs
}
