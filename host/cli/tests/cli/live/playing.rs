//! What a player sees and does.

use super::*;

#[test]
fn a_player_sees_what_is_near_as_it_comes_moves_and_goes() {
    let folder = Folder::with_props();
    let mut server = folder.serve("");
    server.console("spawn crate 400 1 0 as far\nwhere far", "far at");
    let mut ada = server.join("name", "ada");
    let mut body = Value::Null;
    ada.until(|message| {
        assert!(
            items(message, "entities").all(|entity| entity["look"] == "character"),
            "{message}"
        );
        items(message, "entities").any(|entity| {
            body = entity["id"].clone();
            entity["player"] == "ada"
        })
    });
    ada.types("go 3 -2");
    ada.until(|message| {
        items(message, "poses").any(|pose| pose[0] == body && pose[1] == 300 && pose[3] == -200)
    });

    server.console("place ada 390 1 0\nwhere ada", "ada at 390");
    let state = ada.until(|message| {
        items(message, "entities").any(|entity| entity["look"] == "kit:props/archetype/crate")
    });
    let far = &items(&state, "entities").find(|entity| entity["id"] != body).unwrap()["id"];
    server.console("despawn far\nwhere ada", "ada at");
    ada.until(|message| items(message, "gone").any(|id| id == far));
}

#[test]
fn connect_plays_from_a_pipe_wraps_text_and_defuses_escapes() {
    let folder = Folder::with_props()
        .with("lines", "columns 20\r\nhelp follow\nsay a\u{1b}[2Jb\n!where ada\n");
    let server = folder.serve("");
    let link = format!("http://{}/#token={}", server.address, folder.token("ada --operator"));
    let mut connect = folder.command(&format!("connect {link}"));
    let mut child = connect.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    child.stdin.as_ref().unwrap().write_all(folder.read("lines").as_bytes()).unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    let mut seen: Vec<String> = Vec::new();
    while !["ada: a", "host ada at"].iter().all(|text| seen.iter().any(|line| line.contains(text)))
    {
        seen.push(lines.next().unwrap_or_else(|| panic!("it ended after {seen:#?}")));
    }
    assert!(child.wait().unwrap().success());
    assert!(!seen.concat().contains('\u{1b}'), "{seen:#?}");
    let help: Vec<_> = seen.iter().skip(1).filter(|line| !line.contains("ada")).collect();
    assert!(help.len() > 3 && help.iter().all(|line| line.len() <= 20), "{seen:#?}");
    server.logs("ada left");

    let mut refused = folder.command(&format!("connect {} --token wrong", server.address));
    let folder = folder.with("quit", "quit\n");
    let quit = std::fs::File::open(folder.path("quit")).unwrap();
    Printed::by(refused.stdin(quit), 1).err_has("did not issue that token");
}

/// SRV-13
#[test]
fn connect_takes_commands_with_the_web_pages_slash() {
    let folder = Folder::with_props();
    let server = folder.serve("");
    let mut connect = folder.command(&format!("connect {} --name ada", server.address));
    let mut child = connect.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut input = child.stdin.take().unwrap();
    writeln!(input, "/\n/say /who").unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    assert_eq!(lines.nth(1).unwrap(), "ada: /who");
    writeln!(input, "/quit").unwrap();
    server.logs("ada left");
    assert!(child.wait().unwrap().success());
}

/// SRV-12
#[test]
fn a_close_frame_is_answered_with_its_code() {
    use tungstenite::protocol::frame::CloseFrame;
    use tungstenite::protocol::frame::coding::CloseCode;

    let folder = Folder::with_props();
    let server = folder.serve("");
    for Client(mut socket) in [server.join("name", "ada"), server.open(&[]).unwrap()] {
        socket.close(Some(CloseFrame { code: CloseCode::Away, reason: "".into() })).unwrap();
        let answer = std::iter::repeat_with(|| socket.read().unwrap()).find(Message::is_close);
        assert!(
            matches!(answer, Some(Message::Close(Some(frame))) if frame.code == CloseCode::Away)
        );
    }
    assert!(server.logs("ada left").ends_with("ada left"));
}

#[test]
fn the_page_and_the_content_are_served_under_a_strict_policy() {
    let folder = Folder::with_props();
    let server = folder.serve("");
    let page = server.get("/", "");
    assert!(
        page.contains("content-security-policy: default-src 'none'") && page.contains("<canvas"),
        "{page}"
    );
    assert!(server.get("/main.js", "").contains("content-type: text/javascript"));
    let content: Value =
        serde_json::from_str(server.get("/content", "").split_once("\r\n\r\n").unwrap().1).unwrap();
    assert_eq!(
        content["looks"]["kit:props/archetype/crate"]["shape"],
        json!({ "form": "sphere", "size": [2.0, 2.0, 2.0] })
    );
    for path in
        ["/../Cargo.toml", "/data/token-key.json", "/sound?name=kit:props/sound/../mod.toml"]
    {
        assert!(server.get(path, "").starts_with("HTTP/1.1 404"), "{path}");
    }
}
