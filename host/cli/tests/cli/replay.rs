//! `roost replay` and `--profile`.

use roost_tests::{Mod, Stage};

use super::*;

#[test]
fn a_recording_replays_to_the_same_transcript_and_shows_where_changed_mods_differ() {
    let stage = Stage::of([Mod::probe("a")]);
    let folder = Folder::empty().with("s", "wait 5\njoin ada\nmods\nwait 1s\nwhere ada");
    let with_mods = |line, status| Printed::by(folder.command(line).arg(stage.path()), status);
    let transcript = with_mods("run --script s --record tape", 0).out;
    assert_eq!(folder.roost("replay tape", 0).err_has("every hash matches").out, transcript);
    with_mods("replay tape --with", 0).err_has("behave the same");

    let folder = folder.with("slow.toml", "session.tick_rate = 32");
    let with_mods = |line, status| Printed::by(folder.command(line).arg(stage.path()), status);
    with_mods("run --script s --record slow --config slow.toml", 0);
    with_mods("replay slow --config slow.toml --with", 0).err_has("behave the same");

    stage.install(Mod::probe("a").hooks("on_join"));
    with_mods("replay tape --with", 1)
        .out_has("first difference at tick 6")
        .out_has("+6 t:a join 1");

    let whole = fs::read(folder.path("tape")).unwrap();
    let folder = folder.with("cut", &whole[..whole.len() - 3]);
    folder.roost("replay cut", 0).err_has("the recording was cut short after tick");
    folder.roost("replay s", 2).err_has("it is not a Roost recording");
}

#[test]
fn a_profile_gives_the_fuel_to_the_handler_that_burnt_it_and_changes_nothing() {
    let stage = Stage::of([Mod::probe("a").hooks("on_join").on("join", "burn 20000000")]);
    let folder = Folder::empty().with("s", "join ada\nwait 2s\nmods");
    let run = |line| Printed::by(folder.command(line).arg(stage.path()), 0).out;
    assert_eq!(run("run --script s --profile flame.svg"), run("run --script s"));

    let graph = folder.read("flame.svg");
    let share = |frame: &str| -> f32 {
        let title = graph.split("<title>").find(|title| title.starts_with(frame)).unwrap();
        title.split_once("fuel, ").unwrap().1.split('%').next().unwrap().parse().unwrap()
    };
    assert!(share("on-join (") > 95.0);
    assert!(graph.contains("probe_server::"));
}
