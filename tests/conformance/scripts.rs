//! What roost-sdk promises about scripts, handlers' transactions and the state that it hands over.

use roost_tests::{Mod, Stage};

fn clerk() -> Stage {
    Stage::of([Mod::guest("t:clerk")])
}

#[test]
fn a_script_commits_when_it_waits_and_an_error_undoes_the_rest() {
    clerk().play(
        r#"
        verb try store
        wait 8
        see error: the script at *lib.rs:* failed: on purpose
        verb report
        see stored ["before"]
        "#,
    );
}

#[test]
fn one_handlers_error_leaves_the_writes_of_others_in_the_same_call() {
    clerk().play("verb try neighbours\nwait 4\nverb report\nsee stored [\"first\", \"third\"]");
}

#[test]
fn a_script_that_is_cancelled_or_fails_lets_go_of_what_it_captured() {
    clerk().play(
        "
        verb try hold
        wait 0.5s
        verb report
        then field holding *; pig 3
        verb cancel
        verb report
        then field idle
        wait 2s
        never failed
        verb try hold
        wait 2s
        then failed: too far
        verb report
        then field idle
        ",
    );
}

/// FLD-7
#[test]
fn an_awaited_move_gets_its_own_end_and_a_handler_gets_the_others() {
    clerk().play(
        "
        verb try lose-then-move
        wait 1s
        see unawaited: Lost(NoPower)
        then unawaited: Stopped
        then moved: Ok(())
        count 2 unawaited
        ",
    );
}

#[test]
fn waiting_for_a_unit_ends_when_it_despawns_and_a_gone_entity_stops_no_reload() {
    clerk().play(
        "
        verb try lose-unit
        wait 2s
        see went: Err(Cancelled)
        reload clerk
        wait 4
        verb report
        see field idle; pig gone
        ",
    );
}

#[test]
fn a_script_can_give_up_waiting_and_learns_why_an_action_failed() {
    clerk().play("verb try give-up\nwait 1s\nsee walked: None\nthen dropped: Err(\"*carr*\")");
}
