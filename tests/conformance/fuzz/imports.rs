//! Random sequences of imports and typed lines, with arguments from the ordinary to the absurd.

use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use roost_host::{SessionOptions, scenario};
use roost_tests::Stage;

use crate::kit::{for_each_seed, is_long_run, kit, with_door};
use crate::persistence::assert_replays;

/// A probe's commands. [`choices`] says what each capital letter stands for.
const CALLS: &[&str] = &[
    "V = spawn A P P P F",
    "V = spawn A P 1 P",
    "V = part E T",
    "V = by-id T",
    "V = body-of S",
    "V = by-key K",
    "despawn E",
    "control S E",
    "release E",
    "set-id E T",
    "find T",
    "put E P P P",
    "put E P 1 P",
    "set E transform rotation quat F F F F",
    "set E transform scale vec3 F F F",
    "set E material base_color rgba F F F F",
    "set E label text text T offset vec3 F F F max_distance number F",
    "set E #N #N number F",
    "get E transform translation rotation scale",
    "get E #N #N",
    "raycast P P P F F F F",
    "overlaps-count box F F F at P P P F F F F",
    "overlaps-count sphere F at P P P",
    "overlaps-count capsule F F at P P P",
    "overlaps-count cylinder F F at P P P F F F F",
    "enable-auto",
    "disable-auto",
    "resolve signal T",
    "resolve field #N T",
    "raise #N T",
    "raise-to S #N T",
    "play #N effects T number F",
    "get-all S",
    "cause K",
    "log warn T",
    "things set-speed E F",
    "things read E,E,U",
    "things write E P P P F F F F",
    "things write U,E P P P 0 0 0 1 P P P 0 0 0 1",
    "things sense E F",
    "things cast E F F F F",
    "things instances",
    "timer once N",
    "timer every N",
    "timer cancel U",
    "C = mount E",
    "card C scan F",
    "card C capture E",
    "card C capture self",
    "card C capture at P P P",
    "card C move P P P",
    "card C release",
    "card C pull",
    "card C power B",
    "card C write W W W W",
    "unit register E F",
    "unit register E 4",
    "unit unregister U",
    "unit set-speed U F",
    "unit move U,U,U P P",
    "unit set-threshold F",
    "unit cancel U",
    "unit cancel-all",
    "unit set-enabled B",
    "unit bind T T",
    "act E go P P",
    "act E follow E P P P target",
    "act E face P P",
    "act E jump",
    "act E use P P P",
    "act E say T",
    "act E take E",
    "act E give E",
    "act E drop",
    "act E hit E",
    "act E wait N",
    "act E step",
    "act E stop",
    "act approve T",
    "act approve take",
    "act tell S T",
    "act verb queued T T",
    "chat E listen N",
    "chat E stop N",
    "chat E shout N T",
    "give-persona S",
    "storage set K T T",
    "storage delete K T",
    "storage keys K T",
    "storage discard",
];

/// The console's lines. Those that do not parse are skipped.
const LINES: &[&str] = &[
    "join ada",
    "join bot bob",
    "leave ada",
    "leave bob",
    "steer ada F F",
    "place ada P 1 P",
    "as ada W W W W",
    "as ada W W",
    "as ada W",
    "as ada W P P",
    "as ada use P P P",
    "as ada press mouse:right at P P",
    "as ada select P P P P",
    "field ada W W W W",
    "field ada W W",
    "field ada move P P P",
    "save",
];

const VARIABLES: &str = "e0 e1 e2 e3 e4 e5 e6 e7";

fn choices(letter: char) -> Option<&'static str> {
    Some(match letter {
        'V' => VARIABLES,
        'E' => "e0 e1 e2 e3 e4 e5 e6 e7 e0 e1 e2 @1 @2 @3",
        'C' => "c0 c1",
        'A' => {
            "pig pig apple apple crate pad wall block button door character t:a/archetype/door nothing"
        }
        'F' => {
            "0 -0 1 1 -1 0.5 3 20 1e-7 1e-30 1e-45 99999 -100000 100001 1e30 3.4e38 inf -inf NaN"
        }
        // A place. Most are close together, so that things meet.
        'P' => {
            "0 0 0 0.5 0.5 1 1 1 -1 -1 1.5 2 2 -2 3 0.001 -0.5 0.9 0.3 4 8 99999 -100000 1e30 NaN"
        }
        'N' => "0 1 1 2 2 3 4 5 9 64 2147483647",
        'S' => "0 1 1 2 2 3 4 18446744073709551615",
        'U' => "0 4294967297 4294967297 4294967298 4294967299 12884901889 18446744073709551615",
        'B' => "true true false",
        'K' => "00000000-0000-0000-0000-000000000000 ffffffff-ffff-ffff-ffff-ffffffffffff",
        'T' => {
            "\"\" a a/b a//b / frame frame/left frame/right .. key:f é^128 é^300 x^70000 %00 %0a%1b[2J %20"
        }
        'W' => {
            "capture move release self scan go follow take give drop hit jump wait say face stop help \
                persona new switch language es columns rows more pig apple ada bob 1 -1 0 0.5 2s 1e30 nan é \u{0} \u{a0}"
        }
        _ => return None,
    })
}

fn fill(template: &str, random: &mut StdRng) -> String {
    let mut gap = |letter| {
        let words: Vec<_> = choices(letter)?.split(' ').collect();
        words.choose(random).map(|word| (*word).to_owned())
    };
    template.chars().map(|letter| gap(letter).unwrap_or_else(|| letter.into())).collect()
}

#[test]
fn no_sequence_of_imports_panics_the_host_breaks_an_invariant_or_spoils_the_save() {
    let archetypes =
        ["pig", "pig", "apple", "crate", "pad", "wall", "t:a/archetype/door", "button"];
    let spawns = VARIABLES.split(' ').zip(archetypes).zip(0..);
    let init: String = spawns
        .map(|((name, archetype), x)| format!("{name} = spawn {archetype} {x} 1 0; "))
        .collect();
    let init = init + "c0 = mount e0; c1 = mount e3; things watch; card watch; act watch; quiet";
    let saved = "[roost]\nsave-entities = true";
    let a = with_door("contact = true").gamemode().manifest(saved).signal("Ping", "CLIENTS");
    let stage = || {
        Stage::of([a.clone().sound("beep", 0.1).on("init", &init), kit("b").on("init", &init)])
            .grant("t:a", "hold", "players")
            .grant("t:a", "read write remove hold", "owner:*")
    };

    for_each_seed(if is_long_run() { 300 } else { 4 }, |seed| {
        let (stage, mut random) = (stage(), StdRng::seed_from_u64(seed));
        let (file, data) = (stage.path().join("fuzz.roost"), stage.path().join("data"));
        let mut game = stage.start_with(SessionOptions::default().record(&file).data(&data));
        game.play("join ada\njoin bot bob");
        for _ in 0..1000 {
            let mut lines = vec![fill(LINES.choose(&mut random).unwrap(), &mut random)];
            for probe in ["a", "b"] {
                let calls = (0..random.random_range(1..6))
                    .map(|_| fill(CALLS.choose(&mut random).unwrap(), &mut random));
                lines.push(format!("verb obey-{probe} {}", calls.collect::<Vec<_>>().join("; ")));
            }
            for input in lines.iter().filter_map(|line| scenario::parse_input(line).ok()?) {
                game.send(input);
            }
            game.wait(random.random_range(1..4));
            assert_eq!(game.session.world(|world| world.check_invariants()), Ok(()), "{lines:#?}");
        }
        // The probe traps on a refusal that is not well formed.
        assert_eq!(game.find("failed in"), [], "{:#?}", game.find("t:* error:"));
        assert!(game.find("refused (code").len() > 100 && game.find(" = ok").len() > 100);
        let transcript = game.transcript();
        game.session.finish().unwrap();
        assert_replays(&file, &transcript);

        let next = stage.start_with(SessionOptions::default().data(&data));
        assert_eq!(next.find("cannot be placed"), []);
        assert_eq!(next.session.world(|world| world.check_invariants()), Ok(()));
    });
}
