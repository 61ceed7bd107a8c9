//! The thread that owns the session and ticks it at a fixed rate.

mod camera;
mod door;

use std::sync::{Arc, mpsc as blocking};
use std::time::{Duration, Instant};

use roost_host::content::{Content, Mod};
use roost_host::{Input, LeaveReason, ModStatus, PreparedUpdate, Record, Report, Session, Updater};
use tokio::sync::{mpsc, oneshot};

use self::camera::Camera;
pub use self::camera::{Appearance, Frame, Sighting};
use self::door::Door;
pub use self::door::{Arrival, Visitor};
use crate::server::Shared;

/// Later events wait for the next tick.
const EVENTS_PER_TICK: usize = 1024;
/// The part of a tick after which mods' turns are cut short.
const MODS_SHARE: f32 = 0.6;
/// A server that falls further behind than this gives up the lost time instead of racing through it.
const MAX_CATCH_UP: Duration = Duration::from_millis(250);
const STATS_PER_SECOND: u32 = 2;
/// Ticks that mods get, at shutdown, to deal with everyone's leaving.
const CLOSING_TICKS: usize = 8;

/// What sockets and the console ask of the game.
pub enum Event {
    Arrive(Arrival),
    /// An input on behalf of a player, which counts only while that stay of theirs lasts.
    Player {
        session: u64,
        input: Input,
    },
    Operator(Input),
    Banned(String),
    Who,
    /// A line for the log.
    Report(Report),
    WantUpdater(oneshot::Sender<Updater>),
    Update(Box<PreparedUpdate>),
    Stop,
}

/// What one tick leaves for the relay.
#[derive(Default)]
pub struct News {
    pub records: Vec<Record>,
    /// The sockets of those who joined, by session number.
    pub arrivals: Vec<(u64, Visitor)>,
    pub frame: Option<Frame>,
    pub stats: Option<Stats>,
    /// The content, if a reload changed it.
    pub content: Option<Content>,
}

pub struct Stats {
    pub tick: u64,
    /// How long each tick took since the last of these.
    pub tick_times: Vec<Duration>,
    pub players: usize,
    pub entities: usize,
    pub mods: Vec<ModStatus>,
}

pub struct Game {
    session: Session,
    shared: Arc<Shared>,
    inbox: mpsc::Receiver<Event>,
    relay: blocking::Sender<News>,
    door: Door,
    camera: Camera,
    tick_times: Vec<Duration>,
    mods_announced: Arc<[Arc<Mod>]>,
    stopping: bool,
}

impl Game {
    pub fn new(
        session: Session,
        shared: Arc<Shared>,
        inbox: mpsc::Receiver<Event>,
        relay: blocking::Sender<News>,
    ) -> Self {
        Self {
            door: Door::new(shared.clone()),
            camera: Camera::default(),
            tick_times: Vec::new(),
            mods_announced: session.content().mods.clone(),
            stopping: false,
            session,
            shared,
            inbox,
            relay,
        }
    }

    pub fn run(mut self) -> Result<(), roost_host::Error> {
        let period = Duration::from_secs(1) / self.session.tick_rate();
        let budget = period.mul_f32(MODS_SHARE);
        let mut due = Instant::now();
        while !self.stopping {
            std::thread::sleep(due.saturating_duration_since(Instant::now()));
            let began = Instant::now();
            self.tick(budget);
            let ended = Instant::now();
            due += period;
            self.tick_times.push(ended - began);
            if ended > due {
                self.shared.metrics.count_late_tick();
            }
            if ended > due + MAX_CATCH_UP {
                due = ended;
            }
        }

        self.inbox.close();
        let mut departures = self.door.close();
        for _ in 0..CLOSING_TICKS {
            let records = self.session.tick_within(std::mem::take(&mut departures), budget);
            let _ = self.relay.send(News { records, ..News::default() });
        }
        let records = self.session.finish()?;
        let _ = self.relay.send(News { records, ..News::default() });
        Ok(())
    }

    fn tick(&mut self, budget: Duration) {
        let (mut inputs, mut reports) = (Vec::new(), Vec::new());
        self.door.admit(&mut inputs);
        for _ in 0..EVENTS_PER_TICK {
            let Ok(event) = self.inbox.try_recv() else { break };
            self.handle(event, &mut inputs, &mut reports);
        }
        let mut records = self.session.tick_within(inputs, budget);
        let tick = self.session.now();
        records.extend(reports.into_iter().map(|report| Record::new(tick, report)));

        let news = News {
            arrivals: self.door.settle(&records),
            records,
            frame: self.camera.shoot(&mut self.session, self.door.connected()),
            stats: self.stats(),
            content: self.changed_content(),
        };
        // Without a relay, no one would see the game. It is better saved and ended.
        self.stopping |= self.relay.send(news).is_err();
    }

    fn handle(&mut self, event: Event, inputs: &mut Vec<Input>, reports: &mut Vec<Report>) {
        match event {
            Event::Arrive(arrival) => self.door.queue(arrival),
            Event::Player { session, input } if self.door.is_seated(session) => inputs.push(input),
            Event::Player { .. } => {}
            Event::Operator(input) => inputs.push(input),
            Event::Banned(name) => {
                inputs.extend(
                    self.door
                        .evict_banned(&name)
                        .map(|name| Input::Leave { name, reason: LeaveReason::Kicked }),
                );
            }
            Event::Who => {
                reports.extend(self.door.describe().into_iter().map(|text| Report::Answer { text }))
            }
            Event::Report(report) => reports.push(report),
            Event::WantUpdater(reply) => _ = reply.send(self.session.updater()),
            Event::Update(update) => self.session.update(*update),
            Event::Stop => self.stopping = true,
        }
    }

    fn stats(&mut self) -> Option<Stats> {
        let due = self.tick_times.len() >= (self.session.tick_rate() / STATS_PER_SECOND) as usize;
        (due || self.session.now() == 1).then(|| Stats {
            tick: self.session.now(),
            tick_times: std::mem::take(&mut self.tick_times),
            players: self.door.present(),
            entities: self.session.world(|world| world.entity_count()),
            mods: self.session.mods(),
        })
    }

    fn changed_content(&mut self) -> Option<Content> {
        let content = self.session.content();
        (!Arc::ptr_eq(&content.mods, &self.mods_announced)).then(|| {
            self.mods_announced = content.mods.clone();
            content.clone()
        })
    }
}
