//! `things`: keys, sensing, and poses in bulk.

use roost_world::{Quat, Vec3};

use super::LIFECYCLE;
use crate::bindings::wit::{self, Error, things};
use crate::capabilities::Guest;
use crate::capabilities::import::Handle;
use crate::capabilities::refused::Code;
use crate::kernel::price;

/// Position, then rotation.
const POSE: usize = 7;

impl things::Host for Guest {
    fn key_of(&mut self, entity: Handle) -> Result<wit::Uuid, Error> {
        self.judge("things.key-of", |import| {
            Ok(import.game.core.world.key_of(import.handles.entity(&entity))?.into())
        })
    }

    fn by_key(&mut self, key: wit::Uuid) -> Result<Option<Handle>, Error> {
        self.judge("things.by-key", |import| {
            import.world().by_key(key.into()).map(|found| import.give(found)).transpose()
        })
    }

    fn archetype_of(&mut self, entity: Handle) -> Result<String, Error> {
        self.judge("things.archetype-of", |import| {
            import.charge(price::TEXT);
            Ok(import.game.core.world.archetype_of(import.handles.entity(&entity))?.to_string())
        })
    }

    fn speed(&mut self, mobile: Handle) -> Result<f32, Error> {
        self.judge("things.speed", |import| {
            let (world, caller, mobile) = import.on(&mobile);
            Ok(world.speed(caller, mobile)?)
        })
    }

    fn set_speed(&mut self, mobile: Handle, speed: f32) -> Result<(), Error> {
        self.change("things.set-speed", 0, |import| {
            let (world, caller, mobile) = import.on(&mobile);
            Ok(world.set_speed(caller, mobile, speed)?)
        })
    }

    fn token_of(&mut self, entity: Handle) -> u64 {
        self.answer(|import| import.game.core.world.token_of(import.handles.entity(&entity)))
    }

    fn read_poses(&mut self, entities: Vec<u64>) -> Result<Vec<f32>, Error> {
        self.judge("things.read-poses", |import| {
            import.charge(price::bytes(size_of_val(&entities[..])));
            import.check_batch(entities.len())?;
            let (world, caller) = (&import.game.core.world, import.caller());
            let mut numbers = Vec::with_capacity(entities.len() * POSE);
            for token in entities {
                let pose = world.pose(caller, world.by_token(token))?;
                numbers.extend(pose.position.to_array());
                numbers.extend(pose.rotation.to_array());
            }
            import.charge(price::numbers(numbers.len()));
            Ok(numbers)
        })
    }

    fn write_poses(&mut self, entities: Vec<u64>, numbers: Vec<f32>) -> Result<(), Error> {
        self.change("things.write-poses", size_of_val(&entities[..]), |import| {
            import.charge(price::numbers(numbers.len()));
            import.check_batch(entities.len())?;
            if numbers.len() != entities.len() * POSE {
                let (entities, numbers) = (entities.len(), numbers.len());
                let message = format!(
                    "{entities} entities came with {numbers} numbers; give {POSE} for each"
                );
                return Err(Code::Host.because(message));
            }
            let world = &import.game.core.world;
            let entities: Vec<_> =
                entities.into_iter().map(|token| world.by_token(token)).collect();
            let poses =
                entities.iter().zip(numbers.as_chunks::<POSE>().0).map(|(&entity, pose)| {
                    (entity, Vec3::from_slice(pose), Some(Quat::from_slice(&pose[3..])))
                });
            let caller = import.caller();
            Ok(import.world().set_poses(caller, poses)?)
        })
    }

    fn sense(&mut self, through: Handle, range: f32) -> Result<Vec<things::Sensed>, Error> {
        let convert = |thing: roost_world::Sensed| things::Sensed {
            key: thing.key.into(),
            name: thing.name.to_string(),
            archetype: thing.archetype.to_string(),
            mobile: !thing.is_item,
            session: thing.session.map(|session| session.0),
            position: thing.position.into(),
            yaw: thing.yaw,
            carrying: thing.carrying.map(Into::into),
        };
        self.judge("things.sense", |import| {
            let (world, caller, through) = import.on(&through);
            let sensed = world.sense(caller, through, Some(range))?;
            import.charge(price::each(sensed.len(), price::ELEMENT + 2 * price::TEXT));
            Ok(sensed.into_iter().map(convert).collect())
        })
    }

    fn cast(
        &mut self,
        through: Handle,
        direction: wit::Vec3,
        range: f32,
    ) -> Result<Option<things::Sighting>, Error> {
        self.judge("things.cast", |import| {
            let (world, caller, through) = import.on(&through);
            Ok(world.sense_ray(caller, through, direction.into(), range)?.map(|hit| {
                things::Sighting {
                    key: hit.entity.and_then(|entity| world.key_of(entity).ok()).map(Into::into),
                    position: hit.position.into(),
                    normal: hit.normal.into(),
                    distance: hit.distance,
                }
            }))
        })
    }

    fn instances(&mut self) -> Vec<things::Instance> {
        self.answer(|import| {
            let instances = import.game.core.world.instances(import.module);
            import.charge(price::each(instances.len(), price::ELEMENT + price::TEXT));
            let convert = |(key, name): (uuid::Uuid, std::sync::Arc<str>)| things::Instance {
                key: key.into(),
                archetype: name.to_string(),
            };
            instances.into_iter().map(convert).collect()
        })
    }

    fn watch_lifecycle(&mut self) {
        self.watch(LIFECYCLE);
    }
}
