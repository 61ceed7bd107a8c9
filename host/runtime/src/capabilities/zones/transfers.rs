//! Sending players to another zone: asking whether it has room, and then seeing them off.

use std::collections::{BTreeMap, BTreeSet};

use roost_world::SessionId;
use uuid::Uuid;

use super::{Consequence, Zone};
use crate::bindings::wit::{server_api, zone_events};
use crate::capabilities::call::{Call, Delivery, Recipient, lent_player};
use crate::capabilities::players::Leave;
use crate::capabilities::{Core, Game, quoted};
use crate::kernel::{HalfId, Lane, Tie};
use crate::store::zone::{Answer, Question, ZoneHealth};
use crate::{Level, Report};

const DRAINED_PER_TICK: usize = 8;

#[derive(Default)]
pub(super) struct Transfers {
    /// Who is to go where, by the id of the question whether there is room.
    asked: BTreeMap<u64, (SessionId, String)>,
    draining: Option<Draining>,
}

struct Draining {
    /// `None` leaves the choice to the zone.
    to: Option<String>,
    untried: BTreeSet<SessionId>,
    has_ended: bool,
}

/// What a zone's answer means, if it is not that there is room.
pub(super) fn why_not(answer: &Answer, zone: &str) -> Option<String> {
    match answer {
        Answer::Yes => None,
        Answer::Full => Some(format!("{zone} is full")),
        Answer::Zone(_) => Some("they have left".to_owned()),
        _ => Some(format!("{zone} is down")),
    }
}

impl Zone {
    /// Why no one can join, if no one can.
    pub(crate) fn why_closed(&self) -> Option<&'static str> {
        let draining = self.transfers.draining.as_ref().map(|_| "this zone is closing");
        draining
            .or((self.health != ZoneHealth::Connected).then_some("the database cannot be reached"))
    }

    /// The event for a player who is leaving, if they have been sent somewhere.
    pub(in crate::capabilities) fn departure_of(&self, account: Uuid) -> Option<Departure> {
        Some(Departure { account, zone: self.bound_for(account)?.clone() })
    }

    fn check_target(&self, to: &str) -> Result<(), String> {
        let names =
            Vec::from_iter(self.zones.iter().map(|zone| &*zone.name).filter(|it| *it != self.name));
        match self.zones.iter().find(|zone| zone.name == to) {
            _ if to == self.name => Err(format!("this is {to}; name another zone")),
            _ if self.health != ZoneHealth::Connected => {
                Err("the database cannot be reached".into())
            }
            None if names.is_empty() => {
                Err(format!("{} is not a zone, and no other has run", quoted(to)))
            }
            None => {
                Err(format!("{} is not a zone; {}", quoted(to), roost_content::suggest(to, &names)))
            }
            Some(_) => Ok(()),
        }
    }
}

pub(super) const NO_NETWORK: &str =
    "there is no other zone; start the server with --database and --zone";

impl Core {
    /// Answers with the id of the question whether there is room.
    pub(super) fn begin_transfer(&mut self, player: SessionId, to: &str) -> Result<u64, String> {
        let zone = self.zone.as_mut().ok_or(NO_NETWORK)?;
        zone.check_target(to)?;
        match self.players.get(&player) {
            None => return Err("that player has left".into()),
            Some(it) if it.is_bot => {
                return Err(format!("{} is a bot, and bots stay in their zone", it.who.name));
            }
            Some(_) => {}
        }
        let id = zone.put(Question::Room(to.to_owned()));
        zone.transfers.asked.insert(id, (player, to.to_owned()));
        Ok(id)
    }

    /// Passes on an answer that is about no transfer as it is. `has_asker` if a mod waits for it.
    pub(super) fn settle_transfer(
        &mut self,
        id: u64,
        answer: Answer,
        has_asker: bool,
    ) -> (Answer, Option<Consequence>) {
        let Some((zone, (player, to))) = self
            .zone
            .as_mut()
            .and_then(|it| it.transfers.asked.remove(&id).map(|asked| (it, asked)))
        else {
            return (answer, None);
        };
        let Some(who) = self.players.get(&player).map(|it| it.who.clone()) else {
            return (Answer::Zone(None), None);
        };
        if let Some(why) = why_not(&answer, &to) {
            if !has_asker {
                self.kernel.note(Level::Warn, None, format!("{} stays, because {why}", who.name));
            }
            return (answer, None);
        }
        who.account.into_iter().for_each(|account| zone.bind_for(account, &to));
        let url = zone.zones.iter().find(|it| it.name == to).map(|it| it.url.clone());
        self.kernel.report(Report::Transferred { player: who.name.clone(), zone: to, url });
        (answer, Some(Consequence::Leave { name: who.name.clone() }))
    }

    pub(super) fn begin_draining(&mut self, to: Option<&str>) -> Result<(), String> {
        let zone = self.zone.as_mut().ok_or(NO_NETWORK)?;
        to.map(|to| zone.check_target(to)).transpose()?;
        let untried: BTreeSet<_> =
            self.players.iter().filter(|(_, it)| !it.is_bot).map(|(&id, _)| id).collect();
        self.kernel.answer(format!("sending {} away, and then stopping", untried.len()));
        zone.transfers.draining =
            Some(Draining { to: to.map(Into::into), untried, has_ended: false });
        self.turn_away_all();
        Ok(())
    }

    /// True once, when everyone has gone or could not be sent.
    pub(super) fn go_on_draining(&mut self) -> bool {
        for _ in 0..DRAINED_PER_TICK {
            let Some(Zone {
                transfers: Transfers { asked, draining: Some(draining) },
                zones,
                name,
                ..
            }) = &mut self.zone
            else {
                return false;
            };
            let Some(player) = draining.untried.pop_first() else {
                return asked.is_empty() && !std::mem::replace(&mut draining.has_ended, true);
            };
            // In turn, so that no one zone gets them all.
            let others: Vec<_> = zones.iter().filter(|it| it.is_up && it.name != *name).collect();
            let next = draining
                .untried
                .len()
                .checked_rem(others.len())
                .map(|index| others[index].name.clone());
            if let Some(to) = draining.to.clone().or(next) {
                let _ = self.begin_transfer(player, &to);
            }
        }
        false
    }
}

#[derive(Clone)]
pub(in crate::capabilities) struct Departure {
    account: Uuid,
    zone: String,
}

impl Call for Departure {
    fn handler(&self) -> &'static str {
        "on-transfer"
    }

    fn deliver<'a>(&mut self, to: Recipient<'a>) -> Delivery<'a> {
        if to.exports.get::<zone_events::Guest>().is_none() {
            return Leave(server_api::LeaveReason::Quit).deliver(to);
        }
        let (account, zone) = (self.account, std::mem::take(&mut self.zone));
        to.ask(
            |api: &zone_events::Guest, store, ctx| {
                api.call_on_transfer(store, ctx, lent_player(), zone)
            },
            move |game, half, bytes| {
                bytes.flatten().into_iter().for_each(|it| keep(game, half, account, it))
            },
        )
    }

    fn lane(&self) -> Lane {
        Lane::Arrivals
    }

    fn tie(&self) -> Tie {
        Tie::LastAboutPlayer
    }
}

fn keep(game: &mut Game, half: HalfId, account: Uuid, bytes: Vec<u8>) {
    let Core { kernel, zone: Some(zone), .. } = &mut game.core else { return };
    let (module, cap) = (kernel.halves[half].module, kernel.limits().payload_bytes);
    match bytes.len() > cap {
        true => kernel.warn(
            module,
            format!("it handed over {} bytes, and the cap is {cap}; store the rest", bytes.len()),
        ),
        false => zone.hand_over(account, kernel.mod_name(module).to_string(), bytes),
    }
}
