//! `verb lift` raises the lid by a metre, and `verb lift in bulk` does so through its token.

use roost_sdk::prelude::*;

#[derive(Default, Serialize, Deserialize)]
struct Chest {
    whole: Entity,
    lid: Entity,
}

impl ServerMod for Chest {
    fn init(&mut self) -> Result {
        self.whole = Entity::spawn("chest", vec3(0.0, 2.0, 0.0), 0.0)?;
        self.lid = self.whole.part("lid")?;
        Ok(())
    }

    fn start(&mut self) -> Result {
        verbs::operator("lift", "", |chest: &mut Self, _, _, how| {
            if how == "in bulk" {
                let tokens = [chest.lid.token()?];
                let mut poses = things::read_poses(&tokens)?;
                poses[0].position.y += 1.0;
                things::write_poses(&tokens, &poses)?;
            } else {
                chest.lid.set_position(chest.lid.position()? + Vec3::Y)?;
            }
            info!("chest at {}, lid at {}", chest.whole.position()?.y, chest.lid.position()?.y);
            Ok(())
        })?;
        verbs::queued("Ábrete", "", |_: &mut Self, _, _, words| {
            info!("opened {words}");
            Ok(())
        })?;
        Ok(())
    }
}

server_mod!(Chest);
