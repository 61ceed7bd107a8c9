//! Clients that break the protocol. Each is told why it goes, and the others play on.

use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use super::*;

#[test]
fn garbage_oversized_frames_and_floods_cost_only_their_sender() {
    let folder = Folder::with_props();
    let server = folder.serve("");
    let mut ada = server.join("name", "ada");
    let nested = "[".repeat(4000);
    let offences = [
        (Message::text("}{"), "bad-message"),
        (Message::text(format!(r#"{{"type":"line","text":{nested}"#)), "bad-message"),
        (Message::text(r#"{"type":"teleport","x":0}"#), "bad-message"),
        (Message::text(r#"{"type":"steer","x":1e39,"z":0}"#), "bad-message"),
        (Message::text(r#"{"type":"hello","version":1,"name":"ada"}"#), "bad-message"),
        (Message::binary(vec![0xff; 9]), "bad-message"),
        (Message::text("x".repeat(9000)), "too-big"),
    ];
    for (number, (message, code)) in offences.into_iter().enumerate() {
        let mut eve = server.join("name", &format!("eve{number}"));
        eve.0.send(message).unwrap();
        eve.dropped_for(code);
    }

    let mut flooder = server.join("name", "flooder");
    (0..2000).for_each(|_| flooder.send(json!({ "type": "steer", "x": 1, "z": 0 })));
    flooder.dropped_for("too-fast");
    server.logs("flooder left (kicked)");

    let mut rude = server.open(&[]).unwrap();
    rude.types("say before any hello");
    rude.dropped_for("bad-message");
    let mut future = server.open(&[]).unwrap();
    future.send(json!({ "type": "hello", "version": 3, "name": "future" }));
    future.dropped_for("version");

    ada.types("say all quiet");
    assert_eq!(ada.until(|message| message["text"].is_string())["text"], "all quiet");
    assert_eq!(server.metric(r#"roost_disconnects_total{reason="bad-message"}"#), 7.0);
}

#[test]
fn no_splice_of_good_messages_harms_the_server() {
    let good = [
        r#"{"type":"hello","version":1,"name":"eve","text_only":true}"#,
        r#"{"type":"line","text":"follow ada 1e30 -0 \ud83d\ude00 \u0000"}"#,
        r#"{"type":"line","text":"press mouse:right at 99999 0.5"}"#,
        r#"{"type":"steer","x":3.4e38,"z":-1e-45}"#,
        r#"{"type":"console","text":"stop"}"#,
    ];
    let folder = Folder::with_props();
    let server = folder.serve("");
    let mut ada = server.join("name", "ada");
    let mut random = StdRng::seed_from_u64(1);
    let long = std::env::var_os("ROOST_LONG").is_some();
    for round in 0..if long { 2000 } else { 40 } {
        let mut eve = server.join("name", &format!("eve{round}"));
        for _ in 0..4 {
            let [mut message, donor] =
                [(); 2].map(|()| good.choose(&mut random).unwrap().to_string());
            let [at, from] = [&message, &donor].map(|text| random.random_range(0..text.len() - 4));
            let [cut, pasted] = [(); 2].map(|()| random.random_range(0..4));
            message.replace_range(at..at + cut, &donor[from..from + pasted]);
            let _ = eve.0.send(Message::text(message));
        }
        let _ = eve.0.send(Message::text("the end"));
        eve.dropped_for("bad-message");
        ada.types("say still here");
        assert_eq!(ada.text("said"), "still here");
    }
}

#[test]
fn operator_lines_need_an_operators_token() {
    let folder = Folder::with_props();
    let server = folder.serve("");
    let (mut ada, mut eve) =
        (server.join("name", "ada"), server.join("token", &folder.token("eve")));
    eve.send(json!({ "type": "console", "text": "kick ada" }));
    assert!(eve.text("told").contains("operator's token"));
    eve.types("kick ada");
    assert!(eve.text("told").contains("kick"));
    ada.types("say untouched");
    eve.until(|message| {
        assert!(message["type"] != "log" && message["type"] != "stats", "{message}");
        message["text"] == "untouched"
    });

    let mut grace = server.join("token", &folder.token("grace --operator"));
    assert_eq!(grace.next("stats")["mods"][0]["id"], "kit:props");
    grace.send(json!({ "type": "console", "text": "kick eve" }));
    eve.dropped_for("kicked");
    grace.until(|message| {
        message["text"].as_str().is_some_and(|text| text.ends_with("eve left (kicked)"))
    });
}

#[test]
fn a_client_that_stops_reading_times_out_while_the_rest_play_on() {
    let folder = Folder::with_props();
    let server = folder.serve("--timeout 3");
    let silent = server.open(&[]).unwrap();
    let (mut deaf, mut ada) = (server.join("name", "deaf"), server.join("name", "ada"));
    ada.send(json!({ "type": "steer", "x": 0.1, "z": 0 }));
    ada.until(|message| message["count"] == 2);
    ada.until(|message| {
        // Talking does not make up for not listening.
        let _ = deaf.0.send(Message::text(r#"{"type":"steer","x":0,"z":0}"#));
        message["count"] == 1
    });
    server.logs("deaf left (timeout)");
    silent.dropped_for("timeout");
    ada.next("state");
}
