//! A door that sinks into the ground when used, and a pad that throws players into the air.
//!
//! The mod may move its own door at any time. It may move a player only while it handles that
//! player's own use or touch, which is what the pad relies on.

use std::collections::BTreeMap;

use roost_sdk::prelude::*;

const DOOR_TRAVEL: f32 = 2.35;
const OPEN_SECONDS: f32 = 3.0;
const LAUNCH_HEIGHT: f32 = 6.0;

#[derive(Default, Serialize, Deserialize)]
struct Doors {
    /// Where each open door stands when it is shut.
    open: BTreeMap<Key, Vec3>,
}

impl ServerMod for Doors {
    fn init(&mut self) -> Result {
        // mod.toml has these saved, so after the first session they are here already.
        if Entity::by_id("pad")?.is_none() {
            let door = Entity::spawn("door", vec3(-14.15, 1.2, -4.0), 0.0)?;
            door.set_id("door")?;
            door.set_label(Label { offset: Vec3::Y * 1.8, ..Label::from("Door: use me") })?;
            let pad = Entity::spawn("launch-pad", vec3(-10.0, 0.1, 2.0), 0.0)?;
            pad.set_id("pad")?;
            pad.set_label("Launch pad")?;
        }
        // A door that was open at the last save is shut again.
        self.open = storage::shared().get("open")?.unwrap_or_default();
        Ok(())
    }

    fn start(&mut self) -> Result {
        self.open.keys().try_for_each(|&door| shut_later(door))
    }

    fn on_interact(&mut self, _: &Context, player: &Player, target: Target, _: Hit) -> Result {
        let door = target.entity()?;
        let (key, shut_at) = (door.key()?, door.position()?);
        if self.open.contains_key(&key) {
            return Ok(());
        }
        door.set_position(shut_at - Vec3::Y * DOOR_TRAVEL)?;
        self.open.insert(key, shut_at);
        storage::shared().set("open", &self.open)?;
        info!("{} opens the door", player.name());
        shut_later(key)
    }

    fn on_contact(&mut self, _: &Context, pad: Target, contact: &Contact) -> Result {
        let Some(player) = contact.entering_player() else { return Ok(()) };
        // Up, and far enough forward not to land on the pad again.
        let (pad, body) = (pad.entity()?.pose()?, player.body()?);
        body.set_position(pad.position + Vec3::Y * LAUNCH_HEIGHT + pad.forward() * 3.0)?;
        body.stop()?;
        info!("{} is launched", player.name().unwrap_or_default());
        Ok(())
    }
}

fn shut_later(key: Key) -> Result {
    time::after(seconds(OPEN_SECONDS), move |doors: &mut Doors, _| {
        if let Some((door, shut_at)) = Entity::by_key(key).zip(doors.open.remove(&key)) {
            door.set_position(shut_at)?;
            info!("the door shuts");
        }
        storage::shared().set("open", &doors.open)
    })?;
    Ok(())
}

server_mod!(Doors);
