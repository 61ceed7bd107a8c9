//! Mods that say or spawn too much. The others, and the players, play on.

use std::collections::HashMap;

use roost_tests::{Mod, Stage};

use super::*;

/// SRV-2, SRV-3
#[test]
fn a_slow_client_outlasts_a_flood_sees_the_world_and_learns_what_it_missed() {
    const TIMEOUT: Duration = Duration::from_secs(4);
    const BYTES_PER_SECOND: u32 = 128 << 10;
    let mods = ["a", "b", "c", "d"];
    let stage = Stage::of(mods.map(|name| Mod::probe(name).hooks("on_tick")));
    let folder = Folder::empty();
    let mut command =
        folder.command(&format!("serve --listen 127.0.0.1:0 --timeout {}", TIMEOUT.as_secs()));
    command.arg(stage.path());
    let mut server = Server::start(command);
    let mut ada = server.join("name", "ada");
    let mut order_all = |program: &str| {
        for name in mods {
            server
                .console(&format!("verb t:{name}/obey-{name} {program}"), &format!("t:{name} = "));
        }
    };
    order_all("quiet");
    order_all("on tick repeat 3 act tell 1 x^2000");

    let mut read_slowly_until = |wanted: &mut dyn FnMut(&Value) -> bool| {
        ada.until(|message| {
            std::thread::sleep(
                Duration::from_secs(1) * message.to_string().len() as u32 / BYTES_PER_SECOND,
            );
            wanted(message)
        })
    };
    let began = Instant::now();
    read_slowly_until(&mut |_| {
        began.elapsed() > 2 * TIMEOUT && server.metric("roost_dropped_messages_total") > 0.0
    });
    writeln!(server.child.stdin.as_ref().unwrap(), "place ada 7 0.9 7").unwrap();
    read_slowly_until(&mut |message| items(message, "poses").any(|pose| pose[1] == 700));

    mods.iter()
        .for_each(|name| writeln!(server.child.stdin.as_ref().unwrap(), "disable {name}").unwrap());
    ada.until(|message| message["text"].as_str().is_some_and(|it| it.starts_with("You missed")));
}

/// A client, and the look of each entity that it has been shown.
struct Viewer(Client, HashMap<u64, String>);

impl Viewer {
    /// Reads until it has these numbers of these archetypes.
    #[track_caller]
    fn comes_to_see(&mut self, expected: &[(&str, usize)]) {
        let Self(client, looks) = self;
        client.until(|message| {
            if message["reset"] == true {
                looks.clear();
            }
            items(message, "gone").for_each(|id| _ = looks.remove(&id.as_u64().unwrap()));
            for entity in items(message, "entities") {
                looks.insert(
                    entity["id"].as_u64().unwrap(),
                    entity["look"].as_str().unwrap().into(),
                );
            }
            expected.iter().all(|(name, count)| {
                looks.values().filter(|look| look.ends_with(&format!("/{name}"))).count() == *count
            })
        });
    }
}

/// SRV-4
#[test]
fn no_mod_can_hide_anothers_things_and_room_that_frees_is_used() {
    let ghost = "[[declares.archetype]]\nid = 'ghost'\nvisible = false\nshape = { kind = 'sphere', radius = 1 }";
    let folder = Folder::with_props()
        .with("workshop/kit/heap/mod.toml", PROPS.replace("crate", "rock") + ghost);
    let server = folder.serve("");
    let mut ada = Viewer(server.join("name", "ada"), HashMap::new());
    let for_each = |count, line: &str| {
        let lines = (0..count).map(|number: u32| format!("{line}{number}\n"));
        server
            .child
            .stdin
            .as_ref()
            .unwrap()
            .write_all(lines.collect::<String>().as_bytes())
            .unwrap();
    };

    for_each(2100, "spawn ghost 5 1 5 as ghost");
    for_each(2100, "spawn rock 5 1 5 as rock");
    ada.comes_to_see(&[("rock", 2048)]);
    for_each(10, "spawn crate 5 1 5 as few");
    ada.comes_to_see(&[("rock", 2038), ("crate", 10)]);
    for_each(1490, "spawn crate 5 1 5 as many");
    ada.comes_to_see(&[("rock", 1024), ("crate", 1024)]);
    for_each(2000, "despawn rock");
    ada.comes_to_see(&[("rock", 100), ("crate", 1500)]);
}
