use roost_world::{Archetype, Kind, Look, Replication, Shape, Vec3};

use super::*;

const BALL: &str = "shape = { kind = 'sphere', radius = 0.5 }\n";

fn site(keys: &str) -> Site {
    Site::ctf(&format!("[[declares.archetype]]\nid = 'thing'\n{keys}"))
        .beside("a.gltf", scenes::triangle().to_string())
}

fn archetype(keys: &str) -> Archetype {
    site(keys).clean().archetypes[0].clone()
}

/// ARC-1, MAN-9
#[test]
fn an_archetype_has_defaults_and_takes_its_flags() {
    let flags = |it: Archetype| (it.interact, it.contact, it.solid, it.replication);
    assert_eq!(flags(archetype(BALL)), (false, false, true, Replication::Dynamic));
    let set = archetype(&format!(
        "{BALL}interact = true\ncontact = true\nsolid = false\nreplication = 'high-frequency'"
    ));
    assert_eq!(flags(set), (true, true, false, Replication::HighFrequency));
    site(&format!("{BALL}replication = 'statik'")).drops("did you mean `static`?");
    site(&format!("{BALL}interactive = true"))
        .drops("unknown key `interactive`; did you mean `interact`?");
}

/// ARC-1, MAN-16
#[test]
fn an_archetype_has_a_fresh_name_and_exactly_one_look() {
    site("").drops("exactly one of `scene` and `shape`");
    site(&format!("{BALL}scene = 'a.gltf'")).drops("exactly one of `scene` and `shape`");
    site("scene = 'b.gltf'").drops("mod.toml:5:9: there is no file workshop/kit/ctf/b.gltf");
    site(&format!("{BALL}[[declares.archetype]]\nid = 'thing'\n{BALL}"))
        .drops("`thing` is declared twice");
    site(&format!("{BALL}[[declares.archetype]]\nid = 'Big_One'\n{BALL}"))
        .drops("cannot name an archetype");
    site(&format!("{BALL}[[declares.archetype]]\n{BALL}")).drops("the key `id` is missing");
}

/// ARC-2
#[test]
fn only_a_shape_has_a_colour_and_can_be_invisible() {
    let look = |keys: &str| match archetype(&format!("{BALL}{keys}")).look {
        Look::Shape { visible, color, .. } => {
            (visible, color.map(|channel| (channel * 255.0).round() as u8))
        }
        Look::Scene(_) => unreachable!(),
    };
    assert_eq!(look(""), (true, [128, 128, 128, 255]));
    assert_eq!(
        look("visible = false\nmaterial = { color = '#FF8001' }"),
        (false, [255, 128, 1, 255])
    );
    assert_eq!(look("material.color = '#01020304'"), (true, [1, 2, 3, 4]));
    for color in ["red", "#fff", "ff8001", "#+f8001", "#ff80é"] {
        site(&format!("{BALL}material.color = '{color}'")).drops("is not a colour");
    }
    site("scene = 'a.gltf'\nvisible = true").drops("are for shapes");
    site("scene = 'a.gltf'\nmaterial.color = '#ffffff'").drops("are for shapes");
}

/// ARC-3, OUR-10
#[test]
fn each_shape_takes_its_own_positive_finite_measures() {
    for (written, expected) in [
        ("kind = 'box', size = [1, 2.5, 3]", Shape::Box { size: Vec3::new(1.0, 2.5, 3.0) }),
        ("kind = 'sphere', radius = 2", Shape::Sphere { radius: 2.0 }),
        ("kind = 'capsule', radius = 1, length = 2", Shape::Capsule { radius: 1.0, length: 2.0 }),
        ("kind = 'cylinder', radius = 1, height = 3", Shape::Cylinder { radius: 1.0, height: 3.0 }),
    ] {
        assert!(
            matches!(archetype(&format!("shape = {{ {written} }}")).look, Look::Shape { shape, .. } if shape == expected)
        );
    }
    for radius in ["0", "-1", "nan", "inf", "1e30", "1e-60", "100001"] {
        site(&format!("shape = {{ kind = 'sphere', radius = {radius} }}")).drops("is not a size");
    }
    site("shape = { kind = 'box', size = [1, 0, 1] }").drops("0 is not a size");
    site("shape = { kind = 'box', size = [1, 1, 1, 1] }").drops("this is not a vector");
    site("shape = { kind = 'capsule', radius = 1, height = 2 }")
        .drops("give it `radius` and `length`");
    site("shape = { kind = 'cone', radius = 1 }").drops("`cone` is not a kind of shape");
}

/// OUR-10
#[test]
fn what_can_be_touched_spans_at_most_64_metres_unless_the_operator_allows_more() {
    let wide = |metres: u32, flag: &str| {
        site(&format!("shape = {{ kind = 'box', size = [1, 1, {metres}] }}\n{flag}"))
    };
    wide(64, "contact = true").clean();
    wide(65, "").clean();
    wide(65, "contact = true").drops("spans at most 64 m");
    wide(65, "interact = true").drops("raise `shape_span`");
    wide(65, "contact = true").with_config("limits.shape_span = 100").clean();
}

/// THG-1, ACT-7
#[test]
fn an_archetype_may_be_a_creature_with_a_speed_and_things_it_cannot_do() {
    let pig = archetype(&format!("{BALL}kind = 'creature'\nspeed = 2\ncannot = ['jump']"));
    assert_eq!(
        (pig.kind, pig.speed, pig.cannot),
        (Some(Kind::Creature), Some(2.0), vec!["jump".to_owned()])
    );
    site(&format!("{BALL}kind = 'animal'")).drops("use one of `block`, `creature`, `item`");
    site(&format!("{BALL}speed = -1")).drops("-1 is not a speed");
    site(&format!("{BALL}speed = nan")).drops("is not a speed");
}
