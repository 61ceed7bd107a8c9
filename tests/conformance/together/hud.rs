//! Elements on players' screens.

use super::*;

/// HUD-1
#[test]
fn each_kind_is_shown_to_one_or_all_and_only_changes_are_sent() {
    Stage::of([agent("a")]).play(
        "
        join ada
        a: show all score { 0 to 0 }; show ada life bar 12 10 { Life }; show ada todo list { eat, sleep~2. forged }
        see t:a@ada shows score: 0 to 0
        see t:a@ada shows life: Life 10/10
        see t:a@ada shows todo: List: eat; sleep 2. forged
        join bob
        wait 1
        count 1 t:a@bob shows
        forget
        a: show all score { 0 to 0 }; show ada life bar 1 10 { Life }; show ada life bar 10 10 { Life }
        never shows
        a: show bob score { yours }; show all score { 1 to 0 }
        see t:a@ada shows score: 1 to 0
        count 1 t:a@bob shows score
        a: hide bob score; hide ada todo; hide ada nothing; show ada tip notice 500 { Run! }
        see t:a@bob shows score: 1 to 0
        see t:a@ada hides todo
        wait 31
        never hides tip
        wait 1
        see t:a@ada hides tip
        ",
    );
}

/// HUD-1, RLD-2
#[test]
fn elements_last_through_a_reload_and_go_when_the_mod_does() {
    for ending in ["disable a", "a& panic", "rollback a"] {
        Stage::of([agent("a"), agent("b")]).troubled().play(&format!(
            "join ada\na: show ada own {{ x }}; show all common {{ y }}\nb: show ada own {{ z }}\nreload a\nwait 4\nnever hides\n{ending}\nwait 2\ncount 2 t:a@ada hides\nnever t:b@ada hides"
        ));
    }
}

/// HUD-1
#[test]
fn a_mod_that_floods_the_screen_is_the_one_refused() {
    let mut game = Stage::of([agent("a"), agent("b")]).troubled().play(
        "
        join ada
        a: flood ada 1000 => error a mod may send one player*
        b: show ada calm { still here }
        count 1 t:a@ada shows
        see t:b@ada shows calm
        b: show ada x bar 1 0 { x } => error a bar needs*
        b: show ada x bar NaN 1 { x } => error a bar needs*
        b: show ada <b> { x } => error `<b>` cannot be an element's name*
        ",
    );
    let many: String = (1..16).map(|it| format!("show ada e{it} {{ x }};")).collect();
    game.play(&format!("b: {many}\nb: show ada more {{ x }} => error a mod may show 16 elements*"));
}

/// HUD-1
#[test]
fn a_change_for_very_many_players_is_spread_over_ticks_and_holds_up_no_other_mod() {
    let joins: String = (0..300).map(|it| format!("join p{it}\n")).collect();
    let shows: String = (0..16).map(|it| format!("show all e{it} {{ x }};")).collect();
    let mut game = Stage::of([agent("a"), agent("b")]).play(&joins);
    game.play(&format!(
        "a& {shows}\nb: show p299 urgent {{ now }}\nsee t:b@p299 shows urgent\nnever t:a@p299 shows"
    ));
    game.play("wait 16\ncount 4800 t:a@*shows");
}

/// HUD-1, TXT-2
#[test]
fn elements_that_are_dear_to_render_come_a_few_to_a_tick() {
    let heavy =
        agent("a").file("locales/es.ftl", format!("dear = {}\n-t = x\n", "{ -t }".repeat(100)));
    let list = ["@dear"; 32].join(",");
    let shows: String = (0..4).map(|it| format!("show all e{it} list {{ {list} }};")).collect();
    let mut game = Stage::of([heavy])
        .play(&format!("join ada\na: {shows}\nwait 4\nforget\nas ada language es\nwait 1"));
    assert!(game.find("shows").len() <= 2);
    game.play("wait 4\ncount 4 t:a@ada shows");
}
