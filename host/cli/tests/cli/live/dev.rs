use super::*;

#[test]
fn dev_reloads_a_saved_change_with_its_state_and_plays_on_through_an_error() {
    let folder = Folder::empty();
    folder.roost("new live-mod", 0);
    let server = Server::start(folder.command("dev live-mod --listen 127.0.0.1:0"));
    let greeting = |name: &str| server.join("name", name).text("told");
    assert_eq!(greeting("ada"), "Welcome, ada! You are visitor 1.");

    let source = "live-mod/workshop/local/live-mod/src/lib.rs";
    let edited = folder.read(source).replace("Welcome", "Hello");
    let folder = folder.with(source, edited.replace("self.visitors +=", "self.guests +="));
    server.logs_within("no field `guests`", BUILD_PATIENCE);
    server.logs("the old build plays on");
    assert_eq!(greeting("bob"), "Welcome, bob! You are visitor 2.");

    let folder = folder.with(source, edited);
    server.logs_within("local:live-mod reloaded, with its state", BUILD_PATIENCE);
    assert_eq!(greeting("cyd"), "Hello, cyd! You are visitor 3.");

    let mut dot = server.join("name", "dot");
    let manifest = "live-mod/workshop/local/live-mod/mod.toml";
    let grown = folder.read(manifest)
        + "\n[[declares.archetype]]\nid = 'orb'\nshape = { kind = 'sphere', radius = 1 }\n";
    let _folder = folder.with(manifest, grown);
    dot.next("content");
    assert!(server.get("/content", "").contains("local:live-mod/archetype/orb"));
}
