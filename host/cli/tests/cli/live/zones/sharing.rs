//! What belongs to the network, and what to one zone.

use super::*;

/// ZON-2, ZON-5
#[test]
fn someone_who_is_elsewhere_can_be_read_and_mailed_and_once_free_written() {
    let Some(network) = Network::new() else { return };
    let [mut town, mut arena] = network.pair("");
    let ada = town.join("token", &network.token("ada"));
    town.agent("set weather rain; in account ada; set pet rex");
    town.console("role ada add regular", "regular");
    town.flush();
    arena.answers("roles ada", r#"["regular"]"#);
    assert_eq!(arena.agent("get weather; in account ada; get pet; locate ada"), "none rex town");
    let refusal = arena.agent("in account ada; set pet tom");
    assert!(refusal.contains("zone town") && refusal.contains("mail"), "{refusal}");
    arena.agent("mail ada {in account ada; set pet ash}");
    town.answers("in account ada; get pet", "ash");

    drop(ada);
    arena.answers("in account ada; set pet tom; locate ada", "nowhere");
    let _ada = town.join("token", &network.token("ada"));
    assert_eq!(town.agent("in account ada; get pet"), "tom");
}

/// ZON-2
#[test]
fn passwords_bans_and_revocations_hold_in_every_zone() {
    let Some(network) = Network::of(Stage::of([]).config("[session]\nsign_up = true")) else {
        return;
    };
    let [mut town, mut arena] = network.pair("");
    let sign = |zone: &Server, how| {
        zone.ask(&[], json!({ "type": how, "name": "ada", "password": "a good one" }))
    };
    let first = sign(&town, "sign-up")["token"].as_str().unwrap().to_owned();
    assert_eq!(sign(&arena, "sign-up")["code"], "name-taken");
    let ada = arena.join("token", &first);
    town.console("revoke ada", "is revoked");
    ada.dropped_for("bad-token");

    let second = sign(&arena, "sign-in")["token"].as_str().unwrap().to_owned();
    let ada = arena.join("token", &second);
    arena.console("mute bob", "bob is muted");
    town.console("ban ada", "ada is banned");
    ada.dropped_for("banned");
    town.console("mute", "muted: bob");
    arena.console("unban ada", "no longer banned");
    eventually("she is let in", || {
        town.hello("token", &second).until(|_| true)["type"] == "welcome"
    });
}

/// ZON-6
#[test]
fn zones_share_keys_and_hear_each_others_signals_in_order() {
    let Some(network) = Network::new() else { return };
    let mut zones = network.pair("");
    zones[0].answers("zones", "town of arena,town");
    for zone in &zones {
        let steps = (0..20).map(|step| format!("count-up visits; raise {step}"));
        writeln!(
            zone.child.stdin.as_ref().unwrap(),
            "verb obey-a {}",
            steps.collect::<Vec<_>>().join("; ")
        )
        .unwrap();
    }
    for zone in &mut zones {
        let heard: Vec<_> = (0..40).map(|_| zone.logs("signal from")).collect();
        for from in ["town: ", "arena: "] {
            let steps = heard.iter().filter_map(|line| line.split_once(from)?.1.parse().ok());
            assert_eq!(steps.collect::<Vec<u32>>(), Vec::from_iter(0..20));
        }
        zone.answers("key visits", "40");
    }
}

/// ZON-4
#[test]
fn deleting_a_players_last_entry_as_they_go_is_a_write_like_any_other() {
    let Some(network) = Network::new() else { return };
    let [mut town, mut arena] = network.pair("");
    let token = network.token("ada");
    for _ in 0..5 {
        let _ada = town.join("token", &token);
        town.agent("in account ada; set sword yes");
        town.flush();
        town.console("verb obey-a in account ada; delete sword\nkick ada", "ada left");
        let _ada = arena.join("token", &token);
        assert_eq!(arena.agent("in account ada; get sword"), "none");
    }
}

/// ZON-3
#[test]
fn a_call_that_keeps_a_player_too_long_is_undone_and_told_so() {
    let Some(network) = Network::new() else { return };
    let [mut town, mut arena] = network.pair("");
    let token = network.token("ada");
    let _stale = town.join("token", &token);
    town.agent("in account ada; coins 9");
    town.console("verb obey-a in account ada; coins -9; log begun; sleep 320; commit", "begun");
    let _ada = arena.join("token", &token);
    assert!(town.logs("t:a =").contains("= <"), "the commit did not fail");
    assert_eq!(arena.agent("in account ada; purse"), "9");
}

/// ZON-2, STD-2
#[test]
fn items_and_coins_work_in_a_zone_that_lacks_the_mod_that_made_them() {
    let provider = |id| Mod::example(id).setting("trusted = ['roost:shop', 't:customer']");
    let mods = [
        provider("std:economy"),
        provider("std:inventory"),
        Mod::example("roost:shop"),
        Mod::guest("t:customer"),
    ];
    let Some(mut network) = Network::of(Stage::of(mods)) else { return };
    let config = "session.mods = ['std:economy', 'std:inventory', 't:customer']\n[mods.'std:economy'.settings]\ntrusted = ['t:customer']";
    network.folder = network.folder.with("arena.toml", config);
    let (mut arena, mut town) =
        (network.serve("arena", "--config arena.toml"), network.serve("town", ""));
    let [mut ada, mut bob] = [(&town, "ada"), (&arena, "bob")]
        .map(|(zone, name)| zone.join("token", &network.token(name)));
    town.console("verb money ada give 10\nplace ada 3 0.9 -11.5\nwhere ada", "ada at");
    ada.types("use 3 0.9 -13");
    ada.next("menu");
    ada.types("choose apple");
    ada.is_told("Sold.");
    town.console("send ada arena", "ada goes to arena");

    let mut ada = ada.follow_to(&arena);
    arena.console("place ada 0 0.9 0\nplace bob 1 0.9 0\nwhere bob", "bob at");
    ada.types("inventory");
    ada.is_told("apple");
    ada.types("choose 1");
    ada.is_told("Drop one");
    ada.types("choose drop one");
    eventually("it is dropped", || arena.console("verb items ada", "ada has").ends_with("[]"));
    std::thread::sleep(Duration::from_millis(500));
    bob.types("take pile");
    bob.is_told("You pick up");
    for call in ["burn ada 3 coins", "mint ada 1 coins"] {
        assert!(
            arena.console(&format!("verb t:customer/ask {call}"), "t:customer =").ends_with("ok")
        );
    }
}

/// ADM-4, ADM-5
#[test]
fn an_operators_lines_reach_a_player_in_any_zone_or_in_none() {
    let Some(network) = Network::new() else { return };
    let [mut town, mut arena] = network.pair("");
    let [mut ada, mut bob, mut cy] =
        ["ada", "bob", "cy"].map(|name| arena.join("token", &network.token(name)));
    arena.agent("in account ada; set title squire");
    arena.flush();
    town.console("broadcast Back soon", "broadcast to 0");
    ada.is_told("Back soon");
    town.console("storage a ada set title \"knight\"", "is now \"knight\"; it was \"squire\"");
    assert_eq!(arena.agent("in account ada; get title"), "knight");

    town.console(
        "mute ada for 1h rude\nban bob for 7d griefing\nkick cy too loud",
        "cy is not here",
    );
    ada.is_told("Z: rude");
    assert!(bob.next("bye")["reason"].as_str().unwrap().ends_with("Z: griefing"));
    assert_eq!(cy.next("bye")["reason"], "the operator removed you: too loud");

    arena.console("kick ada", "ada left");
    arena.flush();
    town.console("storage a ada set title \"earl\"", "is now \"earl\"; it was \"knight\"");
    town.flush();
    let _ada = arena.join("token", &network.token("ada"));
    assert_eq!(arena.agent("in account ada; get title"), "earl");
}
