//! The lines with which a player sets their language and the size of their screen.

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
            "language" => vec![set_language(screen(core, by), rest)],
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

fn set_language(screen: &mut Screen, name: &str) -> Message {
    match Language::named(name) {
        Some(language) => screen.language = language,
        None if name.is_empty() => {}
        None => return Message::new("language-unknown").with("name", quoted(name)),
    }
    Message::new("language-set")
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
