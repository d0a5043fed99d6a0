//! Layouts for a GPU, which the tests on a device cannot count on having.

use super::*;
use crate::Settings;
use crate::demand::History;
use crate::dispenser::Dispenser;
use crate::operands::Operands;
use compiler::launch::Argument;
use compiler::launch::{Code, Element, Instructions, Stage};

const GIB: u64 = 1 << 30;

struct Case {
    items: u64,
    item_bytes: u64,
    items_per_group: u32,
    scratch_doubles: u64,
    history: History,
}

fn plain() -> Case {
    Case { items: 1000, item_bytes: 8, items_per_group: 256, scratch_doubles: 0, history: History::default() }
}

fn large_gpu() -> Limits {
    let target = Target {
        is_gpu: true,
        is_built_in: false,
        must_agree: false,
        has_company: false,
        max_parameter_bytes: 4096,
        compute_units: 132,
        max_group_size: 1024,
        local_memory_bytes: 48 << 10,
        has_doubles: true,
        vector_width: 1,
        nvidia_capability: Some(90),
        lanes: None,
    };
    Limits {
        target,
        in_place: false,
        total_bytes: 64 * GIB,
        allocation_bytes: 19 * GIB,
        allowance: GPU_ALLOWANCE,
        launch_seconds: 0.5,
    }
}

/// The layout, and the work-groups of a whole chunk.
fn lay_out(case: Case) -> Result<(Layout, u64)> {
    let Case { items, item_bytes, items_per_group, scratch_doubles, history } = case;
    let grid = Grid::Workers { group_size: 256, items_per_group, arenas_per_group: items_per_group };
    let arguments = if scratch_doubles > 0 { vec![Argument::Scratch(Element::Double)] } else { Vec::new() };
    let kernel = Kernel {
        code: Code::OpenCl { source: "".into(), resumable: None },
        grid,
        arguments,
        instructions: Instructions::known(1.0),
    };
    let stages = [Stage::Kernel(kernel.clone())];
    let recipe = Recipe { seconds: 1e-3, stages: &stages, sites: 0, guesses: [0, scratch_doubles] };
    let buffers = vec![Operand { role: Role::Columns(&[]), item_bytes, is_aliased: false }];
    let operands = &Operands { buffers, streams: &[], stream_per_item: false, voiding_sites: &[], finished: None };
    let work = Workload {
        recipe,
        operands,
        dispenser: &Dispenser::new(0..items),
        min_chunks: 1,
        settings: &Settings::default(),
    };
    let layout = Layout::new(&work, &large_gpu(), &Demand::new(recipe, &history))?;
    let groups = layout.groups(&kernel, &large_gpu(), layout.chunk_items);
    Ok((layout, groups))
}

#[test]
fn a_few_long_items_are_one_kernel() {
    let (layout, groups) = lay_out(Case { items: 500, item_bytes: 800_000, items_per_group: 1, ..plain() }).unwrap();
    assert_eq!((layout.chunk_items, layout.slots, groups), (500, 1, 500));
}

#[test]
fn many_items_are_split_only_where_overlap_pays() {
    let chunks = |kernel_seconds_per_item| {
        let history = History { kernel_seconds_per_item, ..History::default() };
        let (layout, _) = lay_out(Case { items: 10_000_000, item_bytes: 40, history, ..plain() }).unwrap();
        10_000_000_u64.div_ceil(layout.chunk_items)
    };
    assert_eq!([None, Some(1e-9), Some(1e-11), Some(1e-6)].map(chunks), [4, 4, 1, 1]);
}

#[test]
fn chunks_stay_countable_and_within_memory() {
    for (items, item_bytes) in [(1 << 33, 0), (1 << 33, 4), (1000, GIB), (3, 18 * GIB)] {
        let (layout, groups) = lay_out(Case { items, item_bytes, ..plain() }).unwrap();
        assert!(layout.chunk_items <= MAX_COUNT && groups * 256 <= MAX_COUNT);
        assert!(layout.chunk_items * item_bytes <= 19 * GIB);
        assert!(layout.chunk_items * item_bytes * layout.slots as u64 <= GPU_ALLOWANCE.chunk_bytes.max(item_bytes));
    }
}

#[test]
fn larger_arenas_mean_fewer_groups_and_then_an_error() {
    let groups =
        |scratch_doubles| lay_out(Case { items: 10_000_000, scratch_doubles, ..plain() }).map(|(_, groups)| groups);
    assert!((1056..=2112).contains(&groups(100).unwrap()));
    assert!((10..=20).contains(&groups(100_000).unwrap()));
    assert_eq!(groups(5_000_000), Ok(1));
    let refusal = Error::OutOfMemory { what: Allocation::Scratch, needed: 256 * 800_000_000, available: 19 * GIB };
    assert_eq!(groups(100_000_000), Err(refusal));
}
