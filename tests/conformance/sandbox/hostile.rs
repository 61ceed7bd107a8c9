//! Beside any of these, a healthy mod gets every tick, and the hostile one its share at most.

use roost_tests::{Game, Mod, Stage, wat};

use crate::kit::kit;

const TICKS: u64 = 64;
const POOL: u64 = 2_000_000;
const MEMORY_MB: u64 = 16;
const LIMITS: &str = "fuel_per_second = 128_000_000; call_ticks = 24; memory_mb = 16; handles = 500; entities_per_mod = 500";
const ON_TICK: &str = r#"(export "API#on-tick") (param i64 i64 i64 i64 f32)"#;

/// Runs `t:bad` beside a mod that comes after it in load order, and checks what must always hold.
fn beside_a_healthy_mod(hostile: Mod) -> Game {
    let healthy = kit("healthy")
        .hooks("on_tick")
        .on("init", "quiet; c = spawn crate 0 0 0")
        .on("tick", "put c 1 2 3");
    let mut game = Stage::of([hostile.hooks("on_tick"), healthy]).limits(LIMITS).troubled().start();
    for _ in 0..TICKS {
        assert!(game.wait(1).status("t:bad").memory_bytes <= MEMORY_MB << 20);
    }
    let spent = game.status("t:bad").fuel_total;
    assert!(spent <= (TICKS + 1) * POOL, "it spent {spent} fuel");
    game.play(&format!("healthy: ticks; pos c => {TICKS}; 1 2 3\nnever t:healthy failed"));
    game
}

fn each_tick(program: &str) -> Game {
    beside_a_healthy_mod(kit("bad").on("init", "c = spawn crate 0 0 0").on("tick", program))
}

fn written(fields: &str) -> Game {
    beside_a_healthy_mod(Mod::new("bad").server(wat::server(fields)))
}

/// LIM-14, LIF-7, OUR-1
#[test]
fn a_call_that_never_ends_is_sliced_and_then_stopped() {
    for program in [
        "spin",
        "forever pos c",
        "forever raycast 0 9 0 0 -1 0 99",
        "forever clock",
        "sleep 999999999",
        "forever sleep 0",
    ] {
        let mut game = each_tick(program);
        game.play("count 2 t:bad failed in on-tick: *24 ticks\nsee t:bad: quarantined");
        assert!(game.status("t:bad").fuel_peak < POOL * 11 / 10, "{program}");
    }
}

/// LIF-10
#[test]
fn runaway_recursion_overflows_only_the_guests_stack() {
    let game = each_tick("recurse");
    assert_eq!(game.find("t:bad failed in on-tick: *stack").len(), 2);
    assert!(game.find("  at ").len() < 30 && !game.find("  at *recurse").is_empty());
}

/// LIM-13
#[test]
fn hoarded_memory_is_summed_over_every_memory_and_table() {
    each_tick("hoard 1").play("see t:bad failed *16 MiB");
    // Each memory stays under the limit.
    written(&format!(
        "(memory $a 0) (memory $b 0) (func {ON_TICK} (if (i32.lt_u (memory.size $a) (i32.const 160))
           (then (drop (memory.grow $a (i32.const 16))) (drop (memory.grow $b (i32.const 16))))))"
    ))
    .play("see t:bad failed *16 MiB");
    written(&"(table 100000 funcref)".repeat(21)).play("see t:bad failed *16 MiB");
}

/// OUR-11
#[test]
fn hoarded_handles_and_entities_stop_at_their_limits() {
    let mut game = each_tick("repeat 20 leak part c \"\"");
    assert!(game.status("t:bad").handles <= 500);
    game.play("see t:bad*500 handles");
    each_tick("repeat 20 spawn crate 0 0 0")
        .play("see entities_per_mod\nhealthy: spawn t:bad/archetype/crate 0 0 0");
}

/// LOG-1, LIM-19
#[test]
fn a_flood_of_log_lines_output_or_refusals_is_cut_off() {
    for program in ["forever log info x^100", "forever print x^100", "forever spawn dragon 0 0 0"] {
        let lines = each_tick(program).find("t:bad").len();
        assert!((64..200).contains(&lines), "{program} made {lines} lines");
    }
}

/// OUR-10, CMP-4, ENT-2
#[test]
fn numbers_that_are_not_finite_or_are_huge_change_nothing() {
    for bad in ["NaN", "1e30"] {
        let program = "put c N 0 0; spawn pig 0 N 0; set c transform scale vec3 N N N; overlaps box N N N at 0 0 0; \
                       raycast N N N N N N N; things sense c 1; get c transform translation scale";
        each_tick(&program.replace('N', bad))
            .play("count 65 t:bad tick = error 100 *; error 100 *; error 100 *; []; none; []; 0 0 0, 1 1 1\nnever failed");
    }
}

/// OUR-1, LIF-3
#[test]
fn running_on_after_task_return_is_still_the_same_call() {
    let task = |body: &str| {
        format!(
            r#"(import "[export]API" "[task-return]on-tick" (func $return))
            (func (export "[async-lift]API#on-tick") (param i64 i64 i64 i64 f32) (result i32) (call $return) {body})
            (func (export "[callback][async-lift]API#on-tick") (param i32 i32 i32) (result i32) i32.const 1)"#
        )
    };
    // The callback code 1 asks to be called again.
    for body in ["(loop br 0) unreachable", "i32.const 1"] {
        written(&task(body)).play("count 2 t:bad failed in on-tick: *24 ticks");
    }
}

/// OUR-1
#[test]
fn a_straight_line_of_imports_is_sliced_like_a_loop() {
    let import = r#"(import "host/map-api" "spawn-points" (func $points (param i32)))"#;
    let calls = "(call $points (i32.const 0))".repeat(6000);
    let mut game = written(&format!("{import} (func {ON_TICK} {calls})"));
    let peak = game.play("never failed").status("t:bad").fuel_peak;
    assert!((POOL / 2..POOL * 11 / 10).contains(&peak), "{peak}");
}

/// OUR-1
#[test]
fn large_writes_and_new_memory_are_sliced_like_a_loop() {
    let range = "(i32.const 0) (i32.const 7) (i32.const 6000000)";
    for (pages, work) in [
        (1, "(drop (memory.grow $big (i32.const 100)))".to_owned()),
        (100, format!("(memory.fill $big {range})")),
        (100, format!("(memory.copy $big $big {range})")),
    ] {
        let mut game = written(&format!(
            r#"(import "host/log" "log" (func $log (param i32 i32 i32))) (memory $big {pages} 101)
            (func {ON_TICK} {work} (call $log (i32.const 2) (i32.const 0) (i32.const 0)))"#
        ));
        let ended = game.play("never failed").find("t:bad $")[0].0;
        assert!(ended > 2, "6 MB took only until tick {ended}: {work}");
        assert!(game.status("t:bad").fuel_peak < POOL * 11 / 10, "{work}");
    }
}

#[test]
fn a_write_that_is_done_in_chunks_gives_what_one_instruction_would() {
    let text: String = (0..40_000_u32).map(|at| char::from(b'a' + (at * at % 23) as u8)).collect();
    let mut expected = vec![b'.'; 65_536];
    expected[3..40_000].copy_from_slice(&text.as_bytes()[1..39_998]);
    expected.copy_within(0..50_000, 5);
    expected.copy_within(9..49_161, 2);
    let fields = format!(
        r#"(import "host/log" "log" (func $log (param i32 i32 i32))) (memory $big 40)
        (data $text "{text}") (data (memory $big) (i32.const 0) ".")
        (func $start (memory.fill $big (i32.const 1) (i32.const 46) (i32.const 65535))) (start $start)
        (func (export "API#init")
          (memory.init $big $text (i32.const 3) (i32.const 1) (i32.const 39997))
          (memory.copy $big $big (i32.const 5) (i32.const 0) (i32.const 50000))
          (memory.copy $big $big (i32.const 2) (i32.const 9) (i32.const 49152))
          (memory.copy 1 $big (i32.const 0) (i32.const 0) (i32.const 65536))
          (call $log (i32.const 2) (i32.const 0) (i32.const 65536)))"#
    );
    let stage = Stage::of([Mod::new("a").server(wat::server(&fields))]);
    let transcript = stage.limits("log_line_bytes = 65536").start().transcript();
    assert!(transcript.contains(&format!("t:a {}\n", String::from_utf8(expected).unwrap())));
}

#[test]
fn a_table_too_large_to_write_in_one_slice_is_refused() {
    let grow = "(drop (table.grow $table (ref.null func) (i32.const 100000)))";
    written(&format!("(table $table 1 funcref) (func {ON_TICK} {grow})"))
        .play("see t:bad failed in on-tick: *more than 100000 elements");
}

/// ID-6, LIF-10
#[test]
fn a_bad_pointer_length_or_string_traps_only_the_guest() {
    for arguments in ["2 65530 100", "2 0 -1", "2 8 1", "99 0 0"] {
        let arguments: String =
            arguments.split(' ').map(|number| format!("(i32.const {number})")).collect();
        written(&format!(
            r#"(import "host/log" "log" (func $log (param i32 i32 i32))) (data (i32.const 8) "\ff")
            (func {ON_TICK} (call $log {arguments}))"#
        ))
        .play("count 2 t:bad failed in on-tick");
    }
}

/// OUR-1, LIM-14
#[test]
fn abusing_the_async_built_ins_stops_only_the_guest() {
    let new_set = r#"(import "$root" "[waitable-set-new]" (func $set (result i32)))"#;
    for fields in [
        // It refuses every later call.
        format!(
            r#"(import "$root" "[backpressure-inc]" (func $hold)) (func {ON_TICK} (call $hold))"#
        ),
        format!("{new_set} (func {ON_TICK} (loop (drop (call $set)) (br 0)))"),
        // It starts imports and waits for none.
        format!(
            r#"(import "host/map-api" "[async-lower]spawn-points" (func $points (param i32) (result i32)))
            (func {ON_TICK} (loop (drop (call $points (i32.const 0))) (br 0)))"#
        ),
        // The callback code 2 waits on a set, here one that nothing can wake.
        format!(
            r#"{new_set} (func (export "[async-lift]API#on-tick") (param i64 i64 i64 i64 f32) (result i32)
              (i32.or (i32.shl (call $set) (i32.const 4)) (i32.const 2)))
            (func (export "[callback][async-lift]API#on-tick") (param i32 i32 i32) (result i32) unreachable)"#
        ),
    ] {
        written(&fields).play("count 2 t:bad failed in on-tick");
    }
}

/// OUR-11, LIM-11, LIM-26
#[test]
fn a_mod_that_is_flooded_with_another_mods_events_keeps_its_ticks() {
    let init = "quiet; things watch; subscribe ping; ear = spawn pad 0 5 0; chat ear listen 1";
    for flood in [
        "repeat 16 raise t:victim/signal/ping x^65536",
        "repeat 100 chat c shout 1 x^1000",
        "repeat 50 x{i} = spawn t:victim/archetype/button 0 5 0; sleep 1; repeat 50 despawn x{i}",
    ] {
        let victim = kit("victim").hooks("on_tick").signal("Ping", "SERVER_MODS").on("init", init);
        let bad = kit("bad")
            .hooks("on_tick")
            .on("init", "quiet; c = spawn crate 0 0 0")
            .on("tick", flood);
        let mut game =
            Stage::of([bad, victim]).play("wait 64\ndisable bad\nwait 8\nvictim: ticks => 72");
        assert_ne!(game.call("victim", "count signal; count heard; count contact"), "0; 0; 0");
    }
}

/// LIM-3, SIG-5
#[test]
fn a_signal_that_raises_itself_cannot_hold_up_the_tick() {
    let echo = kit("bad").signal("Ping", "SERVER_MODS").on("init", "quiet; subscribe ping");
    let mut game = beside_a_healthy_mod(
        echo.on("tick", "raise ping x").on("signal", "raise ping x; raise ping x"),
    );
    let heard: u64 = game.call("bad", "count signal").parse().unwrap();
    assert!((TICKS..=16 * (TICKS + 2)).contains(&heard), "{heard}");
}
