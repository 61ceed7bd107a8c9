//! Welcomes each player, and remembers how often they have come.

use std::collections::BTreeMap;

use roost_sdk::prelude::*;

#[derive(Default, Serialize, Deserialize)]
struct Greeter {
    /// The host has forgotten a player's name by the time they leave.
    names: BTreeMap<SessionId, String>,
}

impl ServerMod for Greeter {
    fn on_join(&mut self, _: &Context, player: &Player) -> Result {
        let name = player.name();
        self.names.insert(player.session(), name.clone());
        info!("{name} is here, which makes {}", self.names.len());

        // Bots have no persona to remember them by.
        let Some(profile) = player.profile() else { return Ok(()) };
        let theirs = storage::profile(profile);
        let visits = theirs.get("visits")?.unwrap_or(0_u32) + 1;
        theirs.set("visits", &visits)?;
        Ok(player.message(text!("welcome", name = name, visits = visits))?)
    }

    fn on_leave(&mut self, _: &Context, player: &Player, _: LeaveReason) -> Result {
        if let Some(name) = self.names.remove(&player.session()) {
            info!("goodbye, {name}");
        }
        Ok(())
    }
}

server_mod!(Greeter);
