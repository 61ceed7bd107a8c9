"""Writes meadow.gltf: one unit cube, placed and painted many times. Run it after a change."""

import base64
import itertools
import json
import struct
from pathlib import Path
from typing import NamedTuple

Span = tuple[float, float]


class Box(NamedTuple):
    name: str
    x: Span
    y: Span
    z: Span
    color: str
    solid: bool = True


def paving(name: str, x: Span, z: Span, color: str, top: float = 0.02) -> Box:
    return Box(name, x, (0, top), z, color, solid=False)


def tree(name: str, x: float, z: float) -> list[Box]:
    return [
        Box(f"{name}_trunk", (x - 0.25, x + 0.25), (0, 2.2), (z - 0.25, z + 0.25), "7a5233"),
        Box(f"{name}_crown", (x - 1.2, x + 1.2), (2.2, 4), (z - 1.2, z + 1.2), "3d8f4e", False),
    ]


STONE, WOOD, SAND, STEEL = "c9bfae", "9c7448", "dfcfa4", "8fa3b8"
GRASS, WATER, ROOF = "7dba62", "4f9fd1", "b5573f"
WIDE: Span = (-256, 256)


def wall(name: str, x: Span, z: Span, top: float = 1.8) -> Box:
    return Box(name, x, (0, top), z, STONE)


def house(name: str, x: Span, z: Span) -> list[Box]:
    eaves = (x[0] - 0.3, x[1] + 0.3), (z[0] - 0.3, z[1] + 0.3)
    return [wall(name, x, z, 2.4), Box(f"{name}_roof", eaves[0], (2.4, 2.9), eaves[1], ROOF)]


def tower(name: str, x: float, z: float) -> Box:
    return wall(f"tower_{name}", (x - 0.8, x + 0.8), (z - 0.8, z + 0.8), 3)


def bridge() -> list[Box]:
    """Three steps up and three down, between rails."""
    tiers = [((22 + tier * 0.6, 30 - tier * 0.6), 0.2 + tier * 0.2) for tier in range(3)]
    deck = [Box(f"bridge_{top:.1f}", (-1.5, 1.5), (top - 0.2, top), z, WOOD) for z, top in tiers]
    rails = [Box(f"rail_{x}", (x, x + 0.2), (0, 1.4), (23, 29), "7a5233") for x in (-1.7, 1.5)]
    return deck + rails


def river() -> list[Box]:
    """Whoever falls in can jump out, or take the steps on either side of the bridge."""
    steps = [
        Box(f"quay_{x}_{depth}", (x, x + 1.5), (-2, -depth), (24, 24 + depth * 2), STONE)
        for x in (-5, 3.5)
        for depth in (0.25, 0.5, 0.75)
    ]
    return [
        Box("ground", WIDE, (-2, 0), (-256, 24), GRASS),
        Box("river", WIDE, (-2, -1), (24, 28), WATER),
        Box("far_bank", WIDE, (-2, 0), (28, 256), GRASS),
        *steps,
    ]


WOOD_TREES = [(-4, 35), (3, 36), (9, 34), (-7, 41), (12, 40), (-3, 49), (10, 50), (16, 45)]

BOXES = [
    *river(),
    *bridge(),
    wall("wall_north_west", (-28, -2), (-17.5, -17)),
    wall("wall_north_east", (2, 35), (-17.5, -17)),
    wall("wall_south_west", (-28, -1), (20, 20.5)),
    wall("wall_south_east", (1, 35), (20, 20.5)),
    wall("wall_west", (-28.5, -28), (-17.5, 20.5)),
    wall("wall_east", (35, 35.5), (-17.5, 20.5)),
    *(tower(f"{x}_{z}", x, z) for x in (-28.25, 35.25) for z in (-17.25, 20.25)),
    *(
        tower(f"gate_{x}", x, z)
        for x, z in ((-1.8, 20.25), (1.8, 20.25), (-2.8, -17.25), (2.8, -17.25))
    ),
    *house("shop", (1.8, 6.5), (-16, -14.2)),
    *house("tannery", (-10, -6.2), (13, 17)),
    *house("cottage", (-26, -21), (-15, -11)),
    wall("ruin_north", (0, 7), (40, 40.5), 1.2),
    wall("ruin_west", (-0.5, 0), (40, 45), 1.2),
    *(box for x, z in WOOD_TREES for box in tree(f"wood_{x}_{z}", x, z)),
    paving("south_path", (-1, 1), (6, 22), SAND),
    paving("wood_path", (-1, 1), (30, 34), SAND),
    paving("plaza", (-6, 6), (-6, 6), "e4dccb"),
    paving("north_path", (-1, 1), (-18, -6), SAND),
    paving("west_path", (-14, -6), (-5, -3), SAND),
    paving("east_path", (6, 13), (-5, -3), SAND),
    paving("lift_path", (13, 15), (-7, -3), SAND),
    paving("lift_mark", (13, 15), (-8.4, -7), "a8d8f5"),
    paving("pitch", (-20, 20), (-34, -18), "5fa653"),
    paving("halfway_line", (-0.1, 0.1), (-34, -18), "ffffff", top=0.03),
    paving("parade_ground", (16, 32), (4, 16), SAND),
    paving("pen", (-26, -14), (8, 18), "a9845a"),
    paving("savanna", (-42, -30), (-22, -10), "d6c06a"),
    Box("hut_north", (-20, -14), (0, 2.4), (-7.3, -7), STONE),
    Box("hut_south", (-20, -14), (0, 2.4), (-1, -0.7), STONE),
    Box("hut_west", (-20.3, -20), (0, 2.4), (-7.3, -0.7), STONE),
    Box("hut_east_north", (-14.3, -14), (0, 2.4), (-7, -5), STONE),
    Box("hut_east_south", (-14.3, -14), (0, 2.4), (-3, -1), STONE),
    Box("fence_north", (-26, -14), (0, 0.8), (7.8, 8), WOOD),
    Box("fence_south", (-26, -14), (0, 0.8), (18, 18.2), WOOD),
    Box("fence_west", (-26.2, -26), (0, 0.8), (7.8, 18.2), WOOD),
    Box("fence_east", (-14, -13.8), (0, 0.8), (11, 18.2), WOOD),
    Box("ledge_1", (11, 17), (3.5, 3.8), (-13, -9), STEEL),
    Box("ledge_2", (11, 17), (7.5, 7.8), (-13, -9), STEEL),
    Box("tower_west", (11, 11.5), (0, 7.5), (-13, -12.5), STONE),
    Box("tower_east", (16.5, 17), (0, 7.5), (-13, -12.5), STONE),
    *tree("apple_tree", -10, -14),
    *tree("east_tree", 26, -8),
    *tree("south_tree", -14, 31),
]

CORNERS = list(itertools.product((-0.5, 0.5), repeat=3))
FACES = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]


def linear(color: str) -> list[float]:
    """glTF colours are linear, not sRGB."""
    return [round(((byte / 255 + 0.055) / 1.055) ** 2.4, 4) for byte in bytes.fromhex(color)] + [1]


def nodes(box: Box, colors: list[str]) -> list[dict[str, object]]:
    """Only nodes named col_* collide, and those are not drawn, so a solid box needs two."""
    spans = (box.x, box.y, box.z)
    placed = {
        "mesh": colors.index(box.color),
        "translation": [round((low + high) / 2, 3) for low, high in spans],
        "scale": [round(high - low, 3) for low, high in spans],
    }
    names = [box.name, f"col_{box.name}"] if box.solid else [box.name]
    return [{"name": name, **placed} for name in names]


def document() -> dict[str, object]:
    vertices = struct.pack("<24f", *itertools.chain(*CORNERS))
    indices = struct.pack("<36H", *(i for a, b, c, d in FACES for i in (a, b, c, a, c, d)))
    data = base64.b64encode(vertices + indices).decode()
    colors = list(dict.fromkeys(box.color for box in BOXES))
    placed = [node for box in BOXES for node in nodes(box, colors)]
    bounds = {"min": CORNERS[0], "max": CORNERS[-1]}
    return {
        "asset": {"version": "2.0"},
        "scene": 0,
        "scenes": [{"nodes": list(range(len(placed)))}],
        "nodes": placed,
        "meshes": [
            {"primitives": [{"attributes": {"POSITION": 0}, "indices": 1, "material": index}]}
            for index in range(len(colors))
        ],
        "materials": [
            {"pbrMetallicRoughness": {"baseColorFactor": linear(color), "metallicFactor": 0}}
            for color in colors
        ],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "count": 8, "type": "VEC3", **bounds},
            {"bufferView": 1, "componentType": 5123, "count": 36, "type": "SCALAR"},
        ],
        "bufferViews": [
            {"buffer": 0, "byteLength": len(vertices)},
            {"buffer": 0, "byteOffset": len(vertices), "byteLength": len(indices)},
        ],
        "buffers": [
            {
                "byteLength": len(vertices + indices),
                "uri": f"data:application/octet-stream;base64,{data}",
            }
        ],
    }


if __name__ == "__main__":
    Path(__file__).with_name("meadow.gltf").write_text(json.dumps(document()) + "\n")
