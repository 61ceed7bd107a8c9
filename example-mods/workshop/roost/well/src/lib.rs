//! A well. It can heal players because the operator has put it among the health mod's `trusted`.

use roost_sdk::prelude::*;

use_service!("roost:std/health@0.1.0");

#[derive(Default, Serialize, Deserialize)]
struct Well {}

impl ServerMod for Well {
    fn init(&mut self) -> Result {
        let well = Entity::spawn("well", vec3(-6.0, 0.45, 9.0), 0.0)?;
        Ok(well.set_label(Label { offset: Vec3::Y, ..Label::from("Well · Pozo") })?)
    }

    fn on_interact(&mut self, _: &Context, player: &Player, _: Target, _: Hit) -> Result {
        Ok(match health::heal(health::Subject::Player(player.session().0), u32::MAX) {
            Ok(points) => player.message(text!("drank", points = points)),
            Err(why) => player.tell(&why.to_string()),
        }?)
    }
}

server_mod!(Well);
