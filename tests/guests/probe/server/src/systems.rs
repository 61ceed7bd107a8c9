//! Commands for `roost:ext`. Each starts with a word for its interface.

use crate::Probe;
use crate::args::{Args, Outcome, Refusal, case, list, numbers, ok, or_none, parse_uuid, uuid};
use crate::entities::{ray_hit, vec3};
use crate::ext::actions::{self, Action, Following, Frame, VerbKind};
use crate::ext::chat::{self, Volume};
use crate::ext::command::{self, Order, Point};
use crate::ext::field_card::{self, FieldError, FieldEvent, Load, Offset, State, Target};
use crate::ext::storage::{self, Scope};
use crate::ext::{things, timers};

/// Runs an import that has no result.
fn done(import: impl FnOnce()) -> String {
    import();
    ok(())
}

impl From<FieldError> for Refusal {
    fn from(error: FieldError) -> Self {
        Self(match error {
            FieldError::Refused(why) => format!("error refused: {why}"),
            error => format!("error {}", case(error)),
        })
    }
}

impl Probe<'_> {
    pub fn things(&self, args: &mut Args<'_>) -> Outcome {
        Ok(match args.word() {
            "key" => uuid(self.key(args)?),
            "archetype" => things::archetype_of(&*self.entity(args)?)?,
            "speed" => numbers(&[things::speed(&*self.entity(args)?)?]),
            "set-speed" => ok(things::set_speed(&*self.entity(args)?, args.number())?),
            "token" => things::token_of(&*self.entity(args)?).to_string(),
            "read" => numbers(&things::read_poses(&self.tokens(args.word())?)?),
            "write" => {
                ok(things::write_poses(&self.tokens(args.word())?, &args.all(Args::number))?)
            }
            "sense" => list(things::sense(&*self.entity(args)?, args.number())?.iter().map(|it| {
                format!(
                    "{} {} {} mobile={} session={} at {} yaw {} carrying={}",
                    self.name(it.key),
                    it.name,
                    it.archetype,
                    it.mobile,
                    or_none(it.session),
                    vec3(it.position),
                    numbers(&[it.yaw]),
                    or_none(it.carrying.map(|item| self.name(item))),
                )
            })),
            "cast" => or_none(things::cast(&*self.entity(args)?, args.vec3(), args.number())?.map(
                |hit| {
                    let name = hit.key.map_or("map".to_owned(), |key| self.name(key));
                    format!("{name} {}", ray_hit(hit.position, hit.normal, hit.distance))
                },
            )),
            "instances" => list(things::instances().iter().map(|it| self.instance(it))),
            "watch" => done(things::watch_lifecycle),
            word => panic!("no `things {word}`"),
        })
    }

    pub fn instance(&self, instance: &things::Instance) -> String {
        format!("{} {}", instance.archetype, self.name(instance.key))
    }

    /// Entities or raw tokens, separated by commas.
    fn tokens(&self, words: &str) -> Result<Vec<u64>, Refusal> {
        let of_entity = |word| Ok(things::token_of(&*self.entity(&mut Args::new(word))?));
        words.split(',').map(|word| word.parse().or_else(|_| of_entity(word))).collect()
    }

    pub fn card(&self, args: &mut Args<'_>) -> Outcome {
        let card = match args.word() {
            "watch" => return Ok(done(field_card::watch_holds)),
            variable => &self.state.cards[variable],
        };
        let load = |load: Load| format!("{} {}", load.name, offset(load.at));
        Ok(match args.word() {
            "scan" => list(card.scan(args.optional())?.iter().map(|it| {
                let distance = numbers(&[it.distance]);
                format!("{} {} {} distance {distance}", self.name(it.id), it.name, offset(it.at))
            })),
            "capture" => card.capture(self.target(args)?)?,
            "move" => ok(card.move_(read_offset(args))?),
            "release" => done(|| card.release()),
            "get" => match card.get() {
                State::Idle => "idle".to_owned(),
                State::Holding(held) => format!("holding {}", load(held)),
                State::Moving(held) => format!("moving {}", load(held)),
            },
            "set" => or_none(card.set(match args.word() {
                "capture" => field_card::Action::Capture(self.target(args)?),
                "move" => field_card::Action::Move(read_offset(args)),
                _ => field_card::Action::Release,
            })?),
            "pull" => or_none(card.pull().map(|event| match event {
                FieldEvent::Blocked(why) => format!("blocked {why}"),
                FieldEvent::Lost(why) => format!("lost {}", case(why)),
                event => case(event),
            })),
            "power" => done(|| card.set_power(args.number())),
            "id" => card.id().to_string(),
            "read" => card.read(),
            "write" => or_none(card.write(&args.rest())?),
            "methods" => list(card.methods()),
            word => panic!("no `card {word}`"),
        })
    }

    fn target(&self, args: &mut Args<'_>) -> Result<Target, Refusal> {
        Ok(match args.word() {
            "self" => Target::Robot,
            "at" => Target::Point(read_offset(args)),
            word => Target::Id(self.key(&mut Args::new(word))?),
        })
    }

    pub fn unit(&self, args: &mut Args<'_>) -> Outcome {
        Ok(match args.word() {
            "register" => command::register(&*self.entity(args)?, args.number())?.to_string(),
            "unregister" => done(|| command::unregister(args.number())),
            "count" => command::count_registered().to_string(),
            "speed" => numbers(&[command::speed(args.number())?]),
            "set-speed" => ok(command::set_speed(args.number(), args.number())?),
            "move" => list(command::move_to(&units(args.word()), args.number(), args.number())?),
            "threshold" => numbers(&[command::arrive_threshold()]),
            "set-threshold" => ok(command::set_arrive_threshold(args.number())?),
            "current" => or_none(command::current(args.number()).map(|Order::Move(to)| point(to))),
            "moving" => command::is_moving(args.number()).to_string(),
            "cancel" => done(|| command::cancel(args.number())),
            "cancel-all" => done(command::cancel_all),
            "enabled" => command::enabled().to_string(),
            "set-enabled" => done(|| command::set_enabled(args.number())),
            "bind" => ok(command::bind_action(&args.text(), &args.all(Args::text))?),
            "bind-move" => ok(command::bind_move_action(&args.text())?),
            "watch" => done(command::watch_selections),
            word => panic!("no `unit {word}`"),
        })
    }

    pub fn act(&self, args: &mut Args<'_>) -> Outcome {
        let mobile = match args.word() {
            "watch" => return Ok(done(actions::watch_completed)),
            "approve" => return Ok(ok(actions::require_approval(&args.text())?)),
            "tell" => return Ok(ok(actions::tell(args.number(), &args.text())?)),
            "verb" => {
                let kind = match args.word() {
                    "queued" => VerbKind::Queued,
                    "pure" => VerbKind::Pure,
                    _ => VerbKind::Operator,
                };
                return Ok(ok(actions::register_verb(&args.text(), &args.rest(), kind)?));
            }
            word => self.entity(&mut Args::new(word))?,
        };
        let action = match args.word() {
            "stop" => return Ok(ok(actions::stop(&mobile)?)),
            "step" => return Ok(actions::enqueue_step(&mobile)?.to_string()),
            "go" => Action::Go(read_point(args)),
            "follow" => Action::Follow(Following {
                target: self.key(args)?,
                offset: args.vec3(),
                frame: if args.word() == "world" { Frame::World } else { Frame::Target },
            }),
            "face" => Action::Face(read_point(args)),
            "jump" => Action::Jump,
            "use" => Action::Use(args.vec3()),
            "say" => Action::Say(args.text()),
            "emote" => Action::Emote(args.text()),
            "take" => Action::Take(self.key(args)?),
            "drop" => Action::Drop,
            "give" => Action::Give(self.key(args)?),
            "hit" => Action::Hit(self.key(args)?),
            "wait" => Action::Wait(args.number()),
            word => panic!("no action `{word}`"),
        };
        Ok(actions::enqueue(&mobile, &action)?.to_string())
    }

    pub fn chat(&self, args: &mut Args<'_>) -> Outcome {
        let (through, verb, channel) = (self.entity(args)?, args.word(), args.number());
        Ok(ok(match verb {
            "listen" => chat::listen(&through, channel),
            "stop" => chat::stop_listening(&through, channel),
            "whisper" => chat::speak(&through, channel, Volume::Whisper, &args.text()),
            "shout" => chat::speak(&through, channel, Volume::Shout, &args.text()),
            _ => chat::speak(&through, channel, Volume::Say, &args.text()),
        }?))
    }
}

pub fn timer(args: &mut Args<'_>) -> Outcome {
    Ok(match args.word() {
        "now" => timers::now().to_string(),
        "rate" => timers::ticks_per_second().to_string(),
        "cancel" => done(|| timers::cancel(args.number())),
        kind => timers::start(args.number(), kind == "every")?.to_string(),
    })
}

/// The scope is `shared` or a profile's UUID.
pub fn storage(args: &mut Args<'_>) -> Outcome {
    let scope = |args: &mut Args<'_>| parse_uuid(args.word()).map_or(Scope::Shared, Scope::Profile);
    Ok(match args.word() {
        "get" => {
            or_none(storage::get(scope(args), &args.text()).as_deref().map(crate::args::bytes))
        }
        "set" => ok(storage::set(scope(args), &args.text(), args.text().as_bytes())?),
        "delete" => ok(storage::delete(scope(args), &args.text())?),
        "keys" => {
            let (scope, prefix) = (scope(args), args.text());
            list(storage::keys(scope, &prefix, args.more().then(|| args.word())))
        }
        "commit" => done(storage::commit),
        "discard" => done(storage::discard),
        word => panic!("no `storage {word}`"),
    })
}

/// Numbers separated by commas.
pub fn units(words: &str) -> Vec<u64> {
    words.split(',').map(crate::args::parse).collect()
}

fn read_point(args: &mut Args<'_>) -> Point {
    Point { x: args.number(), z: args.number() }
}

pub fn point(Point { x, z }: Point) -> String {
    numbers(&[x, z])
}

fn read_offset(args: &mut Args<'_>) -> Offset {
    Offset { forward: args.number(), right: args.number(), up: args.number() }
}

fn offset(Offset { forward, right, up }: Offset) -> String {
    numbers(&[forward, right, up])
}
