// Where the player's own body is by now: the last position that the server gave, plus the steering since.
//
// The page has no physics. It assumes open ground until the server shows the body going otherwise.

/** @import { Vec3 } from "./math.js" */
/** @import { State } from "./states.js" */
import { add, clamp, distance, subtract } from "./math.js";

/** @typedef {{ sequence: number, sent: number, direction: Vec3 }} Steer */

/** A server that is silent for longer than this, in seconds, has stalled. */
const LONGEST_GUESS = 1;
/** A wrong guess is made up for over about this many seconds. */
const EASING = 0.1;
/** An error of more metres than this is a teleport, and is not eased. */
const LONGEST_EASE = 3;
/** Going this share of its speed off course, a body has met something. */
const OFF_COURSE = 0.15;
/** @type {Vec3} */
const ZERO = [0, 0, 0];

const isWalking = (/** @type {Steer} */ { direction }) => distance(direction, ZERO) > 0;

export class Prediction {
  /** False while the body is moved by other means than steering. */
  isActive = false;
  yaw = 0;
  /** Metres a second. */
  speed = 0;
  #tickRate;
  #lastSequence = 0;
  /** @type {Steer[]} The one in force on the server, and those on their way. */
  #steers = [];
  /** @type {State["steering"]} */
  #inForce;
  /** What the server last said, and the time on this page's clock that its steering had reached. */
  #known = { tick: 0, position: ZERO, time: -Infinity };
  /** @type {Vec3 | undefined} Under the steer in force. */
  #seenVelocity;
  #error = { size: ZERO, since: 0 };

  /** @param {number} tickRate */
  constructor(tickRate) {
    this.#tickRate = tickRate;
  }

  /**
   * @param {Vec3} direction
   * @param {Vec3} drawn where the body is on the screen
   * @param {number} now in seconds
   * @returns {number} the sequence number to send it with
   */
  steer(direction, drawn, now) {
    const steer = { sequence: ++this.#lastSequence, sent: now, direction };
    this.#steers.push(steer);
    if (isWalking(steer)) {
      if (!this.isActive) this.#easeFrom(drawn, now);
      [this.isActive, this.yaw] = [true, Math.atan2(-direction[0], -direction[2])];
    }
    return steer.sequence;
  }

  /**
   * @param {Pick<State, "tick" | "steering">} state
   * @param {Vec3} position the body's, in that state
   * @param {number} now
   */
  confirm({ tick, steering }, position, now) {
    const [drawn, before] = [this.position(now), this.#known];
    const inForce = (this.#inForce = steering ?? this.#inForce);
    this.#steers = this.#steers.filter(({ sequence }) => sequence >= (inForce?.sequence ?? 0));
    const steer = this.#steers.find(({ sequence }) => sequence === inForce?.sequence);
    const reached = steer && inForce ? steer.sent + (tick - inForce.tick + 1) / this.#tickRate : -Infinity;
    this.#known = { tick, position, time: steer ? clamp(reached, now - LONGEST_GUESS, now) : reached };

    const isSameSteer = inForce !== undefined && before.tick >= inForce.tick - 1 && tick > before.tick;
    this.#seenVelocity = isSameSteer ? add(ZERO, subtract(position, before.position), this.#tickRate / (tick - before.tick)) : undefined;
    if (this.#seenVelocity && distance(this.#seenVelocity, ZERO) > 0 && !this.#steers.some(isWalking)) this.isActive = false;
    this.#easeFrom(drawn, now);
  }

  /** @param {number} now */
  position(now) {
    return add(this.#guess(now), this.#error.size, Math.exp((this.#error.since - now) / EASING));
  }

  /**
   * @param {Vec3} drawn
   * @param {number} now
   */
  #easeFrom(drawn, now) {
    const guess = this.#guess(now);
    this.#error = { size: distance(drawn, guess) > LONGEST_EASE ? ZERO : subtract(drawn, guess), since: now };
  }

  /** @param {number} now */
  #guess(now) {
    let [position, spare] = [this.#known.position, LONGEST_GUESS];
    for (const [index, steer] of this.#steers.entries()) {
      if (!isWalking(steer)) continue;
      const seconds = clamp((this.#steers[index + 1]?.sent ?? now) - Math.max(steer.sent, this.#known.time), 0, spare);
      [position, spare] = [add(position, this.#velocity(steer), seconds), spare - seconds];
    }
    return position;
  }

  /**
   * @param {Steer} steer
   * @returns {Vec3}
   */
  #velocity({ sequence, direction }) {
    const [x, , z] = add(ZERO, direction, this.speed);
    const seen = sequence === this.#inForce?.sequence ? this.#seenVelocity : undefined;
    if (!seen || distance(seen, ZERO) > 3 * this.speed) return [x, 0, z];
    const rise = clamp(seen[1], -this.speed, this.speed);
    return Math.hypot(seen[0] - x, seen[2] - z) > OFF_COURSE * this.speed ? [seen[0], rise, seen[2]] : [x, rise, z];
  }
}
