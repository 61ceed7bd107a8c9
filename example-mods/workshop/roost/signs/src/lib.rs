//! Signs. A label is the same for everyone, so a sign's words go to each reader's screen instead.

use roost_sdk::hud::{Anchor, Element};
use roost_sdk::prelude::*;

/// Each one's message, and where it stands.
const SIGNS: [(&str, Point); 4] = [
    ("sign-lift", Point::new(16.5, -6.0)),
    ("sign-squads", Point::new(15.0, 4.0)),
    ("sign-pitch", Point::new(-3.0, -15.5)),
    ("sign-gate", Point::new(-2.5, 18.5)),
];

#[derive(Default, Serialize, Deserialize)]
struct Signs {}

impl ServerMod for Signs {
    fn init(&mut self) -> Result {
        for (message, place) in SIGNS {
            let sign = Entity::spawn("sign", place.at_height(0.6), 0.0)?;
            sign.set_id(&format!("post/{message}"))?;
            sign.set_label(Label { offset: Vec3::Y, ..Label::from("?") })?;
            Entity::spawn("surroundings", place.at_height(0.6), 0.0)?.set_id(message)?;
        }
        Ok(())
    }

    fn on_interact(&mut self, _: &Context, player: &Player, sign: Target, _: Hit) -> Result {
        Ok(player.message(text!(sign.id().trim_start_matches("post/")))?)
    }

    fn on_contact(&mut self, _: &Context, near: Target, contact: &Contact) -> Result {
        let Object::Player(reader) = contact.other else { return Ok(()) };
        Ok(match contact.edge {
            Edge::Started => {
                hud::show(reader, near.id(), Element::text(text!(near.id())).at(Anchor::Top))
            }
            _ => hud::hide(reader, near.id()),
        }?)
    }
}

server_mod!(Signs);
