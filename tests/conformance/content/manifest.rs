use roost_host::content::{Control, Hook};

use super::*;

fn with_hooks(realm: &str, hooks: &str) -> Site {
    Site::ctf(&format!("[declares.{realm}]\nhooks = [{hooks}]"))
        .beside(&format!("ctf_{realm}.wasm"), "x")
}

/// MAN-1
#[test]
fn a_fault_is_one_line_with_the_mod_file_position_cause_and_fix() {
    let content = Site::ctf("[declares.server]\nhooks = [\"on_tik\"]").load();
    assert_eq!(
        lines(&content),
        "kit:ctf is left out: workshop/kit/ctf/mod.toml:4:10: \
         `on_tik` is not a hook that a server half can list; did you mean `on_tick`?\n"
    );
    Site::ctf("[declares").drops("mod.toml:3:10: this is not valid TOML");
}

/// MAN-2
#[test]
fn the_version_is_required_and_is_semver() {
    let manifest = |text: &str| Site::new().beside("mod.toml", text);
    assert_eq!(manifest("mod.version = \"1.2.3-rc.1\"").clean().version.to_string(), "1.2.3-rc.1");
    manifest("").drops("the [mod] table is missing");
    manifest("[mod]").drops("the key `version` is missing");
    manifest("[mod]\nversion = \"1.2\"").drops("`1.2` is not a version");
    manifest("[mod]\nversion = 1.2").drops("write text, in quotes");
}

/// MAN-3, DEP-1
#[test]
fn a_pack_declares_nothing_and_pins_its_members() {
    let pack = |rest: &str| Site::ctf(&format!("kind = \"pack\"\n{rest}")).with_mod("kit:lib", "");
    let listed = pack("[needs]\n\"kit:lib\" = \"=1.0.0\"\n[declares]")
        .with_config("session.mods = [\"kit:ctf\"]");
    assert_eq!(ids(&listed.load()), ["kit:lib", "kit:ctf"]);
    for range in ["1.0.0", "=1.0", "*", "=1.0.0, <2"] {
        pack(&format!("[needs]\n\"kit:lib\" = \"{range}\"")).drops("a pack pins each member");
    }
    pack("[declares.server]").drops("a pack declares nothing");
    pack("[declares]\nroles = [\"gamemode\"]").drops("a pack declares nothing");
    Site::ctf("kind = \"library\"").drops("`library` is not a kind of mod");
}

/// MAN-4, MAN-16
#[test]
fn other_keys_of_mod_are_ignored_and_other_tables_only_warn() {
    Site::ctf("description = \"x\"\nanything = { at = [\"all\"] }").clean();
    assert_eq!(
        ids(&Site::ctf("[declare]")
            .warns("`declare` is unknown and ignored; did you mean `declares`?")),
        ["kit:ctf"]
    );
}

/// MAN-5
#[test]
fn a_need_is_another_mods_id_and_a_range() {
    Site::ctf("[needs]\n\"kit:ctf\" = \"1\"").drops("a mod cannot need itself");
    Site::ctf("[needs]\nlib = \"1\"").drops("`lib` is not a mod id");
    Site::ctf("[needs]\n\"kit:lib\" = \"latest\"").drops("`latest` is not a version requirement");
}

/// MAN-6, MAN-7, MAN-8, MAN-16
#[test]
fn roles_sounds_and_body_rows_come_from_closed_sets() {
    let module = Site::ctf("[declares]\nroles = [\"gamemode\"]\nbody-rows = [\"label\"]").clean();
    assert!(module.is_gamemode && module.wants_labels);
    Site::ctf("[declares]\nroles = [\"map\"]").drops("`map` is not a role");
    Site::ctf("[declares]\nbody-rows = [\"material\"]").drops("`material` is not a body row");
    Site::ctf("[declares]\nsounds = [\"Slam\"]").drops("`Slam` cannot name a sound");
    Site::ctf("[declares]\nsounds = [\"slam\", \"slam\"]").drops("`slam` is declared twice");
}

/// MAN-10
#[test]
fn a_half_exists_only_if_declared_and_has_no_key_but_hooks() {
    let module = Site::ctf("[declares.server]").beside("ctf_server.wasm", "x").clean();
    assert!(module.server.as_ref().unwrap().hooks.is_empty() && module.client.is_none());
    Site::ctf("[declares.server]\nsounds = []").drops("unknown key `sounds`");
}

/// MAN-11
#[test]
fn other_declarations_are_refused_and_retired_ones_point_to_their_successors() {
    for (key, fix) in [("channels", "signals"), ("methods", "requests"), ("actions", "input hooks")]
    {
        Site::ctf(&format!("[declares]\n{key} = []"))
            .drops(&format!("no longer declared here; declare {fix}"));
    }
    Site::ctf("[declares]\nbody_rows = []").drops("did you mean `body-rows`?");
}

/// MAN-12, LIF-4
#[test]
fn each_half_lists_its_own_engine_hooks_once() {
    let all = with_hooks("server", "'on_join', 'on_leave', 'on_tick', 'on_interact', 'on_contact'")
        .clean();
    let hooks = [Hook::Join, Hook::Leave, Hook::Tick, Hook::Interact, Hook::Contact];
    assert_eq!(all.server.as_ref().unwrap().hooks, hooks.into());
    let leaving = with_hooks("server", "'on_leave'").clean().server.clone().unwrap();
    assert!(leaving.hears_arrivals() && !leaving.ticks());

    with_hooks("client", "'on_join'").drops("move it to [declares.server]");
    with_hooks("server", "'on_tick', 'on_tick'").drops("listed twice");
    with_hooks("server", "7").drops("a hook's name, or a table");
    for hook in ["init", "on_signal", "on_request"] {
        with_hooks("server", &format!("'{hook}'")).drops("runs without being listed");
    }
}

/// MAN-13
#[test]
fn an_input_hook_is_a_client_table_of_a_fresh_name_and_bindings() {
    let wave = "{ name = 'wave', default-bindings = [] }";
    with_hooks("server", wave).drops("a server half has no input hooks");
    with_hooks("client", &format!("{wave}, {wave}")).drops("listed twice");
    with_hooks("client", "{ name = 'wave' }").drops("the key `default-bindings` is missing");
    with_hooks("client", "{ name = 'wave', default-bindings = [], label = 'x' }")
        .drops("unknown key `label`");
    for name in ["Wave", "2wave", "big-wave", ""] {
        with_hooks("client", &wave.replace("wave", name)).drops("cannot name an input hook");
    }
    with_hooks("client", &wave.replace("wave", "on_tick")).drops("is an engine hook");
}

/// MAN-14
#[test]
fn bindings_come_from_a_closed_set() {
    assert_eq!(Control::all().count(), (26 + 10 + 12 + 10 + 6) + (6 + 6 + 4) + 3);
    for text in [
        "key:z",
        "key:0",
        "key:f12",
        "key:alt-right",
        "pad:left-thumb",
        "pad:dpad-up",
        "mouse:middle",
    ] {
        assert_eq!(text.parse::<Control>().unwrap().to_string(), text);
    }
    for text in ["key:F", "key:f13", "key:shift", "key:", "f", "mouse:x1", "pad:a", "joy:north"] {
        let hook = format!("{{ name = 'wave', default-bindings = ['{text}'] }}");
        with_hooks("client", &hook).drops(&format!("`{text}` is not a control"));
    }
}

/// MAN-15, CFG-8
#[test]
fn input_hooks_are_numbered_among_tables_and_disabling_renumbers_nothing() {
    let hooks = "'on_tick', { name = 'wave', default-bindings = ['key:g'] }, { name = 'duck', default-bindings = [] }";
    let site = with_hooks("client", hooks)
        .with_config("[mods.\"kit:ctf\"]\ndisabled-hooks = ['wave', 'dukc']");
    let content = site.warns("no input hook `dukc` to disable; did you mean `duck`?");
    let inputs = &content.mods[0].client.as_ref().unwrap().inputs;
    let seen: Vec<_> =
        inputs.iter().map(|input| (input.index, &*input.name, input.disabled)).collect();
    assert_eq!(seen, [(0, "wave", true), (1, "duck", false)]);
    assert_eq!(inputs[0].bindings, ["key:g".parse().unwrap()]);
}

/// OUR-5
#[test]
fn a_mod_opts_in_to_having_its_entities_saved() {
    let catalog =
        Site::ctf("[roost]\nsave-entities = true").with_mod("kit:plain", "").load().catalog();
    assert_eq!(
        catalog.mods.iter().map(|info| info.saves_entities).collect::<Vec<_>>(),
        [true, false]
    );
    Site::ctf("[roost]\nsave_entities = true").drops("did you mean `save-entities`?");
}
