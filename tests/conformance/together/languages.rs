//! A mod's messages in each player's language.

use super::*;

const ENGLISH: &str = "\
-shop = The Anvil
hello = Hello, { $name }, from { -shop }.
coins = { $n ->
    [one] One coin.
   *[other] { $n } coins.
  }
only-english = Only in English.
help-do = does a thing
";

fn polyglot() -> Mod {
    agent("a")
        .file("locales/en.ftl", ENGLISH)
        .file(
            "locales/es.ftl",
            "hello = Hola, { $name }.\ncoins = { $n } monedas.\nhelp-do = hace algo\n",
        )
        .file("locales/es-MX.ftl", "hello = Quiubo, { $name }.\n")
        .file(
            "locales/pl.ftl",
            "coins = { $n ->\n [one] moneta\n [few] monety\n *[many] monet\n }\n",
        )
}

/// TXT-1
#[test]
fn each_player_gets_their_language_then_its_base_then_english_then_the_name() {
    Stage::of([polyglot(), agent("b")]).play(
        "
        join ada
        join bea
        join cez
        as bea language es_MX
        as cez language PL
        as ada language fr
        see to:bea Idioma: español
        see to:cez Language: pl, where a mod has it.
        see to:ada There is no language `fr`. Choose en, es, es-mx or pl.
        a: message ada { @hello name=ada }; message ada { @coins n=1 }; message ada { @coins n=2 }
        see to:ada Hello, ada, from The Anvil.
        then to:ada One coin.
        then to:ada 2 coins.
        a: message bea { @hello name=bea }; message bea { @coins n=3 }; message bea { @only-english }; message bea { @nothing }
        see to:bea Quiubo, bea.
        then to:bea 3 monedas.
        then to:bea Only in English.
        then to:bea nothing
        b: message cez { @t:a/coins n=22 }; message cez { @t:a/coins n=25 }
        see to:cez monety
        count 2 to:cez monet
        as bea help t:a/do
        see to:bea do - hace algo
        ",
    );
}

/// TXT-1, RLD-1
#[test]
fn the_operator_overrides_a_message_and_a_reload_keeps_that() {
    let stage = Stage::of([polyglot()]).config(
        "[mods.'t:a'.messages.en]\n-shop = 'The Forge'\nonly-english = \"Two\\nlines, { $n }\"\nhelo = 'x'\n[mods.'t:a'.messages.de]\nhello = 'Hallo'",
    );
    let stage = stage.troubled();
    let mut game = stage.play(
        "
        see it has no message `helo`; did you mean `hello`?
        join ada
        a: message ada { @only-english n=2 }; show ada greeting { @hello name=ada }
        see to:ada Two*lines, 2
        see shows greeting: Hello, ada, from The Forge.
        ",
    );
    stage.write("workshop/t/a/locales/en.ftl", ENGLISH.replace("Hello", "Welcome"));
    game.play("reload a\nwait 2\nsee shows greeting: Welcome, ada, from The Forge.\nas ada language de\nsee shows greeting: Hallo");
}

/// TXT-2
#[test]
fn arguments_stay_text_and_no_number_upsets_the_plural_rules() {
    let mut game = Stage::of([polyglot()]).play("join ada\na: message ada { @hello name={-shop}{$name} }\nsee to:ada Hello, {-shop}{$name}, from");
    for (number, shown) in [
        ("1e30", "1000000000000000000000000000000"),
        ("NaN", "NaN"),
        ("-inf", "-inf"),
        ("1e-30", "0"),
        ("0.30000000000000004", "0.3"),
    ] {
        game.play(&format!("a: message ada {{ @coins n={number} }}\nsee to:ada {shown} coins."));
    }
}

/// TXT-2
#[test]
fn a_bad_message_is_reported_with_its_line_and_costs_no_other() {
    let laughs: String = (1..9)
        .map(|it| format!("-l{it} = {}\n", format!("{{ -l{} }}", it - 1).repeat(9)))
        .collect();
    let cases = [
        ("broken = { $name\n", ":3:1: this message is left out"),
        ("broken = { broken }\n", ":2:1: `broken` is left out: it refers to itself"),
        (&format!("broken = {{ -l8 }}\n-l0 = ha\n{laughs}"), ":2:1: `broken` is left out"),
        (
            "broken = { NUMBER($n, minimumFractionDigits: 999999999) }\n",
            ":2:1: *the number 999999999 is too long",
        ),
        ("broken = { DATETIME($n) }\n", ":2:1: *there is no function DATETIME"),
        ("broken = { NUMBER(first, first) }\n", ":2:1: *a call is given more than one variable"),
        (
            &format!("broken = {}\n-long = {}\n", "{ -long }".repeat(9), "x".repeat(2000)),
            ":2:1: *over 256 parts",
        ),
        ("first = Fine.\n", ":2:1: `first` is written twice"),
    ];
    for (lines, warning) in cases {
        let module =
            agent("a").file("locales/en.ftl", format!("first = Fine.\n{lines}last = Too.\n"));
        Stage::of([module]).troubled().play(&format!(
            "see t/a/locales/en.ftl{warning}\njoin ada\na: message ada {{ @first }}; message ada {{ @last }}; message ada {{ @broken n=1 }}\nsee to:ada Fine.\nthen to:ada Too.\nthen to:ada broken"
        ));
    }
    for rest in ["{\n".repeat(100_000), format!("x{}\n y", " ".repeat(100_000))] {
        let huge = agent("a").file("locales/en.ftl", format!("huge = {rest}"));
        Stage::of([huge])
            .troubled()
            .play("see en.ftl:1:1: a message may have 4096 bytes and 128 brackets");
    }
}

/// TXT-2
#[test]
fn a_file_reads_alike_however_it_was_saved_and_a_misplaced_one_is_named() {
    let text = "hello = Adiós\n  y gracias\n";
    let utf16: Vec<u8> =
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (name, bytes) in
        [("EN.FTL", format!("\u{feff}{}", text.replace('\n', "\r\n")).into()), ("en.ftl", utf16)]
    {
        Stage::of([agent("a").file(&format!("locales/{name}"), bytes)])
            .play("join ada\na: show ada x { @hello }\nsee shows x: Adiós y gracias");
    }
    let strays = agent("a")
        .file("locales/en.ftl.txt", text)
        .file("locales/spanish.ftl", text)
        .file("locales/fr/main.ftl", text)
        .file("locales/de.ftl", *b"a = \xe4");
    Stage::of([strays])
        .troubled()
        .play("count 3 this is not read\nsee de.ftl:1:5: this is not UTF-8");
}

/// TXT-2
#[test]
fn the_messages_that_each_language_lacks_are_listed() {
    let content = Stage::of([polyglot()]).content();
    let gaps = [
        ("es", vec!["only-english"]),
        ("es-mx", vec!["only-english"]),
        ("pl", vec!["hello", "help-do", "only-english"]),
    ];
    assert_eq!(content.mods[0].locales.gaps(), gaps);
}
