//! The characters that an account plays.

use std::collections::BTreeMap;

use super::World;
use crate::{Persona, Refusal, Roster, SessionId, SpawnPoint, Uuid, Vec3};

impl World {
    /// Replaces the rosters of all accounts with those of a save. Call it before anyone joins.
    pub fn load_rosters(&mut self, rosters: BTreeMap<Uuid, Roster>) {
        self.players.load_rosters(rosters);
    }

    /// Replaces the personas of an account whose player is away. Each keeps where it last stood here.
    pub fn replace_roster(&mut self, account: Uuid, roster: Roster) {
        self.players.replace_roster(account, roster);
    }

    /// Copies of these accounts' rosters, with the places of those present brought up to date.
    pub fn rosters(&self, accounts: impl IntoIterator<Item = Uuid>) -> BTreeMap<Uuid, Roster> {
        self.players.rosters(&self.entities, accounts)
    }

    pub fn personas(&self, session: SessionId) -> Result<&[Persona], Refusal> {
        self.players.personas(session)
    }

    /// Those of an account, whether or not its player is present.
    pub fn personas_of_account(&self, account: Uuid) -> &[Persona] {
        self.players.personas_of_account(account)
    }

    /// Adds a persona without wearing it. Bots may be given them too.
    pub fn create_persona(&mut self, session: SessionId, name: &str) -> Result<Uuid, Refusal> {
        self.players.create_persona(&self.cx, session, name)
    }

    /// Gives a bot a persona, unless it has one. A bot of the same name always gets the same.
    pub fn give_persona(&mut self, bot: SessionId) -> Result<Uuid, Refusal> {
        self.players.give_persona(&self.cx, bot)
    }

    /// Wears the persona of that name, in any letter case, and says whether that is a change. A
    /// body that auto spawn made goes to where the persona last stood.
    pub fn switch_persona(&mut self, session: SessionId, name: &str) -> Result<bool, Refusal> {
        if !self.players.switch_persona(&self.cx, &self.entities, session, name)? {
            return Ok(false);
        }
        let is_free = |&body: &_| self.entities[body].owner.is_none() && !self.entities[body].held;
        let body = self.players.body(session)?.filter(is_free);
        if let (Some(body), Some(place)) = (body, self.remembered_place(session)) {
            self.physics_mut().relocate(body, place.position, place.yaw);
        }
        Ok(true)
    }

    /// Where the persona being worn last stood, unless that is over a bottomless drop.
    pub fn remembered_place(&self, session: SessionId) -> Option<SpawnPoint> {
        let place = self.players.last_place(session)?;
        self.cast(place.position, Vec3::NEG_Y, f32::MAX, |_, it| it.prototype.obstructs())?;
        place.yaw.is_finite().then_some(place)
    }
}
