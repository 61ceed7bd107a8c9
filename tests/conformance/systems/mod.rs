//! `roost:ext@0.1.0`: the game systems that Roost adds.

mod actions;
mod chat;
mod clock;
mod command;
mod field;
mod field_device;
mod ground;
mod parts;
mod sdk;
mod things;
mod verbs;
