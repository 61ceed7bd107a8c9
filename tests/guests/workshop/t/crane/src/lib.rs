//! A mod on roost-sdk: typed settings, errors and scripts that span ticks.

use roost_sdk::field::Aim;
use roost_sdk::prelude::*;

#[derive(Default, Serialize, Deserialize)]
struct Crane {
    units: Vec<Unit>,
}

#[derive(Deserialize)]
struct Settings {
    height: f32,
}

impl ServerMod for Crane {
    fn start(&mut self) -> Result {
        let Settings { height } = settings::get()?;
        let pig = Entity::spawn("pig", vec3(0.0, 0.5, -2.0), 0.0)?;
        let field = Field::mount(&Entity::spawn("crane", vec3(0.0, 0.5, 0.0), 0.0)?)?;
        let unit = Unit::register(&pig, 8.0)?;
        self.units.push(unit);
        command::bind_action("order", &["mouse:right"])?;
        command::bind_move_action("order")?;
        command::bind_target_provider(|crane: &mut Self, _, _| Ok(crane.units.clone()));

        script(async move {
            let misses = [Aim::Robot, Offset::up(9.0).into(), Offset::up(40.0).into()];
            for error in misses.into_iter().filter_map(|aim| field.capture(aim).err()) {
                info!("missed: {error}");
            }
            field.capture(pig.key()?)?;
            field.move_by(Offset::up(height)).await?;
            info!("raised to {:.1}", pig.position()?.y);
            if let Err(error) = field.move_by(Offset::up(-10.0)).await {
                info!("lowering ended {error}");
            }
            drop(field);
            sleep(seconds(0.5)).await?;
            unit.go_to(vec3(4.0, 0.0, -2.0)).await?;
            pig.perform(Action::Say("arrived".into())).await?;
            Ok(())
        });
        Ok(())
    }

    fn on_join(&mut self, _: &Context, player: &Player) -> Result {
        if player.name() == "mallory" {
            panic!("not mallory");
        }
        // A join gives no standing, so this is refused and `?` ends the handler.
        player.body()?.set_position(Vec3::ZERO)?;
        info!("moved them");
        Ok(())
    }
}

server_mod!(Crane);
