//! The same values on the two sides of the boundary. Nothing is checked here; the rules do that.

use roost_world::{PhysicsObject, Quat, Refusal, Shape, Value, Vec3};
use uuid::Uuid;

use super::refused::{Code, Refused};
use crate::bindings::wit::{self, FieldValue, spatial};

impl From<Uuid> for wit::Uuid {
    fn from(uuid: Uuid) -> Self {
        let (high, low) = uuid.as_u64_pair();
        Self { high, low }
    }
}

impl From<wit::Uuid> for Uuid {
    fn from(uuid: wit::Uuid) -> Self {
        Self::from_u64_pair(uuid.high, uuid.low)
    }
}

impl From<Vec3> for wit::Vec3 {
    fn from(v: Vec3) -> Self {
        Self { x: v.x, y: v.y, z: v.z }
    }
}

impl From<wit::Vec3> for Vec3 {
    fn from(v: wit::Vec3) -> Self {
        Self::new(v.x, v.y, v.z)
    }
}

impl From<wit::Quat> for Quat {
    fn from(q: wit::Quat) -> Self {
        Self::from_xyzw(q.x, q.y, q.z, q.w)
    }
}

impl From<FieldValue> for Value {
    fn from(value: FieldValue) -> Self {
        match value {
            FieldValue::Number(number) => Self::Number(number),
            FieldValue::Boolean(flag) => Self::Boolean(flag),
            FieldValue::Text(text) => Self::Text(text),
            FieldValue::Vec3(v) => Self::Vec3(v.into()),
            FieldValue::Quat(q) => Self::Quat(q.into()),
            FieldValue::Rgba(c) => Self::Rgba([c.r, c.g, c.b, c.a]),
        }
    }
}

impl From<Value> for FieldValue {
    fn from(value: Value) -> Self {
        match value {
            Value::Number(number) => Self::Number(number),
            Value::Boolean(flag) => Self::Boolean(flag),
            Value::Text(text) => Self::Text(text),
            Value::Vec3(v) => Self::Vec3(v.into()),
            Value::Quat(q) => Self::Quat(wit::Quat { x: q.x, y: q.y, z: q.z, w: q.w }),
            Value::Rgba([r, g, b, a]) => Self::Rgba(wit::Rgba { r, g, b, a }),
        }
    }
}

/// The bytes that a value brings besides itself.
pub(super) fn size_of_value(value: &FieldValue) -> usize {
    if let FieldValue::Text(text) = value { text.len() } else { 0 }
}

impl From<PhysicsObject> for wit::PhysicsObject {
    fn from(object: PhysicsObject) -> Self {
        match object {
            PhysicsObject::Player(session) => Self::Player(session.0),
            PhysicsObject::Entity(id) => Self::Entity(id),
            PhysicsObject::Map => Self::MapGeometry,
        }
    }
}

impl From<spatial::Shape> for Shape {
    fn from(shape: spatial::Shape) -> Self {
        match shape {
            spatial::Shape::Box(size) => Self::Box { size: size.into() },
            spatial::Shape::Sphere(radius) => Self::Sphere { radius },
            spatial::Shape::Capsule((radius, length)) => Self::Capsule { radius, length },
            spatial::Shape::Cylinder((radius, height)) => Self::Cylinder { radius, height },
        }
    }
}

impl From<Refusal> for Refused {
    fn from(refusal: Refusal) -> Self {
        let known = [Code::Refused, Code::TooLarge, Code::Unresolved, Code::Overloaded];
        let code = known.into_iter().find(|&code| code as u32 == refusal.code());
        code.unwrap_or(Code::Host).because(refusal)
    }
}
