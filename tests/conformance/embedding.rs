//! A game that embeds the host, with an interface of its own.

use roost_host::NoAnswer;
use roost_tests::{Mod, Stage, guests, wat};

#[test]
fn a_mod_calls_the_games_imports_and_hears_its_events_and_other_mods_are_left_alone() {
    let stage = Stage::of([Mod::example("roost:greeter")]);
    let farmer =
        guests::example_mods().iter().find(|built| built.source.ends_with("farmer")).unwrap();
    stage.write(
        "workshop/demo/farmer/mod.toml",
        std::fs::read(farmer.source.join("mod.toml")).unwrap(),
    );
    stage.write("workshop/demo/farmer/farmer_server.wasm", std::fs::read(&farmer.wasm).unwrap());

    let mut lines = Vec::new();
    roost_example_embedding::play(stage.path(), |record| lines.push(record.to_string())).unwrap();
    lines.retain(|line| line.contains(" demo:farmer ") || line.contains("error"));
    let expected = [
        "64 demo:farmer 4 mm of rain, 4 mm so far",
        "128 demo:farmer 4 mm of rain, 8 mm so far",
        "128 demo:farmer planted row 1",
        "192 demo:farmer 4 mm of rain, 12 mm so far",
        "192 demo:farmer planted row 2",
    ];
    assert_eq!(lines, expected);

    let without_the_game = stage.troubled().start();
    assert_eq!(
        without_the_game.find("demo:farmer: left out*does not offer*demo:weather/sky").len(),
        1
    );
}

/// A mod whose `double` answers twice its argument, and traps on 13.
fn doubler(name: &str) -> Mod {
    let wit = wat::altered_contract(
        "interface server-api {",
        "interface server-api { double: async func(n: u32) -> u32;",
    );
    let double = r#"(func (export "API#double") (param i32) (result i32)
        (if (i32.eq (local.get 0) (i32.const 13)) (then unreachable))
        (i32.mul (local.get 0) (i32.const 2)))"#;
    Mod::new(name).server(wat::component(&wit, "server-mod", double))
}

/// EMB-1
#[test]
fn each_mod_that_is_asked_answers_or_says_why_it_never_will() {
    let stage = Stage::of([doubler("a"), Mod::probe("b"), doubler("c")]).troubled();
    let mut game = stage.start();
    let mut ask = |number: u32, lines: &str| {
        let interface = "ironlark:host/server-api@0.1.0";
        let answers = game.session.ask::<_, (u32,)>(interface, "double", (number,));
        assert_eq!((answers.awaited(), answers.take().len()), (3, 0));
        game.play(lines);
        assert_eq!(answers.awaited(), 0);
        let mut answers = answers.take();
        answers.sort_by_key(|answer| answer.module.clone());
        answers.into_iter().map(|answer| answer.result).collect::<Vec<_>>()
    };
    use NoAnswer::{Failed, NotExported, Stopped};
    assert_eq!(ask(21, "wait 1"), [Ok((42,)), Err(NotExported), Ok((42,))]);
    assert_eq!(ask(13, "wait 1"), [Err(Failed), Err(NotExported), Err(Failed)]);
    assert_eq!(ask(1, "disable c"), [Ok((2,)), Err(NotExported), Err(Stopped)]);
}

/// EMB-2
#[test]
fn a_session_can_be_looked_at_from_within_a_look_at_its_world() {
    let (done, finished) = std::sync::mpsc::channel();
    let session = Stage::of([Mod::probe("a")]).play("join ada").session;
    std::thread::spawn(move || {
        let seen = session.world(|_| {
            let entities = session.world(|world| world.entity_count());
            (session.mods().len(), entities, session.position_of("ada").is_some())
        });
        done.send(seen)
    });
    assert_eq!(finished.recv_timeout(std::time::Duration::from_secs(60)), Ok((1, 1, true)));
}
