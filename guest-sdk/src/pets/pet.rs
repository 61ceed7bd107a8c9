//! One pet: what it knows, and how it decides what to do.
//!
//! Invariant: a pet's cost depends on its neighbours alone. It senses only when it has a target or
//! has heard of a pet that matters, and pets start at random ticks so that they think in turn.

use std::collections::BTreeMap;
use std::f32::consts::TAU;
use std::fmt::Display;
use std::rc::Rc;

use glam::{Quat, Vec3};
use serde::{Deserialize, Serialize};

use super::doing::{Progress, Task};
use super::message::place_pair;
use super::records::Record;
use super::{Behaviour, CHANNEL, Relation, Species};
use crate::actions::Action;
use crate::chat::Volume;
use crate::things::Sensed;
use crate::time::seconds;
use crate::{Entity, Key, Label, ProfileId, Refusal, Result, SessionId, random};

/// As far as a pet senses, and as far as its voice carries.
pub(super) const SIGHT: f32 = 20.0;
/// How much farther off a target is likely to be than when it was last seen.
const GLANCE_MARGIN: f32 = 2.5;
const INTRODUCTION_SECONDS: f32 = 10.0;
const MEMORY_SECONDS: f32 = 30.0;
const REPORT_SECONDS: f32 = 0.5;
/// A partner who has been silent this long has left the group.
const SILENCE_SECONDS: f32 = 2.0;
/// How long a pet rests after a task before it wanders, chases or plays again.
const REST_SECONDS: f32 = 10.0;

#[derive(Serialize, Deserialize)]
pub(super) struct Pet {
    pub key: Key,
    pub entity: Entity,
    #[serde(skip)]
    pub species: Rc<Species>,
    /// The middle of the ground that it wanders, and its radius.
    pub territory: Option<(Vec3, f32)>,
    pub owner: Option<Owner>,
    pub known: BTreeMap<Key, Acquaintance>,
    pub task: Option<Task>,
    /// The command to go back to once it has fled.
    pub interrupted: Option<Task>,
    pub group: Option<Group>,
    pub carrying: Option<Key>,
    pub dug_up: Option<Key>,
    pub held: bool,
    pub posed: bool,
    pub rests_until: u64,
    pub thinks_at: u64,
    /// When it next looks out for threats, prey and playmates.
    pub looks_at: u64,
    introduces_at: u64,
    /// Its place in the agenda. Zero until it is awake in this build.
    #[serde(skip)]
    pub listed_at: u64,
    /// What storage is known to hold of it.
    #[serde(default)]
    pub recorded: Record,
    /// The last stranger whom it refused, and the tick until which it need not say so again.
    #[serde(skip)]
    pub turned_away: Option<(SessionId, u64)>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct Owner {
    /// Knows a player again after a rejoin. Those who have none are known by session or key.
    pub profile: Option<ProfileId>,
    pub session: Option<SessionId>,
    pub body: Key,
    #[serde(default)]
    pub is_guest: bool,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Acquaintance {
    pub kind: String,
    pub relation: Relation,
    pub heard_at: u64,
}

/// The channel of a chase or a game of tag.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Group {
    pub channel: i32,
    pub partner: Key,
    pub initiated: bool,
    pub heard_at: u64,
    reports_at: u64,
}

impl Pet {
    pub fn new(key: Key) -> Self {
        Self {
            key,
            entity: key.into(),
            species: Rc::default(),
            territory: None,
            owner: None,
            known: BTreeMap::new(),
            task: None,
            interrupted: None,
            group: None,
            carrying: None,
            dug_up: None,
            held: false,
            posed: false,
            rests_until: 0,
            thinks_at: 0,
            looks_at: 0,
            introduces_at: 0,
            listed_at: 0,
            recorded: Record::default(),
            turned_away: None,
        }
    }

    /// Starts to live, or starts again after a reload.
    pub fn wake(&mut self, now: u64) -> Result<(), Refusal> {
        if self.listed_at != 0 {
            return Ok(());
        }
        let soon = now + 1 + random::bits() % seconds(0.5).0.max(1);
        self.thinks_at = soon;
        if self.introduces_at <= now {
            self.introduces_at = soon;
        }
        self.entity.listen(CHANNEL)?;
        if let Some(group) = self.group {
            self.entity.listen(group.channel)?;
        }
        self.show_label()
    }

    pub fn due(&self) -> u64 {
        let reports_at = self.group.map_or(u64::MAX, |group| group.reports_at);
        self.thinks_at.min(self.introduces_at).min(reports_at)
    }

    /// Does what is due. Every deadline moves on first, so a refusal cannot make it due for ever.
    pub fn attend(&mut self, now: u64) -> Result<(), Refusal> {
        let passed = |deadline: &mut u64, period: f32| {
            let due = *deadline <= now;
            if due {
                *deadline = after(now, period);
            }
            due
        };
        let introduces = passed(&mut self.introduces_at, INTRODUCTION_SECONDS);
        let thinks = passed(&mut self.thinks_at, 1.0);
        let reports =
            self.group.as_mut().is_some_and(|it| passed(&mut it.reports_at, REPORT_SECONDS));
        if introduces {
            self.introduce(CHANNEL)?;
        }
        if reports {
            self.report(now)?;
        }
        if thinks && !self.held {
            self.think(now)?;
        }
        Ok(())
    }

    fn report(&mut self, now: u64) -> Result<(), Refusal> {
        let Some(group) = self.group else { return Ok(()) };
        if !group.initiated && now > after(group.heard_at, SILENCE_SECONDS) {
            return self.partner_left(now);
        }
        self.introduce(group.channel)
    }

    fn think(&mut self, now: u64) -> Result<(), Refusal> {
        let playful = self.task.is_none() && now >= self.rests_until;
        let around = self.look_around(playful, now)?;
        if let Some(task) = self.instinct(&around, playful, now) {
            let earlier = self.task.clone().filter(|task| task.commanded);
            self.interrupted = earlier.or(self.interrupted.take());
            self.switch_to(Some(task), now)?;
        }
        let Some(mut task) = self.task.take() else { return self.wander(now) };
        let progress = self.advance(&mut task, &around, now)?;
        self.thinks_at = after(now, task.seconds_between_thoughts());
        self.task = Some(task);
        match progress {
            Progress::Ongoing => Ok(()),
            Progress::Done => self.finish(now),
        }
    }

    /// Sensing costs by what it finds, so a pet takes in all of its surroundings once a second at
    /// most, and in between looks only as far as its target.
    fn look_around(&mut self, playful: bool, now: u64) -> Result<Vec<Sensed>, Refusal> {
        if now >= self.looks_at {
            self.looks_at = after(now, 1.0);
            let memory = seconds(MEMORY_SECONDS).0;
            self.known.retain(|_, other| now < other.heard_at + memory);
            let matters = |other: &Acquaintance| match other.relation {
                Relation::Threat => true,
                Relation::Playmate | Relation::Prey => playful,
                Relation::Stranger => false,
            };
            if self.known.values().any(matters) {
                return self.entity.sense(SIGHT);
            }
        }
        let Some(task) = self.task.as_ref().filter(|task| task.watches_target()) else {
            return Ok(Vec::new());
        };
        let range = SIGHT.min(task.last_distance + GLANCE_MARGIN);
        let near = self.entity.sense(range)?;
        if range < SIGHT && !near.iter().any(|it| Some(it.key) == task.target) {
            return self.entity.sense(SIGHT);
        }
        Ok(near)
    }

    /// What it would rather do than what it is doing. Fleeing comes before all else.
    fn instinct(&self, around: &[Sensed], playful: bool, now: u64) -> Option<Task> {
        let mut pets =
            around.iter().filter_map(|it| Some((it.key, self.known.get(&it.key)?.relation)));
        if let Some((threat, _)) = pets.clone().find(|(_, relation)| *relation == Relation::Threat)
        {
            let fleeing_it = self.is_fleeing() && self.task.as_ref()?.target == Some(threat);
            return (!fleeing_it).then(|| Task::new(Behaviour::Avoid, Some(threat), now));
        }
        pets.find_map(|(key, relation)| {
            let behaviour = match relation {
                Relation::Prey => Behaviour::Chase,
                Relation::Playmate if self.species.knows(Behaviour::PlayTag) => Behaviour::PlayTag,
                _ => return None,
            };
            playful.then(|| Task::new(behaviour, Some(key), now))
        })
    }

    pub fn is_fleeing(&self) -> bool {
        self.task.as_ref().is_some_and(|it| it.behaviour == Behaviour::Avoid && !it.commanded)
    }

    /// Not while it rests, which would cut short the actions that ended its last task.
    fn wander(&self, now: u64) -> Result<(), Refusal> {
        match self.territory.filter(|_| now >= self.rests_until) {
            Some((home, range)) if random::bits().is_multiple_of(3) => {
                let way = Quat::from_rotation_y(random::between(0.0..TAU)) * Vec3::X;
                self.do_now([Action::Go((home + way * random::between(0.0..range)).into())])
            }
            _ => Ok(()),
        }
    }

    /// Ends the task, and goes back to the command that a flight interrupted.
    pub fn finish(&mut self, now: u64) -> Result<(), Refusal> {
        if !self.is_fleeing() {
            self.rests_until = after(now, REST_SECONDS);
        }
        let resumed = self.interrupted.take().map(|task| task.restarted(now));
        self.switch_to(resumed, now)
    }

    pub fn give_up(&mut self) {
        (self.task, self.interrupted, self.group) = (None, None, None);
    }

    /// Drops what it is doing for `task`, and tells the pets around.
    pub fn switch_to(&mut self, task: Option<Task>, now: u64) -> Result<(), Refusal> {
        let prey_or_playmate = task
            .as_ref()
            .filter(|task| matches!(task.behaviour, Behaviour::Chase | Behaviour::PlayTag))
            .and_then(|task| task.target.filter(|_| !task.invited))
            .filter(|target| self.known.contains_key(target));
        let was_playing =
            self.task.as_ref().is_some_and(|task| task.behaviour == Behaviour::PlayTag);
        let invited = task.as_ref().is_some_and(|task| task.invited);
        self.task = task;
        self.thinks_at = now + 1;

        // One that is being chased stays in its chaser's group, whatever it does about that.
        let leaves = was_playing || self.group.is_some_and(|group| group.initiated);
        if leaves && !invited {
            self.leave_group()?;
        }
        if let Some(partner) = prey_or_playmate {
            let channel = 100_000 + (random::bits() % 1_000_000_000) as i32;
            self.join_group(channel, partner, true, now)?;
        }
        if std::mem::take(&mut self.posed) {
            self.entity.set_scale(Vec3::ONE)?;
        }
        self.show_label()?;
        self.introduce(CHANNEL)
    }

    pub fn join_group(
        &mut self,
        channel: i32,
        partner: Key,
        initiated: bool,
        now: u64,
    ) -> Result<(), Refusal> {
        self.leave_group()?;
        let reports_at = after(now, REPORT_SECONDS);
        self.group = Some(Group { channel, partner, initiated, heard_at: now, reports_at });
        self.entity.listen(channel)
    }

    /// A last report, which names no group, tells the partner.
    fn leave_group(&mut self) -> Result<(), Refusal> {
        let Some(group) = self.group.take() else { return Ok(()) };
        self.introduce(group.channel)?;
        self.entity.stop_listening(group.channel)
    }

    pub fn partner_left(&mut self, now: u64) -> Result<(), Refusal> {
        match &self.task {
            Some(task) if task.behaviour == Behaviour::PlayTag => {
                self.entity.stop()?;
                self.finish(now)
            }
            // A chase goes on for as long as the chaser likes.
            _ if self.group.is_some_and(|group| group.initiated) => Ok(()),
            _ => self.leave_group(),
        }
    }

    fn show_label(&self) -> Result<(), Refusal> {
        let text = match &self.task {
            Some(task) => format!("{}: {}", self.species.name, task.behaviour.names()[0]),
            None => self.species.name.clone(),
        };
        self.entity.set_label(Label { offset: Vec3::Y * 0.9, ..text.into() })
    }

    fn introduce(&self, channel: i32) -> Result<(), Refusal> {
        self.say(channel, self.introduction(self.task.as_ref()))
    }

    /// Written straight out, since this is most of what a pet costs and needs no cleaning.
    pub fn introduction(&self, task: Option<&Task>) -> String {
        let action = task.map_or("watching", |task| task.behaviour.names()[0]);
        let target = match task.and_then(|task| task.target) {
            Some(key) if self.owner.is_some_and(|owner| owner.body == key) => "owner".to_owned(),
            Some(key) => key.to_string(),
            None => "\"\"".to_owned(),
        };
        let mut text = format!("{} + action|{action} + target|{target}", self.species.announcement);
        if let Some((key, vector)) = task.and_then(|task| task.place).map(place_pair) {
            text += &format!(" + {key}|{vector}");
        }
        if let Some(group) = self.group {
            text += &format!(" + group|{}", group.channel);
        }
        text
    }

    pub fn say(&self, channel: i32, message: impl Display) -> Result<(), Refusal> {
        self.entity.speak(channel, Volume::Say, &message.to_string())
    }

    /// Replaces whatever is in its queue.
    pub fn do_now(&self, actions: impl IntoIterator<Item = Action>) -> Result<(), Refusal> {
        self.entity.stop()?;
        actions.into_iter().try_for_each(|action| self.entity.enqueue(action).map(drop))
    }
}

/// The tick that comes this long after `tick`, and always a later one.
pub(super) fn after(tick: u64, length_seconds: f32) -> u64 {
    tick + seconds(length_seconds).0.max(1)
}
