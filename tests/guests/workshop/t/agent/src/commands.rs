//! The agent's commands.

use std::time::{Duration, UNIX_EPOCH};

use roost_sdk::guards::{Area, Attempt, Guard, Party, Verdict};
use roost_sdk::prelude::*;
use roost_sdk::storage::Store;

use crate::{Agent, relay};

/// `store` is where the storage commands go, until `in` names another.
pub fn run(words: &[&str], block: &str, store: &mut Store) -> Result<Option<String>> {
    let or_error = |result: Result<String>| result.unwrap_or_else(|why| format!("<{why}>"));
    Ok(Some(match *words {
        ["call", number] => relay::call(number, block)?,
        ["try", number] => or_error(relay::call(number, block)),
        ["echo", padding] => relay::echo(padding.parse()?)?,
        ["caller"] => services::caller().unwrap_or("nobody".into()),
        ["provider", service] => services::provider(service).unwrap_or("nobody".into()),
        ["answer", ref text @ ..] => text.join(" "),
        ["long", bytes] => "x".repeat(bytes.parse()?),
        ["now"] => time::now().to_string(),
        ["commit"] => {
            or_error(storage::try_commit().map(|()| "committed".into()).map_err(Into::into))
        }
        ["get", key] => store.get(key)?.unwrap_or("none".into()),
        ["range", prefix, order, count, ref after @ ..] => {
            let mut range = store.range::<String>(prefix.trim_matches('"'));
            range = if order == "down" { range.descending() } else { range };
            range = after.iter().fold(range, |range, key| range.after(key));
            let entries = range
                .take(count.parse()?)
                .map(|it| it.map(|(key, value)| format!("{key}={value}")));
            format!("[{}]", entries.collect::<Result<Vec<_>>>()?.join(" "))
        }
        ["owners"] => {
            let of_accounts = storage::accounts(None).filter_map(accounts::get);
            let of_personas = storage::profiles(None).filter_map(accounts::of_persona);
            let names = |all: Vec<accounts::Account>| {
                let mut names: Vec<_> = all.into_iter().map(|it| it.name).collect();
                names.sort();
                names.join(",")
            };
            format!("{}/{}", names(of_accounts.collect()), names(of_personas.collect()))
        }
        ["find", name] => {
            let found = accounts::named(name)?;
            let [first, last] = [found.first_seen, found.last_seen]
                .map(|it| it.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs() / 3600);
            ensure!(accounts::get(found.id).as_ref() == Some(&found), "it is another by its id");
            let personas: Vec<_> = found.personas.into_iter().map(|(_, name)| name).collect();
            let place = if found.session.is_some() { "here" } else { "away" };
            format!("{} {} {first}h {last}h {place}", found.name, personas.join(","))
        }
        ["may", name, permission] => match session::find(name) {
            Some(player) => player.may(permission)?.to_string(),
            None => accounts::named(name)?.id.may(permission)?.to_string(),
        },
        ["roles", name] => format!("{:?}", permissions::roles(accounts::named(name)?.id)),
        ["purse"] => store.get::<String>("purse")?.map_or(0, |purse| purse.len()).to_string(),
        _ if let Some(answer) = crate::zones::run(words)? => answer,
        _ => return act(words, block, store).map(|()| None),
    }))
}

pub fn present(name: &str) -> Result<SessionId> {
    session::find(name).context("they are not here")
}

pub fn point(x: &str, y: &str, z: &str) -> Result<Vec3> {
    Ok(vec3(x.parse()?, y.parse()?, z.parse()?))
}

/// The commands that answer nothing.
fn act(words: &[&str], block: &str, store: &mut Store) -> Result {
    let block = block.to_owned();
    match *words {
        ["fail"] => decline!("no"),
        ["panic"] => panic!("told to"),
        ["spin", steps] => {
            (0..steps.parse::<u64>()?).for_each(|step| _ = std::hint::black_box(step))
        }
        ["sleep", ticks] => {
            std::thread::sleep(Duration::from_secs(ticks.parse()?) / time::ticks_per_second())
        }
        ["log", ref text @ ..] => info!("{}", text.join(" ")),
        ["script"] => _ = script(async move { crate::report(&block) }),
        ["in", "account", name] => *store = storage::account(accounts::named(name)?.id),
        ["in", "persona", name] => {
            *store = storage::profile(present(name)?.profile().context("no persona")?)
        }
        ["set", key, value] => store.set(key, value)?,
        ["delete", key] => store.delete(key)?,
        ["fill", prefix, count] => (0..count.parse::<u32>()?)
            .try_for_each(|it| store.set(&format!("{prefix}{it:04}"), "x"))?,
        // A purse is as long as it has coins, so that a test can count them from the bytes stored.
        ["coins", change] => {
            let before = store.get::<String>("purse")?.map_or(0, |purse| purse.len());
            store.set(
                "purse",
                &"o".repeat(before.checked_add_signed(change.parse()?).context("too few")?),
            )?;
        }
        ["bump", key] => {
            let before = store.get::<String>(key)?.map_or(Ok(0_u64), |it| it.parse())?;
            store.set(key, &(before + 1).to_string())?;
        }
        ["tell", name] => present(name)?.tell(&format!("= {}", crate::run(&block)?))?,
        ["alarm", name] => clock::set_alarm(name, clock::now() + Duration::from_secs(3600))?,
        ["spawn", id] => Entity::spawn("pig", vec3(5.0, 1.0, 5.0), 0.0)?.set_id(id)?,
        ["despawn", id] => Entity::by_id(id)?.context("no such thing")?.despawn()?,
        ["speak-as", id] => {
            Entity::by_id(id)?.context("no such thing")?.speak(0, chat::Volume::Say, &block)?
        }
        ["mail", name] => mail::send(accounts::named(name)?.id, &block)?,
        ["give-role", name, role] => permissions::give_role(accounts::named(name)?.id, role, None)?,
        ["take-role", name, role] => permissions::take_role(accounts::named(name)?.id, role)?,
        ["kick", name] => moderation::kick(name)?,
        ["ban", name] => moderation::ban(name)?,
        ["mute", name] => moderation::mute(name)?,
        ["teleport", name, x, y, z] => present(name)?.teleport(point(x, y, z)?)?,
        ["move", name, x, y, z] => present(name)?.body()?.set_position(point(x, y, z)?)?,
        ["make-say", name] => _ = present(name)?.body()?.enqueue(Action::Say(block))?,
        ["speak", name] => present(name)?.body()?.speak(0, chat::Volume::Say, &block)?,
        ["guard", name, verbs, ref options @ ..] => guard(name, verbs, options, block)?,
        ["unguard", name] => guards::remove(name)?,
        [verb @ ("box" | "unbox"), name, x, z, side] => {
            let corner = point(x, "-10", z)?;
            let area = Area::new(corner, corner + point(side, "20", side)?);
            if verb == "box" {
                guards::add_boxes(name, &[area])
            } else {
                guards::remove_boxes(name, &[area])
            }?;
        }
        _ if crate::routes::act(words)? => {}
        _ => crate::screens::act(words, &block)?,
    }
    Ok(())
}

/// The guard logs what it is asked, and runs the program. An answer that starts with `deny` or
/// `replace` is its verdict.
fn guard(name: &str, verbs: &str, options: &[&str], program: String) -> Result {
    let mut guard = Guard::new(name, &verbs.split(',').collect::<Vec<_>>());
    for option in options {
        guard = match *option {
            "boxed" => guard.only_in_boxes(),
            "lenient" => guard.allow_if_silent(),
            priority => guard.priority(priority.parse()?),
        };
    }
    let name = name.to_owned();
    Ok(guard.register(move |_: &mut Agent, _, attempt| {
        info!("{name} is asked: {}", describe(attempt));
        Ok(match crate::run(&program)?.split_once(' ') {
            Some(("deny", reason)) => Verdict::deny(reason),
            Some(("replace", text)) => {
                Verdict::Replace(text.replace('%', attempt.text.as_deref().unwrap_or("")))
            }
            _ => Verdict::Allow,
        })
    })?)
}

fn describe(Attempt { verb, actor, target, item, point, text, asker, .. }: &Attempt) -> String {
    let party = |it: &Party| format!("{}{}", it.name, if it.account.is_some() { "+" } else { "" });
    let details = [
        target.as_ref().map(|target| format!("on {}", party(target))),
        item.map(|_| "with an item".to_owned()),
        point.map(|point| format!("at {:.1} {:.1}", point.x, point.z)),
        text.as_ref().map(|text| format!("'{text}'")),
    ];
    let details: String =
        details.into_iter().flatten().map(|detail| format!(" {detail}")).collect();
    format!("{verb} by {}{details} for {asker:?}", party(actor))
}
