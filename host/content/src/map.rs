//! `map.toml`: the ground that a session is played on.

use roost_world::{Map, SpawnPoint, Vec3};
use serde::{Deserialize, Serialize};
use toml::Spanned;

use crate::archetype::three_numbers;
use crate::problem::{Document, Problem};
use crate::scene::Scenes;

/// Where players arrive on a map that lists no spawn point.
const DEFAULT_SPAWN_HEIGHT: f32 = 5.0;

/// How a map is lit. The host only passes it on to clients.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Environment {
    /// The way that sunlight travels.
    pub sun_direction: Vec3,
    /// In lux.
    pub sun_illuminance: f32,
    /// Whether the sun casts shadows.
    pub shadows: bool,
}

impl Default for Environment {
    fn default() -> Self {
        Self { sun_direction: Vec3::new(-0.8, -0.4, 0.0), sun_illuminance: 10_000.0, shadows: true }
    }
}

/// All that a `map.toml` says.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct MapFile {
    pub map: Map,
    pub floor: Option<f32>,
    pub environment: Environment,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    map: Ground,
    #[serde(default)]
    environment: Lighting,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Ground {
    gltf: Spanned<String>,
    #[serde(default)]
    spawn_points: Vec<Point>,
    floor: Option<Spanned<f32>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Point {
    position: Spanned<Vec<f32>>,
    /// Degrees.
    yaw: Option<Spanned<f32>>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct Lighting {
    sun_direction: Option<Spanned<Vec<f32>>>,
    sun_illuminance: Option<Spanned<f32>>,
    shadows: Option<bool>,
}

pub(crate) fn load(file: &Document, scenes: &mut Scenes<'_>) -> Result<MapFile, Problem> {
    let Written { map, environment } = file.parse_toml()?;
    let number = |written: &Option<Spanned<f32>>, default: f32| match written {
        Some(value) if !value.get_ref().is_finite() => {
            Err(file.at(value, "this is not finite", "write a number"))
        }
        Some(value) => Ok(*value.get_ref()),
        None => Ok(default),
    };
    let point = |point: &Point| {
        Ok(SpawnPoint {
            position: three_numbers(file, &point.position)?,
            yaw: number(&point.yaw, 0.0)?.to_radians(),
        })
    };
    let spawn_points: Vec<_> =
        map.spawn_points.iter().map(point).collect::<Result<_, Problem>>()?;
    let floor = map.floor.as_ref().map(|written| {
        let floor = number(&map.floor, 0.0)?;
        let heights = spawn_points.iter().map(|point| point.position.y);
        if floor >= heights.reduce(f32::min).unwrap_or(DEFAULT_SPAWN_HEIGHT) {
            let cause = "the floor is at or above a spawn point, so no one could arrive there";
            return Err(file.at(
                written,
                cause,
                "put it below all the ground that players walk on",
            ));
        }
        Ok(floor)
    });
    let floor = floor.transpose()?;
    let default = Environment::default();
    let environment = Environment {
        sun_direction: environment
            .sun_direction
            .map_or(Ok(default.sun_direction), |way| three_numbers(file, &way))?,
        sun_illuminance: number(&environment.sun_illuminance, default.sun_illuminance)?,
        shadows: environment.shadows.unwrap_or(default.shadows),
    };
    Ok(MapFile {
        map: Map { scene: scenes.load(file, &map.gltf)?.0, spawn_points },
        floor,
        environment,
    })
}
