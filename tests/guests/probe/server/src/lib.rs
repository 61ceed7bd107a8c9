//! The probe: a server half that does what a test tells it to, over the raw bindings.
//!
//! Its settings give a program for each handler, and the operator's verb `obey` runs one at once.
//! It logs each event that it gets, and the result of each command.

#[path = "../../common/args.rs"]
mod args;
mod entities;
mod handlers;
#[path = "../../common/imports.rs"]
mod imports;
#[path = "../../common/mischief.rs"]
mod mischief;
#[path = "../../common/program.rs"]
mod program;
mod systems;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ops::Deref;
use std::rc::Rc;

use args::{Args, Outcome, Refusal, ok, or_none, parse, parse_uuid, uuid};
use bindings::ironlark::host;
use bindings::roost::ext;
use host::entity::Handle;
use host::player::Player;
use host::types::{Context, Uuid};
use program::{Interpreter, Memory};

mod bindings {
    wit_bindgen::generate!({
        path: ["../../../../wit/host.wit", "../../../../wit/ext"],
        world: "roost:ext/roost-mod",
        async: false,
        generate_all,
    });

    use crate::handlers::Exports;
    export!(Exports);
}

#[derive(Default)]
struct State {
    memory: Memory,
    entities: BTreeMap<String, Rc<Handle>>,
    /// The first name given to each key, so that results can say `pig` instead of a UUID.
    names: BTreeMap<String, String>,
    cards: BTreeMap<String, ext::field_card::Card>,
    /// What `on-request`, `approve` and `provide-targets` answer.
    answer: Option<Result<String, String>>,
}

thread_local!(static STATE: RefCell<State> = RefCell::default());

/// The probe during one export call, with what that call lends it.
struct Probe<'a> {
    state: &'a mut State,
    player: Option<&'a Player>,
    target: Option<&'a Handle>,
}

fn handle<R>(
    context: Option<Context>,
    player: Option<&Player>,
    target: Option<&Handle>,
    handler: impl FnOnce(&mut Probe<'_>) -> R,
) -> R {
    STATE.with_borrow_mut(|state| {
        state.memory.context = context;
        handler(&mut Probe { state, player, target })
    })
}

enum Entity<'a> {
    Owned(Rc<Handle>),
    Lent(&'a Handle),
}

impl Deref for Entity<'_> {
    type Target = Handle;

    fn deref(&self) -> &Handle {
        match self {
            Self::Owned(handle) => handle,
            Self::Lent(handle) => handle,
        }
    }
}

impl<'a> Probe<'a> {
    fn player(&self) -> &'a Player {
        self.player.expect("this event lends no player")
    }

    /// A variable, `target`, `body` for the lent player's, or `@2` for that participant's.
    fn entity(&self, args: &mut Args<'_>) -> Result<Entity<'a>, Refusal> {
        let word = args.word();
        Ok(Entity::Owned(match (word, word.strip_prefix('@')) {
            ("target", _) => {
                return Ok(Entity::Lent(self.target.expect("this event has no target")));
            }
            ("body", _) => self.player().body()?.into(),
            (_, Some(session)) => host::entity::body_of(parse(session))?.into(),
            _ => self.state.entities.get(word).unwrap_or_else(|| panic!("no `{word}`")).clone(),
        }))
    }

    /// A UUID, or an entity that has it.
    fn key(&self, args: &mut Args<'_>) -> Result<Uuid, Refusal> {
        let word = args.word();
        let of_entity = || Ok(ext::things::key_of(&*self.entity(&mut Args::new(word))?)?);
        parse_uuid(word).map_or_else(of_entity, Ok)
    }

    fn name(&self, key: Uuid) -> String {
        self.state.names.get(&uuid(key)).cloned().unwrap_or_else(|| uuid(key))
    }

    fn name_of(&self, handle: &Handle) -> String {
        ext::things::key_of(handle).map_or("?".to_owned(), |key| self.name(key))
    }

    /// `NAME = COMMAND` keeps the entity or the card that the command gives.
    fn assign(&mut self, variable: &str, args: &mut Args<'_>) -> Outcome {
        let name = args.word();
        if name == "mount" {
            let card = ext::field_card::mount(&*self.entity(args)?)?;
            return Ok(ok(self.state.cards.insert(variable.to_owned(), card)));
        }
        let Some(handle) = self.obtain(name, args)? else { return Ok("none".to_owned()) };
        if let Ok(key) = ext::things::key_of(&handle) {
            self.state.names.entry(uuid(key)).or_insert_with(|| variable.to_owned());
        }
        Ok(ok(self.state.entities.insert(variable.to_owned(), handle.into())))
    }
}

impl Interpreter for Probe<'_> {
    fn memory(&mut self) -> &mut Memory {
        &mut self.state.memory
    }

    fn own_command(&mut self, name: &str, args: &mut Args<'_>) -> Outcome {
        let rest = args.rest();
        if let Some(command) = rest.strip_prefix("= ") {
            return self.assign(name, &mut Args::new(command));
        }
        let args = &mut Args::new(&rest);
        Ok(match name {
            "session" => self.player().session().to_string(),
            "user" => or_none(self.player().user().map(uuid)),
            "profile" => or_none(self.player().profile().map(uuid)),
            "is-guest" => ext::personas::is_guest(args.number()).to_string(),
            "profile-of" => or_none(ext::personas::profile_of(args.number()).map(uuid)),
            "give-persona" => uuid(ext::personas::give(args.number())?),
            "answer" => ok(self.state.answer.replace(Ok(args.text()))),
            "refuse" => ok(self.state.answer.replace(Err(args.text()))),
            "drop" => {
                let variable = args.word();
                ok((self.state.entities.remove(variable), self.state.cards.remove(variable)))
            }
            "raise-to" => {
                let (player, signal) = (args.number(), args.id(host::resolve::signal)?);
                ok(host::signal_to::signal_to(player, signal, args.text().as_bytes())?)
            }
            "things" => self.things(args)?,
            "timer" => systems::timer(args)?,
            "card" => self.card(args)?,
            "unit" => self.unit(args)?,
            "act" => self.act(args)?,
            "chat" => self.chat(args)?,
            "storage" => systems::storage(args)?,
            "random" => ext::random::next().to_string(),
            "settings" => ext::settings::get(),
            _ => self.entity_command(name, args)?,
        })
    }
}
