//! Capture the flag. Players who type `play` are on a team, and everyone else just wanders.
//!
//! Carrying and tagging are the built-in `take` and `hit`. As the gamemode, this mod approves the
//! one, decides what the other costs, and may move any player's body.

mod rounds;
mod team;

use std::collections::BTreeMap;

use roost_sdk::actions::Deed;
use roost_sdk::prelude::*;
use roost_sdk::texts::Text;

use crate::rounds::Phase;
use crate::team::{Side, Team};

mod scoreboard {
    roost_sdk::protocol!("roost:scoreboard");
}

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct Settings {
    points_to_win: u32,
    round_seconds: f32,
}

impl Default for Settings {
    fn default() -> Self {
        Self { points_to_win: 3, round_seconds: 300.0 }
    }
}

#[derive(Default, Serialize, Deserialize)]
struct CaptureTheFlag {
    #[serde(skip)]
    settings: Settings,
    members: BTreeMap<SessionId, Member>,
    /// Indexed by `Team`.
    sides: [Side; 2],
    phase: Phase,
    round: u32,
}

#[derive(Serialize, Deserialize)]
struct Member {
    name: String,
    team: Team,
    own_color: Color,
}

impl ServerMod for CaptureTheFlag {
    fn init(&mut self) -> Result {
        for team in Team::BOTH {
            team.build_base()?;
            self.return_flag(team)?;
        }
        Ok(())
    }

    fn start(&mut self) -> Result {
        self.settings = settings::get()?;
        verbs::queued("play", "", Self::play)?;
        verbs::queued("resign", "", Self::resign)?;
        actions::require_approval("take", Self::approve_take)?;
        actions::require_approval("give", Self::approve_give)?;
        actions::on_completed(Self::judge_deed);
        time::every(seconds(0.25), |game: &mut Self, context| game.advance_phase(context.now))?;
        Ok(())
    }

    fn on_leave(&mut self, _: &Context, player: &Player, _: LeaveReason) -> Result {
        self.members.remove(&player.session());
        Ok(())
    }

    /// Walking into the other base picks their flag up, and into one's own scores with it.
    fn on_contact(&mut self, context: &Context, base: Target, contact: &Contact) -> Result {
        let Some(player) = contact.entering_player().filter(|_| self.is_playing()) else {
            return Ok(());
        };
        let Some(&Member { team, ref name, .. }) = self.members.get(&player) else { return Ok(()) };
        let Some(prize) = self.sides[team.other() as usize].flag else { return Ok(()) };
        if Team::named(base.id()) != Some(team) {
            player.body()?.enqueue(Action::Take(prize))?;
        } else if carries(player, prize, &base.entity()?)? {
            let name = name.clone();
            self.sides[team as usize].points += 1;
            self.return_flag(team.other())?;
            info!("{name} scores for {team}");
            self.announce(text!("scores", name = &name, team = team.to_string()))?;
            signal::raise(&scoreboard::Scored { team: team.to_string(), player: name })?;
            self.advance_phase(context.now)?;
        }
        Ok(())
    }
}

impl CaptureTheFlag {
    fn play(&mut self, _: &Context, player: &Player, wish: &str) -> Result {
        if let Some(member) = self.members.get(&player.session()) {
            return player.decline(text!("playing-already", team = member.team.to_string()));
        }
        let team = match wish {
            "" => Team::BOTH.into_iter().min_by_key(|&team| self.size_of(team)),
            name => Team::named(name),
        };
        let Some(team) = team else { return player.decline(text!("teams")) };
        let (name, body) = (player.name(), player.body()?);
        let own_color = body.color()?;
        body.set_color(team.color())?;
        body.set_label(format!("{name} ({team})"))?;
        send_home(player.session(), team);
        self.members.insert(player.session(), Member { name: name.clone(), team, own_color });
        self.announce(text!("plays", name = name, team = team.to_string()))
    }

    fn resign(&mut self, _: &Context, player: &Player, _: &str) -> Result {
        let Some(member) = self.members.remove(&player.session()) else {
            return player.decline(text!("not-playing"));
        };
        let body = player.body()?;
        body.set_color(member.own_color)?;
        body.set_label(Label::default())?;
        body.enqueue(Action::Drop)?;
        self.announce(text!("resigned", name = member.name))
    }

    fn approve_take(&mut self, _: &Context, deed: &Deed) -> Result {
        let Some(owner) = self.owner_of_flag(deed) else { return Ok(()) };
        match deed.actor.session.and_then(|player| self.members.get(&player)) {
            None => refuse(deed, "for-players"),
            Some(_) if !self.is_playing() => refuse(deed, "not-started"),
            Some(member) if member.team == owner => {
                self.return_flag(owner)?;
                refuse(deed, "own-flag")
            }
            Some(_) => Ok(()),
        }
    }

    fn approve_give(&mut self, _: &Context, deed: &Deed) -> Result {
        let receiver = deed.target.and_then(|target| self.members.get(&target.session?));
        match self.owner_of_flag(deed) {
            Some(owner) if receiver.is_none_or(|it| it.team == owner) => {
                refuse(deed, "teammates-only")
            }
            _ => Ok(()),
        }
    }

    fn judge_deed(&mut self, _: &Context, deed: &Deed) -> Result {
        let member = |player: Option<SessionId>| Some((player?, self.members.get(&player?)?));
        let Some((attacker, actor)) = member(deed.actor.session) else { return Ok(()) };
        let victim = member(deed.target.and_then(|target| target.session));
        match (deed.verb.as_str(), victim, self.owner_of_flag(deed)) {
            ("take", _, Some(owner)) => {
                self.announce(text!("has-flag", name = &actor.name, team = owner.to_string()))
            }
            ("hit", Some((player, tagged)), _)
                if self.is_playing() && tagged.team != actor.team =>
            {
                let (team, flag) = (actor.team, self.sides[actor.team as usize].flag);
                self.announce(text!("tags", name = &actor.name, other = &tagged.name))?;
                if let Some(flag) = flag
                    && carries(player, flag, &attacker.body()?)?
                {
                    self.return_flag(team)?;
                    self.announce(text!("flag-back", team = team.to_string()))?;
                }
                send_home(player, team.other());
                Ok(())
            }
            _ => Ok(()),
        }
    }

    fn owner_of_flag(&self, deed: &Deed) -> Option<Team> {
        let item = deed.item.or(deed.target.map(|target| target.key))?;
        Team::BOTH.into_iter().find(|&team| self.sides[team as usize].flag == Some(item))
    }

    fn return_flag(&mut self, team: Team) -> Result {
        self.sides[team as usize].return_flag(team)
    }

    fn size_of(&self, team: Team) -> usize {
        self.members.values().filter(|member| member.team == team).count()
    }

    fn announce(&self, news: Text) -> Result {
        Ok(self.members.keys().try_for_each(|player| player.message(news.clone()))?)
    }
}

fn refuse(deed: &Deed, message: &str) -> Result {
    let Some(player) = deed.actor.session else { decline!("the flags are for players") };
    decline!("{}", player.render(text!(message))?)
}

/// Whether `player`, who is close to `witness`, carries `item`.
fn carries(player: SessionId, item: Key, witness: &Entity) -> Result<bool> {
    Ok(witness.sense(6.0)?.iter().any(|it| it.session == Some(player) && it.carrying == Some(item)))
}

/// Respawns a player. One who has no body, or whom a field holds, stays as they are.
fn send_home(player: SessionId, team: Team) {
    _ = player.body().and_then(|body| body.stop().and(body.set_position(team.respawn_point())));
}

server_mod!(CaptureTheFlag);
