//! What an entity looks like, as the JSON that both versions of the protocol send.

use glam::Mat4;
use roost_world::{Label, PartView, Transform};
use serde_json::{Value, json};

use crate::game::Appearance;

pub fn describe(id: u64, appearance: &Appearance) -> String {
    let Appearance {
        key,
        look,
        color,
        scale,
        rotation,
        label,
        player,
        speed,
        carrier,
        held,
        teleports,
        parts,
    } = appearance;
    let description = json!({
        "id": id,
        "key": key,
        "look": look,
        "color": color.map(|color| color.map(short)),
        "scale": scale.map(|scale| scale.to_array().map(short)),
        "rotation": rotation.map(|rotation| rotation.to_array().map(short)),
        "label": label.as_ref().map(describe_label),
        "player": player.as_ref().map(|(_, name)| name),
        "speed": speed.map(short),
        "carried": carrier.map(|_| true),
        "carrier": carrier,
        "held": held.then_some(true),
        "teleports": (*teleports > 0).then_some(teleports),
        "parts": (!parts.is_empty()).then(|| Vec::from_iter(parts.iter().map(describe_part))),
    });
    without_nulls(description).to_string()
}

fn describe_label(label: &Label) -> Value {
    json!({
        "text": label.text,
        "offset": label.offset.to_array().map(short),
        "max_distance": short(label.max_distance),
        "fade": short(label.fade),
    })
}

fn describe_part(part: &PartView) -> Value {
    let Transform { translation, rotation, scale } = part.transform;
    let matrix = Mat4::from_scale_rotation_translation(scale, rotation.normalize(), translation);
    without_nulls(json!({
        "node": part.node,
        "matrix": (!part.removed && matrix.is_finite()).then(|| matrix.to_cols_array().map(short)),
        "color": part.color.map(|color| color.map(short)),
        "label": part.label.as_ref().filter(|label| !label.text.is_empty()).map(describe_label),
        "removed": part.removed.then_some(true),
    }))
}

fn short(number: f32) -> f64 {
    (f64::from(number) * 1e4).round() / 1e4
}

fn without_nulls(mut object: Value) -> Value {
    object.as_object_mut().expect("written as one").retain(|_, value| !value.is_null());
    object
}
