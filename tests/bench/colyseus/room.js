// The peer of the `wire` rows: a Colyseus room of walkers, who are steered as Roost's are.
//
// It has the smallest fields that keep a centimetre, writes them only before a patch, and has no physics.

/** @import { Client } from "@colyseus/core" */
import { Room, Server } from "@colyseus/core";
import { Encoder, schema, t } from "@colyseus/schema";
import { WebSocketTransport } from "@colyseus/ws-transport";

const METRES_PER_SECOND = 4;
Encoder.BUFFER_SIZE = 64 * 1024;

const Player = schema({ name: t.string(), x: t.int16(), y: t.int16(), z: t.int16(), yaw: t.uint8() }, "Player");
const State = schema({ players: t.map(Player) }, "State");

class Walkers extends Room {
  state = new State();
  patchRate = 1000 / 16;
  /** @type {Map<string, { x: number, z: number, dx: number, dz: number, shown: InstanceType<typeof Player> }>} */
  bodies = new Map();

  onCreate() {
    this.onMessage("steer", (client, /** @type {{ x: number, z: number }} */ { x, z }) => {
      const body = this.bodies.get(client.sessionId);
      if (!body) return;
      [body.dx, body.dz] = [x, z];
      body.shown.yaw = Math.round((Math.atan2(-x, -z) * 128) / Math.PI) & 255;
    });
    this.setTimestep((milliseconds) => {
      const stride = (METRES_PER_SECOND * milliseconds) / 1000;
      for (const body of this.bodies.values()) {
        body.x += body.dx * stride;
        body.z += body.dz * stride;
      }
    }, 1000 / 64);
  }

  onBeforePatch() {
    for (const { x, z, shown } of this.bodies.values()) {
      shown.x = Math.round(x * 100);
      shown.z = Math.round(z * 100);
    }
  }

  /**
   * @param {Client} client
   * @param {{ name: string }} options
   */
  onJoin(client, { name }) {
    const shown = new Player({ name, x: 0, y: 90, z: 0, yaw: 0 });
    this.state.players.set(client.sessionId, shown);
    this.bodies.set(client.sessionId, { x: 0, z: 0, dx: 0, dz: 0, shown });
  }

  /** @param {Client} client */
  onLeave(client) {
    this.state.players.delete(client.sessionId);
    this.bodies.delete(client.sessionId);
  }
}

const transport = new WebSocketTransport();
const server = new Server({ transport, greet: false });
server.define("walkers", Walkers);
await server.listen(0, "127.0.0.1");
const address = transport.server?.address();
console.log(`serving http://127.0.0.1:${typeof address === "object" ? address?.port : address}`);
