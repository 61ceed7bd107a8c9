//! When play starts and stops. The scoreboard hears of it by signals.

use roost_sdk::prelude::*;

use crate::CaptureTheFlag;
use crate::scoreboard::{RoundEnded, RoundStarted};
use crate::team::Team;

const COUNTDOWN_SECONDS: f32 = 3.0;

/// Deadlines are ticks in the mod's state rather than timers, so a round runs on through a reload.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub enum Phase {
    /// A team has no players.
    #[default]
    Waiting,
    Countdown {
        until: u64,
    },
    Playing {
        until: u64,
    },
}

impl CaptureTheFlag {
    pub fn is_playing(&self) -> bool {
        matches!(self.phase, Phase::Playing { .. })
    }

    pub fn advance_phase(&mut self, now: u64) -> Result {
        let manned = Team::BOTH.into_iter().all(|team| self.size_of(team) > 0);
        let won = self.sides.iter().any(|side| side.points >= self.settings.points_to_win);
        match self.phase {
            Phase::Waiting if manned => {
                self.phase = Phase::Countdown { until: now + seconds(COUNTDOWN_SECONDS).0 };
                self.announce(text!("starts", round = self.round + 1, seconds = COUNTDOWN_SECONDS))
            }
            Phase::Countdown { .. } if !manned => {
                self.phase = Phase::Waiting;
                Ok(())
            }
            Phase::Countdown { until } if now >= until => self.start_round(now),
            Phase::Playing { until } if now >= until || won || !manned => self.end_round(),
            _ => Ok(()),
        }
    }

    fn start_round(&mut self, now: u64) -> Result {
        self.round += 1;
        self.phase = Phase::Playing { until: now + seconds(self.settings.round_seconds).0 };
        self.sides.iter_mut().for_each(|side| side.points = 0);
        for (&player, member) in &self.members {
            crate::send_home(player, member.team);
        }
        let teams = Team::BOTH.map(|team| team.to_string()).into();
        signal::raise(&RoundStarted { round: self.round, teams })?;
        self.announce(text!("go"))
    }

    fn end_round(&mut self) -> Result {
        self.phase = Phase::Waiting;
        let points = |team: Team| self.sides[team as usize].points;
        let winner = Team::BOTH.into_iter().find(|&team| points(team) > points(team.other()));
        signal::raise(&RoundEnded { winner: winner.map(|it| it.to_string()).unwrap_or_default() })?;
        Team::BOTH.into_iter().try_for_each(|team| self.return_flag(team))
    }
}
