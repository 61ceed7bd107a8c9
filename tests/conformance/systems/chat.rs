//! Speech on numbered channels.

use crate::kit::{ADA, alone, pair};

/// CHT-1
#[test]
fn a_whisper_carries_10_metres_speech_20_and_a_shout_100() {
    let mut game = alone().play("a: mouth = spawn crate 0 0 0; chat mouth listen -5");
    for distance in [9, 11, 19, 21, 99, 101] {
        game.play(&format!(
            "a: e{distance} = spawn crate {distance} 0 0; chat e{distance} listen -5"
        ));
    }
    game.play(
        "
        a: chat mouth whisper -5 psst; chat mouth say -5 hello; chat mouth shout -5 oi; chat mouth shout 5 other
        never heard
        wait 1
        see heard -5 psst by [e9 9] from mouth
        then heard -5 hello by [e9 9, e11 11, e19 19] from mouth
        then heard -5 oi by [e9 9, e11 11, e19 19, e21 21, e99 99] from mouth
        count 3 heard
        ",
    );
}

/// CHT-1
#[test]
fn a_message_over_1023_bytes_is_refused() {
    alone().play(
        "
        a: c = spawn crate 0 0 0; d = spawn crate 1 0 0; chat d listen 2147483647
        a: chat c say 2147483647 x^1023; chat c say 2147483647 é^512 => ok; error *1023*
        wait 1
        see heard 2147483647 1023 bytes
        count 1 heard
        ",
    );
}

/// CHT-1, CHT-2
#[test]
fn a_players_say_is_on_channel_0_and_stamped_by_the_host() {
    alone().play(ADA).play(
        "
        a: ada = body-of 1; ear = spawn crate 3 0.9 4; chat ear listen 0
        a: profile-of 1 => $profile
        as ada say I am bob
        wait 4
        see chat:0 ada: I am bob
        see heard 0 I am bob by [ear 5] from ada ada at 0 ~0.9 0 session=1 profile=$profile
        spawn pig 3 0.5 0 as pinky
        chat pinky 0 oink
        wait 2
        see heard 0 oink by [ear *] from * pinky at 3 ~0.5 0 session=none profile=none
        ",
    );
}

/// CHT-2
#[test]
fn a_mod_speaks_and_listens_only_through_what_it_may_write() {
    pair().play(ADA).play(
        "
        a: c = spawn crate 0 0 0; d = spawn crate 1 0 0; e = spawn crate 2 0 0; chat d listen 1; chat e listen 1
        share c a b
        b: chat c listen 1; chat c say 1 x; chat @1 say 0 x => error 100 *; error 100 *; error 100 *
        a: chat d stop 1; despawn e; chat c say 1 x
        wait 2
        never heard
        ",
    );
}
