use roost_world::*;

use crate::stage::*;

/// OUR-5, THG-2, FLD-9
#[test]
fn a_snapshot_keeps_keys_ids_and_carried_items_but_not_holds() {
    let mut old = world();
    let (pig, apple) = (old.put("pig", [0.0, 0.5, 0.0]), old.put("apple", [1.0, 0.1, 0.0]));
    let key = old.key_of(apple).unwrap();
    old.set_id(ME, pig, "pig/1").unwrap();
    old.enqueue(ME, pig, Action::Take(Target::Key(key))).unwrap();
    old.run(1);
    let card = old.mount_card(ME, pig).unwrap();
    old.field_write(card, "capture self").unwrap();

    let mut new = world();
    assert!(new.restore(old.snapshot()).is_empty());
    assert_eq!(new.snapshot(), old.snapshot());
    let pig = new.by_id(ME, "pig/1").unwrap();
    assert_eq!(new.view(new.by_key(key).unwrap()).unwrap().carried_by, Some(pig));
    let card = new.mount_card(ME, pig).unwrap();
    assert_eq!(new.field_pull(card), Some(FieldEvent::Lost(Loss::Interrupted)));
    new.run(1);

    let mut bare = World::new(Catalog::default(), Limits::default(), Settings::default());
    assert_eq!(bare.restore(old.snapshot())["a:farm"], old.snapshot()["a:farm"]);
}

/// PLR-3, PLR-4
#[test]
fn a_persona_outlasts_the_session_and_returns_to_where_it_stood() {
    let mut old = world();
    let (ada, body) = old.player_at("ada", [3.0, 0.9, 0.0]);
    let created = ["Bea", "Cy", "bea", "Di", "Ed"].map(|name| old.create_persona(ada, name).ok());
    assert_eq!(created.map(|id| id.is_some()), [true, true, false, true, false]);
    assert_eq!(old.switch_persona(ada, "BEA"), Ok(true));
    old.place(Caller::OPERATOR, body, Vec3::new(8.0, 0.9, 0.0)).unwrap();

    let settings = Settings { has_save: true, ..Settings::default() };
    let mut new = World::new(catalog(), Limits::default(), settings);
    new.load_rosters(old.rosters(old.player(ada).unwrap().user));
    let ada = new.join("ada", Identity::account_named("ada"));
    let body = new.body_of(ada.session).unwrap();
    assert_eq!((ada.profile, new.at(body).x), (created[0], 8.0));
    new.switch_persona(ada.session, "ada").unwrap();
    assert_eq!(new.at(body).x, 3.0);
    assert_eq!(new.join("bot", Identity::Bot).profile, None);
}
