//! `signal` and `signal-to`: who may raise and hear which.

use roost_world::SessionId;

use super::{Raise, topic};
use crate::bindings::wit::{Cause, Error, signal, signal_to};
use crate::capabilities::import::Import;
use crate::capabilities::refused::{Code, Refused};
use crate::capabilities::resolve::Names;
use crate::capabilities::{Game, Guest};
use crate::content::Audience;
use crate::kernel::price;

impl signal::Host for Guest {
    fn signal(&mut self, signal: u32, payload: Vec<u8>) -> Result<(), Error> {
        self.judge("signal.signal", |import| raise(import, signal, payload, None))
    }

    fn subscribe(&mut self, signal: u32) -> Result<(), Error> {
        self.judge("signal.subscribe", |import| {
            let Game { core, capabilities, .. } = import.game;
            let is_server = core.kernel.halves[import.half].player.is_none();
            let heard_here = |audience| (audience == Audience::ServerMods) == is_server;
            capabilities.resolve.transit(signal, Code::Refused, heard_here)?;
            core.kernel.subscribe(import.half, topic(signal));
            Ok(())
        })
    }
}

impl signal_to::Host for Guest {
    fn signal_to(&mut self, player: u64, signal: u32, payload: Vec<u8>) -> Result<(), Error> {
        self.judge("signal-to", |import| raise(import, signal, payload, Some(SessionId(player))))
    }
}

/// Raises a signal for its whole audience, or for the player `to` alone.
fn raise(
    import: &mut Import<'_>,
    signal: u32,
    payload: Vec<u8>,
    to: Option<SessionId>,
) -> Result<(), Refused> {
    import.charge(price::bytes(payload.len()));
    let (half, source) = (import.half, import.module);
    let bus = import.kernel().halves[half].session();
    let may_raise = |audience| match (bus, to) {
        (Some(_), _) => audience == Audience::ClientMods,
        (None, Some(_)) => audience == Audience::Clients,
        (None, None) => audience != Audience::ClientMods,
    };
    let transit = import.game.capabilities.resolve.transit(signal, Code::Refused, may_raise)?;
    let crosses = transit.audience == Audience::Clients;
    // Telling clients only changes what players see, which even a pure verb may do.
    if !crosses {
        import.check_unfrozen()?;
    }
    let limits = import.limits();
    let cap = if transit.keep_newest { limits.newest_payload_bytes } else { limits.payload_bytes };
    Refused::check_size(payload.len(), cap)?;

    let (core, signals) = (&mut import.game.core, &mut import.game.capabilities.signals);
    if let Some(SessionId(absent)) = to.filter(|session| !core.players.contains_key(session)) {
        let text = format!("signal-to: no player has session {absent}, so no one hears it");
        core.kernel.caution(half, text);
        return Ok(());
    }
    signals.check_budget(core, half, crosses, to)?;
    let stamp = core.stamp(Some(Cause::Mod(Names::source_of(source))));
    signals.offer(
        core,
        to.or(bus),
        &Raise { signal, source, transit, stamp, payload: payload.into() },
    );
    Ok(())
}
