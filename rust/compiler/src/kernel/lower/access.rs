//! How inputs are read. One of which each item reads only its own row or column goes in slices.

use crate::ir::formula::Formula;
use crate::ir::*;
use crate::launch::Slicing;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Access {
    Whole,
    /// With the number of rows, unless only the first column is read.
    Sliced(Slicing, Option<Formula>),
}

/// How an index names an element of the item's own slice: the slicing, the rows, and the place within the slice.
pub fn within_slice(values: &Values, index: ValueId) -> Option<(Slicing, Option<(ValueId, ValueId)>)> {
    let is_item = |value: ValueId| values[value].def == Def::Item;
    match values.made_by(Prim::Flat, index).filter(|&[_, _, rows]| values[rows].uniform) {
        Some([row, column, rows]) if is_item(row) => Some((Slicing::Rows, Some((rows, column)))),
        Some([row, column, rows]) if is_item(column) => Some((Slicing::Columns, Some((rows, row)))),
        _ => is_item(index).then_some((Slicing::Rows, None)),
    }
}

/// How these programs, between them, read each input.
pub fn accesses<'a>(programs: impl IntoIterator<Item = &'a Program>) -> FxHashMap<Source, Access> {
    let mut accesses = FxHashMap::default();
    for Program { values, body } in programs {
        body.walk(&mut |op| {
            let yielded = op.blocks().into_iter().flat_map(|(_, yielded)| yielded);
            for operand in op.operands().into_iter().chain(yielded) {
                let Def::Input { source, .. } = values[operand].def else { continue };
                let slice = if let &Op::Get { index, .. } = op { within_slice(values, index) } else { None };
                let access = slice.map_or(Access::Whole, |(slicing, part)| {
                    Access::Sliced(slicing, part.map(|(rows, _)| Formula::new(values, rows)))
                });
                let joined = match (accesses.remove(&source).unwrap_or(access.clone()), access) {
                    (Access::Sliced(Slicing::Rows, None), rows @ Access::Sliced(Slicing::Rows, _))
                    | (rows @ Access::Sliced(Slicing::Rows, _), Access::Sliced(Slicing::Rows, None)) => rows,
                    (known, new) => {
                        if known == new {
                            new
                        } else {
                            Access::Whole
                        }
                    }
                };
                accesses.insert(source, joined);
            }
        });
    }
    accesses
}
