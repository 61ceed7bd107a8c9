//! Doors that sink into the ground when used, and a pad that throws players into the air.
//!
//! The mod may move its own door at any time. It may move a player only while it handles that
//! player's own use or touch, which is what the pad relies on.

use std::f32::consts::FRAC_PI_2;

use roost_sdk::prelude::*;

/// The hut's door, and the town's south gate.
const DOORS: [(Vec3, f32); 2] =
    [(vec3(-14.15, 1.2, -4.0), 0.0), (vec3(0.0, 1.2, 20.25), FRAC_PI_2)];
const DOOR_TRAVEL: Vec3 = vec3(0.0, 2.35, 0.0);
const OPEN_SECONDS: f32 = 3.0;
const LAUNCH_HEIGHT: f32 = 6.0;
/// A door's id says whether it is open. A change of id saves the door's position with it, so the two
/// agree after a crash.
const OPEN: &str = "door/open";
const SHUT: &str = "door/shut";

#[derive(Default, Serialize, Deserialize)]
struct Doors {}

impl ServerMod for Doors {
    fn init(&mut self) -> Result {
        // mod.toml has these saved, so after the first session they are here already.
        for (position, yaw) in DOORS.into_iter().skip(Entity::find("door")?.len()) {
            let door = Entity::spawn("door", position, yaw)?;
            mark(&door, SHUT)?;
            door.set_label(Label { offset: Vec3::Y * 1.8, ..Label::from("Door · Puerta") })?;
        }
        if Entity::by_id("pad")?.is_none() {
            let pad = Entity::spawn("launch-pad", vec3(-10.0, 0.1, 2.0), 0.0)?;
            pad.set_id("pad")?;
            pad.set_label("Launch pad · Trampolín")?;
        }
        Ok(())
    }

    fn start(&mut self) -> Result {
        Entity::find(OPEN)?.iter().try_for_each(shut_later)
    }

    fn on_interact(&mut self, _: &Context, player: &Player, target: Target, _: Hit) -> Result {
        if target.id().starts_with(OPEN) {
            return Ok(());
        }
        let door = target.entity()?;
        door.set_position(door.position()? - DOOR_TRAVEL)?;
        mark(&door, OPEN)?;
        info!("{} opens the door", player.name());
        shut_later(&door)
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

fn mark(door: &Entity, state: &str) -> Result {
    Ok(door.set_id(&format!("{state}/{}", door.key()?))?)
}

fn shut_later(door: &Entity) -> Result {
    let key = door.key()?;
    time::after(seconds(OPEN_SECONDS), move |_: &mut Doors, _| {
        let Some(door) = Entity::by_key(key) else { return Ok(()) };
        door.set_position(door.position()? + DOOR_TRAVEL)?;
        info!("the door shuts");
        mark(&door, SHUT)
    })?;
    Ok(())
}

server_mod!(Doors);
