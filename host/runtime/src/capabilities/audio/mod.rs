//! Who may play a sound, and when. Roost mixes nothing: it tells players what to play.

mod imports;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use roost_world::{ModId, SessionId};

use super::refused::{Code, Refused};
use super::resolve::Declared;
use super::{Capability, Core};
use crate::Report;
use crate::kernel::{HalfId, Limiter, Participant, Rate};

/// One player, or `None` for everyone.
type Listener = Option<SessionId>;

/// Kept apart from the halves, so that a restart refills no quota.
#[derive(Default)]
pub(crate) struct Audio {
    quotas: BTreeMap<(Listener, ModId), Quota>,
    buses: BTreeMap<(Listener, &'static str), Playing>,
}

#[derive(Default)]
struct Quota {
    playing: Playing,
    starts: Limiter,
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

impl Audio {
    fn play(
        &mut self,
        core: &mut Core,
        half: HalfId,
        sound: &Declared<Duration>,
        bus: &'static str,
        volume: f32,
    ) -> Result<(), Refused> {
        let (kernel, half) = (&core.kernel, &core.kernel.halves[half]);
        let (listener, limits) = (half.session(), kernel.limits());
        let now = kernel.now as f64 / f64::from(kernel.config.tick_rate);
        let end = now + sound.details.as_secs_f64();

        let (at_once, per_second) = (limits.sounds_at_once, limits.sounds_per_second);
        let quota = self.quotas.entry((listener, half.module)).or_default();
        if quota.playing.count(now) >= at_once {
            let message =
                format!("audio-quota: {at_once} of this mod's sounds are playing; let one end");
            return Err(Code::Host.because(message));
        }
        let rate = Rate { per_second, burst: at_once as u64 };
        quota.starts.take(kernel.moment(), rate, 1).map_err(|wait| {
            Code::Host.because(format!(
                "audio-quota: a mod may start {per_second} sounds a second; wait {} ms",
                wait.as_millis()
            ))
        })?;
        quota.playing.0.push(end);

        let mut on_bus = |listener| self.buses.entry((listener, bus)).or_default().count(now);
        let heard = on_bus(None) + listener.map_or(0, |player| on_bus(Some(player)));
        let content = kernel.content(half.module);
        if content.muted || heard >= limits.sounds_per_bus {
            return Ok(());
        }
        self.buses.entry((listener, bus)).or_default().0.push(end);
        let report = Report::Sound {
            module: content.id.clone(),
            player: half.player.as_ref().map(|who| who.name.clone()),
            sound: sound.name.clone(),
            bus: bus.to_owned(),
            volume: volume * kernel.config.gains.get(bus).unwrap_or(&1.0),
        };
        core.kernel.report(report);
        Ok(())
    }
}

impl Capability for Audio {
    fn player_leaving(&mut self, _: &mut Core, who: &Arc<Participant>) {
        self.quotas.retain(|&(listener, _), _| listener != Some(who.session));
        self.buses.retain(|&(listener, _), _| listener != Some(who.session));
    }
}
