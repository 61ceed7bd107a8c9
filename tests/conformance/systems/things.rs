//! Creatures, items, keys, timers, bulk poses and senses.

use roost_host::SessionOptions;
use roost_tests::{Mod, Stage};

use crate::kit::{ADA, alone, kit, pair};

/// THG-1
#[test]
fn blocks_stay_and_obstruct_while_creatures_and_items_fall_and_do_not() {
    alone().play(ADA).play(
        "
        a: b = spawn block 0 4 9; p = spawn pig 0 9 9; i = spawn apple 2 9 0; spawn pig 4 0.5 0; spawn wall 8 0 0
        wait 3s
        a: pos b; pos p; pos i => 0 4 9; 0 ~5 9; 2 ~0.1 0
        as ada go 20 0
        wait 3s
        at ada ~7.5 ~0.9 ~0
        a: despawn b
        wait 2s
        a: pos p => 0 ~0.5 9
        ",
    );
}

/// THG-1
#[test]
fn a_mobile_slides_along_a_wall_and_steps_up() {
    Stage::of([kit("a").cuboid("deck", [8.0, 0.25, 8.0], "kind = 'block'")]).play(
        "
        a: spawn wall 2 0 0; spawn deck 8 0.125 12; p = spawn pig 0 0.5 0; act p go 8 12
        wait 6s
        a: pos p => ~8 ~0.75 ~12
        ",
    );
}

/// THG-1
#[test]
fn a_mobile_walks_at_4_metres_a_second_unless_its_archetype_or_a_writer_says_otherwise() {
    Stage::of([kit("a").cuboid("hare", [1.0; 3], "kind = 'creature'; speed = 8.0"), kit("b")]).play(
        "
        a: p = spawn pig 0 0.5 0; h = spawn hare 0 0.5 3; s = spawn pig 0 0.5 6; c = spawn crate 0 0 0
        a: things set-speed s 1; things speed p; things speed h; things speed s => ok; 4; 8; 1
        a: things set-speed p -1; things set-speed p NaN; things speed c => error 100 *; error 100 *; error 100 *
        share p a b
        b: things set-speed p 9 => error 100 *
        a: act p go 99 0; act h go 99 3; act s go 99 6
        wait 63
        a: pos p; pos h; pos s => ~4 ~0.5 0; ~8 ~0.5 3; ~1 ~0.5 6
        ",
    );
}

/// THG-2
#[test]
fn a_key_names_one_entity_for_good_and_allows_nothing() {
    let mut game = pair().play(
        "
        a: c = spawn crate 1 2 3
        a: things key c => $key
        b: c = by-key $key; pos c; despawn c => ok; error 100 *; error 100 *
        a: despawn c; d = spawn crate 0 0 0; by-key $key => ok; ok; none
        a: things key c => error 100 *
        ",
    );
    let keys: std::collections::BTreeSet<_> =
        (0..20).map(|_| game.call("a", "despawn d; d = spawn crate 0 0 0; things key d")).collect();
    assert_eq!(keys.len(), 20);
}

/// THG-3
#[test]
fn a_declarer_hears_its_instances_come_and_go_and_owns_the_operators() {
    pair().play(
        "
        a: things watch
        b: c = spawn t:a/archetype/crate 0 0 0; spawn crate 0 0 0; despawn c
        wait 1
        see t:a thing appeared crate
        then t:a thing gone crate
        count 2 thing
        spawn t:a/archetype/pig 0 0.5 0 as pinky
        see t:a thing appeared pig
        a: p = newest; despawn p => ok; ok
        wait 1
        see t:a thing gone pig p
        ",
    );
}

/// THG-4, OUR-10
#[test]
fn a_bulk_write_is_checked_like_single_ones_and_is_all_or_nothing() {
    let mut game = pair().play(
        "
        b: theirs = spawn crate 0 0 0
        share theirs b a
        a: c = spawn crate 0 0 0; d = spawn button 0 0 0; dead = spawn crate 0 0 0; despawn dead
        a: things write c,d 1 2 3 0 0 0 1  4 5 6 0 1 0 0; pos d; overlaps sphere 0.1 at 4 5 6 => ok; 4 5 6; [entity()]
        a: things read c,theirs; things read c,dead => error 100 *; error 100 *
        ",
    );
    for (second, pose) in [
        ("theirs", "0 0 0 0 0 0 1"),
        ("dead", "0 0 0 0 0 0 1"),
        ("18446744073709551615", "0 0 0 0 0 0 1"),
        ("d", "NaN 0 0 0 0 0 1"),
        ("d", "0 1e30 0 0 0 0 1"),
        ("d", "0 0 0 0 0 0 0"),
        ("d", "0 0 0"),
    ] {
        game.play(&format!("a: things write c,{second} 9 9 9 0 0 0 1 {pose} => error *"));
    }
    game.play("a: things read d,c => 4 5 6 0 1 0 0 1 2 3 0 0 0 1");
}

/// THG-5
#[test]
fn timers_fire_on_their_tick_until_cancelled_or_their_mod_fails() {
    let mut game = alone().troubled().play(
        "
        a: timer after 10 => $once
        a: timer every 4 => $often
        a: timer every 0; timer after 18446744073709551615; timer cancel 999; timer rate; timer now => error *; *; ok; 64; 3
        wait 11
        see 11 t:a timer $once$
        a: timer cancel $often
        wait 20
        a: timer every 4
        a& panic oops
        wait 20
        ",
    );
    let ticks: Vec<_> = game.find("t:a timer ").iter().map(|(tick, _)| *tick).collect();
    assert_eq!(ticks, [6, 10, 11, 14]);
    game.play("see t:a failed");
}

/// THG-5
#[test]
fn random_numbers_follow_the_seed_and_no_other_mod_disturbs_them() {
    let draws = |seed, others: &str| {
        let mut game = pair().start_with(SessionOptions::default().seed(seed));
        game.play(others).call("a", "random; random")
    };
    assert_eq!(draws(1, ""), draws(1, "b: random"));
    assert_ne!(draws(1, ""), draws(2, ""));
    let numbers = draws(1, "");
    assert!(numbers.split_once("; ").is_some_and(|(first, second)| first != second));
}

/// THG-6
#[test]
fn a_mod_senses_mobiles_and_items_within_20_metres_of_what_it_may_write() {
    pair().play(ADA).play(
        "
        spawn t:b/archetype/apple 1 0.1 0 as snack
        as ada take snack
        a: eye = spawn crate 0 0.5 -5; p = spawn pig 0 0.5 -24 90; spawn pig 0 0.5 -26; spawn block 0 0.5 -7
        wait 8
        a: things sense eye 99 => *ada character mobile=true session=1 at 0 ~0.9 0 yaw * carrying=*-*p pig t:a/archetype/pig mobile=true session=none at 0 ~0.5 -24 yaw 1.57 carrying=none]
        a: things sense eye 4 => []
        a: i = spawn apple 0 0.1 -4; things sense eye 4 => ok; [i apple t:a/archetype/apple mobile=false *]
        a: things sense eye NaN => error 100 *
        share eye a b
        b: things sense eye 20; things cast eye 0 0 1 20 => error 100 *; error 100 *
        ",
    );
}

/// THG-6
#[test]
fn a_mobiles_ray_hits_other_mobiles() {
    alone().play(ADA).play(
        "
        a: ada = body-of 1; p = spawn pig 5 0.5 0
        a: things cast p -1 0 0 20 => ada at ~0.4 ~0.5 0 *
        a: things cast p 0 -1 0 20; things cast p 1 0 0 20 => map at 5 0 0 *; none
        ",
    );
}

/// THG-7, OUR-12
#[test]
fn a_mod_reads_its_own_settings_alone() {
    Stage::of([Mod::probe("a").setting("motto = 'déjà vu'"), Mod::probe("b")])
        .play("a: settings => {*\"motto\":\"déjà vu\"*}\nb: settings => {\"obey\":\"obey-b\"}");
}

/// THG-3, OUR-11
#[test]
fn a_mod_that_floods_a_declarer_with_events_is_slowed_and_the_declarer_lives() {
    let mut game = pair().limits("queued_events = 25_000").play(
        "
        a: quiet; things watch
        a: on thing burn 3000
        b: quiet
        b& repeat 60000 spawn t:a/archetype/crate 0 0 0
        ",
    );
    game.wait(320);
    assert_eq!(game.session.world(|world| world.entity_count()), 60_000);
    assert_eq!(game.status("t:a").restarts + game.status("t:b").restarts, 0);
}
