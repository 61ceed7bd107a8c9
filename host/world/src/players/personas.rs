//! Personas: the characters that an account plays, and the key under which mods save them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::{Players, absent};
use crate::context::Context;
use crate::entities::Entities;
use crate::random::named_uuid;
use crate::refusal::refusal;
use crate::{Refusal, SessionId, SpawnPoint, name_key, values};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Persona {
    pub id: Uuid,
    pub name: String,
    /// Where it last stood.
    pub place: Option<SpawnPoint>,
}

/// The personas of one account, oldest first.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Roster {
    pub personas: Vec<Persona>,
    /// The one that it wore last.
    pub worn: Option<Uuid>,
}

impl Roster {
    fn named(&self, name: &str) -> Option<&Persona> {
        let name = name_key(name.trim());
        self.personas.iter().find(|persona| name_key(&persona.name) == name)
    }

    fn set_place(&mut self, of: Uuid, place: SpawnPoint) {
        if let Some(persona) = self.personas.iter_mut().find(|persona| persona.id == of) {
            persona.place = Some(place);
        }
    }
}

impl Players {
    pub fn load_rosters(&mut self, rosters: BTreeMap<Uuid, Roster>) {
        self.rosters = rosters;
    }

    pub fn replace_roster(&mut self, account: Uuid, mut roster: Roster) {
        let known = self.rosters.remove(&account).unwrap_or_default().personas;
        for (id, place) in known.into_iter().filter_map(|it| Some((it.id, it.place?))) {
            roster.set_place(id, place);
        }
        self.rosters.insert(account, roster);
    }

    pub fn rosters(
        &self,
        entities: &Entities,
        accounts: impl IntoIterator<Item = Uuid>,
    ) -> BTreeMap<Uuid, Roster> {
        let copy = |account| Some((account, self.rosters.get(&account)?.clone()));
        let mut rosters: BTreeMap<_, _> = accounts.into_iter().filter_map(copy).collect();
        for (&session, participant) in &self.present {
            if let Some(roster) = participant.player.user.and_then(|user| rosters.get_mut(&user))
                && let Some((worn, place)) = self.present_place(entities, session)
            {
                roster.set_place(worn, place);
            }
        }
        rosters
    }

    pub fn personas_of_account(&self, account: Uuid) -> &[Persona] {
        self.rosters.get(&account).map_or(&[], |roster| &roster.personas)
    }

    pub fn personas(&self, session: SessionId) -> Result<&[Persona], Refusal> {
        Ok(&self.roster(session)?.personas)
    }

    fn roster(&self, session: SessionId) -> Result<&Roster, Refusal> {
        let participant = self.participant(session)?;
        let kept = participant.player.user.and_then(|user| self.rosters.get(&user));
        Ok(kept.unwrap_or(&participant.roster))
    }

    fn roster_mut(&mut self, cx: &Context, session: SessionId) -> Result<&mut Roster, Refusal> {
        let participant = self.present.get_mut(&session).ok_or_else(|| absent(session))?;
        Ok(match participant.player.user {
            Some(user) if cx.settings.personas => self.rosters.entry(user).or_default(),
            _ => &mut participant.roster,
        })
    }

    pub fn create_persona(
        &mut self,
        cx: &Context,
        session: SessionId,
        name: &str,
    ) -> Result<Uuid, Refusal> {
        let (name, limit) = (name.trim(), cx.limits.personas_per_account);
        if !cx.settings.personas {
            return Err(switched_off());
        }
        values::text("a persona's name", name, cx.limits.text_bytes)?;
        let roster = self.roster(session)?;
        if name.is_empty() {
            Err(refusal!(BadValue, "a persona needs a name"))
        } else if roster.named(name).is_some() {
            Err(refusal!(Impossible, "there is already a persona called `{name}`"))
        } else if roster.personas.len() >= limit as usize {
            Err(refusal!(Quota, "an account holds at most {limit} personas"))
        } else {
            self.add_persona(cx, session, name)
        }
    }

    pub fn give_persona(&mut self, cx: &Context, bot: SessionId) -> Result<Uuid, Refusal> {
        if !self.participant(bot)?.player.is_bot {
            return Err(refusal!(
                Impossible,
                "participant {} is not a bot, and chooses their own persona",
                bot.0
            ));
        }
        self.wear_usual_persona(cx, bot);
        self.participant(bot)?.player.profile.ok_or_else(switched_off)
    }

    /// Ids follow from names, so what mods stored for a persona outlives even a lost roster.
    fn add_persona(
        &mut self,
        cx: &Context,
        session: SessionId,
        name: &str,
    ) -> Result<Uuid, Refusal> {
        let first = self.roster(session)?.personas.is_empty();
        let (player, folded) = (&self.participant(session)?.player, name_key(name));
        let id = match player.user {
            Some(user) if first => named_uuid(&format!("persona/{user}")),
            Some(user) => named_uuid(&format!("persona/{user}/{folded}")),
            None if player.is_bot => {
                named_uuid(&format!("npc/{}/{folded}", name_key(&player.name)))
            }
            None => self.random.uuid(),
        };
        self.roster_mut(cx, session)?.personas.push(Persona { id, name: name.into(), place: None });
        Ok(id)
    }

    /// Says whether that is a change.
    pub fn switch_persona(
        &mut self,
        cx: &Context,
        entities: &Entities,
        session: SessionId,
        name: &str,
    ) -> Result<bool, Refusal> {
        let roster = self.roster(session)?;
        let Some(id) = roster.named(name).map(|persona| persona.id) else {
            let names: Vec<_> = roster.personas.iter().map(|persona| &*persona.name).collect();
            let name = crate::refusal::excerpt(name);
            return Err(refusal!(
                Unresolved,
                "no persona is called `{name}`; there are [{}]",
                names.join(", ")
            ));
        };
        if self.require(session)?.profile == Some(id) {
            return Ok(false);
        }
        self.remember_place(cx, entities, session);
        self.wear(cx, session, id);
        Ok(true)
    }

    fn wear(&mut self, cx: &Context, session: SessionId, id: Uuid) {
        self.present.entry(session).and_modify(|it| it.player.profile = Some(id));
        if let Ok(roster) = self.roster_mut(cx, session) {
            roster.worn = Some(id);
        }
    }

    /// An arrival wears what they wore last, or a first persona named after them.
    pub(super) fn wear_usual_persona(&mut self, cx: &Context, session: SessionId) {
        let (true, Ok(roster)) = (cx.settings.personas, self.roster(session)) else { return };
        let usual = roster.worn.or(roster.personas.first().map(|persona| persona.id));
        let name = self.present[&session].player.name.clone();
        if let Some(id) = usual.or_else(|| self.add_persona(cx, session, &name).ok()) {
            self.wear(cx, session, id);
        }
    }

    /// The persona being worn, and where its body stands.
    fn present_place(&self, entities: &Entities, session: SessionId) -> Option<(Uuid, SpawnPoint)> {
        let participant = self.present.get(&session)?;
        let body = &entities[participant.body?];
        let place = SpawnPoint { position: body.position(), yaw: body.yaw() };
        Some((participant.player.profile?, place))
    }

    pub fn remember_place(&mut self, cx: &Context, entities: &Entities, session: SessionId) {
        if let Some((worn, place)) = self.present_place(entities, session)
            && let Ok(roster) = self.roster_mut(cx, session)
        {
            roster.set_place(worn, place);
        }
    }

    /// Where the persona being worn last stood.
    pub fn last_place(&self, session: SessionId) -> Option<SpawnPoint> {
        let worn = self.get(session)?.profile?;
        self.personas(session).ok()?.iter().find(|persona| persona.id == worn)?.place
    }
}

fn switched_off() -> Refusal {
    refusal!(Impossible, "personas are switched off by `session.personas`")
}
