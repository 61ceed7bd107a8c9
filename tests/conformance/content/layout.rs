use std::fs::File;
use std::time::{Duration, SystemTime};

use roost_host::content::{Content, Options, Severity};

use super::*;

const BUILT: &str = "target/wasm32-wasip2/release";

/// ID-1
#[test]
fn a_mod_is_a_manifest_two_folders_deep_and_its_path_is_its_id() {
    let site = Site::ctf("name = \"other:name\"")
        .with("workshop/shallow/mod.toml", VERSION)
        .with("workshop/kit/deep/er/mod.toml", VERSION)
        .with("workshop/kit/empty/readme.txt", "");
    assert_eq!(ids(&site.warns("workshop/shallow: this mod is skipped")), ["kit:ctf"]);
}

/// ID-7
#[test]
fn a_misplaced_or_misnamed_file_draws_a_warning_that_says_what_to_do() {
    for (path, expected) in [
        (
            "workshop/kit/doors/doors/mod.toml",
            "kit/doors/doors: this mod is skipped: it is 1 folder too deep; move its files up, so that mod.toml is in workshop/kit/doors",
        ),
        ("workshop/kit/doors/a/b/MOD.toml", "it is 2 folders too deep"),
        ("workshop/workshop/ada/hall/mod.toml", "so that mod.toml is in workshop/ada/hall"),
        ("workshop/kit/x/x-main/workshop/ada/hall/mod.toml", "is in workshop/ada/hall"),
        ("workshop/mod.toml", "workshop: this mod is skipped: it is not two folders deep"),
        ("workshop/doors/Mod.toml", "workshop/doors: this mod is skipped"),
        ("workshop/kit/doors/mod.toml.txt", "doors/mod.toml.txt: this is not read"),
        ("workshop/kit/ctf/map.toml.toml", "rename it to map.toml"),
        ("workshop/kit/ctf/protocol.proto.txt", "rename it to protocol.proto"),
        ("config/server.toml.txt", "rename it to server.toml"),
    ] {
        let content = Site::ctf("").with(path, VERSION).warns(expected);
        assert_eq!(ids(&content), ["kit:ctf"]);
        let stored = serde_json::to_string(content.bundle()).unwrap();
        let again = Content::from_bundle(&serde_json::from_str(&stored).unwrap()).unwrap();
        assert_eq!(lines(&again), lines(&content));
    }
    for meant in ["kit/old/mod.toml.off", "kit/ctf/examples/a/mod.toml", "kit/.trash/a/mod.toml"] {
        Site::ctf("").with(&format!("workshop/{meant}"), VERSION).clean();
    }
}

/// ID-7
#[test]
fn a_listed_mod_that_was_skipped_stops_startup_with_the_reason() {
    let site = Site::new().with("workshop/kit/doors/doors/mod.toml", VERSION);
    let error = site.with_config("session.mods = ['kit:doors']").stops("is not installed");
    assert_has(&error, "it is 1 folder too deep");
}

/// ID-7
#[test]
fn a_manifest_with_a_capital_loads_or_is_named() {
    let content = Site::new().beside("Mod.toml", VERSION).load();
    // Where file names ignore case, it is the manifest.
    if content.mods.is_empty() {
        assert_has(&lines(&content), "kit/ctf/Mod.toml: this is not read");
        assert_eq!(content.problems[0].fix(), "rename it to mod.toml");
    }
}

/// ID-2
#[test]
fn a_folder_that_breaks_the_naming_rule_is_skipped_and_logged() {
    for (id, part) in
        [("Kit:ctf", "Kit"), ("kit:my_mod", "my_mod"), ("kit:-x", "-x"), ("kit:é", "é")]
    {
        let site = Site::new().with_mod(id, "").with_mod("0a:b-2", "");
        assert_eq!(ids(&site.warns(&format!("`{part}` cannot be part of a mod id"))), ["0a:b-2"]);
    }
}

/// ID-3
#[test]
fn an_archetype_is_known_by_its_declarer_and_bare_name() {
    let door = "[[declares.archetype]]\nid = \"door\"\nshape = { kind = \"sphere\", radius = 1 }";
    let catalog = Site::ctf(door).with_mod("ada:hall", door).load().catalog();
    let names = catalog
        .archetypes
        .iter()
        .map(|it| (&*catalog.mods[it.declarer.0 as usize].name, &*it.name));
    assert_eq!(names.collect::<Vec<_>>(), [("ada:hall", "door"), ("kit:ctf", "door")]);
}

/// ID-4
#[test]
fn a_component_beside_the_manifest_wins_and_a_newer_build_is_pointed_out() {
    let site = Site::ctf("[declares.server]").beside(&format!("{BUILT}/ctf_server.wasm"), "built");
    assert_eq!(&*site.clean().server.as_ref().unwrap().bytes, b"built");

    let site = site.beside("ctf_server.wasm", "beside");
    assert_eq!(&*site.clean().server.as_ref().unwrap().bytes, b"beside");

    let beside = File::options().write(true).open(site.path(CTF).join("ctf_server.wasm")).unwrap();
    beside.set_modified(SystemTime::now() - Duration::from_secs(3600)).unwrap();
    let content = site.warns("release/ctf_server.wasm is newer");
    assert_eq!(&*content.mods[0].server.as_ref().unwrap().bytes, b"beside");
    assert_eq!(lines(&Content::from_bundle(content.bundle()).unwrap()), lines(&content));
}

/// ID-4
#[test]
fn a_hyphen_in_a_component_name_may_be_an_underscore() {
    for name in ["my-mod_client.wasm", "my_mod_client.wasm"] {
        let site = Site::new().with_mod("kit:my-mod", "[declares.client]");
        let path = format!("workshop/kit/my-mod/{BUILT}/{name}");
        assert_eq!(site.with(&path, "x").load().mods[0].client.as_ref().unwrap().file, path);
    }
}

/// ID-5
#[test]
fn an_asset_cannot_be_outside_its_mod() {
    let scene =
        |path: &str| Site::ctf(&format!("[[declares.archetype]]\nid = \"a\"\nscene = '{path}'"));
    for path in ["../other/a.gltf", "/a.gltf", "models/../../a.gltf", "..\\a.gltf", "C:\\a.gltf"] {
        scene(path)
            .with("workshop/kit/other/a.gltf", scenes::triangle().to_string())
            .drops("leaves the mod's folder");
    }
    let mut outside = scenes::triangle();
    outside["buffers"][0]["uri"] = "..%2Fa.bin".into();
    scene("a.gltf").beside("a.gltf", outside.to_string()).drops("leaves the mod's folder");
    #[cfg(unix)]
    {
        let site = scene("a.gltf").with("elsewhere.gltf", scenes::triangle().to_string());
        std::os::unix::fs::symlink(site.path("elsewhere.gltf"), site.path(CTF).join("a.gltf"))
            .unwrap();
        site.drops("a link that leaves the mod's folder");
    }
}

/// LIF-2
#[test]
fn a_missing_half_is_left_out_and_the_rest_of_the_mod_stays() {
    let content =
        Site::ctf("[declares.server]\n[declares.client]").beside("ctf_client.wasm", "x").load();
    assert!(content.mods[0].server.is_none() && content.mods[0].client.is_some());
    assert_eq!(content.problems[0].severity(), Severity::LeftOut);
    assert_has(&lines(&content), "its server half, ctf_server.wasm");
    assert_has(&lines(&content), "roost build");
}

/// LIF-5
#[test]
fn an_undeclared_component_loads_with_a_warning_and_only_a_client_ticks() {
    let site = Site::ctf("").beside("ctf_server.wasm", "x").beside("ctf_client.wasm", "x");
    let content = site.warns("mod.toml does not declare this server half");
    assert!(content.mods[0].server.as_ref().unwrap().hooks.is_empty());
    assert!(content.mods[0].client.as_ref().unwrap().ticks());
}

/// CFG-4, CFG-1
#[test]
fn the_workshop_is_found_under_assets_or_where_the_operator_says() {
    let site = Site::new().with("assets/workshop/a/one/mod.toml", VERSION);
    fs::remove_dir(site.path("workshop")).unwrap();
    assert_eq!(ids(&site.load()), ["a:one"]);

    let site =
        site.with("b/workshop/a/two/mod.toml", VERSION).with_config("[content]\nroot = \"b/\"");
    assert_eq!(site.load().mods[0].folder, "b/workshop/a/two");

    let elsewhere = Site::ctf("");
    let mut options = Options::default();
    options.content = Some(elsewhere.path(""));
    assert_eq!(ids(&Content::load(site.path(""), &options).unwrap()), ["kit:ctf"]);

    site.with_config("[content]\nroot = \"c\"").stops("there is no c/workshop/ folder");
}

#[test]
fn one_mods_folder_loads_with_what_it_needs_and_nothing_else() {
    let site = Site::ctf("[needs]\n\"kit:lib\" = \"1\"")
        .with_mod("kit:lib", "")
        .with_mod("kit:mode", "[declares]\nroles = [\"gamemode\"]")
        .with_config("[session]\ngamemode = \"kit:mode\"\n[mods.\"kit:ctf\".settings]\nflags = 2");
    let content = Content::load(site.path(CTF), &Options::default()).unwrap();
    assert_eq!(ids(&content), ["kit:lib", "kit:ctf"]);
    assert_eq!(content.mods[1].settings, r#"{"flags":2}"#);
    assert_eq!(Content::installed(site.path(CTF), &Options::default()).unwrap().len(), 2);

    let stray = site.with("stray/mod.toml", VERSION);
    let error = Content::load(stray.path("stray"), &Options::default()).unwrap_err();
    assert_has(&error.to_string(), "move its folder to workshop/<author>/<mod>");
}

#[test]
fn installed_mods_include_the_disabled_and_the_broken() {
    let site = Site::ctf("[[").with_mod("kit:off", "").with_config("[session]\nmods = []");
    let installed = Content::installed(site.path(""), &Options::default()).unwrap();
    assert_eq!(
        installed.iter().map(|found| &*found.id).collect::<Vec<_>>(),
        ["kit:ctf", "kit:off"]
    );
    assert!(installed[1].path.join("mod.toml").is_file());
    assert_eq!(lines(&site.load()), "", "a mod that is not enabled is not complained of");
}

#[test]
fn a_bundle_loads_the_same_content_when_the_folder_is_gone() {
    let site = Site::ctf("[declares]\nsounds = [\"ping\"]\n[declares.server]")
        .beside("ping.wav", sounds::wav(8000, 1, 800))
        .beside("ctf_server.wasm", "x")
        .beside(
            "protocol.proto",
            protocol::schema("message Hit { option (ironlark.signal) = CLIENTS; }"),
        )
        .beside("map.toml", "[map]\ngltf = \"a.gltf\"")
        .beside("a.gltf", scenes::triangle().to_string())
        .with_mod("kit:broken", "[[")
        .with_mod("Kit:misnamed", "")
        .with_mod("kit:huge", &"#".repeat(2 << 20));
    let mut options = Options::default();
    options.map = Some("kit:ctf".into());
    let content = Content::load(site.path(""), &options).unwrap();
    let stored = serde_json::to_string(content.bundle()).unwrap();
    assert!(!stored.contains("Íñigo"), "a bundle does not say where it was made");
    drop(site);

    let again = Content::from_bundle(&serde_json::from_str(&stored).unwrap()).unwrap();
    assert_eq!(
        format!("{:?}", (&again.mods, again.catalog())),
        format!("{:?}", (&content.mods, content.catalog()))
    );
    assert_eq!((lines(&again), again.problems.len()), (lines(&content), 3));
    assert!(again.catalog().map.is_some());
}
