//! A player's health bar, and their return from death.

use std::collections::{BTreeMap, BTreeSet};

use roost_sdk::hud::{Anchor, Element};
use roost_sdk::prelude::*;

use crate::Health;
use crate::journal::{self, Change};
use crate::wounds::{Body, Who};

#[derive(Default, Serialize, Deserialize)]
pub struct Players {
    /// The last event that has been acted on.
    pub heard: u64,
    /// With the tick on which each is to respawn.
    pub dead: BTreeMap<SessionId, u64>,
}

impl Health {
    pub fn follow_events(&mut self, now: u64) -> Result {
        // They stay listed until they are seen alive, so that an error here is tried again.
        for (&player, _) in self.players.dead.iter().filter(|(_, due)| **due <= now) {
            self.respawn(player)?;
        }
        let events = journal::since(self.players.heard)?;
        let has_missed_some = events.first().is_some_and(|it| it.number > self.players.heard + 1);
        self.players.heard = events.last().map_or(self.players.heard, |it| it.number);
        let mut changed =
            BTreeSet::from_iter(has_missed_some.then(session::participants).unwrap_or_default());
        changed.extend(
            events.iter().filter_map(|it| {
                if let Who::Player(player) = it.who { Some(player) } else { None }
            }),
        );
        changed.into_iter().for_each(|player| self.show(player, now));
        Ok(())
    }

    /// The bar is there only while they are hurt.
    pub fn show(&mut self, player: SessionId, now: u64) {
        let Ok(Body { points, max, .. }) = self.body(Who::Player(player)) else { return };
        if points == 0 {
            self.players
                .dead
                .entry(player)
                .or_insert(now + seconds(self.settings.respawn_seconds).0);
        } else {
            self.players.dead.remove(&player);
        }
        let label = text!(if points == 0 { "you-are-dead" } else { "health" });
        // The host logs a refusal, and a stale bar is no reason to undo anything.
        _ = match points == max {
            true => hud::hide(player, "health"),
            false => hud::show(
                player,
                "health",
                Element::bar(label, points.into(), max.into()).at(Anchor::Bottom),
            ),
        };
    }

    fn respawn(&self, player: SessionId) -> Result {
        let who = Who::Player(player);
        let Some(body) = self.body(who).ok().filter(|body| body.points == 0) else { return Ok(()) };
        // Without the power, or against a guard, they come back where they fell.
        _ = player.teleport(self.settings.respawn_at);
        Body { points: body.max, ..body }.keep(who)?;
        journal::note(who, Change::Respawned)
    }
}
