//! A file that cannot run gets a sentence, and the other mods carry on.

use roost_tests::{Mod, Stage, guests, wat};

/// LIF-2, OUR-9
#[test]
fn a_file_that_is_no_server_half_is_left_out_with_its_cause() {
    let probe = guests::component("probe_server");
    let other_version = wat::altered_contract("host@0.1.0", "host@0.2.0");
    let unknown_import = wat::altered_contract("interface log {", "interface log { shout: func();");
    for (file, sentence) in [
        (b"\0asm\x01\0\0\0".to_vec(), "core WebAssembly module*wasm32-wasip2"),
        (probe[..probe.len() / 2].to_vec(), "truncated"),
        (Vec::new(), "truncated"),
        (b"<html>Not Found</html>".to_vec(), "not a WebAssembly component"),
        (
            wat::component(&other_version, "server-mod", ""),
            "ironlark:host@0.2.0*ironlark:host@0.1.0",
        ),
        (
            wat::component(&unknown_import, "server-mod", r#"(import "host/log" "shout" (func))"#),
            "does not offer*shout",
        ),
        (guests::component("probe_client"), "server half"),
    ] {
        let game = Stage::of([Mod::new("bad").server(file), Mod::probe("good")])
            .troubled()
            .play(&format!("count 1 host error\nsee host error: t:bad: *bad_server.wasm*{sentence}\ngood: ticks"));
        assert_eq!(game.session.left_out(), 1);
    }
}

/// LIF-2, OUR-1, LIM-13
#[test]
fn a_half_that_cannot_be_instantiated_is_left_out() {
    for (fields, cause) in [
        ("(func $start (loop br 0)) (start $start)", "fuel"),
        ("(func $start unreachable) (start $start)", "unreachable"),
        ("(memory 1100) (memory 1100)", "128 MiB"),
        ("(table 100000000 funcref)", "100000 elements"),
    ] {
        let stage = Stage::of([Mod::new("bad").server(wat::server(fields)), Mod::probe("good")]);
        let game = stage.limits("init_fuel = 200_000_000").troubled().play(&format!(
            "see t:bad failed in instantiation: *{cause}\nsee t:bad: left out\ngood: ticks"
        ));
        assert_eq!(game.session.left_out(), 1);
    }
}
