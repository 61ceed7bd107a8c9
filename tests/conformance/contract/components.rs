//! Reading and writing `transform`, `material` and `label`.

use roost_tests::Stage;

use crate::kit::{ADA, alone, kit, pair, with_door};

/// CMP-1, CMP-6
#[test]
fn a_transform_reads_back_as_written_in_the_order_asked() {
    alone().play(
        "
        a: c = spawn crate 1 2 3; get c transform scale rotation translation scale => ok; 1 1 1, 0 0 0 1, 1 2 3, 1 1 1
        a: set c transform rotation quat 0 2 0 2 scale vec3 -1 0 500 translation vec3 4 5 6
        a: get c transform translation rotation scale => 4 5 6, 0 2 0 2, -1 0 500
        a: set c transform
        ",
    );
}

/// CMP-1, OWN-1
#[test]
fn writing_a_bodys_translation_teleports_its_player() {
    Stage::of([kit("gm").gamemode()])
        .play(ADA)
        .play("gm: put @1 30 0.9 -4\nwait 8\nat ada 30 ~0.9 -4");
}

/// CMP-2, CMP-6
#[test]
fn a_colour_paints_every_mesh_below_one_instance() {
    Stage::of([with_door("").cuboid("blue", [1.0; 3], "material = { color = '#0000ff' }")]).play(
        "
        a: c = spawn crate 0 0 0; get c material base_color => ok; 0.5 0.5 0.5 1
        a: c = spawn blue 0 0 0; get c material base_color => ok; 0 0 1 1
        a: set c material base_color rgba 7 -1 0.5 2; get c material base_color => ok; 7 -1 0.5 2
        a: d = spawn door 0 0 0; e = spawn door 0 0 0; left = part d frame/left; right = part d frame/right
        a: set d material base_color rgba 0 1 0 1; get left material base_color => ok; 0 1 0 1
        a: set right material base_color rgba 1 1 1 1
        a: get d material base_color; get left material base_color => 0 1 0 1; 0 1 0 1
        a: set d material base_color rgba 0 0 0 1; get right material base_color => ok; 0 0 0 1
        a: get e material base_color => 1 0 0 1
        a: hinge = part d frame/hinge; set hinge material base_color rgba 0 0 0 1 => ok; error 100 *
        a: get hinge material base_color => error 100 *
        ",
    );
}

/// CMP-3
#[test]
fn a_label_is_attached_by_its_first_write_over_the_defaults() {
    alone().play(
        "
        a: c = spawn crate 0 0 0; get c label text => ok; error 100 *
        a: set c label fade number -2
        a: get c label text offset max_distance fade through_walls => \"\", 0 1.2 0, 30, -2, false
        ",
    );
}

/// CMP-4, CMP-9, ERR-3, OUR-10
#[test]
fn a_write_with_one_bad_field_changes_nothing() {
    let mut game = alone().play("a: c = spawn crate 1 2 3");
    for (bad, code) in [
        ("#4000 number 1", 3),
        ("label/text text hello", 3),
        ("scale vec3 3 3 3", 100),
        ("velocity vec3 1 1 1", 100),
        ("translation.x number 1", 100),
        ("translation number 1", 100),
        ("rotation vec3 0 0 1", 100),
        ("translation vec3 NaN 0 0", 100),
        ("translation vec3 0 -inf 0", 100),
        ("translation vec3 0 0 1e30", 100),
        ("rotation quat 0 NaN 0 1", 100),
        ("rotation quat 0 0 0 0", 100),
    ] {
        game.play(&format!("a: set c transform scale vec3 2 2 2 {bad} => error {code} *"));
    }
    game.play(
        "
        a: get c transform translation rotation scale => 1 2 3, 0 0 0 1, 1 1 1
        a: set c label text text hi fade number inf; get c label text => error 100 *; error 100 *
        a: set c material base_color rgba NaN 0 0 1 => error 100 *
        a: set c #99; get c #99 => error 3 *; error 3 *
        a: get c transform #4000; get c transform label/text => error 3 *; error 3 *
        a: get c transform translation.x => error 100 *
        ",
    );
}

/// CMP-5, LIM-17
#[test]
fn label_text_is_refused_whole_if_it_is_long_blank_or_has_control_characters() {
    let mut game = alone()
        .play("a: c = spawn crate 0 0 0; set c label text text é^128; set c label text text kept");
    for bad in [
        "x^257",
        "é^129",
        "a%0Ab",
        "a%1Bb",
        "a%C2%85b",
        "%20^3",
        "%E2%80%8B",
        "%EF%B8%8F%E3%85%A4",
        "%20%EF%BB%BF%C2%A0",
    ] {
        game.play(&format!(
            "a: set c label text text {bad}; get c label text => error 100 *; \"kept\""
        ));
    }
    game.play("a: set c label text text \"\"; get c label text => ok; \"\"");
}

/// CMP-8
#[test]
fn a_label_belongs_to_its_writer_until_it_is_written_back_to_the_defaults() {
    pair().play(
        "
        a: c = spawn t:b/archetype/crate 0 0 0; set c label text text mine fade number 1
        share c a b
        b: set c label text text theirs => error 100 *t:a*
        b: set c label text text \"\" => error 100 *
        b: set c label text text \"\" fade number 5
        b: set c label text text theirs
        a: set c label text text mine; get c label text => error 100 *t:b*; \"theirs\"
        ",
    );
}
