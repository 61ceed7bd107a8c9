//! A lift with no cabin: a field card carries its rider up some floors and forward onto the ledge.

use std::collections::BTreeMap;

use roost_sdk::field::MoveError;
use roost_sdk::prelude::*;

const FLOOR_HEIGHT: f32 = 4.0;
const LEDGE_DEPTH: f32 = 2.0;

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Settings {
    /// The highest floor that a player may ask for.
    floors: u8,
}

impl Default for Settings {
    fn default() -> Self {
        Self { floors: 3 }
    }
}

#[derive(Default, Serialize, Deserialize)]
struct Lifts {
    /// Those who have not chosen go to the first floor.
    chosen_floors: BTreeMap<SessionId, u8>,
    #[serde(skip)]
    rides: BTreeMap<Key, Script>,
}

impl ServerMod for Lifts {
    fn init(&mut self) -> Result {
        Entity::spawn("lift", vec3(14.0, 0.7, -8.7), 0.0)?.set_label("Lift · Ascensor")?;
        Ok(())
    }

    fn start(&mut self) -> Result {
        let Settings { floors } = settings::get()?;
        verbs::pure("floor", "", move |lifts: &mut Self, _, player, number| {
            let Some(floor) = number.parse().ok().filter(|it| (1..=floors).contains(it)) else {
                return player.decline(text!("floors", floors = floors));
            };
            lifts.chosen_floors.insert(player.session(), floor);
            Ok(player.message(text!("chosen", floor = floor))?)
        })?;
        Ok(())
    }

    fn on_leave(&mut self, _: &Context, player: &Player, _: LeaveReason) -> Result {
        self.chosen_floors.remove(&player.session());
        Ok(())
    }

    fn on_interact(&mut self, _: &Context, player: &Player, target: Target, _: Hit) -> Result {
        let (lift, caller) = (target.entity()?, player.session());
        self.rides.retain(|_, ride| ride.is_running());
        if self.rides.contains_key(&lift.key()?) {
            return Ok(caller.message(text!("busy"))?);
        }
        let floor = self.chosen_floors.get(&caller).copied().unwrap_or(1);
        self.rides.insert(lift.key()?, script(ride(lift, floor, caller)));
        Ok(())
    }
}

/// The script owns the card, so however it ends, the field lets go.
async fn ride(lift: Entity, floor: u8, caller: SessionId) -> Result {
    let field = Field::mount(&lift)?;
    let Some(rider) = capture_rider(&lift, &field, caller)? else {
        return Ok(caller.message(text!("nobody"))?);
    };
    match carry(&field, floor).await {
        Ok(()) => info!("{rider} reached floor {floor}"),
        Err(why) => {
            info!("{rider} did not reach floor {floor}: {why}");
            if caller.name().is_some() {
                caller.message(text!("let-go", why = why.to_string()))?;
            }
        }
    }
    field.release();
    Ok(())
}

/// Takes whoever pressed, or else any creature, and answers with the name of what it took.
fn capture_rider(lift: &Entity, field: &Field, caller: SessionId) -> Result<Option<String>> {
    let mut mobiles = lift.sense(16.0)?;
    mobiles.retain(|it| it.mobile && it.session.is_none_or(|player| player == caller));
    let mut nearby = field.scan(None)?;
    nearby.sort_by_key(|blip| blip.name != "player");
    let mut riders = nearby.iter().filter_map(|blip| mobiles.iter().find(|it| it.key == blip.id));
    Ok(riders.find(|rider| field.capture(rider.key).is_ok()).map(|rider| rider.name.clone()))
}

async fn carry(field: &Field, floor: u8) -> Result<(), MoveError> {
    field.move_by(Offset::up(FLOOR_HEIGHT * f32::from(floor))).await?;
    field.move_by(Offset::forward(LEDGE_DEPTH)).await
}

server_mod!(Lifts);
