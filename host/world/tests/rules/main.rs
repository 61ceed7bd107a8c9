//! The world's rules, tested through its public verbs and with no WebAssembly.

mod actions;
mod command;
mod entities;
mod field;
mod grid_maps;
mod ground;
mod journal;
mod layers;
mod movement;
mod routes;
mod saves;
mod stage;
mod terrain;
mod walks;
