//! A mod steers ten thousand entities by their neighbours. Roost's time is the whole tick.

use anyhow::Result;

use crate::measure::{Peer, check_agreement, in_turn, report};
use crate::stage::{Bench, ROOMY, Worker, tick};
use crate::workloads::BOIDS;

pub fn run(bench: &Bench) -> Result<()> {
    let worker = Worker { job: "swarm", ticks: true, thing: "", lattice: (BOIDS, 1.0, 0.0) };
    let mut session = bench.start(&[worker], ROOMY)?;
    tick(&mut session, Vec::new())?;
    let first_step: Vec<_> = session.world(|world| {
        let places = world.entities().filter_map(|id| Some(world.view(id)?.transform.translation));
        places.flat_map(|place| [place.x, place.z]).collect()
    });
    let [luau, luajit] = ["luau", "luajit"].map(|vm| Peer::start(&bench.built.join(vm), "swarm"));
    let (mut luau, mut luajit) = (luau?, luajit?);
    check_agreement(&first_step, &luau.first_step)?;
    check_agreement(&first_step, &luajit.first_step)?;

    let [ours, luau, luajit] = in_turn(
        12,
        [&mut || tick(&mut session, Vec::new()), &mut || luau.step(), &mut || luajit.step()],
    )?;
    report("swarm-luau", ours, luau);
    report("swarm-luajit", ours, luajit);
    eprintln!("    {} fuel a step", session.mods()[0].fuel_last_tick);
    Ok(())
}
