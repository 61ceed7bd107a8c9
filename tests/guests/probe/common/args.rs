//! Reading a command's words, and writing its result.

use std::fmt::Debug;
use std::str::{FromStr, SplitWhitespace};

use crate::host::types::{Error, FieldValue, Quat, Rgba, Uuid, Vec3};

/// What a command prints: its value, or `error CODE MESSAGE`.
pub struct Refusal(pub String);
pub type Outcome = Result<String, Refusal>;

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        // Checked here so that every refusal in the suite is held to it.
        assert!(matches!(error.code, 1..=4 | 100) && error.data.is_empty(), "{error:?}");
        Self(format!("error {} {}", error.code, error.message))
    }
}

pub fn ok<T>(_: T) -> String {
    "ok".to_owned()
}

pub struct Args<'a>(SplitWhitespace<'a>);

impl<'a> Args<'a> {
    pub fn new(command: &'a str) -> Self {
        Self(command.split_whitespace())
    }

    pub fn more(&self) -> bool {
        self.0.clone().next().is_some()
    }

    pub fn word(&mut self) -> &'a str {
        self.0.next().expect("the command needs another word")
    }

    pub fn rest(&mut self) -> String {
        self.0.by_ref().collect::<Vec<_>>().join(" ")
    }

    pub fn all<T>(&mut self, mut read: impl FnMut(&mut Self) -> T) -> Vec<T> {
        std::iter::from_fn(|| self.more().then(|| read(self))).collect()
    }

    /// One word of text. `""` is empty, `ab^3` is `ababab`, and `%20` is a space.
    pub fn text(&mut self) -> String {
        let word = self.word().trim_matches('"');
        let (word, times) = word.split_once('^').unwrap_or((word, "1"));
        percent_encoding::percent_decode_str(word).decode_utf8_lossy().repeat(parse(times))
    }

    pub fn number<T: FromStr<Err: Debug>>(&mut self) -> T {
        parse(self.word())
    }

    pub fn optional<T: FromStr<Err: Debug>>(&mut self) -> Option<T> {
        self.more().then(|| self.number())
    }

    pub fn vec3(&mut self) -> Vec3 {
        Vec3 { x: self.number(), y: self.number(), z: self.number() }
    }

    pub fn quat(&mut self) -> Quat {
        Quat { x: self.number(), y: self.number(), z: self.number(), w: self.number() }
    }

    /// A kind and its value, such as `vec3 1 2 3`.
    pub fn value(&mut self) -> FieldValue {
        match self.word() {
            "number" => FieldValue::Number(self.number()),
            "boolean" => FieldValue::Boolean(self.number()),
            "text" => FieldValue::Text(self.text()),
            "vec3" => FieldValue::Vec3(self.vec3()),
            "quat" => FieldValue::Quat(self.quat()),
            "rgba" => {
                let Quat { x: r, y: g, z: b, w: a } = self.quat();
                FieldValue::Rgba(Rgba { r, g, b, a })
            }
            kind => panic!("`{kind}` is no kind of value"),
        }
    }

    /// A name for `resolve`, or `#7` for that number as it is.
    pub fn id(&mut self, resolve: impl FnOnce(&str) -> Result<u32, Error>) -> Result<u32, Error> {
        let name = self.text();
        name.strip_prefix('#').map_or_else(|| resolve(&name), |number| Ok(parse(number)))
    }
}

pub fn parse<T: FromStr<Err: Debug>>(word: &str) -> T {
    word.parse().unwrap_or_else(|error| panic!("`{word}`: {error:?}"))
}

pub fn parse_uuid(word: &str) -> Option<Uuid> {
    let bits =
        u128::from_str_radix(&word.replace('-', ""), 16).ok().filter(|_| word.len() == 36)?;
    Some(Uuid { high: (bits >> 64) as u64, low: bits as u64 })
}

pub fn uuid(Uuid { high, low }: Uuid) -> String {
    let hex = format!("{high:016x}{low:016x}");
    [&hex[..8], &hex[8..12], &hex[12..16], &hex[16..20], &hex[20..]].join("-")
}

/// To two decimals, without trailing zeros.
pub fn numbers(values: &[f32]) -> String {
    let short = |value: &f32| ((value * 100.0).round() / 100.0 + 0.0).to_string();
    values.iter().map(short).collect::<Vec<_>>().join(" ")
}

pub fn list(items: impl IntoIterator<Item = impl ToString>) -> String {
    format!("[{}]", items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", "))
}

pub fn or_none(value: Option<impl ToString>) -> String {
    value.map_or("none".to_owned(), |value| value.to_string())
}

/// A payload as text if it is short, or else its size.
pub fn bytes(payload: &[u8]) -> String {
    match payload.len() {
        0..=40 => String::from_utf8_lossy(payload).into_owned(),
        size => format!("{size} bytes"),
    }
}

/// The name of an enum's case, such as `OutOfRange`, as `outofrange`.
pub fn case(value: impl Debug) -> String {
    format!("{value:?}").rsplit("::").next().unwrap_or_default().to_lowercase()
}
