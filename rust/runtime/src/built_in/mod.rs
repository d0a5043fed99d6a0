//! The engine that needs no driver: machine code from the `jit` crate, run on this process's threads, on the job's
//! memory where it lies. Each thread takes chunks of about a millisecond, and has arenas and a report of its own.

mod engine;
mod frame;
mod machine;
mod places;
mod programs;
mod residence;
mod worker;

pub(crate) use engine::BuiltIn;
pub(crate) use residence::InHostMemory;
