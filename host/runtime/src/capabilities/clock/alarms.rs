//! Alarms. They are entries that the host keeps in their mod's data, so they commit, save and roll
//! back with its storage. Each has two: one by its name, and one by when it is due.

use std::collections::BTreeMap;
use std::sync::{Arc, Weak};

use roost_world::ModId;

use crate::bindings::wit::{Error, clock, clock_events};
use crate::capabilities::call::{Call, Delivery, Loss, Recipient, Then};
use crate::capabilities::{Core, Ending, Game, Guest};
use crate::kernel::{Address, Entries, HalfId, Scope, price};

const BY_TIME: &str = "clock/due/";

fn by_name(name: &str) -> Address {
    (Scope::Shared, format!("clock/alarm/{name}").into())
}

fn by_time(name: &str, due: u64) -> Address {
    (Scope::Shared, format!("{BY_TIME}{due:020}/{name}").into())
}

fn due_at(entries: &Entries, name: &str) -> Option<u64> {
    let value = entries.by_address().get(&by_name(name))?;
    Some(u64::from_le_bytes((**value).try_into().ok()?))
}

fn earliest(entries: &Entries) -> Option<(&str, u64)> {
    let (due, name) =
        entries.keys(Scope::Shared, BY_TIME, None).next()?[BY_TIME.len()..].split_once('/')?;
    Some((name, due.parse().ok()?))
}

/// Does nothing if the alarm has been set for another time since.
fn remove(entries: &mut Entries, name: &str, due: u64) {
    if due_at(entries, name) == Some(due) {
        entries.delete(&by_name(name));
        entries.delete(&by_time(name, due));
    }
}

/// The mods that may have alarms, each with a sign of the [`Ring`] that waits for it, if one does.
#[derive(Default)]
pub(super) struct Alarms(BTreeMap<ModId, Weak<()>>);

impl Alarms {
    pub(super) fn watch(&mut self, module: ModId) {
        self.0.entry(module).or_default();
    }

    pub(super) fn post_all_due(&mut self, core: &mut Core) {
        self.0.retain(|&module, waiting| post_if_due(core, module, waiting));
    }
}

/// False if the mod need not be watched any more.
fn post_if_due(core: &mut Core, module: ModId, waiting: &mut Weak<()>) -> bool {
    if core.kernel.server(module).is_none() {
        return false;
    }
    match earliest(&core.kernel.committed(module).host_storage) {
        Some((_, due)) if due <= core.wall_time() && waiting.strong_count() == 0 => {
            let ring = Ring::default();
            *waiting = Arc::downgrade(&ring.sign);
            core.tell_server(module, None, ring)
        }
        Some(_) => true,
        None => core.kernel.is_in_a_transaction(module),
    }
}

/// Which alarm it is, is decided as it begins: an earlier call may have moved or cancelled one.
#[derive(Default)]
struct Ring {
    sign: Arc<()>,
    name: String,
    due: u64,
}

impl Call for Ring {
    fn handler(&self) -> &'static str {
        "on-alarm"
    }

    fn begin(&mut self, core: &mut Core, half: HalfId) -> bool {
        let first = earliest(&core.kernel.peek(half).host_storage);
        let Some((name, due)) = first.filter(|&(_, due)| due <= core.wall_time()) else {
            return false;
        };
        (self.name, self.due) = (name.to_owned(), due);
        remove(core.kernel.host_storage_mut(half), &self.name, due);
        true
    }

    fn price(&self) -> u64 {
        5 * price::STORAGE + price::TEXT
    }

    fn deliver<'a>(&mut self, to: Recipient<'a>) -> Delivery<'a> {
        let (name, due) = (self.name.clone(), self.due);
        to.ask(
            |api: &clock_events::Guest, store, ctx| api.call_on_alarm(store, ctx, name, due),
            |game, half, _| {
                let module = game.core.kernel.halves[half].module;
                let waiting = game.capabilities.clock.alarms.0.entry(module).or_default();
                post_if_due(&mut game.core, module, waiting);
            },
        )
    }

    /// A handler that returns an error has had its alarm.
    fn rewrite(&self) -> Option<Then> {
        let (name, due) = (self.name.clone(), self.due);
        Some(Box::new(move |game, half| {
            game.core.kernel.charge(3 * price::STORAGE);
            remove(game.core.kernel.host_storage_mut(half), &name, due);
        }))
    }

    /// So has one that traps, or the alarm would stop the mod at every start.
    fn lost(self: Box<Self>, game: &mut Game, half: HalfId, how: Loss) {
        if how == Loss::InFlight(Ending::Failed) {
            let module = game.core.kernel.halves[half].module;
            game.core
                .kernel
                .amend(module, |data| remove(&mut data.host_storage, &self.name, self.due));
        }
    }
}

impl clock::Host for Guest {
    fn now(&mut self) -> u64 {
        self.answer(|import| import.core().wall_time())
    }

    fn set_alarm(&mut self, name: String, at: u64) -> Result<(), Error> {
        self.change("clock.set-alarm", name.len(), |import| {
            import.check_key(&name)?;
            import.charge(6 * price::STORAGE);
            let entries = import.game.core.kernel.host_storage(import.half);
            let earlier = due_at(entries, &name);
            let new = [
                (by_name(&name), Arc::from(at.to_le_bytes())),
                (by_time(&name, at), Arc::from([])),
            ];
            let growth =
                new.iter().map(|(address, value)| entries.growth_with(address, value)).sum();
            import.check_quota(if earlier.is_some() { 0 } else { growth })?;

            let entries = import.game.core.kernel.host_storage_mut(import.half);
            earlier.into_iter().for_each(|due| remove(entries, &name, due));
            new.into_iter().for_each(|(address, value)| entries.set(address, value));
            import.game.capabilities.clock.alarms.watch(import.module);
            Ok(())
        })
    }

    fn cancel_alarm(&mut self, name: String) -> Result<(), Error> {
        self.change("clock.cancel-alarm", name.len(), |import| {
            import.check_key(&name)?;
            import.charge(4 * price::STORAGE);
            let kernel = &mut import.game.core.kernel;
            if let Some(due) = due_at(kernel.host_storage(import.half), &name) {
                remove(kernel.host_storage_mut(import.half), &name, due);
            }
            Ok(())
        })
    }

    fn alarm(&mut self, name: String) -> Option<u64> {
        self.answer(|import| {
            import.charge(price::STORAGE + price::bytes(name.len()));
            import.check_key(&name).ok()?;
            due_at(import.game.core.kernel.host_storage(import.half), &name)
        })
    }
}
