//! Who may play a sound, and when. Roost mixes nothing: it tells players what to play.

use std::collections::BTreeMap;

use roost_world::{ModId, SessionId};

use super::{Code, Game, HalfId, Refused};
use crate::Report;

/// One player, or `None` for everyone.
type Listener = Option<SessionId>;

/// Kept apart from the halves, so that a restart refills no quota.
#[derive(Default)]
pub(super) struct Audio {
    quotas: BTreeMap<(Listener, ModId), Quota>,
    buses: BTreeMap<(Listener, &'static str), Playing>,
}

#[derive(Default)]
struct Quota {
    playing: Playing,
    /// The second of the session at which its burst is whole again.
    refilled_at: f64,
}

/// The seconds at which sounds end.
#[derive(Default)]
struct Playing(Vec<f64>);

impl Playing {
    fn count(&mut self, now: f64) -> usize {
        self.0.retain(|&end| end > now);
        self.0.len()
    }
}

impl Game {
    pub(crate) fn play(
        &mut self,
        half: HalfId,
        sound: u32,
        bus: &'static str,
        volume: f32,
    ) -> Result<(), Refused> {
        let declared = self.names.sounds.get(sound)?;
        let seat = &self.seats[half];
        let listener = seat.player.as_ref().map(|who| who.session);
        let now = self.now as f64 / f64::from(self.config.tick_rate);
        let end = now + declared.details.as_secs_f64();

        let (at_once, rate) = (self.limits.sounds_at_once, self.limits.sounds_per_second);
        let quota = self.audio.quotas.entry((listener, seat.module)).or_default();
        if quota.playing.count(now) >= at_once {
            let message =
                format!("audio-quota: {at_once} of this mod's sounds are playing; let one end");
            return Err(Code::Host.because(message));
        }
        let gap = 1.0 / rate as f64;
        let refilled_at = quota.refilled_at.max(now) + gap;
        let wait = refilled_at - now - gap * at_once as f64;
        if wait > 1e-9 {
            let milliseconds = (wait * 1000.0).ceil();
            return Err(Code::Host.because(format!(
                "audio-quota: a mod may start {rate} sounds a second; wait {milliseconds} ms"
            )));
        }
        quota.refilled_at = refilled_at;
        quota.playing.0.push(end);

        let mut on_bus = |listener| self.audio.buses.entry((listener, bus)).or_default().count(now);
        let heard = on_bus(None) + listener.map_or(0, |player| on_bus(Some(player)));
        let content = &self.mods[seat.module.0 as usize].content;
        if content.muted || heard >= self.limits.sounds_per_bus {
            return Ok(());
        }
        self.audio.buses.entry((listener, bus)).or_default().0.push(end);
        self.report(Report::Sound {
            module: content.id.clone(),
            player: seat.player.as_ref().map(|who| who.name.clone()),
            sound: declared.name.clone(),
            bus: bus.to_owned(),
            volume: volume * self.config.gains.get(bus).unwrap_or(&1.0),
        });
        Ok(())
    }

    pub(crate) fn forget_listener(&mut self, session: SessionId) {
        self.audio.quotas.retain(|&(listener, _), _| listener != Some(session));
        self.audio.buses.retain(|&(listener, _), _| listener != Some(session));
    }
}
