//! Roost's simulation. It knows nothing of WebAssembly, files, threads or the clock.
//!
//! A [`World`] is built from a [`Catalog`] and driven a tick at a time. Each verb takes its
//! [`Caller`], checks reach, values and quotas, and either does all of its job or returns a
//! [`Refusal`]. What happens is reported as [`Event`]s.
//!
//! ```
//! use roost_world::{Caller, Catalog, Identity, Limits, Settings, World};
//!
//! let mut world = World::new(Catalog::default(), Limits::default(), Settings::default());
//! let ada = world.join("ada", Identity::Guest);
//! for _ in 0..128 {
//!     world.begin_tick();
//!     world.step();
//! }
//! let body = world.body_of(ada.session)?;
//! assert_eq!(world.pose(Caller::OPERATOR, body)?.position.y, 0.9);
//! # Ok::<(), roost_world::Refusal>(())
//! ```

mod action;
mod audit;
mod catalog;
mod chat;
mod clearing;
mod command;
mod entity;
mod events;
mod field;
mod journal;
mod limits;
mod physics;
mod players;
mod random;
mod refusal;
mod snapshot;
mod spelling;
mod timers;
mod values;
mod view;
mod world;

pub use action::{
    Action, ActionId, Asker, Deed, Failure, Frame, LineError, ModVerb, Outcome, ParseError, Party,
    Submitted, Target, Task, Verb, VerbKind,
};
pub use catalog::*;
pub use chat::{Loudness, Message, PUBLIC_CHANNEL};
pub use clearing::Clearing;
pub use command::UnitId;
pub use entity::{Caller, DEFAULT_SPEED, EntityId, Key, Label, Pose, Transform, Value, Who};
pub use events::{ContactEdge, Event, Lifecycle, PhysicsObject, Subject};
pub use field::{
    CardId, FIELD_METHODS, FieldAction, FieldError, FieldEvent, FieldState, FieldTarget, Load,
    Loss, Offset, Scanned,
};
pub use glam::{Quat, Vec2, Vec3};
pub use journal::SavedChange;
pub use limits::{Limits, WORLD_EXTENT};
pub use physics::{RayHit, Sensed};
pub use players::{Identity, Persona, Player, Roster, SessionId, UseMiss};
pub use random::Random;
pub use refusal::{Refusal, RefusalKind};
pub use snapshot::{ModSnapshot, SavedEntity, Snapshot};
pub use spelling::{composed, name_key};
pub use timers::TimerId;
pub use uuid::Uuid;
pub use values::yaw_of;
pub use view::{Changes, EntityView};
pub use world::{Settings, Usage, World};
