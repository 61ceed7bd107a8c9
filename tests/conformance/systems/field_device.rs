//! The field card as a text device, for mods and for the operator.

use super::field::RIG;
use crate::kit::{ADA, alone};

/// FLD-10
#[test]
fn set_takes_an_action_as_a_value() {
    alone().play(RIG).play(
        "
        a: card k set capture p; card k set move 0 0 3 => t:a/archetype/pig; none
        wait 1s
        a: card k get; card k set release; card k get => holding t:a/archetype/pig 2 0 ~3; none; idle
        a: card k set move 1 0 0 => error holdingnothing
        ",
    );
}

/// FLD-11
#[test]
fn the_card_reads_and_writes_lines() {
    let mut game = alone().play(RIG);
    game.play(
        "
        a: card k read; card k write capture 2; card k write move 0 0 3 => idle; t:a/archetype/pig; none
        a: card k read => moving t:a/archetype/pig 2.0 0.0 0.*
        wait 1s
        a: card k write move 1 -1.5
        wait 1s
        a: card k read; card k write release => holding t:a/archetype/pig 3.0 -1.5 3.0; none
        a: things key p => $pig
        a: card k write capture $pig => t:a/archetype/pig
        a: card k methods => [*scan*capture*move*release*]
        ",
    );
    let before = game.call("a", "card k read");
    for bad in
        ["", "fly", "move", "move up", "move 1 2 3 4", "capture", "capture pig", "release now"]
    {
        game.play(&format!(
            "a: card k write {bad} => error refused: *capture self*move F [R [U]]*release*"
        ));
    }
    game.play("a: card k write move NaN; card k write move 0 inf; card k write move 1e30 => error *; error *; error *");
    assert_eq!(game.wait(8).call("a", "card k read"), before);
}

/// FLD-4, FLD-6, FLD-7, FLD-9, FLD-11, FLD-14
#[test]
fn the_operators_card_needs_no_grant_and_refuses_in_the_exact_words() {
    let mut game = alone().play(ADA);
    game.play("spawn block 0 0.9 2 as lift\nspawn block 4 0.9 0 as rival\nspawn pig 0 0.5 -30 as far\nwait 1");
    for (line, answer) in [
        ("lift", "idle"),
        ("lift move 1", "holding nothing"),
        ("lift capture 9", "nothing there"),
        ("lift capture 00000000-0000-7000-8000-000000000000", "nothing with that id here"),
        ("lift capture 32", "too far"),
        ("lift capture self", "no robot to hold"),
        ("lift capture 2", "player"),
        ("lift capture 2", "already holding something"),
        ("rival capture 0 4", "another field holds it"),
        ("lift move 20", "too far"),
        ("lift move 0 0 2\nwait 1s", "arrived"),
        ("lift", "holding player 2.0 0.0 2.0"),
        ("lift move 0 0 -9\nwait 1s", "blocked*"),
        ("lift move 0 0 9\nfield lift release", "stopped"),
        ("lift capture 2\nwait 1\nplace lift 0 0.9 30", "lost*out of range"),
        ("rival capture 0 4\nwait 1\nleave ada", "lost*gone"),
    ] {
        game.play(&format!("forget\nfield {line}\nsee field *: *{answer}$"));
    }
}
