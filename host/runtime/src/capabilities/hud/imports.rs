//! `hud`: showing and hiding elements.

use roost_world::SessionId;

use super::board::{Content, Element};
use crate::bindings::wit::Error;
use crate::bindings::wit::hud::{self, Anchor};
use crate::capabilities::Guest;
use crate::capabilities::import::Import;
use crate::capabilities::refused::{Code, Refused};
use crate::capabilities::texts::{Text, check_count, check_word};
use crate::kernel::price;

/// Of one mod for one player, and as many again for all.
const ELEMENTS: usize = 16;
const ITEMS: usize = 32;
const NOTICE_MILLISECONDS: u32 = 60_000;

fn name_of(anchor: Anchor) -> &'static str {
    match anchor {
        Anchor::TopLeft => "top-left",
        Anchor::Top => "top",
        Anchor::TopRight => "top-right",
        Anchor::Left => "left",
        Anchor::Centre => "centre",
        Anchor::Right => "right",
        Anchor::BottomLeft => "bottom-left",
        Anchor::Bottom => "bottom",
        Anchor::BottomRight => "bottom-right",
    }
}

impl Content {
    fn texts(&self) -> impl Iterator<Item = &Text> {
        let (first, rest) = match self {
            Self::Text(text) | Self::Notice { text, .. } | Self::Bar { label: text, .. } => {
                (text, &[][..])
            }
            Self::List { title, items } => (title, &items[..]),
        };
        [first].into_iter().chain(rest)
    }
}

impl Import<'_> {
    fn element_content(&mut self, content: hud::Content) -> Result<Content, Refused> {
        Ok(match content {
            hud::Content::Text(text) => Content::Text(self.text(text)?),
            hud::Content::Bar(hud::Bar { label, value, max }) => {
                if !(max > 0.0 && max.is_finite()) || value.is_nan() {
                    return Err(
                        Code::Host.because("a bar needs a value, and a finite `max` above 0")
                    );
                }
                Content::Bar { label: self.text(label)?, value: value.clamp(0.0, max), max }
            }
            hud::Content::Listing(hud::Listing { title, items }) => {
                self.charge(price::each(items.len(), price::TEXT));
                check_count("items", items.len(), ITEMS)?;
                let items =
                    items.into_iter().map(|item| self.text(item)).collect::<Result<_, _>>()?;
                Content::List { title: self.text(title)?, items }
            }
            hud::Content::Notice(hud::Notice { text, milliseconds }) => {
                let ticks = self
                    .kernel()
                    .ticks_in(milliseconds.clamp(1, NOTICE_MILLISECONDS).into())
                    .div_ceil(1000);
                Content::Notice { text: self.text(text)?, until: self.kernel().now + ticks }
            }
        })
    }

    fn set_element(
        &mut self,
        player: Option<u64>,
        name: String,
        element: Option<Element>,
    ) -> Result<(), Refused> {
        self.charge(price::STORAGE / 2 + price::bytes(name.len()));
        self.check_in_charge()?;
        check_word("an element's name", &name)?;
        let audience = player.map(SessionId);
        if !audience.map_or(Ok(true), |player| self.is_present(player))? {
            return Ok(());
        }
        let (core, board) = (
            &mut self.game.core,
            self.game.capabilities.hud.boards.entry(self.module).or_default(),
        );
        let before = board.get(audience, &name);
        if before == element.as_ref() {
            return Ok(());
        } else if before.is_none() && board.count(audience) >= ELEMENTS {
            return Err(Code::Host.because(format!("a mod may show {ELEMENTS} elements to one player, and {ELEMENTS} to all; hide one first")));
        }
        for text in element.iter().flat_map(|element| element.content.texts()) {
            // Its length in one language stands for that in each.
            let text = core.render(text, audience.unwrap_or(SessionId(0)));
            match audience {
                Some(player) => core.send_to_player(self.module, player, &text)?,
                None => core.show_to_all(self.module, &text)?,
            }
        }
        board.set(core, audience, name.into(), element);
        Ok(())
    }
}

impl hud::Host for Guest {
    fn show(
        &mut self,
        player: Option<u64>,
        name: String,
        anchor: Anchor,
        content: hud::Content,
    ) -> Result<(), Error> {
        self.judge("hud.show", |import| {
            let element =
                Element { anchor: name_of(anchor), content: import.element_content(content)? };
            import.set_element(player, name, Some(element))
        })
    }

    fn hide(&mut self, player: Option<u64>, name: String) -> Result<(), Error> {
        self.judge("hud.hide", |import| import.set_element(player, name, None))
    }
}
