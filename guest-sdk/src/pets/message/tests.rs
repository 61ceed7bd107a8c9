use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

fn parse(text: &str) -> Message {
    text.parse().unwrap()
}

/// PET-1
#[test]
fn the_published_messages_parse() {
    let dog = parse(
        "introduction + fight|0.3 + flee|0.4 + type|dog + subtype|beagle + action|watching \
         + target|owner + offsetR| <-5,0,0> + group|6500",
    );
    assert_eq!(dog.kind(), Kind::Introduction);
    assert_eq!((dog.number("fight"), dog.group()), (Ok(Some(0.3)), Ok(Some(6500))));
    assert_eq!(dog.get("subtype"), Some("beagle"));

    let command = parse("command + action|follow + target|mykey + offsetR|<-5,0,0>");
    assert_eq!(command.vector("offsetR"), Ok(Some(Vec3::new(-5.0, 0.0, 0.0))));
    assert_eq!(parse("[ question + knowncommands|1 ]").kind(), Kind::Question);

    let answer = parse("[ answer + knowcommands|1 +  follow|\"\" + sit|\"\" ]");
    assert_eq!(
        Vec::from_iter(answer.pairs()),
        [("knowncommands", "1"), ("follow", ""), ("sit", "")]
    );
}

/// PET-1
#[test]
fn spaces_capitals_accents_and_unknown_keys_survive() {
    let message = parse("  COMMAND+ TARGET | Zoë Ñu \t+OFFSETA|< +1e+1 , 0,0 >+ Mood|a+b\r\n");
    assert_eq!(message.to_string(), "command + target|Zoë Ñu + offsetA|< +1e+1 , 0,0 > + mood|a+b");
    assert_eq!(message.place(), Ok(Some(Place::Absolute(Vec3::X * 10.0))));
}

/// PET-1
#[test]
fn a_bad_value_is_an_error_that_names_its_key() {
    let bad = [("fight", "lots"), ("flee", "NaN"), ("group", "1.5"), ("offsetR", "<1,2>")];
    for (key, value) in bad.into_iter().chain([("offsetA", "<1,2,inf>")]) {
        let error = format!("command + {key}|{value}").parse::<Message>().unwrap_err().to_string();
        assert!(error.starts_with(key) && error.contains(value), "{error}");
    }
}

/// PET-5
#[test]
fn offsets_turn_into_the_worlds_axes() {
    let place = |pair: &str| parse(&format!("command + {pair}")).place().unwrap().unwrap();
    let (behind, left, west, north) = (Vec3::Z, Vec3::NEG_X, Vec3::NEG_X, Vec3::NEG_Z);
    assert_eq!(place("offsetR|<-5,2,1>"), Place::Relative(behind * 5.0 + left * 2.0 + Vec3::Y));
    assert_eq!(place("offsetA|<-5,2,1>"), Place::Absolute(west * 5.0 + north * 2.0 + Vec3::Y));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(9000), cases: 2048, ..ProptestConfig::default() })]

    /// PET-1
    #[test]
    fn any_text_is_refused_or_means_the_same_when_written_again(
        text in r#"\[? ?(command|answer|\PC{0,4})([ +|<>,\]"1é]|fight|offsetR|\PC){0,24}"#,
    ) {
        if let Ok(message) = text.parse::<Message>() {
            prop_assert_eq!(message.to_string().parse(), Ok(message));
        }
    }

    /// PET-1, PET-5
    #[test]
    fn formatting_then_parsing_gives_the_message_back(
        kind in prop::sample::select(&Kind::ALL[..]),
        pairs in prop::collection::vec((r"x[ +|A-Zé]{0,6}", r#"([ +|\[\]"]|\PC){0,8}"#), 0..6),
        offset in prop::array::uniform3(-1e5_f32..1e5),
        relative: bool,
    ) {
        let place = if relative { Place::Relative } else { Place::Absolute }(offset.into());
        let start = Message::new(kind).with_place(place);
        let message = pairs.iter().fold(start, |message, (key, value)| message.with(key, value));
        let parsed = parse(&message.to_string());
        prop_assert_eq!(parsed.place(), Ok(Some(place)));
        prop_assert_eq!(parsed, message);
    }
}
