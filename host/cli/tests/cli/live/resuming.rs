//! Coming back after a lost connection.

use roost_tests::Stage;

use super::operating::serve_examples;
use super::*;

const SECRET: &str = "0123456789abcdef";

fn hello(server: &Server, field: &str, value: &str, secret: &str) -> Client {
    let mut client = server.open(&[]).unwrap();
    client.send(json!({ "type": "hello", "version": 1, field: value, "resume": secret }));
    client
}

/// NET-8
#[test]
fn a_guest_who_returns_in_time_never_left_and_gets_their_screen_and_what_they_missed() {
    let (folder, examples) = (Folder::empty(), Stage::examples());
    let mut server = serve_examples(&folder, &examples, "--record live.roost");
    let mut ada = hello(&server, "name", "ada", SECRET);
    let session = ada.next("welcome")["session"].clone();
    let quest = ada.until(|message| message["mod"] == "roost:quest");
    ada.send(json!({ "type": "steer", "x": 0.01, "z": 0 }));
    ada.types("say leaving");
    ada.next("said");
    drop(ada);
    programs::eventually("she is missed", || {
        server.console("who", "ada (session").contains("disconnected")
    });
    let mut place =
        || server.console("where ada", "ada at").split_once("ada at").unwrap().1.to_owned();
    let stood = place();
    std::thread::sleep(Duration::from_millis(500));
    assert_eq!(place(), stood);

    server.hello("name", "ada").dropped_for("name-taken");
    hello(&server, "name", "ada", "another secret 1").dropped_for("name-taken");
    hello(&server, "name", "ada", "short").dropped_for("bad-message");
    server.console("chat ada 0 anyone there?\nwhere ada", "ada at");
    let mut ada = hello(&server, "name", "ada", SECRET);
    let welcome = ada.next("welcome");
    assert_eq!((&welcome["session"], &welcome["resumed"]), (&session, &json!(true)));
    ada.until(|message| *message == quest);
    assert_eq!(ada.text("said"), "anyone there?");

    // The server may not have noticed that the earlier socket is dead.
    let mut again = hello(&server, "name", "ada", SECRET);
    ada.dropped_for("replaced");
    again.types("say back");
    assert_eq!(again.text("said"), "back");
    server.terminate();
    let transcript = folder.roost("replay live.roost", 0).out;
    assert_eq!(["ada joined", "ada left"].map(|it| transcript.matches(it).count()), [1, 1]);
}

/// NET-8
#[test]
fn only_one_who_asked_and_did_not_quit_is_waited_for_and_not_for_ever() {
    let folder = Folder::with_props();
    let mut server = folder.serve("--linger 3600");
    drop(server.join("name", "old"));
    server.logs("old left");
    let join = |server: &Server, field, value: &str| {
        let mut client = hello(server, field, value, SECRET);
        client.next("welcome");
        client
    };
    join(&server, "name", "quitter").0.close(None).unwrap();
    server.logs("quitter left");
    for (line, name) in [("kick", "kim"), ("ban", "ben")] {
        drop(join(&server, "name", name));
        server.console(&format!("{line} {name}"), &format!("{name} left"));
    }
    assert_eq!(hello(&server, "name", "kim", SECRET).next("welcome")["resumed"], false);
    hello(&server, "name", "ben", SECRET).dropped_for("banned");

    // A token takes its name from a guest who is waited for, and needs no secret to come back itself.
    drop(join(&server, "name", "ada"));
    let token = folder.token("ada");
    let ada = join(&server, "token", &token);
    server.logs("ada left");
    drop(ada);
    programs::eventually("she is missed", || {
        server.console("who", "ada (session").contains("disconnected")
    });
    assert_eq!(
        hello(&server, "token", &token, "from another tab").next("welcome")["resumed"],
        true
    );

    let folder = Folder::with_props();
    let server = folder.serve("--linger 1");
    drop(join(&server, "name", "ada"));
    server.logs("ada left");
}

/// NET-8
#[test]
fn a_guest_who_is_waited_for_gives_way_when_the_server_is_full() {
    let folder = Folder::with_props();
    let mut server = folder.serve("--max-players 1");
    hello(&server, "name", "gus", SECRET).next("welcome");
    programs::eventually("he is missed", || {
        server.console("who", "gus (session").contains("disconnected")
    });
    let _ada = server.join("token", &folder.token("ada"));
    server.hello("name", "bob").dropped_for("full");
}
