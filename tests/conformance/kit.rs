//! What most tests need in the world.

use roost_tests::assets::Node;
use roost_tests::{Mod, Stage};

/// A probe that declares one archetype of each sort.
pub fn kit(name: &str) -> Mod {
    Mod::probe(name)
        .cuboid("crate", [1.0; 3], "")
        .cuboid("button", [1.0; 3], "interact = true")
        .cuboid("pad", [2.0, 1.0, 2.0], "contact = true; solid = false")
        .cuboid("wall", [0.2, 8.0, 8.0], "kind = 'block'")
        .cuboid("block", [1.0; 3], "kind = 'block'")
        .cuboid("pig", [1.0; 3], "kind = 'creature'")
        .cuboid("apple", [0.2; 3], "kind = 'item'")
}

/// The bank, and the economy that keeps its coins.
pub fn bank() -> [Mod; 2] {
    [Mod::example("std:economy").setting("trusted = ['roost:bank']"), Mod::example("roost:bank")]
}

/// A kit alone, as `a`.
pub fn alone() -> Stage {
    Stage::of([kit("a")])
}

/// Two kits, `a` and `b`.
pub fn pair() -> Stage {
    Stage::of([kit("a"), kit("b")])
}

/// A kit `a` with the scene `door`: a `frame`, and in it, below an unnamed node, two meshes and a
/// `hinge` without one. `keys` are further keys of its archetype.
pub fn with_door(keys: &str) -> Mod {
    let leaves = Node::empty("", [0.0; 3])
        .child(Node::cuboid("left", [-1.0, 0.0, 0.0], [1.0; 3]))
        .child(Node::cuboid("right", [1.0, 0.0, 0.0], [1.0; 3]))
        .child(Node::empty("hinge", [0.0; 3]));
    let frame = Node::empty("frame", [0.0, 1.0, 0.0]).child(leaves);
    kit("a").scene("door", [frame]).archetype("door", &format!("scene = 'door.gltf'; {keys}"))
}

/// The guest `t:chest`, which is written with the SDK, and a scene for it.
pub fn with_chest() -> Stage {
    let lid = Node::cuboid("lid", [0.0, 0.5, 0.0], [1.0, 0.1, 1.0]);
    Stage::of([Mod::guest("t:chest").scene("chest", [lid])])
}

/// Ada joins as session 1 and stands at the origin. A body's centre is 0.9 m above its feet.
pub const ADA: &str = "join ada\nplace ada 0 0.9 0\nwait 2";

/// `ROOST_LONG=1` runs the seeded tests for longer.
pub fn is_long_run() -> bool {
    std::env::var_os("ROOST_LONG").is_some()
}

/// Runs a test with so many seeds, or with `ROOST_SEED` alone.
pub fn for_each_seed(count: u64, mut test: impl FnMut(u64)) {
    let chosen = std::env::var("ROOST_SEED").map(|seed| seed.parse().unwrap());
    for seed in chosen.map_or(0..count, |seed| seed..seed + 1) {
        // Output is shown only on a failure, and then this is its last line.
        println!("ROOST_SEED={seed}");
        test(seed);
    }
}
