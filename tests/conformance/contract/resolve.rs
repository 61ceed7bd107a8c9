//! Names become numbers.

use roost_tests::{Mod, Stage};

use crate::kit::alone;

fn declarer(name: &str) -> Mod {
    Mod::probe(name).signal("FlagTaken", "SERVER_MODS").request("Buy").sound("bell", 0.1)
}

/// RES-1, RES-3, RES-4, ID-3
#[test]
fn a_name_has_one_number_for_every_mod_at_any_time() {
    let a = declarer("a")
        .on("init", "resolve signal flag-taken; resolve request buy; resolve sound bell");
    Stage::of([a, declarer("b")]).play(
        "
        see t:a init = 1; 1; 1
        wait 100
        a: resolve signal flag-taken; resolve signal t:a/signal/flag-taken => 1; 1
        b: resolve signal t:a/signal/flag-taken; resolve signal flag-taken => 1; 2
        b: resolve request t:a/request/buy; resolve request buy => 1; 2
        b: resolve sound t:a/sound/bell; resolve sound bell => 1; 2
        a: resolve source t:a; resolve source t:b => 1; 2
        b: resolve source t:a; resolve source t:b => 1; 2
        ",
    );
}

/// RES-2, ERR-3, LIM-6
#[test]
fn an_unknown_name_or_number_is_unresolved() {
    let a = declarer("a").signal("News", "CLIENTS");
    Stage::of([a, declarer("off")]).config("[session]\nmods = ['t:a']").play(
        "
        a: resolve signal flag-lost => error 3 *flag-lost*
        a: resolve signal t:off/signal/flag-taken => error 3 *
        a: resolve source t:off => error 3 *
        a: resolve signal buy => error 3 *
        a: resolve signal t:a/request/buy => error 3 *
        a: resolve sound t:a/signal/bell => error 3 *
        a: resolve signal \"\" => error 3 *
        a: resolve signal x^257 => error *
        a: raise #0 x; raise #99 x; subscribe #99 => error 3 *; error 3 *; error 3 *
        a: raise-to 1 #99 x; play #99 effects => error 3 *; error 3 *
        ",
    );
}

/// RES-4, RES-5
#[test]
fn a_realm_cannot_resolve_the_other_realms_own_signals() {
    let a = declarer("a").signal("Aimed", "CLIENT_MODS").signal("News", "CLIENTS").with_client("");
    Stage::of([a]).play(
        "
        join ada
        a: resolve signal aimed => error 3 *
        a@1: resolve signal flag-taken => error 3 *
        a@1: resolve signal aimed
        a: resolve signal news; resolve request buy; resolve sound bell => $numbers
        a@1: resolve signal news; resolve request buy; resolve sound bell => $numbers
        ",
    );
}

/// RES-6, RES-7, LIM-20, ERR-2
#[test]
fn any_path_of_a_known_component_gets_a_number_until_the_table_is_full() {
    Stage::of([Mod::probe("a"), Mod::probe("b")]).play(
        "
        a: resolve component transform; resolve component material; resolve component label
        a: resolve component velocity => error 3 *
        a: resolve field #99 translation => error 3 *
        a: resolve field label no-such-path => $number
        b: resolve field label no-such-path => $number
        a: repeat 4200 resolve field label path{i} => 4*x ok, 1*x error 2 *
        a: resolve field label no-such-path => $number
        b: resolve field transform translation
        ",
    );
}

/// ERR-5, ERR-6, ERR-7, ERR-8
#[test]
fn a_refusal_is_a_value_for_the_mod_and_a_line_for_the_operator() {
    // The probe traps on any refusal that has data, or a code outside the contract's five.
    alone().play(
        "
        a: spawn dragon 0 0 0 => error 100 *dragon*
        see host warn: t:a: *spawn refused (code 100): *dragon
        ",
    );
}
