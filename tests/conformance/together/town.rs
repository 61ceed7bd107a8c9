//! The example world as a whole.

use super::*;

const VISIT: &str = "
    join ada
    join bob
    as bob language es
    place ada 0 0.9 0
    as ada goto 3 -11.5
    as bob call dog
    as bob claim
    wait 4s
    see to:ada done: goto
    as ada use 3 0.9 -13
    as ada daily
    place bob 3 0.9 38
    wait 3s
";

/// STD-4
#[test]
fn the_town_runs_with_any_one_mod_disabled() {
    let stage = Stage::examples().troubled();
    let mods = stage.start().session.mods();
    assert!(mods.len() > 25);
    for id in mods.iter().map(|it| &it.id).filter(|id| !id.ends_with("meadow")) {
        let game = stage.play(&format!("disable {id}\n{VISIT}"));
        let failures = ["failed in", "panicked", "quarantined"].map(|it| game.find(it));
        assert!(failures.iter().all(Vec::is_empty), "without {id}: {failures:?}");
        assert_eq!(
            game.find("roost:quest@ada shows steps").is_empty(),
            id.ends_with("quest"),
            "without {id}"
        );
    }
}

/// NAV-5
#[test]
fn a_dog_that_is_called_goes_round_a_house_and_sets_off_again_once_there_is_a_way() {
    Stage::examples().play(
        "
        join ada
        spawn roost:kennel/archetype/dog -11 0.3 15 as rex
        place ada -4 0.9 13
        wait 2
        as ada call rex follow
        wait 5s
        at rex ~-4 * ~18
        place ada -17 0.9 -4
        wait 4s
        at rex ~-4 * ~17.95
        place ada -5 0.9 -4
        wait 8s
        at rex ~-5 * ~1
        ",
    );
}
