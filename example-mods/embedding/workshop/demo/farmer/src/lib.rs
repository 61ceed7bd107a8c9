//! An ordinary SDK mod that also uses the embedding game's interface.

use roost_sdk::prelude::*;

wit_bindgen::generate!({ path: "../../../wit", world: "weather", async: false });

const ENOUGH_RAIN: u32 = 8;

#[derive(Default, Serialize, Deserialize)]
struct Farmer {
    planted: u8,
}

impl ServerMod for Farmer {}

impl exports::demo::weather::sky_events::Guest for Farmer {
    fn on_shower(millimetres: u32) {
        let so_far = demo::weather::sky::rainfall();
        info!("{millimetres} mm of rain, {so_far} mm so far");
        if so_far >= ENOUGH_RAIN {
            Self::with(Self::plant).unwrap_or_else(|error| error!("{error}"));
        }
    }
}

impl Farmer {
    fn plant(&mut self) -> Result {
        self.planted += 1;
        Entity::spawn("wheat", vec3(self.planted.into(), 0.5, 0.0), 0.0)?;
        info!("planted row {}", self.planted);
        Ok(())
    }
}

server_mod!(Farmer);
export!(Farmer);
