//! Finding routes: one at a time through a maze, and a thousand at once through the town.

use std::fs;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use pathfinding::prelude::astar;
use roost_host::{Input, Report, Session, SessionOptions};
use roost_world::{
    Catalog, Limits, Map, Mesh, ModId, ModInfo, Node, Quat, Scene, Settings, Vec2, Vec3,
    WalkerSize, World,
};

use crate::measure::{percentile, report, timed};
use crate::stage::{Bench, Worker, examples, player, populate};
use crate::workloads::scatter;

const SIDE: usize = 256;
const METRES: f32 = 2.0;
const QUERIES: usize = 200;
const PERIOD: Duration = Duration::from_micros(15_625);

type Cell = (usize, usize);

/// Which cells are open. Passages are one cell wide, and one wall in twenty is knocked through, so that
/// there are several ways to choose from.
fn maze() -> Vec<[bool; SIDE]> {
    let (mut open, mut trail, mut draws) = (vec![[false; SIDE]; SIDE], vec![(1, 1)], 0..);
    open[1][1] = true;
    while let Some(&(x, z)) = trail.last() {
        let rooms: [Cell; 4] =
            [(x + 2, z), (x, z + 2), (x.wrapping_sub(2), z), (x, z.wrapping_sub(2))];
        let rooms: Vec<_> = rooms
            .into_iter()
            .filter(|&(x, z)| x < SIDE - 1 && z < SIDE - 1 && !open[z][x])
            .collect();
        let draw = scatter(draws.next().unwrap_or_default(), 0);
        let Some(&(east, south)) = rooms.get((draw * rooms.len() as f32) as usize) else {
            trail.pop();
            continue;
        };
        (open[south][east], open[(south + z) / 2][(east + x) / 2]) = (true, true);
        trail.push((east, south));
    }
    for (x, z) in (1..SIDE - 2).flat_map(|z| (1..SIDE - 2).map(move |x| (x, z))) {
        open[z][x] |= (x + z) % 2 == 1 && scatter(z * SIDE + x, 1) < 0.05;
    }
    open
}

/// The floor, and the faces of the walls.
fn world_of(open: &[[bool; SIDE]]) -> World {
    let (mut vertices, mut triangles) = (Vec::new(), Vec::new());
    let mut add = |corners: [[f32; 3]; 4]| {
        triangles.extend(
            [[0, 1, 2], [0, 2, 3]].map(|it| it.map(|corner| corner + vertices.len() as u32)),
        );
        vertices.extend(corners.map(|it| Vec3::from(it) * METRES));
    };
    let far = SIDE as f32;
    add([[0.0, 0.0, 0.0], [0.0, 0.0, far], [far, 0.0, far], [far, 0.0, 0.0]]);
    for (x, z) in (1..SIDE).flat_map(|z| (1..SIDE).map(move |x| (x, z))) {
        let (west, north) = (x as f32, z as f32);
        for (other, (east, south)) in
            [(open[z][x - 1], (west, north + 1.0)), (open[z - 1][x], (west + 1.0, north))]
        {
            if other != open[z][x] {
                add([
                    [west, 0.0, north],
                    [east, 0.0, south],
                    [east, 1.5, south],
                    [west, 1.5, north],
                ]);
            }
        }
    }
    let meshes = vec![Arc::new(Mesh { vertices, triangles, color: [1.0; 4] })];
    let (translation, rotation, scale) = (Vec3::ZERO, Quat::IDENTITY, Vec3::ONE);
    let nodes = vec![Node {
        name: Some("col_maze".into()),
        parent: None,
        translation,
        rotation,
        scale,
        meshes,
    }];
    let map = Some(Map { scene: Arc::new(Scene { nodes }), spawn_points: Vec::new() });
    let asker = ModInfo {
        name: "bench:asker".into(),
        decorates_labels: false,
        may_spawn_foreign: false,
        saves_entities: false,
    };
    World::new(
        Catalog { mods: vec![asker], map, ..Catalog::default() },
        Limits::default(),
        Settings::default(),
    )
}

/// In metres, with the ticks that it took.
fn by_routes(world: &mut World, from: Cell, to: Cell) -> Result<(f32, u64)> {
    let [from, to] = [from, to].map(|(x, z)| (Vec2::new(x as f32, z as f32) + 0.5) * METRES);
    let (size, began) = (WalkerSize { radius: 0.4, height: 1.8 }, world.tick());
    let request = world.find_route(ModId(0), Vec3::new(from.x, 0.0, from.y), to.into(), size)?;
    loop {
        world.begin_tick();
        world.step();
        if let Some(points) = request.answer() {
            return Ok((
                points?.windows(2).map(|leg| leg[0].distance(leg[1])).sum(),
                world.tick() - began,
            ));
        }
    }
}

/// No diagonal step fits these passages, so the peer is spared trying them.
fn by_cells(open: &[[bool; SIDE]], from: Cell, to: Cell) -> Option<f32> {
    let [from, to] = [from, to].map(|(x, z)| (x as u8, z as u8));
    let steps = |&(x, z): &(u8, u8)| {
        let around = [(x + 1, z), (x - 1, z), (x, z + 1), (x, z - 1)].into_iter();
        around.filter(|&(x, z)| open[usize::from(z)][usize::from(x)]).map(|cell| (cell, 1))
    };
    let left = |&(x, z): &(u8, u8)| u32::from(x.abs_diff(to.0)) + u32::from(z.abs_diff(to.1));
    astar(&from, steps, left, |&cell| cell == to).map(|(_, cells)| cells as f32 * METRES)
}

pub fn route(_: &Bench) -> Result<()> {
    let open = maze();
    let room = |draw| [0, 1].map(|axis| (scatter(draw, axis) * 127.0) as usize * 2 + 1).into();
    let queries: Vec<(Cell, Cell)> =
        (0..QUERIES).map(|it| (room(2 * it), room(2 * it + 1))).collect();
    let mut world = world_of(&open);
    let (cold, first) = timed(|| by_routes(&mut world, (1, 1), (SIDE - 3, SIDE - 3)));
    eprintln!(
        "    the first, from corner to corner, surveys {} tiles in {cold:.2?} over {} ticks",
        world.tiles_surveyed(),
        first?.1
    );
    let mut totals = [(); 2].map(|()| Vec::new());
    for _ in 0..7 {
        let (our_time, ours) = timed(|| {
            queries
                .iter()
                .map(|&(from, to)| by_routes(&mut world, from, to))
                .collect::<Result<Vec<_>>>()
        });
        let (their_time, theirs) = timed(|| {
            queries.iter().map(|&(from, to)| by_cells(&open, from, to)).collect::<Option<Vec<_>>>()
        });
        let mut both = ours?.into_iter().zip(theirs.context("the peer found no way")?);
        ensure!(
            both.all(|((ours, _), theirs)| (0.6 * theirs..=theirs + 0.01).contains(&ours)),
            "the two sides disagree"
        );
        totals
            .iter_mut()
            .zip([our_time, their_time])
            .for_each(|(all, time)| all.push(time / QUERIES as u32));
    }
    let [ours, theirs] = totals.map(|all| percentile(all, 50));
    report("route", ours, theirs);
    Ok(())
}

/// In the town or the wood, by turns, so that players and their chasers pass the gates.
fn errand(draw: usize) -> (f32, f32) {
    let (across, along) = (scatter(draw, 0), scatter(draw, 1));
    if draw.is_multiple_of(3) {
        (across * 12.0 - 10.0, 30.0 + along * 3.0)
    } else {
        (across * 44.0 - 12.0, along * 20.0 - 6.0)
    }
}

fn start_chase(bench: &Bench) -> Result<Session> {
    let chasers = Worker {
        job: "chasers",
        thing: "kind = 'creature'\nspeed = 3.5",
        lattice: (1000, 0.3, 0.5),
        ..Worker::default()
    };
    bench.start_beside(&[chasers], "", SessionOptions::default(), |folder| {
        let (town, home) =
            (examples().join("workshop/roost/meadow"), folder.join("workshop/roost/meadow"));
        fs::create_dir_all(&home)?;
        for file in ["mod.toml", "map.toml", "meadow.gltf"] {
            fs::copy(town.join(file), home.join(file))?;
        }
        let door =
            "[[declares.archetype]]\nid = 'gate'\nshape = { kind = 'box', size = [2, 2.4, 0.3] }";
        fs::write(home.join("mod.toml"), fs::read_to_string(home.join("mod.toml"))? + door)?;
        Ok("[session]\nmap = 'roost:meadow'".into())
    })
}

pub fn chase(bench: &Bench) -> Result<()> {
    const PLAYERS: usize = 100;
    let mut session = start_chase(bench)?;
    populate(&mut session, (0..PLAYERS).map(errand));
    let gate = |y| Input::Place { name: "gate".into(), position: [0.0, y, 20.25] };
    let spawn = Input::Spawn {
        archetype: "gate".into(),
        position: [0.0, -2.0, 20.25],
        yaw: 0.0,
        name: "gate".into(),
    };
    session.tick([spawn, Input::Verb { text: "chase".into() }]);
    let (mut times, mut after_shutting, mut failed) = (Vec::new(), Vec::new(), 0);
    for tick in 0..64 * 60 {
        // Each player sets off anew every four seconds, and the gate is shut for five in every ten.
        let mut inputs = Vec::from_iter(
            [(0, -2.0), (320, 1.2)]
                .into_iter()
                .filter(|it| tick % 640 == it.0)
                .map(|it| gate(it.1)),
        );
        for walker in (0..PLAYERS).filter(|it| (tick + 5 * it).is_multiple_of(256)) {
            let (x, z) = errand(tick + walker);
            inputs.extend(
                ["stop walking".into(), format!("goto {x} {z}")]
                    .map(|text| Input::Line { name: player(walker), text }),
            );
        }
        let (time, records) = timed(|| session.tick(inputs));
        failed += records
            .iter()
            .filter(
                |it| matches!(&it.report, Report::Log { text, .. } if text.starts_with("failed")),
            )
            .count();
        times.push(time);
        after_shutting.extend((320..384).contains(&(tick % 640)).then_some(time));
    }
    let asks = [Some(Input::Verb { text: "near".into() }), None, None, None];
    let near =
        asks.into_iter().flat_map(|it| session.tick(it)).find_map(|record| match record.report {
            Report::Log { text, .. } => text.strip_prefix("near ")?.parse::<usize>().ok(),
            _ => None,
        });
    report("chase", percentile(times.clone(), 50), PERIOD);
    eprintln!(
        "    99% within {:.2?}; {failed} chases failed, and {near:?} chasers end within 3 m of a player",
        percentile(times, 99)
    );
    report("chase-door-tick", after_shutting.into_iter().max().context("no gate shut")?, PERIOD);
    ensure!(failed == 0 && near > Some(300), "the chasers did not keep up");
    Ok(())
}
