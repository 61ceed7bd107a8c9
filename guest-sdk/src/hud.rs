//! Named elements on players' screens. Only changes are sent, so show one as often as is convenient.
//!
//! ```no_run
//! # use roost_sdk::prelude::*;
//! use roost_sdk::hud::{Anchor, Element};
//! # fn update(player: &Player) -> Result {
//! hud::show(player.session(), "mana", Element::bar("Mana", 7.0, 10.0).at(Anchor::Bottom))?;
//! # Ok(()) }
//! ```

use std::time::Duration;

use crate::bindings::ext::hud as wit;
use crate::texts::Text;
use crate::{Refusal, SessionId};

/// A part of the screen. Elements that share one are stacked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Anchor {
    TopLeft,
    Top,
    TopRight,
    Left,
    Centre,
    Right,
    BottomLeft,
    Bottom,
    BottomRight,
}

/// Something to [`show`]. It is at the top, unless [`at`](Self::at) says otherwise.
#[derive(Clone, Debug)]
pub struct Element(wit::Anchor, wit::Content);

impl Element {
    /// One line.
    pub fn text(text: impl Into<Text>) -> Self {
        Self(wit::Anchor::Top, wit::Content::Text(text.into().0))
    }

    /// A bar that is full at `max`.
    pub fn bar(label: impl Into<Text>, value: f64, max: f64) -> Self {
        Self(wit::Anchor::Top, wit::Content::Bar(wit::Bar { label: label.into().0, value, max }))
    }

    /// Up to 32 lines under a title.
    pub fn list(title: impl Into<Text>, items: impl IntoIterator<Item: Into<Text>>) -> Self {
        let items = items.into_iter().map(|item| item.into().0).collect();
        Self(wit::Anchor::Top, wit::Content::Listing(wit::Listing { title: title.into().0, items }))
    }

    /// A line that goes by itself, after a minute at most.
    pub fn notice(text: impl Into<Text>, lasts: Duration) -> Self {
        let milliseconds = lasts.as_millis().try_into().unwrap_or(u32::MAX);
        Self(
            wit::Anchor::Top,
            wit::Content::Notice(wit::Notice { text: text.into().0, milliseconds }),
        )
    }

    /// Puts it in another part of the screen.
    pub fn at(self, anchor: Anchor) -> Self {
        let anchor = match anchor {
            Anchor::TopLeft => wit::Anchor::TopLeft,
            Anchor::Top => wit::Anchor::Top,
            Anchor::TopRight => wit::Anchor::TopRight,
            Anchor::Left => wit::Anchor::Left,
            Anchor::Centre => wit::Anchor::Centre,
            Anchor::Right => wit::Anchor::Right,
            Anchor::BottomLeft => wit::Anchor::BottomLeft,
            Anchor::Bottom => wit::Anchor::Bottom,
            Anchor::BottomRight => wit::Anchor::BottomRight,
        };
        Self(anchor, self.1)
    }
}

/// Shows one player an element, in place of any of that name. An `Err` does not undo this.
pub fn show(player: SessionId, name: &str, element: Element) -> Result<(), Refusal> {
    Ok(wit::show(Some(player.0), name, element.0, &element.1)?)
}

/// Shows an element to all who are here or come later, but for those who have their own of that name.
pub fn show_to_all(name: &str, element: Element) -> Result<(), Refusal> {
    Ok(wit::show(None, name, element.0, &element.1)?)
}

/// Removes what [`show`] showed.
pub fn hide(player: SessionId, name: &str) -> Result<(), Refusal> {
    Ok(wit::hide(Some(player.0), name)?)
}

/// Removes what [`show_to_all`] showed.
pub fn hide_from_all(name: &str) -> Result<(), Refusal> {
    Ok(wit::hide(None, name)?)
}
