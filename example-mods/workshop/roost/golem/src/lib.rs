//! A robot that flies a circuit. A field has no range limit when it holds its own computer.

use std::collections::BTreeMap;

use roost_sdk::field::Aim;
use roost_sdk::prelude::*;

/// Each corner of the circuit, from where the golem first stood. It lands at the end of a lap.
const CIRCUIT: [Vec3; 6] = [
    vec3(0.0, 5.0, 0.0),
    vec3(8.0, 5.0, 0.0),
    vec3(8.0, 5.0, 8.0),
    vec3(0.0, 5.0, 8.0),
    vec3(0.0, 5.0, 0.0),
    vec3(0.0, 0.1, 0.0),
];

#[derive(Default, Serialize, Deserialize)]
struct Golems {
    flights: BTreeMap<Key, Flight>,
}

/// A reload ends the script, so how far it has got is kept here for the next one.
#[derive(Default, Serialize, Deserialize)]
struct Flight {
    home: Option<Vec3>,
    legs_flown: usize,
    #[serde(skip)]
    pilot: Script,
}

impl ServerMod for Golems {
    fn init(&mut self) -> Result {
        Entity::spawn("golem", vec3(22.0, 0.8, -4.0), 0.0)?;
        Ok(())
    }

    fn start(&mut self) -> Result {
        things::instances().iter().for_each(|golem| self.take_off(golem.key));
        things::on_lifecycle(|golems: &mut Self, _, change| {
            match change {
                Lifecycle::Appeared(golem) => golems.take_off(golem.key),
                Lifecycle::Gone(golem) => {
                    golems.flights.remove(&golem.key).unwrap_or_default().pilot.cancel()
                }
            }
            Ok(())
        });
        Ok(())
    }
}

impl Golems {
    fn take_off(&mut self, golem: Key) {
        let flight = self.flights.entry(golem).or_default();
        if !flight.pilot.is_running() {
            flight.pilot = script(fly(golem));
        }
    }
}

async fn fly(key: Key) -> Result {
    let golem = Entity::from(key);
    let field = Field::mount(&golem)?;
    golem.set_label(Label { offset: Vec3::Y * 1.5, ..Label::from("Golem") })?;
    loop {
        // Another field may have it for now.
        while field.get() == field::FieldState::Idle && field.capture(Aim::Robot).is_err() {
            sleep(seconds(1.0)).await?;
        }
        let pose = golem.pose()?;
        let (home, leg) = Golems::with(|golems| {
            let flight = golems.flights.entry(key).or_default();
            (*flight.home.get_or_insert(pose.position), flight.legs_flown)
        });
        let way = pose.rotation.inverse() * (home + CIRCUIT[leg % CIRCUIT.len()] - pose.position);
        if let Err(why) = field.move_by(Offset::new(-way.z, way.x, way.y)).await {
            info!("the golem skips a corner: {why}");
        }
        Golems::with(|golems| golems.flights.entry(key).or_default().legs_flown += 1);
        if leg + 1 == CIRCUIT.len() {
            info!("the golem has flown its first lap");
        }
        sleep(seconds(0.5)).await?;
    }
}

server_mod!(Golems);
