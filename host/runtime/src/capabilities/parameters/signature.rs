//! What one verb takes.

use roost_world::name_key;

use crate::bindings::wit::parameters::{Kind, Parameter};
use crate::capabilities::capability::Shown;
use crate::capabilities::refused::{Code, Refused};
use crate::capabilities::texts::{check_count, check_word};
use crate::capabilities::{Core, quoted};
use crate::messages::Message;

pub(in crate::capabilities) use crate::bindings::wit::parameters::Range;

const PARAMETERS: usize = 8;
const WORDS: usize = 64;
/// Beyond this, a float cannot hold every whole number.
const LARGEST: f64 = (1_u64 << 53) as f64 - 1.0;

impl Range {
    pub(in crate::capabilities) fn checked(self) -> Result<Self, Refused> {
        match -LARGEST <= self.min && self.min <= self.max && self.max <= LARGEST {
            true => Ok(self),
            false => Err(Code::Host.because(format!(
                "a range runs up from `min` to `max`, both within {LARGEST} of 0"
            ))),
        }
    }

    pub(in crate::capabilities) fn contains(self, number: f64) -> bool {
        (self.min..=self.max).contains(&number) && !(self.whole && number.fract() != 0.0)
    }

    /// The error says what it takes.
    pub(in crate::capabilities) fn parse(self, typed: &str) -> Result<f64, Message> {
        // `1.000` is one to some people and a thousand to others.
        let number = if self.whole {
            typed.parse::<i64>().ok().map(|it| it as f64)
        } else {
            typed.parse().ok()
        };
        number.filter(|&it| self.contains(it)).map(|it| it + 0.0).ok_or_else(|| {
            Message::new(if self.whole { "value-whole" } else { "value-number" })
                .with("min", self.min)
                .with("max", self.max)
        })
    }
}

pub(super) struct Signature(pub(super) Vec<Parameter>);

impl Signature {
    pub(super) fn new(parameters: Vec<Parameter>) -> Result<Self, Refused> {
        check_count("parameters", parameters.len(), PARAMETERS)?;
        for parameter in &parameters {
            check_word("a parameter's name", &parameter.name)?;
            match &parameter.kind {
                Kind::Number(range) => _ = range.checked()?,
                Kind::Word(words) => {
                    check_count("words", words.len(), WORDS)?;
                    words.iter().try_for_each(|word| check_word("a parameter's word", word))?;
                }
                Kind::Player | Kind::Account | Kind::Rest => {}
            }
        }
        let is_misplaced = |pair: &[Parameter]| {
            matches!(pair[0].kind, Kind::Rest) || pair[0].optional && !pair[1].optional
        };
        match parameters.windows(2).any(is_misplaced) {
            true => Err(Code::Host.because(
                "put optional parameters after the others, and the rest of the line last",
            )),
            false => Ok(Self(parameters)),
        }
    }

    pub(super) fn usage(&self, verb: &str) -> String {
        let written = self.0.iter().map(|parameter| {
            let name = match &parameter.kind {
                Kind::Word(words) if words.len() <= 4 => words.join("|"),
                _ => parameter.name.to_uppercase(),
            };
            if parameter.optional { format!(" [{name}]") } else { format!(" {name}") }
        });
        [verb.to_owned()].into_iter().chain(written).collect()
    }

    /// The arguments, properly spelt and one space apart. The error ends with the usage.
    pub(super) fn parse(&self, core: &Core, verb: &str, mut rest: &str) -> Result<String, Shown> {
        let mistake = |lines: &[Message]| {
            [lines, &[Message::new("usage").with("usage", self.usage(verb))]].concat()
        };
        let mut arguments = Vec::new();
        for Parameter { name, kind, optional } in &self.0 {
            let (typed, others) = rest
                .split_once(char::is_whitespace)
                .filter(|_| !matches!(kind, Kind::Rest))
                .unwrap_or((rest, ""));
            match (typed, optional) {
                ("", true) => break,
                ("", false) => {
                    return Err(mistake(&[
                        Message::new("value-missing").with("name", name.to_uppercase())
                    ]));
                }
                _ => rest = others.trim_start(),
            }
            let wrong = || {
                Message::new("value-wrong")
                    .with("typed", quoted(typed))
                    .with("name", name.to_uppercase())
            };
            arguments.push(spell(core, kind, typed).map_err(|hint| mistake(&[wrong(), hint]))?);
        }
        match rest {
            "" => Ok(arguments.join(" ")),
            extra => Err(mistake(&[Message::new("value-extra").with("typed", quoted(extra))])),
        }
    }
}

fn spell(core: &Core, kind: &Kind, typed: &str) -> Result<String, Message> {
    match kind {
        Kind::Rest => Ok(typed.to_owned()),
        Kind::Number(range) => range.parse(typed).map(|number| number.to_string()),
        Kind::Word(words) => {
            let found = words.iter().find(|word| name_key(word) == name_key(typed));
            found.cloned().ok_or_else(|| Message::new("value-word").with("words", words.join(", ")))
        }
        Kind::Player => {
            let found = core.world.session_named(typed).and_then(|it| core.participant(it));
            found.map(|who| who.name.to_string()).ok_or_else(|| Message::new("value-player"))
        }
        Kind::Account => {
            let found =
                core.accounts.get(core.accounts.id_for(typed)).filter(|it| it.seen.is_some());
            found.map(|account| account.name.clone()).ok_or_else(|| Message::new("value-account"))
        }
    }
}
