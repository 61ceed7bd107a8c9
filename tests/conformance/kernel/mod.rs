//! What the kernel keeps true for every capability: shares of fuel, backlogs, transactions and the log.

mod backlogs;
mod fairness;
mod lives;
mod log;
mod transactions;

use roost_tests::{Mod, Stage};

/// The agent of `tests/guests`. `roost` holds further lines of its manifest's `[roost]`.
fn agent(name: &str, roost: &str) -> Mod {
    let uses: Vec<_> = (0..10).map(|number| format!("t:relay/n{number}@1.0.0")).collect();
    Mod::new(name)
        .server(roost_tests::guests::component("agent_server"))
        .on("obey", &format!("obey-{name}"))
        .manifest(&format!("[roost]\nuses = {uses:?}\n{roost}"))
}

/// An agent that answers `call NUMBER`.
fn provider(name: &str, number: usize) -> Mod {
    agent(name, &format!("provides = ['t:relay/n{number}@1.1.0']"))
}

/// The callers `a`, `b` and `c`, and the providers `p` of 0 and `q` of 1.
fn agents() -> Stage {
    let callers = ["a", "b", "c"].map(|name| agent(name, ""));
    Stage::of(callers).with(provider("p", 0)).with(provider("q", 1))
}
