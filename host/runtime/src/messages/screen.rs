//! A player's language and the size of their screen.

use std::collections::VecDeque;

use super::{Language, Message};

#[derive(Default)]
pub(crate) struct Screen {
    /// The host's own, which stands in for one that only mods have.
    pub(crate) language: Language,
    /// What they chose, if they have.
    pub(crate) tag: Option<String>,
    /// `None` leaves wrapping, or paging, to the client.
    pub(crate) columns: Option<usize>,
    pub(crate) rows: Option<usize>,
    /// The rest of the last message that did not fit.
    unread: VecDeque<String>,
}

impl Screen {
    pub(crate) fn tag(&self) -> &str {
        self.tag.as_deref().unwrap_or("en")
    }

    /// The lines to show now. Each of `paragraphs` starts a line.
    pub(crate) fn show(&mut self, paragraphs: &[Message]) -> Vec<String> {
        let lines: Vec<_> = paragraphs.iter().flat_map(|paragraph| self.wrap(paragraph)).collect();
        if self.rows.is_none_or(|rows| lines.len() <= rows) {
            return lines;
        }
        self.unread = lines.into();
        self.more()
    }

    /// The next page, which is empty if there is none.
    pub(crate) fn more(&mut self) -> Vec<String> {
        let Some(rows) = self.rows.filter(|&rows| self.unread.len() > rows) else {
            return self.unread.drain(..).collect();
        };
        let mut page: Vec<_> = self.unread.drain(..rows - 1).collect();
        page.push(Message::new("more").render(self.language));
        page
    }

    fn wrap(&self, paragraph: &Message) -> Vec<String> {
        let text = paragraph.render(self.language);
        match self.columns {
            Some(columns) => textwrap::wrap(&text, columns).into_iter().map(Into::into).collect(),
            None => vec![text],
        }
    }
}
