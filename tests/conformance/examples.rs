//! The example mods play their own scenarios.

use std::fs;
use std::path::Path;

use roost_tests::{Game, Stage, guests};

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
