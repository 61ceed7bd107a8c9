//! What a pet still knows when its server, or only its mod, starts again.

use roost_host::SessionOptions;

use super::*;

fn start(stage: &Stage) -> Game {
    stage.start_with(SessionOptions::default().data(stage.path().join("data")))
}

fn kennel() -> Stage {
    Stage::of([Mod::example("roost:kennel")])
}

/// Where each entity whose archetype ends so is.
fn places(game: &Game, archetype: &str) -> Vec<Vec3> {
    game.session.world(|world| {
        let views = world.entities().filter_map(|id| world.view(id));
        views.filter(|it| it.name.ends_with(archetype)).map(|it| it.transform.translation).collect()
    })
}

fn count(game: &Game, archetype: &str) -> usize {
    places(game, archetype).len()
}

/// Bob joins first, so that he has the session number that Ada had.
const ONLY_ADA_IS_OBEYED: &str = "
    join bob
    join ada
    wait 2
    place bob 203 0.9 200
    place ada 200 0.9 205
    as bob call rex sit
    wait 1s
    as ada call rex speak
    wait 1s
    see chat:0 rex: Woof!
    never rex sits
";

fn adopt_rex(stage: &Stage, who: &str) -> Game {
    let mut game = start(stage);
    game.play(&format!(
        "
        spawn {DOG} 200 0.3 200 as rex
        join {who}
        wait 2
        place ada 200 0.9 205
        as ada call rex sit
        wait 1s
        see rex sits
        "
    ));
    game
}

/// PET-10
#[test]
fn a_dog_keeps_its_name_and_owner_through_restarts_and_stands_up_again() {
    let stage = kennel();
    let game = adopt_rex(&stage, "ada");
    assert_ne!(view(&game, "rex", |rex| rex.transform.scale), Vec3::ONE);
    game.session.finish().unwrap();
    start(&stage).session.finish().unwrap();

    let mut game = start(&stage);
    assert_eq!(view(&game, "rex", |rex| rex.transform.scale), Vec3::ONE);
    game.play(ONLY_ADA_IS_OBEYED);
    assert_eq!(["/dog", "/cat", "/ball"].map(|kind| count(&game, kind)), [3, 1, 1]);
}

/// PET-10
#[test]
fn a_dog_keeps_its_owner_when_the_server_ends_without_a_last_save() {
    let stage = kennel();
    let mut game = start(&stage);
    game.play(&format!("spawn {DOG} 200 0.3 200 as rex\njoin ada\nwait 2\nsave\nwait 2"));
    game.play("place ada 200 0.9 205\nas ada call rex stay\nwait 1s");
    drop(game);
    start(&stage).play(ONLY_ADA_IS_OBEYED);
}

/// PET-10
#[test]
fn a_dog_keeps_its_owner_when_its_mod_starts_again() {
    let mut game = adopt_rex(&kennel(), "ada");
    game.play("leave ada\ndisable kennel\nwait 1s\nenable kennel\nwait 1s\nforget");
    game.play(ONLY_ADA_IS_OBEYED);
    assert_eq!(count(&game, "/dog"), 3);
}

/// PET-10
#[test]
fn a_guests_dog_is_a_stray_after_a_restart() {
    let stage = kennel();
    adopt_rex(&stage, "guest ada").session.finish().unwrap();
    start(&stage).play(
        "join bob\nwait 2\nplace bob 203 0.9 200\nas bob call rex speak\nwait 1s\nsee rex: Woof!",
    );
}

/// PET-10
#[test]
fn a_pet_that_was_led_away_goes_home_after_a_restart() {
    let (stage, home) = (kennel(), Vec3::new(30.0, 0.2, -14.0));
    let from_home = |game: &Game| places(game, "/cat")[0].distance(home);
    let mut game = start(&stage);
    game.play("join ada\nwait 2\nplace ada 33 0.9 -14\nas ada call cat follow\nwait 1s");
    game.play("as ada go 60 -14\nwait 10s");
    game.session.finish().unwrap();

    let mut game = start(&stage);
    assert!(from_home(&game) > 15.0, "it is where it was left");
    game.play("wait 30s");
    assert!(from_home(&game) < 5.0);
}

/// PET-10
#[test]
fn a_pet_of_a_mod_that_saves_no_entities_is_spawned_again_with_its_owner() {
    let stage = Stage::of([Mod::example("roost:wildlife")]);
    let call = |who: &str| {
        let command = "command + pet|lion + action|speak";
        format!("join {who}\nwait 2\nplace {who} -36 0.9 -8\nchat {who} 9000 {command}\nwait 1s")
    };
    let mut game = start(&stage);
    game.play(&call("ada")).play("see ROAR!");
    game.session.finish().unwrap();
    for _ in 0..2 {
        let mut game = start(&stage);
        game.play(&call("bob")).play("never ROAR!");
        assert_eq!(count(&game, "/lion"), 1);
        game.session.finish().unwrap();
    }
    start(&stage).play(&call("ada")).play("see ROAR!");
}
