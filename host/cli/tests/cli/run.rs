use std::io::Write;
use std::process::Stdio;

use super::*;

const SCRIPT: &str = "# Café\njoin Íñigo\nspawn kit:props/archetype/crate 1 2 3 as box\nwhere box\nexpect box at 1.00 2.00 3.00\n";

#[test]
fn a_transcript_is_the_same_from_any_folder_and_however_the_script_was_saved() {
    let site = || Folder::with_props().with("workshop/kit/Bad/mod.toml", "");
    let clean = site().with("s", SCRIPT).roost("run --script s", 0);
    clean.out_has("1 host box at 1.00 2.00 3.00\n").out_has("workshop/kit/Bad");
    for saved in [
        SCRIPT.replace('\n', "\r\n"),
        SCRIPT.replace('\n', "\r"),
        format!("\u{feff}{SCRIPT}"),
        SCRIPT.replace('\n', " \t\n\n\t").replace("1 2 3", "1\t2\u{a0} 3"),
        SCRIPT.trim_end().to_owned(),
    ] {
        let (content, elsewhere) = (site(), Folder::empty().with("s", &saved));
        assert_eq!(
            Printed::by(elsewhere.command("run --script s").arg(content.path("")), 0).out,
            clean.out,
            "{saved:?}"
        );
    }
}

#[test]
fn a_failed_expectation_exits_1_and_shows_its_line_and_the_transcript() {
    let folder = Folder::with_props().with("s", "join ada\nexpect bob joined\njoin bob");
    folder
        .roost("run --script s", 1)
        .err_has("s:2:1: by tick 1, no line of the transcript has `bob joined`")
        .err_has("expect bob joined")
        .err_has("    1 host ada joined")
        .out_has("2 host bob joined");
}

/// OUR-9
#[test]
fn a_mod_that_is_left_out_exits_1_after_the_rest_have_run() {
    let folder = Folder::with_props()
        .with("workshop/kit/bad/mod.toml", "[mod]\nversion = 'one'")
        .with("s", SCRIPT);
    folder
        .roost("run --script s", 1)
        .out_has("kit:bad is left out")
        .out_has("box at")
        .err_has("version = 'one'");
    folder.roost("test", 1).out_has("test every mod loads ... FAILED");
}

#[test]
fn bad_usage_configuration_or_script_exits_2_before_anything_runs() {
    let folder = Folder::with_props()
        .with("s", "join ada\n\n  jion bob")
        .with("c", "[session]\ntick_rat = 1");
    for (line, expected) in [
        ("run --script s", "s:3:3: `jion` is not a command"),
        ("run --script s", "did you mean `join`?"),
        ("run --script gone", "gone: cannot read it"),
        ("run --config c", "did you mean `tick_rate`?"),
        ("run --gamemode kit:props", "kit:props is not a gamemode"),
        ("run --map nonsense", "--map `nonsense` is not a mod id"),
        ("run gone", "gone: cannot open it"),
        ("run workshop", "roost new"),
        ("run --seed x", "--seed"),
    ] {
        assert_eq!(folder.roost(line, 2).err_has(expected).out, "");
    }
}

#[test]
fn a_script_can_come_from_stdin_and_a_closed_stdout_changes_no_exit_status() {
    let folder = Folder::with_props();
    for (expected, status) in [("ada joined", 0), ("bob joined", 1)] {
        let mut command = folder.command("run --script -");
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        drop((child.stdout.take(), child.stderr.take()));
        writeln!(child.stdin.take().unwrap(), "join ada\nexpect {expected}").unwrap();
        assert_eq!(child.wait().unwrap().code(), Some(status));
    }
}

#[test]
fn a_run_writes_nothing_unless_asked_to_save_or_record() {
    let folder = Folder::with_props().with("s", SCRIPT);
    folder.roost("run --script s", 0);
    assert_eq!(fs::read_dir(folder.path("")).unwrap().count(), 2);

    folder.roost("run --script s --data saves --record session.rec", 0);
    assert!(fs::read_dir(folder.path("saves")).unwrap().count() > 0);
    assert!(fs::metadata(folder.path("session.rec")).unwrap().len() > 0);
    folder.roost("run --data s", 2);
}

#[test]
fn help_has_examples_and_completions_know_the_flags() {
    for command in ["new", "build", "run", "test", "completions"] {
        Folder::empty()
            .roost(&format!("{command} --help"), 0)
            .out_has(&format!("Examples:\n  roost {command}"));
    }
    Folder::empty().roost("completions bash", 0).out_has("--bless");
}

#[test]
fn a_cache_that_cannot_be_used_is_named_and_stops_nothing() {
    let site = Folder::with_props().with("taken", "a file, not a folder");
    Printed::by(site.command("run").env("ROOST_CACHE_DIR", "taken"), 0)
        .err_has("warning: compiled mods cannot be kept in taken")
        .err_has("set ROOST_CACHE_DIR");
}

/// CLK-2
#[test]
fn now_sets_the_clock_and_a_time_without_a_zone_is_refused() {
    let site =
        Folder::with_props().with("a.scenario", "clock\nexpect reads 2027-03-01T12:00:00Z\n");
    site.roost("run --script a.scenario --now 2027-03-01T12:00:00Z", 0);
    site.roost("test --no-build --now 2027-03-01T13:00:00+01:00", 0);
    site.roost("run --script a.scenario", 1);
    site.roost("run --now 2027-03-01T12:00:00", 2).err_has("with `Z` or an offset");
}
