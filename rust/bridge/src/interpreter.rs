//! Tests can have the IR interpreter take the place of a device. This turns what it finds into a run of the runtime's.

use crate::buffers::Buffers;
use crate::host::RHost;
use crate::r::Object;
use crate::stack::with_deep_stack;
use compiler::diagnostic::Failure;
use compiler::ir::interpret::{Effects, number};
use compiler::ir::{Const, Sink};
use compiler::launch::{BufferId, Launch, Outcome};
use compiler::plan::{Binding, Plan, Site};
use compiler::streams;
use runtime::{Data, Heap, Output, Run, Stopped};
use std::collections::BTreeSet;

/// Also gives the sites of the steps that R took.
pub fn run(
    host: &mut RHost,
    plan: &Plan,
    binding: &Binding,
    launch: &Launch,
    buffers: &mut Buffers,
    states: Option<&Object>,
) -> Result<(Run, BTreeSet<usize>), Failure> {
    let words = states.map(|states| states.integers().to_vec()).unwrap_or_default();
    let items =
        with_deep_stack(host, |host| plan.rehearse(host, binding, &buffers.strings, &|item| stream(&words, item)))?;
    let stepped = items.iter().flat_map(|effects| &effects.stepped).map(|site| site.index()).collect();
    Ok((as_run(&items, &plan.sites, launch, buffers.data()), stepped))
}

/// `words` has the state of the first item, or that of each one.
fn stream(words: &[i32], item: u64) -> [u32; 6] {
    let state = |at: usize| std::array::from_fn(|word| words[6 * at + word] as u32);
    if words.len() == 6 { streams::of_item(state(0), item) } else { state(item as usize) }
}

fn as_run(items: &[Effects], sites: &[Site], launch: &Launch, mut data: Vec<Data>) -> Run {
    let mut run = Run { first_items: vec![None; sites.len()], ..Run::default() };
    for (item, effects) in (0..).zip(items) {
        for site in effects.raised.iter().map(|site| site.index()) {
            match sites[site].event {
                event if event.replays() && run.stopped.last().is_some_and(|last| last.item == item) => {}
                event if event.replays() => run.stopped.push(Stopped { item, site }),
                event if event.keeps_value() && effects.is_void => {}
                event => {
                    run.voided |= !event.keeps_value();
                    run.first_items[site].get_or_insert(item);
                }
            }
        }
        let heap = effects.writes.get(&Sink::Heap).into_iter().flat_map(|heap| heap.values());
        run.heaps.push(Heap { first_item: item, values: heap.copied().map(number).collect() });
    }
    let mut fill = |buffer: BufferId, sink| fill(&mut data[buffer.0 as usize], items, sink);
    launch.endings.into_iter().for_each(|slots| fill(slots, Sink::Endings));
    match launch.outcome {
        Outcome::Encoded { starts, .. } => fill(starts, Sink::Header),
        Outcome::Regular { values, kind, kinds, .. } => {
            fill(values, Sink::Values(kind.scalar()));
            kinds.into_iter().for_each(|kinds| fill(kinds, Sink::Header));
        }
    }
    run
}

fn fill(output: &mut Data, items: &[Effects], sink: Sink) {
    let element = |at: usize, length: usize| {
        let (width, effects) = (length / items.len(), &items[at / (length / items.len())]);
        let written = effects.writes.get(&sink);
        assert!(written.is_none_or(|it| it.keys().all(|&index| index < width)), "an item writes past its result");
        let element = written.and_then(|it| it.get(&(at % width)).copied());
        number(element.or(effects.is_void.then_some(Const::Int(0))).expect("an item writes all of its result"))
    };
    match output {
        Data::Output(Output::Doubles(all)) => (0..all.len()).for_each(|at| {
            let value = element(at, all.len());
            all[at].write(value);
        }),
        Data::Output(Output::Integers(all)) => (0..all.len()).for_each(|at| {
            let value = element(at, all.len());
            all[at].write(value as i32);
        }),
        Data::Codes(codes) => codes.set(0..items.len(), |at| element(at, items.len()) as i32),
        _ => unreachable!("results go to outputs"),
    }
}
