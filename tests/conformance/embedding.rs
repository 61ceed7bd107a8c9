//! The example of a game with an interface of its own.

use roost_tests::{Mod, Stage, guests};

#[test]
fn a_mod_calls_the_games_imports_and_hears_its_events_and_other_mods_are_left_alone() {
    let stage = Stage::of([Mod::example("roost:greeter")]);
    let farmer =
        guests::example_mods().iter().find(|built| built.source.ends_with("farmer")).unwrap();
    stage.write(
        "workshop/demo/farmer/mod.toml",
        std::fs::read(farmer.source.join("mod.toml")).unwrap(),
    );
    stage.write("workshop/demo/farmer/farmer_server.wasm", std::fs::read(&farmer.wasm).unwrap());

    let mut lines = Vec::new();
    roost_example_embedding::play(stage.path(), |record| lines.push(record.to_string())).unwrap();
    lines.retain(|line| line.contains(" demo:farmer ") || line.contains("error"));
    let expected = [
        "64 demo:farmer 4 mm of rain, 4 mm so far",
        "128 demo:farmer 4 mm of rain, 8 mm so far",
        "128 demo:farmer planted row 1",
        "192 demo:farmer 4 mm of rain, 12 mm so far",
        "192 demo:farmer planted row 2",
    ];
    assert_eq!(lines, expected);

    let without_the_game = stage.troubled().start();
    assert_eq!(
        without_the_game.find("demo:farmer: left out*does not offer*demo:weather/sky").len(),
        1
    );
}
