//! The field card: capturing, carrying and letting go.

use roost_tests::{Game, Stage};

use crate::kit::{ADA, alone, kit, pair};

/// The card `k` on the block `base`, and the pig `p` two metres ahead of it.
pub const RIG: &str =
    "a: base = spawn block 0 0.5 0; k = mount base; p = spawn pig 0 0.5 -2\nwait 4";

fn holding(stage: Stage) -> Game {
    let mut game = stage.play(RIG);
    game.play("a: card k capture p => t:a/archetype/pig");
    game
}

/// FLD-1
#[test]
fn a_computer_takes_one_card_from_a_mod_that_may_write_it() {
    pair().play(RIG).play(
        "
        a: second = mount base => error 100 *
        a: drop k
        share base a b
        b: k = mount base => error 100 *
        a: k = mount base => ok
        a: despawn p; second = mount p => ok; error 100 *
        ",
    );
}

/// FLD-1, FLD-2
#[test]
fn a_robots_right_is_its_own_and_a_blocks_is_the_onlookers_at_any_yaw() {
    for (computer, side) in [("pig", 1.0_f32), ("block", -1.0)] {
        for degrees in [0.0_f32, 90.0, 217.0] {
            let (sin, cos) = degrees.to_radians().sin_cos();
            let world = |forward: f32, right: f32| {
                (side * right * cos - forward * sin, -side * right * sin - forward * cos)
            };
            let ((x, z), (end_x, end_z)) = (world(3.0, 2.0), world(4.0, -1.0));
            alone().play(&format!(
                "
                a: base = spawn {computer} 0 0.5 0 {degrees}; k = mount base; p = spawn pig {x} 0.5 {z}
                a: card k scan => [p t:a/archetype/pig ~3 ~2 ~0 distance ~3.6]
                a: card k capture at 3 2 0; card k move 1 -3 2
                wait 1s
                a: card k get; pos p => holding * ~4 ~-1 ~2; ~{end_x:.2} ~2.5 ~{end_z:.2}
                "
            ));
        }
    }
}

/// FLD-3
#[test]
fn a_scan_lists_what_can_be_held_nearest_first_and_oldest_first() {
    alone().play(ADA).play(
        "
        a: robot = spawn pig 0 0.5 9; k = mount robot; ada = body-of 1
        a: far = spawn pig 0 0.5 24.9; old = spawn pig 3 0.5 9; new = spawn pig -3 0.5 9; i = spawn apple 0 0.1 8
        a: spawn pig 0 0.5 25.2; spawn block 0 0.5 11; spawn crate 1 0.5 9
        a: card k scan => [i t:a/archetype/apple *, old * distance 3, new * distance 3, ada player ~9 0 ~0.4 *, far * distance 15.9]
        a: card k scan 99 => [i *, far * distance 15.9]
        a: card k scan 2 => [i t:a/archetype/apple 1 0 ~-0.4 distance ~1.08]
        a: card k scan NaN; card k scan -1 => error refused: *; error refused: *
        ",
    );
}

/// FLD-4
#[test]
fn capture_refuses_for_each_of_its_reasons() {
    alone().play(RIG).play(
        "
        a: far = spawn pig 0 0.5 17; other = spawn block 5 0.5 0; rival = mount other
        a: card k capture at 3.6 0 0 => error nothingthere
        a: card k capture 00000000-0000-7000-8000-000000000000; card k capture other => error unknownid; error unknownid
        a: card k capture far; card k capture at -17 0 0 => error toofar; error toofar
        a: card k capture self => error norobot
        a: card k capture at 3.4 0 0 => t:a/archetype/pig
        a: card k capture self; card k capture far; card k capture at 9 9 9 => error alreadyholding; error alreadyholding; error alreadyholding
        a: card rival capture p => error heldelsewhere
        ",
    );
}

/// FLD-5, FLD-8
#[test]
fn what_is_held_is_frozen_and_carries_on_when_it_is_let_go() {
    alone().play(RIG).play(
        "
        a: card watch; act p go 4 -2; card k capture p; card k move 0 0 5
        wait 2s
        see t:a held p true
        a: pos p; act p jump; put p 0 9 0; things write p 0 9 0 0 0 0 1 => 0 ~5.5 -2; error 100 *; error 100 *; error 100 *
        never t:a ended
        a: card k release; card k release => ok; ok
        a: pos p => * ~5.5 -2
        wait 3s
        see t:a held p false
        see t:a ended p * done
        a: pos p => ~4 ~0.5 ~-2
        ",
    );
}

/// FLD-5, CMD-4
#[test]
fn a_move_order_pauses_while_its_unit_is_held() {
    alone().play(RIG).play(
        "
        a: unit register p 4 => $unit
        a: unit move $unit 4 -2; card k capture p
        wait 3s
        a: pos p; unit moving $unit => 0 ~0.5 -2; true
        never t:a orders
        a: card k release
        wait 2s
        see orders arrived [$unit]
        ",
    );
}

/// FLD-5
#[test]
fn what_is_held_starts_no_touch_takes_no_press_and_is_not_picked_up() {
    let bomb =
        kit("a").cuboid("bomb", [1.0; 3], "kind = 'creature'; contact = true; interact = true");
    Stage::of([bomb]).play(ADA).play(
        "
        spawn apple -1 0.1 0 as snack
        a: i = newest; base = spawn block 0 0.5 8; k = mount base; b = spawn bomb 0 0.5 4
        a: other = spawn block 3 0.5 8; k2 = mount other; card k2 capture i; card k capture b
        wait 4
        forget
        a: card k move 3.4 0 0.2
        wait 1s
        as ada use 0 0.7 0.6
        as ada take snack
        wait 2s
        never contact started
        never t:a interact
        see to:ada *take snack*field
        a: card k release
        wait 4
        see contact started id= player(1)
        ",
    );
}

/// FLD-5, ACT-5, FLD-14
#[test]
fn a_held_player_cannot_act_but_can_use_pure_commands() {
    alone().grant("t:a", "hold", "players").play(ADA).play(
        "
        a: base = spawn block 0 0.5 3; k = mount base; card k capture @1 => ok; ok; player
        as ada go 5 0
        as ada who
        steer ada 1 0
        wait 1s
        see to:ada *held
        see to:ada *ada
        at ada 0 ~0.9 0
        ",
    );
}

/// FLD-6, FLD-7, FLD-10
#[test]
fn a_move_answers_at_once_and_carries_at_10_metres_a_second() {
    holding(alone()).play(
        "
        a: bystander = spawn pig 0 0.5 -5
        a: card k move 10 0 0; card k get; card k pull => ok; moving t:a/archetype/pig 2 0 ~0; none
        wait 31
        a: pos p => 0 ~0.5 ~-7
        wait 32
        a: card k get; card k pull; card k pull => holding t:a/archetype/pig 12 0 ~0; arrived; none
        a: pos bystander => 0 ~0.5 -5
        a: card k move 4.1 0 0; card k move NaN 0 0; card k move 0 1e30 0 => error toofar; error refused: *; error *
        a: card k get; card k pull => holding t:a/archetype/pig 12 0 ~0; none
        a: card k release; card k move 1 0 0; card k get => ok; error holdingnothing; idle
        ",
    );
}

/// FLD-6, FLD-7
#[test]
fn a_thin_wall_ends_the_move_but_not_the_hold_at_any_tick_rate() {
    for rate in [10, 64] {
        holding(alone().config(&format!("[session]\ntick_rate = {rate}"))).play(
            "
            a: spawn wall 0 0 -6 90; card k move 12 0 0
            wait 2s
            a: card k pull; card k pull; card k get; pos p => blocked *; none; holding *; 0 ~0.5 ~-5.4
            ",
        );
    }
}

/// FLD-4, FLD-6
#[test]
fn a_robot_that_holds_itself_flies_as_far_as_it_likes() {
    alone().play(
        "
        a: robot = spawn pig 0 0.5 0; k = mount robot; card k capture self; card k move 40 0 30
        wait 6s
        a: card k pull; pos robot => arrived; 0 ~30.5 -40
        ",
    );
}

/// FLD-7
#[test]
fn a_newer_move_or_a_release_stops_a_move() {
    holding(alone()).play(
        "
        a: card k move 9 0 0; card k move 0 0 9
        wait 4
        a: card k release
        wait 2s
        a: repeat 3 card k pull => 2x stopped, 1x none
        ",
    );
}

/// FLD-9, FLD-7
#[test]
fn the_field_lets_go_by_itself_and_says_why() {
    for (cause, why) in [
        ("despawn p", "gone"),
        ("put base 0 0.5 16", "outofrange"),
        ("card k power false", "nopower"),
    ] {
        for moving in ["", "card k move 0 0 9; "] {
            let mut game = holding(alone());
            game.play(&format!("a: {moving}{cause}\nwait 2\na: card k pull; card k pull; card k get => lost {why}; none; idle"));
        }
    }
    holding(alone()).play(
        "
        a: put base 0 0.5 15.4
        wait 2
        a: card k get => holding *
        a: put base 0 0.5 0; card k power false; card k capture p => ok; ok; error refused: *power*
        a: card k power true; card k capture p
        ",
    );
}

/// FLD-9
#[test]
fn the_field_lets_go_silently_when_its_program_stops() {
    for cause in ["a& drop k", "a& despawn base", "a& panic oops", "reload a", "disable a"] {
        pair().grant("t:a", "hold", "owner:t:b").troubled().play(&format!(
            "
            b: p = spawn pig 0 0.5 -2; card watch
            share p b a
            a: base = spawn block 0 0.5 0; k = mount base; card k capture p; card k move 0 0 9
            wait 32
            {cause}
            wait 2s
            b: pos p => 0 ~0.5 -2
            see t:b held p false
            never t:a cards
            "
        ));
    }
}

/// FLD-12
#[test]
fn a_mod_is_woken_for_events_and_a_full_queue_refuses_moves() {
    holding(alone()).play(
        "
        a: card k id => $card
        a: card k move 1 0 0
        wait 16
        count 1 t:a cards [$card]
        a: repeat 1030 card k move 0 0 1 => 102*x ok, *x error refused: *pull*
        a: card k pull; card k pull => arrived; stopped
        a: card k move 0 0 1 => ok
        ",
    );
}

/// FLD-14, OUR-12
#[test]
fn holding_what_is_anothers_needs_the_grant_and_the_refusal_shows_it() {
    let setup = "
        b: theirs = spawn pig 3 0.5 5; declared = spawn t:a/archetype/pig 6 0.5 5
        share theirs b a
        share declared b a
        a: base = spawn button 0 0.9 2; k = mount base; spawned = spawn t:b/archetype/pig -3 0.5 5
    ";
    pair().play(ADA).play(setup).play(
        r#"
        a: card k capture declared; card k release; card k capture spawned; card k release
        a: card k capture theirs => error refused: *[[grants.rule]]*to = "t:a"*verbs = ["hold"]*over = "owner:t:b"*
        a: on interact card k capture body
        as ada use 0 0.9 2
        wait 16
        see interact = error refused: *over = "players"
        "#,
    );
    let tries = "a: card k capture theirs; card k release; card k capture @1";
    pair()
        .grant("t:a", "hold", "owner:*")
        .play(ADA)
        .play(setup)
        .play(&format!("{tries} => t:b/archetype/pig; ok; error refused: *"));
    pair()
        .grant("t:a", "hold", "players")
        .play(ADA)
        .play(setup)
        .play(&format!("{tries} => error refused: *; ok; player"));
}

/// FLD-13
#[test]
fn a_clients_view_shows_what_is_held_for_as_long_as_it_is() {
    let held = |game: &Game| {
        game.session
            .world(|world| world.entities().filter(|&id| world.view(id).unwrap().held).count())
    };
    let mut game = holding(alone());
    assert_eq!(held(&game), 1);
    assert_eq!(held(game.play("a: card k release")), 0);
}

/// FLD-4
#[test]
fn only_a_robot_can_hold_itself_by_its_id() {
    alone().play(
        "
        a: it = spawn apple 0 0.1 0; k = mount it; card k capture it => ok; ok; error no*robot*
        a: p = spawn pig 5 0.5 0; j = mount p; card j capture p => ok; ok; t:a/archetype/pig
        ",
    );
}
