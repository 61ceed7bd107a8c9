//! What a careless or hostile guest cannot do to the host or to other mods.

mod cache;
mod determinism;
mod files;
mod handles;
mod hostile;
mod wasi;
