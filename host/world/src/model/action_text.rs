//! Actions as lines that a player types.

use std::fmt;

use glam::{Vec2, Vec3};

use crate::refusal::excerpt;
use crate::{Action, Frame, Target, Task, Verb, WORLD_EXTENT};

/// Two metres behind.
const USUAL_OFFSET: Vec3 = Vec3::new(0.0, 0.0, 2.0);

/// Why a line is not an action. Displays in English.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ParseError {
    #[error("the line is empty")]
    Empty,
    #[error("unknown verb `{word}`{}", nearest.as_ref().map_or(String::new(), |it| format!("; did you mean `{it}`?")))]
    UnknownVerb { word: String, nearest: Option<String> },
    #[error("usage: {}", .0.usage())]
    Usage(Verb),
    #[error("`{word}` is not a number within 100 km; usage: {}", verb.usage())]
    BadNumber { verb: Verb, word: String },
}

impl ParseError {
    pub(crate) fn unknown<'a>(word: &str, known: impl Iterator<Item = &'a str>) -> Self {
        let word = excerpt(word);
        let typed = word.to_lowercase();
        let scored = known.map(|name| (strsim::osa_distance(&typed, name), name));
        let nearest = scored.min().filter(|&(edits, name)| edits <= name.len().div_ceil(2));
        Self::UnknownVerb { word: word.into(), nearest: nearest.map(|(_, name)| name.into()) }
    }
}

/// A line's first word, and the rest.
pub(crate) fn split_verb(line: &str) -> Result<(&str, &str), ParseError> {
    let line = line.trim_start_matches('\u{feff}').trim();
    let (word, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
    if word.is_empty() { Err(ParseError::Empty) } else { Ok((word, rest.trim_start())) }
}

pub(super) fn numbers<const N: usize>(verb: Verb, words: &[&str]) -> Result<[f32; N], ParseError> {
    let number = |word: &&str| {
        let number = word.parse().ok().filter(|n: &f32| n.abs() <= WORLD_EXTENT);
        number.ok_or_else(|| ParseError::BadNumber { verb, word: excerpt(word).into() })
    };
    let numbers: Vec<f32> = words.iter().map(number).collect::<Result<_, _>>()?;
    numbers.try_into().map_err(|_| ParseError::Usage(verb))
}

pub(super) fn target(verb: Verb, words: &[&str]) -> Result<Target, ParseError> {
    match words {
        [] => Err(ParseError::Usage(verb)),
        // Without its hyphens a key could be someone's name.
        [word]
            if word.contains('-')
                && let Ok(key) = word.parse() =>
        {
            Ok(Target::Key(key))
        }
        _ => Ok(Target::Name(words.join(" "))),
    }
}

/// Reads `NAME [X Y Z [world]]`.
pub(super) fn follow(words: &[&str], usual: Vec3) -> Result<(Target, Vec3, Frame), ParseError> {
    let (frame, before_frame) = match words {
        [rest @ .., last] if last.eq_ignore_ascii_case("world") => (Frame::World, rest),
        _ => (Frame::Target, words),
    };
    let (name, offset, frame) = match before_frame.split_last_chunk::<3>() {
        Some((name, offset)) if offset.iter().all(|word| word.parse::<f32>().is_ok()) => {
            (name, numbers(Verb::Follow, offset)?.into(), frame)
        }
        _ => (words, usual, Frame::Target),
    };
    Ok((target(Verb::Follow, name)?, offset, frame))
}

fn ticks(word: &str, tick_rate: u32) -> Option<u32> {
    let Some(seconds) = word.strip_suffix(['s', 'S']) else { return word.parse().ok() };
    let ticks = (seconds.parse::<f64>().ok()? * f64::from(tick_rate)).round();
    (0.0..=f64::from(u32::MAX)).contains(&ticks).then_some(ticks as u32)
}

impl Action {
    /// Reads a line in any letter case and spacing. `tick_rate` is for `wait 2s`.
    pub fn parse(line: &str, tick_rate: u32) -> Result<Self, ParseError> {
        let (word, rest) = split_verb(line)?;
        let verb = Verb::named(word)
            .ok_or_else(|| ParseError::unknown(word, Verb::all().map(|verb| verb.name())))?;
        let words: Vec<&str> = rest.split_whitespace().collect();
        Ok(match (verb, &words[..]) {
            (Verb::Go, _) => Self::Go(Vec2::from(numbers(verb, &words)?)),
            (Verb::Face, _) => Self::Face(Vec2::from(numbers(verb, &words)?)),
            (Verb::Use, _) => Self::Use(Vec3::from(numbers(verb, &words)?)),
            (Verb::Follow, _) => {
                let (target, offset, frame) = follow(&words, USUAL_OFFSET)?;
                Self::Follow { target, offset, frame }
            }
            (Verb::Take, _) => Self::Take(target(verb, &words)?),
            (Verb::Give, _) => Self::Give(target(verb, &words)?),
            (Verb::Hit, _) => Self::Hit(target(verb, &words)?),
            (Verb::Jump, []) => Self::Jump,
            (Verb::Drop, []) => Self::Drop,
            (Verb::Say, [_, ..]) => Self::Say(rest.into()),
            (Verb::Emote, [_, ..]) => Self::Emote(rest.into()),
            (Verb::Wait, [word]) if let Some(ticks) = ticks(word, tick_rate) => Self::Wait(ticks),
            _ => return Err(ParseError::Usage(verb)),
        })
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Key(key) => key.fmt(f),
            Self::Name(name) => name.fmt(f),
        }
    }
}

impl fmt::Display for Action {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.verb().name())?;
        match self {
            Self::Go(at) | Self::Face(at) => write!(f, " {} {}", at.x, at.y),
            Self::Use(at) => write!(f, " {} {} {}", at.x, at.y, at.z),
            Self::Follow { target, offset, frame } => {
                let frame = if *frame == Frame::World { " world" } else { "" };
                write!(f, " {target} {} {} {}{frame}", offset.x, offset.y, offset.z)
            }
            Self::Say(text) | Self::Emote(text) => write!(f, " {text}"),
            Self::Take(target) | Self::Give(target) | Self::Hit(target) => write!(f, " {target}"),
            Self::Wait(ticks) => write!(f, " {ticks}"),
            Self::Jump | Self::Drop => Ok(()),
        }
    }
}

impl fmt::Display for Task {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Action(action) => action.fmt(f),
            Self::Step(_) => f.write_str("script step"),
            Self::Verb { name, arguments, .. } if arguments.is_empty() => name.fmt(f),
            Self::Verb { name, arguments, .. } => write!(f, "{name} {arguments}"),
        }
    }
}
