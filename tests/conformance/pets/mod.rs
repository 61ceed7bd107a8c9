//! The pet protocol, through the `kennel` and `wildlife` examples.
//!
//! Everything happens around (200, 200), out of earshot of those mods' residents. A bot that says
//! the protocol's text stands in for a pet written by someone else.

mod behaviours;
mod protocol;
mod restarts;

use roost_tests::{Game, Mod, Stage};
use roost_world::{EntityView, Vec3};

const DOG: &str = "roost:kennel/archetype/dog";

/// The dog `rex` at (200, 200), and `ada` 5 m south of it. Channel 9000 is in the transcript.
fn yard() -> Game {
    Stage::of([Mod::example("roost:kennel"), Mod::example("roost:wildlife")]).play(&format!(
        "
        listen 9000
        spawn {DOG} 200 0.3 200 as rex
        join ada
        place ada 200 0.9 205
        wait 1s
        "
    ))
}

fn view<T>(game: &Game, name: &str, look: impl FnOnce(EntityView<'_>) -> T) -> T {
    game.session.world(|world| look(world.view(world.entity_named(name).unwrap()).unwrap()))
}

fn position(game: &Game, name: &str) -> Vec3 {
    game.session.position_of(name).unwrap().into()
}

/// Metres between two things, along the ground.
fn apart(game: &Game, a: &str, b: &str) -> f32 {
    (position(game, a) - position(game, b)).with_y(0.0).length()
}
