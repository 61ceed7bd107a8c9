//! A disk that fills and then has room again. The victim is this test binary, run again.

use std::path::Path;
use std::process::Command;
use std::time::Duration;
use std::{fs, thread};

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use roost_host::content::{Content, Options};
use roost_host::{DiskStatus, Input, SessionOptions};
use roost_tests::{Mod, Stage, host};

use super::replay::assert_replays;

const FOLDER: &str = "ROOST_FULL_DISK_FOLDER";
const DELETE: &str = "ROOST_FULL_DISK_DELETE";

/// Sets the size past which this process's writes fail.
fn limit_files(bytes: &str) {
    let (process, limit) = (std::process::id().to_string(), format!("--fsize={bytes}:"));
    assert!(Command::new("prlimit").args(["--pid", &process, &limit]).status().unwrap().success());
}

#[test]
#[ignore = "the other test here runs it as its victim"]
fn victim() {
    let Some(folder) = std::env::var_os(FOLDER) else { return };
    let (folder, mut random) = (Path::new(&folder), StdRng::seed_from_u64(0));
    let content = Content::load(folder, &Options::default()).unwrap();
    let file = folder.join("session.roost");
    let options = SessionOptions::default().data(folder.join("data")).record(&file);
    let mut session = host().start(content, options).unwrap();
    let mut transcript: String =
        session.take_records().iter().map(|it| format!("{it}\n")).collect();
    let mut play_until = |is_done: fn(DiskStatus) -> bool| {
        for _ in 0..6000 {
            let name = format!("p{}", random.random::<u64>());
            let identity = roost_host::Identity::Account(roost_host::Identity::account_for(&name));
            let records = session.tick([Input::Join { name, identity }]);
            transcript.extend(records.iter().map(|record| format!("{record}\n")));
            if is_done(session.disk()) {
                return;
            }
            thread::sleep(Duration::from_millis(10));
        }
        panic!("the disk is still {:?}", session.disk());
    };
    limit_files("100");
    play_until(|disk| disk.save_failing && disk.recording_failing);
    if std::env::var_os(DELETE).is_some() {
        fs::remove_file(&file).unwrap();
    }
    limit_files("unlimited");
    play_until(|disk| disk == DiskStatus::default());
    play_until(|_| true);
    session.finish().unwrap();
    fs::write(folder.join("transcript"), transcript).unwrap();
}

/// STO-8, REC-5
#[test]
fn when_there_is_room_again_the_save_and_the_recording_catch_up_and_nothing_is_missing() {
    for deletes_the_recording in [false, true] {
        let stage = Stage::of([Mod::new("a")]);
        let mut command = Command::new("sh");
        // A write past the limit then gets an error instead of a signal.
        command
            .args(["-c", "trap '' XFSZ; exec \"$0\" \"$@\""])
            .arg(std::env::current_exe().unwrap());
        command.args(["persistence::full_disk::victim", "--exact", "--ignored", "--nocapture"]);
        command.env(FOLDER, stage.path()).envs(deletes_the_recording.then_some((DELETE, "1")));
        let output = command.output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));

        let transcript = fs::read_to_string(stage.path().join("transcript")).unwrap();
        let (of_the_disk, played): (Vec<_>, Vec<_>) = transcript
            .lines()
            .partition(|line| !line.contains("joined") && !line.starts_with("0 "));
        for what in ["save", "recording"] {
            let count = |text: String| of_the_disk.iter().filter(|it| it.contains(&text)).count();
            assert_eq!(count(format!("host error: the {what} ")), 1, "{of_the_disk:?}");
            assert_eq!(count(format!("host the {what} is up to date again")), 1, "{of_the_disk:?}");
        }
        assert_replays(&stage.path().join("session.roost"), &(played.join("\n") + "\n"));
        let save = rusqlite::Connection::open(stage.path().join("data/roost.db")).unwrap();
        let accounts: i64 =
            save.query_row("SELECT count(*) FROM rosters", [], |row| row.get(0)).unwrap();
        assert_eq!(accounts as usize, transcript.matches("joined").count());
    }
}
