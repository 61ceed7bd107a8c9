//! The agent's commands for routes. Its walkers are of the archetype `pig`, and are known by their ids.

use roost_sdk::prelude::*;

use crate::Agent;
use crate::commands::{point, present};

fn thing(id: &str) -> Result<Entity> {
    Entity::by_id(id)?.context("no such thing")
}

fn units(count: &str) -> Result<Vec<Unit>> {
    (0..count.parse::<u32>()?)
        .map(|it| Ok(Unit::register(&thing(&format!("p{it}"))?, 6.0)?))
        .collect()
}

fn perform(mobile: Entity, action: Action) {
    script(async move {
        info!("walk: {:?}", mobile.perform(action).await);
        Ok(())
    });
}

/// False if the command is not one of these.
pub fn act(words: &[&str]) -> Result<bool> {
    match *words {
        ["pigs", count, x, z] => {
            for number in 0..count.parse::<u32>()? {
                let place = point(x, "0.5", z)? + Vec3::X * number as f32;
                Entity::spawn("pig", place, 0.0)?.set_id(&format!("p{number}"))?;
            }
        }
        ["places", count] => {
            for number in 0..count.parse::<u32>()? {
                let at = thing(&format!("p{number}"))?.position()?;
                info!("p{number} at {:.2} {:.2}", at.x, at.z);
            }
        }
        ["goto", id, x, z] => {
            perform(thing(id)?, Action::Goto(Point::from(point(x, "0", z)?).into()))
        }
        ["chase", id, name] => {
            let quarry = thing(id)?.sense(20.0)?.into_iter().find(|it| it.name == name);
            perform(thing(id)?, Action::Chase(quarry.context("not in sight")?.key, None));
        }
        ["make-goto", name, x, z] => {
            _ = present(name)?.body()?.enqueue(Action::Goto(point(x, "0", z)?.into()))?
        }
        ["march", count, x, z] => {
            command::on_orders_ended(|_: &mut Agent, _, ended| {
                ended.arrived.iter().for_each(|_| info!("a unit arrived"));
                ended.stuck.iter().for_each(|_| info!("a unit is stuck"));
                Ok(())
            });
            routes::move_to(&units(count)?, point(x, "0", z)?)?;
        }
        ["route", radius, from_x, from_z, x, z, ref times @ ..] => {
            let (from, to) = (point(from_x, "0", from_z)?, Point::from(point(x, "0", z)?));
            let size = routes::Size { radius: radius.parse()?, height: 1.0 };
            for _ in 0..times.first().map_or(Ok(1), |it| it.parse())? {
                script(async move {
                    match routes::find(from, to, size).await {
                        Ok(route) => {
                            info!("route: {:.1} m by {} points", route.length(), route.points.len())
                        }
                        Err(why) => info!("route: {why}"),
                    }
                    Ok(())
                });
            }
        }
        ["take-verb", word] => verbs::queued(word, "", |_: &mut Agent, _, _, rest| {
            crate::report(&format!("answer mine {rest}"))
        })?,
        _ => return Ok(false),
    }
    Ok(true)
}
