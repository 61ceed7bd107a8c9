//! What a careless or hostile guest cannot do to the host or to other mods.

mod cache;
mod determinism;
mod files;
mod floods;
mod handles;
mod hostile;
mod room;
mod wasi;
