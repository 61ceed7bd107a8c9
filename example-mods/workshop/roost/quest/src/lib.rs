//! A newcomer's first steps. They can be done in any order, and one whose service has no provider is
//! left out, so the quest works with whichever of the town's mods are running.

mod steps;

use std::collections::{BTreeMap, BTreeSet};

use roost_sdk::hud::{Anchor, Element};
use roost_sdk::prelude::*;

use self::steps::Step;

use_service!("roost:std/economy@0.1.0");
use_service!("roost:std/health@0.1.0");
use_service!("roost:std/inventory@0.1.0");
use_service!("roost:claims/plots@0.1.0");
use_service!("roost:kennel/calls@0.1.0");

const REWARD: u64 = 5;
/// Players take turns, so that a full server costs no more than this one.
const CHECKED_AT_ONCE: usize = 8;
const DONE: &str = "done";

#[derive(Default, Serialize, Deserialize)]
struct Quest {
    newcomers: BTreeMap<SessionId, Newcomer>,
    last_checked: Option<SessionId>,
    /// The last of the health mod's events that has been read.
    heard: Option<u64>,
}

#[derive(Default, Serialize, Deserialize)]
struct Newcomer {
    account: Option<UserId>,
    /// A guest's. An account's steps are stored, in one transaction with their rewards.
    done: BTreeSet<Step>,
    has_slain: bool,
    is_hidden: bool,
}

impl ServerMod for Quest {
    fn start(&mut self) -> Result {
        verbs::pure("quest", "", |quest: &mut Self, _, player, _| {
            let newcomer = quest.newcomers.entry(player.session()).or_default();
            (newcomer.account, newcomer.is_hidden) = (player.user(), !newcomer.is_hidden);
            newcomer.review(player.session()).map(drop)
        })?;
        time::every(seconds(0.25), |quest: &mut Self, _| quest.check_some())?;
        Ok(())
    }

    fn on_join(&mut self, _: &Context, player: &Player) -> Result {
        let newcomer = Newcomer { account: player.user(), ..Newcomer::default() };
        self.newcomers.insert(player.session(), newcomer);
        Ok(())
    }

    fn on_leave(&mut self, _: &Context, player: &Player, _: LeaveReason) -> Result {
        self.newcomers.remove(&player.session());
        Ok(())
    }
}

impl Quest {
    fn check_some(&mut self) -> Result {
        if !self.newcomers.is_empty() && health::provider().is_some() {
            let heard = self.heard.insert(self.heard.map_or_else(health::latest, Ok)?);
            for player in steps::slayers(heard)? {
                self.newcomers.entry(player).and_modify(|it| it.has_slain = true);
            }
        }
        let waiting = self.newcomers.keys().copied().filter(|&it| Some(it) > self.last_checked);
        let due: Vec<_> = waiting.take(CHECKED_AT_ONCE).collect();
        self.last_checked = due.get(CHECKED_AT_ONCE - 1).copied();
        for player in due {
            if self.newcomers.get_mut(&player).map(|it| it.review(player)).transpose()?
                == Some(true)
            {
                self.newcomers.remove(&player);
            }
        }
        Ok(())
    }
}

impl Newcomer {
    /// Rewards what has been done and shows what is left. True if nothing is.
    fn review(&mut self, player: SessionId) -> Result<bool> {
        if let Some(account) = self.account {
            self.done = storage::account(account).get(DONE)?.unwrap_or_default();
        }
        let (offered, before) = (Step::offered(self.account.is_some()), self.done.len());
        for &step in &offered {
            // A provider that fails now may answer next time.
            let is_done = || {
                (step == Step::Wolf && self.has_slain)
                    || step.is_done(player, self.account).unwrap_or(false)
            };
            if !self.done.contains(&step) && is_done() {
                self.done.insert(step);
                self.reward(player)?;
            }
        }
        let left: Vec<_> = offered.iter().filter(|it| !self.done.contains(it)).collect();
        if left.is_empty() && self.done.len() > before {
            player.message(text!("finished"))?;
        }
        if left.is_empty() || self.is_hidden {
            hud::hide(player, "steps")?;
        } else {
            let title = text!("title", done = offered.len() - left.len(), all = offered.len());
            let lines = left
                .iter()
                .take(3)
                .map(|it| it.message())
                .chain(self.account.is_none().then_some("guest"));
            hud::show(
                player,
                "steps",
                Element::list(title, lines.map(|it| text!(it))).at(Anchor::Left),
            )?;
        }
        Ok(left.is_empty() && !offered.is_empty())
    }

    fn reward(&self, player: SessionId) -> Result {
        let mut praise = text!("done");
        if let Some(account) = self.account {
            storage::account(account).set(DONE, &self.done)?;
            let coins = economy::Money { amount: REWARD, currency: "coins".into() };
            let purse = economy::Holder::Account(account.into());
            if economy::provider().is_some()
                && economy::mint(&purse, &coins, "a first step").is_ok()
            {
                praise = text!("rewarded", coins = REWARD);
            }
            storage::try_commit()?;
        }
        Ok(player.message(praise)?)
    }
}

server_mod!(Quest);
