//! Shows the score on one player's screen, and the best players while they hold Tab.

use roost_sdk::audio::Bus;
use roost_sdk::prelude::*;

use crate::protocol::{Headline, StandingsQuery, TOP_PLAYERS};

mod protocol {
    roost_sdk::protocol!();
}

#[derive(Default)]
struct Display {
    headline: String,
    showing_standings: bool,
}

impl ClientMod for Display {
    fn init(&mut self) -> Result {
        Ok(signal::subscribe(Self::headline)?)
    }

    fn on_input(&mut self, _: &Context, _standings: u32, edge: InputEdge) -> Result {
        self.showing_standings = edge == InputEdge::Pressed;
        if !self.showing_standings {
            client::set_overlay(&self.headline);
            return Ok(());
        }
        client::set_overlay(&TOP_PLAYERS.ask(&StandingsQuery { count: 3 })?.text);
        Ok(())
    }
}

impl Display {
    fn headline(&mut self, _: &Context, _: SourceId, headline: Headline) -> Result {
        self.headline = headline.text;
        if !self.showing_standings {
            client::set_overlay(&self.headline);
        }
        if headline.news {
            audio::play("chime", Bus::Interface, 0.6)?;
        }
        Ok(())
    }
}

client_mod!(Display);
