use roost_host::content::Audience;

use super::*;

pub fn schema(body: &str) -> String {
    format!(
        "syntax = \"proto3\";\npackage mods.kit_ctf;\nimport \"ironlark/options.proto\";\n{body}"
    )
}

fn site(body: &str) -> Site {
    Site::ctf("").beside("protocol.proto", schema(body))
}

fn signal(name: &str) -> String {
    format!("message {name} {{ option (ironlark.signal) = SERVER_MODS; }}\n")
}

fn signal_names(site: &Site) -> Vec<String> {
    site.clean().signals.iter().map(|signal| signal.name.clone()).collect()
}

/// A descriptor set written by hand, so that the options' numbers are tested and not only their names.
fn descriptor_set(file: &str, options: &[(u32, u8)]) -> Vec<u8> {
    let field = |number: u8, bytes: &[u8]| [&[number << 3 | 2, bytes.len() as u8], bytes].concat();
    let option = |&(number, value): &(u32, u8)| {
        let tag = number << 3;
        [tag as u8 | 0x80, (tag >> 7) as u8 | 0x80, (tag >> 14) as u8, value]
    };
    let message =
        [field(1, b"Compiled"), field(7, &options.iter().flat_map(option).collect::<Vec<_>>())]
            .concat();
    field(1, &[field(1, file.as_bytes()), field(2, b"mods.kit_ctf"), field(4, &message)].concat())
}

/// PRO-1, PRO-3
#[test]
fn a_descriptor_set_is_read_without_its_source() {
    let compiled =
        |file, options| Site::ctf("").beside("protocol.pb", descriptor_set(file, options));
    let module = compiled("kit/ctf/protocol.proto", &[(50000, 2), (50001, 1), (50002, 0)]).clean();
    let found: Vec<_> =
        module.signals.iter().map(|it| (&*it.name, it.audience, it.keep_newest)).collect();
    assert_eq!(found, [("compiled", Audience::Clients, true)]);

    compiled("kit/ctf/protocol.proto", &[(50000, 2), (50002, 1)]).drops("ANY order");
    compiled("kit/ctf/protocol.proto", &[(50000, 9)]).drops("unknown audience");
    compiled("protocol.proto", &[]).drops("describes no file named kit/ctf/protocol.proto");
    site("").beside("protocol.pb", "not protobuf").drops("it is not a descriptor set");
    assert!(Site::ctf("").clean().signals.is_empty());
}

/// PRO-1, PRO-9
#[test]
fn a_descriptor_set_wins_with_a_warning_if_its_source_declares_otherwise() {
    let beside = |source: &str| {
        site(source).beside("protocol.pb", descriptor_set("kit/ctf/protocol.proto", &[(50000, 0)]))
    };
    let same = signal("Compiled");
    beside(&format!("// Reworded.\n{same} message Plain {{}}")).clean();
    for (source, expected) in [
        (same.clone() + &signal("Added"), "but lacks the SERVER_MODS signal `added`"),
        (same.replace("SERVER_MODS", "CLIENTS"), "but lacks the CLIENTS signal `compiled`"),
        (String::new(), "but still has the SERVER_MODS signal `compiled`"),
        (
            same.clone() + "service Server { rpc Ask(Compiled) returns (Compiled); }",
            "but lacks the request `ask`",
        ),
        (same.clone() + "?", "protocol.proto:5:1: protocol.pb is used unchecked"),
    ] {
        let content = beside(&source).warns(expected);
        assert_eq!(content.mods[0].signals[0].name, "compiled");
        assert_eq!(lines(&Content::from_bundle(content.bundle()).unwrap()), lines(&content));
    }
}

/// PRO-10
#[test]
fn importing_an_absent_mods_schema_says_what_to_install() {
    let importing = |place: &str| site(&format!("import '{place}/protocol.proto';"));
    importing("ada/lib").drops(
        "protocol.proto:4:1: it imports ada/lib/protocol.proto, and the mod ada:lib is not \
         installed; install it in workshop/ada/lib",
    );
    importing("ironlark/freeroam").drops("since the host's stand-in has no schema");
    importing("ada/lib").with_mod("ada:lib", "").drops("the mod ada:lib has no protocol.proto");
}

/// PRO-5
#[test]
fn a_flat_schema_may_have_any_number_of_dotted_names() {
    let empty = "(.google.protobuf.Empty)";
    let rpcs: String =
        (0..99).map(|n| format!("rpc Ask{n}{empty} returns {empty} {{}}\n")).collect();
    let body = format!("import 'google/protobuf/empty.proto'; service Server {{ {rpcs} }}");
    assert_eq!(site(&body).clean().requests.len(), 99);
}

/// PRO-1, PRO-4
#[test]
fn imports_resolve_from_google_the_workshop_and_the_mod_and_declare_nothing() {
    let foreign =
        |package: &str, name: &str| schema(&signal(name)).replace("mods.kit_ctf", package);
    let imports = "import 'google/protobuf/empty.proto'; import 'ada/lib/protocol.proto'; import 'parts/own.proto';";
    let site =
        site(&format!("{imports} message Outer {{ {} }} {}", signal("Nested"), signal("Mine")))
            .with("workshop/ada/lib/protocol.proto", foreign("mods.ada_lib", "Theirs"))
            .beside("parts/own.proto", foreign("parts", "Part"));
    assert_eq!(signal_names(&site), ["mine"]);
}

/// PRO-1, ID-5
#[test]
fn a_schema_that_does_not_compile_is_pointed_into() {
    site("message A { strin x = 1; }")
        .drops("workshop/kit/ctf/protocol.proto:4:13: name 'strin' is not defined");
    site("message A {").drops("protocol.proto:");
    site("import 'gone.proto';").drops("protocol.proto:4:1: import 'gone.proto' not found");
    site("import 'a.proto';")
        .beside("a.proto", "syntax = 'proto3';\n?")
        .drops("workshop/kit/ctf/a.proto:2:1");
    site("import '../x.proto';").with("x.proto", "").drops("protocol.proto:4:");
}

/// PRO-2
#[test]
fn the_package_matches_the_install_path() {
    let hyphens = Site::new().with_mod("a-b:c-d", "");
    let content = hyphens
        .with("workshop/a-b/c-d/protocol.proto", "syntax = 'proto3'; package mods.a_b_c_d;")
        .load();
    assert_eq!(ids(&content), ["a-b:c-d"]);
    let wrong = Site::ctf("").beside("protocol.proto", schema("").replace("kit_ctf", "kit_tag"));
    wrong.drops("protocol.proto:2:9: the package is `mods.kit_tag`, which does not match the mod's folder; write `package mods.kit_ctf;`");
    Site::ctf("")
        .beside("protocol.proto", "syntax = 'proto3';")
        .drops("write `package mods.kit_ctf;`");
}

/// PRO-3, PRO-4, PRO-8
#[test]
fn a_message_is_a_signal_when_it_has_the_option_whatever_its_payload() {
    let module = site(
        "message Plain { int32 x = 1; }
         message A { option (ironlark.signal) = SERVER_MODS; map<string, Plain> any = 1; }
         message B { option (ironlark.signal) = CLIENT_MODS; option (ironlark.transit.order) = IN_ORDER; }
         message C { option (ironlark.signal) = CLIENTS; option (ironlark.transit.keep) = NEWEST; }
         message D { option (ironlark.signal) = CLIENTS; option (ironlark.transit.keep) = KEEP_ALL; }",
    )
    .clean();
    let found: Vec<_> =
        module.signals.iter().map(|it| (&*it.name, it.audience, it.keep_newest)).collect();
    let (server, client, all) = (Audience::ServerMods, Audience::ClientMods, Audience::Clients);
    assert_eq!(
        found,
        [("a", server, false), ("b", client, false), ("c", all, true), ("d", all, false)]
    );
}

/// PRO-5
#[test]
fn a_request_is_an_rpc_of_the_server_service() {
    let service = |name: &str| {
        site(&format!("message In {{}}\nservice {name} {{ rpc OpenDoor(In) returns (In); }}"))
    };
    assert_eq!(service("Server").clean().requests, ["open-door"]);
    service("Client").drops("protocol.proto:5:9: `service Client` cannot be served");
    service("Doors").drops("put its rpcs in `service Server`");
}

/// PRO-6
#[test]
fn names_are_split_at_every_capital_and_never_clash() {
    assert_eq!(
        signal_names(&site(&["FlagTaken", "HPLow", "Wave2"].map(signal).concat())),
        ["flag-taken", "h-p-low", "wave2"]
    );
    site(&signal("flagTaken")).drops("`flagTaken` cannot name a signal or request");
    site(&signal("Flag_Taken")).drops("cannot name a signal or request");
    let clash =
        format!("{}message In {{}}\nservice Server {{ rpc Hit(In) returns (In); }}", signal("Hit"));
    site(&clash).drops("protocol.proto:6:22: `hit` is declared twice");
}

/// PRO-7
#[test]
fn any_order_and_newest_short_of_clients_drop_the_mod() {
    let with = |audience, option| {
        site(&format!("message A {{ option (ironlark.signal) = {audience}; option {option}; }}"))
    };
    with("CLIENTS", "(ironlark.transit.order) = ANY").drops("asks for ANY order");
    with("SERVER_MODS", "(ironlark.transit.keep) = NEWEST").drops("which is for CLIENTS signals");
    with("CLIENT_MODS", "(ironlark.transit.keep) = NEWEST").drops("which is for CLIENTS signals");
}

/// LIM-6
#[test]
fn a_signal_name_is_at_most_256_bytes() {
    let named = |length: usize| site(&signal(&format!("A{}", "a".repeat(length - 1))));
    assert_eq!(signal_names(&named(256))[0].len(), 256);
    named(257).drops("257 bytes long, and the limit is 256");
}

#[test]
fn no_nesting_overflows_the_stack() {
    let deep = 50_000;
    let option = "import 'google/protobuf/descriptor.proto'; message R { R r = 1; }
                  extend google.protobuf.FileOptions { R r = 60000; }";
    for body in [
        format!("{}{}", "message A {".repeat(deep), "}".repeat(deep)),
        format!("{option} option (r) = {{ {}{} }};", "r {".repeat(deep), "}".repeat(deep)),
        format!("{option} option (r) = {{ {}{} }};", "r < /* > */".repeat(deep), ">".repeat(deep)),
        format!("{option} option (r){} = {{}};", ".r".repeat(deep)),
    ] {
        site(&body).drops("nests more than 32 deep");
    }
    let link = |site: Site, n: usize| {
        site.beside(&format!("{n}.proto"), format!("import '{}.proto';", n + 1))
    };
    (0..200).fold(site("import '0.proto';"), link).drops("more than 128 files");
    site(&format!("// {0}\n/* {0} */ option java_package = \"\\\"{0}\";", "{.".repeat(99))).clean();
}
