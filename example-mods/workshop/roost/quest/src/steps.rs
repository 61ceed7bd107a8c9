//! The steps, and how each is known to be done: by asking a service, whoever provides it.

use roost_sdk::prelude::*;

use crate::{calls, health, inventory, plots};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Step {
    Sword,
    Equip,
    Chest,
    Pet,
    Plot,
    Wolf,
    Trade,
}

impl Step {
    /// Those that this player can do on this server as it is now.
    pub fn offered(has_account: bool) -> Vec<Self> {
        let has_items = has_account && inventory::provider().is_some();
        let all = [
            (Self::Sword, has_items),
            (Self::Equip, has_items),
            (Self::Chest, has_items),
            (Self::Pet, calls::provider().is_some()),
            (Self::Plot, has_account && plots::provider().is_some()),
            (Self::Wolf, health::provider().is_some()),
            (Self::Trade, has_items),
        ];
        all.into_iter().filter_map(|(step, is_offered)| is_offered.then_some(step)).collect()
    }

    pub fn message(self) -> &'static str {
        match self {
            Self::Sword => "step-sword",
            Self::Equip => "step-equip",
            Self::Chest => "step-chest",
            Self::Pet => "step-pet",
            Self::Plot => "step-plot",
            Self::Wolf => "step-wolf",
            Self::Trade => "step-trade",
        }
    }

    /// A kill is not asked about, but heard of.
    pub fn is_done(self, player: SessionId, account: Option<UserId>) -> Result<bool> {
        Ok(match (self, account.map(Into::into)) {
            (Self::Pet, _) => calls::has_called(player.0)?,
            (Self::Wolf, _) | (_, None) => false,
            (Self::Sword, Some(account)) => {
                let items = inventory::contents(&inventory::Holder::Account(account))?;
                items.iter().any(|it| it.kind.ends_with("/sword"))
            }
            (Self::Equip, Some(account)) => inventory::equipped(account)?.is_some(),
            (Self::Chest, Some(account)) => {
                let chest =
                    inventory::Holder::Container(format!("roost:locker/{}", UserId::from(account)));
                !inventory::contents(&chest)?.is_empty()
            }
            (Self::Plot, Some(account)) => plots::count(account)? > 0,
            (Self::Trade, Some(account)) => inventory::trades(account)? > 0,
        })
    }
}

/// Those who have killed a beast since the event `heard`, which moves on.
pub fn slayers(heard: &mut u64) -> Result<Vec<SessionId>> {
    let events = health::events(*heard)?;
    *heard = events.last().map_or(*heard, |it| it.number);
    let slayer = |event: health::Event| match (event.subject, event.change) {
        (health::Subject::Thing(_), health::Change::Died(harm)) => match harm.source? {
            health::Subject::Player(player) => Some(SessionId(player)),
            health::Subject::Thing(_) => None,
        },
        _ => None,
    };
    Ok(events.into_iter().filter_map(slayer).collect())
}
