//! Patterns for transcript lines: `*` is any text, and `~1.5` any number within 0.1 of 1.5.

const TOLERANCE: f32 = 0.1;

/// Whether the whole of `text` matches.
pub(crate) fn matches(pattern: &str, text: &str) -> bool {
    let Some(special) = pattern.find(['*', '~']) else { return pattern == text };
    let Some(text) = text.strip_prefix(&pattern[..special]) else { return false };
    let rest = &pattern[special + 1..];
    if pattern[special..].starts_with('*') {
        let starts = (0..=text.len()).filter(|&start| text.is_char_boundary(start));
        return starts.into_iter().any(|start| matches(rest, &text[start..]));
    }
    match (number(rest), number(text)) {
        (Some((wanted, rest)), Some((found, text))) => {
            (wanted - found).abs() <= TOLERANCE && matches(rest, text)
        }
        _ => false,
    }
}

/// Whether some part of a line matches. `$` at the pattern's end is the line's end.
pub(crate) fn occurs(pattern: &str, line: &str) -> bool {
    let whole =
        pattern.strip_suffix('$').map_or(format!("*{pattern}*"), |pattern| format!("*{pattern}"));
    matches(&whole, line)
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
