use roost_world::{Look, Scene, Vec3};
use serde_json::{Value, json};

use super::*;

/// Three corners, then the indices 2, 1, 0.
fn buffer(corners: [f32; 9]) -> Vec<u8> {
    corners.iter().flat_map(|number| number.to_le_bytes()).chain([2, 0, 1, 0, 0, 0, 0, 0]).collect()
}

const CORNERS: [f32; 9] = [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 2.0];

pub fn inline(bytes: &[u8]) -> Value {
    bytes.iter().fold("data:,".to_owned(), |uri, byte| uri + &format!("%{byte:02x}")).into()
}

/// A scene of one node that shows one triangle.
pub fn triangle() -> Value {
    json!({
        "asset": { "version": "2.0" },
        "scenes": [{ "nodes": [0] }],
        "nodes": [{ "name": "col_floor", "mesh": 0 }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "indices": 1, "material": 0 }] }],
        "materials": [{ "pbrMetallicRoughness": { "baseColorFactor": [1.0, 0.214041, 0.0, 0.5] } }],
        "accessors": [
            { "bufferView": 0, "byteOffset": 0, "componentType": 5126, "count": 3, "type": "VEC3" },
            { "bufferView": 0, "byteOffset": 36, "componentType": 5123, "count": 3, "type": "SCALAR" },
        ],
        "bufferViews": [{ "buffer": 0, "byteOffset": 0, "byteLength": 44 }],
        "buffers": [{ "byteLength": 44, "uri": inline(&buffer(CORNERS)) }],
    })
}

fn changed(pointer: &str, value: Value) -> Value {
    let mut scene = triangle();
    *scene.pointer_mut(pointer).unwrap() = value;
    scene
}

pub fn glb() -> Vec<u8> {
    let mut text = changed("/buffers", json!([{ "byteLength": 44 }])).to_string().into_bytes();
    text.resize(text.len().next_multiple_of(4), b' ');
    let size = |bytes: usize| (bytes as u32).to_le_bytes();
    let header =
        [*b"glTF", size(2), size(28 + text.len() + 44), size(text.len()), *b"JSON"].concat();
    [&header, &text, &size(44)[..], b"BIN\0", &buffer(CORNERS)].concat()
}

pub fn site(file: &str, bytes: impl AsRef<[u8]>) -> Site {
    Site::ctf(&format!("[[declares.archetype]]\nid = 'a'\nscene = '{file}'")).beside(file, bytes)
}

pub fn gltf(scene: Value) -> Site {
    site("a.gltf", scene.to_string())
}

pub fn scene_of(site: Site) -> Arc<Scene> {
    let Look::Scene(scene) = site.clean().archetypes[0].look.clone() else { unreachable!() };
    scene
}

pub fn map(text: &str) -> Site {
    Site::ctf("")
        .beside("map.toml", text)
        .beside("a.gltf", triangle().to_string())
        .with_config("session.map = 'kit:ctf'")
}

/// ARC-1, CMP-2
#[test]
fn a_scene_reads_alike_from_glb_inline_and_external_buffers() {
    let scene = scene_of(gltf(triangle()));
    let mesh = &scene.nodes[0].meshes[0];
    assert_eq!(
        (&mesh.vertices[..], &mesh.triangles[..]),
        (&[Vec3::ZERO, Vec3::X, 2.0 * Vec3::Z][..], &[[2, 1, 0]][..])
    );
    assert_eq!(
        mesh.color.map(|channel| (channel * 100.0).round()),
        [100.0, 50.0, 0.0, 50.0],
        "linear becomes sRGB"
    );

    assert_eq!(scene_of(site("a.glb", glb())), scene);
    let external =
        site("models/a.gltf", changed("/buffers/0/uri", json!("caf%C3%A9%20mesh.bin")).to_string());
    assert_eq!(scene_of(external.beside("models/café mesh.bin", buffer(CORNERS))), scene);
}

/// ENT-6
#[test]
fn the_node_tree_keeps_names_and_local_poses_with_parents_first() {
    let matrix = [2, 0, 0, 0, 0, 2, 0, 0, 0, 0, 2, 0, 4, 5, 6, 1];
    let nodes = json!([
        { "name": "frame", "children": [2], "translation": [1, 2, 3] },
        { "name": "knob", "mesh": 0, "matrix": matrix },
        { "children": [1] },
        { "name": "in no scene" },
    ]);
    let scene = scene_of(gltf(changed("/nodes", nodes)));
    let tree: Vec<_> = scene
        .nodes
        .iter()
        .map(|node| (node.name.as_deref(), node.parent, node.translation.x, node.scale.x))
        .collect();
    assert_eq!(
        tree,
        [
            (Some("frame"), None, 1.0, 1.0),
            (None, Some(0), 0.0, 1.0),
            (Some("knob"), Some(1), 4.0, 2.0)
        ]
    );
}

/// OUR-10
#[test]
fn a_damaged_scene_drops_its_mod_and_says_how() {
    let mut far = CORNERS;
    far[4] = f32::NAN;
    for (pointer, value, expected) in [
        ("/scenes/0/nodes/0", json!(9), "it has no node 9"),
        ("/nodes/0/mesh", json!(9), "it has no mesh 9"),
        (
            "/nodes",
            json!([{ "children": [1] }, { "children": [0] }]),
            "node 0 has two parents or is its own ancestor",
        ),
        ("/nodes", json!([{ "children": [1, 1] }, {}]), "node 1 has two parents"),
        ("/nodes", json!([{ "translation": [1e30, 0, 0] }]), "not finite or lies beyond"),
        ("/nodes", json!([{ "rotation": [0, 0, 0, 0] }]), "not finite or lies beyond"),
        ("/nodes", json!([{ "mesh": 0, "scale": [1, 1, 90000] }]), "not finite or lies beyond"),
        ("/buffers/0/uri", inline(&buffer(far)), "not finite or lies beyond"),
        ("/buffers/0/uri", inline(&[0; 8]), "accessor 0 does not fit"),
        ("/buffers/0/uri", json!("gone.bin"), "there is no file workshop/kit/ctf/gone.bin"),
        ("/meshes/0/primitives/0/attributes/POSITION", json!(9), "it has no accessor 9"),
        ("/meshes/0/primitives/0/material", json!(9), "it has no material 9"),
        ("/accessors/0/count", json!(u64::MAX), "accessor 0 does not fit"),
        ("/accessors/0/byteOffset", json!(u64::MAX), "accessor 0 does not fit"),
        ("/accessors/0/count", json!(0), "uses vertex 2 of a mesh that has 0"),
        ("/accessors/0/type", json!("VEC2"), "accessor 0 has the wrong type"),
        ("/bufferViews/0/buffer", json!(9), "does not fit"),
        (
            "/bufferViews/0",
            json!({ "buffer": 0, "byteLength": 44, "byteStride": 4 }),
            "does not fit",
        ),
    ] {
        gltf(changed(pointer, value)).drops(expected);
    }
    site("a.glb", b"glTF\x02\0\0\0\x01\0\0\0").drops("its header is damaged");
    site("a.glb", &glb()[..100]).drops("it is not a whole .glb file");
    site("a.gltf", format!("{{\"extras\":{}", "[".repeat(100_000))).drops("it is not glTF");
}

#[test]
fn a_scene_is_bounded_in_nodes_depth_and_instanced_triangles() {
    let chain = |length: usize| {
        changed(
            "/nodes",
            (1..length).map(|next| json!({ "children": [next] })).chain([json!({})]).collect(),
        )
    };
    assert_eq!(scene_of(gltf(chain(128))).nodes.len(), 128);
    gltf(chain(129)).drops("nest more than 128 deep");
    gltf(changed("/nodes", vec![json!({}); 65_537].into())).drops("the limit is 65536");

    // 10,000 triangles, shown by 201 nodes.
    let mut forest = changed("/nodes", vec![json!({ "mesh": 0 }); 201].into());
    forest["scenes"][0]["nodes"] = (0..201).collect();
    forest["accessors"][1]["count"] = json!(30_000);
    forest["bufferViews"][0]["byteLength"] = json!(70_000);
    forest["buffers"][0]["uri"] = json!("zeros.bin");
    gltf(forest).beside("zeros.bin", vec![0; 70_000]).drops("more than 2000000 triangles");
}

/// MAP-1, MAP-3
#[test]
fn a_map_has_a_scene_spawn_points_in_degrees_and_an_environment() {
    let plain = map("[map]\ngltf = 'a.gltf'").load();
    let light = |content: &Content| {
        let environment = content.environment();
        (environment.sun_direction, environment.sun_illuminance, environment.shadows)
    };
    assert_eq!(light(&plain), (Vec3::new(-0.8, -0.4, 0.0), 10_000.0, true));
    assert_eq!(plain.catalog().map.unwrap().scene.nodes[0].name.as_deref(), Some("col_floor"));

    let full = map(
        "[map]\ngltf = 'a.gltf'\nspawn_points = [{ position = [1, 2, 3], yaw = 180 }, { position = [0, 1, 0] }]\n\
         [environment]\nsun_direction = [0, -1, 0]\nsun_illuminance = 5\nshadows = false",
    )
    .load();
    let points: Vec<_> = full
        .catalog()
        .map
        .unwrap()
        .spawn_points
        .iter()
        .map(|point| (point.position, point.yaw))
        .collect();
    assert_eq!(points, [(Vec3::new(1.0, 2.0, 3.0), std::f32::consts::PI), (Vec3::Y, 0.0)]);
    assert_eq!(light(&full), (Vec3::NEG_Y, 5.0, false));
}

/// MAP-1
#[test]
fn an_unknown_or_missing_key_rejects_the_map() {
    map("[map]").drops("the key `gltf` is missing");
    map("[map]\ngltf = 'a.gltf'\nspawn-points = []").drops("did you mean `spawn_points`?");
    map("[map]\ngltf = 'a.gltf'\n[environment]\nfog = 1").drops("unknown key `fog`");
    map("[map]\ngltf = 'a.gltf'\n[sky]").drops("unknown key `sky`");
    map("[map]\ngltf = 'a.gltf'\nspawn_points = [{ position = [0, nan, 0] }]")
        .drops("this is not a vector");
    map("[map]\ngltf = 'a.gltf'\nspawn_points = [{ position = [0, 0, 0], yaw = inf }]")
        .drops("this is not finite");
}

/// CFG-3, MAP-4
#[test]
fn only_the_chosen_map_is_played_on() {
    let site = map("map.gltf = 'a.gltf'").with_mod("kit:plain", "").with_config("");
    assert_eq!(site.warns("no map is chosen, so the ground is flat").catalog().map, None);
    let site = site.with_config("[session]\nmods = []\nmap = 'kit:ctf'");
    assert_eq!(ids(&site.load()), ["kit:ctf"]);
    let site = site.with_config("session.map = 'kit:plain'");
    site.stops("kit:plain is not a map");
    let mut options = Options::default();
    options.map = Some("kit:ctf".into());
    assert!(Content::load(site.path(""), &options).unwrap().catalog().map.is_some());
}
