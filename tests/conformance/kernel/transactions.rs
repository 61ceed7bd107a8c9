//! What an open transaction must neither lose nor bring back.

use super::*;
use crate::kit::kit;
use crate::persistence::{saving, visit};

/// SVC-5
#[test]
fn a_call_that_fails_undoes_nothing_of_earlier_calls_however_many_writes_they_made() {
    agents().play(
        "
        a: call 0 { set j 1; set k 1 }; try 0 { set k 2; fail } => <no>
        p: get j; get k => 1 1
        a: call 0 { call 1 { set j 1 }; call 1 { set k 1 } }; try 0 { call 1 { set k 2 }; fail } => <no>
        q: get j; get k => 1 1
        ",
    );
}

/// SVC-4, SVC-5
#[test]
fn a_provider_whose_own_wait_ends_still_sees_what_it_wrote_before() {
    agents().play(
        "
        a& try 0 { coins 1; try 1 { sleep 30 }; coins -1; log the coin is there }
        wait 40
        see t:p the coin is there
        ",
    );
}

/// SVC-6
#[test]
fn a_commit_outside_the_ranges_that_a_transaction_has_read_leaves_it_alone() {
    agents().play(
        "
        a& call 0 { range j up 5; range k up 5; set mine 1 }; sleep 4; commit
        wait 1
        b: call 0 { set other 1 }
        wait 5
        see t:a = [] [] committed
        ",
    );
}

/// SVC-3, SVC-6
#[test]
fn a_commit_pays_for_being_copied_into_open_transactions() {
    let fuel = |meanwhile: &str| {
        let game = agents().play(&format!("a& {meanwhile}; sleep 8\nwait 1\np: fill k 200"));
        game.status("t:p").fuel_total
    };
    assert!(fuel("call 0 { get other }") > fuel("call 1 { get other }") + 200 * 1000);
}

/// RLD-5, STO-2
#[test]
fn a_rollback_discards_no_transaction_that_has_not_been_to_that_mod() {
    agents().play(
        "
        reload p
        wait 2
        a& set k 1; sleep 6
        b& call 1 { set k 1 }; sleep 6
        wait 1
        rollback p
        see t:p rolled back
        wait 8
        a: get k; call 1 { get k } => 1 1
        ",
    );
}

/// SVC-8
#[test]
fn a_mod_that_only_read_in_a_shared_transaction_rolls_back_without_anyway() {
    agents()
        .play("reload p\nwait 2\np: get k; call 1 { set k 1 }\nrollback p\nsee t:p rolled back");
}

/// SVC-6, RLD-4
#[test]
fn a_mod_that_offers_a_service_only_since_a_reload_has_its_reads_guarded() {
    let stage = Stage::of([Mod::agent("a", ""), Mod::agent("p", "")]);
    let mut game = stage.start();
    stage.install(provider("p", 0));
    game.play(
        "
        reload p
        wait 2
        a& call 0 { get k }; sleep 4; commit
        wait 1
        p: set k 1
        wait 5
        see t:a = none <Something else changed
        ",
    );
}

/// PLR-4
#[test]
fn a_call_that_is_under_way_when_a_guests_data_is_deleted_does_not_bring_it_back() {
    Stage::of([Mod::probe("a")]).play(
        "
        join guest gus
        a: profile-of 1 => $gus
        a: storage set $gus hat red
        leave gus
        a& storage set shared n 1; sleep 1000; storage get $gus hat
        wait 2s
        see t:a = ok; ok; none
        a: storage get $gus hat; storage get shared n => none; 1
        ",
    );
}

/// STO-3
#[test]
fn a_call_that_is_under_way_when_a_saved_thing_is_removed_does_not_bring_it_back() {
    let stage = Stage::of([kit("a").manifest("[roost]\nsave-entities = true")]);
    visit(
        &stage,
        "
        a: coin = spawn crate 0 0 0; set-id coin coin
        a: things key coin => $coin
        a& storage set shared n 1; sleep 100
        wait 1
        despawn $coin
        wait 16
        ",
    );
    visit(&stage, "a: it = by-id coin; storage get shared n => none; 1");
}

/// STO-5
#[test]
fn a_callers_open_transaction_keeps_no_pose_of_its_providers_out_of_the_save() {
    let keeper = Mod::agent("p", "save-entities = true\nprovides = ['t:relay/n0@1.1.0']");
    let stage =
        Stage::of([Mod::agent("a", ""), keeper.cuboid("pig", [1.0; 3], "kind = 'creature'")]);
    visit(&stage, "a& call 0 { get k }; sleep 200\nwait 1\np: spawn one\nwait 1s\nsave\nwait 1");
    let heights = stage.start_with(saving(&stage)).session.world(|world| {
        let height = |id| world.view(id).unwrap().transform.translation.y;
        world.entities().map(height).collect::<Vec<_>>()
    });
    assert!(matches!(heights[..], [landed] if landed < 0.6), "{heights:?}");
}

/// DIR-4
#[test]
fn mail_reaches_a_player_who_joins_while_its_senders_call_is_under_way() {
    agents().play(
        "
        join ada
        leave ada
        a& mail ada { answer hello }; sleep 8
        wait 2
        join ada
        wait 2
        never mail for
        wait 8
        count 1 t:a mail for ada
        ",
    );
}
