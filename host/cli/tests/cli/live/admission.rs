//! Who may join.

use super::*;

#[test]
fn a_token_gives_its_name_and_only_this_servers_fresh_tokens_count() {
    let folder = Folder::with_props();
    let token = folder.token("ada");
    let server = folder.serve("");
    let mut ada = server.open(&[]).unwrap();
    ada.send(json!({ "type": "hello", "version": 1, "token": token, "name": "grace" }));
    let welcome = ada.next("welcome");
    assert_eq!((&welcome["name"], &welcome["operator"]), (&json!("ada"), &json!(false)));

    let operators = folder.token("ada --operator");
    let spliced =
        format!("{}.{}", operators.rsplit_once('.').unwrap().0, token.rsplit_once('.').unwrap().1);
    for forged in [&spliced, &folder.token("ada --operator --data elsewhere"), "", "roost1.."] {
        server.hello("token", forged).dropped_for("bad-token");
    }
    server.hello("token", &folder.token("bob --expires 0s")).dropped_for("expired-token");
    ada.types("who");
    assert!(ada.text("told").contains("ada"));
}

#[test]
fn token_refuses_a_bad_name_a_bad_lifetime_and_a_folder_that_is_no_server() {
    let folder = Folder::with_props();
    folder.roost("token <b>", 2).err_has("cannot be a name");
    folder.roost("token ada --expires soon", 2).err_has("30d");
    Folder::empty().roost("token ada", 2).err_has("workshop");
    assert!(!folder.path("data").exists());
}

#[test]
fn a_name_has_one_holder_and_its_token_comes_first() {
    let folder = Folder::with_props();
    let server = folder.serve("");
    server.hello("name", "two words").dropped_for("bad-name");
    let squatter = server.join("name", "Ada");
    server.hello("name", "ada").dropped_for("name-taken");
    let stale = server.join("token", &folder.token("ada"));
    squatter.dropped_for("replaced");
    let mut ada = server.join("token", &folder.token("ada"));
    stale.dropped_for("replaced");
    ada.types("say still here");
    assert_eq!(ada.text("said"), "still here");
}

#[test]
fn guests_beyond_this_machine_need_the_operators_leave() {
    let proxied: Headers<'_> = &[("x-forwarded-for", "192.0.2.7")];
    let folder = Folder::with_props();
    let server = folder.serve("");
    server.open(proxied).unwrap().hello("name", "eve").dropped_for("token-needed");
    server.open(proxied).unwrap().hello("token", &folder.token("ada")).next("welcome");

    let folder = Folder::with_props().with("config/server.toml", "[session]\nguests = true");
    folder.serve("").open(proxied).unwrap().hello("name", "eve").next("welcome");
}

#[test]
fn only_the_servers_own_page_and_listed_origins_may_connect() {
    let config = "[session]\nallowed_origins = ['https://play.example.com/']";
    let folder = Folder::with_props().with("config/server.toml", config);
    let server = folder.serve("");
    assert!(server.open(&[("origin", &format!("http://{}", server.address))]).is_ok());
    assert!(server.open(&[("origin", "https://play.example.com")]).is_ok());
    assert_eq!(server.open(&[("origin", "https://example.net")]).err(), Some(403));
    assert_eq!(
        server.open(&[("origin", "http://example.net"), ("host", "example.net")]).err(),
        Some(403)
    );
    server.logs("add it to allowed_origins");
    // A public origin means a proxy, even one that adds no header.
    server.hello("name", "eve").dropped_for("token-needed");
}

#[test]
fn a_full_server_turns_away_all_but_operators() {
    let folder = Folder::with_props();
    let server = folder.serve("--max-players 1");
    let ada = server.join("name", "ada");
    server.hello("name", "bob").dropped_for("full");
    drop(ada);
    server.logs("ada left");
    let _bob = server.join("name", "bob");
    server.join("token", &folder.token("grace --operator"));
}
