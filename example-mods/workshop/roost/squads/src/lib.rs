//! Each player drags a box round their own soldiers, and right-clicks to move them.
//!
//! The mod only says who is selected. The host takes the click, finds each a way and a place to stand,
//! and moves them every tick.

use std::collections::BTreeMap;

use roost_sdk::command::{OrdersEnded, Selection};
use roost_sdk::prelude::*;

const SQUAD_SIZE: u8 = 3;
const SPEED: f32 = 5.0;
/// One for each place on the parade ground. Later arrivals `recruit` when they want a squad.
const COLORS: [u32; 8] =
    [0xe5484d, 0x3e63dd, 0x8e4ec6, 0xf76b15, 0x12a594, 0xd6409f, 0x00a2c7, 0x8d6e3f];
const SELECTED: Color = Color::hex(0xffe629);

#[derive(Default, Serialize, Deserialize)]
struct Squads {
    squads: BTreeMap<SessionId, Squad>,
}

#[derive(Serialize, Deserialize)]
struct Squad {
    /// Its place on the parade ground, if it began there.
    place: Option<usize>,
    color: Color,
    soldiers: Vec<Soldier>,
}

#[derive(Serialize, Deserialize)]
struct Soldier {
    entity: Entity,
    unit: Unit,
    selected: bool,
}

impl ServerMod for Squads {
    fn start(&mut self) -> Result {
        command::bind_action("order", &["mouse:right"])?;
        command::bind_move_action("order")?;
        routes::route_clicks(true);
        command::bind_target_provider(Self::selected_units);
        command::on_select(Self::select);
        command::on_orders_ended(Self::report);
        verbs::queued("recruit", "", Self::recruit)?;
        Ok(())
    }

    fn on_join(&mut self, _: &Context, player: &Player) -> Result {
        let taken = |place| self.squads.values().any(|squad| squad.place == Some(place));
        let Some(place) = (0..COLORS.len()).find(|&place| !taken(place)) else { return Ok(()) };
        let (column, row) = ((place / 4) as f32, (place % 4) as f32);
        self.raise(player, vec3(18.0 + column * 8.0, 0.6, 5.5 + row * 3.0), Some(place))
    }

    fn on_leave(&mut self, _: &Context, player: &Player, _: LeaveReason) -> Result {
        self.disband(player.session())
    }
}

impl Squads {
    fn recruit(&mut self, _: &Context, player: &Player, _: &str) -> Result {
        self.disband(player.session())?;
        self.raise(player, player.body()?.position()? + vec3(-1.5, 0.0, 2.0), None)
    }

    fn raise(&mut self, player: &Player, at: Vec3, place: Option<usize>) -> Result {
        let color = Color::hex(COLORS[place.unwrap_or(player.session().0 as usize % COLORS.len())]);
        let mut soldiers = Vec::new();
        for rank in 0..SQUAD_SIZE {
            let entity = Entity::spawn("soldier", at + Vec3::X * 1.5 * f32::from(rank), 0.0)?;
            entity.set_color(color)?;
            let unit = Unit::register(&entity, SPEED)?;
            soldiers.push(Soldier { entity, unit, selected: false });
        }
        soldiers[1].entity.set_label(format!("⚑ {}", player.name()))?;
        self.squads.insert(player.session(), Squad { place, color, soldiers });
        Ok(())
    }

    fn disband(&mut self, player: SessionId) -> Result {
        let Some(squad) = self.squads.remove(&player) else { return Ok(()) };
        Ok(squad.soldiers.into_iter().try_for_each(|soldier| soldier.entity.despawn())?)
    }

    fn select(&mut self, _: &Context, player: &Player, selection: Selection) -> Result {
        let Some(squad) = self.squads.get_mut(&player.session()) else {
            return Ok(player.message(text!("no-soldiers"))?);
        };
        for soldier in &mut squad.soldiers {
            soldier.selected = selection.contains(soldier.entity.position()?);
            soldier.entity.set_color(if soldier.selected { SELECTED } else { squad.color })?;
        }
        let count = squad.soldiers.iter().filter(|soldier| soldier.selected).count();
        Ok(player.message(text!("selected", count = count))?)
    }

    fn selected_units(&mut self, _: &Context, player: &Player) -> Result<Vec<Unit>> {
        let soldiers = self.squads.get(&player.session()).into_iter().flat_map(|it| &it.soldiers);
        Ok(soldiers.filter(|soldier| soldier.selected).map(|soldier| soldier.unit).collect())
    }

    /// Tells a player when the last of their soldiers has stopped.
    fn report(&mut self, _: &Context, ended: &OrdersEnded) -> Result {
        for (player, squad) in &self.squads {
            let among = |units: &[Unit]| squad.soldiers.iter().any(|it| units.contains(&it.unit));
            let marching = || squad.soldiers.iter().any(|soldier| soldier.unit.is_moving());
            if among(&ended.stuck) {
                player.message(text!("stuck"))?;
            } else if among(&ended.arrived) && !marching() {
                player.message(text!("arrived"))?;
            }
        }
        Ok(())
    }
}

server_mod!(Squads);
