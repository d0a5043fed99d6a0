//! The launches in which all of a GPU's groups share the algebra of each item. `routines/opencl/group/spread.cl` has
//! their work.

use crate::passes::spread::Algebra;

pub const GROUP_SIZE: u32 = 256;
/// As in `factors.cl`.
const PANEL: u64 = 16;
/// The cells that a lane makes, of a product and of an update, and the right sides that a group solves for.
const PRODUCT_CELLS: u64 = 32;
const UPDATED_CELLS: u64 = 8;
const SIDES: u64 = 8;
/// Even a GPU with few ways for doubles takes a fraction of a second for so many.
const TERMS_PER_LAUNCH: u64 = 1 << 31;
/// What a lane's wait for the others counts as, in instructions.
const MEETING: f64 = 400.0;

#[derive(Clone, Copy)]
pub enum Phase {
    Begin,
    Panel,
    Update,
    End,
}

#[derive(Clone, Copy)]
pub struct Round {
    pub phase: Phase,
    /// The columns that it is about.
    pub start: u64,
    pub end: u64,
    /// For each item.
    pub groups: u64,
    pub instructions: f64,
}

/// `numbers` are those of `Spread`.
pub fn rounds(algebra: Algebra, numbers: &[u64]) -> Vec<Round> {
    let lanes = u64::from(GROUP_SIZE);
    let groups_for = |cells: u64, each: u64| cells.div_ceil(each * lanes).max(1);
    let stretches =
        |columns: u64, most: u64| (0..columns).step_by(most as usize).map(move |it| (it, columns.min(it + most)));
    let by_columns =
        |columns: u64, terms: u64| stretches(columns, (TERMS_PER_LAUNCH / terms.max(1)).max(1).next_multiple_of(32));
    match (algebra, numbers) {
        (Algebra::Product, &[rows, inner, columns, ..]) => {
            Vec::from_iter(by_columns(columns, rows * inner).map(|(start, end)| {
                let groups = groups_for(rows.next_multiple_of(32) * (end - start).next_multiple_of(32), PRODUCT_CELLS);
                Round { phase: Phase::Update, start, end, groups, instructions: (inner * PRODUCT_CELLS / 2) as f64 }
            }))
        }
        (Algebra::Solve, &[n, _, columns, ..]) => Vec::from_iter(by_columns(columns, n * n).map(|(start, end)| {
            let instructions = (n * n * SIDES / lanes) as f64 + n as f64 * MEETING / 2.0;
            Round { phase: Phase::Update, start, end, groups: (end - start).div_ceil(SIDES), instructions }
        })),
        _ => {
            let n = numbers[0];
            let whole = |phase| Round { phase, start: 0, end: n, groups: groups_for(n * n, 4), instructions: MEETING };
            let panel = |(start, end): (u64, u64)| {
                let instructions = PANEL as f64 * (MEETING + (2 * PANEL * (n - start) / lanes) as f64);
                let panel = Round { phase: Phase::Panel, start, end, groups: 1, instructions };
                let (groups, instructions) =
                    (groups_for((n - end).pow(2), UPDATED_CELLS), (4 * PANEL * UPDATED_CELLS) as f64);
                [panel].into_iter().chain((end < n).then_some(Round {
                    phase: Phase::Update,
                    groups,
                    instructions,
                    ..panel
                }))
            };
            [whole(Phase::Begin)]
                .into_iter()
                .chain(stretches(n, PANEL).flat_map(panel))
                .chain([whole(Phase::End)])
                .collect()
        }
    }
}
