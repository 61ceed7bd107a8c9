//! The plain values that go into the world and come out of it. None of them holds any state.

mod action;
mod action_text;
mod caller;
mod components;
mod events;
mod field;
mod field_text;
mod guard;
mod ids;
mod message;
mod player;
mod recovery;
mod route;
mod settings;

pub use self::action::*;
pub use self::action_text::ParseError;
pub(crate) use self::action_text::split_verb;
pub use self::caller::*;
pub use self::components::*;
pub use self::events::*;
pub use self::field::*;
pub use self::field_text::FIELD_METHODS;
pub use self::guard::*;
pub use self::ids::*;
pub use self::message::*;
pub use self::player::*;
pub use self::recovery::*;
pub use self::route::*;
pub use self::settings::Settings;
