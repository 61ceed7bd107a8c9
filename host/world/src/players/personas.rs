//! Personas: the characters that an account plays, and the key under which mods save them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::absent;
use crate::random::named_uuid;
use crate::refusal::refusal;
use crate::{Refusal, SessionId, SpawnPoint, World, name_key, values};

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

impl World {
    /// Replaces the rosters of all accounts with those of a save. Call it before anyone joins.
    pub fn load_rosters(&mut self, rosters: BTreeMap<Uuid, Roster>) {
        self.players.rosters = rosters;
    }

    /// Copies of these accounts' rosters, with the places of those present brought up to date.
    pub fn rosters(&self, accounts: impl IntoIterator<Item = Uuid>) -> BTreeMap<Uuid, Roster> {
        let copy = |account| Some((account, self.players.rosters.get(&account)?.clone()));
        let mut rosters: BTreeMap<_, _> = accounts.into_iter().filter_map(copy).collect();
        for (&session, participant) in &self.players.present {
            if let Some(roster) = participant.player.user.and_then(|user| rosters.get_mut(&user))
                && let Some((worn, place)) = self.present_place(session)
            {
                roster.set_place(worn, place);
            }
        }
        rosters
    }

    pub fn personas(&self, session: SessionId) -> Result<&[Persona], Refusal> {
        Ok(&self.roster(session)?.personas)
    }

    fn roster(&self, session: SessionId) -> Result<&Roster, Refusal> {
        let participant = self.participant(session)?;
        let kept = participant.player.user.and_then(|user| self.players.rosters.get(&user));
        Ok(kept.unwrap_or(&participant.roster))
    }

    fn roster_mut(&mut self, session: SessionId) -> Result<&mut Roster, Refusal> {
        let participant = self.players.present.get_mut(&session).ok_or_else(|| absent(session))?;
        Ok(match participant.player.user {
            Some(user) if self.settings.personas => self.players.rosters.entry(user).or_default(),
            _ => &mut participant.roster,
        })
    }

    /// Adds a persona without wearing it. Bots may be given them too.
    pub fn create_persona(&mut self, session: SessionId, name: &str) -> Result<Uuid, Refusal> {
        let (name, limit) = (name.trim(), self.limits.personas_per_account);
        if !self.settings.personas {
            return Err(switched_off());
        }
        values::text("a persona's name", name, self.limits.text_bytes)?;
        let roster = self.roster(session)?;
        if name.is_empty() {
            Err(refusal!(BadValue, "a persona needs a name"))
        } else if roster.named(name).is_some() {
            Err(refusal!(Impossible, "there is already a persona called `{name}`"))
        } else if roster.personas.len() >= limit as usize {
            Err(refusal!(Quota, "an account holds at most {limit} personas"))
        } else {
            self.add_persona(session, name)
        }
    }

    /// Gives a bot a persona, unless it has one. A bot of the same name always gets the same.
    pub fn give_persona(&mut self, bot: SessionId) -> Result<Uuid, Refusal> {
        if !self.participant(bot)?.player.is_bot {
            return Err(refusal!(
                Impossible,
                "participant {} is not a bot, and chooses their own persona",
                bot.0
            ));
        }
        self.wear_usual_persona(bot);
        self.participant(bot)?.player.profile.ok_or_else(switched_off)
    }

    /// Ids follow from names, so what mods stored for a persona outlives even a lost roster.
    fn add_persona(&mut self, session: SessionId, name: &str) -> Result<Uuid, Refusal> {
        let first = self.roster(session)?.personas.is_empty();
        let (player, folded) = (&self.participant(session)?.player, name_key(name));
        let id = match player.user {
            Some(user) if first => named_uuid(&format!("persona/{user}")),
            Some(user) => named_uuid(&format!("persona/{user}/{folded}")),
            None if player.is_bot => {
                named_uuid(&format!("npc/{}/{folded}", name_key(&player.name)))
            }
            None => self.players.random.uuid(),
        };
        self.roster_mut(session)?.personas.push(Persona { id, name: name.into(), place: None });
        Ok(id)
    }

    /// Wears the persona of that name, in any letter case, and says whether that is a change. A
    /// body that auto spawn made goes to where the persona last stood.
    pub fn switch_persona(&mut self, session: SessionId, name: &str) -> Result<bool, Refusal> {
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
        let participant = self.participant(session)?;
        if participant.player.profile == Some(id) {
            return Ok(false);
        }
        let body = participant.body;
        self.remember_place(session);
        self.wear(session, id);
        let free =
            body.filter(|&body| self.entities[body].owner.is_none() && !self.entities[body].held);
        if let (Some(body), Some(place)) = (free, self.remembered_place(session)) {
            self.drop_carried(body);
            self.entities[body].node.transform.translation = place.position;
            self.turn(body, place.yaw);
            self.teleported(body);
        }
        Ok(true)
    }

    fn wear(&mut self, session: SessionId, id: Uuid) {
        self.players.present.entry(session).and_modify(|it| it.player.profile = Some(id));
        if let Ok(roster) = self.roster_mut(session) {
            roster.worn = Some(id);
        }
    }

    /// An arrival wears what they wore last, or a first persona named after them.
    pub(super) fn wear_usual_persona(&mut self, session: SessionId) {
        let (true, Ok(roster)) = (self.settings.personas, self.roster(session)) else { return };
        let usual = roster.worn.or(roster.personas.first().map(|persona| persona.id));
        let name = self.players.present[&session].player.name.clone();
        if let Some(id) = usual.or_else(|| self.add_persona(session, &name).ok()) {
            self.wear(session, id);
        }
    }

    /// The persona being worn, and where its body stands.
    fn present_place(&self, session: SessionId) -> Option<(Uuid, SpawnPoint)> {
        let participant = self.players.present.get(&session)?;
        let body = &self.entities[participant.body?];
        let place = SpawnPoint { position: body.position(), yaw: body.yaw() };
        Some((participant.player.profile?, place))
    }

    pub(super) fn remember_place(&mut self, session: SessionId) {
        if let Some((worn, place)) = self.present_place(session)
            && let Ok(roster) = self.roster_mut(session)
        {
            roster.set_place(worn, place);
        }
    }

    /// Where the persona being worn last stood, unless that is over a bottomless drop.
    pub fn remembered_place(&self, session: SessionId) -> Option<SpawnPoint> {
        let worn = self.player(session)?.profile?;
        let place = self.personas(session).ok()?.iter().find(|persona| persona.id == worn)?.place?;
        self.cast(place.position, glam::Vec3::NEG_Y, f32::MAX, |_, it| it.prototype.obstructs())?;
        place.yaw.is_finite().then_some(place)
    }
}

fn switched_off() -> Refusal {
    refusal!(Impossible, "personas are switched off by `session.personas`")
}
