//! A server whose files cannot grow.

use rlimit::{INFINITY, Resource, prlimit};

use super::*;

const FILES: [&str; 3] = ["save", "recording", "moderation"];

/// With the signal ignored, a write past the limit fails as it does on a full disk.
fn serve(folder: &Folder, flags: &str) -> Server {
    folder.serve_after("trap '' XFSZ", flags)
}

fn limit_files(server: &Server, bytes: u64) {
    prlimit(server.pid().as_raw(), Resource::FSIZE, Some((bytes, INFINITY)), None).unwrap();
}

/// Waits until `/readyz` and the metrics both say that these files are failing, or else that none is.
#[track_caller]
fn reports_failing(server: &Server, files: &[&str]) {
    let deadline = Instant::now() + PATIENCE;
    loop {
        let (ready, metrics) = (server.get("/readyz", ""), server.get("/metrics", ""));
        let shows =
            |file, value| metrics.contains(&format!("disk_failing{{file=\"{file}\"}} {value}\n"));
        let is_reported = |file| shows(file, 1) && ready.contains(&format!("the {file} file"));
        let is_right = match files {
            [] => ready.starts_with("HTTP/1.1 200") && FILES.into_iter().all(|file| shows(file, 0)),
            _ => ready.starts_with("HTTP/1.1 503") && files.iter().copied().all(is_reported),
        };
        if is_right {
            return;
        }
        assert!(Instant::now() < deadline, "{ready}\n{metrics}");
        std::thread::sleep(Duration::from_millis(50));
    }
}

/// SRV-8
#[test]
fn bans_and_mutes_made_on_a_full_disk_hold_and_are_written_when_there_is_room() {
    let folder = Folder::with_props();
    let mut server = serve(&folder, "");
    server.console("ban bob", "bob is banned");
    reports_failing(&server, &[]);

    limit_files(&server, 0);
    server.console("ban eve\nunban bob\nmute cy", "cy is muted");
    server.logs("free some space");
    server.hello("name", "eve").dropped_for("banned");
    reports_failing(&server, &["moderation"]);
    assert!(server.get("/healthz", "").starts_with("HTTP/1.1 200"));

    limit_files(&server, INFINITY);
    server.logs("up to date again");
    reports_failing(&server, &[]);
    drop(server);
    let mut server = folder.serve("");
    assert!(server.console("ban", "banned: ").ends_with("banned: eve"));
    server.console("mute", "muted: cy");
}

/// SRV-8
#[test]
fn a_server_that_stops_with_a_ban_unwritten_says_so_and_keeps_the_old_list() {
    let folder = Folder::with_props();
    let mut server = serve(&folder, "");
    server.console("ban bob", "bob is banned");
    limit_files(&server, 0);
    server.console("ban eve", "free some space");
    server.console("stop", "error: ");
    assert!(!server.child.wait().unwrap().success());
    assert!(folder.serve("").console("ban", "banned: ").ends_with("banned: bob"));
}

/// SRV-8
#[test]
fn a_save_and_a_recording_that_cannot_be_written_are_reported_until_they_can() {
    let folder = Folder::with_props();
    let mut server = serve(&folder, "--record live.roost");
    reports_failing(&server, &[]);
    limit_files(&server, 0);
    server.console("join ada\nsave", "ada joined");
    reports_failing(&server, &["save", "recording"]);
    assert!(server.get("/healthz", "").starts_with("HTTP/1.1 200"));

    limit_files(&server, INFINITY);
    reports_failing(&server, &[]);
    server.terminate();
}
