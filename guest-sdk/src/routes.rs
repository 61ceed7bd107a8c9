//! Ways round obstacles.
//!
//! A mobile walks one with [`Action::Goto`](crate::actions::Action::Goto) or
//! [`Action::Chase`](crate::actions::Action::Chase). Units take one with [`move_to`], and [`find`] only
//! asks for one.
//!
//! ```no_run
//! # use roost_sdk::prelude::*;
//! # async fn far(from: Vec3, to: Vec3) -> Result {
//! match routes::find(from, to, routes::Size::PLAYER).await {
//!     Ok(route) => info!("it is {} m to walk", route.length()),
//!     Err(why) => info!("{why}"),
//! }
//! # Ok(()) }
//! ```

use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::bindings::ext::routes as wit;
use crate::bindings::host::types::Context as WitContext;
use crate::bindings::server::exports::roost::ext::route_events as events;
use crate::command::Unit;
use crate::server::{Exports, serve};
use crate::wait::{Wait, Waiters};
use crate::{Point, Refusal};

/// Where a route should end. A [`Vec3`] means the floor at or just under that position, and a [`Point`]
/// whichever floor there is nearest to walk to.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Destination(Point, Option<f32>);

impl From<Point> for Destination {
    fn from(point: Point) -> Self {
        Self(point, None)
    }
}

impl From<Vec3> for Destination {
    fn from(position: Vec3) -> Self {
        Self(position.into(), Some(position.y))
    }
}

impl Destination {
    pub(crate) fn to_wit(self) -> wit::Destination {
        wit::Destination { x: self.0.x, y: self.1, z: self.0.z }
    }
}

/// The upright cylinder that a route must have room for, in metres.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Size {
    /// At most 4.
    pub radius: f32,
    /// From the feet up.
    pub height: f32,
}

impl Size {
    /// That of a player's body.
    pub const PLAYER: Self = Self { radius: 0.4, height: 1.8 };
}

/// A way that was clear when it was found.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Route {
    /// On the floor: the start, each bend, and the end.
    pub points: Vec<Vec3>,
}

impl Route {
    /// In metres, from point to point.
    pub fn length(&self) -> f32 {
        self.points.windows(2).map(|leg| leg[0].distance(leg[1])).sum()
    }
}

/// Why there is no route.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum NoRoute {
    /// No search was made.
    #[error(transparent)]
    Refused(#[from] Refusal),
    /// Nothing leads there, or there is no room to stand at one end.
    #[error("no way there")]
    NoWay,
    /// It is past the server's `route_range`, or the search grew too large.
    #[error("too far to find a way")]
    TooFar,
    /// The radius is over 4 m.
    #[error("too wide for routes")]
    TooWide,
}

thread_local! {
    static WAITERS: Waiters<Result<Route, NoRoute>> = const { Waiters::new() };
}

/// Asks for a route from a script, and waits. That takes a tick, or more for a long or hopeless one.
pub async fn find(from: Vec3, to: impl Into<Destination>, size: Size) -> Result<Route, NoRoute> {
    let size = wit::Size { radius: size.radius, height: size.height };
    let request = wit::find(from.into(), to.into().to_wit(), size).map_err(Refusal::from)?;
    Wait::new(&WAITERS, request).await
}

/// As [`command::move_to`](crate::command::move_to), round obstacles and each to a spot of its own near
/// the destination. A unit that has no way there is reported as stuck.
pub fn move_to(units: &[Unit], to: impl Into<Destination>) -> Result<Vec<Unit>, Refusal> {
    let units: Vec<_> = units.iter().map(|unit| unit.0).collect();
    Ok(wit::move_to(&units, to.into().to_wit())?.into_iter().map(Unit).collect())
}

/// Whether the clicks of [`bind_move_action`](crate::command::bind_move_action) give such orders.
/// Call it in `start`, as a reload forgets it.
pub fn route_clicks(routed: bool) {
    wit::route_clicks(routed);
}

impl<M> events::Guest for Exports<M> {
    fn on_found(_: WitContext, found: Vec<events::Found>) {
        serve(|| {
            for events::Found { request, route } in found {
                let route = match route {
                    Ok(points) => {
                        Ok(Route { points: points.into_iter().map(Vec3::from).collect() })
                    }
                    Err(events::NoRoute::NoWay) => Err(NoRoute::NoWay),
                    Err(events::NoRoute::TooFar) => Err(NoRoute::TooFar),
                    Err(events::NoRoute::TooWide) => Err(NoRoute::TooWide),
                };
                WAITERS.with(|waiters| waiters.resolve(request, &route));
            }
        });
    }
}
