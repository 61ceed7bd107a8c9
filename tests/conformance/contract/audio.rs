//! Sounds and their quotas.

use roost_tests::{Mod, Stage};

fn band(name: &str) -> Mod {
    Mod::probe(name).sound("click", 0.01).sound("drone", 3.0)
}

/// AUD-2, OUR-8
#[test]
fn a_server_plays_to_everyone_and_a_client_to_its_player() {
    Stage::of([band("a"), Mod::probe("b").with_client(""), band("muted")])
        .config("[audio]\nmuted_mods = ['t:muted']")
        .play(
            "
            join ada
            a: play click music
            see t:a plays t:a/sound/click on music at 1.00
            b@1: play t:a/sound/click interface
            see t:b@ada plays t:a/sound/click on interface
            muted: play click effects => ok
            count 2 plays
            ",
        );
}

/// AUD-3
#[test]
fn volume_is_clamped_and_bad_parameters_are_refused() {
    Stage::of([band("a")]).play(
        "
        a: play click effects volume number 7; play click effects volume number -1
        a: play click effects pitch number 2 volume number 0.25
        see at 1.00
        then at 0.00
        then at 0.25
        a: play click effects volume number 1 volume number 1 => error 100 *
        a: play click effects volume number NaN => error 100 *
        a: play click effects volume boolean true => error 100 *
        a: play click effects mood text sad => error 100 *
        count 3 plays
        ",
    );
}

/// AUD-1, AUD-4, LIM-24, ERR-5
#[test]
fn eight_sounds_play_at_once_and_a_restart_frees_none() {
    Stage::of([band("a"), band("b")]).troubled().play(
        "
        a: repeat 10 play drone effects => 8x ok, 2x error 100 audio-quota:*
        b: play drone effects
        a& panic oops
        wait 2.5s
        a: play click effects => error 100 audio-quota:*
        wait 0.6s
        a: play click effects => ok
        ",
    );
}

/// AUD-4, LIM-24
#[test]
fn after_a_burst_of_eight_a_mod_starts_four_sounds_a_second() {
    Stage::of([band("a")]).play(
        "
        a: repeat 8 play click effects => 8x ok
        wait 3
        a: play click effects => error 100 audio-quota:*wait 188 ms*
        wait 60
        a: repeat 10 play click effects => 4x ok, 6x error 100 audio-quota:*
        ",
    );
}

/// LIM-25
#[test]
fn a_full_bus_drops_sounds_without_telling_the_mod() {
    Stage::of([band("a")]).limits("sounds_at_once = 40").play(
        "
        a: repeat 34 play drone effects; play drone music => 34x ok; ok
        count 32 on effects
        count 1 on music
        never warn
        ",
    );
}
