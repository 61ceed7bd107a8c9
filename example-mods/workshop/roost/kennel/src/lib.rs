//! Dogs and cats, and the verb by which players call any pet, of this mod or another.

use std::collections::BTreeSet;

use roost_sdk::chat::Volume;
use roost_sdk::pets::{self, Behaviour, Kind, Message, Pets, Species};
use roost_sdk::prelude::*;

provide_service!(Kennel, "roost:kennel/calls@0.1.0");

#[derive(Default, Serialize, Deserialize)]
struct Kennel {
    pets: Pets,
    #[serde(default)]
    callers: BTreeSet<SessionId>,
}

impl ServerMod for Kennel {
    fn init(&mut self) -> Result {
        self.pets.spawn("dog", vec3(2.0, 0.3, 14.0), 4.0)?;
        self.pets.spawn("dog", vec3(6.0, 0.3, 16.0), 4.0)?;
        self.pets.spawn("cat", vec3(30.0, 0.2, -14.0), 4.0)?;
        // `pets.spawn` finds a saved pet again by itself. Other saved things must be looked for.
        if Entity::by_id("ball")?.is_none() {
            Entity::spawn("ball", vec3(4.0, 0.2, 9.0), 0.0)?.set_id("ball")?;
        }
        Ok(())
    }

    fn start(&mut self) -> Result {
        verbs::queued("call", "", Self::call)?;
        let dog = Species::new("dog", 0.3, 0.4).subtype("beagle").cry("Woof!").digs_up("bone");
        let cat = Species::new("cat", 0.2, 0.3).subtype("tabby").cry("Meow.");
        self.pets.start(|kennel: &mut Self| &mut kennel.pets, [dog, cat])
    }
}

impl Kennel {
    /// Says a command through the player's own body, so that pets know who gave it.
    fn call(&mut self, _: &Context, player: &Player, arguments: &str) -> Result {
        let body = player.body()?;
        let mut words = arguments.split_whitespace().peekable();
        let mut command = Message::new(Kind::Command);

        if let Some(name) = words.next_if(|word| Behaviour::named(word).is_none()) {
            let wanted = name.to_lowercase();
            let Some(pet) = body.sense(20.0)?.into_iter().find(|it| {
                it.name.to_lowercase() == wanted || it.archetype.ends_with(&format!("/{wanted}"))
            }) else {
                return player.decline(text!("no-such-pet", name = name));
            };
            command = command.with("pet", pet.key);
        }

        let action = words.next().unwrap_or("follow");
        let target = words.collect::<Vec<_>>().join(" ");
        let needs_target = Behaviour::named(action).is_some_and(Behaviour::needs_target);
        let means_me = target.eq_ignore_ascii_case("me") || (target.is_empty() && needs_target);
        command =
            command.with("action", action).with("target", if means_me { "mykey" } else { &target });
        if Behaviour::named(action) == Some(Behaviour::Follow) {
            command = command.with("offsetR", "<-5,0,0>");
        }
        if body.sense(20.0)?.iter().any(|it| it.archetype.starts_with("roost:kennel/") && it.mobile)
        {
            self.callers.retain(|caller| caller.name().is_some());
            self.callers.insert(player.session());
        }
        Ok(body.speak(pets::CHANNEL, Volume::Say, &command.to_string())?)
    }
}

impl calls::Provider for Kennel {
    fn has_called(&mut self, player: u64) -> Result<bool> {
        Ok(self.callers.contains(&SessionId(player)))
    }
}

server_mod!(Kennel);
