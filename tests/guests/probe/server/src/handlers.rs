//! The exports. Each logs its event and runs the program for it.

use std::collections::BTreeMap;

use crate::args::{bytes, case, list, numbers, or_none, parse, uuid};
use crate::bindings::exports::ironlark::host::server_api::{
    self, Arrival, ContactEdge, LeaveReason, TargetRef, Verdict,
};
use crate::bindings::exports::roost::ext::action_events::{self, Deed, Ended, Outcome, Party};
use crate::bindings::exports::roost::ext::chat_events::{self, Message};
use crate::bindings::exports::roost::ext::thing_events::{self, Lifecycle};
use crate::bindings::exports::roost::ext::{command_events, field_events, reload, timer_events};
use crate::entities::{object, vec3};
use crate::ext::actions::{VerbKind, register_verb};
use crate::ext::command::Point;
use crate::host::player::Player;
use crate::host::types::{Context, Error, PhysicsObject, Uuid, Vec3};
use crate::host::{resolve, signal_to};
use crate::program::Interpreter;
use crate::systems::{point, units};
use crate::{Probe, ext, handle};

pub struct Exports;

fn event(context: Context, player: Option<&Player>, handler: &str, details: &str) {
    let who = player.map_or(String::new(), |player| format!("{} ", player.session()));
    handle(Some(context), player, None, |probe| probe.event(handler, &(who + details)));
}

/// One event for each of a batch.
fn events<T>(context: Context, handler: &str, batch: &[T], describe: fn(&Probe<'_>, &T) -> String) {
    handle(Some(context), None, None, |probe| {
        batch.iter().for_each(|item| probe.event(handler, &describe(probe, item)));
    });
}

fn answer() -> Option<Result<String, String>> {
    handle(None, None, None, |probe| probe.state.answer.clone())
}

fn start(handler: &str) {
    let mut programs: BTreeMap<String, String> =
        serde_json::from_str(&ext::settings::get()).unwrap();
    // Each probe has a verb of its own, so that no two clash.
    register_verb(&programs.remove("obey").unwrap(), "runs a program", VerbKind::Operator).unwrap();
    handle(None, None, None, |probe| {
        probe.state.memory.programs = programs;
        probe.event(handler, "");
    });
}

macro_rules! structural {
    ($($export:ident)*) => {$(
        fn $export(context: Context) -> Verdict {
            event(context, None, "structural", stringify!($export));
            Verdict::Allow
        }
    )*};
}

impl server_api::Guest for Exports {
    fn init() {
        start("init");
    }

    fn on_join(context: Context, player: &Player, arrival: Arrival) {
        event(context, Some(player), "join", &case(arrival));
    }

    fn on_leave(context: Context, player: &Player, reason: LeaveReason) {
        event(context, Some(player), "leave", &case(reason));
    }

    fn on_tick(context: Context, dt: f32) {
        handle(Some(context), None, None, |probe| probe.tick(dt));
    }

    fn on_interact(
        context: Context,
        player: &Player,
        target: TargetRef<'_>,
        at: Vec3,
        distance: f32,
    ) {
        let (who, distance) = (player.session(), numbers(&[distance]));
        let details = format!("{who} id={} at {} distance {distance}", target.id, vec3(at));
        handle(Some(context), Some(player), target.entity, |probe| {
            probe.event("interact", &details)
        });
    }

    fn on_contact(
        context: Context,
        target: TargetRef<'_>,
        other: PhysicsObject,
        at: Vec3,
        edge: ContactEdge,
    ) {
        let details = format!("{} id={} {} at {}", case(edge), target.id, object(&other), vec3(at));
        handle(Some(context), None, target.entity, |probe| probe.event("contact", &details));
    }

    fn on_request(
        context: Context,
        player: &Player,
        request: u32,
        payload: Vec<u8>,
    ) -> Result<Vec<u8>, Error> {
        if resolve::request("programs").ok() == Some(request) {
            let programs = handle(None, None, None, |probe| probe.state.memory.programs.clone());
            let line = |(handler, program): (&String, _)| {
                Some(format!("{} {program}\n", handler.strip_prefix("client-")?))
            };
            return Ok(programs.iter().filter_map(line).collect::<String>().into_bytes());
        }
        event(context, Some(player), "request", &bytes(&payload));
        let refusal = |message| Error { code: 5, message, data: vec![1] };
        answer().map_or(Ok(payload), |answer| answer.map(String::into_bytes).map_err(refusal))
    }

    fn on_signal(context: Context, signal: u32, source: u32, payload: Vec<u8>) {
        handle(Some(context), None, None, |probe| probe.signal(signal, source, &payload));
    }

    structural! {
        on_body_created on_body_destroyed on_entity_spawned on_entity_despawned
        on_component_changed on_map_loaded on_map_unloaded on_session_started on_session_ended
        on_possession_changed on_profile_swapped body_spawn_requested
    }
}

impl thing_events::Guest for Exports {
    fn on_lifecycle(context: Context, changes: Vec<Lifecycle>) {
        events(context, "thing", &changes, |probe, change| match change {
            Lifecycle::Appeared(it) => format!("appeared {}", probe.instance(it)),
            Lifecycle::Gone(it) => format!("gone {}", probe.instance(it)),
        });
    }
}

impl timer_events::Guest for Exports {
    fn on_timers(context: Context, fired: Vec<u64>) {
        events(context, "timer", &fired, |_, timer| timer.to_string());
    }
}

impl field_events::Guest for Exports {
    fn on_cards_ready(context: Context, cards: Vec<u64>) {
        event(context, None, "cards", &list(cards));
    }

    fn on_held(context: Context, thing: Uuid, held: bool) {
        events(context, "held", &[(thing, held)], |probe, (thing, held)| {
            format!("{} {held}", probe.name(*thing))
        });
    }
}

impl command_events::Guest for Exports {
    fn provide_targets(context: Context, player: &Player) -> Vec<u64> {
        event(context, Some(player), "targets", "");
        answer().map_or(Vec::new(), |answer| units(&answer.unwrap()))
    }

    fn on_select(context: Context, player: &Player, start: Point, end: Point) {
        event(context, Some(player), "select", &format!("{} to {}", point(start), point(end)));
    }

    fn on_press(context: Context, player: &Player, action: String, cursor: Option<Point>) {
        event(
            context,
            Some(player),
            "press",
            &format!("{action} at {}", or_none(cursor.map(point))),
        );
    }

    fn on_orders_ended(context: Context, arrived: Vec<u64>, stuck: Vec<u64>) {
        event(context, None, "orders", &format!("arrived {} stuck {}", list(arrived), list(stuck)));
    }
}

fn deed(probe: &Probe<'_>, deed: &Deed) -> String {
    let party = |party: Party| party.session.map_or(probe.name(party.key), |it| format!("@{it}"));
    let (target, item) = (deed.target.map(party), deed.item.map(|item| probe.name(item)));
    format!("{} {} target={} item={}", party(deed.actor), deed.verb, or_none(target), or_none(item))
}

impl action_events::Guest for Exports {
    fn on_actions_ended(context: Context, ended: Vec<Ended>) {
        events(context, "ended", &ended, |probe, ended| {
            let outcome = match &ended.outcome {
                Outcome::Failed(why) => format!("failed: {why}"),
                outcome => case(outcome),
            };
            format!("{} {} {outcome}", probe.name(ended.actor), ended.action)
        });
    }

    fn on_step(context: Context, step: u64, actor: Uuid) {
        events(context, "step", &[(step, actor)], |probe, (step, actor)| {
            format!("{} {step}", probe.name(*actor))
        });
    }

    /// A program that starts with `@2` is passed on to that participant's client half.
    fn on_verb(context: Context, player: Option<&Player>, verb: String, arguments: String) {
        if !verb.starts_with("obey") {
            return event(context, player, "verb", &format!("{verb} {arguments}"));
        }
        match arguments.strip_prefix('@').and_then(|rest| rest.split_once(' ')) {
            Some((session, program)) => {
                let obey = resolve::signal("obey").unwrap();
                signal_to::signal_to(parse(session), obey, program.as_bytes()).unwrap();
            }
            None => handle(Some(context), player, None, |probe| probe.obey(&arguments)),
        }
    }

    fn on_completed(context: Context, deeds: Vec<Deed>) {
        events(context, "completed", &deeds, deed);
    }

    fn approve(context: Context, asked: Deed) -> Result<(), String> {
        events(context, "approve", &[asked], deed);
        answer().transpose().map(drop)
    }
}

impl chat_events::Guest for Exports {
    fn on_heard(context: Context, messages: Vec<Message>) {
        events(context, "heard", &messages, |probe, message| {
            let Message { channel, text, speaker, listeners } = message;
            let listeners = listeners
                .iter()
                .map(|it| format!("{} {}", probe.name(it.key), numbers(&[it.distance])));
            format!(
                "{channel} {} by {} from {} {} at {} session={} profile={}",
                bytes(text.as_bytes()),
                list(listeners),
                probe.name(speaker.key),
                speaker.name,
                vec3(speaker.position),
                or_none(speaker.session),
                or_none(speaker.profile.map(uuid)),
            )
        });
    }
}

/// It hands over what `answer` set, and nothing without it. The new build refuses the state `bad`.
impl reload::Guest for Exports {
    fn hand_over() -> Option<Vec<u8>> {
        handle(None, None, None, |probe| probe.event("hand-over", ""));
        answer()?.ok().map(String::into_bytes)
    }

    fn restore(state: Vec<u8>) -> Result<(), String> {
        handle(None, None, None, |probe| probe.event("restore", &bytes(&state)));
        if state == b"bad" { Err("bad state".to_owned()) } else { Ok(()) }
    }

    fn resume() {
        start("resume");
    }
}
