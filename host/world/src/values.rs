//! The checks that every number and text passes on its way into the world.

use glam::{Quat, Vec2, Vec3};

use crate::refusal::refusal;
use crate::{Refusal, WORLD_EXTENT};

pub(crate) fn finite(what: &str, value: f32) -> Result<f32, Refusal> {
    if value.is_finite() {
        return Ok(value);
    }
    Err(refusal!(BadValue, "{what} must be a finite number, not {value}"))
}

/// A speed, range or other size: from zero to the extent of the world.
pub(crate) fn magnitude(what: &str, value: f32) -> Result<f32, Refusal> {
    if (0.0..=WORLD_EXTENT).contains(&finite(what, value)?) {
        return Ok(value);
    }
    Err(refusal!(BadValue, "{what} must not be negative or over {WORLD_EXTENT}, but is {value:?}"))
}

/// A range that a caller may have asked for, kept within the most that is allowed.
pub(crate) fn narrowed(range: Option<f32>, most: f32) -> Result<f32, Refusal> {
    range.map_or(Ok(most), |range| Ok(magnitude("a range", range)?.min(most)))
}

pub(crate) fn in_world(point: Vec3) -> bool {
    point.abs().cmple(Vec3::splat(WORLD_EXTENT)).all()
}

#[inline]
pub(crate) fn vector(what: &str, value: Vec3) -> Result<Vec3, Refusal> {
    if in_world(value) {
        return Ok(value);
    }
    let rule = if value.is_finite() { "within 100 km on each axis" } else { "finite" };
    Err(refusal!(BadValue, "{what} must be {rule}, not {:?}", value.to_array()))
}

pub(crate) fn ground_point(what: &str, value: Vec2) -> Result<Vec2, Refusal> {
    vector(what, on_level(value, 0.0)).map(|_| value)
}

#[inline]
pub(crate) fn destination(to: crate::Destination) -> Result<(), Refusal> {
    vector("a destination", on_level(to.point, to.height.unwrap_or_default())).map(drop)
}

#[inline]
pub(crate) fn rotation(value: Quat) -> Result<Quat, Refusal> {
    let length = value.length_squared();
    if length.is_normal() {
        return Ok(value);
    }
    Err(refusal!(
        BadValue,
        "a rotation must be a finite quaternion that is neither zero nor huge, not {:?}",
        value.to_array()
    ))
}

/// What is said, or typed after a verb.
pub(crate) fn speech(text: &str, cap: u32) -> Result<(), Refusal> {
    if text.len() > cap as usize {
        return Err(Refusal::too_large("the message", text.len(), cap as usize));
    }
    Ok(())
}

/// Text that players will see: short, on one line, and visible unless it is empty.
pub(crate) fn text(what: &str, text: &str, cap: u32) -> Result<(), Refusal> {
    let invisible = |c: char| {
        c.is_whitespace()
            // Unicode's default ignorable code points.
            || matches!(c, '\u{ad}' | '\u{34f}' | '\u{61c}' | '\u{115f}'..='\u{1160}'
                | '\u{17b4}'..='\u{17b5}' | '\u{180b}'..='\u{180f}' | '\u{200b}'..='\u{200f}'
                | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{206f}' | '\u{3164}'
                | '\u{fe00}'..='\u{fe0f}' | '\u{feff}' | '\u{ffa0}' | '\u{fff0}'..='\u{fff8}'
                | '\u{1bca0}'..='\u{1bca3}' | '\u{1d173}'..='\u{1d17a}' | '\u{e0000}'..='\u{e0fff}')
    };
    if text.len() > cap as usize {
        Err(refusal!(BadValue, "{what} is {} bytes, over the limit of {cap}", text.len()))
    } else if text.contains(char::is_control) {
        Err(refusal!(BadValue, "{what} holds a control character; keep it to one plain line"))
    } else if !text.is_empty() && text.chars().all(invisible) {
        Err(refusal!(BadValue, "{what} is only whitespace; write something visible, or \"\""))
    } else {
        Ok(())
    }
}

pub(crate) fn hash_floats(hasher: &mut impl std::hash::Hasher, floats: &[f32]) {
    floats.iter().for_each(|float| hasher.write_u32(float.to_bits()));
}

/// Names one of the world's own promises if it does not hold.
pub(crate) fn promise(holds: bool, what: &'static str) -> Result<(), &'static str> {
    if holds { Ok(()) } else { Err(what) }
}

/// The `(x, z)` of a point.
pub(crate) fn flat(point: Vec3) -> Vec2 {
    Vec2::new(point.x, point.z)
}

pub(crate) fn on_level(point: Vec2, y: f32) -> Vec3 {
    Vec3::new(point.x, y, point.y)
}

/// The yaw that looks along an `(x, z)` direction. Yaw 0 looks along −Z.
pub(crate) fn yaw_toward(direction: Vec2) -> f32 {
    // glam's angles come from libm, so they are the same on every platform. Adding zero turns
    // a negative zero into one that prints as `0`.
    Vec2::new(-direction.y, 0.0 - direction.x).to_angle() + 0.0
}

/// Where a rotation looks, as radians about Y.
pub fn yaw_of(rotation: Quat) -> f32 {
    yaw_toward(flat(rotation.normalize() * Vec3::NEG_Z))
}
