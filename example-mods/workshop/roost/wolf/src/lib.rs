//! A wolf. The host finds its way round the trees, and the health mod decides what its bites and the
//! players' blows cost. Without that mod it still hunts, but no one is hurt.

use roost_sdk::prelude::*;

use_service!("roost:std/health@0.1.0");
use_service!("roost:std/inventory@0.1.0");

const DEN: Vec3 = vec3(4.0, 0.4, 44.0);
/// It hunts this near its den, which is short of the bridge.
const TERRITORY: f32 = 14.0;
const BITE_RANGE: f32 = 2.0;
const POINTS: u32 = 20;
const RETURN_SECONDS: f32 = 20.0;

#[derive(Default, Serialize, Deserialize)]
struct Den {
    wolf: Option<Key>,
    /// The tick on which the next one comes.
    returns_at: u64,
    /// Whom it is chasing.
    quarry: Option<Key>,
    has_left_den: bool,
}

impl ServerMod for Den {
    fn start(&mut self) -> Result {
        time::every(seconds(0.5), Self::think)?;
        // A chase ends when there is no way to the quarry. It looks again at its next thought.
        actions::on_ended(|den: &mut Self, _, ended| {
            den.quarry.take_if(|_| matches!(ended.outcome, Err(actions::ActionError::Failed(_))));
            Ok(())
        });
        Ok(())
    }
}

impl Den {
    fn think(&mut self, context: &Context) -> Result {
        let Some((key, wolf)) = self.wolf.and_then(|key| Some((key, Entity::by_key(key)?))) else {
            if context.now >= self.returns_at {
                self.wolf = Some(Entity::spawn("wolf", DEN, 0.0)?.key()?);
            }
            return Ok(());
        };
        let points = points_of(health::Subject::Thing(key.into()));
        match points {
            Some(0) => return self.die(wolf, context.now),
            None if health::provider().is_some() => _ = health::enrol(key.into(), POINTS),
            _ => {}
        }
        let text = points.map_or("Wolf · Lobo".into(), |it| format!("Wolf · Lobo {it}/{POINTS}"));
        wolf.set_label(Label { offset: Vec3::Y, ..text.into() })?;
        self.hunt(&wolf)
    }

    fn hunt(&mut self, wolf: &Entity) -> Result {
        let is_alive = |player: SessionId| points_of(health::Subject::Player(player.0)) != Some(0);
        let mut around = wolf.sense(20.0)?.into_iter();
        let prey = around
            .find(|it| it.position.distance(DEN) < TERRITORY && it.session.is_some_and(is_alive));
        let next = match &prey {
            Some(prey) if prey.position.distance(wolf.position()?) < BITE_RANGE => {
                vec![Action::Hit(prey.key), Action::Chase(prey.key, None)]
            }
            Some(prey) if self.quarry != Some(prey.key) => vec![Action::Chase(prey.key, None)],
            None if self.has_left_den => vec![Action::Goto(DEN.into())],
            _ => return Ok(()),
        };
        (self.has_left_den, self.quarry) = (prey.is_some(), prey.map(|it| it.key));
        wolf.stop()?;
        Ok(next.into_iter().try_for_each(|action| wolf.enqueue(action).map(drop))?)
    }

    fn die(&mut self, wolf: Entity, now: u64) -> Result {
        let (key, place) = (wolf.key()?, wolf.position()?);
        wolf.despawn()?;
        *self = Self { returns_at: now + seconds(RETURN_SECONDS).0, ..Self::default() };
        info!("the wolf is dead");
        health::forget(key.into())?;
        if inventory::provider().is_none() {
            return Ok(());
        }
        inventory::declare(&inventory::Kind { name: "pelt".into(), stack_size: 10, damage: 0 })?;
        let (den, kind) = (inventory::make_container("den", 1)?, "roost:wolf/pelt".into());
        let pelt = inventory::Stack { kind, count: 1, data: String::new() };
        inventory::add(&den, &pelt)?;
        Ok(inventory::drop(&den, &pelt, place.into())?)
    }
}

fn points_of(subject: health::Subject) -> Option<u32> {
    health::provider().and_then(|_| health::vitals_of(subject).ok()).map(|it| it.points)
}

server_mod!(Den);
