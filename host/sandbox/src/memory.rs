//! The memory limit, over the sum of a guest's linear memories and tables.

use std::sync::Arc;

use wasmtime::ResourceLimiter;

use crate::{Meter, price};

/// Each instance, memory and table costs the host address space and time that no size accounts for.
const INSTANCES: usize = 128;
const MEMORIES: usize = 8;
const TABLES: usize = 64;
/// One instruction can write a whole table, and nothing can interrupt it.
const TABLE_ELEMENTS: usize = 100_000;

#[derive(Debug, thiserror::Error)]
#[error("it asked for more than its {megabytes} MiB of memory")]
pub(crate) struct OutOfMemory {
    megabytes: u64,
}

pub(crate) struct MemoryLimit {
    pub(crate) meter: Arc<Meter>,
}

impl MemoryLimit {
    fn grow(&self, bytes: usize) -> wasmtime::Result<bool> {
        let total = self.meter.memory_bytes().saturating_add(bytes as u64);
        if total > self.meter.memory_limit() {
            return Err(OutOfMemory { megabytes: self.meter.memory_limit() >> 20 }.into());
        }
        self.meter.set_memory_bytes(total);
        self.meter.charge(price::GROWTH);
        Ok(true)
    }
}

impl ResourceLimiter for MemoryLimit {
    fn memory_growing(
        &mut self,
        current: usize,
        desired: usize,
        maximum: Option<usize>,
    ) -> wasmtime::Result<bool> {
        // Past a maximum of the guest's own choosing, growth fails as WebAssembly says it does.
        match maximum.is_some_and(|maximum| desired > maximum && maximum < u32::MAX as usize) {
            true => Ok(false),
            false => self.grow(desired.saturating_sub(current)),
        }
    }

    fn table_growing(
        &mut self,
        current: usize,
        desired: usize,
        maximum: Option<usize>,
    ) -> wasmtime::Result<bool> {
        if desired > TABLE_ELEMENTS && maximum.is_none_or(|maximum| desired <= maximum) {
            wasmtime::bail!(
                "it asked for a table of more than {TABLE_ELEMENTS} elements; use fewer"
            );
        }
        let in_bytes = |elements: usize| elements.saturating_mul(size_of::<usize>());
        self.memory_growing(in_bytes(current), in_bytes(desired), maximum.map(in_bytes))
    }

    fn instances(&self) -> usize {
        INSTANCES
    }

    fn memories(&self) -> usize {
        MEMORIES
    }

    fn tables(&self) -> usize {
        TABLES
    }
}
