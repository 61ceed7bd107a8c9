//! Creatures that each chase a player, for ever.

use std::collections::BTreeSet;

use roost_sdk::prelude::*;

use crate::Worker;

pub fn start() -> Result {
    verbs::operator("chase", "", |me: &mut Worker, _, _, _| {
        let players = bodies()?;
        for (chaser, &player) in me.things.iter().zip(players.iter().cycle()) {
            chaser.enqueue(Action::Chase(player, None))?;
        }
        Ok(())
    })?;
    verbs::operator("near", "", |me: &mut Worker, _, _, _| {
        let has_company =
            |it: &&Entity| it.sense(3.0).is_ok_and(|all| all.iter().any(|it| it.session.is_some()));
        info!("near {}", me.things.iter().step_by(50).filter(has_company).count() * 50);
        Ok(())
    })?;
    actions::on_ended(|_: &mut Worker, _, ended| {
        info!("failed: {:?}", ended.outcome);
        Ok(())
    });
    Ok(())
}

/// A mod learns the key of a body only by sensing it.
fn bodies() -> Result<BTreeSet<Key>> {
    let mut bodies = BTreeSet::new();
    for (x, z) in [(-8.0, 10.0), (12.0, 4.0), (26.0, 4.0), (-4.0, 28.0), (-10.0, -8.0)] {
        let scout = Entity::spawn("thing", vec3(x, 1.0, z), 0.0)?;
        bodies.extend(scout.sense(20.0)?.iter().filter(|it| it.session.is_some()).map(|it| it.key));
        scout.despawn()?;
    }
    ensure!(bodies.len() == session::participants().len(), "only {} were found", bodies.len());
    Ok(bodies)
}
