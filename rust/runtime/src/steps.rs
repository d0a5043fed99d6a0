//! Steps of the host's between two kernels of a chunk, and how another thread has the caller's take them.

use crate::error::require;
use crate::tuning::ITEMS_PER_REQUEST;
use crate::waiting::Waiter;
use crate::{Error, Request, Result, Run, TakeStep};
use compiler::launch::Step;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{self, Receiver, Sender};

type Replies = Result<Vec<Option<Vec<f64>>>>;

/// The doubles that each item has in a step's question, and in its answer.
pub(crate) fn widths(step: &Step) -> [usize; 2] {
    [&step.arguments, &step.results].map(|lengths| 1 + lengths.iter().sum::<usize>())
}

/// Fills `answers` for the chunk that begins at item `first`, and has a status for each.
pub(crate) fn answer(
    step: &Step,
    (first, statuses): (u64, &[u16]),
    questions: &[f64],
    answers: &mut [f64],
    take_step: &mut dyn FnMut(&Request) -> Replies,
) -> Result<()> {
    let [asked, given] = widths(step);
    answers.fill(0.0);
    let asking: Vec<_> = (0..statuses.len()).filter(|&at| statuses[at] == 0 && questions[at * asked] == 1.0).collect();
    for places in asking.chunks(ITEMS_PER_REQUEST) {
        let items = places.iter().map(|&at| first + at as u64).collect();
        let arguments = places.iter().map(|&at| questions[at * asked..][1..asked].to_vec()).collect();
        for (&at, results) in std::iter::zip(places, take_step(&Request { step: step.clone(), items, arguments })?) {
            let Some(results) = results else { continue };
            require(1 + results.len() == given, "a step's results have the wrong length")?;
            answers[at * given] = 1.0;
            answers[at * given..][1..given].copy_from_slice(&results);
        }
    }
    Ok(())
}

enum Message {
    Ended(Result<Run>),
    Asks(Request, Sender<Replies>),
}

/// From a thread that runs a part of a job to the caller's.
#[derive(Clone)]
pub(crate) struct Line(Sender<Message>);

pub(crate) struct Desk(Receiver<Message>);

pub(crate) fn line() -> (Line, Desk) {
    let (sender, receiver) = mpsc::channel();
    (Line(sender), Desk(receiver))
}

impl Line {
    /// The caller's thread drops a request once the job has been stopped.
    pub fn ask(&self, request: &Request) -> Replies {
        let (sender, reply) = mpsc::channel();
        let _ = self.0.send(Message::Asks(request.clone(), sender));
        reply.recv().unwrap_or(Err(Error::Interrupted))
    }

    /// A part that fails or is void stops the others, which then count as interrupted.
    pub fn end(&self, outcome: Result<Run>, stop: &AtomicBool) {
        stop.fetch_or(!outcome.as_ref().is_ok_and(|run| !run.voided), Relaxed);
        let _ = self.0.send(Message::Ended(outcome));
    }
}

impl Desk {
    /// Takes steps until all lines have been dropped, and gives the parts' outcomes.
    pub fn serve(self, stop: &AtomicBool, waiter: &mut Waiter, take_step: &TakeStep) -> Vec<Result<Run>> {
        let mut outcomes = Vec::new();
        loop {
            match waiter.receive(&self.0) {
                Ok(Some(Message::Ended(outcome))) => outcomes.push(outcome),
                Ok(Some(Message::Asks(request, reply))) if !stop.load(Relaxed) => _ = reply.send(take_step(&request)),
                Ok(Some(Message::Asks(..))) => {}
                Ok(None) => return outcomes,
                Err(interrupt) => {
                    stop.store(true, Relaxed);
                    self.0.iter().for_each(drop);
                    return vec![Err(interrupt)];
                }
            }
        }
    }
}
