//! glTF files as modelling tools write them: with rigs, shape keys, instances and much that a server
//! has no use for.

use std::f32::consts::FRAC_1_SQRT_2;

use roost_world::{Scene, Vec3};
use serde_json::{Value, json};

use super::scenes::{gltf, inline, map, scene_of, site, triangle};
use super::*;

const I8: u32 = 5120;
const U8: u32 = 5121;
const I16: u32 = 5122;
const U16: u32 = 5123;
const F32: u32 = 5126;

/// Adds a buffer with one view of it, and gives the view's index.
fn view(file: &mut Value, kind: u32, numbers: &[f32]) -> usize {
    let encode = |&number: &f32| match kind {
        F32 => number.to_le_bytes().to_vec(),
        I16 | U16 => (number as i32).to_le_bytes()[..2].to_vec(),
        _ => vec![number as i32 as u8],
    };
    let bytes: Vec<u8> = numbers.iter().flat_map(encode).collect();
    let buffer = push(file, "buffers", json!({ "byteLength": bytes.len(), "uri": inline(&bytes) }));
    push(file, "bufferViews", json!({ "buffer": buffer, "byteLength": bytes.len() }))
}

fn accessor<const N: usize>(file: &mut Value, kind: u32, elements: &[[f32; N]]) -> usize {
    let shape = if N == 16 { "MAT4".to_owned() } else { format!("VEC{N}") };
    let view = view(file, kind, elements.as_flattened());
    let count = elements.len();
    let written =
        json!({ "bufferView": view, "componentType": kind, "count": count, "type": shape });
    push(file, "accessors", written)
}

fn push(file: &mut Value, list: &str, item: Value) -> usize {
    let list = file[list].as_array_mut().unwrap();
    list.push(item);
    list.len() - 1
}

/// Asserts where the vertices are in the scene's own frame.
#[track_caller]
fn assert_corners(scene: &Scene, expected: &[[f32; 3]]) {
    let placed = |index: usize, mut point: Vec3| {
        let mut next = Some(index);
        while let Some(node) = next.map(|index| &scene.nodes[index]) {
            (point, next) = (node.translation + node.rotation * (node.scale * point), node.parent);
        }
        point
    };
    let mut found = Vec::new();
    for (index, node) in scene.nodes.iter().enumerate() {
        found.extend(node.meshes.iter().flat_map(|it| &it.vertices).map(|it| placed(index, *it)));
    }
    let close = |(a, b): (&Vec3, &[f32; 3])| a.distance(Vec3::from(*b)) < 0.001;
    assert!(found.len() == expected.len() && found.iter().zip(expected).all(close), "{found:?}");
}

/// SCN-1
#[test]
fn nothing_that_the_host_ignores_can_refuse_a_file() {
    let mut file = triangle();
    let pointer = json!({ "KHR_animation_pointer": { "pointer": "/materials/0/emissiveFactor" } });
    let channel = json!({ "sampler": 0, "target": { "path": "pointer", "extensions": pointer } });
    file["animations"] =
        json!([{ "channels": [channel], "samplers": [{ "input": 2, "output": 2 }] }]);
    file["cameras"] = json!([{ "type": "panoramic" }]);
    file["textures"] = json!([{ "extensions": { "EXT_texture_webp": { "source": 0 } } }]);
    file["images"] = json!([{ "uri": "../not here.webp" }]);
    file["skins"] = json!([{ "name": "of nothing" }]);
    file["extensions"] = json!({ "KHR_lights_punctual": { "lights": [{ "type": "area" }] } });
    file["extensionsUsed"] = json!(["ACME_anything"]);
    file["nodes"][0]["camera"] = json!(7);
    file["nodes"][0]["extensions"] = json!({ "KHR_lights_punctual": { "light": 0 } });
    file["nodes"][0]["extras"] = json!({ "notes": "{,".repeat(600_000), "deep": "DEEP" });
    file["materials"][0]["emissiveFactor"] = json!([1, 1, 1, 1]);
    file["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"] = json!({});
    file["accessors"][0]["min"] = json!([null, null, null]);
    file["meshes"][0]["primitives"][0]["attributes"]["_WIND"] = json!(2);
    file["meshes"][0]["primitives"][0]["targets"] = json!([{ "POSITION": 99 }]);
    push(
        &mut file["meshes"][0],
        "primitives",
        json!({ "mode": 1, "attributes": { "POSITION": 2 } }),
    );
    push(&mut file, "scenes", json!({ "name": "Scene.001" }));
    push(&mut file, "nodes", json!({ "name": "in no scene", "scale": [null, 1, 1] }));
    push(&mut file, "meshes", json!({ "name": "empty" }));
    push(&mut file, "materials", json!({ "pbrMetallicRoughness": { "baseColorFactor": [1] } }));
    push(&mut file, "accessors", json!({ "componentType": 5130, "type": "SCALAR", "sparse": {} }));
    push(&mut file, "buffers", json!({ "byteLength": 8, "uri": "animations not shipped.bin" }));
    let text = file.to_string().replace("\"DEEP\"", &("[".repeat(500) + &"]".repeat(500)));
    assert_eq!(scene_of(site("a.gltf", text)), scene_of(gltf(triangle())));

    file["scene"] = json!(1);
    assert_eq!(scene_of(gltf(file)).nodes, []);
}

/// SCN-2
#[test]
fn a_required_extension_is_refused_by_name_unless_it_leaves_geometry_alone() {
    let requiring = |name: &str| {
        let mut file = triangle();
        file["extensionsRequired"] = json!(["KHR_texture_transform", name]);
        gltf(file)
    };
    for name in [
        "KHR_lights_punctual",
        "KHR_materials_pbrSpecularGlossiness",
        "KHR_texture_basisu",
        "EXT_texture_webp",
        "KHR_animation_pointer",
        "EXT_mesh_gpu_instancing",
    ] {
        requiring(name).clean();
    }
    for name in [
        "KHR_draco_mesh_compression",
        "KHR_meshopt_compression",
        "KHR_mesh_quantization",
        "CESIUM_RTC",
        "ACME_materials_displacement",
        "unheard",
    ] {
        requiring(name).drops(&format!("it requires the extension {name},"));
    }
}

fn scaled_and_moved(scale: f32, [x, y, z]: [f32; 3]) -> [f32; 16] {
    let s = scale;
    [s, 0.0, 0.0, 0.0, 0.0, s, 0.0, 0.0, 0.0, 0.0, s, 0.0, x, y, z, 1.0]
}

/// A rig in centimetres, as Blender writes one: the armature has the scale, the mesh is its child
/// with vertices in metres, and the inverse bind matrices undo the rest. The triangle's first corner
/// follows the hip, its second the hand, and its third both.
fn rig() -> Value {
    let mut file = triangle();
    file["nodes"] = json!([
        { "name": "Armature", "scale": [0.01, 0.01, 0.01], "children": [1, 2] },
        { "name": "col_body", "mesh": 0, "skin": 0 },
        { "name": "Hip", "children": [3] },
        { "name": "Hand", "translation": [100, 0, 0] },
    ]);
    let unbind = [scaled_and_moved(100.0, [0.0; 3]), scaled_and_moved(100.0, [-100.0, 0.0, 0.0])];
    file["skins"] =
        json!([{ "joints": [2, 3], "inverseBindMatrices": accessor(&mut file, F32, &unbind) }]);
    let joints = accessor(&mut file, U8, &[[0.0, 1.0, 0.0, 0.0]; 3]);
    let weights = [[1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0], [0.5, 0.5, 0.0, 0.0]];
    let weights = accessor(&mut file, F32, &weights);
    file["meshes"][0]["primitives"][0]["attributes"] =
        json!({ "POSITION": 0, "JOINTS_0": joints, "WEIGHTS_0": weights });
    file
}

const AS_MODELLED: [[f32; 3]; 3] = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 0.0, 2.0]];

/// SCN-3
#[test]
fn a_skinned_mesh_is_placed_by_its_joints_and_not_by_its_node() {
    assert_corners(&scene_of(gltf(rig())), &AS_MODELLED);
    for scale in [3, 0] {
        let mut file = rig();
        file["nodes"][1]["scale"] = json!([scale, 1, 1]);
        file["nodes"][1]["translation"] = json!([500, 0, 0]);
        assert_corners(&scene_of(gltf(file)), &AS_MODELLED);
    }

    let mut posed = rig();
    posed["nodes"][0]["translation"] = json!([10, 0, 0]);
    posed["nodes"][3]["translation"] = json!([100, 200, 0]);
    let expected = [[10.0, 0.0, 0.0], [11.0, 2.0, 0.0], [10.0, 1.0, 2.0]];
    assert_corners(&scene_of(gltf(posed.clone())), &expected);

    // The same weights as whole numbers, in two sets.
    let only = |joint: f32| [[joint, 0.0, 0.0, 0.0]; 3];
    let shares = |shares: [f32; 3]| shares.map(|share| [share, 0.0, 0.0, 0.0]);
    posed["meshes"][0]["primitives"][0]["attributes"] = json!({
        "POSITION": 0,
        "JOINTS_0": accessor(&mut posed, U16, &only(0.0)),
        "WEIGHTS_0": accessor(&mut posed, U16, &shares([65_535.0, 0.0, 32_896.0])),
        "JOINTS_1": accessor(&mut posed, U8, &only(1.0)),
        "WEIGHTS_1": accessor(&mut posed, U8, &shares([0.0, 255.0, 128.0])),
    });
    assert_corners(&scene_of(gltf(posed)), &expected);
}

/// SCN-3
#[test]
fn a_damaged_rig_drops_its_mod_and_says_how() {
    for (pointer, value, expected) in [
        ("/nodes/1/skin", json!(9), "it has no skin 9"),
        ("/skins/0/joints", json!([2]), "a vertex uses joint 1 of a skin that has 1"),
        ("/skins/0/joints", json!([2, 3, 0]), "fewer inverse bind matrices than joints"),
        ("/accessors/4/count", json!(2), "does not have weights for each vertex"),
        (
            "/accessors/2",
            json!({ "componentType": F32, "type": "MAT4", "count": u64::MAX }),
            "values to pose",
        ),
    ] {
        let mut file = rig();
        *file.pointer_mut(pointer).unwrap() = value;
        gltf(file).drops(expected);
    }
}

/// SCN-3
#[test]
fn shape_keys_have_their_default_weights_and_may_be_sparse() {
    let mut file = triangle();
    let sparse = json!({
        "count": 1,
        "indices": { "bufferView": view(&mut file, U8, &[2.0]), "componentType": U8 },
        "values": { "bufferView": view(&mut file, F32, &[0.0, 4.0, 0.0]) },
    });
    let key = json!({ "componentType": F32, "count": 3, "type": "VEC3", "sparse": sparse });
    file["meshes"][0]["primitives"][0]["targets"] =
        json!([{ "POSITION": push(&mut file, "accessors", key) }]);
    file["meshes"][0]["weights"] = json!([0.5]);
    let lifted = |height| [AS_MODELLED[0], AS_MODELLED[1], [0.0, height, 2.0]];
    assert_corners(&scene_of(gltf(file.clone())), &lifted(2.0));
    file["nodes"][0]["weights"] = json!([1]);
    assert_corners(&scene_of(gltf(file)), &lifted(4.0));
}

/// The triangle's node, 8 m up, with the instances that `attributes` adds to the file.
fn instanced(attributes: impl FnOnce(&mut Value) -> Value) -> Value {
    let mut file = triangle();
    let attributes = attributes(&mut file);
    file["nodes"][0]["translation"] = json!([0, 8, 0]);
    file["nodes"][0]["extensions"] =
        json!({ "EXT_mesh_gpu_instancing": { "attributes": attributes } });
    file
}

/// SCN-4
#[test]
fn each_instance_is_a_copy_with_its_own_place_turn_and_size() {
    let all = instanced(|file| {
        let quarter_turn = [0.0, FRAC_1_SQRT_2, 0.0, FRAC_1_SQRT_2];
        json!({
            "TRANSLATION": accessor(file, F32, &[[5.0, 0.0, 0.0], [10.0, 0.0, 0.0]]),
            "ROTATION": accessor(file, F32, &[[0.0, 0.0, 0.0, 1.0], quarter_turn]),
            "SCALE": accessor(file, F32, &[[1.0; 3], [3.0, 1.0, 1.0]]),
            "_ID": 99,
        })
    });
    let first = [[5.0, 8.0, 0.0], [6.0, 8.0, 0.0], [5.0, 8.0, 2.0]];
    let second = [[10.0, 8.0, 0.0], [10.0, 8.0, -3.0], [12.0, 8.0, 0.0]];
    assert_corners(&scene_of(gltf(all)), &[first, second].concat());

    for (kind, root_half) in [(I8, 90.0), (I16, 23_170.0)] {
        let turn = [[0.0, -root_half, 0.0, root_half]];
        let turned = instanced(|file| json!({ "ROTATION": accessor(file, kind, &turn) }));
        assert_corners(
            &scene_of(gltf(turned)),
            &[[0.0, 8.0, 0.0], [0.0, 8.0, 1.0], [-2.0, 8.0, 0.0]],
        );
    }
    let unmoved = instanced(|_| json!({ "_ID": 0 }));
    assert_corners(&scene_of(gltf(unmoved)), &AS_MODELLED.map(|[x, _, z]| [x, 8.0, z]));
}

/// SCN-4, MAP-2
#[test]
fn a_player_stands_on_the_last_instance_of_a_collider() {
    let slabs = instanced(|file| {
        json!({
            "TRANSLATION": accessor(file, F32, &[[0.0; 3], [50.0, 2.0, 0.0]]),
            "SCALE": accessor(file, F32, &[[20.0; 3]; 2]),
        })
    });
    let land = roost_tests::Mod::new("land")
        .file("map.toml", "[map]\ngltf = 'a.gltf'")
        .file("a.gltf", slabs.to_string());
    roost_tests::Stage::of([land])
        .config("[session]\nmap = 't:land'")
        .run("join ada\nwait 2\nplace ada 53 13 3\nwait 2s\nexpect-at ada 53 10.9 3 within 0.1");
}

/// SCN-4
#[test]
fn instances_are_counted_before_they_are_made() {
    let zeros = |count: u64| json!({ "componentType": F32, "count": count, "type": "VEC3" });
    for count in [262_145, u64::MAX] {
        let forest =
            instanced(|file| json!({ "TRANSLATION": push(file, "accessors", zeros(count)) }));
        gltf(forest).drops("more than 262144 primitives");
    }
    let uneven =
        instanced(|file| json!({ "TRANSLATION": 0, "SCALE": push(file, "accessors", zeros(2)) }));
    gltf(uneven).drops("the instances of node 0 have lists of unequal length");
}

/// MAP-5
#[test]
fn a_map_in_which_nothing_collides_draws_a_warning() {
    for nodes in [
        json!([{ "name": "Ground", "mesh": 0 }]),
        json!([{ "name": "COL_ground", "mesh": 0 }]),
        json!([{ "name": "col_all", "children": [1] }, { "name": "Ground", "mesh": 0 }]),
    ] {
        let mut file = triangle();
        file["nodes"] = nodes;
        let site = map("[map]\ngltf = 'a.gltf'").beside("a.gltf", file.to_string());
        let content = site.warns("map.toml: nothing in this map collides");
        assert_has(content.problems[0].fix(), "with `col_`");
    }
    map("[map]\ngltf = 'a.gltf'").clean();
}
