//! `roost swarm`.

use super::*;

#[test]
fn a_swarm_walks_reports_what_it_got_and_leaves() {
    let folder = Folder::with_props();
    let server = folder.serve("--max-players 40");
    let swarm =
        |flags: &str, status| folder.roost(&format!("swarm {} {flags}", server.address), status);
    let report: Value =
        serde_json::from_str(&swarm("--players 40 --seconds 3 --crowd --json", 0).out).unwrap();
    assert_eq!(
        (&report["stayed"], &report["in_sight"]["least"]),
        (&json!(40), &json!(40.0)),
        "{report}"
    );
    for figure in [
        "/states_per_second/least",
        "/bytes_per_second/least",
        "/bytes_per_move/least",
        "/mean_tick_seconds",
    ] {
        assert!(report.pointer(figure).unwrap().as_f64() > Some(0.0), "{report}");
    }
    programs::eventually("they have left", || server.metric("roost_players") == 0.0);
    swarm("--players 43 --seconds 1", 1)
        .out_has("40 of 43 joined")
        .out_has("3 failed: the server is full");
    swarm("--players 1000000 --seconds 1", 2).err_has("20000");
}

#[test]
fn with_an_operators_token_a_swarm_needs_no_leave_for_guests_and_no_other_token_will_do() {
    let folder =
        Folder::with_props().with("config/server.toml", "session.trusted_proxies = ['127.0.0.1']");
    let server = folder.serve("");
    let swarm = |token: &str, status| {
        folder.roost(
            format!("swarm {} --players 3 --seconds 1 {token}", server.address).trim(),
            status,
        )
    };
    swarm("", 1).out_has("3 failed: this server takes no guests");
    swarm(&format!("--token {}", folder.token("ada")), 2).err_has("did not accept the token");
    let operators = folder.token("grace --operator");
    swarm(&format!("--token {operators}"), 0).out_has("3 stayed").out_has("ticks on time: ");
    let headers = [("x-forwarded-for", "192.0.2.7"), ("roost-swarm", &operators)];
    assert_eq!(Vec::from_iter((0..70).filter_map(|_| server.open(&headers).ok())).len(), 70);
}

#[test]
fn without_a_token_nothing_is_sent_to_an_address_that_is_not_loopback() {
    // It stands for this machine too, so a failure of this test would reach only its own listener.
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let line =
        format!("swarm 0.0.0.0:{} --players 1 --seconds 1", listener.local_addr().unwrap().port());
    let folder = Folder::empty();
    Printed::by(folder.command(&line).env_remove("ROOST_TOKEN"), 2)
        .err_has("only its operator may");
    listener.set_nonblocking(true).unwrap();
    assert!(listener.accept().is_err());
}
