//! A trade that both sides confirm. Nothing moves until then, and then all of it in one transaction.
//!
//! An offer only grows, so a late "accept" can never get less than was on the screen.

use std::collections::BTreeMap;

use roost_sdk::menus::{Choice, Dismissal, Menu};
use roost_sdk::prelude::*;

use crate::Inventory;
use crate::inventory::Holder;
use crate::screens::account_of;
use crate::stock::{self, Items};

/// In each account's store: how many it has completed.
const TRADES: &str = "trades";
const KINDS_IN_AN_OFFER: usize = 8;

#[derive(Default)]
pub struct Trades {
    /// Whom each account has last asked.
    asked: BTreeMap<UserId, UserId>,
    open: BTreeMap<u64, [Side; 2]>,
    begun: u64,
    /// How many times a trade's menus have been opened.
    showings: u64,
}

struct Side {
    player: SessionId,
    holder: Holder,
    offer: Vec<Items>,
    accepts: bool,
    /// The one that they have on their screen.
    showing: u64,
}

/// The verb `trade`, which both must type.
pub fn ask(me: &mut Inventory, _: &Context, player: &Player, name: &str) -> Result {
    let (own, other) = (account_of(player.session())?, accounts::named(name)?);
    let Some(partner) = other.session.filter(|_| other.id != own) else {
        return player.decline(text!("trade-nobody"));
    };
    let trades = &mut me.trades;
    if trades.asked.get(&other.id) != Some(&own) {
        if trades.asked.insert(own, other.id) != Some(other.id) {
            partner.message(text!("trade-asked", name = player.name()))?;
        }
        return Ok(player.message(text!("trade-waiting", name = name))?);
    }
    trades.asked.remove(&other.id);
    let is_theirs = |side: &Side| side.player == partner || side.player == player.session();
    let earlier = trades.open.iter().filter(|(_, sides)| sides.iter().any(is_theirs));
    Vec::from_iter(earlier.map(|(&id, _)| id))
        .into_iter()
        .for_each(|id| trades.end(id, "trade-cancelled"));
    let side = |player, account: UserId| Side {
        player,
        holder: Holder::Account(account.into()),
        offer: Vec::new(),
        accepts: false,
        showing: 0,
    };
    trades.begun += 1;
    trades.open.insert(trades.begun, [side(player.session(), own), side(partner, other.id)]);
    trades.show(trades.begun)
}

impl Trades {
    /// A trade that only one side can see is no trade.
    fn show(&mut self, id: u64) -> Result {
        self.showings += 1;
        self.open.get_mut(&id).into_iter().flatten().for_each(|side| side.showing = self.showings);
        self.open_menus(id).inspect_err(|_| self.end(id, "trade-cancelled"))
    }

    fn dismissed(&mut self, id: u64, showing: u64, why: Dismissal) {
        let is_latest = self.open.get(&id).is_some_and(|sides| sides[0].showing == showing);
        if is_latest || why != Dismissal::Withdrawn {
            self.end(id, "trade-cancelled");
        }
    }

    fn open_menus(&self, id: u64) -> Result {
        let showing = self.showings;
        let Some([one, other]) = self.open.get(&id) else { return Ok(()) };
        for (place, (own, theirs)) in [(one, other), (other, one)].into_iter().enumerate() {
            let (player, name) = (own.player, theirs.player.name().unwrap_or_default());
            let state = if theirs.accepts { "trade-they-accept" } else { "trade-they-decide" };
            let mut choices = vec![
                Choice::new(text!("trade-accept"), None)
                    .detail(text!(state, name = &name))
                    .enabled(!own.accepts),
            ];
            for (message, side) in [("trade-you-give", own), ("trade-you-get", theirs)] {
                for items in &side.offer {
                    let line = text!(message, count = items.count, item = items.name_for(player)?);
                    choices.push(Choice::new(line, None).detail(&items.data).enabled(false));
                }
            }
            let mut spare = stock::contents(&own.holder)?;
            spare.dedup_by(|one, other| one.is_like(other));
            for items in spare {
                choices.push(Choice::new(
                    text!("trade-offer", item = items.name_for(player)?),
                    Some(items.times(1)),
                ));
            }
            let menu = Menu::choices(text!("trade-with", name = name), choices).on_dismissal(
                move |me: &mut Inventory, _, _, why| {
                    me.trades.dismissed(id, showing, why);
                    Ok(())
                },
            );
            menu.open(player, move |me: &mut Inventory, _, _, more| {
                me.trades.answer(id, place, more)
            })?;
        }
        Ok(())
    }

    /// `more` adds to that side's offer, and `None` accepts.
    fn answer(&mut self, id: u64, place: usize, more: Option<Items>) -> Result {
        let Some(sides) = self.open.get_mut(&id) else { return Ok(()) };
        match more {
            None => sides[place].accepts = true,
            Some(more) if sides[place].add(&more)? => {
                sides.iter_mut().for_each(|side| side.accepts = false)
            }
            Some(_) => sides[place].player.message(text!("trade-no-more"))?,
        }
        if !sides.iter().all(|side| side.accepts) {
            return self.show(id);
        }
        let swapped = swap(sides);
        self.end(id, if swapped.is_ok() { "trade-done" } else { "trade-failed" });
        swapped
    }

    fn end(&mut self, id: u64, message: &str) {
        for side in self.open.remove(&id).into_iter().flatten() {
            menus::close(side.player);
            // A line that cannot be sent must not undo the trade.
            _ = side.player.message(text!(message));
        }
    }
}

impl Side {
    /// False if they have no more of those, or the offer is as long as it can be.
    fn add(&mut self, more: &Items) -> Result<bool> {
        let held: u32 = stock::contents(&self.holder)?
            .iter()
            .filter(|it| it.is_like(more))
            .map(|it| it.count)
            .sum();
        let has_room = self.offer.len() < KINDS_IN_AN_OFFER;
        match self.offer.iter_mut().find(|it| it.is_like(more)) {
            Some(offered) if offered.count < held => offered.count += 1,
            None if held > 0 && has_room => self.offer.push(more.clone()),
            _ => return Ok(false),
        }
        Ok(true)
    }
}

/// Both give before either gets, so that two with no free slot can trade.
fn swap([one, other]: &[Side; 2]) -> Result {
    for side in [one, other] {
        side.offer.iter().try_for_each(|items| stock::take(&side.holder, items))?;
    }
    for (giver, taker) in [(one, other), (other, one)] {
        giver.offer.iter().try_for_each(|items| stock::put(&taker.holder, items))?;
        if let Holder::Account(account) = giver.holder {
            storage::account(account.into())
                .set(TRADES, &count(account.into())?.saturating_add(1))?;
        }
    }
    Ok(())
}

pub fn count(account: UserId) -> Result<u32> {
    Ok(storage::account(account).get(TRADES)?.unwrap_or(0))
}
