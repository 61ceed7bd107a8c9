//! Presses and touches. Each lends the handler its target, and gives standing over its player
//! unless a mod made them do it.

use roost_world::{Caller, ContactEdge, EntityId, Event, PhysicsObject};
use wasmtime::component::Resource;

use super::call::{Call, Delivery, Recipient, lent_player};
use super::{Capability, Core};
use crate::bindings::wit::server_api::{self, Guest as Api};
use crate::bindings::wit::{self, Vec3};
use crate::kernel::{HalfId, Lane, Tie};

#[derive(Default)]
pub(crate) struct Touch;

impl Capability for Touch {
    fn route(&mut self, core: &mut Core, event: &Event) -> bool {
        route(core, event, true)
    }

    fn half_starting(&mut self, core: &mut Core, half: HalfId, resumes: bool) {
        let half = &core.kernel.halves[half];
        if half.player.is_none() && !resumes {
            core.world.repeat_contacts(half.module);
        }
    }
}

/// Passes on a press or a touch that a mod made a player do.
pub(super) fn route_forced(core: &mut Core, event: &Event) {
    route(core, event, false);
}

fn route(core: &mut Core, event: &Event, gives_standing: bool) -> bool {
    match event {
        Event::Interact { to, player, target, point, distance } => {
            let (target, point) = (Target::new(target.entity), (*point).into());
            let call = Interact { target, point, distance: *distance, gives_standing };
            core.tell_server(*to, core.participant(player.session), call);
        }
        Event::Contact { to, target, other, other_entity, point, edge } => {
            let player = match other {
                PhysicsObject::Player(session) => core.participant(*session),
                _ => None,
            };
            let call = Contact {
                target: Target::new(target.entity),
                other: other.clone(),
                other_entity: *other_entity,
                point: (*point).into(),
                edge: *edge,
                gives_standing,
            };
            core.tell_server(*to, player, call);
        }
        _ => return false,
    }
    true
}

struct Target {
    entity: EntityId,
    /// The mod's own id for it as the call begins, or empty.
    id: String,
}

impl Target {
    fn new(entity: EntityId) -> Self {
        Self { entity, id: String::new() }
    }

    fn look_up_id(&mut self, core: &Core, half: HalfId) {
        let id = core.world.id_of(Caller::of(core.kernel.halves[half].module), self.entity);
        self.id = id.map(|id| id.to_string()).unwrap_or_default();
    }

    fn lend(&mut self, to: Recipient<'_>) -> server_api::TargetRef {
        let id = std::mem::take(&mut self.id);
        server_api::TargetRef { entity: to.target.map(Resource::new_borrow), id }
    }
}

struct Interact {
    target: Target,
    point: Vec3,
    distance: f32,
    gives_standing: bool,
}

impl Call for Interact {
    fn handler(&self) -> &'static str {
        "on-interact"
    }

    fn deliver<'a>(&mut self, to: Recipient<'a>) -> Delivery<'a> {
        let (target, point, distance) = (self.target.lend(to), self.point, self.distance);
        to.call(|api: &Api, store, ctx| {
            api.call_on_interact(store, ctx, lent_player(), target, point, distance)
        })
    }

    fn lane(&self) -> Lane {
        Lane::Interactions
    }

    fn target(&self) -> Option<EntityId> {
        Some(self.target.entity)
    }

    fn gives_standing(&self) -> bool {
        self.gives_standing
    }

    fn begin(&mut self, core: &mut Core, half: HalfId) -> bool {
        self.target.look_up_id(core, half);
        true
    }
}

struct Contact {
    target: Target,
    other: PhysicsObject,
    /// `None` is the map.
    other_entity: Option<EntityId>,
    point: Vec3,
    edge: ContactEdge,
    gives_standing: bool,
}

impl Call for Contact {
    fn handler(&self) -> &'static str {
        "on-contact"
    }

    fn deliver<'a>(&mut self, to: Recipient<'a>) -> Delivery<'a> {
        let (target, point) = (self.target.lend(to), self.point);
        let other = wit::PhysicsObject::from(self.other.clone());
        let edge = match self.edge {
            ContactEdge::Started => server_api::ContactEdge::Started,
            ContactEdge::Ended => server_api::ContactEdge::Ended,
        };
        to.call(|api: &Api, store, ctx| api.call_on_contact(store, ctx, target, other, point, edge))
    }

    fn lane(&self) -> Lane {
        Lane::Interactions
    }

    fn tie(&self) -> Tie {
        let pair = (self.target.entity.token(), self.other_entity.map(|other| other.token()));
        match self.edge {
            ContactEdge::Started => Tie::Opens(pair),
            ContactEdge::Ended => Tie::Closes(pair),
        }
    }

    fn target(&self) -> Option<EntityId> {
        Some(self.target.entity)
    }

    fn gives_standing(&self) -> bool {
        self.gives_standing
    }

    fn begin(&mut self, core: &mut Core, half: HalfId) -> bool {
        self.target.look_up_id(core, half);
        true
    }
}
