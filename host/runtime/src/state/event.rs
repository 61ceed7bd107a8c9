//! What waits in a mailbox, and what a finished call gives back.

use std::pin::Pin;
use std::sync::{Arc, OnceLock};

use roost_world::{EntityId, SessionId, VerbKind};
use uuid::Uuid;
use wasmtime::component::{Accessor, Instance};

use crate::sandbox::Guest;
use crate::sandbox::bindings::wit::{
    self, action_events, chat_events, client_api, command, server_api, thing_events,
};

/// The most items in one batched call, so that handing it over stays short.
const BATCH: usize = 1024;

/// What a lent player answers with, even after they have left.
#[derive(Debug)]
pub(crate) struct Participant {
    pub(crate) name: Arc<str>,
    pub(crate) session: SessionId,
    pub(crate) account: Option<Uuid>,
    /// Set on departure, to the persona that they last wore.
    pub(crate) last_profile: OnceLock<Option<Uuid>>,
}

/// What all mods that hear one event are told alike.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Stamp {
    pub(crate) id: Uuid,
    pub(crate) raised_at: u64,
    pub(crate) cause: Option<wit::Cause>,
}

pub(crate) struct Event {
    pub(crate) stamp: Stamp,
    /// The player whom the event is about.
    pub(crate) player: Option<Arc<Participant>>,
    pub(crate) call: Call,
}

pub(crate) type Answer = Result<Vec<u8>, wit::Error>;

/// The two sides of a touch. `other` is `None` for the map.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Touch {
    pub(crate) target: u64,
    pub(crate) other: Option<u64>,
}

pub(crate) enum Call {
    Init,
    Tick,
    Join,
    Leave {
        reason: server_api::LeaveReason,
        /// The last event about this player that was queued before they left.
        after: Option<u64>,
    },
    ProfileSwapped,
    Interact {
        target: EntityId,
        point: wit::Vec3,
        distance: f32,
    },
    Contact {
        touch: Touch,
        target: EntityId,
        other: wit::PhysicsObject,
        point: wit::Vec3,
        edge: server_api::ContactEdge,
    },
    Request {
        request: u32,
        payload: Vec<u8>,
        ticket: u64,
    },
    Signal {
        signal: u32,
        source: u32,
        payload: Arc<[u8]>,
    },
    Input {
        hook: u32,
        edge: client_api::InputEdge,
    },
    Lifecycle(Vec<thing_events::Lifecycle>),
    Timers(Vec<u64>),
    CardsReady(Vec<u64>),
    Held {
        thing: wit::Uuid,
        held: bool,
    },
    ProvideTargets {
        destination: command::Point,
    },
    Select {
        start: command::Point,
        end: command::Point,
    },
    Press {
        action: String,
        cursor: Option<command::Point>,
    },
    OrdersEnded {
        arrived: Vec<u64>,
        stuck: Vec<u64>,
    },
    ActionsEnded(Vec<action_events::Ended>),
    Step {
        action: u64,
        actor: wit::Uuid,
    },
    Verb {
        verb: String,
        arguments: String,
        by_player: bool,
        kind: VerbKind,
    },
    Completed(Vec<action_events::Deed>),
    Approve {
        action: u64,
        deed: Box<action_events::Deed>,
    },
    Heard(Vec<chat_events::Message>),
    HandOver,
    Restore(Vec<u8>),
    Resume,
    Custom(Arc<dyn CustomEvent>),
}

/// An event of an embedder's own interface.
pub(crate) trait CustomEvent: Send + Sync {
    fn handler(&self) -> &'static str;

    fn deliver<'a>(
        &'a self,
        store: &'a Accessor<Guest>,
        instance: Instance,
    ) -> Pin<Box<dyn Future<Output = wasmtime::Result<()>> + Send + 'a>>;
}

/// A call that has left the mailbox for the guest.
pub(crate) struct Dispatch {
    pub(crate) context: wit::Context,
    pub(crate) call: Call,
    pub(crate) dt: f32,
    pub(crate) target: Option<EntityId>,
    /// The mod's own id for the target, or empty.
    pub(crate) target_id: String,
}

pub(crate) enum Reply {
    Nothing,
    Answer(Answer),
    Units(Vec<u64>),
    Verdict(Result<(), String>),
    State(Option<Vec<u8>>),
}

impl Call {
    /// The export's name, as a mod's author knows it.
    pub(crate) fn handler(&self) -> &'static str {
        match self {
            Self::Init => "init",
            Self::Tick => "on-tick",
            Self::Join => "on-join",
            Self::Leave { .. } => "on-leave",
            Self::ProfileSwapped => "on-profile-swapped",
            Self::Interact { .. } => "on-interact",
            Self::Contact { .. } => "on-contact",
            Self::Request { .. } => "on-request",
            Self::Signal { .. } => "on-signal",
            Self::Input { .. } => "on-input",
            Self::Lifecycle(_) => "on-lifecycle",
            Self::Timers(_) => "on-timers",
            Self::CardsReady(_) => "on-cards-ready",
            Self::Held { .. } => "on-held",
            Self::ProvideTargets { .. } => "provide-targets",
            Self::Select { .. } => "on-select",
            Self::Press { .. } => "on-press",
            Self::OrdersEnded { .. } => "on-orders-ended",
            Self::ActionsEnded(_) => "on-actions-ended",
            Self::Step { .. } => "on-step",
            Self::Verb { .. } => "on-verb",
            Self::Completed(_) => "on-completed",
            Self::Approve { .. } => "approve",
            Self::Heard(_) => "on-heard",
            Self::HandOver => "hand-over",
            Self::Restore(_) => "restore",
            Self::Resume => "resume",
            Self::Custom(event) => event.handler(),
        }
    }

    /// How many things it reports.
    pub(crate) fn items(&self) -> usize {
        match self {
            Self::Lifecycle(items) => items.len(),
            Self::Timers(items) | Self::CardsReady(items) => items.len(),
            Self::OrdersEnded { arrived, stuck } => arrived.len() + stuck.len(),
            Self::ActionsEnded(items) => items.len(),
            Self::Completed(items) => items.len(),
            Self::Heard(messages) => messages.iter().map(|heard| heard.listeners.len()).sum(),
            _ => 1,
        }
    }

    /// Moves `next`'s items into this batch if it is of the same kind and has room.
    pub(super) fn absorb(&mut self, next: &mut Self) -> bool {
        fn append<T>(batch: &mut Vec<T>, more: &mut Vec<T>) -> bool {
            let fits = batch.len() + more.len() <= BATCH;
            if fits {
                batch.append(more);
            }
            fits
        }
        match (self, next) {
            (Self::Lifecycle(batch), Self::Lifecycle(more)) => append(batch, more),
            (Self::Timers(batch), Self::Timers(more))
            | (Self::CardsReady(batch), Self::CardsReady(more)) => append(batch, more),
            (Self::ActionsEnded(batch), Self::ActionsEnded(more)) => append(batch, more),
            (Self::Completed(batch), Self::Completed(more)) => append(batch, more),
            (Self::Heard(batch), Self::Heard(more)) => append(batch, more),
            _ => false,
        }
    }
}
