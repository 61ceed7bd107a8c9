// The parts of the page that need no browser: decoding states, predicting the player's walk, and posing scenes.

/** @import { Vec3 } from "../../host/server/web/math.js" */
/** @import { State } from "../../host/server/web/states.js" */
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { add, compose, distance, transform } from "../../host/server/web/math.js";
import { poseNodes } from "../../host/server/web/parts.js";
import { StateDecoder } from "../../host/server/web/states.js";
import { World } from "../../host/server/web/world.js";

/** @type {{ bytes: string, meaning: unknown }[]} */
const sample = JSON.parse(readFileSync("tests/samples/states-2.json", "utf8"));
const bytesOf = (/** @type {string} */ hex) => Buffer.from(hex.replaceAll(" ", ""), "hex");

test("NET-1: the page reads the sample frames as they are meant", () => {
  assert.ok(sample.length > 10);
  const [decoder, labels, poses] = [new StateDecoder(), new Map(), new Map()];
  for (const { bytes, meaning } of sample) {
    const state = decoder.apply(bytesOf(bytes));
    for (const { id } of state.gone) poses.delete(id);
    for (const { id, label } of state.entities) labels.set(id, label?.text ?? null);
    for (const { id, position, yaw } of state.poses) poses.set(id, [...position.map((it) => Math.round(it * 100)), Math.round((yaw * 128) / Math.PI)]);
    const entities = [...poses].sort(([a], [b]) => a - b).map(([id, pose]) => [id, ...pose, labels.get(id)]);
    assert.deepEqual({ tick: state.tick, steering: state.steering ? Object.values(state.steering) : null, entities }, meaning);
  }
});

test("a damaged state is read or refused, and hangs nothing", () => {
  let [seed, refused] = [1, 0];
  const draw = (/** @type {number} */ below) => (seed = (seed * 48271) % 2147483647) % below;
  const rounds = process.env.ROOST_LONG ? 100_000 : 1000;
  for (let round = 0; round < rounds; round++) {
    const [decoder, world] = [new StateDecoder(), new World()];
    try {
      for (const frame of sample.map(({ bytes }) => bytesOf(bytes))) {
        if (draw(8) === 0) frame.fill(draw(256), draw(frame.length), draw(frame.length));
        world.apply(decoder.apply(frame), 0);
        world.advance(0);
      }
    } catch (error) {
      assert.ok(error instanceof RangeError || error instanceof SyntaxError, String(error));
      refused += 1;
    }
  }
  assert.ok(refused > rounds / 2);
});

/**
 * Plays four seconds against a stand-in for the server, 75 ms away, and answers with where the body
 * was drawn and where it would be with no delay, every 5 ms.
 * @param {Record<number, [number, number]>} keys steers, by millisecond
 * @param {(at: Vec3) => Vec3} ground
 */
function walk(keys, ground) {
  const world = new World();
  world.begin("ada", 64);
  /** @type {Map<number, (() => void)[]>} */
  const later = new Map();
  /** @type {(time: number, what: () => void) => void} */
  const deliver = (time, what) => void later.set(time + 75, [...(later.get(time + 75) ?? []), what]);
  /** @type {Vec3[]} */
  let [body, heading, ideal, intended] = [[0, 0, 0], [0, 0, 0], [0, 0, 0], [0, 0, 0]];
  /** @type {State["steering"]} */
  let steering;
  const frames = [];
  let tick = 0;
  for (let time = 0; time < 4000; time++) {
    later.get(time)?.forEach((what) => what());
    if (time >= (tick * 1000) / 64) {
      [tick, body] = [tick + 1, ground(add(body, heading, 4 / 64))];
      if (tick % 4 === 0) {
        const position = /** @type {Vec3} */ (body.map((it) => Math.round(it * 100) / 100));
        const entities = [{ id: 1, key: "k", look: "character", player: "ada" }];
        /** @type {State} */
        const state = { type: "state", tick, steering, gone: [], entities, poses: [{ id: 1, position, yaw: 0, period: 1 }] };
        const arrival = (time + 75) / 1000;
        deliver(time, () => world.apply(state, arrival));
        steering = undefined;
      }
    }
    ideal = ground(add(ideal, intended, 4 / 1000));
    if (keys[time]) {
      const direction = (intended = [keys[time][0], 0, keys[time][1]]);
      const sequence = world.steer(...keys[time], time / 1000);
      deliver(time, () => ([heading, steering] = [direction, { sequence, tick: tick + 1 }]));
    }
    if (time % 5 === 0 && world.me) {
      world.advance(time / 1000);
      frames.push({ drawn: world.me.position, ideal, body });
    }
  }
  return frames;
}

/** @type {Record<number, [number, number]>} */
const ZIGZAG = { 503: [1, 0], 1210: [0, 1], 1287: [-0.6, 0.8], 2002: [0, 0], 2300: [0, -1], 3011: [0, 0] };

test("NET-4: with 150 ms of delay, a walk on open ground is drawn within two ticks' walk of where it would be with none", () => {
  const hills = (/** @type {Vec3} */ [x, , z]) => /** @type {Vec3} */ ([x, 0.6 * Math.sin(x / 4) * Math.cos(z / 5), z]);
  const frames = walk(ZIGZAG, hills);
  for (const [index, { drawn, ideal }] of frames.entries()) {
    assert.ok(Math.hypot(drawn[0] - ideal[0], drawn[2] - ideal[2]) < 0.13 && Math.abs(drawn[1] - ideal[1]) < 0.15, `${drawn} for ${ideal}`);
    assert.ok(index === 0 || distance(drawn, frames[index - 1].drawn) < 0.03, `it jumped to ${drawn}`);
  }
  const { drawn, body } = frames[frames.length - 1];
  assert.ok(distance(drawn, body) < 0.01);
});

test("NET-4: one who keeps walking into a wall is drawn at the wall", () => {
  const frames = walk({ 500: [1, 0] }, ([x, y, z]) => [Math.min(x, 3), y, z]);
  assert.ok(frames.every(({ drawn }) => drawn[0] < 4) && frames.slice(-300).every(({ drawn }) => Math.abs(drawn[0] - 3) < 0.01));
});

test("NET-3: a part that is moved, painted or removed takes those below it along", () => {
  const at = (/** @type {number} */ y) => compose([0, y, 0], [1, 1, 1]);
  const nodes = [null, 0, 1, 0, 3].map((parent) => ({ parent, matrix: at(1) }));
  const posed = poseNodes(nodes, [{ node: 1, matrix: at(5), color: [1, 0, 0, 1] }, { node: 3, removed: true }]);
  assert.deepEqual(posed.map((node) => node && [transform(node.matrix, [0, 0, 0])[1], node.paint?.[0]]), [[1, undefined], [6, 1], [7, 1], undefined, undefined]);
});
