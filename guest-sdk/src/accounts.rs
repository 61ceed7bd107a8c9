//! Everyone who has joined with an account, whether or not they are here now.

use std::time::SystemTime;

use crate::bindings::ext::accounts::{self, Clue};
use crate::{Declined, Player, ProfileId, SessionId, UserId, clock};

/// What the server knows of one account.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Account {
    /// It is the same on every visit.
    pub id: UserId,
    /// As they last spelt it.
    pub name: String,
    /// Each persona's id and name, oldest first.
    pub personas: Vec<(ProfileId, String)>,
    /// When they first joined.
    pub first_seen: SystemTime,
    /// When they last left, or now if they are here.
    pub last_seen: SystemTime,
    /// Present while they are here.
    pub session: Option<SessionId>,
}

fn find(clue: &Clue) -> Option<Account> {
    accounts::find(clue).map(|found| Account {
        id: found.id.into(),
        name: found.name,
        personas: found.personas.into_iter().map(|it| (it.id.into(), it.name)).collect(),
        first_seen: clock::time(found.first_seen),
        last_seen: clock::time(found.last_seen),
        session: found.session.map(SessionId),
    })
}

/// The account with this name, in any letter case. The error is for the player who typed the name.
pub fn named(name: &str) -> Result<Account, Declined> {
    find(&Clue::Name(name.to_owned()))
        .ok_or_else(|| Declined(format!("Nobody called {name} has an account here.")))
}

/// The account with this id.
pub fn get(id: UserId) -> Option<Account> {
    find(&Clue::Id(id.into()))
}

/// The account that has this persona.
pub fn of_persona(persona: ProfileId) -> Option<Account> {
    find(&Clue::Persona(persona.into()))
}

/// The account of someone who is here. Guests and bots have none.
pub fn of_session(player: SessionId) -> Option<Account> {
    find(&Clue::Session(player.0))
}

impl Player<'_> {
    /// As [`user`](Self::user), with an error to tell a guest or a bot.
    pub fn account(&self) -> Result<UserId, Declined> {
        self.user().ok_or_else(|| Declined("You need an account for that.".to_owned()))
    }
}
