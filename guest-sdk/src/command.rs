//! Click-to-move orders, as in a strategy game. The host moves the units each tick.
//!
//! ```no_run
//! # use roost_sdk::prelude::*;
//! # #[derive(Default, Serialize, Deserialize)]
//! # struct Army { units: Vec<Unit> }
//! impl ServerMod for Army {
//!     fn start(&mut self) -> Result {
//!         command::bind_action("order", &["mouse:right"])?;
//!         command::bind_move_action("order")?;
//!         command::bind_target_provider(|army: &mut Self, _, _| Ok(army.units.clone()));
//!         Ok(())
//!     }
//! }
//! ```

use std::cell::RefCell;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use crate::bindings::ext::command;
use crate::time::{self, Ticks};
use crate::wait::{Wait, Waiters};
use crate::{Context, Entity, Player, Point, Refusal, Result, ServerMod, server, state};

/// An entity that takes move orders. It is never reused, and outlasts a reload.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Unit(pub(crate) u64);

/// What a unit has been told to do.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Order {
    /// Go to this point.
    Move(Point),
}

/// Why a unit did not arrive.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum OrderError {
    /// The order was never given.
    #[error(transparent)]
    Refused(#[from] Refusal),
    /// It made no progress for a second, or its order was routed and there is no way.
    #[error("the unit is stuck")]
    Stuck,
    /// The order was cancelled, or the unit is gone.
    #[error("the unit has no order")]
    Cancelled,
}

/// The orders that ended on one tick.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct OrdersEnded {
    /// The units that reached their targets.
    pub arrived: Vec<Unit>,
    /// The mobiles that made no progress for a second, and routed units that have no way.
    pub stuck: Vec<Unit>,
}

/// A box that a player dragged over the ground.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Selection {
    /// The corner where the drag began.
    pub start: Point,
    /// The opposite corner.
    pub end: Point,
}

impl Selection {
    /// Whether `point` lies in the box or on its edge.
    pub fn contains(&self, point: impl Into<Point>) -> bool {
        let point = point.into();
        let between = |it: f32, a: f32, b: f32| a.min(b) <= it && it <= a.max(b);
        between(point.x, self.start.x, self.end.x) && between(point.z, self.start.z, self.end.z)
    }
}

/// A press of an action that [`bind_action`] named.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Press {
    /// The action's name.
    pub action: String,
    /// The point under the player's cursor, if their client sent one.
    pub cursor: Option<Point>,
}

impl Unit {
    /// Makes a unit of an entity that this mod may write at any time. `speed` is in metres a second.
    pub fn register(entity: &Entity, speed: f32) -> Result<Self, Refusal> {
        Ok(Self(command::register(entity.handle()?, speed)?))
    }

    /// Cancels its order and forgets it. The entity stays.
    pub fn unregister(self) {
        command::unregister(self.0);
        end_wait(self.0, Err(OrderError::Cancelled));
    }

    /// Its speed, in metres a second.
    pub fn speed(self) -> Result<f32, Refusal> {
        Ok(command::speed(self.0)?)
    }

    /// Sets its speed from the next tick on.
    pub fn set_speed(self, speed: f32) -> Result<(), Refusal> {
        Ok(command::set_speed(self.0, speed)?)
    }

    /// Its order, if it has one.
    pub fn current(self) -> Option<Order> {
        command::current(self.0).map(|command::Order::Move(to)| Order::Move(Point::from_wit(to)))
    }

    /// Whether it has an order.
    pub fn is_moving(self) -> bool {
        command::is_moving(self.0)
    }

    /// Ends its order where it stands.
    pub fn cancel(self) {
        command::cancel(self.0);
        end_wait(self.0, Err(OrderError::Cancelled));
    }

    /// Orders it to `target`, and waits for its [`arrival`](Self::arrival).
    pub async fn go_to(self, target: impl Into<Point>) -> Result<(), OrderError> {
        move_to(&[self], target)?;
        self.arrival().await
    }

    /// Waits until it arrives: at its present target, or at one that replaces it meanwhile.
    pub async fn arrival(self) -> Result<(), OrderError> {
        let mut ended = Wait::new(&ARRIVALS, self.0);
        // The host says nothing when a unit despawns, so look in on it now and then.
        loop {
            let moving = self.is_moving();
            // An order that has just ended may be reported a tick later.
            let patience = if moving { time::seconds(1.0) } else { Ticks(2) };
            match time::timeout(patience, &mut ended).await? {
                Some(outcome) => return outcome,
                None if moving => {}
                None => return Err(OrderError::Cancelled),
            }
        }
    }
}

fn end_wait(unit: u64, outcome: Result<(), OrderError>) {
    ARRIVALS.with(|arrivals| arrivals.resolve(unit, &outcome));
}

/// Replaces the order of each unit, and answers with those that the host does not know.
pub fn move_to(units: &[Unit], target: impl Into<Point>) -> Result<Vec<Unit>, Refusal> {
    let (units, target): (Vec<_>, _) = (units.iter().map(|unit| unit.0).collect(), target.into());
    Ok(command::move_to(&units, target.x, target.z)?.into_iter().map(Unit).collect())
}

/// Ends every order of this mod's.
pub fn cancel_all() {
    command::cancel_all();
    for unit in ARRIVALS.with(Waiters::awaited) {
        end_wait(unit, Err(OrderError::Cancelled));
    }
}

/// How many units this mod has.
pub fn count_registered() -> u32 {
    command::count_registered()
}

/// How close to its target a unit snaps onto it. It is 0.05 m at first.
pub fn arrive_threshold() -> f32 {
    command::arrive_threshold()
}

/// Sets the [`arrive_threshold`].
pub fn set_arrive_threshold(metres: f32) -> Result<(), Refusal> {
    Ok(command::set_arrive_threshold(metres)?)
}

/// Whether this mod's units move and its clicks give orders.
pub fn enabled() -> bool {
    command::enabled()
}

/// While disabled, units keep their orders but stand still, and clicks order nothing.
pub fn set_enabled(enabled: bool) {
    command::set_enabled(enabled);
}

/// Names an input action and its controls, such as `mouse:right`, replacing any that it had.
pub fn bind_action(name: &str, controls: &[&str]) -> Result<(), Refusal> {
    let controls: Vec<_> = controls.iter().map(|&control| control.to_owned()).collect();
    Ok(command::bind_action(name, &controls)?)
}

/// A press of this bound action sends the target provider's units to the point under the cursor.
pub fn bind_move_action(name: &str) -> Result<(), Refusal> {
    Ok(command::bind_move_action(name)?)
}

type PlayerHandler<E, T> = RefCell<Option<Rc<dyn Fn(&Context, &Player, E) -> Result<T>>>>;

thread_local! {
    static PROVIDER: PlayerHandler<(), Vec<Unit>> = RefCell::default();
    static SELECT: PlayerHandler<Selection, ()> = RefCell::default();
    static PRESS: PlayerHandler<Press, ()> = RefCell::default();
    static ENDED: server::Listeners<OrdersEnded> = server::Listeners::new("the orders handler");
    static ARRIVALS: Waiters<Result<(), OrderError>> = const { Waiters::new() };
}

/// `provider` says which units a player's click should move, typically their selection.
pub fn bind_target_provider<M: ServerMod>(
    provider: impl Fn(&mut M, &Context, &Player) -> Result<Vec<Unit>> + 'static,
) {
    PROVIDER.set(Some(Rc::new(move |context, player, ()| {
        state::with(|state| provider(state, context, player))
    })));
}

/// Calls `handler` when a player drags a box, in place of any earlier handler.
pub fn on_select<M: ServerMod>(
    handler: impl Fn(&mut M, &Context, &Player, Selection) -> Result + 'static,
) {
    command::watch_selections();
    SELECT.set(Some(Rc::new(move |context, player, selection| {
        state::with(|state| handler(state, context, player, selection))
    })));
}

/// Calls `handler` when a player presses a bound action, in place of any earlier handler.
pub fn on_press<M: ServerMod>(
    handler: impl Fn(&mut M, &Context, &Player, Press) -> Result + 'static,
) {
    PRESS.set(Some(Rc::new(move |context, player, press| {
        state::with(|state| handler(state, context, player, press))
    })));
}

/// Calls `handler` once for each tick on which orders end.
pub fn on_orders_ended<M: ServerMod>(
    handler: impl Fn(&mut M, &Context, &OrdersEnded) -> Result + 'static,
) {
    ENDED.with(|listeners| listeners.add(handler));
}

pub(crate) fn provide_targets(context: &Context, player: &Player) -> Vec<u64> {
    let Some(provider) = PROVIDER.with_borrow(Clone::clone) else { return Vec::new() };
    let units = server::handle("the target provider", || provider(context, player, ()));
    units.into_iter().map(|unit| unit.0).collect()
}

pub(crate) fn deliver_selection(context: &Context, player: &Player, selection: Selection) {
    if let Some(handler) = SELECT.with_borrow(Clone::clone) {
        server::handle("the selection handler", || handler(context, player, selection));
    }
}

pub(crate) fn deliver_press(context: &Context, player: &Player, press: Press) {
    if let Some(handler) = PRESS.with_borrow(Clone::clone) {
        server::handle("the press handler", || handler(context, player, press));
    }
}

pub(crate) fn deliver_ended(context: &Context, arrived: Vec<u64>, stuck: Vec<u64>) {
    for (units, outcome) in [(&arrived, Ok(())), (&stuck, Err(OrderError::Stuck))] {
        for &unit in units {
            // The report may be about an order from before the one that is awaited.
            if ARRIVALS.with(|arrivals| arrivals.is_awaited(unit)) && !command::is_moving(unit) {
                end_wait(unit, outcome.clone());
            }
        }
    }
    let units = |numbers: Vec<u64>| numbers.into_iter().map(Unit).collect();
    let ended = OrdersEnded { arrived: units(arrived), stuck: units(stuck) };
    ENDED.with(|listeners| listeners.notify(context, &ended));
}
