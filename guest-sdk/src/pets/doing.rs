//! Each behaviour, as a step that a pet takes whenever it thinks.
//!
//! A task is plain data, not a script, so that it carries on through a reload.

use glam::{Quat, Vec3};
use serde::{Deserialize, Serialize};

use super::Behaviour;
use super::pet::{Pet, SIGHT, after};
use crate::actions::{Action, Place};
use crate::things::Sensed;
use crate::{Entity, Key, Refusal, Result};

/// Close enough to touch, in metres between centres along the ground.
const TOUCH: f32 = 1.5;
/// How far above or below a pet a target can be for it to touch.
const TOUCH_HEIGHT: f32 = 2.5;
const SADDLE: Vec3 = Vec3::new(0.0, 1.3, 0.0);
/// How long a chase or a game of the pet's own choosing lasts.
const WHIM_SECONDS: f32 = 12.0;
/// How long a pet tries to reach a target.
const PATIENCE_SECONDS: f32 = 30.0;

/// How often a pet that was called sets off again, in case it had found no way.
const RETRY_SECONDS: f32 = 3.0;

const SITTING: Vec3 = Vec3::new(1.0, 1.2, 0.7);
const BEGGING: Vec3 = Vec3::new(0.8, 1.6, 0.6);
const CROUCHING: Vec3 = Vec3::new(0.8, 0.5, 0.8);
const CURLED_UP: Vec3 = Vec3::new(1.2, 0.6, 0.8);
const FLAT: Vec3 = Vec3::new(1.3, 0.3, 1.1);

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Task {
    pub behaviour: Behaviour,
    pub target: Option<Key>,
    pub place: Option<Place>,
    pub commanded: bool,
    /// Another pet began this game.
    pub invited: bool,
    /// How far off the target was when last seen.
    pub last_distance: f32,
    started_at: u64,
    stage: Stage,
    /// The tick at which the stage began.
    since: u64,
    #[serde(default)]
    retries_at: u64,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
enum Stage {
    New,
    /// On its way to the target.
    Approaching,
    /// Doing what it came for.
    Acting,
    /// In a game of tag, running from the other.
    Running,
}

pub(super) enum Progress {
    Ongoing,
    Done,
}

impl Task {
    pub fn new(behaviour: Behaviour, target: Option<Key>, now: u64) -> Self {
        let (commanded, invited, stage) = (false, false, Stage::New);
        Self {
            behaviour,
            target,
            place: None,
            commanded,
            invited,
            last_distance: SIGHT,
            started_at: now,
            stage,
            since: now,
            retries_at: 0,
        }
    }

    pub fn commanded(
        behaviour: Behaviour,
        target: Option<Key>,
        place: Option<Place>,
        now: u64,
    ) -> Self {
        Self { place, commanded: true, ..Self::new(behaviour, target, now) }
    }

    pub fn invited_to_tag(by: Key, now: u64) -> Self {
        Self {
            invited: true,
            stage: Stage::Running,
            ..Self::new(Behaviour::PlayTag, Some(by), now)
        }
    }

    pub fn restarted(self, now: u64) -> Self {
        Self { started_at: now, stage: Stage::New, since: now, ..self }
    }

    pub fn become_it(&mut self, now: u64) {
        if self.behaviour == Behaviour::PlayTag {
            self.enter(Stage::Acting, now);
        }
    }

    /// The host steers a follower, and a pet that hides looks only once.
    pub fn watches_target(&self) -> bool {
        let hidden = self.behaviour == Behaviour::Hide && self.stage != Stage::New;
        self.target.is_some() && self.behaviour != Behaviour::Follow && !hidden
    }

    pub fn seconds_between_thoughts(&self) -> f32 {
        match (self.behaviour, self.stage) {
            (Behaviour::Ride, Stage::Acting) => 0.05,
            (Behaviour::JumpOver, _) => 0.1,
            (Behaviour::Avoid | Behaviour::Chase, _) => 0.5,
            _ if self.watches_target() => 0.25,
            _ => 1.0,
        }
    }

    fn enter(&mut self, stage: Stage, now: u64) {
        (self.stage, self.since) = (stage, now);
    }

    fn stage_has_lasted(&self, seconds: f32, now: u64) -> bool {
        now >= after(self.since, seconds)
    }
}

/// A pet's target, as it stands now.
struct Sighted<'a> {
    it: &'a Sensed,
    /// Where the pet is.
    here: Vec3,
    /// The level direction from the target to the pet.
    away: Vec3,
    distance: f32,
}

impl Sighted<'_> {
    fn is_within_touch(&self) -> bool {
        self.distance <= TOUCH && (self.it.position.y - self.here.y).abs() <= TOUCH_HEIGHT
    }

    /// A whim is not worth a search.
    fn approach(&self, is_commanded: bool) -> Action {
        let place = Place::Absolute(self.away * 0.8);
        if is_commanded {
            Action::Chase(self.it.key, Some(place))
        } else {
            Action::Follow(self.it.key, place)
        }
    }

    fn retreat(&self, metres: f32) -> Action {
        Action::Go((self.here + self.away * metres).into())
    }

    fn face(&self) -> Action {
        Action::Face(self.it.position.into())
    }

    fn emote(&self, deed: &str) -> Action {
        Action::Emote(format!("{deed} {}", self.it.name))
    }
}

type Step = Result<Progress, Refusal>;

impl Pet {
    pub fn advance(&mut self, task: &mut Task, around: &[Sensed], now: u64) -> Step {
        use Behaviour::*;
        match task.behaviour {
            Sit => self.hold_pose(task, "sits", SITTING, now),
            Stay => self.hold_pose(task, "stays", Vec3::ONE, now),
            Sleep => self.hold_pose(task, "falls asleep", CURLED_UP, now),
            PlayDead => self.hold_pose(task, "plays dead", FLAT, now),
            Hide if task.target.is_none() || task.stage != Stage::New => {
                self.hold_pose(task, "hides", CROUCHING, now)
            }
            Speak => self.end_with([Action::Say(self.species.cry.clone())]),
            Dig => self.dig(task, now),
            Follow => self.follow(task, now),
            Eat if self.carrying.is_some() && self.carrying == task.target => self.chew(task, now),
            Fetch if self.carrying.is_some() && self.carrying == task.target => {
                *task = Task::commanded(Give, self.owner.map(|owner| owner.body), None, now);
                Ok(Progress::Ongoing)
            }
            _ => match around.iter().find(|it| Some(it.key) == task.target) {
                Some(it) => {
                    let here = self.entity.position()?;
                    task.last_distance = here.distance(it.position);
                    let apart = (here - it.position).with_y(0.0);
                    let (away, distance) = (apart.normalize_or(Vec3::X), apart.length());
                    self.pursue(task, &Sighted { it, here, away, distance }, now)
                }
                None => self.lose_sight(task, now),
            },
        }
    }

    fn pursue(&mut self, task: &mut Task, target: &Sighted<'_>, now: u64) -> Step {
        use Behaviour::*;
        let limit = if task.commanded { PATIENCE_SECONDS } else { WHIM_SECONDS };
        let tires = matches!(task.behaviour, Chase | PlayTag) && !task.invited;
        if (tires && now >= after(task.started_at, limit))
            || (task.stage == Stage::Approaching && task.stage_has_lasted(PATIENCE_SECONDS, now))
        {
            return self.end_with([]);
        }
        match (task.behaviour, task.stage) {
            (Avoid, _) => self.go_on_with([target.retreat(8.0)]),
            (Face, _) => self.go_on_with([target.face()]),
            (Circle, _) => {
                let ahead = target.it.position + Quat::from_rotation_y(0.9) * target.away * 2.5;
                self.go_on_with([Action::Go(ahead.into())])
            }
            (Hide, _) => {
                task.enter(Stage::Running, now);
                self.go_on_with([target.retreat(6.0)])
            }
            (Mimic, Stage::New) => {
                task.enter(Stage::Acting, now);
                let place = Place::Absolute(target.away * target.distance);
                self.go_on_with([Action::Follow(target.it.key, place)])
            }
            (PlayTag, Stage::Acting | Stage::Running) => self.take_turn_at_tag(task, target, now),
            (_, Stage::New) => {
                task.enter(Stage::Approaching, now);
                self.go_on_with([target.approach(task.commanded)])
            }
            (_, Stage::Approaching) if !target.is_within_touch() => Ok(Progress::Ongoing),
            (_, Stage::Approaching) => self.arrive(task, target, now),
            // Two that rode each other would climb for ever.
            (Ride, _) if target.it.position.y > target.here.y + 0.5 => self.end_with([]),
            (Ride, _) => {
                self.entity.set_position(target.it.position + SADDLE)?;
                Ok(Progress::Ongoing)
            }
            // Something else took the item first.
            (Eat | Fetch, _) if task.stage_has_lasted(3.0, now) => self.end_with([]),
            _ => Ok(Progress::Ongoing),
        }
    }

    /// Does what it came to the target for.
    fn arrive(&mut self, task: &mut Task, target: &Sighted<'_>, now: u64) -> Step {
        use Behaviour::*;
        let key = target.it.key;
        let pick_up = self.carrying.map(|_| Action::Drop).into_iter().chain([Action::Take(key)]);
        task.enter(Stage::Acting, now);
        match task.behaviour {
            Chase if task.commanded => Ok(Progress::Ongoing),
            Eat if target.it.mobile => self.end_with([target.emote("nibbles"), Action::Hit(key)]),
            Eat => self.go_on_with(pick_up.chain([target.emote("eats")])),
            Fetch => self.go_on_with(pick_up),
            Bump => self.end_with([Action::Hit(key), target.emote("bumps"), target.retreat(2.0)]),
            Ride => {
                self.entity.set_position(target.it.position + SADDLE)?;
                self.go_on_with([target.emote("rides")])
            }
            JumpOver => {
                self.entity.set_position(target.here + Vec3::Y * 2.0)?;
                let beyond = Action::Go((target.it.position - target.away * 2.0).into());
                self.end_with([beyond, target.emote("jumps over")])
            }
            PlayTag => {
                task.enter(Stage::Running, now);
                if let Some(group) = self.group {
                    let report = self.introduction(Some(task));
                    self.say(group.channel, format_args!("{report} + tagged|{key}"))?;
                }
                self.go_on_with([target.retreat(3.0)])
            }
            Beg => {
                self.pose(BEGGING)?;
                self.go_on_with([target.face(), target.emote("begs from")])
            }
            Find => self.end_with([target.emote("finds"), Action::Say(self.species.cry.clone())]),
            Give if target.it.carrying.is_some() || !target.it.mobile => {
                self.end_with([Action::Drop])
            }
            Give => self.end_with([Action::Give(key), target.emote("brings something to")]),
            Meet => self.end_with([target.face(), target.emote("greets")]),
            _ => self.end_with([]),
        }
    }

    fn take_turn_at_tag(&mut self, task: &mut Task, other: &Sighted<'_>, now: u64) -> Step {
        // A playmate that is not a pet never says that it has tagged, so turns also end by time.
        let turn_seconds = if self.group.is_some() { 8.0 } else { 3.0 };
        match task.stage {
            Stage::Running if task.stage_has_lasted(turn_seconds, now) => task.become_it(now),
            // It dashes and dawdles by turns, or a playmate of its own speed would never catch it.
            Stage::Running if other.distance < 4.0 && !task.stage_has_lasted(2.0, now) => {
                let aside = Quat::from_rotation_y(0.8) * other.away * 3.0;
                self.do_now([Action::Go((other.here + aside).into())])?;
            }
            // Whoever is it gives the other a head start.
            Stage::Acting if task.stage_has_lasted(1.0, now) => task.enter(Stage::New, now),
            _ => {}
        }
        Ok(Progress::Ongoing)
    }

    fn lose_sight(&mut self, task: &mut Task, now: u64) -> Step {
        let owner = self.owner.map(|owner| owner.body).filter(|owner| task.target == Some(*owner));
        match (task.behaviour, owner) {
            // It finds its way to its owner from any distance.
            (Behaviour::Give, Some(_)) if !task.stage_has_lasted(PATIENCE_SECONDS, now) => {
                self.follow(task, now)
            }
            // What is carried is not sensed, and word that the pet has taken it may be on its way.
            (Behaviour::Eat | Behaviour::Fetch, _) if !task.stage_has_lasted(1.0, now) => {
                Ok(Progress::Ongoing)
            }
            _ => self.end_with([]),
        }
    }

    fn follow(&mut self, task: &mut Task, now: u64) -> Step {
        let Some(target) = task.target.filter(|key| Entity::by_key(*key).is_some()) else {
            return self.end_with([]);
        };
        if task.stage != Stage::New && now < task.retries_at {
            return Ok(Progress::Ongoing);
        }
        if task.stage == Stage::New {
            task.enter(Stage::Approaching, now);
        }
        task.retries_at = after(now, RETRY_SECONDS);
        let usual = if task.behaviour == Behaviour::Follow { 2.0 } else { 1.0 };
        let place = task.place.unwrap_or(Place::Relative(Vec3::Z * usual));
        self.go_on_with([Action::Chase(target, Some(place))])
    }

    fn hold_pose(&mut self, task: &mut Task, deed: &str, pose: Vec3, now: u64) -> Step {
        if task.stage != Stage::Acting {
            task.enter(Stage::Acting, now);
            self.pose(pose)?;
            self.entity.enqueue(Action::Emote(deed.to_owned()))?;
        }
        Ok(Progress::Ongoing)
    }

    fn dig(&mut self, task: &mut Task, now: u64) -> Step {
        if task.stage == Stage::New {
            return self.hold_pose(task, "digs", CROUCHING, now);
        }
        let Some(archetype) = self.species.digs_up.clone() else { return self.end_with([]) };
        // One find at a time, so that no player can fill the world with them.
        if let Some(earlier) = self.dug_up.take() {
            self.use_up(earlier)?;
        }
        let find = Entity::spawn(&archetype, self.entity.position()?, 0.0)?.key()?;
        self.dug_up = Some(find);
        self.end_with(self.carrying.map(|_| Action::Drop).into_iter().chain([Action::Take(find)]))
    }

    fn chew(&mut self, task: &Task, now: u64) -> Step {
        if !task.stage_has_lasted(1.5, now) {
            return Ok(Progress::Ongoing);
        }
        let declarer = |it: &Entity| Some(it.archetype().ok()?.split_once('/')?.0.to_owned());
        if let Some(food) = task.target.and_then(Entity::by_key)
            && declarer(&food) == declarer(&self.entity)
        {
            self.use_up(food.key()?)?;
        }
        Ok(Progress::Done)
    }

    fn use_up(&mut self, item: Key) -> Result<(), Refusal> {
        self.carrying.take_if(|carried| *carried == item);
        Entity::by_key(item).map_or(Ok(()), Entity::despawn)
    }

    fn pose(&mut self, scale: Vec3) -> Result<(), Refusal> {
        self.posed = true;
        self.entity.set_scale(scale)
    }

    fn go_on_with(&self, actions: impl IntoIterator<Item = Action>) -> Step {
        self.do_now(actions).map(|()| Progress::Ongoing)
    }

    fn end_with(&self, actions: impl IntoIterator<Item = Action>) -> Step {
        self.do_now(actions).map(|()| Progress::Done)
    }
}
