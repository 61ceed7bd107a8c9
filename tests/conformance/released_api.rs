//! The released API that `roost-host` re-exports from another crate, used by its released paths.
//!
//! cargo-semver-checks cannot follow such a re-export, so `.ci/released` leaves these items to this
//! file. Most of it is checked by compiling. Add to it, but change no line to make it compile.

use std::collections::{BTreeMap, BTreeSet};
use std::error::Error;
use std::fmt::Debug;
use std::hash::Hash;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use roost_host::Limits;
use roost_host::content::{
    Audience, BUILD_FOLDER, Bundle, Config, Content, ContentError, Control, Environment, Half,
    Hook, InputHook, Installed, Mod, Options, Problem, Rescan, Severity, Signal, Sound,
    UnknownControl, Update, is_name,
};
use roost_host::world::{self, Archetype, Catalog, ModId};
use serde::Serialize;
use serde::de::DeserializeOwned;

macro_rules! implement {
    ($($item:ty),+: $($bounds:tt)+) => {
        const _: () = {
            const fn has<T: $($bounds)+>() {}
            $(has::<$item>();)+
        };
    };
}

macro_rules! fields {
    ($item:ty { $($($field:ident),+: $kind:ty;)+ }) => {
        const _: fn(&$item) = |item| {
            $($(let _: *const $kind = &raw const item.$field;)+)+
        };
    };
}

implement!(
    Audience, Bundle, Config, Content, ContentError, Control, Environment, Half, Hook, InputHook,
    Installed, Limits, Mod, Options, Problem, Rescan, Severity, Signal, Sound, UnknownControl, Update:
    Clone + Debug + Send + Sync + Unpin + UnwindSafe + RefUnwindSafe
);
implement!(
    Audience, Bundle, Control, Half, Hook, InputHook, Installed, Severity, Signal, Sound,
    UnknownControl: Eq
);
implement!(Config, Environment, Limits: PartialEq);
implement!(Audience, Control, Environment, Hook, Severity: Copy);
implement!(Audience, Control, Hook: Hash);
implement!(Control, Hook: Ord);
implement!(Bundle, Environment, Limits, Options: Default);
implement!(Audience, Bundle, Control, Limits: Serialize + DeserializeOwned);
implement!(Environment: Serialize);
implement!(ContentError, Problem, UnknownControl: Error);
implement!(ContentError: From<Problem> + From<Vec<Problem>>);

fields!(Content { config: Arc<Config>; mods: Arc<[Arc<Mod>]>; problems: Arc<[Problem]>; });
fields!(ContentError { problems: Vec<Problem>; });
fields!(Config {
    personas, guests, audio_enabled: bool;
    tick_rate, save_every_seconds: u32;
    allowed_origins: Vec<String>;
    gains: BTreeMap<String, f32>;
    limits: Limits;
    world_limits: world::Limits;
});
fields!(Environment { sun_direction: world::Vec3; sun_illuminance: f32; shadows: bool; });
fields!(Half { file: String; bytes: Arc<[u8]>; hooks: BTreeSet<Hook>; inputs: Vec<InputHook>; });
fields!(InputHook { index: u32; name: String; bindings: Vec<Control>; disabled: bool; });
fields!(Installed { id: String; path: PathBuf; });
fields!(Limits {
    fuel_per_second, client_fuel_per_second, init_fuel, call_ticks, memory_mb, request_seconds,
    sounds_per_second, storage_mb, reload_ticks, forgive_seconds, quarantine_seconds: u64;
    handles, payload_bytes, newest_payload_bytes, raises_per_tick, held_raises, queued_signals,
    queued_requests, queued_interactions, queued_arrivals, queued_inputs, queued_events,
    events_before_tick, overlay_chars, log_line_bytes, log_lines_per_call, sounds_at_once,
    sounds_per_bus, bindings, storage_key_bytes, storage_value_bytes, lines_told_per_tick,
    line_bytes: usize;
});
fields!(Mod {
    id: Arc<str>;
    version: semver::Version;
    folder, settings: String;
    needs: BTreeMap<String, semver::VersionReq>;
    server, client: Option<Half>;
    signals: Vec<Signal>;
    requests: Vec<String>;
    sounds: Vec<Sound>;
    archetypes: Vec<Archetype>;
    is_gamemode, wants_labels, saves_entities, may_spawn_foreign, muted: bool;
});
fields!(Options { config, content: Option<PathBuf>; map, gamemode: Option<String>; });
fields!(Rescan { files: Bundle; update: Result<Update, ContentError>; });
fields!(Signal { name: String; audience: Audience; keep_newest: bool; });
fields!(Sound { name, file: String; duration: Duration; bytes: Arc<[u8]>; });
fields!(Update {
    index: ModId;
    module: Arc<Mod>;
    archetypes: Vec<Archetype>;
    signals: Vec<Signal>;
    requests: Vec<String>;
    sounds: Vec<Sound>;
    warnings: Vec<Problem>;
});

type Read<T> = Result<T, ContentError>;

const _: fn(PathBuf, &Options) -> Read<Content> = Content::load;
const _: fn(&'static str, &Options) -> Read<Vec<Installed>> = Content::installed;
const _: fn(&Bundle) -> Read<Content> = Content::from_bundle;
const _: fn(&Content) -> &Bundle = Content::bundle;
const _: fn(&Content) -> Option<&Path> = Content::root;
const _: fn(&Content, &str) -> Option<ModId> = Content::find;
const _: fn(&Content) -> String = Content::load_order;
const _: fn(&Content) -> Environment = Content::environment;
const _: fn(&Content) -> Catalog = Content::catalog;
const _: fn(&Content, &str) -> Rescan = Content::rescan_mod;
const _: fn(&Content, &str, &Bundle) -> Read<Update> = Content::rescan_bundle;
const _: fn(&mut Content, &Update) = Content::apply;
const _: [fn(&Half) -> bool; 2] = [Half::ticks, Half::hears_arrivals];
const _: fn(&Problem) -> Severity = Problem::severity;
const _: [fn(&Problem) -> Option<&str>; 2] = [Problem::mod_id, Problem::file];
const _: fn(&Problem) -> Option<(usize, usize)> = Problem::position;
const _: [fn(&Problem) -> &str; 2] = [Problem::cause, Problem::fix];
const _: fn(&Problem) -> miette::Report = Problem::report;
const _: fn(&str) -> bool = is_name;

#[test]
fn the_enums_keep_their_variants_and_numbers() {
    let hooks = [Hook::Join, Hook::Leave, Hook::Tick, Hook::Interact, Hook::Contact];
    assert_eq!(hooks.map(|hook| hook as u8), [0, 1, 2, 3, 4]);
    let severities = [Severity::Warning, Severity::LeftOut, Severity::Error];
    assert_eq!(severities.map(|severity| severity as u8), [0, 1, 2]);

    // This one is exhaustive, so it can gain no variant either.
    let audiences = [Audience::ServerMods, Audience::ClientMods, Audience::Clients];
    let [Audience::ServerMods | Audience::ClientMods | Audience::Clients, ..] = audiences;
    assert_eq!(audiences.map(|audience| audience as u8), [0, 1, 2]);
}

#[test]
fn the_constant_and_the_iterators_keep_their_values() {
    assert_eq!(BUILD_FOLDER, "target/wasm32-wasip2/release");

    let control: Control = Control::all().next().unwrap();
    assert_eq!(control.to_string().parse(), Ok::<_, UnknownControl>(control));

    let bundle = Bundle::default();
    assert_eq!(bundle.files().next(), None::<(&str, &Arc<[u8]>)>);
}
