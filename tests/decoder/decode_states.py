"""A decoder of binary states, written from docs/binary-states.md to show that it suffices.

Run: python3 tests/decoder/decode_states.py tests/samples/states-2.json
"""

import json
import sys
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

Vector = tuple[int, ...]


class Reader:
    def __init__(self, data: bytes) -> None:
        self.rest = data

    def take(self, count: int) -> bytes:
        if count > len(self.rest):
            raise ValueError("the bytes end too soon")
        taken, self.rest = self.rest[:count], self.rest[count:]
        return taken

    def byte(self) -> int:
        return self.take(1)[0]

    def number(self, signed: bool = False) -> int:
        value = shift = 0
        while True:
            byte = self.byte()
            value |= (byte & 0x7F) << shift
            shift += 7
            if byte < 0x80:
                return value - (1 << shift) if signed and byte & 0x40 else value

    def vector(self, axes: int) -> Vector:
        return tuple(self.number(signed=True) for _ in range(axes))


@dataclass(frozen=True)
class Member:
    id: int
    position: Vector
    yaw: int
    step: Vector = (0, 0, 0)

    def moved(self, change: Vector, yaw: int) -> "Member":
        step = add(self.step, change)
        return Member(self.id, add(self.position, step), yaw, step)

    def still(self) -> "Member":
        return replace(self, step=(0, 0, 0))


def add(a: Vector, b: Vector) -> Vector:
    return tuple(x + y for x, y in zip(a, b, strict=True))


def follow(instructions: Reader, before: list[Member]) -> list[Member]:
    """Return the members that a group has after a section's instructions."""
    old = list(before)
    new: list[Member] = []

    def next_member() -> Member:
        if not old:
            raise ValueError("an instruction goes past the last member")
        return old.pop(0)

    while instructions.rest:
        code = instructions.number()
        if code <= 26:
            member = next_member()
            new.append(member.moved((code % 3 - 1, code // 3 % 3 - 1, code // 9 - 1), member.yaw))
        elif code <= 42:
            member, bits = next_member(), code - 27
            change = tuple(instructions.number(signed=True) if bits & b else 0 for b in (1, 2, 4))
            new.append(member.moved(change, instructions.byte() if bits & 8 else member.yaw))
        elif code <= 44:
            # Drawing on after 44 is optional, so it is the same as 43 here.
            next_member()
        elif code == 45:
            new.append(Member(instructions.number(), instructions.vector(3), instructions.byte()))
        else:
            new.extend(next_member().still() for _ in range(code - 45))
    new.extend(member.still() for member in old)
    return sorted(new, key=lambda member: member.id)


class Decoder:
    def __init__(self) -> None:
        # A square's key is its x and z. The nearest have no square, so theirs is ().
        self.groups: dict[Vector, list[Member]] = {}
        self.labels: dict[int, str | None] = {}
        self.poses: dict[int, Vector] = {}

    def change(self, key: Vector, instructions: Reader) -> None:
        self.groups[key] = follow(instructions, self.groups.get(key, []))
        self.poses.update({m.id: (*m.position, m.yaw) for m in self.groups[key]})

    def decode(self, frame: Reader) -> dict[str, Any]:
        """Apply one state, and return its meaning in the sample's form."""
        tick = frame.number()
        steering = None
        while frame.rest:
            kind = frame.number()
            content = Reader(frame.take(frame.number()))
            if kind == 0:
                description = json.loads(content.rest.decode())
                self.labels[description["id"]] = description.get("label", {}).get("text")
            elif kind == 1:
                square = content.vector(2)
                content.number()  # The period does not affect positions.
                self.change(square, content)
            elif kind == 2:
                self.change((), content)
            elif kind == 3:
                self.groups.pop(content.vector(2), None)
            elif kind == 4:
                steering = [content.number(), tick - content.number()]
        # Only now, since an entity may leave one group before it joins another.
        kept = {member.id for group in self.groups.values() for member in group}
        self.poses = {id: pose for id, pose in self.poses.items() if id in kept}
        self.labels = {id: label for id, label in self.labels.items() if id in kept}
        entities = [[id, *self.poses[id], self.labels[id]] for id in sorted(self.labels)]
        return {"entities": entities, "steering": steering, "tick": tick}


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit("usage: decode_states.py SAMPLE.json")
    frames = json.loads(Path(sys.argv[1]).read_bytes())
    if not frames:
        sys.exit(f"{sys.argv[1]} has no frames")
    decoder = Decoder()
    for number, frame in enumerate(frames, start=1):
        name = f"frame {number} of {len(frames)}"
        try:
            decoded = decoder.decode(Reader(bytes.fromhex(frame["bytes"])))
        except ValueError as error:
            sys.exit(f"{name} cannot be decoded: {error}")
        if decoded != frame["meaning"]:
            sys.exit(f"{name} differs:\n  decoded {decoded}\n  meaning {frame['meaning']}")
    print(f"{len(frames)} frames agree")


if __name__ == "__main__":
    main()
