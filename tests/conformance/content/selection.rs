use roost_world::ModId;

use super::*;

const GAMEMODE: &str = "[declares]\nroles = ['gamemode']";

fn needs(ids: &[&str]) -> String {
    ids.iter().fold("[needs]\n".to_owned(), |text, id| text + &format!("'{id}' = '1'\n"))
}

fn list(ids: &[&str]) -> String {
    format!("[session]\nmods = {ids:?}\n")
}

/// DEP-1, CFG-2
#[test]
fn the_enabled_set_is_the_list_and_all_that_it_needs() {
    let site = Site::ctf(&needs(&["z:lib"])).with_mod("z:lib", &needs(&["z:base"]));
    let site = site.with_mod("z:base", "").with_mod("a:off", "");
    assert_eq!(ids(&site.load()), ["a:off", "z:base", "z:lib", "kit:ctf"]);
    let site = site.with_config(&list(&["kit:ctf", "kit:ctf"]));
    assert_eq!(site.load().load_order(), "z:base@1.0.0, z:lib@1.0.0, kit:ctf@1.0.0");
    assert!(site.with_config(&list(&[])).load().mods.is_empty());
}

/// DEP-2
#[test]
fn every_unmet_need_is_reported_at_once() {
    let error = Site::ctf("[needs]\n'kit:gone' = '1'\n'kit:old' = '>=2'")
        .with_mod("kit:old", "")
        .with_mod("x:a", &needs(&["x:b"]))
        .with_mod("x:b", &needs(&["x:c"]))
        .with_mod("x:c", &needs(&["x:b"]))
        .with_config(&list(&["kit:ctf", "x:a", "kit:ctg", "nonsense"]))
        .stops("kit:ctf: workshop/kit/ctf/mod.toml:4:1: kit:gone is not installed");
    assert_has(&error, "it needs kit:old >=2, and 1.0.0 is installed");
    assert_has(&error, "these mods need each other: x:b -> x:c -> x:b");
    assert_has(
        &error,
        "kit:ctg is not installed; install it in workshop/kit/ctg, or did you mean `kit:ctf`?",
    );
    assert_has(&error, "`nonsense` is not a mod id");
    assert_eq!(error.lines().count(), 5);
}

/// DEP-3
#[test]
fn needs_load_first_and_a_pulled_in_mod_takes_its_first_requirers_place() {
    let site = Site::new()
        .with_mod("m:c", "")
        .with_mod("m:b", &needs(&["m:lib"]))
        .with_mod("m:a", &needs(&["m:lib"]));
    let site = site
        .with_mod("m:lib", "")
        .with_mod("m:d", "")
        .with_config(&list(&["m:c", "m:b", "m:d", "m:a"]));
    assert_eq!(ids(&site.load()), ["m:c", "m:lib", "m:b", "m:d", "m:a"]);
    assert_eq!(
        ids(&site.with_config(&list(&["m:b", "m:d", "m:lib"])).load()),
        ["m:d", "m:lib", "m:b"]
    );
}

/// MAN-1
#[test]
fn a_mod_that_needs_a_broken_one_is_left_out_too_and_startup_goes_on() {
    Site::ctf(&needs(&["kit:lib"]))
        .with_mod("kit:lib", "[[")
        .drops("it needs kit:lib, which is not running");
}

/// DEP-4, CFG-3
#[test]
fn the_stock_map_and_gamemode_load_first_when_installed() {
    let site = Site::new()
        .with_mod("a:first", "")
        .with_mod("ironlark:freeroam", GAMEMODE)
        .with_mod("ironlark:badgrass", "");
    let site = site.with("workshop/ironlark/badgrass/map.toml", "map.gltf = 'a.gltf'");
    let site = site.with("workshop/ironlark/badgrass/a.gltf", scenes::triangle().to_string());
    assert_eq!(ids(&site.load()), ["ironlark:badgrass", "ironlark:freeroam", "a:first"]);
    let content = site.with_config(&list(&[])).load();
    assert_eq!(ids(&content), ["ironlark:badgrass", "ironlark:freeroam"]);
    assert!(content.catalog().map.is_some());
}

/// OUR-7
#[test]
fn a_need_for_a_stock_mod_that_is_not_installed_only_warns() {
    let site = Site::ctf(&needs(&["ironlark:badgrass", "ironlark:freeroam"]));
    let site =
        site.with_config("[session]\nmap = 'ironlark:badgrass'\ngamemode = 'ironlark:freeroam'");
    let content = site.warns("ironlark:badgrass is not installed, so flat ground stands in");
    assert_has(&lines(&content), "auto spawn stands in");
    assert_eq!(ids(&content), ["kit:ctf"]);
}

/// GM-1, CFG-3, CFG-1
#[test]
fn one_candidate_holds_the_gamemode_and_the_others_are_not_loaded() {
    let site = Site::ctf("");
    assert_eq!(site.load().catalog().gamemode, None);

    let site = site.with_mod("m:tag", GAMEMODE).with_config(&list(&["kit:ctf"]));
    assert_eq!(
        (ids(&site.load()), site.load().catalog().gamemode),
        (vec!["m:tag", "kit:ctf"], Some(ModId(0)))
    );

    let site = site.with_mod("m:race", GAMEMODE);
    site.stops("several mods could be the gamemode: m:race, m:tag");

    let site = site.with_config("session.gamemode = 'm:tag'");
    assert_eq!(
        (ids(&site.load()), site.load().catalog().gamemode),
        (vec!["kit:ctf", "m:tag"], Some(ModId(1)))
    );
    let mut options = Options::default();
    options.gamemode = Some("m:race".into());
    assert_eq!(ids(&Content::load(site.path(""), &options).unwrap()), ["kit:ctf", "m:race"]);

    let site = site.with_config(&(list(&["m:race"]) + "gamemode = 'm:tag'"));
    assert_eq!(
        ids(&site.warns("m:race is not loaded, because another mod is the gamemode")),
        ["m:tag"]
    );
    let site = site.with_config("session.gamemode = 'kit:ctf'");
    site.stops("kit:ctf is not a gamemode");
    site.with_config("session.gamemode = 'm:gone'").stops("m:gone is not installed");
}

/// OWN-4
#[test]
fn the_first_declarer_in_load_order_holds_the_label_row() {
    let wants = "[declares]\nbody-rows = ['label']";
    let site = Site::new()
        .with_mod("m:a", wants)
        .with_mod("m:b", wants)
        .with_config(&list(&["m:b", "m:a"]));
    let catalog =
        site.warns("m:a: its `label` body row is ignored, because m:b loads first").catalog();
    let holders: Vec<_> =
        catalog.mods.iter().map(|info| (&*info.name, info.decorates_labels)).collect();
    assert_eq!(holders, [("m:b", true), ("m:a", false)]);
}
