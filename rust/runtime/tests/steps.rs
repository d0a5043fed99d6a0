//! The host's steps between two kernels.

mod common;

use common::*;
use compiler::launch::{Argument as A, Buffer, BufferId, Element, Stage, Step};
use runtime::{Data, Error, Job, Output, Request, Result, Run, TakeStep};
use std::cell::{Cell, RefCell};
use std::thread;

const FAILS: i32 = 13;

/// See `ask` in `kernels.cl` for the orders.
fn run(rig: &mut Rig, orders: &[i32], width: usize, take_step: &TakeStep) -> Result<(Run, Vec<f64>)> {
    let temporary = Buffer::Temporary { width: width as u64 + 1 };
    let buffers =
        vec![integer_columns(1), temporary.clone(), temporary, Buffer::Output { element: Element::Double, width: 1 }];
    let (scratch, capacity) = (A::Scratch(Element::Double), A::ScratchCapacity(Element::Double));
    let (question, answer, lengths) = (BufferId(1), BufferId(2), vec![width]);
    let stages = vec![
        stage("ask", &[buffer(0), A::Integer(width as i32), scratch, capacity, A::Report, A::Status, buffer(1)]),
        Stage::Step(Step { function: OBJECT, site: 1, question, answer, arguments: lengths.clone(), results: lengths }),
        stage("add_answer", &[A::Integer(width as i32), buffer(2), buffer(3)]),
    ];
    let mut sums = vec![0.0; orders.len()];
    let data =
        vec![integers(orders), Data::Temporary, Data::Temporary, Data::Output(Output::Doubles(blank(&mut sums)))];
    let job = Job { data, voiding_sites: &[2], take_step: Some(take_step), ..Job::default() };
    let run = rig.run(&launch(orders.len(), buffers, stages), job, &mut || false)?;
    Ok((run, sums))
}

fn add_item(request: &Request) -> Vec<Option<Vec<f64>>> {
    let reply = |(&item, arguments): (&u64, &Vec<f64>)| {
        (arguments[0] != FAILS.into()).then(|| arguments.iter().map(|it| it + item as f64).collect())
    };
    request.items.iter().zip(&request.arguments).map(reply).collect()
}

fn check(rig: &mut Rig, items: i32, width: usize) -> Run {
    let orders: Vec<_> = (0..items).map(|item| item % 20 - 3).map(|it| if it == 3 { 4 } else { it }).collect();
    let (caller, seen) = (thread::current().id(), RefCell::new(Vec::new()));
    let (run, sums) = run(rig, &orders, width, &|request| {
        assert_eq!(thread::current().id(), caller);
        seen.borrow_mut().extend(request.items.clone());
        Ok(add_item(request))
    })
    .unwrap();
    let asks = |order: i32| order >= 0 && order != 1;
    for (item, (&order, sum)) in (0..).zip(orders.iter().zip(sums)) {
        assert_eq!(sum, if asks(order) && order != FAILS { f64::from(order + item) * width as f64 } else { -1.0 });
    }
    let mut seen = seen.take();
    seen.sort();
    assert_eq!(seen, (0..).zip(&orders).filter(|it| asks(*it.1)).map(|it| it.0).collect::<Vec<u64>>());
    assert_eq!(run.stopped.len(), orders.iter().filter(|&&order| order == 1).count());
    run
}

#[test]
fn each_item_that_asks_is_answered_once_however_the_job_is_cut() {
    in_both_modes(|rig| {
        // The first needs more scratch, and the last goes round the ring.
        for (items, width, cap) in [(30, 2, None), (5000, 3, Some(40_000)), (3000, 700, None)] {
            rig.settings.memory_cap = cap;
            assert!(check(rig, items, width).costs.chunks > if cap.is_some() { 4 } else { 0 });
        }
    });
}

#[test]
fn several_devices_ask_the_callers_thread() {
    in_both_modes(|rig| {
        rig.devices = (0..rig.runtime.inventory().unwrap().devices.len()).collect();
        check(rig, 5000, 3);
        let interrupted = run(rig, &[0; 5000], 1, &|_| Err(Error::Interrupted));
        assert_eq!(interrupted.err(), Some(Error::Interrupted));
        check(rig, 50, 3);
    });
}

#[test]
fn a_void_run_takes_no_step() {
    in_both_modes(|rig| {
        let (run, _) = run(rig, &[0, 3, 0], 1, &|_| panic!("a step was taken")).unwrap();
        assert!(run.voided);
    });
}

#[test]
fn a_step_can_end_the_job() {
    in_both_modes(|rig| {
        let requests = Cell::new(0);
        let outcome = run(rig, &[0; 5000], 1, &|request| {
            if requests.replace(requests.get() + 1) == 0 { Ok(add_item(request)) } else { Err(Error::Interrupted) }
        });
        assert_eq!((outcome.err(), requests.get()), (Some(Error::Interrupted), 2));
        check(rig, 50, 3);
    });
}
