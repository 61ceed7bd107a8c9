//! Sheep, mice and a lion. They know the kennel's pets only by what those say.

use roost_sdk::pets::Behaviour::{Avoid, Eat, Follow, Hide, PlayDead, Sleep, Speak, Stay};
use roost_sdk::pets::{Pets, Species};
use roost_sdk::prelude::*;

#[derive(Default, Serialize, Deserialize)]
struct Wildlife {
    pets: Pets,
}

impl ServerMod for Wildlife {
    fn init(&mut self) -> Result {
        for x in [-24.0, -22.0, -20.0] {
            self.pets.spawn("sheep", vec3(x, 0.4, 33.0), 3.0)?;
            Entity::spawn("grass", vec3(x * 1.5 + 11.0, 0.2, 36.0), 0.0)?;
        }
        self.pets.spawn("mouse", vec3(18.0, 0.1, 33.0), 3.0)?;
        self.pets.spawn("lion", vec3(-36.0, 0.55, -16.0), 5.0)?;
        Ok(())
    }

    fn start(&mut self) -> Result {
        let sheep = Species::new("sheep", 0.0, 0.3).subtype("merino").cry("Baa!");
        let mouse = Species::new("mouse", 0.0, 0.2).subtype("field").cry("Squeak!");
        let species = [
            sheep.knows_only(&[Eat, Follow, Speak, Stay, Sleep]),
            mouse.knows_only(&[Eat, Avoid, Hide, PlayDead, Speak]),
            Species::new("lion", 0.9, 1.0).subtype("barbary").cry("ROAR!"),
        ];
        self.pets.start(|wildlife: &mut Self| &mut wildlife.pets, species)
    }
}

server_mod!(Wildlife);
