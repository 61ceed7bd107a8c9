//! A chest. The inventory keeps its contents and shows its screen, so this mod needs no one's trust.

use roost_sdk::prelude::*;

use_service!("roost:std/inventory@0.1.0");

const SLOTS: u32 = 12;

#[derive(Default, Serialize, Deserialize)]
struct Locker {}

impl ServerMod for Locker {
    fn init(&mut self) -> Result {
        let chest = Entity::spawn("chest", vec3(5.0, 0.4, -13.0), 0.0)?;
        Ok(chest.set_label(Label { offset: Vec3::Y, ..Label::from("Chest · Cofre") })?)
    }

    fn on_interact(&mut self, _: &Context, player: &Player, chest: Target, _: Hit) -> Result {
        open(player, chest.entity()?.key()?).or_else(|why| Ok(player.tell(&why.to_string())?))
    }
}

fn open(player: &Player, chest: Key) -> Result {
    let name = player.account()?.to_string();
    inventory::make_container(&name, SLOTS)?;
    Ok(inventory::show(player.session().0, &format!("roost:locker/{name}"), chest.into())?)
}

server_mod!(Locker);
