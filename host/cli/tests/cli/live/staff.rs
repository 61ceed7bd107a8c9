//! Moderators, and mods with powers, on a live server.

use super::*;

/// The agent of the conformance suite as `t:a`, which runs `start` and takes `verb obey PROGRAM`.
fn with_agent(start: &str, tables: &str) -> Folder {
    let uses: Vec<_> = (0..10).map(|number| format!("t:relay/n{number}@1.0.0")).collect();
    let powers = "['guard', 'moderate', 'teleport']";
    let manifest = format!(
        "mod.version = '1.0.0'\n[declares.server]\n[roost]\nuses = {uses:?}\nwants = {powers}"
    );
    let config = format!(
        "[mods.'t:a']\npowers = {powers}\nsettings = {{ obey = 'obey', start = '{start}' }}\n{tables}"
    );
    Folder::empty()
        .with("workshop/t/a/mod.toml", manifest)
        .with("workshop/t/a/a_server.wasm", guests::component("agent_server"))
        .with("config/server.toml", config)
}

/// PRM-3, PRM-4, PWR-1
#[test]
fn a_moderator_bans_and_reloads_but_cannot_stop_and_a_mods_ban_is_the_servers() {
    let folder = with_agent(
        "",
        "[roles.moderator]\nallow = ['console.ban', 'console.who', 'console.reload']",
    );
    let mias = folder.token("mia");
    let mut server = folder.serve("--record session.roost");
    server.console("role mia add moderator", "mia has the role moderator");
    let (mut mia, bob, eve) =
        (server.join("token", &mias), server.join("name", "bob"), server.join("name", "eve"));
    mia.types("!stop");
    assert_eq!(mia.text("told"), "Refused `!stop`: you need the permission console.stop.");
    mia.types("!ban bob");
    assert_eq!(mia.text("told"), "bob is banned");
    bob.dropped_for("banned");
    server.logs("mia runs: ban bob");
    mia.commands("ban mia");
    assert!(mia.text("told").contains("would lock you out"));
    mia.types("!reload a");
    server.logs("t:a reloaded, with its state");

    server.console("verb obey ban eve", "eve is banned");
    eve.dropped_for("banned");
    mia.types("!who");
    assert_eq!(mia.text("told"), "1 present");
    server.terminate();
    folder.roost("replay session.roost", 0);

    let mut server = folder.serve("");
    server.hello("name", "eve").dropped_for("banned");
    server.console("can mia console.ban", "yes: the role moderator");
}

/// GRD-1, GRD-5, HUD-5
#[test]
fn a_socket_waits_for_a_slow_guard_and_is_told_its_reason() {
    let folder = with_agent("guard door join { sleep 5 }", "");
    let olgas = folder.token("olga --operator");
    let mut server = folder.serve("");
    let mut ada = server.join("name", "ada");
    server.console("verb obey teleport ada 1 1 1", "t:a = ");
    ada.until(|message| items(message, "entities").any(|it| it["teleports"] == 1));

    server.console("verb obey guard door join { sleep 5; answer deny Members only. }", "t:a = ");
    let bye = server.hello("name", "bob").next("bye");
    assert_eq!((&bye["code"], &bye["reason"]), (&"kicked".into(), &"Members only.".into()));
    server.join("token", &olgas);
}

/// HUD-1, HUD-3
#[test]
fn connect_shows_elements_and_menus_as_lines_and_answers_them() {
    let folder = with_agent("show all life bar 3 9 { Life }", "");
    let server = folder.serve("");
    let mut connect = folder.command(&format!("connect {} --name ada", server.address));
    let mut child = connect.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut input = child.stdin.take().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    for (typed, shown) in [
        ("", "[t:a] Life 3/9"),
        ("do menu ada { Tea }", "1. Tea"),
        ("choose tea", "The menu has closed."),
        ("?pee", "peek"),
    ] {
        writeln!(input, "{typed}").unwrap();
        assert!(lines.any(|line| line == shown), "{shown}");
    }
    server.logs("ada chose Tea");
    writeln!(input, "quit").unwrap();
    assert!(child.wait().unwrap().success());
}
