// Does to room.js what `roost swarm --crowd --json` does to Roost, with the same courses.

import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";

import { Client } from "@colyseus/sdk";

const GOLDEN_ANGLE = 2.399963;

const { values, positionals: [url] } = parseArgs({
  allowPositionals: true,
  options: { players: { type: "string" }, seconds: { type: "string" }, crowd: { type: "boolean" }, json: { type: "boolean" } },
});

/** @param {number} number */
async function join(number) {
  const room = await new Client(url).joinOrCreate("walkers", { name: `swarm0000-${number}` });
  const tally = { room, states: 0, bytes: 0 };
  const decode = room.serializer.patch.bind(room.serializer);
  room.serializer.patch = (bytes, from) => {
    tally.states += 1;
    tally.bytes += bytes.length + (bytes.length < 126 ? 2 : 4);
    // Only one decodes, since all of them would take the server's cores.
    return number === 0 ? decode(bytes, from) : [];
  };
  let heading = number * GOLDEN_ANGLE;
  const steer = () => {
    room.send("steer", { x: Math.cos(heading), z: Math.sin(heading) });
    heading += 0.3 + (number % 7) / 10;
  };
  setTimeout(() => setInterval(steer, 1000), ((number * GOLDEN_ANGLE) % 1) * 1000);
  return tally;
}

const tallies = [];
for (let number = 0; number < Number(values.players); number++) tallies.push(await join(number));
await sleep(2000);
console.error(`${tallies.length} are in`);
for (const tally of tallies) tally.states = tally.bytes = 0;
const began = performance.now();
await sleep(Number(values.seconds) * 1000);
const seconds = (performance.now() - began) / 1000;

/** @type {(counts: number[]) => { median: number }} */
const rate = (counts) => ({ median: counts.sort((a, b) => a - b)[counts.length >> 1] / seconds });
console.log(JSON.stringify({
  states_per_second: rate(tallies.map(({ states }) => states)),
  bytes_per_second: rate(tallies.map(({ bytes }) => bytes)),
  in_sight: { median: tallies[0].room.state.players.size },
}));
process.exit();
