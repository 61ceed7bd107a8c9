//! Whatever names a part of a scene goes on naming that part.

use roost_tests::Stage;

use crate::kit::{with_chest, with_door};

const DOOR: &str =
    "a: door = spawn door 1 2 3; left = part door frame/left; right = part door frame/right";

/// THG-8, THG-4
#[test]
fn a_parts_token_reads_and_writes_that_part_alone() {
    Stage::of([with_door("")]).play(DOOR).play(
        "
        a: other = spawn door 5 5 5; far = part other frame/left
        a: things token left => $left
        a: things read $left,right,door,far => -1 0 0 0 0 0 1 1 0 0 0 0 0 1 1 2 3 0 0 0 1 -1 0 0 0 0 0 1
        a: things write $left -2 7 0 0 0 0 1
        a: pos left; pos right; pos door; pos far => -2 7 0; 1 0 0; 1 2 3; -1 0 0
        a: again = part door frame/left; things token again => ok; $left
        a: despawn left; things read $left; things read right => ok; error 100 *; 1 0 0 *
        a: things token right => $right
        a: despawn door; spawn door 0 0 0; things read $right => ok; ok; error 100 *
        ",
    );
}

/// THG-8, THG-2
#[test]
fn a_parts_key_finds_that_part_while_it_lives() {
    Stage::of([with_door("")]).play(DOOR).play(
        "
        a: things key left => $left
        a: things key right => $right
        a: found = by-key $left; pos found => ok; -1 0 0
        a: despawn found; by-key $left; pos door => ok; none; 1 2 3
        a: by-key $right; despawn door; by-key $right => right; ok; none
        ",
    );
}

/// THG-8
#[test]
fn a_part_that_a_mod_keeps_in_its_state_is_still_the_part_after_a_reload() {
    with_chest().play(
        "
        verb lift
        see chest at 2, lid at 1.5
        reload chest
        wait 8
        see reloaded
        verb lift
        see chest at 2, lid at 2.5
        verb lift in bulk
        see chest at 2, lid at 3.5
        ",
    );
}
