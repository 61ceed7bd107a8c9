//! Field cards: mounted by mods or by the operator, and heard when they have something to say.

mod imports;

use std::collections::BTreeMap;

use roost_world::{Caller, CardId, EntityId, Event, FIELD_METHODS, Key, Lifecycle, Who};

use super::call::{Batch, Batched, Call, Delivery, Recipient};
use super::exports::{ExportFinder, find_export};
use super::{Capability, Core};
use crate::Input;
use crate::bindings::wit::field_events;
use crate::input::ConsoleLine;
use crate::kernel::Topic;

const HOLDS: Topic = Topic("holds", 0);

#[derive(Default)]
pub(crate) struct FieldCards {
    /// The operator's own cards, with the names of their computers.
    operators: BTreeMap<CardId, String>,
}

impl Capability for FieldCards {
    fn find_exports(&self, finder: &mut ExportFinder<'_>) {
        find_export!(finder, field_events, "roost:ext/field-events@0.1.0");
    }

    fn console_lines(&self) -> &'static [ConsoleLine] {
        &[ConsoleLine {
            form: "field NAME [LINE]",
            parse: |words| Ok(Input::Field { name: words.word("NAME")?, line: words.rest() }),
        }]
    }

    fn apply(&mut self, core: &mut Core, input: &Input) -> Option<Result<(), String>> {
        let Input::Field { name, line } = input else { return None };
        Some(core.thing_named(name).and_then(|computer| {
            let label = |text| format!("field {name}: {text}");
            let answer = self.work_card(core, computer, name, line.as_deref()).map_err(label)?;
            answer.into_iter().for_each(|text| core.kernel.answer(label(text)));
            Ok(())
        }))
    }

    fn route(&mut self, core: &mut Core, event: &Event) -> bool {
        match *event {
            Event::CardReady { to: Who::Mod(to), card } => core.notify(to, Batch::of(card)),
            Event::CardReady { to: Who::Operator, card } => {
                while let Some(event) = core.world.field_pull(card) {
                    let computer = self.operators.get(&card).map_or("", String::as_str);
                    core.kernel.answer(format!("field {computer}: {event}"));
                }
            }
            Event::Lifecycle {
                to,
                ref subject,
                change: change @ (Lifecycle::Held | Lifecycle::LetGo),
                ..
            } if core.server_hears(to, HOLDS) => {
                core.notify(to, Held { thing: subject.key, held: change == Lifecycle::Held });
            }
            _ => return false,
        }
        true
    }
}

impl FieldCards {
    fn work_card(
        &mut self,
        core: &mut Core,
        computer: EntityId,
        name: &str,
        line: Option<&str>,
    ) -> Result<Option<String>, String> {
        let world = &mut core.world;
        let card = match world.card_on(computer) {
            Some((card, _)) => card,
            None => world.mount_card(Caller::OPERATOR, computer).map_err(|why| why.to_string())?,
        };
        if world.card_on(computer) == Some((card, Who::Operator)) {
            self.operators.insert(card, name.to_owned());
        }
        match line.map(str::trim) {
            None => Ok(Some(world.field_get(card).to_string())),
            Some("methods") => Ok(Some(FIELD_METHODS.join(" "))),
            Some(line) => {
                let load = world.field_write(card, line).map_err(|why| why.to_string())?;
                Ok(load.map(|load| format!("captured {load}")))
            }
        }
    }
}

impl Batched for CardId {
    const HANDLER: &str = "on-cards-ready";
    const OUTLASTS_ITS_BUILD: bool = false;

    fn deliver(cards: Vec<Self>, to: Recipient<'_>) -> Delivery<'_> {
        let cards = cards.into_iter().map(|card| card.0).collect();
        to.call(|api: &field_events::Guest, store, ctx| api.call_on_cards_ready(store, ctx, cards))
    }
}

struct Held {
    thing: Key,
    held: bool,
}

impl Call for Held {
    fn handler(&self) -> &'static str {
        "on-held"
    }

    fn deliver<'a>(&mut self, to: Recipient<'a>) -> Delivery<'a> {
        let (thing, held) = (self.thing.into(), self.held);
        to.call(|api: &field_events::Guest, store, ctx| api.call_on_held(store, ctx, thing, held))
    }
}
