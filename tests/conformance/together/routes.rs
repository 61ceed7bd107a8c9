//! Routes, as players and mods use them. The world's own tests try them on many more maps.

use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use roost_host::{SessionOptions, scenario};
use roost_tests::assets::Node;
use roost_tests::host;

use super::*;
use crate::kit::{for_each_seed, is_long_run};
use crate::persistence::assert_replays;

/// A wall along z = 0, with a doorway 2 m wide at x = 5 and a crack 1.2 m wide at x = -10.
fn stage() -> Stage {
    let wall = |from: f32, to: f32| {
        Node::cuboid("col_wall", [(from + to) / 2.0, 1.0, 0.0], [to - from, 2.0, 0.4])
    };
    let ground = Node::cuboid("col_ground", [0.0, -0.5, 0.0], [60.0, 1.0, 60.0]);
    let map = Mod::map([ground, wall(-31.0, -10.6), wall(-9.4, 4.0), wall(6.0, 31.0)], "");
    let keeper = agent("a").cuboid("pig", [1.0; 3], "kind = 'creature'").cuboid(
        "door",
        [2.2, 2.0, 0.4],
        "interact = true",
    );
    Stage::of([map, keeper, agent("b")])
}

const PLAYERS: &str = "join ada\njoin bob\nplace ada 0 0.9 -4\nplace bob 0 0.9 4";

/// NAV-1
#[test]
fn goto_walks_round_a_wall_and_go_stays_straight() {
    stage().play(PLAYERS).play(
        "
        as ada goto 0 6
        as bob go 0 -6
        as ada queue
        see to:ada 1. goto 0 6
        wait 215
        never to:ada done
        wait 15
        see to:ada done: goto
        see to:bob Failed `go 0 -6`: you are stuck.
        at ada ~0 ~0.9 ~6
        as ada goto
        as ada goto 1
        as ada goto 1 NaN
        as ada goto 1 2 3 4
        count 4 to:ada Usage: goto X [Y] Z, goto NAME
        as ada goto nobody
        see Failed `goto nobody`: no such thing here
        as ada goto 99999 0
        wait 2
        see to:ada Failed `goto 99999 0`: too far to find a way.
        as ada language es
        as ada GOTO 0 0 45
        wait 8
        see to:ada Falló `goto 0 0 45`: no hay camino.
        at ada ~0 ~0.9 ~6
        ",
    );
}

/// NAV-1
#[test]
fn chase_and_goto_by_name_keep_after_a_target_that_moves() {
    stage().play(PLAYERS).play(
        "
        a: pigs 1 0 -8; chase p0 bob
        as ada goto bob
        as bob go -4 12
        wait 7s
        see to:ada done: goto
        as ada hit bob
        see to:ada done: hit
        place bob 12 0.9 -9
        wait 8s
        a: places 1
        see p0 at 11.* -*
        never walk:
        as ada chase bob 0 0 3 world
        wait 8s
        at ada ~12 ~0.9 ~-6
        despawn bob
        wait 2
        see to:ada Failed `chase bob 0 0 3 world`: no such thing here
        see walk: Err(Failed(\"no such thing here\"))
        ",
    );
}

/// NAV-1
#[test]
fn a_mods_verb_wins_over_the_hosts_which_keeps_a_longer_name() {
    stage().play(PLAYERS).play(
        "
        a: take-verb goto; take-verb chase
        as ada goto spawn
        as bob chase ada
        wait 1
        see t:a = mine spawn
        see t:a = mine ada
        never `goto` clashes
        as ada host/goto 0 -6
        wait 1s
        at ada ~0 ~0.9 ~-6
        ",
    );
}

/// NAV-2
#[test]
fn when_a_door_shuts_each_finds_another_way_if_it_fits_one_and_else_fails_where_it_stands() {
    stage().play("join ada\nplace ada 5 0.9 -20").play(
        "
        a: pigs 1 5 -20; goto p0 5 10
        as ada goto 5 10
        wait 1s
        spawn door 5 1 0 as door
        wait 20
        see walk: Err(Failed(\"no way there\"))
        a: places 1
        see p0 at 5.00 -1
        wait 11s
        see to:ada done: goto
        at ada ~5 ~0.9 ~10
        forget
        despawn door
        a: goto p0 5 10
        wait 7s
        see walk: Ok(())
        ",
    );
}

/// NAV-3
#[test]
fn a_mod_asks_for_routes_by_size_and_a_group_ends_spread_out() {
    let mut game = stage().play(
        "
        a: route 0.4 -10 -5 -10 5; route 0.8 -10 -5 -10 5; route 1.2 -10 -5 -10 5; route 9 0 0 1 1
        wait 8
        see route: 10.0 m by 2 points
        see route: 32.
        see route: no way there
        see route: too wide for routes
        a: pigs 9 -4 -8; march 9 0 8
        wait 6s
        count 9 a unit arrived
        a: places 9
        ",
    );
    let place = |line: &str| {
        let numbers = line.rsplit(' ').take(2).map(|it| it.parse().unwrap());
        <[f32; 2]>::try_from(Vec::from_iter(numbers)).unwrap()
    };
    let places: Vec<_> = game.find("t:a p* at ").into_iter().map(|(_, line)| place(line)).collect();
    assert_eq!(places.len(), 9);
    for (n, [z, x]) in places.iter().enumerate() {
        assert!(
            x.hypot(z - 8.0) < 3.0
                && places[..n].iter().all(|it| (it[0] - z).hypot(it[1] - x) > 1.5),
            "{places:?}"
        );
    }
    game.play("spawn door 5 1 0 as door\na: march 9 0 -8\nwait 1s\nsee a unit is stuck");
}

/// NAV-4
#[test]
fn a_mod_that_asks_for_too_much_is_refused_and_no_one_else_waits() {
    stage().troubled().play(PLAYERS).play(
        "
        b& route 1.2 -10 -5 -10 5 1100
        wait 8
        see t:b route: *a mod may wait for 1024 routes
        as ada goto 0 6
        a: route 0.4 -10 -5 -10 5
        wait 4
        see t:a route: 10.0 m
        reload b
        a: route 0.4 NaN 0 1 1; route -1 0 0 1 1
        see t:a route: *a start
        see t:a route: *a radius
        wait 4s
        see to:ada done: goto
        ",
    );
}

/// NAV-1, ACT-2
#[test]
fn a_player_talks_and_uses_verbs_while_walking_and_a_click_keeps_what_is_still_to_say() {
    stage().play(PLAYERS).play(
        "
        as ada goto -25 -25
        as ada say one
        as ada do answer paid
        as ada say two
        as ada jump
        as ada say three
        wait 3
        see ada: one
        as ada stop walking
        as ada goto 25 -25
        wait 1s
        see t:a = paid
        see ada: two
        see ada: three
        see Cancelled `jump`.
        forget
        as ada jump
        as ada say four
        wait 1s
        never four
        never done
        as ada stop
        see Cancelled `goto 25 -25`.
        then Cancelled `say four`.
        as ada stop walking
        never not doing anything
        ",
    );
}

/// NAV-1, GRD-1
#[test]
fn a_guard_on_go_stops_goto_and_steering_or_a_teleport_ends_it() {
    with_powers(stage(), "g", &["guard", "teleport"]).play(PLAYERS).play(
        "
        as ada goto 0 20
        as bob chase ada
        wait 8
        steer ada 1 0
        g: teleport bob 9 1 9
        wait 1
        see to:ada Cancelled `goto 0 20`.
        see to:bob Cancelled `chase ada`.
        steer ada 0 0
        g: guard fence go,follow { answer deny closed }
        as ada goto 0 20
        as bob chase ada
        wait 2
        see to:ada Failed `goto 0 20`: closed
        see to:bob Failed `chase ada`: closed
        ",
    );
}

fn random_line(random: &mut StdRng) -> String {
    let [x, z] = [(); 2].map(|()| random.random_range(-34..34));
    let pig = random.random_range(0..4);
    let lines = [
        format!("as ada goto {x} {z}"),
        format!("as bob goto {x} {z}"),
        "as ada stop walking".into(),
        "as ada say hello".into(),
        "as bob chase ada".into(),
        "as bob stop".into(),
        format!("place door {} 1 {}", x / 4, z / 8),
        format!("place ada {x} 1 {z}"),
        format!("verb obey-a goto p{pig} {x} {z}"),
        format!("verb obey-a chase p{pig} ada"),
        format!("verb obey-a march 4 {x} {z}"),
        format!("verb obey-b route 0.{pig}5 0 9 {x} {z} 3"),
        ["reload a", "reload b", "verb obey-a panic", "verb obey-a pigs 4 0 9"]
            .choose(random)
            .unwrap()
            .to_string(),
    ];
    lines.choose(random).unwrap().clone()
}

/// NAV-4, REC-2
#[test]
fn walks_amid_moving_doors_reloads_and_failures_replay_exactly() {
    for_each_seed(if is_long_run() { 50 } else { 2 }, |seed| {
        let (stage, mut random) = (stage(), StdRng::seed_from_u64(seed));
        let file = stage.path().join("session.roost");
        let mut session = host()
            .start(stage.content(), SessionOptions::default().seed(seed).record(&file))
            .unwrap();
        let mut records = session.take_records();
        let mut lines = format!("{PLAYERS}\nspawn door 5 1 0 as door\nverb obey-a pigs 4 0 9");
        for _ in 0..3000 {
            records.extend(
                session.tick(lines.lines().map(|it| scenario::parse_input(it).unwrap().unwrap())),
            );
            session.world(|world| world.check_invariants()).unwrap();
            lines = if random.random_bool(0.08) { random_line(&mut random) } else { String::new() };
        }
        session.finish().unwrap();
        let transcript: String = records.iter().map(|record| format!("{record}\n")).collect();
        for event in ["done: goto", "no way there", " m by ", "reloaded"] {
            assert!(transcript.contains(event), "`{event}` never happened");
        }
        assert_replays(&file, &transcript);
    });
}
