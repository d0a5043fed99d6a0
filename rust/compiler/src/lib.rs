//! Compiles an R function to OpenCL C. This crate links neither R nor OpenCL.

pub mod diagnostic;
pub mod host;
pub mod launch;
pub mod plan;
pub mod streams;
pub mod syntax;
