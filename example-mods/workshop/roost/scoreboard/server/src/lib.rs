//! Keeps the score. It knows no gamemode: any mod may raise the signals of its `protocol.proto`.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use roost_sdk::prelude::*;

use crate::protocol::standings::Entry;
use crate::protocol::{
    Headline, RoundEnded, RoundStarted, Scored, Standings, StandingsQuery, TOP_PLAYERS,
};

mod protocol {
    roost_sdk::protocol!();
}

const LONGEST_LIST: usize = 20;

#[derive(Default, Serialize, Deserialize)]
struct Scoreboard {
    board: Entity,
    round: u32,
    teams: Vec<(String, u32)>,
    players: BTreeMap<String, u32>,
}

impl ServerMod for Scoreboard {
    fn init(&mut self) -> Result {
        self.board = Entity::spawn("board", vec3(0.0, 1.2, -36.0), 0.0)?;
        self.write_on_board("Score · Marcador")
    }

    fn start(&mut self) -> Result {
        signal::subscribe(Self::round_started)?;
        signal::subscribe(Self::scored)?;
        signal::subscribe(Self::round_ended)?;
        TOP_PLAYERS.answer(Self::top_players)?;
        Ok(())
    }

    fn on_join(&mut self, _: &Context, player: &Player) -> Result {
        if !self.teams.is_empty() {
            self.show(player.session(), None, false)?;
        }
        Ok(())
    }
}

impl Scoreboard {
    fn round_started(&mut self, _: &Context, _: SourceId, started: RoundStarted) -> Result {
        self.round = started.round;
        self.teams = started.teams.into_iter().map(|team| (team, 0)).collect();
        self.announce(None, false)
    }

    fn scored(&mut self, _: &Context, _: SourceId, scored: Scored) -> Result {
        let team = self.teams.iter_mut().find(|(team, _)| *team == scored.team);
        team.with_context(|| format!("no team `{}` plays in this round", scored.team))?.1 += 1;
        *self.players.entry(scored.player).or_default() += 1;
        self.announce(None, true)
    }

    fn round_ended(&mut self, _: &Context, _: SourceId, ended: RoundEnded) -> Result {
        self.announce(Some(&ended.winner), true)
    }

    fn top_players(
        &mut self,
        _: &Context,
        asker: &Player,
        query: StandingsQuery,
    ) -> Result<Standings> {
        let entry = |(player, &points): (&String, _)| Entry { player: player.clone(), points };
        let mut entries: Vec<_> = self.players.iter().map(entry).collect();
        entries.sort_by_key(|entry| Reverse(entry.points));
        entries.truncate(LONGEST_LIST.min(query.count as usize));
        let best: Vec<_> =
            entries.iter().map(|it| format!("{} {}", it.player, it.points)).collect();
        let text = asker.render(text!(
            if best.is_empty() { "nobody" } else { "best" },
            players = best.join(", ")
        ))?;
        Ok(Standings { entries, text })
    }

    fn score(&self) -> String {
        let teams: Vec<_> =
            self.teams.iter().map(|(team, points)| format!("{team} {points}")).collect();
        teams.join(", ")
    }

    /// `winner` is given once the round is over, and is empty for a draw.
    fn announce(&self, winner: Option<&str>, news: bool) -> Result {
        let verdict =
            winner.map(|it| if it.is_empty() { ", a draw".into() } else { format!(", {it} wins") });
        info!("Round {}: {}{}", self.round, self.score(), verdict.unwrap_or_default());
        self.write_on_board(&self.score())?;
        session::participants().into_iter().try_for_each(|player| self.show(player, winner, news))
    }

    fn show(&self, player: SessionId, winner: Option<&str>, news: bool) -> Result {
        let score = player.render(text!("score", round = self.round, teams = self.score()))?;
        let text = match winner {
            None => score,
            Some("") => player.render(text!("drawn", score = score))?,
            Some(team) => player.render(text!("won", score = score, team = team))?,
        };
        Ok(signal::raise_to(player, &Headline { text, news })?)
    }

    fn write_on_board(&self, text: &str) -> Result {
        Ok(self.board.set_label(Label {
            offset: Vec3::Y * 1.8,
            max_distance: 80.0,
            ..text.into()
        })?)
    }
}

server_mod!(Scoreboard);
