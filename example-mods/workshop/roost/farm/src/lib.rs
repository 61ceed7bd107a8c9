//! Pigs that potter about their pen, and a puffball that explodes when a player touches it.
//!
//! Nothing here checks whether the puffball is held before it explodes: what a field holds starts
//! no contact, so a held puffball is safe to touch.

use std::collections::BTreeSet;

use roost_sdk::field::Hold;
use roost_sdk::prelude::*;

const PEN: Vec3 = vec3(-20.0, 0.5, 13.0);
const NEST: Vec3 = vec3(-20.0, 0.5, 22.0);
const BLAST_METRES: f32 = 3.0;

#[derive(Default, Serialize, Deserialize)]
struct Farm {
    /// The pigs of the pen. One that the operator spawns stands where it is put.
    pigs: Vec<Entity>,
    puffball: Option<Key>,
    held: BTreeSet<Key>,
}

impl ServerMod for Farm {
    fn init(&mut self) -> Result {
        for (name, x) in [("Truffle", -3.0), ("Barley", 0.0), ("Mabel", 3.0)] {
            let pig = Entity::spawn("pig", PEN + Vec3::X * x, x)?;
            pig.set_label(Label { offset: Vec3::Y * 0.9, ..name.into() })?;
            self.pigs.push(pig);
        }
        self.grow_puffball()
    }

    fn start(&mut self) -> Result {
        time::every(seconds(1.5), Self::send_a_pig_wandering)?;
        time::every(seconds(10.0), |farm: &mut Self, _| farm.grow_puffball())?;
        field::on_held(Self::note_hold);
        Ok(())
    }

    fn on_contact(&mut self, _: &Context, target: Target, contact: &Contact) -> Result {
        let Some(player) = contact.entering_player() else { return Ok(()) };
        let (puffball, body) = (target.entity()?, player.body()?);
        let (centre, position) = (puffball.position()?, body.position()?);
        puffball.despawn()?;
        info!("a puffball explodes on {}", player.name().unwrap_or_default());
        let away = (position - centre).with_y(0.0).normalize_or(Vec3::X);
        Ok(body.set_position(position + (away + Vec3::Y) * BLAST_METRES)?)
    }
}

impl Farm {
    fn grow_puffball(&mut self) -> Result {
        if self.puffball.and_then(Entity::by_key).is_none() {
            let puffball = Entity::spawn("puffball", NEST, 0.0)?;
            puffball.set_label("Do not touch · No tocar")?;
            self.puffball = Some(puffball.key()?);
        }
        Ok(())
    }

    fn send_a_pig_wandering(&mut self, _: &Context) -> Result {
        let Some(pig) = random::pick(&self.pigs) else { return Ok(()) };
        if !self.held.contains(&pig.key()?) {
            let spot = PEN + vec3(random::between(-5.0..5.0), 0.0, random::between(-4.0..4.0));
            pig.stop()?;
            pig.enqueue(Action::Go(spot.into()))?;
        }
        Ok(())
    }

    fn note_hold(&mut self, _: &Context, hold: &Hold) -> Result {
        if hold.held {
            self.held.insert(hold.thing);
            info!("a field has taken one of the animals");
        } else {
            self.held.remove(&hold.thing);
            info!("the field has let it go");
        }
        Ok(())
    }
}

server_mod!(Farm);
