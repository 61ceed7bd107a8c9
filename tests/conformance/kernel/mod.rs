//! What the kernel keeps true for every capability: shares of fuel, backlogs, transactions and the log.

mod backlogs;
mod fairness;
mod lives;
mod log;
mod transactions;

use roost_tests::{Mod, Stage};

use crate::together::provider;

/// The callers `a`, `b` and `c`, and the providers `p` of 0 and `q` of 1.
fn agents() -> Stage {
    let callers = ["a", "b", "c"].map(|name| Mod::agent(name, ""));
    Stage::of(callers).with(provider("p", 0)).with(provider("q", 1))
}
