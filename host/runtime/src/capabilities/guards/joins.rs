//! Those who wait at the door while the guards of `join` decide.

use std::collections::BTreeMap;

use roost_world::{Ticket, name_key};

use crate::capabilities::players::check_unused;
use crate::capabilities::{Core, quoted};
use crate::{Identity, Report};

#[derive(Default)]
pub(crate) struct Joins {
    waiting: BTreeMap<Ticket, (String, Identity)>,
    /// By [`name_key`].
    tickets: BTreeMap<String, Ticket>,
    decided: Vec<(Ticket, Result<(), String>)>,
}

impl Joins {
    /// Whether they must wait for guards, which an operator never does. The error is why they cannot join.
    pub(crate) fn knock(
        &mut self,
        core: &mut Core,
        name: &str,
        identity: Identity,
    ) -> Result<bool, String> {
        let account = match identity {
            Identity::Operator(_) => {
                self.withdraw(core, name, "an operator of that name has joined");
                return Ok(false);
            }
            _ if self.has(name) => {
                return Err(format!("someone called {} is already joining", quoted(name)));
            }
            Identity::Account(account) => Some(account),
            Identity::Guest | Identity::Bot => None,
        };
        check_unused(core, name)?;
        let Some(ticket) = core.world.consult_about_join(name, account) else { return Ok(false) };
        self.waiting.insert(ticket, (name.to_owned(), identity));
        self.tickets.insert(name_key(name), ticket);
        Ok(true)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.waiting.is_empty()
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        !self.is_empty() && self.tickets.contains_key(&name_key(name))
    }

    /// Turns away whoever waits under this name, and says whether anyone did.
    pub(crate) fn withdraw(&mut self, core: &mut Core, name: &str, reason: &str) -> bool {
        let Some(ticket) = self.tickets.remove(&name_key(name)) else { return false };
        core.world.withdraw(ticket);
        if let Some((name, _)) = self.waiting.remove(&ticket) {
            core.kernel
                .report(Report::TurnedAway { player: name.into(), reason: reason.to_owned() });
        }
        true
    }

    pub(super) fn decide(&mut self, ticket: Ticket, ruling: Result<(), String>) {
        self.decided.push((ticket, ruling));
    }

    /// The names that the guards have ruled on, each with who it is or why they are kept out.
    pub(crate) fn take_decided(&mut self) -> Vec<(String, Result<Identity, String>)> {
        let decided = self.decided.drain(..).filter_map(|(ticket, ruling)| {
            let (name, identity) = self.waiting.remove(&ticket)?;
            self.tickets.remove(&name_key(&name));
            Some((name, ruling.map(|()| identity)))
        });
        decided.collect()
    }
}
