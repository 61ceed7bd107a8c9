//! Commands for the contract's entities, components, map and spatial queries.

use std::rc::Rc;

use crate::args::{Args, Outcome, Refusal, list, numbers, ok, or_none};
use crate::host::entity::{self, ComponentField, Handle, SpawnPoint};
use crate::host::spatial::{self, Shape};
use crate::host::types::{FieldValue, PhysicsObject, Quat, Vec3};
use crate::host::{map_api, resolve, spawn};
use crate::{Probe, ext};

impl Probe<'_> {
    /// Runs a command that gives an entity.
    pub fn obtain(&self, name: &str, args: &mut Args<'_>) -> Result<Option<Handle>, Refusal> {
        Ok(match name {
            "spawn" => {
                let (archetype, position) = (args.text(), args.vec3());
                let yaw = args.optional::<f32>().unwrap_or(0.0).to_radians();
                Some(entity::spawn(&archetype, SpawnPoint { position, yaw })?)
            }
            "part" => Some(entity::part(&*self.entity(args)?, &args.text())?),
            "body-of" => Some(entity::body_of(args.number())?),
            "body" => Some(self.player().body()?),
            "by-id" => entity::by_id(&args.text())?,
            "by-key" => ext::things::by_key(self.key(args)?)?,
            "newest" => ext::things::by_key(ext::things::instances().last().unwrap().key)?,
            _ => panic!("`{name}` is no command of a server half"),
        })
    }

    pub fn entity_command(&mut self, name: &str, args: &mut Args<'_>) -> Outcome {
        Ok(match name {
            "control" => ok(entity::control(args.number(), &*self.entity(args)?)?),
            "release" => ok(entity::release(&*self.entity(args)?)?),
            // A copy is spent, so that the variable can go on to show what a stale handle does.
            "despawn" => ok(entity::despawn(entity::part(&*self.entity(args)?, "")?)?),
            "despawn-handle" => {
                let handle = self.state.entities.remove(args.word()).and_then(Rc::into_inner);
                ok(entity::despawn(handle.unwrap())?)
            }
            "leak" => ok(self.obtain(args.word(), args)?.map(std::mem::forget)),
            "set-id" => ok(entity::set_id(&*self.entity(args)?, &args.text())?),
            "find" => list(entity::find(&args.text())?.iter().map(|found| self.name_of(found))),
            "find-count" => entity::find(&args.text())?.len().to_string(),
            "set" => {
                let (entity, component) = (self.entity(args)?, args.id(resolve::component)?);
                let fields = args.all(|args| {
                    Ok(ComponentField { field: field(component, args)?, value: args.value() })
                });
                let fields = fields.into_iter().collect::<Result<Vec<_>, Refusal>>()?;
                ok(entity::set_component(&entity, component, &fields)?)
            }
            "get" => {
                let (entity, component) = (self.entity(args)?, args.id(resolve::component)?);
                let ids = args.all(|args| field(component, args));
                let ids = ids.into_iter().collect::<Result<Vec<_>, _>>()?;
                let fields = entity::get_component(&entity, component, &ids)?;
                assert_eq!(fields.iter().map(|read| read.field).collect::<Vec<_>>(), ids);
                fields.iter().map(|read| value(&read.value)).collect::<Vec<_>>().join(", ")
            }
            "put" | "pos" => {
                let (entity, rest) = (args.word(), args.rest());
                let (name, kind) = if name == "put" { ("set", "vec3") } else { ("get", "") };
                let command = format!("{entity} transform translation {kind} {rest}");
                self.entity_command(name, &mut Args::new(&command))?
            }
            "enable-auto" => ok(spawn::enable_auto()?),
            "disable-auto" => ok(spawn::disable_auto()?),
            "spawn-points" => list(
                map_api::spawn_points()
                    .iter()
                    .map(|point| format!("{} yaw {}", vec3(point.position), numbers(&[point.yaw]))),
            ),
            "raycast" => {
                or_none(spatial::raycast(args.vec3(), args.vec3(), args.number()).map(|hit| {
                    let entity = or_none(hit.entity.map(|entity| self.name_of(&entity)));
                    format!("{entity} {}", ray_hit(hit.position, hit.normal, hit.distance))
                }))
            }
            "overlaps" => {
                let mut found: Vec<_> = intersections(args).iter().map(object).collect();
                found.sort();
                list(found)
            }
            "overlaps-count" => intersections(args).len().to_string(),
            "spawn" => ok(self.obtain(name, args)?),
            _ => or_none(self.obtain(name, args)?.map(|found| self.name_of(&found))),
        })
    }
}

/// A path of `component`, or `material/base_color` for one of another.
fn field(component: u32, args: &mut Args<'_>) -> Result<u32, Refusal> {
    Ok(args.id(|path| match path.split_once('/') {
        Some((other, path)) => resolve::field(resolve::component(other)?, path),
        None => resolve::field(component, path),
    })?)
}

fn intersections(args: &mut Args<'_>) -> Vec<PhysicsObject> {
    let shape = match args.word() {
        "box" => Shape::Box(args.vec3()),
        "sphere" => Shape::Sphere(args.number()),
        "capsule" => Shape::Capsule((args.number(), args.number())),
        _ => Shape::Cylinder((args.number(), args.number())),
    };
    assert_eq!(args.word(), "at");
    let at = args.vec3();
    let facing = if args.more() { args.quat() } else { Quat { x: 0.0, y: 0.0, z: 0.0, w: 1.0 } };
    spatial::intersections(shape, at, facing)
}

fn value(value: &FieldValue) -> String {
    match value {
        FieldValue::Number(number) => numbers(&[*number]),
        FieldValue::Boolean(boolean) => boolean.to_string(),
        FieldValue::Text(text) => format!("{text:?}"),
        FieldValue::Vec3(vector) => vec3(*vector),
        FieldValue::Quat(q) => numbers(&[q.x, q.y, q.z, q.w]),
        FieldValue::Rgba(c) => numbers(&[c.r, c.g, c.b, c.a]),
    }
}

pub fn vec3(Vec3 { x, y, z }: Vec3) -> String {
    numbers(&[x, y, z])
}

pub fn ray_hit(position: Vec3, normal: Vec3, distance: f32) -> String {
    format!("at {} normal {} distance {}", vec3(position), vec3(normal), numbers(&[distance]))
}

pub fn object(object: &PhysicsObject) -> String {
    match object {
        PhysicsObject::Player(session) => format!("player({session})"),
        PhysicsObject::Entity(id) => format!("entity({id})"),
        PhysicsObject::MapGeometry => "map".to_owned(),
    }
}
