//! Kinds of item, and who holds which.

use roost_sdk::prelude::*;
use roost_sdk::storage::Store;

use crate::inventory::{Holder, Kind, Stack};

pub const ACCOUNT_SLOTS: usize = 24;
const MOST_SLOTS: u32 = 32;
const LARGEST_STACK: u32 = 1_000_000;
const DATA_BYTES: usize = 256;
/// Kinds, and containers, of one mod. All mods' share this mod's storage.
const KINDS_PER_MOD: u32 = 4096;
const CONTAINERS_PER_MOD: u32 = 16_384;

/// A [`Stack`] as it is stored.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Items {
    pub kind: String,
    pub count: u32,
    pub data: String,
}

#[derive(Serialize, Deserialize)]
pub struct Rules {
    stack_size: u32,
    pub damage: u32,
}

impl From<Stack> for Items {
    fn from(Stack { kind, count, data }: Stack) -> Self {
        Self { kind, count, data }
    }
}

impl From<Items> for Stack {
    fn from(Items { kind, count, data }: Items) -> Self {
        Self { kind, count, data }
    }
}

impl Items {
    pub fn is_like(&self, other: &Self) -> bool {
        self.kind == other.kind && self.data == other.data
    }

    pub fn times(&self, count: u32) -> Self {
        Self { count, ..self.clone() }
    }

    /// The kind's name, in a player's language.
    pub fn name_for(&self, player: SessionId) -> Result<String> {
        let name = player.render(text!(self.kind.replacen('/', "/item-", 1)));
        // This zone may not have the mod that declared it.
        Ok(name.unwrap_or_else(|_| self.kind.rsplit('/').next().unwrap_or_default().to_owned()))
    }
}

/// Stores a kind or a container of `owner`, who may have `most` of that sort, and answers with its id.
fn register(
    sort: &str,
    owner: &str,
    name: &str,
    most: u32,
    value: &impl Serialize,
) -> Result<String> {
    let longest = if sort == "kind" { 32 } else { 64 };
    let is_allowed = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-';
    if !(1..=longest).contains(&name.len()) || !name.chars().all(is_allowed) {
        decline!(
            "That is no name for a {sort}: use up to {longest} lowercase letters, digits and `-`."
        );
    }
    let (store, key, tally) =
        (storage::shared(), format!("{sort}/{owner}/{name}"), format!("count/{sort}/{owner}"));
    if store.get::<serde::de::IgnoredAny>(&key)?.is_none() {
        let count: u32 = store.get(&tally)?.unwrap_or(0);
        if count >= most {
            decline!("A mod may have {most} {sort}s.");
        }
        store.set(&tally, &(count + 1))?;
    }
    store.set(&key, value)?;
    Ok(format!("{owner}/{name}"))
}

pub fn declare(owner: &str, &Kind { ref name, stack_size, damage }: &Kind) -> Result {
    if !(1..=LARGEST_STACK).contains(&stack_size) {
        decline!("A stack holds from 1 to {LARGEST_STACK} items.");
    }
    register("kind", owner, name, KINDS_PER_MOD, &Rules { stack_size, damage }).map(drop)
}

pub fn make_container(owner: &str, name: &str, slots: u32) -> Result<Holder> {
    if !(1..=MOST_SLOTS).contains(&slots) {
        decline!("A container has from 1 to {MOST_SLOTS} slots.");
    }
    register("container", owner, name, CONTAINERS_PER_MOD, &slots).map(Holder::Container)
}

/// A kind is declared in one zone, and its items go to others. So each account keeps the rules of what it
/// is given, and leaves them in the zone where it parts with some.
pub fn rules(kind: &str, holder: &Holder) -> Result<Rules> {
    let brought = format!("brought/{kind}");
    let places = [
        (storage::shared(), &format!("kind/{kind}")),
        (place_of(holder).0, &brought),
        (storage::shared(), &brought),
    ];
    match places.iter().find_map(|(store, key)| store.get(key).transpose()) {
        Some(rules) => rules,
        None => decline!("There is no such kind of item."),
    }
}

pub fn slots(holder: &Holder) -> Result<usize> {
    let slots = match holder {
        Holder::Account(id) => accounts::get((*id).into()).map(|_| ACCOUNT_SLOTS),
        Holder::Container(id) => storage::shared().get(&format!("container/{id}"))?,
    };
    let Some(slots) = slots else { decline!("There is no such account or container.") };
    Ok(slots)
}

fn place_of(holder: &Holder) -> (Store, String) {
    match holder {
        Holder::Account(id) => (storage::account((*id).into()), "stacks".to_owned()),
        Holder::Container(id) => (storage::shared(), format!("stacks/{id}")),
    }
}

pub fn contents(holder: &Holder) -> Result<Vec<Items>> {
    let (store, key) = place_of(holder);
    Ok(store.get(&key)?.unwrap_or_default())
}

fn keep(holder: &Holder, stacks: &[Items]) -> Result {
    let (store, key) = place_of(holder);
    if stacks.is_empty() { Ok(store.delete(&key)?) } else { store.set(&key, stacks) }
}

/// Fills the stacks that are there, and then empty slots.
pub fn put(holder: &Holder, items: &Items) -> Result {
    if items.data.len() > DATA_BYTES {
        decline!("An item's data holds {DATA_BYTES} bytes at most.");
    }
    let (rules, slots) = (rules(&items.kind, holder)?, slots(holder)?);
    if let Holder::Account(id) = holder {
        storage::account((*id).into()).set(&format!("brought/{}", items.kind), &rules)?;
    }
    let size = rules.stack_size;
    let (mut stacks, mut left) = (contents(holder)?, items.count);
    for stack in stacks.iter_mut().filter(|stack| stack.is_like(items)) {
        let added = left.min(size.saturating_sub(stack.count));
        (stack.count, left) = (stack.count + added, left - added);
    }
    while left > 0 {
        if stacks.len() >= slots {
            decline!("There is no room for that.");
        }
        stacks.push(items.times(left.min(size)));
        left -= left.min(size);
    }
    keep(holder, &stacks)
}

pub fn take(holder: &Holder, items: &Items) -> Result {
    let (mut stacks, mut left) = (contents(holder)?, items.count);
    for stack in stacks.iter_mut().rev().filter(|stack| stack.is_like(items)) {
        let taken = left.min(stack.count);
        (stack.count, left) = (stack.count - taken, left - taken);
    }
    if left > 0 {
        decline!("There are only {} of those.", items.count - left);
    }
    if storage::shared().get::<Rules>(&format!("kind/{}", items.kind))?.is_none() {
        storage::shared().set(&format!("brought/{}", items.kind), &rules(&items.kind, holder)?)?;
    }
    stacks.retain(|stack| stack.count > 0);
    keep(holder, &stacks)
}

pub fn transfer(from: &Holder, to: &Holder, items: &Items) -> Result {
    take(from, items)?;
    put(to, items)
}

pub fn equip(account: UserId, item: Option<&Items>) -> Result {
    storage::account(account).set("equipped", &item.map(|item| item.times(1)))
}

/// What they chose, for as long as they have one.
pub fn equipped(account: UserId) -> Result<Option<Items>> {
    let chosen: Option<Items> = storage::account(account).get("equipped")?.flatten();
    let held = contents(&Holder::Account(account.into()))?;
    Ok(chosen.filter(|chosen| held.iter().any(|stack| stack.is_like(chosen))))
}
