//! Mods that work together: services, powers, guards, roles, screens, and players who are away.
//!
//! Most mods here are the *agent* (`tests/guests/workshop/t/agent`), which runs a program as the
//! probe does, but through the SDK, and also within services, guards and mail.

mod accounts;
mod economy;
mod guards;
mod hud;
mod languages;
mod loading;
mod mail;
mod menus;
mod parameters;
mod powers;
mod roles;
mod routes;
mod services;
mod simulation;
mod standard;
mod teleport;
mod town;
mod transactions;

use roost_tests::{Mod, Stage};

fn agent(name: &str) -> Mod {
    Mod::agent(name, "")
}

/// An agent that answers `call NUMBER`.
pub fn provider(name: &str, number: usize) -> Mod {
    Mod::agent(name, &format!("provides = ['t:relay/n{number}@1.1.0']"))
}

/// The callers `a` and `b`, and the providers `p` of 0 and `q` of 1.
fn callers_and_providers() -> Stage {
    Stage::of([agent("a"), agent("b"), provider("p", 0), provider("q", 1)])
}

/// Adds an agent that wants these powers and is given them.
fn with_powers(stage: Stage, name: &str, powers: &[&str]) -> Stage {
    let given = stage.config(&format!("[mods.'t:{name}']\npowers = {powers:?}"));
    given.with(Mod::agent(name, &format!("wants = {powers:?}")))
}
