//! Compiles an R function to kernels. This crate links neither R nor OpenCL. ARCHITECTURE.md is its map.
//!
//! These are its rooms. Each may use only those before it.

mod arena;

pub mod diagnostic;

pub mod syntax;

pub mod parameter;

pub mod entry;

pub mod host;

pub mod launch;

pub mod streams;

mod scalar;

pub mod routines;

pub mod ir;

pub mod rules;

mod value;

mod setup;

mod sites;

mod vector;

mod scope;

mod eval;

mod builtins;

pub mod passes;

pub mod kernel;

pub mod emit;

pub mod stages;

mod schedule;

pub mod plan;
