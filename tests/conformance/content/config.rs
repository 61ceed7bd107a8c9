use roost_world::{Grant, GrantScope, GrantVerb, ModId};

use super::*;

fn site(config: &str) -> Site {
    Site::ctf("").with_mod("kit:other", "").with_config(config)
}

fn rule(to: &str, verbs: &str, over: &str) -> String {
    format!("[[grants.rule]]\nto = '{to}'\nverbs = [{verbs}]\nover = '{over}'\n")
}

/// CFG-1, CFG-6, LIF-6, PLR-4
#[test]
fn without_a_file_every_setting_has_its_default() {
    let config = Site::ctf("").load().config;
    assert_eq!(
        (config.personas, config.tick_rate, config.save_every_seconds, config.guests),
        (true, 64, 60, false)
    );
    assert_eq!(
        (config.limits.memory_mb, config.audio_enabled, config.gains["voice"]),
        (128, true, 1.0)
    );
}

/// CFG-1
#[test]
fn bad_syntax_or_an_unknown_key_stops_startup_with_its_line_and_the_nearest_key() {
    site("[session\n").stops("config/server.toml:1:9: this is not valid TOML");
    site("\n[sesion]")
        .stops("config/server.toml:2:2: unknown key `sesion`; did you mean `session`?");
    site("[session]\ntick-rate = 20").stops("did you mean `tick_rate`?");
    site("[session]\nmods = 'kit:ctf'").stops("write a list, in square brackets");
    site("[content]\nrot = 'x'").stops("did you mean `root`?");
    site("[grants]\nrules = []").stops("did you mean `rule`?");
    site("[audio]\nmuted = []").stops("did you mean `muted_mods`?");
    site("[mods.'kit:ctf']\ndisabled_hooks = []").stops("did you mean `disabled-hooks`?");
    site("[mods.ctf]").stops("`ctf` is not a mod id");
}

/// CFG-1
#[test]
fn a_named_file_is_read_instead_and_must_exist() {
    let site = site("session.tick_rate = 10").with("other.toml", "session.tick_rate = 20");
    let mut options = Options::default();
    options.config = Some(site.path("other.toml"));
    assert_eq!(Content::load(site.path(""), &options).unwrap().config.tick_rate, 20);
    options.config = Some(site.path("gone.toml"));
    assert_has(
        &Content::load(site.path(""), &options).unwrap_err().to_string(),
        "gone.toml: cannot open it",
    );
}

/// OUR-12, LIF-6
#[test]
fn the_session_takes_roosts_own_keys() {
    let keys = "[session]\npersonas = false\nsave_every_seconds = 0\nguests = true\nallowed_origins = ['https://a.test']";
    let config = site(keys).load().config;
    assert_eq!((config.personas, config.save_every_seconds, config.guests), (false, 0, true));
    assert_eq!(config.allowed_origins, ["https://a.test"]);
    site("session.tick_rate = 0").stops("0 is not a tick rate");
}

/// CFG-5, OUR-12, FLD-14
#[test]
fn a_rule_grants_exactly_its_verbs() {
    let rules = [
        rule("kit:ctf", "'read', 'remove'", "owner:*"),
        rule("kit:other", "'write'", "owner:kit:ctf"),
        rule("kit:ctf", "'hold'", "players"),
    ];
    let grant = |to, verb, over| Grant { to: ModId(to), verb, over };
    let expected = [
        grant(0, GrantVerb::Read, GrantScope::AnyOwner),
        grant(0, GrantVerb::Remove, GrantScope::AnyOwner),
        grant(1, GrantVerb::Write, GrantScope::Owner(ModId(0))),
        grant(0, GrantVerb::Hold, GrantScope::Players),
    ];
    assert_eq!(site(&rules.concat()).load().catalog().grants, expected);
}

/// CFG-5
#[test]
fn a_malformed_rule_stops_startup_and_one_for_an_absent_mod_only_warns() {
    site(&rule("ctf", "'read'", "owner:*")).stops("`ctf` is not a mod id");
    site(&rule("kit:ctf", "", "owner:*")).stops("this rule grants nothing");
    site(&rule("kit:ctf", "'wrote'", "owner:*")).stops("did you mean `write`?");
    site(&rule("kit:ctf", "'write'", "players")).stops("only `hold` can be granted over players");
    site("[[grants.rule]]\nto = 'kit:ctf'\nverbs = ['read']").stops("the key `over` is missing");
    for over in ["*", "kit:other", "owner:kit:*", "owner:kit"] {
        site(&rule("kit:ctf", "'read'", over)).stops("is nothing that a grant can cover");
    }
    for absent in
        [rule("kit:gone", "'read'", "owner:*"), rule("kit:ctf", "'read'", "owner:kit:gone")]
    {
        assert_eq!(site(&absent).warns("kit:gone is not running").catalog().grants, []);
    }
}

/// CFG-6, OUR-2
#[test]
fn a_limit_must_be_known_and_within_sense() {
    assert_eq!(site("limits.memory_mb = 2").load().config.limits.memory_mb, 2);
    site("limits.memory_mb = 1").stops("`memory_mb` cannot be 1");
    site("limits.memory_mb = 9223372036854775807").stops("`memory_mb` cannot be");
    site("limits.handles = -1").stops("`handles` cannot be -1");
    site("limits.handles = 'many'").stops("server.toml:1:18:");
    site("[limits]\nmemory = 64")
        .stops("server.toml:2:1: `memory` is not a limit; did you mean `memory_mb`?");
}

/// CFG-7
#[test]
fn audio_settings_are_accepted_without_speakers() {
    let muted =
        |content: &Content| content.mods.iter().map(|module| module.muted).collect::<Vec<_>>();
    let content = site(
        "[audio]\ndevice = 'hdmi'\nmuted_mods = ['kit:other']\ngain = { music = 2, voice = 0.0 }",
    )
    .load();
    assert_eq!(muted(&content), [false, true]);
    assert_eq!(["music", "voice", "effects"].map(|bus| content.config.gains[bus]), [2.0, 0.0, 1.0]);
    assert_eq!(muted(&site("audio.enabled = false").load()), [true, true]);
    let error = site("[audio.gain]\nmusic = 2.1\nvoice = -0.1\neffects = nan\nmusik = 1")
        .stops("2.1 is not a gain");
    assert_eq!(error.lines().count(), 4, "{error}");
}

/// THG-7, OUR-11, OUR-12
#[test]
fn each_mod_gets_its_own_settings_and_restrictions() {
    let text = "[mods.'kit:ctf']\nspawn-foreign = false\n\
                [mods.'kit:ctf'.settings]\nrounds = 3\nteams = [{ name = 'Ñu', bonus = 0.5 }]\nuntil = 2030-01-02";
    let content = site(text).load();
    assert_eq!(
        content.mods[0].settings,
        r#"{"rounds":3,"teams":[{"bonus":0.5,"name":"Ñu"}],"until":"2030-01-02"}"#
    );
    assert_eq!(content.mods[1].settings, "{}");
    assert_eq!(
        content.catalog().mods.iter().map(|info| info.may_spawn_foreign).collect::<Vec<_>>(),
        [false, true]
    );
    site("mods.'kit:ctf'.settings.odds = [nan]").stops("`odds` holds inf or nan");
    site("mods.'kit:ctg'.settings.a = 1")
        .warns("kit:ctg is not installed; did you mean `kit:ctf`?");
}
