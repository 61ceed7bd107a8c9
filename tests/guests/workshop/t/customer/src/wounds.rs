//! Calls of the health service.

use roost_sdk::prelude::*;

use self::health::{Change, Event, Harm, Subject};

use_service!("roost:std/health@0.1.0");

/// `dummy`, which is spawned when it is first named, or a player's name.
fn subject(name: &str) -> Result<Subject> {
    match name {
        "dummy" => Ok(Subject::Thing(dummy()?.into())),
        _ => Ok(Subject::Player(session::find(name).map_or(u64::MAX, |player| player.0))),
    }
}

fn dummy() -> Result<Key> {
    match things::instances().first() {
        Some(dummy) => Ok(dummy.key),
        None => Ok(Entity::spawn("dummy", vec3(0.0, 0.5, -2.0), 0.0)?.key()?),
    }
}

fn name_of(subject: Subject) -> String {
    match subject {
        Subject::Player(player) => SessionId(player).name().unwrap_or_default(),
        Subject::Thing(_) => "dummy".into(),
    }
}

fn written(Event { subject, change, .. }: Event) -> String {
    let harm = |Harm { points, kind, source }| {
        format!("{points} {kind} from {}", source.map_or("nobody".into(), name_of))
    };
    let change = match change {
        Change::Damaged(it) => format!("lost {}", harm(it)),
        Change::Died(it) => format!("died of {}", harm(it)),
        Change::Healed(points) => format!("gained {points}"),
        Change::Respawned => "respawned".into(),
    };
    format!("{} {change}", name_of(subject))
}

pub fn ask(words: &[&str]) -> Result<String> {
    Ok(match *words {
        ["enrol", max] => health::enrol(dummy()?.into(), max.parse()?).map(|()| "ok".into())?,
        ["enrol-body", name] => {
            let body = session::find(name).context("they are not here")?.body()?.key()?;
            health::enrol(body.into(), 1).map(|()| "ok".into())?
        }
        ["forget"] => health::forget(dummy()?.into()).map(|()| "ok".into())?,
        ["vitals", of] => {
            health::vitals_of(subject(of)?).map(|it| format!("{}/{}", it.points, it.max))?
        }
        ["damage", of, amount, kind] => {
            format!("lost {}", health::damage(subject(of)?, amount.parse()?, kind, None)?)
        }
        ["heal", of, amount] => format!("gained {}", health::heal(subject(of)?, amount.parse()?)?),
        ["modify", of, kind, percent] => {
            health::modify(subject(of)?, Some(kind).filter(|&it| it != "all"), percent.parse()?)
                .map(|()| "ok".into())?
        }
        ["last", count] => {
            let events = health::events(health::latest()?.saturating_sub(count.parse()?))?;
            format!("[{}]", Vec::from_iter(events.into_iter().map(written)).join(", "))
        }
        _ => bail!("{words:?} is no call"),
    })
}
