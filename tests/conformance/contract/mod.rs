//! `ironlark:host@0.1.0`: what a host does beyond the signatures.

mod audio;
mod client;
mod components;
mod entities;
mod events;
mod failure;
mod gamemode;
mod lifecycle;
mod ownership;
mod players;
mod queues;
mod requests;
mod resolve;
mod signals;
mod spatial;
mod standing;
mod stranger;
mod touch;
