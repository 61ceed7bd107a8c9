//! Each behaviour has an effect in the world. All of these prove PET-7.

use roost_tests::{Game, Mod, Stage};
use roost_world::Vec3;

use super::{DOG, apart, position, view, yard};

/// A yard with `bob` 6 m east of rex, where ada has just given this command.
fn told(command: &str) -> Game {
    let mut game = yard();
    game.play(&format!(
        "
        join bob
        place bob 206 0.9 200
        spawn roost:kennel/archetype/ball 192 0.2 200 as ball
        wait 2
        chat ada 9000 command + action|{command}
        "
    ));
    game
}

/// Where rex is on each tick of the next seconds.
fn track(game: &mut Game, seconds: usize) -> Vec<Vec3> {
    (0..seconds * 64).map(|_| position(game.wait(1), "rex")).collect()
}

fn carries(game: &Game, carrier: &str, item: &str) -> bool {
    let carrier = view(game, carrier, |it| it.id);
    view(game, item, |it| it.carried_by) == Some(carrier)
}

fn scale(game: &Game) -> Vec3 {
    view(game, "rex", |rex| rex.transform.scale)
}

/// PET-7
#[test]
fn eat_uses_up_the_mods_own_item_and_only_takes_anothers() {
    let mut game = told("eat + target|ball");
    game.play("wait 4s\nsee rex eats ball");
    assert_eq!(game.session.position_of("ball"), None);
    game.play(
        "
        spawn roost:wildlife/archetype/grass 196 0.2 200 as tuft
        as ada call rex eat grass
        wait 4s
        never refused
        ",
    );
    assert!(carries(&game, "rex", "tuft"));
}

/// PET-7
#[test]
fn chase_keeps_up_with_the_target_and_avoid_gets_out_of_its_sight() {
    let mut game = told("chase + target|bob");
    assert!(apart(game.play("as bob go 215 190\nwait 5s"), "rex", "bob") < 1.5);
    assert!(apart(told("avoid + target|bob").play("wait 5s"), "rex", "bob") > 20.0);
}

/// PET-7
#[test]
fn follow_swarm_and_flock_keep_behind_the_target() {
    for name in ["follow", "swarm", "flock"] {
        told(&format!("{name} + target|bob"))
            .play("as bob go 206 190\nwait 5s\nat rex ~206 * ~192");
    }
}

/// PET-7
#[test]
fn bump_and_push_run_into_the_target_and_rebound() {
    for name in ["bump", "push"] {
        let mut game = told(&format!("{name} + target|bob"));
        assert!(track(&mut game, 4).iter().any(|at| at.x > 204.4));
        assert!(apart(game.play("see rex bumps bob"), "rex", "bob") > 2.5);
    }
}

/// PET-7
#[test]
fn ride_and_perch_stay_on_top_of_a_moving_target() {
    for name in ["ride", "perch"] {
        let mut game = told(&format!("{name} + target|bob"));
        game.play("wait 2s\nas bob go 206 190\nwait 4s\nat rex ~206 ~2.2 ~190");
    }
}

/// PET-7
#[test]
fn mimic_makes_the_targets_moves_from_where_it_stands() {
    told("mimic + target|bob").play("wait 1s\nas bob go 209 196\nwait 3s\nat rex ~203 * ~196");
}

/// PET-7
#[test]
fn jump_over_passes_above_the_target() {
    let path = track(&mut told("jump_over + target|bob"), 3);
    assert!(path.iter().any(|at| (at.x - 206.0).abs() < 0.2 && at.y > 1.8), "{path:?}");
    assert!(path.last().unwrap().abs_diff_eq(Vec3::new(208.0, 0.3, 200.0), 0.1));
}

/// PET-7
#[test]
fn circle_goes_right_round_the_target() {
    let mut game = told("circle + target|bob");
    let round = track(game.wait(128), 5).into_iter().map(|at| at - Vec3::new(206.0, 0.3, 200.0));
    assert!(round.clone().all(|at| (1.5..3.0).contains(&at.length())));
    for side in [Vec3::X, Vec3::Z, Vec3::NEG_X, Vec3::NEG_Z] {
        assert!(round.clone().any(|at| at.dot(side) > 1.5), "{side}");
    }
}

/// PET-7
#[test]
fn play_tag_touches_the_target_runs_off_and_comes_back() {
    let path = track(&mut told("play_tag + target|bob"), 8);
    let mut touching: Vec<_> =
        path.iter().map(|at| at.distance(Vec3::new(206.0, 0.3, 200.0)) < 1.6).collect();
    touching.dedup();
    assert_eq!(touching[..4], [false, true, false, true]);
}

/// PET-7
#[test]
fn beg_sits_up_before_the_target() {
    let mut game = told("beg + target|bob");
    game.play("wait 3s\nsee rex begs from bob");
    assert!(apart(&game, "rex", "bob") < 1.6 && scale(&game).y > 1.5);
}

/// PET-7
#[test]
fn hide_slinks_away_from_the_nearest_and_crouches() {
    let mut game = told("hide");
    game.play("wait 3s\nat rex ~200 * ~194\nsee rex hides");
    assert!(scale(&game).y < 0.6);
}

/// PET-7
#[test]
fn sit_sleep_and_play_dead_each_hold_a_pose_until_the_next_command() {
    let mut poses = vec![Vec3::ONE];
    for (name, emote) in [("sit", "sits"), ("sleep", "falls asleep"), ("play_dead", "plays dead")] {
        let mut game = told(name);
        let pose = scale(game.play(&format!("wait 20s\ncount 1 rex {emote}")));
        assert!(!poses.contains(&pose), "{name}");
        poses.push(pose);
        assert_eq!(scale(game.play("as ada call rex stay\nwait 1s")), Vec3::ONE);
    }
}

/// PET-7
#[test]
fn stay_stops_a_follower_where_it_is() {
    told("follow + target|bob").play(
        "
        wait 3s
        as ada call rex stay
        wait 1s
        as bob go 206 180
        wait 3s
        at rex ~206 * ~202
        ",
    );
}

/// PET-7
#[test]
fn speak_says_the_cry_once() {
    told("speak").play("wait 3s\ncount 1 chat:0 rex: Woof!");
}

/// PET-7
#[test]
fn dig_finds_a_bone_which_give_and_deliver_hand_over() {
    for (command, taker) in [("give", "ada"), ("deliver bob", "bob")] {
        let mut game = told("dig");
        game.play(&format!("wait 3s\nsee rex digs\nas ada call rex {command}\nwait 3s"));
        let taker = view(&game, taker, |it| it.id);
        let held = game.session.world(|world| {
            let views = world.entities().filter_map(|it| world.view(it));
            Vec::from_iter(
                views.filter(|it| it.carried_by == Some(taker)).map(|it| it.name.to_string()),
            )
        });
        assert_eq!(held, ["roost:kennel/archetype/bone"]);
    }
}

/// PET-7
#[test]
fn find_goes_to_the_nearest_item_and_cries() {
    let mut game = told("find");
    assert!(apart(game.play("wait 3s\nsee rex: Woof!"), "rex", "ball") < 1.6);
}

/// PET-7
#[test]
fn fetch_and_retrieve_bring_the_item_to_the_owner_however_far_they_have_gone() {
    assert!(carries(told("retrieve").play("wait 6s"), "ada", "ball"));
    let mut game = told("fetch + target|ball");
    assert!(carries(game.play("wait 4\nplace ada 240 0.9 200\nwait 14s"), "ada", "ball"));
}

/// PET-7
#[test]
fn meet_greets_the_nearest_stranger() {
    let mut game = told("meet");
    assert!(apart(game.play("wait 3s\nsee rex greets bob"), "rex", "bob") < 1.6);
}

/// PET-7
#[test]
fn face_and_look_keep_turned_toward_the_target() {
    let heading = |game: &Game| view(game, "rex", |rex| rex.transform.rotation * Vec3::NEG_Z);
    let mut game = told("face + target|bob");
    assert!(heading(game.play("wait 1s")).abs_diff_eq(Vec3::X, 0.01));
    assert!(heading(game.play("place bob 190 0.9 200\nwait 1s")).abs_diff_eq(Vec3::NEG_X, 0.01));
    assert!(heading(told("look").play("wait 1s")).abs_diff_eq(Vec3::Z, 0.01));
}

/// PET-7
#[test]
fn a_pet_mounts_only_what_it_can_reach_and_two_cannot_ride_each_other_into_the_sky() {
    let mut game = yard();
    game.play(&format!(
        "
        spawn {DOG} 202 0.3 200 as fido
        wait 1s
        as ada call rex ride fido
        wait 3s
        as ada call fido ride rex
        wait 10s
        "
    ));
    assert!(position(&game, "rex").y < 4.0 && position(&game, "fido").y < 4.0);
    let mut game = told("ride + target|bob");
    game.play("field bob capture self\nfield bob move 0 0 12\nwait 4s\nat rex * ~0.3 *");
}

/// PET-7
#[test]
fn a_pet_fetches_again_what_was_taken_from_it() {
    let mut game = told("stay");
    game.play(
        "place ball 200 0.2 204\nplace ada 200 0.9 202\nas ada take ball\nas ada give rex\nwait 1s",
    );
    assert!(carries(&game, "rex", "ball"));
    game.play("place ball 208 0.2 200\nas ada call rex fetch ball\nwait 8s");
    assert!(carries(&game, "ada", "ball"));
}

/// PET-7
#[test]
fn a_pet_that_wanders_finishes_what_it_was_told_first() {
    let mut game = Stage::of([Mod::example("roost:kennel")]).play("join ada\nplace ada -4 0.9 10");
    for _ in 0..12 {
        game.play("as ada call dog meet me\nwait 5s");
    }
    assert_eq!(game.find("dog greets ada").len(), 12);
}
