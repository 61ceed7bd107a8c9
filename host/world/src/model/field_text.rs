//! The card as a text device.

use std::fmt;
use std::str::FromStr;

use crate::refusal::{excerpt, refusal};
use crate::{FieldAction, FieldState, FieldTarget, Offset, Refusal};

/// What `methods` lists.
pub const FIELD_METHODS: &[&str] = &[
    "scan",
    "capture",
    "move",
    "release",
    "get",
    "set",
    "pull",
    "set-power",
    "read",
    "write",
    "methods",
];

impl fmt::Display for FieldState {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (state, load) = match self {
            Self::Idle => return f.write_str("idle"),
            Self::Holding(load) => ("holding", load),
            Self::Moving(load) => ("moving", load),
        };
        let [forward, right, up] =
            [load.at.forward, load.at.right, load.at.up].map(|n| (n * 10.0).round() / 10.0 + 0.0);
        write!(f, "{state} {} {forward:.1} {right:.1} {up:.1}", load.name)
    }
}

impl FromStr for FieldAction {
    type Err = Refusal;

    fn from_str(line: &str) -> Result<Self, Refusal> {
        let words: Vec<_> = line.split_whitespace().take(5).map(str::to_lowercase).collect();
        let words: Vec<_> = words.iter().map(String::as_str).collect();
        let action = match words[..] {
            ["release"] => Some(Self::Release),
            ["capture", "self"] => Some(Self::Capture(FieldTarget::Robot)),
            ["capture", id] if let Ok(key) = id.parse() => {
                Some(Self::Capture(FieldTarget::Id(key)))
            }
            ["capture", ref numbers @ ..] => {
                offset(numbers).map(FieldTarget::Point).map(Self::Capture)
            }
            ["move", ref numbers @ ..] => offset(numbers).map(Self::Move),
            _ => None,
        };
        action.ok_or_else(|| {
            refusal!(
                BadValue,
                "the card does not understand `{}`; write `capture self`, `capture ID`, \
                 `capture F [R [U]]`, `move F [R [U]]` or `release`",
                excerpt(line.trim())
            )
        })
    }
}

fn offset(words: &[&str]) -> Option<Offset> {
    let number = |index: usize| words.get(index).map_or(Some(0.0), |word| word.parse().ok());
    (1..=3).contains(&words.len()).then_some(Offset {
        forward: number(0)?,
        right: number(1)?,
        up: number(2)?,
    })
}
