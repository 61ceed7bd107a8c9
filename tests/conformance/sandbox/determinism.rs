//! The same content, script and seed give the same transcript.

use roost_host::SessionOptions;
use roost_tests::assets::Node;
use roost_tests::{Mod, Stage};

use crate::kit::kit;

/// OUR-1, THG-2, THG-5, EVT-1
#[test]
fn a_script_and_a_seed_give_a_byte_identical_transcript() {
    let points =
        "spawn_points = [{ position = [2, 3, 0], yaw = 0 }, { position = [-2, 3, 1], yaw = 90 }]";
    let busy = kit("a")
        .hooks("on_join on_tick")
        .on("init", "spawn pad 0 0.5 0; repeat 20 p{i} = spawn pig {i} 4 1; repeat 20 act p{i} go 0 0; timer every 9")
        .on("join", "event-id; user; profile; things key body")
        .on("timer", "random; entropy; clock; things sense p7 3; burn 100000")
        .with_client("wave=key:f")
        .on("client-input", "entropy; event-id");
    let floor = Node::cuboid("col_floor", [0.0, -0.5, 0.0], [99.0, 1.0, 99.0]);
    let stage =
        Stage::of([busy, kit("b").hooks("on_tick").on("tick", "spin"), Mod::map([floor], points)]);
    let stage = stage.limits("fuel_per_second = 64_000_000; call_ticks = 50").troubled();
    let script = "join ada\njoin guest gil\njoin bot rex\nas ada go 0 0\nwait 1s\nas gil press key:f\nwait 1s\nwhere ada\nmods";
    let transcript =
        |seed| stage.start_with(SessionOptions::default().seed(seed)).run(script).transcript();

    let first = transcript(7);
    assert!(
        ["contact started", "t:b failed", "@gil input = "].iter().all(|text| first.contains(text)),
        "{first}"
    );
    assert_eq!(first, transcript(7));
    assert_ne!(first, transcript(8));
}
