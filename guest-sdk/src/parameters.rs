//! What follows a verb.

use std::ops::RangeInclusive;

use crate::Refusal;
use crate::bindings::ext::parameters::{self as wit, Kind};

/// One thing that a verb takes. Its name stands in the usage, in capitals.
#[derive(Clone, Debug)]
pub struct Parameter(wit::Parameter);

impl Parameter {
    fn new(name: &str, kind: Kind) -> Self {
        Self(wit::Parameter { name: name.to_owned(), kind, optional: false })
    }

    /// The name of someone who is here.
    pub fn player(name: &str) -> Self {
        Self::new(name, Kind::Player)
    }

    /// The name of an account, whose player may be away.
    pub fn account(name: &str) -> Self {
        Self::new(name, Kind::Account)
    }

    /// Any number in a range.
    pub fn number(name: &str, range: RangeInclusive<f64>) -> Self {
        Self::new(
            name,
            Kind::Number(wit::Range { min: *range.start(), max: *range.end(), whole: false }),
        )
    }

    /// A whole number in a range.
    pub fn whole(name: &str, range: RangeInclusive<i64>) -> Self {
        Self::new(
            name,
            Kind::Number(wit::Range {
                min: *range.start() as f64,
                max: *range.end() as f64,
                whole: true,
            }),
        )
    }

    /// One of up to 64 words, in any letter case.
    pub fn word(name: &str, words: impl IntoIterator<Item: Into<String>>) -> Self {
        Self::new(name, Kind::Word(words.into_iter().map(Into::into).collect()))
    }

    /// The rest of the line.
    pub fn rest(name: &str) -> Self {
        Self::new(name, Kind::Rest)
    }

    /// It may be left out, with all that follow it.
    pub fn optional(mut self) -> Self {
        self.0.optional = true;
        self
    }
}

/// Has the host check and complete what follows one of the mod's verbs, and answer mistakes with the
/// usage. Call it after adding the verb.
///
/// ```no_run
/// # use roost_sdk::prelude::*;
/// # use roost_sdk::verbs::Parameter;
/// # fn example(arguments: &str) -> Result {
/// verbs::declare("tip", [Parameter::player("name"), Parameter::whole("coins", 1..=100)])?;
/// // In the verb's handler:
/// let [name, coins] = verbs::split(arguments);
/// let coins: u32 = coins.parse()?;
/// # Ok(()) }
/// ```
pub fn declare(verb: &str, parameters: impl IntoIterator<Item = Parameter>) -> Result<(), Refusal> {
    Ok(wit::declare(verb, &Vec::from_iter(parameters.into_iter().map(|it| it.0)))?)
}

/// The arguments of a verb with `N` [declared](declare) parameters. One that was left out is empty.
pub fn split<const N: usize>(arguments: &str) -> [&str; N] {
    let mut words = arguments.splitn(N, ' ');
    std::array::from_fn(|_| words.next().unwrap_or_default())
}
