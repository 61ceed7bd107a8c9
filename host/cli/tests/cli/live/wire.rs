//! Binary states, and the line of those who wait.

use roost_server::protocol::{DecodedEntity, DecodedState, StateDecoder};
use roost_tests::assets::Node;
use roost_tests::{Mod, Stage};

use super::operating::serve_examples;
use super::*;

struct Viewer(Client, StateDecoder);

impl Viewer {
    fn join(server: &Server, name: &str) -> Self {
        let mut client = server.open(&[]).unwrap();
        client.send(json!({ "type": "hello", "version": 2, "name": name }));
        assert_eq!(client.next("welcome")["version"], 2);
        Self(client, StateDecoder::default())
    }

    fn state(&mut self) -> DecodedState {
        loop {
            match self.0.0.read().unwrap() {
                Message::Binary(frame) => return self.1.apply(&frame).unwrap(),
                other => assert!(!other.into_data().starts_with(br#"{"type":"state""#)),
            }
        }
    }

    /// Reads states until an entity is as `wanted`.
    fn sees(&mut self, wanted: impl Fn(&DecodedEntity) -> bool) -> DecodedEntity {
        let began = Instant::now();
        loop {
            if let Some((_, entity)) = self.1.entities().find(|(_, entity)| wanted(entity)) {
                return entity.clone();
            }
            assert!(began.elapsed() < PATIENCE, "it saw only {:#?}", self.1);
            self.state();
        }
    }
}

/// NET-1, NET-2
#[test]
fn clients_of_both_versions_see_each_other_walk_and_talk() {
    let folder = Folder::with_props();
    let server = folder.serve("");
    let (mut old, mut new) = (server.join("name", "ada"), Viewer::join(&server, "bob"));
    old.types("go 3.214 -2");
    new.sees(|it| it.description["player"] == "ada" && it.position == [321, 90, -200]);
    new.0.types("go -1 0");
    old.until(|message| items(message, "poses").any(|pose| pose[1] == -100));
    assert_eq!(new.sees(|it| it.position == [-100, 90, 0]).yaw, 64);
    old.types("say hello");
    assert_eq!(new.0.text("said"), "hello");
}

/// NET-4
#[test]
fn a_state_says_which_steer_is_in_force_and_for_how_many_ticks() {
    let folder = Folder::with_props();
    let server = folder.serve("");
    let mut ada = Viewer::join(&server, "ada");
    ada.sees(|it| it.position == [0, 90, 0]);
    ada.0.send(json!({ "type": "steer", "x": 1, "z": 0, "sequence": 41 }));
    let (sequence, first) =
        std::iter::repeat_with(|| ada.state().steering).flatten().next().unwrap();
    assert_eq!(sequence, 41);
    for _ in 0..5 {
        let ticks = ada.state().tick - first + 1;
        let metres = f64::from(ada.sees(|_| true).position[0]) / 100.0;
        assert!((metres - ticks as f64 * 4.0 / 64.0).abs() <= 0.01, "{metres} m in {ticks} ticks");
    }
}

/// NET-3
#[test]
fn a_lifted_lid_and_a_carried_thing_are_sent() {
    let lid = Node::cuboid("lid", [0.0, 0.5, 0.0], [1.0, 0.1, 1.0]);
    let fruit = Mod::new("fruit").cuboid("apple", [0.2; 3], "kind = 'item'");
    let stage = Stage::of([Mod::guest("t:chest").scene("chest", [lid]), fruit]);
    let folder = Folder::empty();
    let mut server = serve_examples(&folder, &stage, "--seed 1");
    let mut ada = Viewer::join(&server, "ada");
    server.console("verb lift", "lid at 1.5");
    let chest = ada.sees(|it| it.description["parts"][0]["matrix"][13] == 1.5).description;
    let content = server.get("/content", "");
    let content: Value = serde_json::from_str(content.split_once("\r\n\r\n").unwrap().1).unwrap();
    let (look, node) =
        (&content["looks"][chest["look"].as_str().unwrap()], &chest["parts"][0]["node"]);
    assert_eq!(&look["parts"][0]["node"], node);
    assert_eq!(look["nodes"][node.as_u64().unwrap() as usize]["matrix"][13], 0.5);

    server.console("place ada 10 0.9 0\nspawn apple 11 0.1 0 as snack\nwhere snack", "snack at");
    ada.0.types("take snack");
    ada.0.types("go 14 3");
    let body = ada.sees(|it| it.description["player"] == "ada" && it.position == [1400, 90, 300]);
    let apple = ada.sees(|it| it.description["carrier"] == body.description["key"]);
    assert_eq!((apple.position, &apple.description["carried"]), (body.position, &json!(true)));
}

/// NET-5
#[test]
fn those_who_wait_longer_than_the_timeout_are_told_their_place_and_get_in() {
    let folder = Folder::with_props().with("config/server.toml", "[session]\ntick_rate = 1");
    let server = folder.serve("--timeout 2");
    let wait = |number: usize| {
        let mut client = server.hello("name", &format!("p{number}"));
        client.types(&format!("say p{number} was early"));
        std::thread::spawn(move || {
            let mut places = Vec::new();
            client.until(|message| {
                places.extend(message["place"].as_u64());
                message["type"] == "welcome"
            });
            client.until(|message| message["text"] == format!("p{number} was early"));
            // It reads on, as a client must, until the server stops.
            std::thread::spawn(move || while client.0.read().is_ok() {});
            places
        })
    };
    let waiters: Vec<_> = (0..70).map(wait).collect();
    drop(server.hello("name", "impatient"));
    let places: Vec<_> = waiters.into_iter().map(|waiter| waiter.join().unwrap()).collect();
    let longest = places.iter().max_by_key(|places| places.len()).unwrap();
    assert!(longest.len() >= 3 && longest.is_sorted_by(|a, b| a >= b), "{longest:?}");
    assert!(longest[0] > longest[longest.len() - 1], "{longest:?}");
    programs::eventually("all are counted", || server.metric("roost_players") == 70.0);
    assert_eq!(server.metric("roost_disconnects_total{reason=\"timeout\"}"), 0.0);
}
