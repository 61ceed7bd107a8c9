//! Signing up, in and out.

use super::*;

const OPEN: &str = "[session]\nsign_up = true\ntrusted_proxies = []\n[roles.regular]";
const PASSWORD: &str = "correct hors\u{e9} battery";

fn sign(server: &Server, how: &str, name: &str, password: &str) -> Value {
    server.ask(&[], json!({ "type": format!("sign-{how}"), "name": name, "password": password }))
}

#[track_caller]
fn token(answer: Value) -> String {
    answer["token"].as_str().unwrap_or_else(|| panic!("{answer}")).to_owned()
}

/// ACC-1
#[test]
fn a_stranger_signs_up_and_later_in_and_the_password_is_kept_nowhere() {
    let folder = Folder::with_props().with("config/server.toml", OPEN);
    let mut server = folder.serve("--record live.roost --log-level trace");
    assert!(server.get("/about", "").ends_with(r#"{"sign_up":true}"#));
    assert_eq!(sign(&server, "up", "ada", "short")["code"], "bad-password");
    assert_eq!(sign(&server, "up", "two words", PASSWORD)["code"], "bad-name");
    let request = json!({ "type": "sign-up", "name": "eve", "password": PASSWORD });
    let from_afar = [("x-forwarded-for", "192.0.2.7"), ("x-forwarded-proto", "https")];
    assert_eq!(server.ask(&from_afar, request)["code"], "insecure");
    let mut ada = server.join("token", &token(sign(&server, "up", "Ada", PASSWORD)));
    ada.send(json!({ "type": "sign-in", "name": "ada", "password": PASSWORD }));
    ada.dropped_for("bad-message");
    server.terminate();
    let log: String = server.log.iter().collect();
    assert!(log.contains("Ada has signed up") && !log.contains("battery"), "{log}");
    let mut files = roost_tests::read_tree(&folder.path("data"));
    files.insert("live.roost".into(), fs::read(folder.path("live.roost")).unwrap());
    let has = |text: &str| files.values().any(|it| String::from_utf8_lossy(it).contains(text));
    assert!(has("$argon2id$") && !has("battery"));
    assert!(!folder.roost("replay live.roost", 0).out_has("Ada joined").out.contains("battery"));

    let folder = folder.with("config/server.toml", "");
    let server = folder.serve("");
    assert_eq!(sign(&server, "up", "bob", PASSWORD)["code"], "closed");
    assert_eq!(sign(&server, "in", "ada", "correct horse battery")["code"], "wrong-password");
    assert_eq!(sign(&server, "in", "bob", PASSWORD)["code"], "wrong-password");
    let again = token(sign(&server, "in", "ADA", "correct horse\u{301} battery"));
    let welcome = server.hello("token", &again).next("welcome");
    assert_eq!((&welcome["name"], &welcome["operator"]), (&json!("Ada"), &json!(false)));
}

/// ACC-2
#[test]
fn a_name_with_data_a_role_or_a_token_cannot_be_signed_up_for_nor_can_its_lookalike() {
    let folder = Folder::with_props().with("config/server.toml", OPEN);
    let mut server = folder.serve("");
    server.console("join Ian\nleave Ian", "Ian left");
    server.terminate();
    let mut server = folder.serve("");
    server.console("role rosa add regular", "regular");
    server.console("ban troll", "troll is banned");
    let grace = folder.token("grace --operator");
    token(sign(&server, "up", "bob", PASSWORD));
    for name in ["ian", "lan", "ROSA", "r0sa", "Grace", "gr\u{430}ce", "Bob", "B\u{39f}B", "troll"]
    {
        assert_eq!(sign(&server, "up", name, PASSWORD)["code"], "name-taken", "{name}");
    }
    token(sign(&server, "up", "rosalind", PASSWORD));

    token(server.ask(&[], json!({ "type": "set-password", "token": grace, "password": PASSWORD })));
    let by_password = token(sign(&server, "in", "grace", PASSWORD));
    assert_eq!(server.hello("token", &by_password).next("welcome")["operator"], false);
    assert_eq!(server.hello("token", &grace).next("welcome")["operator"], true);
}

/// ACC-2
#[test]
fn of_many_who_sign_up_for_one_name_at_once_one_gets_it() {
    let folder = Folder::with_props().with("config/server.toml", OPEN);
    let server = folder.serve("");
    let mut rivals = ["ada", "Ada", "\u{430}da", "ADA"].map(|name| {
        let mut client = server.open(&[]).unwrap();
        client.send(json!({ "type": "sign-up", "name": name, "password": PASSWORD }));
        client
    });
    let answers = rivals.iter_mut().map(|client| client.until(|_| true));
    assert_eq!(answers.filter(|answer| answer["type"] == "token").count(), 1);
}

/// ACC-3
#[test]
fn a_player_changes_their_password_and_signs_out_and_an_operator_revokes_and_resets() {
    let folder = Folder::with_props().with("config/server.toml", OPEN);
    let mut server = folder.serve("");
    let first = token(sign(&server, "up", "ada", PASSWORD));
    let thief = server.join("token", &first);
    let change = |current| json!({ "type": "set-password", "token": first, "password": "a new one", "current": current });
    assert_eq!(server.ask(&[], change(None))["code"], "wrong-password");
    let second = token(server.ask(&[], change(Some(PASSWORD))));
    thief.dropped_for("bad-token");
    server.hello("token", &first).dropped_for("bad-token");
    assert_eq!(sign(&server, "in", "ada", PASSWORD)["code"], "wrong-password");

    let elsewhere = server.join("token", &token(sign(&server, "in", "ada", "a new one")));
    assert_eq!(
        server.ask(&[], json!({ "type": "sign-out", "token": second }))["type"],
        "signed-out"
    );
    elsewhere.dropped_for("bad-token");

    let operators = folder.token("ada --operator");
    let (ada, bob) = (server.join("token", &operators), folder.token("bob"));
    server.console("revoke ADA", "every token of ADA is revoked");
    ada.dropped_for("bad-token");
    let headers = format!("via: proxy\r\nauthorization: Bearer {operators}\r\n");
    assert!(server.get("/metrics", &headers).starts_with("HTTP/1.1 401"));
    server.join("token", &bob);
    let third = token(sign(&server, "in", "ada", "a new one"));
    server.console("reset-password ada", "ada has no password or token now");
    server.terminate();

    let server = folder.serve("");
    server.hello("token", &third).dropped_for("bad-token");
    assert_eq!(sign(&server, "in", "ada", "a new one")["code"], "wrong-password");
    assert_eq!(sign(&server, "up", "ada", PASSWORD)["code"], "name-taken");
    let set = |token: &str, current: &str| json!({ "type": "set-password", "token": token, "password": PASSWORD, "current": current });

    let given = folder.token("ada");
    assert_eq!(server.ask(&[], set(&given, "meant as the new one"))["code"], "wrong-password");
    token(server.ask(&[], json!({ "type": "set-password", "token": given, "password": PASSWORD })));
    token(sign(&server, "in", "ada", PASSWORD));
}

/// ACC-3
#[test]
fn guesses_are_limited_by_name_and_by_address_while_others_play_and_sign_in() {
    let config = OPEN.replace("[]", "['127.0.0.1']");
    let folder = Folder::with_props().with("config/server.toml", config);
    let server = folder.serve("");
    let sign_from = |address: &str, how: &str, name: &str, password: &str| {
        let headers = [("x-forwarded-for", address), ("x-forwarded-proto", "https")];
        server.ask(&headers, json!({ "type": how, "name": name, "password": password }))
    };
    let mut ada = server.join("token", &token(sign_from("192.0.2.1", "sign-up", "ada", PASSWORD)));
    token(sign_from("192.0.2.1", "sign-up", "bob", PASSWORD));
    let until_limited = |mut guess: Box<dyn FnMut(usize) -> Value + '_>| {
        (0..200).position(|number| guess(number)["code"] == "too-many").unwrap()
    };
    let from_everywhere = |it| sign_from(&format!("198.51.100.{it}"), "sign-in", "ada", "a guess!");
    assert!((10..=12).contains(&until_limited(Box::new(from_everywhere))));
    let at_everyone =
        |it| sign_from(&format!("2001:db8::{it}"), "sign-in", &format!("p{it}"), "a guess!");
    assert!((60..=80).contains(&until_limited(Box::new(at_everyone))));

    ada.types("say still here");
    assert_eq!(ada.text("said"), "still here");
    (0..12).for_each(|_| _ = token(sign_from("192.0.2.1", "sign-in", "bob", PASSWORD)));
}

/// ACC-1, ACC-3
#[test]
fn connect_signs_up_changes_the_password_and_signs_out() {
    let folder = Folder::with_props().with("config/server.toml", OPEN);
    let server = folder.serve("");
    let connect = |flags: &str, typed: &str, status| {
        fs::write(folder.path("typed"), typed).unwrap();
        let mut command = folder.command(&format!("connect {} {flags}", server.address));
        Printed::by(command.stdin(fs::File::open(folder.path("typed")).unwrap()), status)
    };
    let first = connect("--name ada --sign-up", "first password\r\nquit\n", 0);
    let first = first.out_has("Joined as ada").err.trim().rsplit(' ').next().unwrap().to_owned();
    connect("--name ada --sign-in", "a wrong guess\n", 1)
        .err_has("the name or the password is wrong");
    let typed = "first password\nsecond password\nsecond password\n";
    let changed = connect(&format!("--token {first} --set-password"), typed, 0);
    assert_eq!(changed.out.lines().count(), 1, "the game answered the password: {}", changed.out);
    connect(&format!("--token {first}"), "", 1).err_has("revoked");
    connect("--name ada --sign-in --sign-out", "second password\n", 0)
        .err_has("signed out everywhere");
    connect("--name bob --sign-out", "", 2).err_has("a guest has no account");
}

/// ACC-2, ACC-3, SRV-5
#[test]
fn a_token_of_the_first_release_sets_a_password_and_can_be_revoked() {
    let sample = guests::repository().join("tests/samples/server-1");
    let folder = Folder::with_props()
        .with("data/token-key.json", fs::read(sample.join("token-key.json")).unwrap());
    let tokens: Value =
        serde_json::from_slice(&fs::read(sample.join("tokens.json")).unwrap()).unwrap();
    let (old, mut server) = (tokens["Weiß"].as_str().unwrap(), folder.serve(""));
    token(server.ask(&[], json!({ "type": "set-password", "token": old, "password": PASSWORD })));
    server.join("token", old);
    server.console("revoke Weiß", "is revoked");
    server.hello("token", old).dropped_for("bad-token");
    server.join("token", &token(sign(&server, "in", "weiß", PASSWORD)));
}
