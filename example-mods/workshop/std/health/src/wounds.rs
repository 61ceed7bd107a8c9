//! Each subject's points, and how they change.

use roost_sdk::prelude::*;
use roost_sdk::storage::Store;

use crate::Health;
use crate::health::Subject;
use crate::journal::{self, Change, Harm};

const KIND_BYTES: usize = 32;
const MODIFIERS: usize = 16;
/// All mods' things share this mod's storage.
const THINGS_PER_MOD: i32 = 16_384;

/// A [`Subject`] as it is stored.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Who {
    Player(SessionId),
    Thing(Key),
}

#[derive(Serialize, Deserialize)]
pub struct Body {
    pub points: u32,
    pub max: u32,
    /// The mod that enrolled a thing.
    pub keeper: Option<String>,
    pub modifiers: Vec<Modifier>,
}

#[derive(Serialize, Deserialize)]
pub struct Modifier {
    by: String,
    kind: Option<String>,
    percent: u16,
}

impl From<Subject> for Who {
    fn from(subject: Subject) -> Self {
        match subject {
            Subject::Player(session) => Self::Player(SessionId(session)),
            Subject::Thing(key) => Self::Thing(key.into()),
        }
    }
}

impl From<Who> for Subject {
    fn from(who: Who) -> Self {
        match who {
            Who::Player(session) => Self::Player(session.0),
            Who::Thing(key) => Self::Thing(key.into()),
        }
    }
}

impl Who {
    pub fn of(session: Option<SessionId>, key: Option<Key>) -> Option<Self> {
        session.map(Self::Player).or(key.map(Self::Thing))
    }

    fn place(self) -> (Store, String) {
        match self {
            Self::Player(player) => match accounts::of_session(player) {
                Some(account) => (storage::account(account.id), "body".to_owned()),
                None => (storage::shared(), format!("guest/{}", player.0)),
            },
            Self::Thing(key) => (storage::shared(), format!("thing/{key}")),
        }
    }
}

pub fn forget_guest(player: SessionId) -> Result {
    Ok(storage::shared().delete(&format!("guest/{}", player.0))?)
}

pub fn count_things(keeper: &str, change: i32) -> Result {
    let key = format!("count/{keeper}");
    let count = storage::shared().get(&key)?.unwrap_or(0) + change;
    if count > THINGS_PER_MOD {
        decline!("A mod may enrol {THINGS_PER_MOD} things. It must `forget` those that have gone.");
    }
    storage::shared().set(&key, &count)
}

pub fn forget_thing(key: Key) -> Result {
    let (store, key) = Who::Thing(key).place();
    Ok(store.delete(&key)?)
}

fn check_kind(kind: &str) -> Result {
    if kind.len() > KIND_BYTES {
        decline!("A kind of damage holds {KIND_BYTES} bytes at most.");
    }
    Ok(())
}

impl Health {
    pub fn body(&self, who: Who) -> Result<Body> {
        let ((store, key), max) = (who.place(), self.settings.player_points.get());
        match (store.get::<Body>(&key)?, who) {
            (_, Who::Player(player)) if player.name().is_none() => {
                decline!("That player is not here.")
            }
            (Some(body), Who::Player(_)) => Ok(Body { points: body.points.min(max), max, ..body }),
            (None, Who::Player(_)) => {
                Ok(Body { points: max, max, keeper: None, modifiers: Vec::new() })
            }
            (Some(body), Who::Thing(_)) => Ok(body),
            (None, Who::Thing(_)) => decline!("That has no health."),
        }
    }
}

impl Body {
    pub fn keep(&self, who: Who) -> Result {
        let (store, key) = who.place();
        store.set(&key, self)
    }

    pub fn damage(mut self, who: Who, amount: u32, kind: &str, source: Option<Who>) -> Result<u32> {
        check_kind(kind)?;
        let modifiers =
            self.modifiers.iter().filter(|it| it.kind.as_ref().is_none_or(|it| it == kind));
        let amount =
            modifiers.fold(f64::from(amount), |amount, it| amount * f64::from(it.percent) / 100.0);
        self.lose(who, amount.round() as u32, kind, source)
    }

    pub fn lose(&mut self, who: Who, amount: u32, kind: &str, source: Option<Who>) -> Result<u32> {
        let harm = Harm { points: amount.min(self.points), kind: kind.to_owned(), source };
        if harm.points > 0 {
            self.points -= harm.points;
            self.keep(who)?;
            journal::note(who, Change::Damaged(harm.clone()))?;
            if self.points == 0 {
                journal::note(who, Change::Died(harm.clone()))?;
            }
        }
        Ok(harm.points)
    }

    pub fn heal(mut self, who: Who, amount: u32) -> Result<u32> {
        let gained = if self.points == 0 { 0 } else { amount.min(self.max - self.points) };
        if gained > 0 {
            self.points += gained;
            self.keep(who)?;
            journal::note(who, Change::Healed(gained))?;
        }
        Ok(gained)
    }

    pub fn modify(mut self, who: Who, by: String, kind: Option<String>, percent: u16) -> Result {
        check_kind(kind.as_deref().unwrap_or_default())?;
        self.modifiers.retain(|it| it.by != by || it.kind != kind);
        self.modifiers.extend((percent != 100).then_some(Modifier { by, kind, percent }));
        if self.modifiers.len() > MODIFIERS {
            decline!("A subject has {MODIFIERS} changes to its damage at most.");
        }
        self.keep(who)
    }
}
