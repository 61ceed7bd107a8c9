//! Bounds on a stranger's messages, so that neither reading nor rendering one can stall or crash the host.

use std::collections::BTreeMap;

use fluent_syntax::ast::{
    CallArguments, Expression, InlineExpression, Pattern, PatternElement, VariantKey,
};

const MESSAGE_BYTES: usize = 4096;
const BRACKETS: usize = 128;
/// Pieces of text, gaps and variants, with those of the messages and terms that it refers to.
const PARTS: usize = 256;
/// A piece of text counts as one more part for each so many bytes.
const BYTES_PER_PART: usize = 64;

/// A cause, and its fix.
pub(super) type Fault = (String, &'static str);

/// By whether it is a term's, its name, and its attribute's.
pub(super) type Patterns<'a> = BTreeMap<(bool, &'a str, Option<&'a str>), &'a Pattern<&'a str>>;

/// Where the first message that is too large to parse starts. The parser recurses at each bracket, and
/// cannot be inside one at a line that starts `name =`.
pub(super) fn find_oversized(source: &str) -> Option<(usize, Fault)> {
    let starts_a_message = |line: &str| {
        let rest =
            line.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | '_'));
        rest.len() < line.len() && rest.trim_start_matches(' ').starts_with('=')
    };
    let (mut offset, mut start, mut bytes, mut brackets) = (0, 0, 0, 0);
    for line in source.split_inclusive('\n') {
        if starts_a_message(line) {
            (start, bytes, brackets) = (offset, 0, 0);
        }
        offset += line.len();
        if !line.starts_with('#') {
            bytes += line.len();
            brackets += line.matches(['{', '(']).count();
        }
        if bytes > MESSAGE_BYTES || brackets > BRACKETS {
            let cause =
                format!("a message may have {MESSAGE_BYTES} bytes and {BRACKETS} brackets at most");
            return Some((start, (cause, "split it into several")));
        }
    }
    None
}

/// How many parts rendering a pattern can visit.
pub(super) fn count_parts(pattern: &Pattern<&str>, all: &Patterns<'_>) -> Result<usize, Fault> {
    let mut counter = Counter { all, parts: 0 };
    counter.pattern(pattern).map(|()| counter.parts)
}

struct Counter<'a> {
    all: &'a Patterns<'a>,
    parts: usize,
}

fn check_number(digits: &str, most: usize) -> Result<(), Fault> {
    match digits.len() > most {
        true => Err((format!("the number {digits} is too long"), "use a shorter one")),
        false => Ok(()),
    }
}

impl Counter<'_> {
    fn count(&mut self) -> Result<(), Fault> {
        self.parts += 1;
        match self.parts > PARTS {
            true => {
                Err((format!("it refers to itself, or has over {PARTS} parts"), "make it simpler"))
            }
            false => Ok(()),
        }
    }

    fn text(&mut self, text: &str) -> Result<(), Fault> {
        self.parts += text.len() / BYTES_PER_PART;
        self.count()
    }

    fn pattern(&mut self, pattern: &Pattern<&str>) -> Result<(), Fault> {
        pattern.elements.iter().try_for_each(|element| match element {
            PatternElement::TextElement { value } => self.text(value),
            PatternElement::Placeable { expression } => self.expression(expression),
        })
    }

    fn expression(&mut self, expression: &Expression<&str>) -> Result<(), Fault> {
        match expression {
            Expression::Inline(inline) => self.inline(inline),
            Expression::Select { selector, variants } => {
                self.inline(selector)?;
                variants.iter().try_for_each(|variant| {
                    if let VariantKey::NumberLiteral { value } = variant.key {
                        check_number(value, 15)?;
                    }
                    self.pattern(&variant.value)
                })
            }
        }
    }

    fn inline(&mut self, inline: &InlineExpression<&str>) -> Result<(), Fault> {
        self.count()?;
        let (is_term, id, attribute) = match inline {
            InlineExpression::StringLiteral { value } => return self.text(value),
            InlineExpression::VariableReference { .. } => return Ok(()),
            InlineExpression::NumberLiteral { value } => return check_number(value, 9),
            InlineExpression::Placeable { expression } => return self.expression(expression),
            // Its options are counts of digits.
            InlineExpression::FunctionReference { id, arguments } if id.name == "NUMBER" => {
                return self.arguments(arguments, 1);
            }
            InlineExpression::FunctionReference { id, .. } => {
                return Err((
                    format!("there is no function {}", id.name),
                    "the only one is NUMBER",
                ));
            }
            InlineExpression::MessageReference { id, attribute } => (false, id, attribute),
            InlineExpression::TermReference { id, attribute, arguments } => {
                arguments.iter().try_for_each(|arguments| self.arguments(arguments, 9))?;
                (true, id, attribute)
            }
        };
        let all = self.all;
        let found = all.get(&(is_term, id.name, attribute.as_ref().map(|it| it.name)));
        // A selector may ask for an attribute that only some languages give a term.
        found.map_or(Ok(()), |pattern| self.pattern(pattern))
    }

    fn arguments(&mut self, arguments: &CallArguments<&str>, digits: usize) -> Result<(), Fault> {
        // Fluent builds each of these whole, however much of it would be shown.
        if !matches!(arguments.positional[..], [] | [InlineExpression::VariableReference { .. }]) {
            return Err((
                "a call is given more than one variable".to_owned(),
                "write it as NUMBER($n)",
            ));
        }
        self.count()?;
        arguments.named.iter().try_for_each(|argument| match argument.value {
            InlineExpression::NumberLiteral { value } => {
                self.count().and(check_number(value, digits))
            }
            InlineExpression::StringLiteral { value } => self.text(value),
            _ => Err((
                format!("`{}` is given no plain value", argument.name.name),
                "write a number, or text in quotes",
            )),
        })
    }
}
