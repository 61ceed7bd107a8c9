//! The time of day, and alarms that outlast reloads and restarts.
//!
//! ```no_run
//! # use roost_sdk::prelude::*;
//! # use std::time::Duration;
//! # #[derive(Default, Serialize, Deserialize)]
//! # struct Market;
//! const DAY: Duration = Duration::from_secs(24 * 60 * 60);
//!
//! impl ServerMod for Market {
//!     fn start(&mut self) -> Result {
//!         if clock::alarm("restock").is_none() {
//!             clock::set_alarm("restock", clock::now() + DAY)?;
//!         }
//!         clock::on_alarm(|_: &mut Self, _, alarm| {
//!             info!("restocking");
//!             Ok(clock::set_alarm(&alarm.name, clock::now() + DAY)?)
//!         });
//!         Ok(())
//!     }
//! }
//! ```

use std::time::{Duration, SystemTime};

use crate::bindings::ext::clock;
use crate::bindings::host::types::Context as WitContext;
use crate::bindings::server::exports::roost::ext::clock_events;
use crate::server::{Exports, Listeners, serve};
use crate::{Context, Refusal, Result, ServerMod, storage};

/// An alarm that has gone off.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Alarm {
    /// The name that it was set under.
    pub name: String,
    /// When it was set for. That may be long ago, if the server was down.
    pub due: SystemTime,
}

thread_local!(static ALARMS: Listeners<Alarm> = Listeners::new("an alarm's handler"));

pub(crate) fn milliseconds(time: SystemTime) -> u64 {
    let since_1970 = time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
    since_1970.as_millis().try_into().unwrap_or(u64::MAX)
}

pub(crate) fn time(milliseconds: u64) -> SystemTime {
    SystemTime::UNIX_EPOCH + Duration::from_millis(milliseconds)
}

/// The session's wall clock, to the millisecond. [`SystemTime::now`] reads the same clock.
pub fn now() -> SystemTime {
    time(clock::now())
}

/// Sets an alarm, or moves the one of that name. Like a write to storage, this is undone if the
/// handler fails.
pub fn set_alarm(name: &str, at: SystemTime) -> Result<(), Refusal> {
    storage::note_write();
    Ok(clock::set_alarm(name, milliseconds(at))?)
}

/// Removes an alarm, if there is one of that name.
pub fn cancel_alarm(name: &str) -> Result<(), Refusal> {
    storage::note_write();
    Ok(clock::cancel_alarm(name)?)
}

/// When an alarm is due, unless there is none of that name or it has gone off.
pub fn alarm(name: &str) -> Option<SystemTime> {
    clock::alarm(name).map(time)
}

/// Calls `handler` once for each of the mod's alarms as it goes off. Call this in `start`.
pub fn on_alarm<M: ServerMod>(handler: impl Fn(&mut M, &Context, &Alarm) -> Result + 'static) {
    ALARMS.with(|listeners| listeners.add(handler));
}

impl<M> clock_events::Guest for Exports<M> {
    fn on_alarm(context: WitContext, name: String, due: u64) {
        let alarm = Alarm { name, due: time(due) };
        serve(|| ALARMS.with(|listeners| listeners.notify(&Context::new(context), &alarm)));
    }
}
