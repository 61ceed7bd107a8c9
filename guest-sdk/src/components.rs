//! An entity's transform, colour and label. Each read or write is one call to the host.

use std::cell::Cell;

use glam::{Quat, Vec3};

use crate::bindings::host::entity::{self, ComponentField};
use crate::bindings::host::resolve;
use crate::bindings::host::types::FieldValue as Value;
use crate::{Color, Entity, Pose, Refusal};

/// Text that floats over an entity. A string converts into one with the default style.
#[derive(Clone, Debug, PartialEq)]
pub struct Label {
    /// One line of 256 bytes at most.
    pub text: String,
    /// Where it floats, from the entity's centre.
    pub offset: Vec3,
    /// How far away it can be seen, in metres.
    pub max_distance: f32,
    /// Over how many of those metres it fades out.
    pub fade: f32,
    /// Whether it shows through solid things.
    pub through_walls: bool,
}

impl Default for Label {
    fn default() -> Self {
        let offset = Vec3::new(0.0, 1.2, 0.0);
        Self { text: String::new(), offset, max_distance: 30.0, fade: 5.0, through_walls: false }
    }
}

impl From<String> for Label {
    fn from(text: String) -> Self {
        Self { text, ..Self::default() }
    }
}

impl From<&str> for Label {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl Entity {
    /// Where its centre is.
    pub fn position(&self) -> Result<Vec3, Refusal> {
        match self.read([Field::Translation])? {
            [Value::Vec3(position)] => Ok(position.into()),
            _ => Err(unexpected_values()),
        }
    }

    /// Puts its centre at `position` at once.
    pub fn set_position(&self, position: Vec3) -> Result<(), Refusal> {
        self.write([(Field::Translation, Value::Vec3(position.into()))])
    }

    /// Its position and rotation.
    pub fn pose(&self) -> Result<Pose, Refusal> {
        match self.read([Field::Translation, Field::Rotation])? {
            [Value::Vec3(position), Value::Quat(rotation)] => {
                Ok(Pose { position: position.into(), rotation: rotation.into() })
            }
            _ => Err(unexpected_values()),
        }
    }

    /// Moves and turns it at once.
    pub fn set_pose(&self, pose: Pose) -> Result<(), Refusal> {
        self.write([
            (Field::Translation, Value::Vec3(pose.position.into())),
            (Field::Rotation, Value::Quat(pose.rotation.into())),
        ])
    }

    /// Turns it at once.
    pub fn set_rotation(&self, rotation: Quat) -> Result<(), Refusal> {
        self.write([(Field::Rotation, Value::Quat(rotation.into()))])
    }

    /// How much it is stretched along each of its axes.
    pub fn scale(&self) -> Result<Vec3, Refusal> {
        match self.read([Field::Scale])? {
            [Value::Vec3(scale)] => Ok(scale.into()),
            _ => Err(unexpected_values()),
        }
    }

    /// Stretches what is drawn. Its collider keeps its size.
    pub fn set_scale(&self, scale: Vec3) -> Result<(), Refusal> {
        self.write([(Field::Scale, Value::Vec3(scale.into()))])
    }

    /// The colour of its first mesh.
    pub fn color(&self) -> Result<Color, Refusal> {
        match self.read([Field::BaseColor])? {
            [Value::Rgba(color)] => Ok(color.into()),
            _ => Err(unexpected_values()),
        }
    }

    /// Paints all of its meshes.
    pub fn set_color(&self, color: Color) -> Result<(), Refusal> {
        self.write([(Field::BaseColor, Value::Rgba(color.into()))])
    }

    /// Its label. It is refused until one has been set.
    pub fn label(&self) -> Result<Label, Refusal> {
        use Field::{Fade, MaxDistance, Offset, Text, ThroughWalls};
        match self.read([Text, Offset, MaxDistance, Fade, ThroughWalls])? {
            [
                Value::Text(text),
                Value::Vec3(offset),
                Value::Number(max_distance),
                Value::Number(fade),
                Value::Boolean(through_walls),
            ] => Ok(Label { text, offset: offset.into(), max_distance, fade, through_walls }),
            _ => Err(unexpected_values()),
        }
    }

    /// Replaces its label. The default label clears it, and frees it for other mods.
    pub fn set_label(&self, label: impl Into<Label>) -> Result<(), Refusal> {
        let label = label.into();
        self.write([
            (Field::Text, Value::Text(label.text)),
            (Field::Offset, Value::Vec3(label.offset.into())),
            (Field::MaxDistance, Value::Number(label.max_distance)),
            (Field::Fade, Value::Number(label.fade)),
            (Field::ThroughWalls, Value::Boolean(label.through_walls)),
        ])
    }

    fn read<const N: usize>(&self, fields: [Field; N]) -> Result<[Value; N], Refusal> {
        let ids = fields.map(|field| field.ids().field);
        let read = entity::get_component(self.handle()?, fields[0].ids().component, &ids)?;
        let read: [_; N] = read.try_into().map_err(|_| unexpected_values())?;
        Ok(read.map(|field| field.value))
    }

    fn write<const N: usize>(&self, fields: [(Field, Value); N]) -> Result<(), Refusal> {
        let component = fields[0].0.ids().component;
        let fields =
            fields.map(|(field, value)| ComponentField { field: field.ids().field, value });
        Ok(entity::set_component(self.handle()?, component, &fields)?)
    }
}

#[cold]
fn unexpected_values() -> Refusal {
    Refusal::world("the host answered with other values than those asked for")
}

#[derive(Clone, Copy)]
enum Field {
    Translation,
    Rotation,
    Scale,
    BaseColor,
    Text,
    Offset,
    MaxDistance,
    Fade,
    ThroughWalls,
}

#[derive(Clone, Copy)]
struct Ids {
    component: u32,
    field: u32,
}

thread_local! {
    static IDS: [Cell<Option<Ids>>; Field::ThroughWalls as usize + 1] =
        const { [const { Cell::new(None) }; _] };
}

impl Field {
    fn ids(self) -> Ids {
        IDS.with(|ids| ids[self as usize].get()).unwrap_or_else(|| self.resolve())
    }

    #[cold]
    fn resolve(self) -> Ids {
        let (component, path) = match self {
            Self::Translation => ("transform", "translation"),
            Self::Rotation => ("transform", "rotation"),
            Self::Scale => ("transform", "scale"),
            Self::BaseColor => ("material", "base_color"),
            Self::Text => ("label", "text"),
            Self::Offset => ("label", "offset"),
            Self::MaxDistance => ("label", "max_distance"),
            Self::Fade => ("label", "fade"),
            Self::ThroughWalls => ("label", "through_walls"),
        };
        let component = resolve::component(component).expect("the contract has this component");
        let field = resolve::field(component, path).expect("the host has room for nine paths");
        let resolved = Ids { component, field };
        IDS.with(|ids| ids[self as usize].set(Some(resolved)));
        resolved
    }
}
