//! Verbs that declare what they take.

use super::*;

const SCENE: &str = "
    join Ada
    join adam
    join away
    leave away
    a: takes tip player whole rest?; takes paint account red|Blue number?
";

/// HUD-4
#[test]
fn the_host_spells_arguments_properly_and_answers_each_mistake_with_the_usage() {
    let mut game = Stage::of([agent("a")]).play(SCENE);
    game.play(
        r#"
        as adam TIP  ada	+07   for  you
        as adam t:a/paint AWAY blue
        see t:a got ["Ada", "7", "for  you"]
        see t:a got ["away", "Blue", ""]
        verb tip ada
        see refused: COUNT is missing. Usage: tip NAME COUNT [NOTE]
        "#,
    );
    for (line, answer) in [
        ("tip", "NAME is missing."),
        ("tip away 1", "No one of that name is here."),
        ("tip ada 0", "It takes a whole number from 1 to 99."),
        ("tip ada 1.5", "`1.5` is not a value for COUNT."),
        ("paint nobody red", "No one of that name has been here."),
        ("paint ada green", "It takes one of: red, Blue."),
        ("paint ada red nan", "It takes a number from -1 to 1."),
        ("paint ada red 1 more", "`more` is more than it takes."),
    ] {
        game.play(&format!(
            "forget\nas adam {line}\nsee to:adam {answer}\nthen to:adam Usage: * NAME\nnever got"
        ));
    }
    game.play("a: takes bad rest whole => error put optional parameters*\na: takes bad whole? whole => error put*");
}

/// HUD-4, PRM-2
#[test]
fn a_line_is_completed_with_what_that_player_may_type() {
    Stage::of([agent("a")]).config("[roles.plain]\ndeny = ['t:a/p*']").troubled().play(SCENE).play(
        "
        as adam ?t
        as adam ?tip A
        as adam ?paint ada ?
        see to:adam could type: take, tip
        see to:adam could type: tip Ada, tip adam (tip NAME COUNT [NOTE])
        see to:adam could type: paint ada Blue, paint ada red (paint NAME red|Blue [SIZE])
        role adam add plain
        forget
        as adam ?p
        as adam ?paint ?
        as adam paint
        see to:adam could type: persona, press
        see you need the permission t:a/paint
        never NAME
        ",
    );
}

/// HUD-4, RLD-2
#[test]
fn a_new_build_that_declares_nothing_gets_the_line_as_typed() {
    let stage = Stage::of([agent("a").on("start", "coins 1")]);
    let mut game = stage
        .play("join ada\na: takes do whole\nas ada do answer free\nsee to:ada Usage: do COUNT");
    game.play("reload a\nwait 2\nas ada do answer free\nwait 2\nsee t:a = free");
}
