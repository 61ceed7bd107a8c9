//! A player's own items, and a container beside them. A menu may be stale by the time that it is
//! answered, so each choice names its items and not their slot.

use roost_sdk::menus::{Choice, Menu};
use roost_sdk::prelude::*;

use crate::inventory::Holder;
use crate::stock::{self, Items};
use crate::{Inventory, ground};

const COLUMNS: usize = 6;

#[derive(Clone, Copy)]
enum Deed {
    Equip,
    Unequip,
    Drop(u32),
    Back,
}

pub fn account_of(player: SessionId) -> Result<UserId> {
    let Some(account) = accounts::of_session(player) else {
        decline!("{}", player.render(text!("no-account"))?)
    };
    Ok(account.id)
}

/// One for each slot, in whole rows.
fn slots<T>(
    player: SessionId,
    holder: &Holder,
    value: impl Fn(Items) -> T,
) -> Result<Vec<Choice<T>>> {
    let slot = |items: Items| {
        let (name, count) = (items.name_for(player)?, format!("×{}", items.count));
        Ok(Choice::new(name, value(items)).detail(count))
    };
    let mut slots = stock::contents(holder)?.into_iter().map(slot).collect::<Result<Vec<_>>>()?;
    slots.resize_with(
        slots.len().max(stock::slots(holder)?).next_multiple_of(COLUMNS),
        Choice::empty,
    );
    Ok(slots)
}

pub fn show_own(player: &Player) -> Result {
    let session = player.session();
    let slots = slots(session, &Holder::Account(account_of(session)?.into()), |items| items)?;
    let menu = Menu::grid(text!("inventory"), COLUMNS as u8, slots);
    Ok(menu.open(session, |_: &mut Inventory, _, player, items| show_stack(player, items))?)
}

fn show_stack(player: &Player, items: Items) -> Result {
    let account = player.account()?;
    let choices = [
        match stock::equipped(account)?.is_some_and(|it| it.is_like(&items)) {
            true => Choice::new(text!("unequip"), Deed::Unequip),
            false => Choice::new(text!("equip"), Deed::Equip),
        },
        Choice::new(text!("drop-one"), Deed::Drop(1)),
        Choice::new(text!("drop-all"), Deed::Drop(items.count)),
        Choice::new(text!("back"), Deed::Back),
    ];
    let menu = Menu::choices(items.name_for(player.session())?, choices);
    Ok(menu.open(player.session(), move |_: &mut Inventory, _, player, deed| {
        match deed {
            Deed::Equip => stock::equip(account, Some(&items))?,
            Deed::Unequip => stock::equip(account, None)?,
            Deed::Drop(count) => ground::put_down(
                &Holder::Account(account.into()),
                items.times(count),
                player.body()?.position()?,
            )?,
            Deed::Back => {}
        }
        show_own(player)
    })?)
}

pub fn show_container(player: SessionId, container: String, near: Entity) -> Result {
    let (own, theirs) =
        (Holder::Account(account_of(player)?.into()), Holder::Container(container.clone()));
    let mut all = slots(player, &theirs, |items| (true, items))?;
    let title = text!("container", rows = all.len() / COLUMNS);
    all.extend(slots(player, &own, |items| (false, items))?);
    let menu = Menu::grid(title, COLUMNS as u8, all).near(&near);
    Ok(menu.open(player, move |_: &mut Inventory, _, _, (takes, items)| {
        let (from, to) = if takes { (&theirs, &own) } else { (&own, &theirs) };
        stock::transfer(from, to, &items)?;
        show_container(player, container, near)
    })?)
}
