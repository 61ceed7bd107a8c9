//! Which of a file's required extensions can be passed over.

/// What an extension's name starts with, after its vendor's prefix, when it is about something other
/// than where triangles are. `KHR_materials_unlit` and `EXT_texture_webp` are two.
const NOT_GEOMETRY: [&str; 9] = [
    "animation_",
    "audio",
    "interactivity",
    "lights_",
    "materials_",
    "packing_",
    "techniques_",
    "texture_",
    "xmp",
];
const INSTANCING: &str = "EXT_mesh_gpu_instancing";

/// An extension that is used but not required has a fallback in plain glTF, so it needs no check.
pub(super) fn check_required(required: &[String]) -> Result<(), String> {
    let is_harmless = |name: &str| {
        let topic = name.split_once('_').map_or("", |(_, topic)| topic);
        NOT_GEOMETRY.iter().any(|start| topic.starts_with(start)) && !topic.contains("displace")
    };
    match required.iter().find(|name| *name != INSTANCING && !is_harmless(name)) {
        Some(name) => Err(format!(
            "it requires the extension {name}, which may change its geometry and which the host \
             does not read"
        )),
        None => Ok(()),
    }
}
