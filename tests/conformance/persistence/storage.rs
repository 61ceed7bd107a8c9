//! Storage within one session.

use roost_tests::{Mod, Stage};

use crate::kit::{alone, pair};

/// STO-1
#[test]
fn each_mod_and_each_profile_has_its_own_keys() {
    pair().play(
        "
        join ada
        join bob
        a: profile-of 1 => $ada
        a: profile-of 2 => $bob
        a: storage set shared colour red; storage set $ada colour green
        a: storage get shared colour => red
        a: storage get $ada colour => green
        a: storage get $bob colour => none
        b: storage get shared colour => none
        b: storage get $ada colour => none
        a: storage delete shared colour
        a: storage get shared colour => none
        a: storage get $ada colour => green
        ",
    );
}

/// STO-1
#[test]
fn keys_are_listed_by_prefix_in_order_and_from_where_the_last_page_ended() {
    alone().play(
        "
        a: storage set shared pet/rex 1; storage set shared pet/ash 2; storage set shared pets 3
        a: storage set shared pen 4; storage set shared pet/% 5
        a: storage keys shared pet/ => [pet/%, pet/ash, pet/rex]
        a: storage keys shared pet/ pet/ash => [pet/rex]
        a: storage keys shared pet/ a => [pet/%, pet/ash, pet/rex]
        a: storage keys shared cat => []
        ",
    );
}

/// STO-2
#[test]
fn a_trap_discards_the_calls_writes_back_to_its_last_commit() {
    alone().troubled().play(
        "
        a: storage set shared earlier 1
        a& storage set shared kept 2; storage commit; storage set shared lost 3; storage delete shared earlier; panic now
        see t:a failed in on-verb
        a: storage get shared earlier => 1
        a: storage get shared kept => 2
        a: storage get shared lost => none
        a: storage set shared undone 4; storage discard
        a: storage get shared undone => none
        ",
    );
}

/// STO-2
#[test]
fn an_sdk_handler_that_fails_halfway_moves_no_coins() {
    Stage::of(crate::kit::bank()).play(
        "
        join ada
        join bob
        as ada pay bob 30
        wait 1s
        as ada pay bob 71
        wait 1s
        see to:ada You have only 70 coins.
        as bob balance
        then to:bob You have 130 coins.
        verb audit
        see 2 accounts hold 200 of 200 coins
        ",
    );
}

/// STO-1
#[test]
fn sizes_and_the_quota_are_refused_and_deleting_makes_room() {
    let stage = alone().limits(
        "storage_mb = 1; storage_key_bytes = 8; storage_value_bytes = 600; chat_bytes = 4096",
    );
    let mut game = stage.play(
        "
        a: storage set shared ninebytes 1 => error 2 a storage key of 9 bytes exceeds the 8-byte cap*
        ",
    );
    let value = "x".repeat(600);
    game.play(&format!(
        "a: storage set shared k {value}x => error 2 a storage value of 601 bytes*"
    ));
    let refused =
        (0..).find(|key| game.call("a", &format!("storage set shared {key:04} {value}")) != "ok");
    // An entry counts as its key and value and 64 bytes more.
    assert_eq!(refused, Some((1 << 20) / (4 + 600 + 64)));
    game.play(&format!(
        "
        see storage.set refused (code 4): this mod's 1 MiB of storage are full*`storage_mb`
        a: storage set shared 0001 {value}
        a: storage delete shared 0000; storage set shared next {value}
        "
    ));
}

/// ACT-8
#[test]
fn a_pure_verb_reads_storage_but_cannot_write_it() {
    alone().play(
        "
        join ada
        a: storage set shared n 1; act verb pure peek looks
        a: on verb storage get shared n; storage set shared n 2
        as ada peek
        see verb = 1; error 1 a pure verb cannot change the world
        ",
    );
}

/// PLR-4
#[test]
fn what_is_stored_for_a_guest_lasts_until_the_mod_has_heard_them_leave() {
    Stage::of([Mod::probe("a").hooks("on_leave")]).play(
        "
        join guest gus
        join ada
        join bot Bob
        persona Bob
        a: is-guest 1; is-guest 2; is-guest 3 => true; false; false
        a: profile-of 1 => $gus
        a: profile-of 2 => $ada
        a: profile-of 3 => $bob
        a: repeat 600 storage set $gus k{i} x; storage set $ada k0 y; storage set $bob k0 z
        a: on leave sleep 100; storage get $gus k0; is-guest 1
        leave gus
        wait 1s
        see leave = ok; x; true
        a: storage keys $gus k => []
        leave ada
        leave Bob
        join bot bob
        persona bob
        wait 1s
        a: profile-of 4 => $bob
        a: storage get $ada k0; storage get $bob k0 => y; z
        ",
    );
}
