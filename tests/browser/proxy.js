// A link between the browser and a server on loopback, which is slow, and which a test can hold or cut.

/** @import { AddressInfo, Socket } from "node:net" */
/** @import { TestContext } from "node:test" */
import { once } from "node:events";
import { connect, createServer } from "node:net";

/**
 * @param {TestContext} t
 * @param {string} url the server's
 * @param {number} roundTrip in milliseconds
 */
export async function delayingProxy(t, url, roundTrip) {
  /** @type {Set<Socket>} */
  const sockets = new Set();
  /** @type {(from: Socket, to: Socket) => void} */
  const relay = (from, to) => {
    sockets.add(from.setNoDelay());
    from.on("data", (bytes) => setTimeout(() => to.write(bytes), roundTrip / 2));
    from.on("close", () => setTimeout(() => to.end(), roundTrip / 2));
    from.on("error", () => to.destroy());
  };
  const listener = createServer((near) => {
    const far = connect(Number(new URL(url).port), "127.0.0.1");
    relay(near, far);
    relay(far, near);
  });
  await once(listener.listen(0, "127.0.0.1"), "listening");
  const cut = () => sockets.forEach((socket) => socket.destroy());
  t.after(() => {
    listener.close();
    cut();
  });
  return {
    url: `http://127.0.0.1:${/** @type {AddressInfo} */ (listener.address()).port}/`,
    cut,
    hold: (/** @type {boolean} */ on) => sockets.forEach((socket) => (on ? socket.pause() : socket.resume())),
  };
}
