//! A server whose files cannot grow.

use rlimit::{INFINITY, Resource, prlimit};

use super::*;

/// With the signal ignored, a write past the limit fails as it does on a full disk.
fn serve(folder: &Folder, flags: &str) -> Server {
    folder.serve_after("trap '' XFSZ", flags)
}

fn limit_files(server: &Server, bytes: u64) {
    prlimit(server.pid().as_raw(), Resource::FSIZE, Some((bytes, INFINITY)), None).unwrap();
}

/// Waits until `/readyz` and the metrics both say that exactly these files are failing.
#[track_caller]
fn reports_failing(server: &Server, failing: &[&str]) {
    let deadline = Instant::now() + PATIENCE;
    let status = if failing.is_empty() { "HTTP/1.1 200" } else { "HTTP/1.1 503" };
    loop {
        let (ready, metrics) = (server.get("/readyz", ""), server.get("/metrics", ""));
        let is_right = |file: &str| {
            let fails = failing.contains(&file);
            let metric = format!("\nroost_disk_failing{{file=\"{file}\"}} {}\n", u8::from(fails));
            metrics.contains(&metric) && ready.contains(&format!("the {file} file")) == fails
        };
        if ready.starts_with(status) && ["moderation"].into_iter().all(is_right) {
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
