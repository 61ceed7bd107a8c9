//! Files that earlier releases wrote, in `tests/samples`. They are never edited.

use std::fs;
use std::path::PathBuf;

use roost_host::{Replay, SessionOptions};
use roost_tests::{Mod, Stage, guests, host, wat};

use super::replay::play_back;
use super::{play_to_the_end, saving, visit};
use crate::kit::with_door;

pub fn sample(name: &str) -> PathBuf {
    guests::repository().join("tests/samples").join(name)
}

pub fn keeper() -> Mod {
    with_door("").manifest("[roost]\nsave-entities = true")
}

/// OUR-5, STO-7
#[test]
fn a_save_in_each_format_opens_whole_and_again() {
    for name in ["save-1.db", "save-2.db"] {
        let stage = Stage::of([keeper()]);
        stage.write("data/roost.db", fs::read(sample(name)).unwrap());
        stage.start_with(saving(&stage)).session.finish().unwrap();
        assert_has_the_sample(&stage);
    }
}

/// STO-6, STO-7
#[test]
fn a_migration_takes_an_absent_mods_data_along_and_leaves_a_copy_in_the_old_format() {
    let stage = Stage::of([Mod::new("other")]);
    stage.write("data/roost.db", fs::read(sample("save-1.db")).unwrap());
    visit(&stage, "see the save has data of t:a");
    let stage = stage.with(keeper());
    assert_has_the_sample(&stage);

    let copy = stage.path().join("data/roost-format-1.db");
    let format = |file| {
        let database = rusqlite::Connection::open(file).unwrap();
        database.pragma_query_value(None, "user_version", |row| row.get::<_, i32>(0)).unwrap()
    };
    assert_eq!([format(&copy), format(&stage.path().join("data/roost.db"))], [1, 2]);
    let restored = Stage::of([keeper()]);
    restored.write("data/roost.db", fs::read(copy).unwrap());
    assert_has_the_sample(&restored);
}

#[track_caller]
fn assert_has_the_sample(stage: &Stage) {
    visit(stage, WHAT_THE_SAMPLE_HAS);
}

pub const WHAT_THE_SAMPLE_HAS: &str = "
        join ada
        until ada joined
        wait 2
        at ada -7 0.9 8
        as ada persona
        see to:ada Your personas: ada, Zoë. You wear Zoë.
        a: profile-of 1 => $zoe
        a: storage get $zoe hat; storage get shared año => red; 41
        a: gate = by-id gate/1; pos gate; get gate label text => ok; 1 2 3; \"Hello\"
        a: left = by-id leaf; pos left; get left material base_color => ok; -2 0 0; 0 1 0 1
        a: pig = by-id pig; apple = by-id apple; things speed pig => ok; ok; 2.5
        a: things sense @1 20 => error *
        a: put pig 30 0.5 30
        a: pos apple => 30 * 30
                at named 9 0.5 9
        ";

/// What happened, without the figures that follow from prices.
fn events(transcript: &str) -> Vec<&str> {
    transcript.lines().map(|line| line.split(": fuel ").next().unwrap()).collect()
}

/// REC-4
#[test]
fn a_recording_in_each_format_plays_as_it_did_when_it_was_made() {
    for name in ["recording-1", "recording-2"] {
        let mut replay = Replay::open(host(), sample(&format!("{name}.roost"))).unwrap();
        let (transcript, differing) = play_back(&mut replay);
        assert!(replay.ended_in_order());
        let stored = fs::read_to_string(sample(&format!("{name}.transcript"))).unwrap();
        assert_eq!(events(&transcript), events(&stored));
        assert!(
            differing.is_empty() || replay.made_elsewhere().is_some(),
            "rules or prices have changed, at ticks {differing:?}; raise the version in Cargo.toml"
        );
    }
}

/// Run this, with new names above, when a format gets a new version.
#[test]
#[ignore = "it writes into the repository"]
fn write_missing_samples() {
    let keep = |from: PathBuf, name| {
        if !sample(name).exists() {
            fs::copy(from, sample(name)).unwrap();
        }
    };
    let stage = Stage::of([keeper()]);
    visit(
        &stage,
        "
        join ada
        as ada persona new Zoë
        as ada persona switch zoë
        place ada -7 0.9 8
        spawn block 9 0.5 9 as named
        a: profile-of 1 => $zoe
        a: storage set $zoe hat red; storage set shared año 41
        a: gate = spawn door 1 2 3; set-id gate gate/1; set gate label text text Hello
        a: left = part gate frame/left; set-id left leaf; put left -2 0 0
        a: set left material base_color rgba 0 1 0 1
        a: pig = spawn pig 5 0.5 5; set-id pig pig; things set-speed pig 2.5
        a: apple = spawn apple 6 0.1 5; set-id apple apple; act pig take apple
        wait 1s
        ",
    );
    keep(stage.path().join("data/roost.db"), "save-2.db");

    // The probe would make the sample a hundred times larger.
    stage.install(keeper().server(wat::server(
        r#"(import "host/log" "log" (func $log (param i32 i32 i32))) (data (i32.const 64) "hello")
           (func (export "API#init") (call $log (i32.const 2) (i32.const 64) (i32.const 5)))"#,
    )));
    let file = stage.path().join("sample.roost");
    let options: SessionOptions = saving(&stage).seed(7).record(&file);
    let transcript = play_to_the_end(
        stage.start_with(options),
        "
        join ada
        join operator grace
        join guest gus
        join bot bob
        persona bob
        steer gus 1 0.5
        as ada go 0 0
        spawn pig 2 3 2 yaw 90 as rex
        place bob 4 1 2
        listen 5
        wait 8
        chat rex 5 oink
        field rex capture self
        field rex move 1 0 2
        field rex
        verb missing
        where gus
        wait 32
        reload a
        wait 2
        rollback a
        disable a
        enable a
        save
        mods
        despawn rex
        leave gus
        kick ada
        wait 2
        ",
    );
    keep(file, "recording-2.roost");
    stage.write("transcript", transcript);
    keep(stage.path().join("transcript"), "recording-2.transcript");
}
