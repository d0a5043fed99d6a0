//! Jobs give the same answers however they are cut up and moved.

mod common;

use common::*;
use compiler::launch::{Argument as A, Buffer, BufferId, Element, Grid};
use runtime::{Allocation, Data, Error, Job, Output, Stopped, Streams, live_device_bytes};
use std::time::Instant;

#[test]
fn rows_of_any_size_arrive_whole() {
    in_both_modes(|rig| {
        // Empty, within a mailbox, twice round the ring, and with a shared buffer that needs the ring.
        for (items, width) in [(0, 3), (5, 0), (1, 1), (1000, 7), (300_001, 9), (3, 400_000)] {
            let costs = rig.weigh_rows(items, width).unwrap().costs;
            let copied = if items == 0 { 0 } else { items * width * 8 + width * 4 };
            if rig.settings.always_stage {
                assert_eq!(costs.bytes_sent, copied as u64);
            }
            assert_eq!(costs.kernel_seconds > 0.0, items > 0);
        }
    });
}

#[test]
fn few_different_values_travel_as_bytes_unless_one_is_rare() {
    let Some(mut rig) = Rig::new() else { return };
    rig.settings.always_stage = true;
    let (items, width) = (700_001, 9);
    let mut bytes_per_element = |element: &dyn Fn(usize) -> f64| {
        rig.weigh_rows_of(items, width, element).unwrap().costs.bytes_sent as usize / (items * width)
    };
    let (genotype, start) = (|index| (index * index % 7 % 3) as f64 - 0.5, Instant::now());
    while bytes_per_element(&genotype) != 1 {
        assert!(start.elapsed().as_secs() < 120, "the decoder was never built");
    }
    assert_eq!(bytes_per_element(&|index| (index % 29) as f64), 1);
    assert_eq!(bytes_per_element(&|index| (index % 50) as f64), 8);
    assert!(bytes_per_element(&|index| if index == 3 * items + 12_345 { 9.0 } else { genotype(index) }) >= 8);
}

#[test]
fn a_cpu_copies_nothing() {
    let Some(mut rig) = Rig::new() else { return };
    let Ok(cpu) = rig.runtime.inventory().unwrap().choose(&runtime::Choice::Cpu) else { return };
    rig.devices = vec![cpu];
    assert_eq!(rig.weigh_rows(100_000, 10).unwrap().costs.bytes_sent, 0);
    assert!(live_device_bytes() < 300_000, "only the statuses take memory");
}

#[test]
fn a_cap_makes_chunks_and_holds() {
    in_both_modes(|rig| {
        for (cap, items) in [(6_000_000, 200_000), (50_000, 5000), (700, 20)] {
            rig.settings.memory_cap = Some(cap);
            assert!(rig.weigh_rows(items, 11).unwrap().costs.chunks > 2);
            assert!(live_device_bytes() <= cap);
        }
    });
}

#[test]
fn what_cannot_fit_is_named() {
    in_both_modes(|rig| {
        let mut refusal = |cap| {
            rig.settings.memory_cap = Some(cap);
            let Err(Error::OutOfMemory { what, needed, available }) = rig.weigh_rows(2, 10_000) else { panic!() };
            assert!(available < needed && available <= cap);
            (what, needed)
        };
        assert_eq!(refusal(70_000), (Allocation::Buffer(BufferId(0)), 80_000));
        assert_eq!(refusal(100_000), (Allocation::Buffer(BufferId(1)), 40_000));
        assert!(matches!(rig.count_up(&[1, 20_000]), Err(Error::OutOfMemory { what: Allocation::Scratch, .. })));
        assert!(matches!(rig.count_up(&[1, 5000]), Err(Error::OutOfMemory { .. })));
        rig.count_up(&[1, 3000, 3000, 3000, 2]).unwrap();
    });
}

#[test]
fn stages_pass_temporaries_on() {
    in_both_modes(|rig| {
        for (items, width, cap) in [(1001, 13, None), (1001, 13, Some(30_000)), (20_000, 150, None)] {
            rig.settings.memory_cap = cap;
            let buffers = vec![
                integer_columns(width),
                Buffer::Temporary { width },
                Buffer::Output { element: Element::Integer, width },
            ];
            let grid = Grid::Tiles { group_size: 8, across: width.div_ceil(8), items_per_group: 4 };
            let scale = on_grid(grid, "scale_tiles", &[buffer(0), A::Integer(width as i32), A::Double(3.0), buffer(1)]);
            let stages = vec![scale, stage("reverse", &[buffer(1), A::Integer(width as i32), buffer(2)])];
            let input: Vec<i32> = (0..items * width as i32).collect();
            let mut output = vec![-1; input.len()];
            let data = vec![integers(&input), Data::Temporary, Data::Output(Output::Integers(blank(&mut output)))];
            rig.run_data(&launch(items as usize, buffers, stages), data).unwrap();
            let expected = input.chunks(width as usize).flat_map(|column| column.iter().rev().map(|value| 3 * value));
            assert!(expected.eq(output));
        }
    });
}

#[test]
fn scratch_and_heap_grow_and_are_remembered() {
    in_both_modes(|rig| {
        let lengths: Vec<i32> = (0..3000).map(|item| if item == 2900 { 9000 } else { item % 400 }).collect();
        assert!(rig.count_up(&lengths).unwrap().costs.chunks > 1);
        assert_eq!(rig.count_up(&lengths).unwrap().costs.chunks, 1);
        rig.runtime.release();
        rig.settings.memory_cap = Some(1_000_000);
        assert!(rig.count_up(&lengths).unwrap().heaps.len() > 4);
        assert!(live_device_bytes() <= 1_000_000);
    });
}

#[test]
fn statuses_and_sites_count_items_from_the_start_of_the_call() {
    in_both_modes(|rig| {
        rig.settings.memory_cap = Some(5000);
        for stops in [vec![3, 4000, 9999], vec![], vec![5]] {
            let mut orders = vec![0; 10_000];
            stops.iter().for_each(|&item| orders[item as usize] = 1);
            (orders[7000], orders[9000]) = (2, 2);
            let run = rig.obey(&orders, &mut || false).unwrap();
            assert_eq!(run.stopped, stops.into_iter().map(|item| Stopped { item, site: 0 }).collect::<Vec<_>>());
            assert_eq!((run.voided, run.first_items), (false, vec![None, Some(7000), None]));
        }
    });
}

#[test]
fn a_voiding_site_ends_the_run_before_an_endless_item() {
    in_both_modes(|rig| {
        rig.settings.memory_cap = Some(5000);
        let mut orders = vec![0; 10_000];
        (orders[3000], orders[9999]) = (3, 4);
        let run = rig.obey(&orders, &mut || false).unwrap();
        assert_eq!((run.voided, run.first_items[2]), (true, Some(3000)));
    });
}

fn check_streams(rig: &mut Rig) {
    let words: Vec<u32> = (7..607).collect();
    let stages = vec![stage("read_streams", &[A::FirstItem, A::Streams, A::StreamPerItem, buffer(0)])];
    let launch = launch(100, vec![Buffer::Output { element: Element::Integer, width: 1 }], stages);
    for (streams, step) in [(Streams::Table(&words), 0), (Streams::PerItem(&words), 6)] {
        let mut output = vec![-1; 100];
        let data = vec![Data::Output(Output::Integers(blank(&mut output)))];
        rig.run(&launch, Job { data, streams, ..Job::default() }, &mut || false).unwrap();
        assert!((0..100).map(|item| 7 + step * item).eq(output));
    }
}

#[test]
fn items_get_their_streams() {
    in_both_modes(check_streams);
}

#[test]
fn two_devices_share_a_job() {
    in_both_modes(|rig| {
        if rig.runtime.inventory().unwrap().devices.len() < 2 {
            return eprintln!("skipped: there is one device");
        }
        rig.devices = vec![0, 1];
        assert!(rig.weigh_rows(50_000, 5).unwrap().costs.chunks > 8);
        rig.count_up(&(0..2000).map(|item| item % 300).collect::<Vec<_>>()).unwrap();
        check_streams(rig);
        for (shares, chunks) in [([1.0, 2.0], 2), ([0.0, 0.3], 1)] {
            rig.shares = Some(shares.into());
            assert_eq!(rig.weigh_rows(1001, 5).unwrap().costs.chunks, chunks);
        }
        rig.shares = Some(vec![1.0, 1.0]);
        assert!(rig.obey(&[3, 0], &mut || false).unwrap().voided);
        rig.shares = Some(vec![1.0, f64::NAN]);
        assert!(matches!(rig.weigh_rows(10, 1), Err(Error::Invalid(_))));
    });
}
