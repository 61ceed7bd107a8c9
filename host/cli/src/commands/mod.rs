//! One file for each command: its `Args`, and a `run` that gives the exit status.

pub mod build;
pub mod completions;
pub mod new;
pub mod run;
pub mod test;
