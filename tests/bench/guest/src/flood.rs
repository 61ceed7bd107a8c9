//! Ways to waste the host's time, each with the dearest arguments that we know of.

use std::hint::black_box;

use roost_sdk::bindings::{ext, host};
use roost_sdk::prelude::*;
use roost_sdk::spatial::Shape;
use roost_sdk::things::Token;

/// A function of its own, since the loop's speed depends on where in the machine code it starts.
#[inline(never)]
#[allow(clippy::empty_loop, reason = "this is the spinning that imports are priced against")]
fn forever() -> ! {
    loop {}
}

/// Repeats `job` for long enough to use up several ticks' fuel, and returns before it would fail.
pub fn run(
    job: &str,
    things: &mut Vec<Entity>,
    tokens: &[Token],
    memory: &mut Vec<usize>,
) -> Result {
    let until = time::now() + 100;
    let first = things[0].clone();
    let thing = first.handle()?;
    let long = "x".repeat(1000);
    let huge = || "x".repeat(8 << 20);
    let here = Pose::new(first.position()?, 0.0);
    let shared = ext::storage::Scope::Shared;
    let mut round = 0_u64;

    let mut once: Box<dyn FnMut(u64) + '_> = match job {
        "spin" => Box::new(|_| (0..100_000_u32).for_each(|step| _ = black_box(step))),
        "forever" => forever(),
        "divide" => Box::new(|round| {
            _ = black_box(
                (1..10_000_u64).fold(round, |x, step| (x | 1 << 63) / black_box(step | 1)),
            )
        }),
        "thrash" => {
            memory.resize(24 << 20, 0);
            Box::new(move |round| {
                let mut at = round as usize;
                for _ in 0..1000 {
                    // Each step waits for the last, and lands on another page.
                    at = (at
                        .wrapping_mul(1_664_525)
                        .wrapping_add(1_013_904_223 + memory[at % memory.len()]))
                        % memory.len();
                    memory[at] = 1;
                }
            })
        }
        "fill" => {
            // One instruction that writes 96 MiB.
            memory.resize(24 << 20, 0);
            black_box(memory).fill(0);
            return Ok(());
        }
        "pile" => Box::new(|round| {
            match things.len() < 60_000 {
                true => things.extend(Entity::spawn("thing", vec3(2.0, 0.5, 2.0), round as f32)),
                false => drop(things[round as usize % 60_000].set_position(vec3(
                    2.0,
                    0.5 + (round % 7) as f32 * 0.01,
                    2.0,
                ))),
            };
        }),
        "now" => Box::new(|_| _ = black_box(time::now())),
        "log" => Box::new(|_| host::log::log(host::log::Level::Info, &long)),
        "log-huge" => {
            let text = huge();
            Box::new(move |_| host::log::log(host::log::Level::Info, &text))
        }
        "print" => Box::new(|_| println!("{long}")),
        "clock" => Box::new(|_| _ = black_box(std::time::Instant::now())),
        "resolve" => Box::new(|_| drop(host::resolve::signal(&long[..400]))),
        "participants" => Box::new(|_| drop(host::session::participants())),
        "spawn" => {
            Box::new(|_| drop(Entity::spawn("thing", here.position, 0.0).map(Entity::despawn)))
        }
        "position" => Box::new(|_| drop(first.position())),
        "set-position" => Box::new(|round| drop(first.set_position(Vec3::X * (round % 90) as f32))),
        "set-label" => Box::new(|round| drop(first.set_label(&long[..200 + round as usize % 2]))),
        "refused" => Box::new(|_| drop(first.set_position(Vec3::NAN))),
        "set-id" => Box::new(|round| drop(first.set_id(&long[..900 + round as usize % 2]))),
        "find" => {
            things
                .iter()
                .enumerate()
                .try_for_each(|(index, thing)| thing.set_id(&format!("a/{index}")))?;
            Box::new(|_| drop(Entity::find("a")))
        }
        "raycast" => {
            Box::new(|_| drop(spatial::raycast(vec3(-9000.0, 0.5, 0.52), Vec3::X, 90_000.0)))
        }
        "intersections" => Box::new(|_| {
            drop(spatial::intersections(Shape::Cylinder { radius: 30.0, height: 2.0 }, here))
        }),
        "sense" => Box::new(|_| drop(first.sense(20.0))),
        "cast" => Box::new(|_| drop(first.cast(vec3(1.0, 0.0, 0.37), 9000.0))),
        "instances" => Box::new(|_| drop(ext::things::instances())),
        "poses" => Box::new(|round| {
            let mut poses = things::read_poses(tokens).unwrap_or_default();
            poses
                .iter_mut()
                .for_each(|pose| pose.position.x += if round % 2 == 0 { 9.0 } else { -9.0 });
            drop(things::write_poses(tokens, &poses));
        }),
        "timers" => Box::new(|_| drop(ext::timers::start(9, true).map(ext::timers::cancel))),
        "scan" => {
            let card = ext::field_card::mount(thing).ok().context("no card")?;
            Box::new(move |_| drop(card.scan(None)))
        }
        "mount" => {
            Box::new(|_| drop(ext::field_card::mount(thing).map(|card| card.write("capture 1"))))
        }
        "move-to" => {
            let units: Vec<_> =
                things.iter().filter_map(|thing| Unit::register(thing, 0.0).ok()).collect();
            Box::new(move |_| drop(command::move_to(&units, Point::new(1.0, 1.0))))
        }
        "enqueue" => Box::new(|_| {
            drop(ext::actions::enqueue(thing, &ext::actions::Action::Say(long.clone())));
            drop(ext::actions::stop(thing));
        }),
        "verb" => Box::new(|_| {
            drop(ext::actions::register_verb("word", &long[..250], ext::actions::VerbKind::Pure))
        }),
        "speak" => Box::new(|_| drop(ext::chat::speak(thing, 5, ext::chat::Volume::Shout, &long))),
        "store" => Box::new(|round| {
            drop(ext::storage::set(
                shared,
                &format!("{}{}", &long[..200], round.wrapping_mul(7919) % 50_000),
                b"1",
            ));
            ext::storage::commit();
        }),
        "keys" => {
            (0..1024).for_each(|key| drop(ext::storage::set(shared, &key.to_string(), b"1")));
            Box::new(|_| drop(ext::storage::keys(shared, "", None)))
        }
        _ => bail!("there is no job called {job}"),
    };
    while !round.is_multiple_of(16) || time::now() < until {
        once(round);
        round += 1;
    }
    Ok(())
}
