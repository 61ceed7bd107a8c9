//! `accounts`: finding someone, whether or not they are here.

use roost_world::{SessionId, name_key};

use crate::bindings::wit::accounts::{self, Clue};
use crate::capabilities::{Core, Guest};
use crate::kernel::price;

/// Far longer than any name, in whatever form its accents come.
const LONGEST_NAME: usize = 1024;

fn find(core: &Core, clue: Clue) -> Option<accounts::Account> {
    let directory = &core.accounts;
    let id = match clue {
        Clue::Id(id) => id.into(),
        Clue::Name(name) if name.len() > LONGEST_NAME => return None,
        Clue::Name(name) => *directory.by_name.get(&name_key(&name))?,
        Clue::Persona(id) => *directory.by_persona.get(&id.into())?,
        Clue::Session(session) => core.players.get(&SessionId(session))?.who.account?,
    };
    let (account, session) = (directory.get(id)?, directory.present.get(&id));
    let (first_seen, last_seen) = account.seen?;
    let personas = core.world.personas_of_account(id).iter();
    Some(accounts::Account {
        id: id.into(),
        name: account.name.clone(),
        personas: personas
            .map(|it| accounts::Persona { id: it.id.into(), name: it.name.clone() })
            .collect(),
        first_seen,
        last_seen: if session.is_some() { core.wall_time() } else { last_seen },
        session: session.map(|session| session.0),
    })
}

impl accounts::Host for Guest {
    fn find(&mut self, clue: Clue) -> Option<accounts::Account> {
        self.answer(|import| {
            let bytes = if let Clue::Name(name) = &clue { name.len() } else { 0 };
            let found = find(import.core(), clue);
            let texts = found.as_ref().map_or(0, |account| 2 + account.personas.len());
            import.charge(
                price::STORAGE / 2 + price::each(bytes, 30) + price::each(texts, price::TEXT),
            );
            found
        })
    }
}
