//! A menu as numbered lines.

use roost_world::SessionId;

use crate::Report;
use crate::capabilities::Core;
use crate::messages::Message;
use crate::views::{Choice, Field, Input, Menu};

pub(super) fn tell(core: &mut Core, to: SessionId, paragraphs: &[Message]) {
    let Some(player) = core.players.get_mut(&to) else { return };
    for text in player.screen.show(paragraphs) {
        core.kernel.report(Report::MenuLine { player: player.who.name.clone(), text });
    }
}

/// The mod's id comes first, where its title cannot imitate another's.
pub(super) fn describe(menu: &Menu) -> Vec<Message> {
    let heading = Message::verbatim(format!("[{}] {}", menu.module, menu.title));
    let choices =
        (1..).zip(&menu.choices).filter(|(_, it)| it.enabled || !it.label.is_empty()).map(choice);
    let hint = Message::new(if menu.fields.is_empty() { "menu-choose" } else { "menu-fill" });
    [heading]
        .into_iter()
        .chain(choices)
        .chain((1..).zip(&menu.fields).map(field))
        .chain([hint])
        .collect()
}

fn choice((number, Choice { label, detail, enabled }): (usize, &Choice)) -> Message {
    let line = format!("{number}. {label}{}{detail}", if detail.is_empty() { "" } else { " - " });
    if *enabled {
        Message::verbatim(line)
    } else {
        Message::new("menu-disabled").with("line", line)
    }
}

pub(super) fn field((number, Field { name, label, input }): (usize, &Field)) -> Message {
    let takes = match input {
        Input::Text { .. } => String::new(),
        Input::Number { min, max, .. } => format!(" ({min}..{max})"),
        Input::Toggle { .. } => " (yes|no)".to_owned(),
        Input::Choice { options, .. } => format!(" ({})", options.join("|")),
    };
    Message::verbatim(format!("{number}. {name} - {label}{takes}: {input}"))
}
