//! Items on the ground. A pile is an entry in storage. The thing that players see only stands for it:
//! it is not saved, and is spawned once its entry is committed.

use std::collections::{BTreeMap, BTreeSet};

use roost_sdk::actions::Deed;
use roost_sdk::prelude::*;

use crate::Inventory;
use crate::inventory::Holder;
use crate::stock::{self, Items};

const PILES: &str = "pile/";
/// Marks the piles that may have no thing yet.
const FRESH: &str = "fresh/";
/// Piles that one call spawns.
const BATCH: usize = 128;
const WORLD_METRES: f32 = 100_000.0;

#[derive(Serialize, Deserialize)]
struct Pile {
    items: Items,
    at: Vec3,
}

/// The piles that have a thing.
#[derive(Default, Serialize, Deserialize)]
pub struct Ground {
    by_thing: BTreeMap<Key, String>,
    shown: BTreeSet<String>,
}

pub fn start() -> Result {
    actions::on_completed(pick_up);
    time::every(seconds(0.25), |me: &mut Inventory, _| me.ground.show_fresh())?;
    script(async {
        for batch in storage::shared().keys(PILES).chunks(BATCH) {
            Inventory::with(|me| {
                batch.iter().try_for_each(|key| me.ground.show(&key[PILES.len()..]))
            })?;
            sleep(Ticks(1)).await?;
        }
        Ok(())
    });
    Ok(())
}

pub fn put_down(owner: &Holder, items: Items, at: Vec3) -> Result {
    if items.count == 0 || !at.is_finite() || at.abs().max_element() > WORLD_METRES {
        decline!("That needs some items, and a place in the world.");
    }
    stock::take(owner, &items)?;
    // Sessions with one seed draw the same numbers.
    let id = loop {
        let id = format!("{:016x}", random::bits());
        if storage::shared().get::<Pile>(&format!("{PILES}{id}"))?.is_none() {
            break id;
        }
    };
    storage::shared().set(&format!("{PILES}{id}"), &Pile { items, at })?;
    storage::shared().set(&format!("{FRESH}{id}"), &())
}

impl Ground {
    fn show_fresh(&mut self) -> Result {
        for entry in storage::shared().range::<()>(FRESH).take(BATCH).collect::<Vec<_>>() {
            let (key, ()) = entry?;
            self.show(&key[FRESH.len()..])?;
            storage::shared().delete(&key)?;
        }
        Ok(())
    }

    fn show(&mut self, id: &str) -> Result {
        if let Some(pile) = storage::shared().get::<Pile>(&format!("{PILES}{id}"))?
            && !self.shown.contains(id)
        {
            let thing = Entity::spawn("pile", pile.at, 0.0)?;
            self.by_thing.insert(thing.key()?, id.to_owned());
            self.shown.insert(id.to_owned());
            let name = pile.items.kind.rsplit('/').next().unwrap_or_default();
            thing.set_label(format!("{} {name}", pile.items.count))?;
        }
        Ok(())
    }
}

/// No one goes on carrying a pile. Its items go to whoever took it, or it returns to where it lay.
fn pick_up(me: &mut Inventory, _: &Context, deed: &Deed) -> Result {
    let taken = deed.item.filter(|_| deed.verb == "take");
    let Some((thing, id)) = taken.and_then(|thing| me.ground.by_thing.remove_entry(&thing)) else {
        return Ok(());
    };
    me.ground.shown.remove(&id);
    Entity::by_key(thing).map_or(Ok(()), Entity::despawn)?;
    let Some(player) = deed.actor.session else { return me.ground.show(&id) };
    match hand_over(&id, player) {
        Ok(items) => Ok(player.message(text!(
            "picked-up",
            count = items.count,
            item = items.name_for(player)?
        ))?),
        Err(why) => {
            me.ground.show(&id)?;
            Ok(player.tell(&why.to_string())?)
        }
    }
}

fn hand_over(id: &str, player: SessionId) -> Result<Items> {
    let key = format!("{PILES}{id}");
    let Pile { items, .. } = storage::shared().get(&key)?.context("that has gone")?;
    // This writes nothing unless it succeeds.
    stock::put(&Holder::Account(crate::screens::account_of(player)?.into()), &items)?;
    storage::shared().delete(&key)?;
    Ok(items)
}
