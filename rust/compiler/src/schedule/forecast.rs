//! The time that a call is likely to take, and the scratch memory that it starts with.

use super::cost;
use super::mappings::Workload;
use super::sizes::Sizes;
use crate::ir::formula::Formula;
use crate::ir::{Const, MAX_LENGTH, Scalar};
use crate::launch::Instructions;
use crate::parameter::Parameter;
use crate::stages::{Executable, Forecast, ItemStage, Stage};
use rustc_hash::FxHashMap;

/// The least arena, which spares small jobs a second run.
const LEAST_ARENA: u64 = 256;

impl Executable {
    pub fn forecast(&self, work: Workload) -> Forecast {
        let count = |ItemStage { program, mapping, .. }: &ItemStage| {
            let sizes = Sizes::new(program, work.parameter);
            let likely = cost::instructions(program, &sizes, *mapping);
            Instructions { likely, foreseen: cost::foreseen_instructions(program, &sizes, *mapping) }
        };
        let instructions: Vec<_> = self.kernels().map(count).collect();
        let of_items =
            self.kernels().zip(&instructions).map(|(stage, count)| work.seconds(stage.mapping, count.likely));
        let size = |it: &Formula| it.evaluate(work.parameter).as_whole().unwrap_or(0) as u64;
        let of_cuts = self.stages.iter().map(|stage| match stage {
            Stage::Product(it) => work.seconds_of_products(size(&it.outer) as f64 * size(&it.inner) as f64),
            Stage::Spread(it) => work.seconds_of_spread(it.algebra, &Vec::from_iter(it.numbers.iter().map(size))),
            Stage::Items(_) | Stage::Step(_) => 0.0,
        });
        Forecast { scratch: self.scratch(work.parameter), seconds: of_items.chain(of_cuts).sum(), instructions }
    }

    /// First guesses at the integers and the doubles that an arena needs.
    fn scratch(&self, parameter: &dyn Fn(Parameter, Scalar) -> Const) -> [u64; 2] {
        [Scalar::Int, Scalar::Double].map(|element| {
            let needed = |stage: &ItemStage| {
                let (sizes, mut by_slot) = (Sizes::new(&stage.program, parameter), FxHashMap::<usize, f64>::default());
                for it in stage.reservations.iter().filter(|it| it.element == element) {
                    let length: f64 = it.extents.iter().map(|&extent| sizes.of(extent)).product();
                    let room = by_slot.entry(it.slot).or_default();
                    // A slot that grows leaves its old memory behind.
                    *room += if length > *room { length.max(2.0 * *room) } else { 0.0 };
                }
                by_slot.values().sum::<f64>().min(f64::from(MAX_LENGTH)) as u64
            };
            self.kernels().map(needed).max().unwrap_or(0).max(LEAST_ARENA)
        })
    }
}
