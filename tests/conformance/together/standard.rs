//! The standard inventory and health, and the scenarios that any provider must pass.

use rand::rngs::StdRng;

use rand::{RngExt, SeedableRng};
use roost_tests::{guests, host, shopping};

use super::*;
use crate::kit::{for_each_seed, is_long_run};
use crate::persistence::{assert_replays, saving, visit};

pub const USES: &str = "[roost]\nuses = ['roost:std/economy@0.1.0', 'roost:std/inventory@0.1.0', 'roost:std/health@0.1.0']";

/// `t:customer` is trusted, and `t:stranger` is not.
fn stage() -> Stage {
    let provider = |id| Mod::example(id).setting("trusted = ['t:customer', 'roost:shop']");
    let stranger = Mod::new("stranger").server(guests::component("customer_server")).manifest(USES);
    Stage::of([
        provider("std:economy"),
        provider("std:inventory"),
        provider("std:health"),
        Mod::guest("t:customer"),
        stranger,
    ])
    .config("[mods.'std:health']\npowers = ['guard', 'teleport']")
}

/// STD-1, STD-2, STD-3, STD-4
#[test]
fn each_provider_passes_its_conformance_scenario() {
    for service in ["economy", "inventory", "health"] {
        let file = guests::repository()
            .join(format!("tests/guests/workshop/t/customer/scenarios/{service}.scenario"));
        stage().start().run(&std::fs::read_to_string(file).unwrap());
    }
}

const SCENE: &str = "
    join ada
    join bob
    join guest gus
    place ada 0 0.9 0
    place bob 1 0.9 0
    place gus -1 0.9 0
    verb t:customer/ask inventory declare sword 1 7
    verb t:customer/ask inventory add ada 1 sword
    wait 2
    forget
";

/// STD-2, STD-3
#[test]
fn a_mod_that_is_not_trusted_touches_only_its_own() {
    stage().play(SCENE).play(
        "
        verb t:stranger/ask inventory make box 2
        verb t:stranger/ask inventory add t:stranger/box 1 sword
        verb t:stranger/ask inventory remove ada 1 sword
        verb t:stranger/ask inventory transfer ada t:stranger/box 1 sword
        verb t:stranger/ask inventory drop ada 1 sword 0 0
        verb t:stranger/ask health damage ada 1 fire
        verb t:stranger/ask health heal ada 1
        verb t:stranger/ask health modify ada all 0
        count 4 t:stranger may take only from its own containers
        count 3 t:stranger may change the health only
        verb t:stranger/ask health enrol-body ada
        see t:stranger may enrol only things of its own archetypes
        verb t:stranger/ask inventory remove t:stranger/unmade 0 sword
        verb t:stranger/ask inventory contents t:stranger/unmade
        see t:stranger = []
        verb t:customer/ask inventory transfer ada t:stranger/box 1 sword
        wait 1
        verb t:stranger/ask inventory transfer t:stranger/box bob 1 sword
        verb t:stranger/ask inventory contents bob
        see t:stranger = [1 sword]
        ",
    );
}

/// STD-2, STD-3, STD-4
#[test]
fn a_hit_does_the_damage_of_what_is_equipped_and_the_dead_strike_no_one() {
    stage().play(SCENE).play(
        "
        verb t:customer/ask health enrol 10
        wait 2
        as ada hit dummy
        as ada inventory
        wait 1s
        as ada choose 1
        wait 1
        as ada choose equip
        wait 1
        as ada hit dummy
        as ada hit bob
        wait 3s
        verb t:customer/ask inventory remove ada 1 sword
        verb t:customer/ask inventory equipped ada
        verb t:customer/ask health last 9
        see t:customer = nothing
        see t:customer = [dummy lost 1 hit from ada, dummy lost 7 hit from ada]
        verb sethealth bob 0
        wait 1
        verb sethealth bob 20
        see bob is dead, and will respawn
        as bob hit dummy
        wait 1s
        see to:bob Failed `hit dummy`: You are dead.
        see std:health@bob shows health: You are dead. 0/20
        wait 3s
        as bob health
        see to:bob You have 20 of 20 hit points.
        at bob 0 * 0
        ",
    );
}

/// STD-2, STD-3
#[test]
fn a_pile_and_a_wound_outlast_a_crash_and_a_pile_goes_to_one_taker_with_an_account() {
    let stage = stage();
    stage.start_with(saving(&stage)).play(SCENE).play(
        "verb t:customer/ask inventory drop ada 1 sword 0 -1\nverb sethealth ada 0\nverb sethealth bob 5\nverb sethealth gus 5\nwait 2",
    );
    let piles = |game: &mut roost_tests::Game| game.session.world(|world| world.entity_count());
    let mut game = stage.start_with(saving(&stage));
    game.play("join ada\njoin bob\njoin guest gus\nplace ada 0 0.9 0\nplace bob 1 0.9 0\nplace gus -1 0.9 0\nwait 4s\nreload inventory\nwait 1s");
    game.play("as bob health\nas ada health\nas gus health\nsee to:bob You have 5 of\nsee to:ada You have 20 of\nsee to:gus You have 20 of");
    game.play("as gus take pile\nwait 1s\nsee to:gus You need an account");
    assert_eq!(piles(&mut game), 3 + 1);
    game.play("as ada take pile\nas bob take pile\nwait 1s\ncount 1 You pick up");
    assert_eq!(piles(&mut game), 3);
}

/// STD-2
#[test]
fn a_trade_that_cannot_be_completed_moves_nothing() {
    let offer = "as ada trade bob\nas bob trade ada\nwait 4\nas ada choose offer item-sword\nwait 1\nas bob choose accept\nwait 1";
    for (upset, told) in [
        ("verb t:customer/ask inventory add bob 24 sword#old", "The trade has failed"),
        ("as bob close", "The trade is off"),
        ("leave bob", "The trade is off"),
        ("as bob inventory", "The trade is off"),
        ("reload inventory", "The menu has closed"),
    ] {
        stage().play(SCENE).play(offer).play(&format!(
            "{upset}\nwait 2\nas ada choose accept\nwait 2\nsee to:ada {told}\nverb t:customer/ask inventory contents ada\nsee t:customer = [1 sword]"
        ));
    }
}

/// STD-2, STD-4, SVC-5, REC-2
#[test]
fn crashes_amid_buying_trading_dropping_and_picking_up_neither_make_nor_lose_anything() {
    for_each_seed(1, |seed| {
        let (stage, mut random) =
            (stage().with(Mod::example("roost:shop")).troubled(), StdRng::seed_from_u64(seed));
        visit(&stage, &shopping::funding());
        let (file, mut all, mut piles) = (stage.path().join("session.roost"), String::new(), 0);
        for round in 0..if is_long_run() { 1000 } else { 25 } {
            let mut session =
                host().start(stage.content(), saving(&stage).seed(seed).record(&file)).unwrap();
            let mut transcript: String =
                session.take_records().iter().map(|record| format!("{record}\n")).collect();
            piles += shopping::audit(&mut session, &mut transcript);
            let mut errands = shopping::Errands::default();
            for _ in 0..random.random_range(20..400) {
                shopping::tick(&mut session, &errands.next(&mut random), &mut transcript);
            }
            // Otherwise it is dropped, which leaves what a crash would, had the disk just caught up.
            if round % 10 == 0 {
                session.finish().unwrap();
                assert_replays(&file, &transcript);
            }
            all += &transcript;
        }
        for event in shopping::EVENTS {
            assert!(all.contains(event), "`{event}` never happened");
        }
        assert!(piles > 0 && !all.contains("failed in"));
    });
}
