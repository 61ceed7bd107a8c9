// The entities near the player, shown a moment in the past so that they glide between updates. The
// player's own body, while they steer it, is shown a moment ahead.

/** @import { Vec3 } from "./math.js" */
/** @import { Description } from "./protocol.js" */
/** @import { Pose, State } from "./states.js" */
import { clamp, distance, mix } from "./math.js";
import { Prediction } from "./prediction.js";

/**
 * One that `expires` has crossed into a square of which no update has come since.
 * @typedef {{ tick: number, position: Vec3, yaw: number }} Sample
 * @typedef {{ about: Description, samples: Sample[], position: Vec3, yaw: number, expires?: number }} Entity
 */

/** A step longer than this, in metres for each frame that it took, is a teleport and is not smoothed. */
const LONGEST_GLIDE = 8;
const KEPT_SAMPLES = 8;
const FRAMES_PER_SECOND = 16;
/** How many frames in the past things are shown. */
const DELAY = 1.6;
/** The longest that a square goes without an update. */
const SLOWEST_SECONDS = 2.2;
/** Metres a second, for a player whose description has no `speed`. */
const USUAL_SPEED = 4;

export class World {
  /** @type {Map<number, Entity>} */
  entities = new Map();
  /** @type {Entity | undefined} The player's own body. */
  me;
  #name = "";
  #tickRate = 64;
  #ticksPerFrame = 4;
  /** The server's tick when this page's clock read zero. */
  #clock = 0;
  #prediction = new Prediction(64);

  /**
   * @param {string} name
   * @param {number} tickRate
   */
  begin(name, tickRate) {
    [this.#name, this.#tickRate, this.#ticksPerFrame] = [name, tickRate, Math.max(1, Math.floor(tickRate / FRAMES_PER_SECOND))];
    [this.me, this.#prediction] = [undefined, new Prediction(tickRate)];
    this.entities.clear();
  }

  /**
   * @param {number} x
   * @param {number} z
   * @param {number} now in seconds
   * @returns {number} the sequence number to send it with
   */
  steer(x, z, now) {
    return this.#prediction.steer([x, 0, z], this.me?.position ?? [0, 0, 0], now);
  }

  /**
   * @param {State} state
   * @param {number} now
   * @returns {Entity[]} those that a field took or let go
   */
  apply(state, now) {
    const error = state.tick - now * this.#tickRate - this.#clock;
    this.#clock += Math.abs(error) > this.#tickRate / 2 ? error : error * 0.05;
    for (const { id, hasCrossed } of state.gone) {
      const entity = this.entities.get(id);
      if (entity && hasCrossed) entity.expires = now + SLOWEST_SECONDS;
      else this.entities.delete(id);
    }

    const caught = [];
    for (const about of state.entities) {
      const entity = this.entities.get(about.id) ?? { about, samples: [], position: [0, 0, 0], yaw: 0 };
      if (entity.about.held !== about.held) caught.push(entity);
      // With no earlier sample, the pose that comes with a description is not smoothed.
      if (entity.about.teleports !== about.teleports) entity.samples = [];
      this.entities.set(about.id, Object.assign(entity, { about, expires: undefined }));
      if (about.player === this.#name) this.me = entity;
    }
    if (this.me?.about.player !== this.#name || this.entities.get(this.me.about.id) !== this.me) this.me = undefined;

    for (const pose of state.poses) {
      const entity = this.entities.get(pose.id);
      if (entity) this.#addSample(entity, state.tick, pose);
    }
    this.#prediction.confirm(state, this.me?.samples.at(-1)?.position ?? [0, 0, 0], now);
    this.#prediction.speed = this.me?.about.held ? 0 : (this.me?.about.speed ?? USUAL_SPEED);
    return caught;
  }

  /**
   * Moves each entity to where it should be drawn.
   * @param {number} now
   */
  advance(now) {
    const tick = this.#clock + now * this.#tickRate - this.#ticksPerFrame * DELAY;
    const steered = this.#prediction.isActive ? this.me : undefined;
    for (const entity of this.entities.values()) {
      const { samples, about, expires = Infinity } = entity;
      while (samples.length > 1 && samples[1].tick <= tick) samples.shift();
      if (expires < now) this.entities.delete(about.id);
      else if (steered && (entity === steered || about.carrier === steered.about.key)) {
        [entity.position, entity.yaw] = [this.#prediction.position(now), this.#prediction.yaw];
      } else if (samples.length > 0) {
        const [from, to = from] = samples;
        const share = to === from ? 0 : clamp((tick - from.tick) / (to.tick - from.tick), 0, 1);
        const swing = to.yaw - from.yaw;
        entity.position = mix(from.position, to.position, share);
        entity.yaw = from.yaw + Math.atan2(Math.sin(swing), Math.cos(swing)) * share;
      }
    }
  }

  /**
   * @param {Entity} entity
   * @param {number} tick
   * @param {Pose} pose
   */
  #addSample(entity, tick, { position, yaw, period }) {
    const [last, frame] = [entity.samples.at(-1), this.#ticksPerFrame];
    // One that is sent seldom glides until its next update.
    const sample = { tick: tick + (period - 1) * frame, position, yaw };
    if (!last || distance(last.position, position) > LONGEST_GLIDE * period) {
      Object.assign(entity, { samples: [sample], position, yaw });
    } else if (period > 1 || last.tick >= tick) {
      entity.samples = [{ tick: tick - frame, position: entity.position, yaw: entity.yaw }, sample];
    } else {
      // It rested until about one update ago.
      if (tick - last.tick > frame * 2) entity.samples.push({ ...last, tick: tick - frame });
      entity.samples.push(sample);
      entity.samples.splice(0, entity.samples.length - KEPT_SAMPLES);
    }
  }
}
