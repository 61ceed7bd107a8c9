//! The agent's commands for zones.

use roost_sdk::prelude::*;

use crate::Agent;
use crate::commands::present;

pub fn listen() {
    zones::on_signal(|_: &mut Agent, _, zone, text: String| {
        info!("signal from {zone}: {text}");
        Ok(())
    });
}

/// `None` if it is no such command.
pub fn run(words: &[&str]) -> Result<Option<String>> {
    let optional = |word: &str| (word != "none").then(|| word.to_owned());
    Ok(Some(match *words {
        ["zones"] => {
            let up = zones::all().into_iter().filter(|it| it.is_up).map(|it| it.name);
            format!("{} of {}", zones::here(), up.collect::<Vec<_>>().join(","))
        }
        ["locate", name] => zones::find(accounts::named(name)?.id).unwrap_or("nowhere".into()),
        ["transfer", name, zone] => {
            zones::transfer(present(name)?, zone).map(|()| "sent".into())?
        }
        ["key", key] => zones::get(key)?.unwrap_or("none".into()),
        ["swap", key, from, to] => {
            zones::compare_and_set(key, optional(from).as_ref(), optional(to).as_ref())?.to_string()
        }
        ["count-up", key] => loop {
            let before = zones::get::<String>(key)?;
            let after = before.as_deref().unwrap_or("0").parse::<u32>()? + 1;
            if zones::compare_and_set(key, before.as_ref(), Some(&after.to_string()))? {
                break after.to_string();
            }
        },
        ["raise", text] => zones::raise(text).map(|()| String::new())?,
        ["hand-over"] => {
            zones::on_transfer(|_: &mut Agent, _, _, to| Ok(format!("{} to {to}", zones::here())));
            zones::on_arrival(|_: &mut Agent, _, player, note: String| {
                info!("{} brings: {note}", player.name());
                Ok(())
            });
            String::new()
        }
        _ => return Ok(None),
    }))
}
