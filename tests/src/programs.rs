//! Other programs, which `tests/run` installs. A test that lacks one is skipped, and says so.

use std::io::Write;

use roost_host::zones::{Database, Zone};

use crate::postgres::{Postgres, find_programs};

/// Whether it is installed. If not, the test is to be skipped.
pub fn has(program: &str) -> bool {
    let path = std::env::var_os("PATH").unwrap_or_default();
    note(program, std::env::split_paths(&path).any(|folder| folder.join(program).is_file()))
}

/// A database of the test's own, unless it is to be skipped.
pub fn postgres() -> Option<Postgres> {
    note("PostgreSQL", find_programs().is_some()).then(|| Postgres::start().unwrap())
}

fn note(program: &str, is_there: bool) -> bool {
    if !is_there {
        assert!(std::env::var_os("ROOST_SKIP_NOTHING").is_none(), "{program} is not installed");
        let test = std::thread::current().name().unwrap_or_default().to_owned();
        // Not `eprintln!`, which the harness hides when a test passes.
        let line = format!("SKIPPED {test}: it needs {program}, which tests/run installs\n");
        std::io::stderr().write_all(line.as_bytes()).unwrap();
    }
    is_there
}

impl Postgres {
    pub fn zone(&self, name: &str) -> Zone {
        Zone::new(Database::new(&self.url()).unwrap(), name, "http://localhost/").unwrap()
    }
}
