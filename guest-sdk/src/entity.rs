//! Things in the world.

use std::cell::OnceCell;
use std::rc::Rc;

use glam::Vec3;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::bindings::ext::things;
use crate::bindings::host::entity::{self, Handle};
use crate::{Key, Refusal};

/// Names an entity. The host decides at each use what this mod may do to it, and refuses every
/// call once it has gone. Dropping this value leaves the entity in the world.
///
/// It is cheap to clone, and serializes as its [`Key`], so it can be kept in the mod's state and
/// in storage. The default value names nothing.
#[derive(Clone, Debug, Default)]
pub struct Entity(Rc<Names>);

/// Either name is fetched from the other when it is first needed.
#[derive(Debug, Default)]
struct Names {
    handle: OnceCell<Handle>,
    key: OnceCell<Key>,
}

impl Entity {
    /// Spawns one of this mod's archetypes, another's by `author:mod/archetype/name`, or
    /// `character`, with its centre at `position`. Yaw is in radians, and 0 faces -Z.
    pub fn spawn(archetype: &str, position: Vec3, yaw: f32) -> Result<Self, Refusal> {
        let at = entity::SpawnPoint { position: position.into(), yaw };
        Ok(Self::new(entity::spawn(archetype, at)?))
    }

    /// The live entity with this key.
    pub fn by_key(key: Key) -> Option<Self> {
        let handle = things::by_key(key.into()).ok()??;
        Some(Self(Rc::new(Names { handle: handle.into(), key: key.into() })))
    }

    /// The entity to which this mod gave this id.
    pub fn by_id(id: &str) -> Result<Option<Self>, Refusal> {
        Ok(entity::by_id(id)?.map(Self::new))
    }

    /// The entities whose id is `prefix`, or starts with it and then `/` or `:`, sorted by id.
    pub fn find(prefix: &str) -> Result<Vec<Self>, Refusal> {
        Ok(entity::find(prefix)?.into_iter().map(Self::new).collect())
    }

    /// Names the entity for this mod alone.
    pub fn set_id(&self, id: &str) -> Result<(), Refusal> {
        Ok(entity::set_id(self.handle()?, id)?)
    }

    /// Its key. A part has one of its own.
    pub fn key(&self) -> Result<Key, Refusal> {
        if let Some(key) = self.0.key.get() {
            return Ok(*key);
        }
        let key = things::key_of(self.handle()?)?.into();
        Ok(*self.0.key.get_or_init(|| key))
    }

    /// Its archetype's full name, or `character`.
    pub fn archetype(&self) -> Result<String, Refusal> {
        Ok(things::archetype_of(self.handle()?)?)
    }

    /// A node of its glTF scene, by a path of names such as `frame/hinge`.
    pub fn part(&self, path: &str) -> Result<Self, Refusal> {
        Ok(Self::new(entity::part(self.handle()?, path)?))
    }

    /// Removes it and its parts from the world.
    pub fn despawn(mut self) -> Result<(), Refusal> {
        // The host uses the handle up, and a clone may still need this one.
        let handle = match Rc::get_mut(&mut self.0).and_then(|names| names.handle.take()) {
            Some(handle) => handle,
            None => entity::part(self.handle()?, "")?,
        };
        Ok(entity::despawn(handle)?)
    }

    pub(crate) fn new(handle: Handle) -> Self {
        Self(Rc::new(Names { handle: handle.into(), key: OnceCell::new() }))
    }

    /// The generated binding's handle.
    #[doc(hidden)]
    pub fn handle(&self) -> Result<&Handle, Refusal> {
        if let Some(handle) = self.0.handle.get() {
            return Ok(handle);
        }
        let key = self.0.key.get().ok_or_else(|| Refusal::world("this `Entity` names nothing"))?;
        let handle = things::by_key((*key).into())?
            .ok_or_else(|| Refusal::world(format!("entity {key} is gone")))?;
        Ok(self.0.handle.get_or_init(|| handle))
    }
}

impl From<Key> for Entity {
    /// Looks the entity up when it is first used.
    fn from(key: Key) -> Self {
        Self(Rc::new(Names { handle: OnceCell::new(), key: key.into() }))
    }
}

impl Serialize for Entity {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        // An entity that has gone must not stop a reload. It comes back naming nothing.
        self.key().ok().serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Entity {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Option::<Key>::deserialize(deserializer)?.map(Self::from).unwrap_or_default())
    }
}

/// The instance of one of this mod's archetypes that was used or touched.
#[derive(Clone, Copy, Debug)]
pub struct Target<'event> {
    pub(crate) handle: Option<&'event Handle>,
    pub(crate) id: &'event str,
}

impl<'event> Target<'event> {
    /// This mod's id for it, or empty.
    pub fn id(&self) -> &'event str {
        self.id
    }

    /// The entity, which may be kept. It is refused if the entity has gone since the event.
    pub fn entity(&self) -> Result<Entity, Refusal> {
        let lent = self.handle.ok_or_else(|| Refusal::world("the event has no target"))?;
        Ok(Entity::new(entity::part(lent, "")?))
    }
}
