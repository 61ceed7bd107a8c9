//! What a save is told has changed.

use std::collections::BTreeMap;
use std::sync::Arc;

use proptest::prelude::*;
use roost_world::*;

use crate::stage::*;

const ARCHETYPES: [&str; 6] = ["pig", "apple", "apple", "block", "chest", "character"];

/// The first two mods save their entities, and the gamemode does not.
fn saved_world() -> World {
    let mut catalog = catalog();
    catalog.mods[GAME.0 as usize].saves_entities = false;
    let top = [[0.0, 0.5, 0.0], [1.0, 0.5, 0.0], [1.0, 0.5, 1.0], [0.0, 0.5, 1.0]];
    let nodes = vec![quad("lid", top), Node { parent: Some(0), ..quad("latch", top) }];
    let chest = archetype("chest", cuboid(1.0, 1.0, 1.0), None);
    catalog.archetypes.push(Archetype { look: Look::Scene(Arc::new(Scene { nodes })), ..chest });
    let mut limits = Limits::default();
    limits.action_reach = 100.0;
    World::new(catalog, limits, Settings { has_save: true, tick_rate: 4, ..Settings::default() })
}

fn write(world: &mut World, by: Caller, id: EntityId, [row, path]: [&str; 2], value: Value) {
    let row = world.resolve_component(row).unwrap();
    let field = world.resolve_field(FARM, row, path).unwrap();
    _ = world.set_component(by, id, row, [(field, value)]);
}

/// Tries one verb, chosen by `verb`, on things chosen by `a` and `b`. Many are refused.
fn try_verb(world: &mut World, player: SessionId, (verb, a, b): (u8, usize, usize)) {
    let all: Vec<_> = world.entities().collect();
    let (any, author) = (Caller::OPERATOR, Caller::of(ModId(b as u32 % 3)));
    let at = Vec3::new((a % 7) as f32, 1.0 + (b % 2) as f32, (b % 5) as f32);
    if verb < 4 || all.is_empty() {
        let name = match ARCHETYPES[a % ARCHETYPES.len()] {
            "character" => "character".into(),
            name => format!("a:farm/archetype/{name}"),
        };
        world.spawn(author, &name, SpawnPoint { position: at, yaw: 0.0 }).unwrap();
        return;
    }
    let one_of = |kind: &str, n: usize| {
        let found: Vec<_> =
            all.iter().filter(|&&it| world.archetype_of(it).unwrap().ends_with(kind)).collect();
        found.get(n % found.len().max(1)).map_or(all[0], |&&it| it)
    };
    let key_of = |id| world.key_of(id).unwrap();
    let (whole, pig, body) = (all[a % all.len()], one_of("pig", a), one_of("character", a));
    let (apple, other_pig) = (key_of(one_of("apple", b)), key_of(one_of("pig", b)));
    let id = world.part(whole, ["", "lid", "lid/latch"][b % 3]).unwrap_or(whole);
    let card = world.card_on(pig).map_or(CardId(0), |(card, _)| card);
    match verb {
        4 => _ = world.despawn(any, id),
        5 => _ = world.place(any, id, at),
        6 => write(world, any, id, ["transform", "scale"], Value::Vec3(at)),
        7 => write(
            world,
            any,
            id,
            ["material", "base_color"],
            Value::Rgba([at.y / 2.0 - 0.5 * (a % 2) as f32; 4]),
        ),
        8 => write(world, author, id, ["label", "text"], Value::Text(a.to_string())),
        9 => _ = world.set_id(author, id, &format!("id/{}", a % 4)),
        10 => _ = world.name_entity(whole, &format!("name{}", b % 4)),
        11 => _ = world.set_speed(any, whole, at.x),
        12 | 13 => _ = world.enqueue(any, pig, Action::Take(Target::Key(apple))),
        14 => _ = world.enqueue(any, pig, Action::Give(Target::Key(other_pig))),
        15 => _ = world.enqueue(any, pig, [Action::Drop, Action::Go(at.truncate())][b % 2].clone()),
        16 => _ = world.mount_card(any, pig),
        17 => _ = world.field_capture(card, FieldTarget::Id([apple, other_pig][a % 2])),
        18 => _ = world.field_write(card, ["move 1", "release"][b % 2]),
        19 => world.drop_card(card),
        20 => _ = world.control(any, player, body),
        21 => _ = world.release(any, body),
        22 => {
            let mut clearing = world.begin_clearing(GAME);
            while !world.clear_some(&mut clearing, None) {}
        }
        _ => _ = world.run(1 + b as u32 % 3),
    }
}

/// A save that is kept from the reported changes alone.
#[derive(Default)]
struct Mirror(BTreeMap<(ModId, Key), SavedEntity>);

impl Mirror {
    fn apply(&mut self, changes: Vec<SavedChange>) {
        for SavedChange { owner, key, entity, .. } in changes {
            match entity {
                Some(entity) => self.0.insert((owner, key), entity),
                None => self.0.remove(&(owner, key)),
            };
        }
    }
}

fn rows(world: &World) -> BTreeMap<(ModId, Key), SavedEntity> {
    let of = |owner| world.snapshot_mod(owner).into_iter().map(move |it| ((owner, it.key()), it));
    [FARM, OTHER].into_iter().flat_map(of).collect()
}

proptest! {
    #![proptest_config(seeded())]

    /// OUR-5
    #[test]
    fn reported_changes_add_up_to_the_snapshot_and_change_nothing(
        verbs in prop::collection::vec((0..28_u8, 0..420_usize, 0..420_usize), 1..150),
        every in 1..4_usize,
    ) {
        let (mut world, mut unasked, mut mirror) = (saved_world(), saved_world(), Mirror::default());
        let [player, _] = [&mut world, &mut unasked].map(|it| it.join("ada", Identity::Guest).session);
        for verbs in verbs.chunks(every) {
            for &verb in verbs {
                try_verb(&mut world, player, verb);
                try_verb(&mut unasked, player, verb);
            }
            let has_changes = world.has_saved_changes();
            let changes = world.take_saved_changes();
            prop_assert_eq!(has_changes, !changes.is_empty());
            mirror.apply(changes);
            let expected = rows(&world);
            // Only transforms may lag.
            prop_assert!(mirror.0.keys().eq(expected.keys()));
            for (row, entity) in &expected {
                prop_assert!(mirror.0[row].is_same_but_for_pose(entity));
            }
            while let count @ 1.. = world.moved_saved_count() {
                let moved = world.take_moved_saved(2);
                prop_assert_eq!(moved.len(), count.min(2));
                mirror.apply(moved);
            }
            prop_assert_eq!(&mirror.0, &expected);
        }
        prop_assert_eq!(world.state_hash(), unasked.state_hash());
        prop_assert_eq!(world.run(1), unasked.run(1));
    }
}

fn keys(changes: Vec<SavedChange>) -> Vec<Key> {
    changes.into_iter().map(|change| change.key).collect()
}

/// OUR-5
#[test]
fn changes_and_moves_come_once_each_in_the_order_that_they_began() {
    let mut world = saved_world();
    let ids = [0.0, 2.0, 4.0].map(|x| world.put("marker", [x, 0.0, 0.0]));
    let [a, b, c] = ids.map(|id| world.key_of(id).unwrap());
    assert_eq!(keys(world.take_saved_changes()), [a, b, c]);
    for index in [2, 0, 2, 1] {
        world.place(ME, ids[index], world.at(ids[index]) + Vec3::Y).unwrap();
    }
    assert!(!world.has_saved_changes());
    assert_eq!(keys(world.take_moved_saved(1)), [c]);
    world.place(ME, ids[2], Vec3::ZERO).unwrap();
    world.set_id(ME, ids[0], "first").unwrap();
    assert_eq!(keys(world.take_saved_changes()), [a]);
    assert_eq!(keys(world.take_moved_saved(9)), [b, c]);
}

/// OUR-5
#[test]
fn being_cleared_or_restored_is_no_change_but_loses_none() {
    let mut world = saved_world();
    let (pig, apple) = (world.put("pig", [0.0, 0.5, 0.0]), world.put("apple", [1.0, 0.1, 0.0]));
    world.enqueue(ME, pig, Action::Take(Target::Key(world.key_of(apple).unwrap()))).unwrap();
    world.run(1);
    world.take_saved_changes();
    world.put("block", [5.0, 0.5, 0.0]);

    let (mut clearing, mut kept) = (world.begin_clearing(FARM), ModSnapshot::default());
    while !world.clear_some(&mut clearing, Some(&mut kept)) {}
    let entities: Vec<_> = kept.clone().into_iter().collect();
    let reported: Vec<_> = world.take_saved_changes().into_iter().map(|it| it.entity).collect();
    assert_eq!(reported, [Some(entities[2].clone())]);

    assert!(entities.iter().all(|entity| world.revive(FARM, entity)));
    assert!(!world.revive(FARM, &entities[0]));
    assert_eq!(world.snapshot_mod(FARM), entities.into_iter().collect());
    assert!(!world.has_saved_changes());
}

/// OUR-5
#[test]
fn with_no_save_what_came_and_went_is_not_remembered() {
    let mut world = world();
    let pig = world.put("pig", [0.0, 0.5, 0.0]);
    world.despawn(ME, pig).unwrap();
    assert_eq!((world.has_saved_changes(), world.moved_saved_count()), (false, 0));
}
