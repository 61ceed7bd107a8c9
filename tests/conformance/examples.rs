//! The example mods play their own scenarios.

use std::fs;
use std::path::Path;

use roost_host::SessionOptions;
use roost_host::world::World;
use roost_tests::{Game, Mod, Stage, guests};

/// An example that trips over a refusal or an error is no example.
#[track_caller]
fn assert_untroubled(game: &Game) {
    let trouble = [game.find("error: "), game.find("warn: ")].concat();
    assert_eq!(trouble, []);
}

fn play(scenario: &Path) {
    assert_untroubled(&Stage::examples().run(&fs::read_to_string(scenario).unwrap()));
}

#[test]
fn the_tour_meets_its_expectations() {
    play(&guests::repository().join("example-mods/tour.scenario"));
}

#[test]
fn each_example_meets_the_expectations_of_its_scenario() {
    let folder = fs::read_dir(guests::repository().join("example-mods/scenarios")).unwrap();
    let scenarios: Vec<_> = folder.map(|entry| entry.unwrap().path()).collect();
    assert!(!scenarios.is_empty());
    for scenario in scenarios {
        println!("{}", scenario.display());
        play(&scenario);
    }
}

#[test]
fn reloading_every_example_doubles_and_loses_nothing() {
    let mut game = Stage::examples().play("join ada\nwait 1s");
    let keys = |game: &Game| {
        game.session
            .world(|world| Vec::from_iter(world.entities().map(|it| world.view(it).unwrap().key)))
    };
    let before = keys(&game);
    for status in game.session.mods() {
        game.play(&format!("reload {}", status.id));
    }
    game.play("wait 8\ncount 1 Welcome");
    assert_eq!(keys(&game), before);
    assert_untroubled(game.play("wait 30s"));
}

#[test]
fn the_door_shuts_whenever_its_session_ended() {
    let stage = Stage::of([Mod::example("roost:door")]);
    let start = || stage.start_with(SessionOptions::default().data(stage.path().join("data")));
    let open = "forget\nplace ada -12 0.9 -4\nas ada use -14 1 -4\nwait 8\nsee opens the door";
    let heights = |game: &Game| {
        let height = |world: &World, id| world.view(id).unwrap().transform.translation.y;
        game.session.world(|world| {
            world
                .entities()
                .take(2)
                .map(|id| (height(world, id) * 10.0).round())
                .collect::<Vec<_>>()
        })
    };
    let shut = heights(&start());
    start().play("join ada").play(open);
    let mut game = start();
    assert_untroubled(game.play("wait 4s\ncount 1 the door shuts"));
    assert_eq!(heights(&game), shut);
    drop(game);
    assert_eq!(heights(start().play("wait 4s\nnever the door shuts")), shut);

    let mut game = start();
    game.play("join ada\nreload door\nwait 4").play(open).play("leave ada\nrollback door\nwait 4s");
    assert!(heights(&game).contains(&shut[0]) && heights(&game).contains(&shut[1]));
}

#[test]
fn the_bank_opens_no_account_for_a_guest() {
    Stage::of(crate::kit::bank()).play(
        "
        join ada
        join guest gus
        as ada pay gus 30
        wait 8
        see Nobody called gus has an account here.
        leave gus
        wait 8
        verb audit
        see 1 accounts hold 100 of 100 coins
        ",
    );
}
