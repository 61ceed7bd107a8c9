//! Zones that freeze, crash or lose their database.

use super::*;

/// ZON-3
#[test]
fn a_zone_that_wakes_past_its_lease_can_write_nothing_of_a_transaction_with_a_player_in_it() {
    let Some(network) = Network::new() else { return };
    let ((mut town, link), mut arena) =
        (network.serve_through_proxy("town", "--lease 2"), network.serve("arena", "--lease 2"));
    let token = network.token("ada");
    let _stale = town.join("token", &token);
    town.agent("set till empty; in account ada; coins 10");
    town.flush();
    link.set(Link::Silent);
    town.agent("set till full; in account ada; coins -10");
    kill(town.pid(), Signal::SIGSTOP).unwrap();

    let _ada = arena.join("token", &token);
    assert_eq!(arena.agent("in account ada; coins -3; purse"), "7");
    link.set(Link::SOUND);
    kill(town.pid(), Signal::SIGCONT).unwrap();
    town.logs("another process has taken over");
    assert_eq!(town.child.wait().unwrap().code(), Some(2));
    arena.flush();
    assert_eq!(network.serve("town", "").agent("get till; in account ada; purse"), "empty 7");
}

/// ZON-7
#[test]
fn play_goes_on_without_the_database_until_the_lease_ends_and_nothing_is_lost_when_it_returns() {
    let Some(mut network) = Network::new() else { return };
    let mut town = network.serve("town", "--lease 6");
    let (mut ada, bob) = (town.join("token", &network.token("ada")), network.token("bob"));
    network.postgres.stop();
    assert_eq!(town.agent("in account ada; coins 5; purse"), "5");
    eventually("it is not ready", || {
        town.get("/readyz", "").ends_with("\r\nthe database cannot be reached\n")
    });
    assert!(town.get("/healthz", "").ends_with("ok\n"));
    town.hello("token", &bob).dropped_for("full");
    town.hello("name", "gus").dropped_for("full");

    town.logs("lease has run out");
    assert!(town.agent("in account ada; coins 1").contains("the database is away"));
    ada.types("say still playing");
    assert_eq!(ada.text("said"), "still playing");

    network.postgres.resume().unwrap();
    eventually("it is ready", || town.get("/readyz", "").ends_with("ok\n"));
    town.join("token", &bob);
    town.terminate();
    assert_eq!(network.serve("town", "").agent("in account ada; purse"), "5");
}

/// ZON-1
#[test]
fn zones_can_start_together_and_only_one_process_is_each() {
    let Some(network) = Network::new() else { return };
    let start = |name| network.command(name, &network.postgres.url(), "--lease 2");
    let mut zones = ["town", "arena", "mine"].map(|name| Server::spawn(start(name)));
    zones.iter_mut().for_each(|zone| zone.wait_until_serving(BUILD_PATIENCE));
    Printed::by(&mut start("town"), 2).err_has("another process is the zone town");
    zones[0].child.kill().unwrap();
    Server::start(start("town")).answers("zones", "town of arena,mine,town");
}
