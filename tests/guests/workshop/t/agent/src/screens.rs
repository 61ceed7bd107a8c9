//! The agent's commands for texts, elements, menus and verbs' parameters.

use std::time::Duration;

use roost_sdk::hud::{Anchor, Element};
use roost_sdk::menus::{Choice, Field, Menu};
use roost_sdk::prelude::*;
use roost_sdk::texts::{Text, Value};
use roost_sdk::verbs::Parameter;

use crate::Agent;
use crate::commands::present;

/// `@name gap=value…` is a message. Anything else is plain, with `~` for a line break.
fn text(written: &str) -> Text {
    let Some(message) = written.trim().strip_prefix('@') else {
        return written.trim().replace('~', "\n").into();
    };
    let mut words = message.split(' ');
    let name = words.next().unwrap_or_default();
    let value = |it: &str| it.parse::<f64>().map_or_else(|_| it.into(), Value::from);
    Text::message(name, words.filter_map(|it| it.split_once('=')).map(|(gap, it)| (gap, value(it))))
}

pub fn act(words: &[&str], block: &str) -> Result {
    match *words {
        ["message", name] => present(name)?.message(text(block))?,
        ["show", "all", element, ref kind @ ..] => {
            hud::show_to_all(element, element_of(kind, block)?)?
        }
        ["show", name, element, ref kind @ ..] => {
            hud::show(present(name)?, element, element_of(kind, block)?)?
        }
        ["hide", "all", element] => hud::hide_from_all(element)?,
        ["hide", name, element] => hud::hide(present(name)?, element)?,
        ["flood", name, count] => {
            let (player, long) = (present(name)?, "x".repeat(1000));
            (0..count.parse::<u32>()?).try_for_each(|it| {
                hud::show(player, "flood", Element::text(format!("{it}{long}")))
            })?;
        }
        ["menu", name] => open(Menu::choices("Pick", choices(block)), name)?,
        ["menu", name, "near", id] => open(
            Menu::choices("Pick", choices(block))
                .near(&Entity::by_id(id)?.context("no such thing")?),
            name,
        )?,
        ["grid", name, columns] => {
            open(Menu::grid("Slots", columns.parse()?, choices(block)), name)?
        }
        ["nag", name] => nag(present(name)?)?,
        ["ask", name] => {
            let (player, menu) = (present(name)?, Menu::choices("Pick", choices(block)));
            script(async move {
                info!("awaited {:?}", menu.ask(player).await?);
                Ok(())
            });
        }
        ["form", name] => form(present(name)?)?,
        ["unmenu", name] => menus::close(present(name)?),
        ["takes", verb, ref kinds @ ..] => {
            verbs::pure(verb, "as written", |_: &mut Agent, _, _, arguments| {
                info!("got {:?}", verbs::split::<3>(arguments));
                Ok(())
            })?;
            verbs::declare(verb, kinds.iter().map(|kind| parameter(kind)))?;
        }
        _ => bail!("{words:?} is no command"),
    }
    Ok(())
}

fn element_of(kind: &[&str], block: &str) -> Result<Element> {
    Ok(match *kind {
        ["bar", value, max] => {
            Element::bar(text(block), value.parse()?, max.parse()?).at(Anchor::Bottom)
        }
        ["list"] => Element::list("List", block.split(',').map(text)).at(Anchor::Right),
        ["notice", milliseconds] => {
            Element::notice(text(block), Duration::from_millis(milliseconds.parse()?))
        }
        _ => Element::text(text(block)),
    })
}

/// Labels are separated by commas. One that starts with `!` is disabled, and `_` is an empty slot.
fn choices(block: &str) -> Vec<Choice<String>> {
    let choice = |label: &str| match label.strip_prefix('!') {
        Some(label) => Choice::new(label, label.to_owned()).detail("sold out").enabled(false),
        None if label == "_" => Choice::empty(),
        None => Choice::new(text(label), label.to_owned()),
    };
    block.split(',').map(str::trim).map(choice).collect()
}

/// The label of a choice that starts with `do` is run as a program.
fn open(menu: Menu<String>, name: &str) -> Result {
    let menu = menu.on_dismissal(|_: &mut Agent, _, _, why| {
        info!("dismissed: {why:?}");
        Ok(())
    });
    Ok(menu.open(present(name)?, |_: &mut Agent, _, player, label| {
        info!("{} chose {label}, at {:.0}", player.name(), player.body()?.position()?.x);
        label
            .strip_prefix("do ")
            .map_or(Ok(()), |program| crate::run(&program.replace('+', ";")).map(drop))
    })?)
}

fn nag(player: SessionId) -> Result {
    let menu = Menu::choices("Buy", [Choice::new("Yes", ())])
        .on_dismissal(move |_: &mut Agent, _, _, _| nag(player));
    Ok(menu.open(player, |_: &mut Agent, _, _, ()| Ok(()))?)
}

fn form(player: SessionId) -> Result {
    let fields = [
        Field::text("motto", "Motto", "none"),
        Field::whole("age", "Age", 1..=120, 30),
        Field::number("height", "Height", 0.5..=2.5, 1.7),
        Field::toggle("brave", "Brave", false),
        Field::choice("team", "Team", ["Red", "Blue"]),
    ];
    Ok(Menu::form("Sign up", fields).open(player, |_: &mut Agent, _, _, form| {
        let (motto, age, height) =
            (form.text("motto")?, form.whole("age")?, form.number("height")?);
        info!(
            "submitted '{motto}' {age} {height} {} {}",
            form.toggle("brave")?,
            form.choice("team")?
        );
        Ok(())
    })?)
}

fn parameter(kind: &str) -> Parameter {
    match kind {
        _ if let Some(kind) = kind.strip_suffix('?') => parameter(kind).optional(),
        "player" => Parameter::player("name"),
        "account" => Parameter::account("name"),
        "whole" => Parameter::whole("count", 1..=99),
        "number" => Parameter::number("size", -1.0..=1.0),
        "rest" => Parameter::rest("note"),
        words => Parameter::word("word", words.split('|')),
    }
}
