//! Reasons about a few conditions at once, by truth table. This is what removes most of the handling of NA.

use super::*;

/// Bit `k` of a table is the condition's value where each atom `i` has bit `i` of `k`.
const ATOM_TABLES: [u64; 6] = [
    0xAAAA_AAAA_AAAA_AAAA,
    0xCCCC_CCCC_CCCC_CCCC,
    0xF0F0_F0F0_F0F0_F0F0,
    0xFF00_FF00_FF00_FF00,
    0xFFFF_0000_FFFF_0000,
    0xFFFF_FFFF_0000_0000,
];
/// How many operations deep it looks.
const REACH: u32 = 5;

pub struct Tables<'a> {
    values: &'a Values,
    atoms: Vec<ValueId>,
    /// Each condition met, after its operands.
    parts: Vec<(ValueId, u64)>,
    /// The cases that can arise.
    possible: u64,
}

/// A condition that is already there.
pub enum Equivalent {
    Constant(bool),
    Same(ValueId),
    Opposite(ValueId),
}

impl<'a> Tables<'a> {
    /// The tables of two conditions, unless they have too many atoms.
    pub fn new(values: &'a Values, a: ValueId, b: ValueId) -> Option<(Tables<'a>, [u64; 2])> {
        let mut tables = Tables { values, atoms: Vec::new(), parts: Vec::new(), possible: u64::MAX };
        let both = [tables.of(a, REACH)?, tables.of(b, REACH)?];
        Some((tables, both))
    }

    fn of(&mut self, condition: ValueId, reach: u32) -> Option<u64> {
        if let Some(&(_, table)) = self.parts.iter().find(|part| part.0 == condition) {
            return Some(table);
        }
        let table = match (&self.values[condition].def, self.values.operands(condition)) {
            (&Def::Const(constant), _) => u64::MAX * u64::from(constant == Const::Bool(true)),
            (Def::Prim(Prim::Not, _), &[a]) => !self.of(a, reach)?,
            (Def::Prim(Prim::And, _), &[a, b]) if reach > 0 => self.of(a, reach - 1)? & self.of(b, reach - 1)?,
            (Def::Prim(Prim::Or, _), &[a, b]) if reach > 0 => self.of(a, reach - 1)? | self.of(b, reach - 1)?,
            _ => self.new_atom(condition)?,
        };
        self.parts.push((condition, table));
        Some(table)
    }

    fn new_atom(&mut self, atom: ValueId) -> Option<u64> {
        let table = *ATOM_TABLES.get(self.atoms.len())?;
        for (&other, other_table) in self.atoms.iter().zip(ATOM_TABLES) {
            if excludes(self.values, atom, other) || excludes(self.values, other, atom) {
                self.possible &= !(table & other_table);
            }
        }
        self.atoms.push(atom);
        Some(table)
    }

    pub fn equivalent(&self, table: u64) -> Option<Equivalent> {
        let equals = |other: u64| (table ^ other) & self.possible == 0;
        let part = |flip: u64| self.parts.iter().find(|part| equals(part.1 ^ flip)).map(|part| part.0);
        [false, true]
            .into_iter()
            .find(|&constant| equals(u64::MAX * u64::from(constant)))
            .map(Equivalent::Constant)
            .or_else(|| part(0).map(Equivalent::Same))
            .or_else(|| part(u64::MAX).map(Equivalent::Opposite))
    }
}

/// The two sides of a comparison.
pub fn compared(values: &Values, test: ValueId) -> Option<[ValueId; 2]> {
    [Prim::Less, Prim::LessEqual, Prim::Equal].into_iter().find_map(|prim| values.made_by(prim, test))
}

/// Whether the comparison `a` cannot hold along with `b`.
fn excludes(values: &Values, a: ValueId, b: ValueId) -> bool {
    let Some(sides) = compared(values, a) else { return false };
    if let Some(unordered) = values.made_by::<2>(Prim::Unordered, b) {
        return unordered.iter().all(|side| sides.map(|it| bounds::source_of_nan(values, it)).contains(side));
    }
    let ([value, above], Some([below, same])) = (sides, compared(values, b)) else { return false };
    let gap = |it| i128::from(values.made_by::<2>(Prim::Less, it).is_some());
    let (most, least) = (i128::from(values[above].range.high) - gap(a), i128::from(values[below].range.low) + gap(b));
    value == same && matches!(values[value].ty.scalar(), Scalar::Int | Scalar::Long) && most < least
}

pub fn are_exclusive(values: &Values, a: ValueId, b: ValueId) -> bool {
    Tables::new(values, a, b).is_some_and(|(tables, [a, b])| a & b & tables.possible == 0)
}
