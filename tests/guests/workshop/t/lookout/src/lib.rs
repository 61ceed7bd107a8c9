//! Logs each recovery. As a jailer, it answers `unstuck` itself.

use roost_sdk::prelude::*;
use roost_sdk::recovery;

#[derive(Default, Serialize, Deserialize)]
struct Lookout;

#[derive(Deserialize)]
struct Settings {
    #[serde(default)]
    jailer: bool,
}

impl ServerMod for Lookout {
    fn start(&mut self) -> Result {
        recovery::on_recovered(|_: &mut Self, _, it| {
            let session = it.session.map(|session| session.0);
            info!("{:?} {} {session:?} at {:.0}", it.reason, it.archetype, it.position.y);
            Ok(())
        });
        if settings::get::<Settings>()?.jailer {
            verbs::pure("unstuck", "plead", |_: &mut Self, _, _, _| {
                info!("no way out");
                Ok(())
            })?;
        }
        Ok(())
    }
}

server_mod!(Lookout);
