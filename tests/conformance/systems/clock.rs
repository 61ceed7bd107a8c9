//! The wall clock and alarms.

use std::time::{Duration, SystemTime};

use roost_host::{Input, SessionOptions, scenario};
use roost_tests::{Game, Mod, Stage};

use crate::persistence::assert_replays;

/// 2027-03-01T12:00:00Z.
const NOON: u64 = 1_803_902_400;

fn stage() -> Stage {
    Stage::of([Mod::guest("t:alarmist")]).troubled()
}

fn saving(stage: &Stage) -> SessionOptions {
    SessionOptions::default().data(stage.path().join("data"))
}

fn at(stage: &Stage, time: &str) -> Game {
    let input = scenario::parse_input(&format!("clock {time}")).unwrap().unwrap();
    stage.start_with(saving(stage).before_init(input))
}

/// What the mod's clock reads on the next tick, in milliseconds.
fn read(game: &mut Game) -> u128 {
    let (_, line) = game.play("forget\nverb time").find("it is ")[0];
    let (sdk, wasi) = line.split_once("it is ").unwrap().1.split_once(" and ").unwrap();
    assert_eq!(sdk, wasi);
    sdk.parse().unwrap()
}

/// CLK-2
#[test]
fn in_virtual_time_it_follows_the_tick_from_1970_and_a_line_moves_it_forward() {
    stage().play(&format!(
        "
        see started at 0
        wait 127
        verb time
        see it is 2000 and 2000
        clock 2027-03-01T13:00:00+01:00
        verb time
        see it is {NOON}000 and {NOON}000
        clock +1d
        see host the clock reads 2027-03-02T12:00:00Z
        clock +2h 30m
        clock
        count 2 the clock reads 2027-03-02T14:30:00Z
        clock 2027-03-01T12:00:00Z
        see refused: the clock reads 2027-03-02T14:30:00Z and never goes back
        clock +26000w
        see refused: that is past the year 2500
        "
    ));
}

/// CLK-2
#[test]
fn a_time_that_is_ambiguous_or_out_of_range_is_refused_with_an_example() {
    for text in
        ["2027-03-01", "2027-03-01T12:00", "01/03/2027", "1969-12-31T00:00Z", "9000-01-01T00:00Z"]
    {
        let problem = scenario::parse_input(&format!("clock {text}")).unwrap_err();
        assert!(problem.fix().contains("2027-03-01T12:00:00Z"), "{problem}");
    }
    for text in ["-1d", "+1mo", "+1", "+tomorrow"] {
        assert!(scenario::parse_input(&format!("clock {text}")).unwrap_err().fix().contains("+1d"));
    }
}

/// CLK-2
#[test]
fn it_can_be_set_before_init_and_goes_on_from_where_the_save_stopped() {
    let stage = stage();
    let mut game = at(&stage, "2027-03-01T12:00:00Z");
    game.play(&format!("see started at {NOON}\nwait 5s"));
    game.session.finish().unwrap();
    stage.start_with(saving(&stage)).play(&format!("see started at {}", NOON + 5));
    at(&stage, "1999-01-01T00:00:00Z").play("see started at 915148800");
}

/// CLK-1
#[test]
fn a_live_clock_follows_the_machines_never_goes_back_and_replays() {
    let machine = || SystemTime::UNIX_EPOCH.elapsed().unwrap().as_millis();
    let stage = stage();
    let file = stage.path().join("live.roost");
    let before = machine();
    let mut game = stage.start_with(SessionOptions::default().live(true).record(&file));
    let (_, started) = game.find("started at ")[0];
    assert!(started.rsplit(' ').next().unwrap().parse::<u128>().unwrap() >= before / 1000);

    let mut last = 0;
    // Ticks that run far faster than real time, then a stall.
    for (ticks, pause) in [(640, 0), (0, 1500), (640, 0)] {
        game.wait(ticks);
        std::thread::sleep(Duration::from_millis(pause));
        let (before, now, after) = (machine(), read(&mut game), machine());
        assert!(now >= last && (before - 1000..after + 1000).contains(&now), "{now} at {before}");
        last = now;
    }
    game.send(Input::Console { line: "machine-clock 0".to_owned() });
    assert!(read(&mut game) >= last);
    game.play("clock +1d\nsee refused: a live server's clock follows the machine's");

    let transcript = game.transcript();
    game.session.finish().unwrap();
    assert_replays(&file, &transcript);
}

/// CLK-3
#[test]
fn alarms_go_off_once_in_order_and_can_be_moved_and_cancelled() {
    stage().play(
        "
        verb set late 50
        verb set early 90
        verb set early 20
        verb set dropped 10
        verb cancel dropped
        verb set undone 10
        verb when early
        see early is due Some(20)
        wait 19s
        never ring
        clock +1h
        then ring 1: early due 20
        then ring 2: late due 50
        wait 2s
        verb when early
        see early is due None
        count 2 ring
        ",
    );
}

/// CLK-3
#[test]
fn an_alarm_outlasts_a_reload_and_a_crash_and_goes_off_late_if_the_server_was_down() {
    let stage = stage();
    stage
        .start_with(saving(&stage))
        .play("verb set again 60\nwait 1\nreload alarmist\nwait 4\nclock +1m\nsee ring 1");
    at(&stage, "+3m")
        .play("wait 1\nthen ring 2: again due 120\nthen ring 4: again due 240\ncount 3 ring");
    at(&stage, "+0s").play("wait 1s\nnever ring\nverb when again\nsee Some(300)");
}

/// CLK-3
#[test]
fn a_handler_that_fails_has_had_its_alarm_and_one_that_is_broken_off_gets_it_again() {
    let stage = stage();
    let mut game = stage.start_with(saving(&stage));
    game.play(
        "
        verb set err 0
        verb set panic 0
        wait 2s
        count 1 ring 1: err
        count 1 ring 1: panic
        verb set slow 0
        wait 8
        disable alarmist
        enable alarmist
        wait 8
        count 2 ring 1: slow
        ",
    );
    drop(game);
    stage
        .start_with(saving(&stage))
        .play("wait 2s\ncount 1 ring 1: slow\nverb set next 0\nwait 2\nsee ring 2: next");
}

/// CLK-3, RLD-5
#[test]
fn alarms_roll_back_with_storage_and_count_against_its_limits() {
    let stage = stage().limits("storage_mb = 0; storage_key_bytes = 8");
    stage.play(
        "verb set x 1\nsee set-alarm refused (code 4)\nverb set far-too-long 1\nsee (code 2)",
    );
    self::stage().play(
        "
        verb set old 5
        wait 1
        reload alarmist
        wait 4
        verb set new 5
        verb cancel old
        wait 1
        rollback alarmist
        wait 6s
        see ring 1: old
        never new
        ",
    );
}

/// CLK-3, REC-1
#[test]
fn a_session_that_starts_from_a_saved_clock_and_alarm_replays() {
    let stage = stage();
    let mut game = at(&stage, "2027-03-01T12:00:00Z");
    let before = (game.session.state_hash(), game.status("t:alarmist").storage_bytes);
    game.play("verb set soon 1");
    assert_ne!(game.session.state_hash(), before.0);
    assert!(game.status("t:alarmist").storage_bytes > before.1);
    drop(game);

    let file = stage.path().join("session.roost");
    let mut game = stage.start_with(saving(&stage).record(&file));
    let transcript = game.play(&format!("wait 2s\nsee soon due {}", NOON + 1)).transcript();
    game.session.finish().unwrap();
    assert_replays(&file, &transcript);
}
