//! The lines with which a player sets their language and the size of their screen.

use std::collections::BTreeSet;

use roost_world::SessionId;

use super::capability::{PlayerCommand, Shown};
use super::{Capability, Core, quoted};
use crate::messages::{Language, Message, Screen};

#[derive(Default)]
pub(crate) struct Screens;

impl Capability for Screens {
    fn player_commands(&self) -> &'static [PlayerCommand] {
        &[
            ("language", "language en|es"),
            ("columns", "columns N"),
            ("rows", "rows N"),
            ("more", "more"),
        ]
    }

    fn typed(&mut self, core: &mut Core, by: SessionId, word: &str, rest: &str) -> Option<Shown> {
        Some(match word {
            "language" => vec![set_language(core, by, rest)],
            "columns" => vec![set_size("columns", 10, rest, &mut screen(core, by).columns)],
            "rows" => vec![set_size("rows", 2, rest, &mut screen(core, by).rows)],
            "more" => {
                let page = screen(core, by).more();
                let notice = page.is_empty().then(|| Message::new("nothing-more"));
                core.show_lines(by, page);
                notice.into_iter().collect()
            }
            _ => return None,
        })
    }
}

fn screen(core: &mut Core, of: SessionId) -> &mut Screen {
    &mut core.players.get_mut(&of).expect("they are present").screen
}

fn set_language(core: &mut Core, of: SessionId, name: &str) -> Message {
    let locales = || core.kernel.mod_ids().map(|id| &core.kernel.content(id).locales);
    let (own, tag) = (Language::named(name), roost_content::language_tag(name));
    let tag = tag.filter(|tag| own.is_some() || locales().any(|it| it.speaks(tag)));
    let tag = tag.or(own.map(|own| own.tag().to_owned()));
    if tag.is_none() && !name.is_empty() {
        let all: BTreeSet<_> =
            locales().flat_map(|it| it.languages()).chain(["en", "es"]).collect();
        let mut all = Vec::from_iter(all);
        let last = all.pop().unwrap_or_default();
        return Message::new("language-unknown")
            .with("name", quoted(name))
            .with("others", all.join(", "))
            .with("last", last);
    }
    let screen = screen(core, of);
    if tag.is_some() {
        (screen.language, screen.tag) = (own.unwrap_or_default(), tag);
    }
    match Language::named(screen.tag()) {
        Some(_) => Message::new("language-set"),
        None => Message::new("language-of-mods").with("tag", screen.tag()),
    }
}

fn set_size(command: &str, least: usize, number: &str, size: &mut Option<usize>) -> Message {
    const MOST: usize = 1000;
    match number.parse() {
        Ok(count) if count == 0 || (least..=MOST).contains(&count) => {
            *size = Some(count).filter(|&count| count > 0);
            Message::new(format!("{command}-set")).with("count", count)
        }
        _ => Message::new("size-usage")
            .with("command", command)
            .with("least", least)
            .with("most", MOST),
    }
}
