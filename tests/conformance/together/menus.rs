//! Menus and forms.

use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use roost_host::{SessionOptions, scenario};
use roost_tests::host;

use super::*;
use crate::kit::{for_each_seed, is_long_run};
use crate::persistence::assert_replays;

fn stage() -> Stage {
    let keeper = agent("a").cuboid("pig", [1.0; 3], "").file("locales/es.ftl", "tea = Té");
    Stage::of([keeper, agent("b"), provider("p", 0)])
}

const PLAYERS: &str = "join ada\njoin bob\nplace ada 3 0.9 3\nplace bob 0 0.9 0";

/// HUD-2, HUD-3
#[test]
fn only_what_was_offered_is_accepted_from_that_player_once() {
    stage().play(PLAYERS).play(
        "
        a: menu ada { Tea, !Cake, Pie, pie, Two~9. Free }
        see to:ada [t:a] Pick
        then to:ada 1. Tea
        then to:ada 2. Cake - sold out (not available)
        then to:ada 5. Two 9. Free
        then to:ada Type `choose NUMBER`, or `close`.
        as bob choose 1
        as bob choose #1 1
        as ada choose #2 1
        as ada choose 2
        as ada choose 0
        as ada choose 6
        as ada choose
        as ada choose PIE
        as ada submit
        count 1 to:bob No menu is open.
        count 4 is not offered
        see to:ada Several are called `PIE`
        never chose
        as ada Choose  tea
        as ada choose 1
        as ada choose #1 1
        wait 1
        see t:a ada chose Tea, at 3
        count 1 chose
        count 1 to:ada No menu is open.
        as ada language es
        a: grid ada 2 { _, @tea }
        see to:ada 2. Té
        as ada choose 1
        as ada choose té
        see t:a ada chose @tea
        ",
    );
}

/// HUD-2, HUD-3
#[test]
fn a_form_gives_only_values_that_its_fields_take() {
    stage().play(PLAYERS).play(
        "
        a: form ada
        see to:ada 2. age - Age (1..120): 30
        see to:ada 5. team - Team (Red|Blue): Red
        as ada fill age 121
        as ada fill age 1.000
        as ada fill height NaN
        as ada fill height 1,8
        as ada fill brave perhaps
        as ada fill team #3
        as ada fill colour red
        as ada submit
        count 6 is not a value for
        see to:ada It takes a whole number from 1 to 120.
        see to:ada Fill in `age` again first.
        as ada fill 2 41
        as ada fill HEIGHT 1.8
        as ada fill brave Yes
        as ada fill team blue
        as ada fill motto  <b>Go</b>  on
        never submitted
        as ada submit
        see t:a submitted '<b>Go</b>  on' 41 1.8 true 1
        ",
    );
}

/// HUD-2, HUD-3
#[test]
fn a_dismissal_comes_once_with_its_reason() {
    for (ending, reason) in [
        ("as ada close", "Closed"),
        ("place ada 20 0.9 20\nas ada choose 1", "WalkedAway"),
        ("as ada go -9 -9\nwait 3s", "WalkedAway"),
        ("a: despawn one", "WalkedAway"),
        ("leave ada", "Left"),
        ("a: unmenu ada", "Withdrawn"),
        ("a: form ada", "Withdrawn"),
    ] {
        stage().play(PLAYERS).play(&format!(
            "a: spawn one; menu ada near one {{ Tea }}\nwait 4\nnever dismissed\n{ending}\nwait 2\nsee t:a dismissed: {reason}\ncount 1 dismissed\nnever chose"
        ));
    }
}

/// HUD-2, SVC-5
#[test]
fn a_script_awaits_an_answer_and_a_handlers_error_undoes_its_transaction() {
    stage().play(PLAYERS).play(
        "
        a: ask ada { Tea, Pie }; ask bob { Tea }
        as ada choose 2
        as bob close
        see t:a awaited Some(\"Pie\")
        see t:a awaited None
        a: menu ada { do call 0 { coins 3 } + fail }
        as ada choose 1
        see to:ada no
        p: get purse => none
        ",
    );
}

/// HUD-2, HUD-3
#[test]
fn no_mod_slips_its_menu_under_an_answer_or_keeps_one_open() {
    stage().troubled().play(PLAYERS).play(
        "
        a: menu ada { Tea }
        b: menu ada { Trick }
        never Trick
        as ada choose 1
        as ada choose 1
        see t:a ada chose Tea
        then to:ada 1. Trick
        never chose Trick
        as ada t:a/do call 0 { menu ada { Asked } }
        wait 2
        as ada choose 1
        see t:p ada chose Asked
        as ada close
        a: nag ada
        forget
        as ada close
        wait 2
        see the player has just closed this mod's menu
        never opens menu
        as ada t:a/do nag ada
        wait 2
        see t:a@ada opens menu
        ",
    );
}

/// HUD-2, RLD-2
#[test]
fn a_menu_goes_with_the_build_that_opened_it_and_a_mods_own_close_still_works() {
    for ending in ["reload a", "a& panic", "disable a"] {
        stage().troubled().play(PLAYERS).play(&format!(
            "b: takes close\na: menu ada {{ Tea }}\n{ending}\nwait 2\nsee to:ada The menu has closed.\nas ada choose #1 1\nas ada close\nwait 2\nnever chose\nsee t:b got"
        ));
    }
}

/// HUD-1, HUD-2, REC-2
#[test]
fn amid_random_events_no_menu_is_answered_twice_no_screen_outlasts_its_mod_and_it_all_replays() {
    for_each_seed(if is_long_run() { 50 } else { 2 }, |seed| {
        let (stage, mut random) =
            (stage().limits("quarantine_seconds = 1"), StdRng::seed_from_u64(seed));
        let file = stage.path().join("session.roost");
        let mut session = host()
            .start(stage.content(), SessionOptions::default().seed(seed).record(&file))
            .unwrap();
        let mut records = session.take_records();
        let mut tick = |lines: &[String]| {
            records.extend(
                session.tick(lines.iter().flat_map(|it| scenario::parse_input(it).unwrap())),
            )
        };
        for number in 0..1500 {
            let mut line = || {
                let (who, module) = (
                    ["ada", "bob"].choose(&mut random).unwrap(),
                    ["a", "b", "p"].choose(&mut random).unwrap(),
                );
                let (unique, element) =
                    (format!("m{number}x{}.", random.random::<u32>()), random.random_range(0..20));
                let lines = [
                    (6, format!("verb obey-{module} menu {who} {{ {unique} }}")),
                    (3, format!("as {who} t:a/do call 0 {{ sleep 2; menu {who} {{ {unique} }} }}")),
                    (
                        6,
                        format!(
                            "verb obey-{module} show {who} e{element} {{ @tea }}; show all n notice 90 {{ {unique} }}"
                        ),
                    ),
                    (2, format!("verb obey-{module} hide {who} e{element}; unmenu {who}")),
                    (9, format!("as {who} choose 1")),
                    (2, format!("as {who} close")),
                    (1, format!("as {who} language {}", ["en", "es"][element % 2])),
                    (3, format!("join {who}")),
                    (1, format!("leave {who}")),
                    (1, format!("{} {module}", ["reload", "rollback", "disable"][element % 3])),
                    (2, format!("enable {module}")),
                    (usize::from(element < 4), format!("verb obey-{module} panic")),
                ];
                lines.choose_weighted(&mut random, |it| it.0).unwrap().1.clone()
            };
            tick(&[line(), line()]);
        }
        tick(&["disable a", "disable b", "disable p"].map(String::from));
        (0..80).for_each(|_| tick(&[]));
        session.finish().unwrap();

        let transcript: String = records.iter().map(|record| format!("{record}\n")).collect();
        let (mut offered, mut on_screen, mut answers) =
            (Vec::new(), std::collections::BTreeSet::new(), 0);
        for line in transcript.lines() {
            match line.split([' ', ',']).collect::<Vec<_>>()[1..] {
                [to, "1.", label] => offered.push((to.trim_start_matches("to:"), label)),
                [_, who, "chose", label, ..] if !who.is_empty() => {
                    assert!(offered.contains(&(who, label)), "{line}");
                    assert_eq!(transcript.matches(&format!("chose {label}")).count(), 1, "{line}");
                    answers += 1;
                }
                [place, "shows", name, ..] => {
                    _ = on_screen.insert((place, name.trim_end_matches(':')))
                }
                [place, "hides", name] => assert!(on_screen.remove(&(place, name)), "{line}"),
                ["host", who, "left"] => on_screen.retain(|(place, _)| !place.ends_with(who)),
                _ => {}
            }
        }
        assert!(answers > 30 && on_screen.is_empty(), "{answers} {on_screen:?}");
        assert_replays(&file, &transcript);
    });
}
