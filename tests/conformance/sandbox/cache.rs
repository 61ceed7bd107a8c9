//! The compile cache shares a folder with other files, and leaves them alone.

use std::fs;
use std::path::Path;
use std::time::Duration;

use roost_host::{Host, HostOptions, SessionOptions};
use roost_tests::{Mod, Stage, wat};

/// SBX-2
#[test]
fn the_clean_up_of_the_cache_deletes_nothing_beside_it() {
    let parent = tempfile::tempdir().unwrap();
    let host = Host::new(HostOptions::default().cache(Some(parent.path().into()))).unwrap();
    let litter = parent.path().join("roost-compiled-mods/litter");
    let precious = ["notes.txt", "data/roost.db", "a/b/c/d"].map(|name| parent.path().join(name));
    for file in precious.iter().chain([&litter]) {
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, "precious").unwrap();
    }

    let stage = Stage::of([Mod::new("a").server(wat::server(""))]);
    let _session = host.start(stage.content(), SessionOptions::default()).unwrap();
    wait_until_gone(&litter);
    for file in precious {
        assert_eq!(fs::read_to_string(&file).ok().as_deref(), Some("precious"), "{file:?}");
    }
}

/// The clean-up runs on a thread of wasmtime's, after a compile.
fn wait_until_gone(file: &Path) {
    for _ in 0..6000 {
        if !file.exists() {
            return;
        }
        std::thread::sleep(Duration::from_millis(10));
    }
    panic!("the clean-up never ran");
}
