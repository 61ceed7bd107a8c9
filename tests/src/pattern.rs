//! Patterns for transcript lines: `*` is any text, and `~1.5` any number within 0.1 of 1.5.

const TOLERANCE: f32 = 0.1;

/// Whether the whole of `text` matches.
pub(crate) fn matches(pattern: &str, text: &str) -> bool {
    starts(pattern, text, true)
}

/// Whether some part of a line matches. `$` at the pattern's end is the line's end.
pub(crate) fn occurs(pattern: &str, line: &str) -> bool {
    let anchored = pattern.strip_suffix('$');
    search(anchored.unwrap_or(pattern), line, anchored.is_some())
}

/// Whether a match starts anywhere in `text`.
fn search(pattern: &str, text: &str, to_end: bool) -> bool {
    let (literal, _) = split(pattern);
    text.contains(literal)
        && text
            .match_indices(literal.get(..1).unwrap_or(""))
            .any(|(at, _)| starts(pattern, &text[at..], to_end))
}

fn starts(pattern: &str, text: &str, to_end: bool) -> bool {
    let (literal, rest) = split(pattern);
    let Some(text) = text.strip_prefix(literal) else { return false };
    match rest.split_at_checked(1) {
        None => text.is_empty() || !to_end,
        Some(("*", rest)) => search(rest, text, to_end),
        Some((_, rest)) => {
            number(rest).zip(number(text)).is_some_and(|((wanted, rest), (found, text))| {
                (wanted - found).abs() <= TOLERANCE && starts(rest, text, to_end)
            })
        }
    }
}

/// The literal text that a pattern starts with, and the rest.
fn split(pattern: &str) -> (&str, &str) {
    let special = pattern.find('*').into_iter().chain(pattern.find('~')).min();
    pattern.split_at(special.unwrap_or(pattern.len()))
}

fn number(text: &str) -> Option<(f32, &str)> {
    let end =
        text.find(|c: char| !c.is_ascii_digit() && c != '-' && c != '.').unwrap_or(text.len());
    Some((text[..end].parse().ok()?, &text[end..]))
}

#[test]
fn patterns_match_only_what_they_describe() {
    assert!(matches("error 100 *far*", "error 100 it is too far"));
    assert!(matches("[a ~0.9]", "[a 0.95]") && !matches("[a ~0.9]", "[a 1.1]"));
    assert!(!matches("ok", "ok; error") && !matches("~1", "none"));
    assert!(occurs("a = 1$", "3 t:a = 1") && !occurs("a = 1$", "3 t:a = 12"));
}
