//! The message for each way in which a player's line or action can fail.

use roost_world::{Failure, LineError, ParseError, UseMiss};

use super::Message;

pub(crate) fn failed(task: &dyn std::fmt::Display, why: &Failure) -> Message {
    let id = match why {
        Failure::Denied(reason) => {
            return Message::new("failed-denied").with("action", task).with("reason", reason);
        }
        Failure::Cannot(_) => "cannot",
        Failure::NoTarget => "no-target",
        Failure::TooFar => "too-far",
        Failure::Stuck => "stuck",
        Failure::InTheAir => "in-the-air",
        Failure::NotAnItem => "not-an-item",
        Failure::NotAMobile => "not-a-mobile",
        Failure::HandsFull => "hands-full",
        Failure::HandsEmpty => "hands-empty",
        Failure::TheirHandsFull => "their-hands-full",
        Failure::Carried => "carried",
        Failure::TargetHeld => "target-held",
        Failure::Use(UseMiss::NoBody) => "no-body",
        Failure::Use(UseMiss::Held) => "held",
        Failure::Use(UseMiss::TooSoon) => "too-soon",
        Failure::Use(UseMiss::InTheWay) => "in-the-way",
        Failure::Use(_) => "nothing-to-use",
        Failure::Unanswered => "unanswered",
        Failure::VerbGone => "verb-gone",
    };
    Message::new(format!("failed-{id}")).with("action", task)
}

/// `line` is what the player typed, cut short.
pub(crate) fn refused(line: &str, why: &LineError) -> Message {
    let message = match why {
        LineError::Parse(ParseError::Empty) => Message::new("empty-line"),
        LineError::Parse(ParseError::UnknownVerb { word, nearest: None }) => {
            Message::new("unknown-verb").with("word", word)
        }
        LineError::Parse(ParseError::UnknownVerb { word, nearest: Some(nearest) }) => {
            Message::new("mistyped-verb").with("word", word).with("nearest", nearest)
        }
        LineError::Parse(ParseError::Usage(verb)) => {
            Message::new("usage").with("usage", verb.usage())
        }
        LineError::Parse(ParseError::BadNumber { verb, word }) => {
            Message::new("bad-number").with("word", word).with("usage", verb.usage())
        }
        LineError::NoBody => Message::new("refused-no-body"),
        LineError::Held => Message::new("refused-held"),
        LineError::QueueFull(cap) => Message::new("refused-queue-full").with("cap", cap),
        LineError::TooFast(cap) => Message::new("refused-too-fast").with("cap", cap),
        LineError::OperatorsOnly => Message::new("refused-operators-only"),
        LineError::Refused(reason) => Message::new("refused-other").with("reason", reason),
    };
    message.with("action", line)
}
