//! Servers that share their players. Without a database there is one zone, and all of this still works.
//!
//! ```no_run
//! # use roost_sdk::prelude::*;
//! # fn claim_the_crown(player: &Player) -> Result {
//! if zones::compare_and_set("monarch", None, Some(&player.name()))? {
//!     zones::raise(&format!("{} has the crown", player.name()))?;
//! }
//! # Ok(())
//! # }
//! ```

use std::cell::RefCell;
use std::rc::Rc;

use anyhow::Context as _;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::bindings::ext::zones;
use crate::bindings::host::player::Player as WitPlayer;
use crate::bindings::host::types::Context as WitContext;
use crate::bindings::server::exports::roost::ext::zone_events;
use crate::server::{Exports, Listeners, handle, serve};
use crate::{Context, LeaveReason, Player, Refusal, Result, ServerMod, SessionId, UserId, state};

type Departure = Rc<dyn Fn(&Context, &Player, &str) -> Result<Vec<u8>>>;
type Arrival = Rc<dyn Fn(&Context, &Player, &[u8]) -> Result>;

thread_local! {
    static DEPARTURE: RefCell<Option<Departure>> = RefCell::default();
    static ARRIVAL: RefCell<Option<Arrival>> = RefCell::default();
    static SIGNALS: Listeners<(String, Vec<u8>)> = Listeners::new("a zone signal's handler");
}

/// One server of the network.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Zone {
    /// As its operator gave it.
    pub name: String,
    /// Whether it is running.
    pub is_up: bool,
    /// How many are there.
    pub players: u32,
}

/// The name of this zone. Without a database it is `local`.
pub fn here() -> String {
    zones::here()
}

/// Every zone that has ever run, as of a second or so ago.
pub fn all() -> Vec<Zone> {
    let convert = |zones::Zone { name, is_up, players }| Zone { name, is_up, players };
    zones::all().into_iter().map(convert).collect()
}

/// The zone that an account's player is in.
pub fn find(account: UserId) -> Option<String> {
    zones::find(account.into())
}

/// Moves a player to another zone, which needs the power `transfer`. If that zone is down or full,
/// this fails and they stay.
pub fn transfer(player: SessionId, zone: &str) -> Result<(), Refusal> {
    Ok(zones::transfer(player.0, zone)?)
}

/// The value of one of this mod's keys that are the same in all zones.
pub fn get<T: DeserializeOwned>(key: &str) -> Result<Option<T>> {
    let value = zones::get(key).map(|bytes| rmp_serde::from_slice(&bytes)).transpose();
    value.with_context(|| format!("the network's `{key}` is of another type"))
}

/// Sets such a key, or with `None` deletes it, if it holds `expected`, and says whether it did. It
/// takes effect at once: a handler's later error does not undo it.
pub fn compare_and_set<T: Serialize>(
    key: &str,
    expected: Option<&T>,
    value: Option<&T>,
) -> Result<bool> {
    let [expected, value] = [expected, value].map(|it| it.map(rmp_serde::to_vec_named).transpose());
    Ok(zones::compare_and_set(key, expected?.as_deref(), value?.as_deref())
        .map_err(Refusal::from)?)
}

/// Signals this same mod in every zone, this one too.
pub fn raise<T: Serialize + ?Sized>(signal: &T) -> Result {
    Ok(zones::raise(&rmp_serde::to_vec_named(signal)?).map_err(Refusal::from)?)
}

/// Hears what [`raise`] sends, with the zone that it came from. Call this in `start`.
pub fn on_signal<M: ServerMod, T: DeserializeOwned>(
    handler: impl Fn(&mut M, &Context, &str, T) -> Result + 'static,
) {
    SIGNALS.with(|listeners| {
        listeners.add(move |state, context, (zone, payload): &(String, Vec<u8>)| {
            handler(state, context, zone, rmp_serde::from_slice(payload)?)
        })
    });
}

/// Runs in place of `on_leave` for a player who goes to another zone. What it returns reaches this
/// mod's [`on_arrival`] there. Call this in `start`, and have `on_leave` among the hooks.
pub fn on_transfer<M: ServerMod, T: Serialize>(
    handler: impl Fn(&mut M, &Context, &Player, &str) -> Result<T> + 'static,
) {
    DEPARTURE.set(Some(Rc::new(move |context, player, zone| {
        Ok(rmp_serde::to_vec_named(&state::with(|state| handler(state, context, player, zone))?)?)
    })));
}

/// Runs before `on_join` for a player who brings what [`on_transfer`] returned. Call this in `start`.
pub fn on_arrival<M: ServerMod, T: DeserializeOwned>(
    handler: impl Fn(&mut M, &Context, &Player, T) -> Result + 'static,
) {
    ARRIVAL.set(Some(Rc::new(move |context, player, bytes| {
        let brought = rmp_serde::from_slice(bytes).context("what they bring is of another type")?;
        state::with(|state| handler(state, context, player, brought))
    })));
}

pub(crate) fn deliver_arrival(context: &Context, player: &Player, bytes: &[u8]) {
    if let Some(handler) = ARRIVAL.with_borrow(Clone::clone) {
        handle("on_arrival", || handler(context, player, bytes));
    }
}

impl<M: ServerMod> zone_events::Guest for Exports<M> {
    fn on_transfer(context: WitContext, player: &WitPlayer, zone: String) -> Option<Vec<u8>> {
        let (context, player) = (Context::new(context), Player(player));
        serve(|| match DEPARTURE.with_borrow(Clone::clone) {
            Some(handler) => handle("on_transfer", || handler(&context, &player, &zone).map(Some)),
            None => handle("on_leave", || {
                let leave = |half: &mut M| half.on_leave(&context, &player, LeaveReason::Quit);
                state::with(leave).map(|()| None)
            }),
        })
    }

    fn on_zone_signal(context: WitContext, zone: String, payload: Vec<u8>) {
        serve(|| SIGNALS.with(|it| it.notify(&Context::new(context), &(zone, payload))));
    }
}
