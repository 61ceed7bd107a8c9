//! `spatial`: rays and overlaps.

use wasmtime::component::HasSelf;

use crate::bindings::wit::{PhysicsObject, Quat, Vec3, spatial};
use crate::capabilities::Guest;
use crate::capabilities::import::{Store, with_guest};
use crate::kernel::price;

impl spatial::Host for Guest {}

impl<T> spatial::HostWithStore<T> for HasSelf<Guest> {
    async fn raycast(
        store: &Store<T>,
        origin: Vec3,
        direction: Vec3,
        range: f32,
    ) -> Option<spatial::RayHit> {
        with_guest(store, |guest| {
            guest.answer(|import| {
                let hit = import.game.core.world.raycast(
                    import.caller(),
                    origin.into(),
                    direction.into(),
                    range,
                )?;
                // A ray cannot be refused, so a half with no room for the handle gets the rest.
                let entity = hit.entity.and_then(|entity| {
                    let handle = import.give(entity);
                    handle.inspect_err(|no| import.log_refusal("spatial.raycast", no)).ok()
                });
                let (position, normal) = (hit.position.into(), hit.normal.into());
                Some(spatial::RayHit { entity, position, normal, distance: hit.distance })
            })
        })
    }

    async fn intersections(
        store: &Store<T>,
        shape: spatial::Shape,
        at: Vec3,
        facing: Quat,
    ) -> Vec<PhysicsObject> {
        with_guest(store, |guest| {
            guest.answer(|import| {
                let found = import.world().intersections(shape.into(), at.into(), facing.into());
                import.charge(price::each(found.len(), price::TEXT));
                found.into_iter().map(Into::into).collect()
            })
        })
    }
}
