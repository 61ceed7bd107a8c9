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

BOXES = [
    Box("ground", (-256, 256), (-1, 0), (-256, 256), "7dba62"),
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
    *tree("south_tree", -14, 28),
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
