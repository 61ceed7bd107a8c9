//! A portal: whoever walks into it goes to the zone that the setting `to` names.

use roost_sdk::prelude::*;

const PLACE: Vec3 = vec3(8.0, 1.3, 4.0);

#[derive(Default, Serialize, Deserialize)]
struct Portal {
    to: String,
    /// Each with the tick until which the portal ignores them.
    newcomers: Vec<(SessionId, u64)>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Settings {
    to: String,
}

impl ServerMod for Portal {
    fn init(&mut self) -> Result {
        self.to = settings::get::<Settings>()?.to;
        if zones::here() != "local" && !self.to.is_empty() {
            let portal = Entity::spawn("portal", PLACE, 0.0)?;
            portal.set_label(Label {
                offset: Vec3::Y * 1.8,
                ..Label::from(format!("→ {}", self.to))
            })?;
        }
        Ok(())
    }

    /// One who comes back stands where they left, which is in the portal.
    fn on_join(&mut self, _: &Context, player: &Player) -> Result {
        self.newcomers.retain(|&(_, until)| until > time::now());
        self.newcomers.push((player.session(), time::now() + seconds(0.25).0));
        Ok(())
    }

    fn on_contact(&mut self, _: &Context, _: Target, contact: &Contact) -> Result {
        let Some(player) = contact.entering_player() else { return Ok(()) };
        let is_new = self.newcomers.iter().any(|&(it, until)| it == player && until > time::now());
        // It fails too for one who has left meanwhile, and they cannot be told.
        if !is_new && zones::transfer(player, &self.to).is_err() && player.name().is_some() {
            player.message(text!("closed", zone = &self.to))?;
        }
        Ok(())
    }
}

server_mod!(Portal);
