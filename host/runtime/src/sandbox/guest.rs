//! What a half's store holds.

use std::sync::Arc;

use roost_world::{CardId, EntityId, ModId};
use slab::Slab;
use wasmtime::component::{Resource, ResourceTable};
use wasmtime::{Engine, Store};
use wasmtime_wasi::WasiCtx;

use super::bindings::wit;
use super::memory::MemoryLimit;
use super::{Meter, meter, wasi};
use crate::state::{HalfId, SharedGame};

/// Bytes that one call may pass to the host. Beyond this wasmtime traps, so it stays well above
/// every limit that should give a refusal.
const TRANSFER_BYTES: usize = 16 << 20;
/// Streams and alarms, and tasks and waitables, that one half may have open.
const OPEN_RESOURCES: usize = 4096;
/// Room for a guest to burn fuel for centuries. Slices, not this, are what stop it.
const TANK: u64 = u64::MAX / 2;

/// The data in the store of one running half, which an embedder's own imports receive.
pub struct Guest {
    pub(crate) game: SharedGame,
    pub(crate) half: HalfId,
    pub(crate) module: ModId,
    pub(crate) meter: Arc<Meter>,
    pub(crate) handles: Handles,
    name: Arc<str>,
    pub(super) fuel_level: u64,
    /// The fuel spent at the last sample, in a session that is being profiled.
    pub(super) sampled_at: Option<u64>,
    pub(super) wasi: WasiCtx,
    pub(super) wasi_table: ResourceTable,
    memory: MemoryLimit,
}

impl Guest {
    /// The id of the mod that is calling, as `author:mod`.
    pub fn mod_id(&self) -> &str {
        &self.name
    }

    /// Takes from the mod's fuel what so many nanoseconds of the host's work are worth. Give an
    /// estimate, never a reading of the clock, or the session will not replay.
    pub fn charge(&self, nanoseconds: u64) {
        self.meter.charge_import(nanoseconds);
    }

    /// False while the mod must not change anything: in a pure verb, and during a reload.
    pub fn may_change_world(&self) -> bool {
        self.game.lock().seats[self.half].frozen().is_none()
    }

    pub(super) fn store(
        engine: &Engine,
        shared: &SharedGame,
        half: HalfId,
        meter: &Arc<Meter>,
    ) -> wasmtime::Result<Store<Self>> {
        let mut game = shared.lock();
        let module = game.seats[half].module;
        let seed = game.entropy.next_u64();
        let mut wasi_table = ResourceTable::new();
        wasi_table.set_max_capacity(OPEN_RESOURCES);
        let guest = Self {
            game: shared.clone(),
            half,
            module,
            meter: meter.clone(),
            handles: Handles { limit: game.limits.handles, ..Handles::default() },
            name: game.mod_name(module).clone(),
            fuel_level: TANK,
            sampled_at: game.profile.as_ref().map(|_| 0),
            wasi: wasi::context(shared, half, meter, seed),
            wasi_table,
            memory: MemoryLimit { megabytes: game.limits.memory_mb, meter: meter.clone() },
        };
        let mut store = Store::new(engine, guest);
        store.limiter(|guest| &mut guest.memory);
        store.set_fuel(TANK)?;
        store.fuel_async_yield_interval(Some(meter::SLICE))?;
        store.call_hook(meter::on_crossing);
        store.set_hostcall_fuel(TRANSFER_BYTES);
        store.set_max_component_handles(game.limits.handles.saturating_add(2 * OPEN_RESOURCES));
        if let Some(tasks) = store.concurrent_resource_table() {
            tasks.set_max_capacity(OPEN_RESOURCES);
        }
        Ok(store)
    }
}

/// What the guest's resources stand for. Wasmtime checks each handle that a guest passes against a
/// table of its own, so a forged or dropped one traps before it gets here.
#[derive(Default)]
pub(crate) struct Handles {
    entities: Slab<EntityId>,
    cards: Slab<CardId>,
    limit: usize,
}

impl Handles {
    /// How many more the guest may hold.
    pub(crate) fn room(&self) -> usize {
        self.limit.saturating_sub(self.count())
    }

    pub(crate) fn count(&self) -> usize {
        self.entities.len() + self.cards.len()
    }

    pub(crate) fn give(&mut self, entity: EntityId) -> Resource<wit::entity::Handle> {
        Resource::new_own(self.entities.insert(entity) as u32)
    }

    pub(crate) fn entity(&self, handle: &Resource<wit::entity::Handle>) -> EntityId {
        self.entities[handle.rep() as usize]
    }

    pub(crate) fn take(&mut self, handle: &Resource<wit::entity::Handle>) -> EntityId {
        self.entities.remove(handle.rep() as usize)
    }

    pub(crate) fn give_card(&mut self, card: CardId) -> Resource<wit::field_card::Card> {
        Resource::new_own(self.cards.insert(card) as u32)
    }

    pub(crate) fn card(&self, handle: &Resource<wit::field_card::Card>) -> CardId {
        self.cards[handle.rep() as usize]
    }

    pub(crate) fn take_card(&mut self, handle: &Resource<wit::field_card::Card>) -> CardId {
        self.cards.remove(handle.rep() as usize)
    }
}
