//! What mods, players and the operator can do: a folder for each capability.
//!
//! The folders hold imports, events, state, console lines and saved forms. The files beside them
//! are what all share: the [`Capability`] trait, a [`Call`] on its way to a guest, and an
//! [`Import`](import::Import) on its way back. `docs/architecture.md` says how to add one.

mod build;
mod call;
mod capability;
mod convert;
mod core;
mod exports;
mod game;
mod guest;
mod import;
mod refused;
mod serve;
mod traffic;

mod accounts;
mod actions;
mod audio;
mod chat;
pub(crate) mod clock;
mod command;
pub(crate) mod embedder;
mod entities;
mod field_cards;
mod guards;
mod help;
mod hud;
pub(crate) mod lifecycle;
mod log;
mod mail;
mod menus;
pub(crate) mod moderation;
mod overlay;
mod parameters;
mod personas;
pub(crate) mod players;
mod powers;
mod random;
mod recovery;
pub(crate) mod reload;
mod requests;
mod resolve;
pub(crate) mod roles;
mod routes;
mod saved_entities;
mod screens;
mod services;
mod settings;
mod signals;
mod spatial;
mod spawning;
pub(crate) mod storage;
mod texts;
mod timers;
mod touch;
pub(crate) mod zones;

pub(crate) use self::build::{Build, add_to_linker};
pub(crate) use self::call::Call;
pub(crate) use self::capability::{Capability, Ending};
pub(crate) use self::core::{Core, find_mod};
pub(crate) use self::game::Game;
pub use self::guest::Guest;
pub(crate) use self::refused::quoted;

/// Makes the struct, and the walk over its fields, from one list.
macro_rules! capabilities {
    ($($name:ident: $state:ty,)*) => {
        /// Every capability that has state or hooks. One that only answers imports needs no entry.
        #[derive(Default)]
        pub(crate) struct Capabilities {
            $(pub(crate) $name: $state,)*
        }

        impl Capabilities {
            /// Visits each in turn, until one gives an answer.
            #[inline]
            fn find<R>(&mut self, mut ask: impl FnMut(&mut dyn Capability) -> Option<R>) -> Option<R> {
                None$(.or_else(|| ask(&mut self.$name)))*
            }
        }
    };
}

// Hooks run in this order, which is also that of the console's help and the players'.
capabilities! {
    touch: touch::Touch,
    saved_entities: saved_entities::SavedEntities,
    lifecycle: lifecycle::Lifecycle,
    players: players::Arrivals,
    zones: zones::Zones,
    accounts: accounts::Accounts,
    menus: menus::Menus,
    parameters: parameters::Parameters,
    actions: actions::Actions,
    routes: routes::Routes,
    recovery: recovery::Recoveries,
    help: help::Help,
    hud: hud::Hud,
    screens: screens::Screens,
    personas: personas::Personas,
    entities: entities::Entities,
    field_cards: field_cards::FieldCards,
    chat: chat::Chat,
    command: command::Command,
    timers: timers::Timers,
    clock: clock::Clock,
    resolve: resolve::Names,
    signals: signals::Signals,
    requests: requests::Requests,
    audio: audio::Audio,
    overlay: overlay::Overlays,
    reload: reload::Reload,
    powers: powers::Powers,
    services: services::Services,
    guards: guards::Guards,
    roles: roles::Roles,
    moderation: moderation::Moderation,
    mail: mail::Mail,
    settings: settings::Settings,
    storage: storage::Edits,
}
