use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;

const MANIFEST: &str = "# Puerta de Íñigo\n[mod]\nversion = \"1.0.0\"\n[declares.client]\n\
    hooks = [\"on_tick\", { name = \"wave\", default-bindings = [\"key:g\"] }]\n\
    [[declares.archetype]]\nid = \"door\"\nshape = { kind = \"box\", size = [1, 2, 0.5] }\n";
const CONFIG: &str = "[session]\ntick_rate = 20\n[limits]\nmemory_mb = 64\n[mods.\"kit:ctf\".settings]\nsign = \"café\"\n";
const SCHEMA: &str = "// ¡Hola!\nmessage Hit {\n  option (ironlark.signal) = CLIENTS;\n}\n";

fn saved_as(save: impl Fn(&str) -> Vec<u8>) -> Site {
    let site = Site::new().beside("mod.toml", save(MANIFEST)).beside("ctf_client.wasm", "x");
    site.beside("protocol.proto", save(&protocol::schema(SCHEMA)))
        .with("config/server.toml", save(CONFIG))
}

#[test]
fn files_as_people_save_them_load_like_clean_ones() {
    let loaded = |save: fn(&str) -> Vec<u8>| {
        let site = saved_as(save);
        format!("{:?}", (site.clean(), site.load().config))
    };
    let clean = loaded(|text| text.into());
    assert_eq!(loaded(|text| text.replace('\n', "\r\n").into()), clean);
    assert_eq!(loaded(|text| format!("\u{feff}{text}").into()), clean);
    assert_eq!(loaded(|text| text.replace('\n', " \t\n\t").replace(" = ", "\t=\t").into()), clean);
    assert_eq!(loaded(|text| text.trim_end().into()), clean);
    assert_eq!(
        loaded(|text| format!("\u{feff}{text}")
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect()),
        clean
    );
}

#[test]
fn text_in_a_legacy_encoding_is_refused_at_its_line() {
    Site::new()
        .beside("mod.toml", b"[mod]\n# caf\xe9")
        .drops("mod.toml:2:6: this is not UTF-8 text; save the file as UTF-8");
}

#[test]
fn a_schema_whose_comment_would_hide_its_signals_is_refused() {
    let text = protocol::schema(SCHEMA).replace('\n', "\r");
    Site::ctf("").beside("protocol.proto", text).drops("save the file with LF or CRLF");
}

#[test]
fn a_pasted_character_that_only_looks_right_is_named() {
    Site::ctf("name\u{a0}= 'x'").drops("replace the special space U+00A0");
    Site::ctf("name = “x”").drops("replace the curly quote “");
    Site::ctf("").beside("protocol.proto", protocol::schema("message\u{a0}A {}")).drops("U+00A0");
}

#[test]
fn a_manifest_that_is_huge_deep_or_no_file_is_refused() {
    Site::ctf(&"#".repeat(1 << 20)).drops("it is too large");
    Site::ctf(&format!("a = {}", "[".repeat(100_000))).drops("not valid TOML");
    Site::ctf(&format!("{}a = 1", "a.".repeat(100_000))).drops("not valid TOML");
    Site::new().beside("mod.toml/inner", "").drops("it is not an ordinary file");
}

#[test]
fn a_mods_text_cannot_forge_a_line_of_the_log() {
    let content = Site::ctf("[declares]\nroles = [\"a\\nb\\u001b[2J\"]").load();
    assert_has(&content.problems[0].to_string(), "`a\\nb\\u{1b}[2J` is not a role");
}

proptest! {
    #![proptest_config(Config { cases: 300, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn no_damage_to_a_file_panics_the_loader(which in 0..6_usize, edits in prop::collection::vec((any::<prop::sample::Index>(), any::<u8>()), 1..4)) {
        let manifest = format!("{MANIFEST}[[declares.archetype]]\nid = 'a'\nscene = 'a.glb'\n[declares]\nsounds = ['a', 'b']");
        let site = saved_as(|text| text.into()).beside("mod.toml", manifest).beside("a.glb", scenes::glb());
        let site = site.beside("a.wav", sounds::wav(8000, 1, 8)).beside("b.ogg", include_bytes!("half-second.ogg"));
        site.clean();
        let path = site.path(CTF).join(["mod.toml", "protocol.proto", "a.glb", "a.wav", "b.ogg", "../../../config/server.toml"][which]);
        let mut bytes = fs::read(&path).unwrap();
        edits.iter().for_each(|(place, byte)| *place.get_mut(&mut bytes) = *byte);
        fs::write(path, bytes).unwrap();

        let problems = match Content::load(site.path(""), &Options::default()) {
            Ok(content) => content.problems.to_vec(),
            Err(error) => error.problems,
        };
        for problem in problems {
            prop_assert!(!problem.to_string().contains('\n') && !problem.fix().is_empty(), "{}", problem);
        }
    }
}
