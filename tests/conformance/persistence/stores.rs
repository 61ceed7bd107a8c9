//! One suite for both stores, SQLite and PostgreSQL, and moving a save between them.

use std::fs;

use roost_host::SessionOptions;
use roost_host::zones::{Database, export, import};
use roost_tests::programs::postgres;
use roost_tests::{Mod, Stage};

use super::samples::{WHAT_THE_SAMPLE_HAS, keeper};
use super::{play_to_the_end, sample, saving, visit};

/// Each is one session. `a` is a probe whose entities are saved, and `b` an agent.
const SESSIONS: [&str; 3] = [
    "
    join ada
    until ada joined
    as ada persona new Zoë
    wait 1s
    place ada 4 0.9 5
    role ada add regular
    a: storage set shared año 41; storage set shared gone 1; storage delete shared gone
    a: one = spawn crate 1 2 3; set-id one kept; two = spawn crate 7 8 9; set-id two lost
    verb obey-b in account ada; fill k 300; set pet rex; in persona ada; set hat red
    verb obey-b in account ada; set pet lost; fail
    until = error
    leave ada
    wait 2
    verb obey-b mail ada {log first}; mail ada {log second}; swap crown none ada
    until = true
    ",
    "
    a: storage get shared año; storage get shared gone => 41; none
    a: one = by-id kept; pos one; two = by-id lost; despawn two => ok; 1 2 3; ok; ok
    verb obey-b in account ada; get pet; range k down 1; owners; roles ada; key crown
    until = rex [k0299=x] ada/ada [*regular*] ada
    verb obey-b in account ada; set pet tom; delete k0299; swap crown none bob
    until = false
    join ada
    until ada joined
    until t:b first
    until t:b second
    at ada 4 0.9 5
    role ada remove regular
    ",
    "
    join ada
    until ada joined
    wait 1s
    never mail for
    a: by-id lost => *none*
    verb obey-b in account ada; get pet; range k down 1; roles ada; in persona ada; get hat; locate ada
    until = tom [k0298=x] [] red
    verb obey-b raise one; raise two
    until signal from *: one
    until signal from *: two
    ",
];

fn pass_the_suite(store: impl Fn(&Stage) -> SessionOptions) {
    let stage = Stage::of([super::keeper("a"), Mod::agent("b", "")]).config("[roles.regular]");
    for lines in SESSIONS {
        play_to_the_end(stage.start_with(store(&stage)), lines);
    }
}

/// ZON-1, ZON-6
#[test]
fn a_data_folder_keeps_everything() {
    pass_the_suite(saving);
}

/// ZON-1, ZON-2, ZON-5
#[test]
fn a_database_keeps_everything() {
    let Some(postgres) = postgres() else { return };
    pass_the_suite(|_| SessionOptions::default().zone(postgres.zone("town")));
}

/// ZON-9
#[test]
fn a_save_in_each_format_imports_whole_and_exports_whole() {
    for name in ["save-1.db", "save-2.db"] {
        let Some(postgres) = postgres() else { return };
        let (database, stage) = (Database::new(&postgres.url()).unwrap(), Stage::of([keeper()]));
        stage.write("old/roost.db", fs::read(sample(name)).unwrap());
        import(&stage.path().join("old"), &database, "town", &[]).unwrap();
        let again = import(&stage.path().join("old"), &database, "mine", &[]).unwrap_err();
        assert!(again.to_string().contains("already has data of ada"), "{again}");

        export(&stage.path().join("data"), &database, "town").unwrap();
        visit(&stage, WHAT_THE_SAMPLE_HAS);
        let zone = stage.start_with(SessionOptions::default().zone(postgres.zone("town")));
        play_to_the_end(zone, WHAT_THE_SAMPLE_HAS);
    }
}
