//! `[[declares.archetype]]`: the kinds of entity that a mod can spawn.

use roost_world::{Archetype, Kind, Look, ModId, Replication, Shape, Vec3, WORLD_EXTENT};
use serde::Deserialize;
use toml::Spanned;

use crate::problem::{Document, Problem};
use crate::scene::Scenes;

const NEUTRAL_GREY: [f32; 4] = [128.0 / 255.0, 128.0 / 255.0, 128.0 / 255.0, 1.0];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct ArchetypeEntry {
    pub id: Spanned<String>,
    scene: Option<Spanned<String>>,
    shape: Option<ShapeEntry>,
    #[serde(default)]
    interact: bool,
    #[serde(default)]
    contact: bool,
    solid: Option<bool>,
    #[serde(default)]
    replication: Replication,
    visible: Option<bool>,
    material: Option<Material>,
    kind: Option<Kind>,
    speed: Option<Spanned<f32>>,
    #[serde(default)]
    cannot: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Material {
    color: Option<Spanned<String>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ShapeEntry {
    kind: Spanned<String>,
    size: Option<Spanned<Vec<f32>>>,
    radius: Option<Spanned<f32>>,
    length: Option<Spanned<f32>>,
    height: Option<Spanned<f32>>,
}

impl ArchetypeEntry {
    /// The declarer is left as mod 0, since the load order is not known yet.
    pub fn load(
        &self,
        file: &Document,
        scenes: &mut Scenes<'_>,
        max_span: f32,
    ) -> Result<Archetype, Problem> {
        let id = &self.id;
        let (look, span) = match (&self.scene, &self.shape) {
            (Some(_), None) if self.visible.is_some() || self.material.is_some() => {
                let cause =
                    format!("`{id}` has a scene, and `visible` and `material` are for shapes");
                return Err(file.at(id, cause, "remove them, and set the look in the glTF file"));
            }
            (Some(path), None) => {
                scenes.load(file, path).map(|(scene, span)| (Look::Scene(scene), span))?
            }
            (None, Some(shape)) => {
                let (shape, span) = shape.check(file)?;
                let written = self.material.as_ref().and_then(|material| material.color.as_ref());
                let color = written.map_or(Ok(NEUTRAL_GREY), |written| color(file, written))?;
                (Look::Shape { shape, visible: self.visible.unwrap_or(true), color }, span)
            }
            _ => {
                let fix = "give it `scene = \"file.glb\"` or `shape = { kind = \"box\", size = [1, 1, 1] }`";
                return Err(file.at(
                    id,
                    format!("`{id}` needs exactly one of `scene` and `shape`"),
                    fix,
                ));
            }
        };
        if (self.contact || self.interact) && span > max_span {
            let cause = format!(
                "`{id}` spans {span} m, and what can be touched or used spans at most {max_span} m"
            );
            return Err(file.at(
                id,
                cause,
                "make it smaller, or raise `shape_span` under [limits]",
            ));
        }
        if let Some(speed) =
            self.speed.as_ref().filter(|speed| !(0.0..=WORLD_EXTENT).contains(speed.get_ref()))
        {
            let fix = format!("write metres a second, from 0 to {WORLD_EXTENT}");
            return Err(file.at(speed, format!("{speed} is not a speed"), fix));
        }
        Ok(Archetype {
            declarer: ModId(0),
            name: id.get_ref().clone(),
            look,
            interact: self.interact,
            contact: self.contact,
            solid: self.solid.unwrap_or(true),
            replication: self.replication,
            kind: self.kind,
            speed: self.speed.as_ref().map(|speed| *speed.get_ref()),
            cannot: self.cannot.clone(),
        })
    }
}

impl ShapeEntry {
    /// The shape, and its longest extent.
    fn check(&self, file: &Document) -> Result<(Shape, f32), Problem> {
        file.one_of("a kind of shape", &self.kind, &["box", "sphere", "capsule", "cylinder"])?;
        let metres = |span, value: f32| match value > 0.0 && value <= WORLD_EXTENT {
            true => Ok(value),
            false => {
                let fix = format!("write metres, above 0 and at most {WORLD_EXTENT}");
                Err(file.problem(span, format!("{value} is not a size"), fix))
            }
        };
        let read = |value: &Spanned<f32>| metres(value.span(), *value.get_ref());
        let kind = self.kind.get_ref().as_str();
        Ok(match (kind, &self.size, &self.radius, &self.length, &self.height) {
            ("box", Some(written), None, None, None) => {
                let size = three_numbers(file, written)?;
                size.to_array()
                    .into_iter()
                    .try_for_each(|side| metres(written.span(), side).map(drop))?;
                (Shape::Box { size }, size.max_element())
            }
            ("sphere", None, Some(radius), None, None) => {
                let radius = read(radius)?;
                (Shape::Sphere { radius }, 2.0 * radius)
            }
            ("capsule", None, Some(radius), Some(length), None) => {
                let (radius, length) = (read(radius)?, read(length)?);
                (Shape::Capsule { radius, length }, 2.0 * radius + length)
            }
            ("cylinder", None, Some(radius), None, Some(height)) => {
                let (radius, height) = (read(radius)?, read(height)?);
                (Shape::Cylinder { radius, height }, height.max(2.0 * radius))
            }
            _ => {
                let keys = match kind {
                    "box" => "`size = [x, y, z]`",
                    "sphere" => "`radius`",
                    "capsule" => "`radius` and `length`",
                    _ => "`radius` and `height`",
                };
                let cause = format!("these are not the measures of a {kind}");
                return Err(file.at(&self.kind, cause, format!("give it {keys}, and no other")));
            }
        })
    }
}

/// A list is read, not an array, because serde would drop a fourth number in silence.
pub(crate) fn three_numbers(file: &Document, written: &Spanned<Vec<f32>>) -> Result<Vec3, Problem> {
    match written.get_ref()[..] {
        [x, y, z] if [x, y, z].iter().all(|value| value.abs() <= WORLD_EXTENT) => {
            Ok(Vec3::new(x, y, z))
        }
        _ => Err(file.at(
            written,
            "this is not a vector",
            format!("write [x, y, z], each within {WORLD_EXTENT}"),
        )),
    }
}

fn color(file: &Document, written: &Spanned<String>) -> Result<[f32; 4], Problem> {
    let digits = written
        .get_ref()
        .strip_prefix('#')
        .filter(|digits| digits.bytes().all(|c| c.is_ascii_hexdigit()));
    let rgba = match digits.map(|digits| (digits.len(), u32::from_str_radix(digits, 16))) {
        Some((6, Ok(rgb))) => rgb << 8 | 0xff,
        Some((8, Ok(rgba))) => rgba,
        _ => {
            return Err(file.at(
                written,
                format!("`{written}` is not a colour"),
                "write \"#rrggbb\" or \"#rrggbbaa\"",
            ));
        }
    };
    Ok(rgba.to_be_bytes().map(|channel| f32::from(channel) / 255.0))
}
