//! Going from one zone to another.

use super::*;

/// ZON-4, ZON-8
#[test]
fn a_player_crosses_with_all_that_was_written_and_what_mods_hand_over() {
    let probe = Mod::probe("p").hooks("on_join on_leave");
    let Some(network) = Network::of(with_agent(Stage::of([probe]))) else { return };
    network.stage.install(Mod::agent("a", "wants = ['transfer']").hooks("on_join on_leave"));
    let [mut town, mut arena] = network.pair("--record ZONE.roost");
    town.agent("hand-over");
    arena.agent("hand-over");
    let ada = town.join("token", &network.token("ada"));
    town.console("place ada 4 0.9 5\nwhere ada", "ada at");
    assert_eq!(
        town.agent("in account ada; set pet rex; commit; transfer ada arena"),
        "committed sent"
    );
    town.logs("t:p leave");

    let ticket = ada.ticket_to(&arena);
    town.hello("token", &ticket).dropped_for("bad-token");
    assert_eq!(arena.ask(&[], json!({ "type": "sign-out", "token": ticket }))["code"], "bad-token");
    let mut ada = arena.hello("token", &ticket);
    let token = ada.next("redeemed")["token"].as_str().unwrap().to_owned();
    ada.next("welcome");
    let arrival = arena.log_through("t:p join", PATIENCE) + &arena.console("who", "ada (session");
    assert!(
        arrival.contains("fresh") && arrival.contains("ada brings: town to arena"),
        "{arrival}"
    );
    arena.hello("token", &ticket).dropped_for("expired-token");
    assert_eq!(arena.agent("in account ada; get pet; set pet tom; locate ada"), "rex arena");

    arena.console("send ada town", "ada goes to town");
    let ada = ada.follow_to(&town);
    town.logs("ada brings: arena to town");
    town.console("where ada", "ada at 4");
    assert_eq!(town.agent("in account ada; get pet"), "tom");
    let _again = arena.join("token", &token);
    ada.dropped_for("replaced");

    [town, arena].iter_mut().for_each(Server::terminate);
    let Network { postgres, folder, .. } = network;
    drop(postgres);
    folder.roost("replay town.roost", 0).out_has("= tom").out_has("ada is joining arena");
    folder.roost("replay arena.roost", 0).out_has("= rex arena");
}

/// ZON-4
#[test]
fn a_player_stays_if_the_target_is_unknown_full_or_down_or_the_mod_lacks_the_power() {
    let Some(network) = Network::of(with_agent(Stage::of([Mod::agent("b", "")]))) else { return };
    let [mut town, mut arena] = network.pair("--max-players 1");
    let (mut ada, _bob) = (town.join("token", &network.token("ada")), arena.join("name", "bob"));
    assert!(town.console("verb obey-b transfer ada arena", "t:b = error").contains("transfer"));
    town.console("send ada arnea", "did you mean");
    assert!(town.agent("transfer ada arena").contains("arena is full"));
    arena.child.kill().unwrap();
    town.console("send ada arena", "ada stays, because arena is down");
    ada.types("say still here");
    assert_eq!(ada.text("said"), "still here");
}

/// ZON-4, ZON-9
#[test]
fn draining_sends_everyone_away_and_connect_follows() {
    let Some(network) = Network::new() else { return };
    let [mut town, mut arena] = network.pair("");
    let operator = town.join("token", &network.token("grace --operator"));
    let mut gus =
        Server::spawn(network.folder.command(&format!("connect {} --name gus", town.address)));
    gus.logs("Joined as gus");
    town.console("drain", "sending 2 away");
    assert_eq!(arena.hello("token", &operator.ticket_to(&arena)).next("welcome")["operator"], true);
    assert_eq!(town.child.wait().unwrap().code(), Some(0));
    gus.logs("Going to arena");
    gus.console("say here now", "gus: here now");
    // The list is read once a second.
    eventually("the town is listed as down", || {
        arena.console("zones", "town: ").contains("town: down")
    });
}

/// ZON-2
#[test]
#[ignore = ".ci/released runs it, with the example mods of the last release in ROOST_RELEASED_MODS"]
fn the_released_bank_keeps_a_balance_across_a_transfer() {
    let bank =
        Path::new(&std::env::var_os("ROOST_RELEASED_MODS").unwrap()).join("workshop/roost/bank");
    let file = |name| fs::read(bank.join(name)).unwrap();
    let bank = Mod::new("roost:bank")
        .file("mod.toml", file("mod.toml"))
        .half("server", file("target/wasm32-wasip2/release/bank_server.wasm"));
    let network = Network::of(Stage::of([bank])).unwrap();
    let [mut town, arena] = network.pair("");
    let [mut ada, _bob] = ["ada", "bob"].map(|name| town.join("token", &network.token(name)));
    ada.types("pay bob 30");
    ada.is_told("and have 70");
    town.console("send ada arena", "ada goes to arena");
    let mut ada = ada.follow_to(&arena);
    ada.types("balance");
    assert_eq!(ada.text("told"), "You have 70 coins.");
}
