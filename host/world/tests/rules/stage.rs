//! A small world to test in: three mods, and a few archetypes of the first.

use std::sync::Arc;

use roost_world::*;

pub const FARM: ModId = ModId(0);
pub const OTHER: ModId = ModId(1);
pub const GAME: ModId = ModId(2);
pub const ME: Caller = Caller::of(FARM);

pub fn cuboid(x: f32, y: f32, z: f32) -> Shape {
    Shape::Box { size: Vec3::new(x, y, z) }
}

pub fn archetype(name: &str, shape: Shape, kind: Option<Kind>) -> Archetype {
    Archetype {
        declarer: FARM,
        name: name.into(),
        look: Look::Shape { shape, visible: true, color: [0.5; 4] },
        interact: false,
        contact: false,
        solid: true,
        replication: Replication::Dynamic,
        kind,
        speed: None,
        cannot: Vec::new(),
    }
}

pub fn catalog() -> Catalog {
    let info = |name: &str| ModInfo {
        name: name.into(),
        decorates_labels: false,
        may_spawn_foreign: true,
        saves_entities: true,
    };
    let cube = cuboid(1.0, 1.0, 1.0);
    let archetypes = vec![
        archetype("marker", cube, None),
        archetype("block", cube, Some(Kind::Block)),
        archetype("pig", cube, Some(Kind::Creature)),
        archetype("apple", Shape::Sphere { radius: 0.1 }, Some(Kind::Item)),
        Archetype { interact: true, ..archetype("door", cuboid(1.0, 2.0, 0.2), None) },
        Archetype { contact: true, solid: false, ..archetype("zone", cube, None) },
    ];
    let mods = vec![info("a:farm"), info("a:other"), info("a:game")];
    Catalog { mods, archetypes, gamemode: Some(GAME), ..Catalog::default() }
}

/// A node holding one quadrilateral.
pub fn quad(name: &str, corners: [[f32; 3]; 4]) -> Node {
    let mesh = Mesh {
        vertices: corners.map(Vec3::from).into(),
        triangles: vec![[0, 1, 2], [0, 2, 3]],
        color: [1.0; 4],
    };
    Node {
        name: Some(name.into()),
        parent: None,
        translation: Vec3::ZERO,
        rotation: Quat::IDENTITY,
        scale: Vec3::ONE,
        meshes: vec![Arc::new(mesh)],
    }
}

pub fn world() -> World {
    World::new(catalog(), Limits::default(), Settings::default())
}

pub fn world_at(tick_rate: u32) -> World {
    World::new(catalog(), Limits::default(), Settings { tick_rate, ..Settings::default() })
}

pub trait Stage {
    fn put(&mut self, archetype: &str, at: [f32; 3]) -> EntityId;
    fn block(&mut self, shape: Shape, at: [f32; 3]) -> EntityId;
    fn player_at(&mut self, name: &str, at: [f32; 3]) -> (SessionId, EntityId);
    fn at(&self, id: EntityId) -> Vec3;
    /// Runs some ticks, checking the invariants after each, and returns their events.
    fn run(&mut self, ticks: u32) -> Vec<Event>;
}

impl Stage for World {
    fn put(&mut self, archetype: &str, at: [f32; 3]) -> EntityId {
        self.spawn(ME, archetype, SpawnPoint { position: at.into(), yaw: 0.0 }).unwrap()
    }

    fn block(&mut self, shape: Shape, at: [f32; 3]) -> EntityId {
        self.add_archetype(archetype("solid", shape, Some(Kind::Block)));
        self.put("solid", at)
    }

    fn player_at(&mut self, name: &str, at: [f32; 3]) -> (SessionId, EntityId) {
        let session = self.join(name, Identity::account_named(name)).session;
        let body = self.body_of(session).unwrap();
        self.place(Caller::OPERATOR, body, at.into()).unwrap();
        (session, body)
    }

    fn at(&self, id: EntityId) -> Vec3 {
        self.pose(Caller::OPERATOR, id).unwrap().position
    }

    fn run(&mut self, ticks: u32) -> Vec<Event> {
        for _ in 0..ticks {
            self.begin_tick();
            self.step();
            self.check_invariants().unwrap();
        }
        self.drain_events().collect()
    }
}

#[track_caller]
pub fn assert_near(found: Vec3, expected: [f32; 3]) {
    assert!(found.abs_diff_eq(expected.into(), 0.005), "{found} is not {expected:?}");
}

/// The same cases on every run.
pub fn seeded() -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(7);
    proptest::test_runner::Config { rng_seed, failure_persistence: None, ..Default::default() }
}
