//! A cursor over the words of one line, which knows where it stopped making sense.

use std::ops::Range;
use std::str::FromStr;

/// Why a line cannot be parsed. `span` is in bytes of the line.
pub(crate) struct Mistake {
    pub span: Range<usize>,
    pub cause: String,
    pub fix: String,
}

pub(crate) struct Words<'a> {
    line: &'a str,
    /// The word that was taken last.
    taken: Range<usize>,
    /// How this kind of line is written, which is the fix for most mistakes.
    pub form: &'static str,
}

impl<'a> Words<'a> {
    pub fn new(line: &'a str) -> Self {
        Self { line: line.trim_end(), taken: 0..0, form: "" }
    }

    /// The rest of an [`Input::Console`](super::Input::Console) that starts with `keyword`.
    pub fn after_keyword(input: &'a super::Input, keyword: &str) -> Option<Self> {
        let super::Input::Console { line } = input else { return None };
        let mut words = Self::new(line);
        words.accept(keyword).then_some(words)
    }

    pub fn remaining(&self) -> &'a str {
        self.line[self.taken.end..].trim_start()
    }

    fn peek(&self) -> Option<&'a str> {
        self.remaining().split_whitespace().next()
    }

    fn advance(&mut self, text: &'a str) -> &'a str {
        let start = self.line.len() - self.remaining().len();
        self.taken = start..start + text.len();
        text
    }

    /// A mistake in the word that was taken last.
    pub fn mistake(&self, cause: String, fix: String) -> Mistake {
        Mistake { span: self.taken.clone(), cause, fix }
    }

    pub fn malformed(&self, cause: String) -> Mistake {
        self.mistake(cause, format!("write `{}`", self.form))
    }

    pub fn next(&mut self) -> Option<&'a str> {
        self.peek().map(|word| self.advance(word))
    }

    pub fn word(&mut self, what: &str) -> Result<String, Mistake> {
        self.next().map(str::to_owned).ok_or_else(|| self.malformed(format!("{what} is missing")))
    }

    /// Takes the next word if it is `keyword`.
    pub fn accept(&mut self, keyword: &str) -> bool {
        self.peek() == Some(keyword) && self.next().is_some()
    }

    pub fn require(&mut self, keyword: &str) -> Result<(), Mistake> {
        match self.word(&format!("`{keyword}`"))? {
            word if word == keyword => Ok(()),
            word => Err(self.malformed(format!("`{word}` stands where `{keyword}` belongs"))),
        }
    }

    pub fn whole_number<T: FromStr>(&mut self, what: &str) -> Result<T, Mistake> {
        let word = self.word(what)?;
        let parsed = word.replace('_', "").parse();
        parsed.map_err(|_| {
            self.malformed(format!("{what} is a whole number, and `{word}` is not one in range"))
        })
    }

    pub fn number(&mut self, what: &str) -> Result<f32, Mistake> {
        let word = self.word(what)?;
        let finite = word.parse().ok().filter(|number: &f32| number.is_finite());
        finite.ok_or_else(|| {
            self.malformed(format!("{what} is a number such as -1.5, and `{word}` is not"))
        })
    }

    pub fn position(&mut self) -> Result<[f32; 3], Mistake> {
        Ok([self.number("X")?, self.number("Y")?, self.number("Z")?])
    }

    /// The rest of the line, with its inner spacing kept.
    pub fn rest(&mut self) -> Option<String> {
        Some(self.remaining())
            .filter(|rest| !rest.is_empty())
            .map(|rest| self.advance(rest).to_owned())
    }

    pub fn text(&mut self, what: &str) -> Result<String, Mistake> {
        self.rest().ok_or_else(|| self.malformed(format!("{what} is missing")))
    }

    pub fn end(&mut self) -> Result<(), Mistake> {
        match self.rest() {
            None => Ok(()),
            Some(rest) if rest.starts_with('#') => Err(self.mistake(
                "a comment cannot follow a command".into(),
                "put it on a line of its own".into(),
            )),
            Some(rest) => Err(self.malformed(format!("`{rest}` is left over"))),
        }
    }
}
