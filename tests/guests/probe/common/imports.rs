//! Commands for the imports that both halves have.

use crate::args::{Args, Refusal, list, ok, parse_uuid, uuid};
use crate::host::audio::{self, Bus};
use crate::host::log::{Level, log};
use crate::host::types::Cause;
use crate::host::{event, resolve, session, signal};
use crate::program::Memory;

/// `None` if the command is not one of these.
pub fn command(
    memory: &mut Memory,
    name: &str,
    args: &mut Args<'_>,
) -> Result<Option<String>, Refusal> {
    let context = memory.context;
    let context = || context.expect("`init` has no event");
    let mut event_id = || if args.more() { parse_uuid(args.word()).unwrap() } else { context().id };
    Ok(Some(match name {
        "event-id" => uuid(context().id),
        "raised-at" => context().raised_at.to_string(),
        "age" => (context().now - context().raised_at).to_string(),
        "ticks" => memory.ticks.to_string(),
        "dt" => memory.dt.to_string(),
        "instance" => event::instance_of(event_id())?.to_string(),
        "cause" => match event::cause_of(event_id())? {
            None => "none".to_owned(),
            Some(Cause::Engine) => "engine".to_owned(),
            Some(Cause::Player(session)) => format!("player {session}"),
            Some(Cause::Mod(source)) => format!("mod {source}"),
            Some(Cause::Operator) => "operator".to_owned(),
            Some(Cause::Platform) => "platform".to_owned(),
        },
        "resolve" => match args.word() {
            "signal" => resolve::signal(&args.text()),
            "request" => resolve::request(&args.text()),
            "sound" => resolve::sound(&args.text()),
            "component" => resolve::component(&args.text()),
            "field" => resolve::field(args.id(resolve::component)?, &args.text()),
            "source" => resolve::source(&args.text()),
            kind => panic!("`{kind}` cannot be resolved"),
        }?
        .to_string(),
        "raise" => ok(signal::signal(args.id(resolve::signal)?, args.text().as_bytes())?),
        "subscribe" => {
            let name = args.word();
            let id = Args::new(name).id(resolve::signal)?;
            signal::subscribe(id)?;
            ok(memory.signal_names.insert(id, name.rsplit('/').next().unwrap().to_owned()))
        }
        "participants" => list(session::participants()),
        "get-all" => {
            let pairs = session::get_all(args.number());
            list(pairs.iter().map(|(key, value)| format!("{key}={value}")))
        }
        "play" => {
            let sound = args.id(resolve::sound)?;
            let bus = match args.word() {
                "effects" => Bus::Effects,
                "environment" => Bus::Environment,
                "music" => Bus::Music,
                _ => Bus::Interface,
            };
            ok(audio::play(sound, bus, &args.all(|args| (args.text(), args.value())))?)
        }
        "log" => {
            let level = match args.word() {
                "trace" => Level::Trace,
                "debug" => Level::Debug,
                "info" => Level::Info,
                "warn" => Level::Warn,
                _ => Level::Error,
            };
            log(level, &args.text());
            ok(())
        }
        _ => return Ok(None),
    }))
}
