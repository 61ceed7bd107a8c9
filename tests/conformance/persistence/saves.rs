//! What one session leaves for the next.

use std::time::Duration;
use std::{fs, thread};

use roost_host::ModState;
use roost_tests::{Game, Mod, Stage};
use rusqlite::Connection;

use super::{keeper, refusal, saving, visit};
use crate::kit::{alone, kit};

/// OUR-5, THG-2, LIF-12
#[test]
fn a_mod_that_opts_in_finds_its_entities_as_it_left_them_and_another_finds_none() {
    let stage = Stage::of([keeper("a"), kit("b")]);
    let mut game = stage.start_with(saving(&stage));
    game.play(
        "
        a: gate = spawn crate 1 2 3; set-id gate gate/1; set gate label text text Hello
        a: set gate material base_color rgba 0 1 0 1
        b: box = spawn crate 4 5 6; set-id box box
        ",
    );
    let key = game.call("a", "things key gate");
    game.session.finish().unwrap();

    visit(
        &stage,
        &format!(
            "
            a: gate = by-id gate/1 => ok
            a: things key gate => {key}
            a: get gate transform translation => 1 2 3
            a: get gate label text => \"Hello\"
            a: get gate material base_color => 0 1 0 1
            b: box = by-id box => none
            b: things instances => []
            a: other = spawn crate 0 0 0
            a: things instances => [crate gate, crate other]
            "
        ),
    );
}

/// THG-2
#[test]
fn the_same_seed_gives_new_keys_in_each_session_of_a_save() {
    let stage = alone();
    let keys = [(); 2].map(|()| {
        let mut game = stage.start_with(saving(&stage));
        game.play("a: box = spawn crate 0 0 0").call("a", "things key box")
    });
    assert_ne!(keys[0], keys[1]);
}

/// PLR-4, OUR-3
#[test]
fn an_account_comes_back_in_the_persona_it_wore_where_that_stood() {
    let stage = alone();
    visit(
        &stage,
        "
        join ada
        place ada 3 0.9 4
        as ada persona new Zoë
        as ada persona switch zoë
        place ada -7 0.9 8
        a: profile-of 1 => $zoe
        a: storage set $zoe hat red
        ",
    );
    visit(
        &stage,
        "
        join bob
        join ada
        wait 2
        at ada -7 0.9 8
        as ada persona
        see to:ada Your personas: ada, Zoë. You wear Zoë.
        a: profile-of 2 => $zoe
        a: storage get $zoe hat => red
        as ada persona switch ada
        wait 2
        at ada 3 0.9 4
        ",
    );
}

/// OUR-5, STO-3, STO-5
#[test]
fn after_an_unclean_end_only_poses_are_older_than_storage() {
    let stage = Stage::of([keeper("a")]).config("[session]\nsave_every_seconds = 2");
    let session = |lines: &str| {
        stage.start_with(saving(&stage)).play(&format!("a: it = by-id box\n{lines}"));
    };
    session("a: it = spawn crate 1 1 1; set-id it box\na: put it 2 2 2");
    session(
        "a: pos it => 1 1 1\na: put it 3 3 3\nsave\nsee saving the world as of tick 4\na: put it 4 4 4",
    );
    session("a: pos it => 3 3 3\na: put it 5 5 5\nwait 2s\na: put it 6 6 6");
    session("a: pos it => 5 5 5\na: set it label text text Hi");
    session("a: get it label text => \"Hi\"\na: despawn it");
    session("a: it = by-id box => none");
}

/// STO-5
#[test]
fn a_save_writes_the_rows_that_changed_and_spreads_many_over_ticks() {
    let stage = Stage::of([keeper("a")]);
    visit(
        &stage,
        "a: repeat 3000 spawn pig {i} 0.5 0\na: it = spawn crate 0 9 9; set-id it box\nwait 1s",
    );
    let database = Connection::open(stage.path().join("data/roost.db")).unwrap();
    database
        .execute_batch(
            "CREATE TABLE writes (number);
             CREATE TRIGGER counted AFTER INSERT ON entities BEGIN INSERT INTO writes VALUES (1); END",
        )
        .unwrap();
    let writes = || {
        database.query_row("SELECT count(*) FROM writes", [], |row| row.get::<_, i64>(0)).unwrap()
    };
    visit(&stage, "a: it = by-id box; put it 1 1 1\nsave\nwait 2");
    assert_eq!(writes(), 1);

    let mut game = stage.start_with(saving(&stage));
    game.play("a: repeat 3000 spawn pig {i} 9 50\nwait 2s\nsave\nwait 8");
    drop(game);
    let next = stage.start_with(saving(&stage));
    let in_the_air = next.session.world(|world| {
        let height = |id| world.view(id).unwrap().transform.translation.y;
        world.entities().filter(|&id| height(id) > 1.0).count()
    });
    assert_eq!(in_the_air, 0);
}

/// STO-6
#[test]
fn startup_names_saved_data_that_no_installed_mod_owns() {
    let stage = Stage::of([keeper("a"), kit("b"), kit("c")]);
    visit(&stage, "a: spawn crate 0 0 0\nb: storage set shared n 1\nc: storage set shared n 1");
    let workshop = stage.path().join("workshop");
    fs::create_dir(workshop.join("new")).unwrap();
    fs::rename(workshop.join("t/b"), workshop.join("new/b")).unwrap();
    fs::remove_dir_all(workshop.join("t/a")).unwrap();
    let stage =
        stage.config("[session]\nmods = ['new:b']\n[mods.'new:b'.settings]\nobey = 'obey-b'");
    visit(
        &stage,
        "
        see host warn: the save has data of t:a, which is not installed; the data is kept
        see the save has data of t:b, *If it is now new:b, move its folder back to workshop/t/b
        never data of t:c
        ",
    );
}

#[test]
fn saving_without_a_data_folder_says_how_to_give_one() {
    alone()
        .play("save\nsee refused: there is nowhere to save; start the session with `--data DIR`");
}

/// FLD-9
#[test]
fn a_hold_is_not_saved_and_the_card_hears_that_it_was_interrupted() {
    let stage = Stage::of([keeper("a")]);
    visit(
        &stage,
        "
        a: computer = spawn block 0 0.5 0; set-id computer computer; pig = spawn pig 3 0.5 0; set-id pig pig
        a: arm = mount computer; card arm capture pig; card arm move 0 0 4
        wait 1s
        ",
    );
    visit(
        &stage,
        "
        a: computer = by-id computer; arm = mount computer; pig = by-id pig
        a: card arm pull => lost interrupted
        a: card arm get => idle
        wait 2s
        a: get pig transform translation => ~3 ~0.5 ~0
        ",
    );
}

/// OUR-6
#[test]
fn failures_quarantine_and_disabling_erase_neither_entities_nor_storage() {
    let stage = Stage::of([keeper("a")]).troubled();
    let check =
        "a: it = by-id gate => ok\na: things instances => [crate it]\na: storage get shared n => 1";
    visit(
        &stage,
        &format!(
            "
            a: it = spawn crate 0 0 0; set-id it gate; storage set shared n 1
            a& panic once
            see restarted
            {check}
            disable a
            enable a
            wait 1
            {check}
            a& panic once
            wait 1
            a& panic twice
            see quarantined
            "
        ),
    );
    visit(&stage, check);
}

/// STO-6
#[test]
fn data_of_an_absent_mod_and_instances_of_its_archetypes_wait_for_its_return() {
    let stage = Stage::of([keeper("a"), keeper("b")]);
    visit(
        &stage,
        "
        a: it = spawn t:b/archetype/crate 0 0 0; set-id it borrowed
        b: it = spawn crate 0 0 0; set-id it own; storage set shared n 1
        ",
    );
    let (folder, away) = (stage.path().join("workshop/t/b"), stage.path().join("away"));
    fs::rename(&folder, &away).unwrap();
    visit(&stage, "a: it = by-id borrowed => none\na: storage set shared n 2\nsave");
    fs::rename(&away, &folder).unwrap();
    visit(
        &stage,
        "a: it = by-id borrowed => ok\nb: it = by-id own => ok\nb: storage get shared n => 1",
    );
}

/// STO-7
#[test]
fn a_save_that_cannot_be_used_is_refused_with_the_reason_and_left_as_it_is() {
    let stage = Stage::of([Mod::probe("a")]);
    visit(&stage, "join ada\na: storage set shared motto per-ardua-ad-astra");
    let (data, file) = (stage.path().join("data"), stage.path().join("data/roost.db"));
    let good = fs::read(&file).unwrap();

    let altered = |sql: &str| {
        fs::write(&file, &good).unwrap();
        Connection::open(&file).unwrap().execute_batch(sql).unwrap();
        fs::read(&file).unwrap()
    };
    let flipped = |text: &[u8]| {
        let mut bytes = good.clone();
        bytes[good.windows(text.len()).rposition(|window| window == text).unwrap()] ^= 1;
        bytes
    };
    let mut scribbled = good.clone();
    scribbled[4096..].fill(0xa5);
    let cases = [
        (altered("PRAGMA user_version = 3"), "a newer Roost wrote it, in format 3"),
        (altered("PRAGMA user_version = 0"), "it is not a Roost save"),
        (altered("PRAGMA application_id = 7"), "it is not a Roost save"),
        (altered("DROP TABLE sessions"), "it is corrupt"),
        (flipped(b"per-ardua"), "a value that t:a stored does not match its checksum"),
        (flipped(b"\"worn\""), "a row of `rosters` does not match its checksum"),
        (flipped(b"\"roles\""), "a row of `accounts` does not match its checksum"),
        (good[..good.len() / 2].to_vec(), "it is corrupt"),
        (scribbled, "it is corrupt"),
        (Vec::new(), "the file is empty"),
        (b"Dear diary, this is not a database at all.".repeat(100), "it is corrupt"),
    ];
    for (bytes, reason) in cases {
        fs::write(&file, &bytes).unwrap();
        let message = refusal(&stage, &data);
        assert!(message.contains("roost.db") && message.contains(reason), "{message}");
        assert!(fs::read(&file).unwrap() == bytes, "the file changed: {message}");
    }

    let log = stage.path().join("data/roost.db-wal");
    fs::remove_file(&file).and(fs::write(&log, "the newest commits")).unwrap();
    assert!(refusal(&stage, &data).contains("it is missing, but roost.db-wal is there"));
    fs::remove_file(log).unwrap();

    fs::write(&file, &good).unwrap();
    let mut first = stage.start_with(saving(&stage));
    assert!(refusal(&stage, &data).contains("it is in use by another process"));
    first.play("a: storage get shared motto => per-ardua-ad-astra");
}

/// Stores a key, and waits until SQLite's log has it.
fn store_and_wait(stage: &Stage, game: &mut Game, key: &str) {
    game.play(&format!("a: storage set shared {key} yes"));
    let log = || fs::read(stage.path().join("data/roost.db-wal")).unwrap();
    let is_logged = || log().windows(key.len()).any(|it| it == key.as_bytes());
    let mut patience = (0..6000).inspect(|_| thread::sleep(Duration::from_millis(10)));
    assert!(patience.any(|_| is_logged()), "`{key}` is never written");
}

/// STO-7
#[test]
fn a_log_that_is_damaged_after_a_crash_loses_no_earlier_write() {
    let (stage, crashed) = (alone(), alone());
    let mut game = stage.start_with(saving(&stage));
    let read = |name: &str| fs::read(stage.path().join("data").join(name)).unwrap();
    store_and_wait(&stage, &mut game, "earlier");
    store_and_wait(&stage, &mut game, "latest");

    let data = crashed.path().join("data");
    fs::create_dir(&data).unwrap();
    fs::write(data.join("roost.db"), read("roost.db")).unwrap();
    fs::write(data.join("roost.db-wal"), vec![0xa5; read("roost.db-wal").len()]).unwrap();
    visit(&crashed, "a: storage get shared earlier => yes");
}

/// STO-7
#[test]
fn a_backup_taken_while_the_session_runs_opens() {
    let stage = alone();
    visit(&stage, "a: storage set shared n 1");
    let _running = stage.start_with(saving(&stage));
    let other = alone();
    fs::create_dir(other.path().join("data")).unwrap();
    let flags = rusqlite::OpenFlags::SQLITE_OPEN_READ_ONLY;
    let live = Connection::open_with_flags(stage.path().join("data/roost.db"), flags).unwrap();
    live.execute("VACUUM INTO ?", [other.path().join("data/roost.db").to_str()]).unwrap();
    visit(&other, "a: storage get shared n => 1");
}

/// LIF-10, OUR-6
#[test]
fn a_mod_with_very_many_entities_restarts_over_several_ticks_and_loses_none() {
    const MANY: usize = 10_000;
    let stage = Stage::of([keeper("a"), kit("b")]).troubled();
    let mut game = stage.start_with(saving(&stage));
    game.play(&format!("a: repeat {MANY} spawn crate {{i}} 0 0\na& panic now\nsee failed in"));
    let count = |game: &Game| game.session.world(|world| world.entity_count());
    let mut counts = vec![MANY, count(&game)];
    while game.status("t:a").state == ModState::Restarting {
        game.play("b: ticks");
        counts.push(count(&game));
    }
    assert!(counts.windows(2).all(|pair| pair[0].abs_diff(pair[1]) <= 1024), "{counts:?}");
    assert!(counts.contains(&0) && counts.ends_with(&[MANY]), "{counts:?}");

    // Whether they are on their way out or in, a save has them all, once.
    for ticks in [2, 7] {
        game.play(&format!("disable a\nenable a\nwait {ticks}"));
        assert!((1..MANY).contains(&count(&game)));
        game.session.finish().unwrap();
        game = stage.start_with(saving(&stage));
        assert_eq!(count(&game), MANY);
    }
}

/// STO-7
#[cfg(unix)]
#[test]
fn a_save_that_cannot_be_reached_is_neither_replaced_nor_called_corrupt() {
    let stage = alone();
    let (data, file) = (stage.path().join("data"), stage.path().join("data/roost.db"));
    fs::create_dir(&data).unwrap();
    // A link to itself stops even root, as permissions do not.
    std::os::unix::fs::symlink(&file, &file).unwrap();
    let message = refusal(&stage, &data);
    assert!(message.contains("check the folder's permissions"), "{message}");
    assert!(file.is_symlink());
}

/// STO-7
#[cfg(unix)]
#[test]
fn a_save_that_links_to_a_disk_that_is_not_there_is_not_started_afresh() {
    let stage = alone();
    let (data, file) = (stage.path().join("data"), stage.path().join("data/roost.db"));
    fs::create_dir(&data).unwrap();
    std::os::unix::fs::symlink(stage.path().join("unmounted/roost.db"), &file).unwrap();
    assert!(refusal(&stage, &data).contains("it is a link to a file that is missing"));
    assert!(file.is_symlink());
}

#[test]
fn ticks_on_which_only_the_clock_moves_write_nothing() {
    let stage = alone();
    visit(&stage, "wait 1");
    let clock = || {
        let database = Connection::open(stage.path().join("data/roost.db")).unwrap();
        let all = "SELECT group_concat(json) FROM state";
        database.query_row(all, [], |row| row.get::<_, String>(0)).unwrap()
    };
    let before = clock();
    stage.start_with(saving(&stage)).play("wait 1s");
    assert_eq!(clock(), before);
    stage.start_with(saving(&stage)).play("wait 1s\na: storage set shared n 1");
    assert_ne!(clock(), before);
}

/// REC-1
#[test]
fn in_virtual_time_no_record_depends_on_when_the_disk_answers() {
    let stage = alone();
    let mut game = stage.start_with(saving(&stage));
    game.play("save");
    // By the second write after it, the writer has said all that it will about the save.
    for key in ["earlier", "latest"] {
        store_and_wait(&stage, &mut game, key);
    }
    game.play("wait 1\nsee saving the world\nnever saved the world");
}
