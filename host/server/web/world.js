// The entities near the player, shown a moment in the past so that they glide between updates.

/** @import { Vec3 } from "./math.js" */
/** @import { Description, State } from "./protocol.js" */
import { clamp, distance, mix } from "./math.js";

/**
 * @typedef {{ tick: number, position: Vec3, yaw: number }} Sample
 * @typedef {{ about: Description, samples: Sample[], position: Vec3, yaw: number }} Entity
 */

/** A step longer than this, in metres, is a teleport and is not smoothed. */
const LONGEST_GLIDE = 8;
const KEPT_SAMPLES = 8;

export class World {
  /** @type {Map<number, Entity>} */
  entities = new Map();
  /** @type {Entity | undefined} The player's own body. */
  me;
  #name = "";
  #tickRate = 64;
  #lastTick = 0;
  /** The usual number of ticks between updates. */
  #cadence = 4;
  /** The server's tick when this page's clock read zero. */
  #clock = 0;

  /**
   * @param {string} name
   * @param {number} tickRate
   */
  begin(name, tickRate) {
    [this.#name, this.#tickRate, this.#cadence] = [name, tickRate, Math.max(1, tickRate / 16)];
  }

  /**
   * @param {State} state
   * @param {number} now in seconds
   * @returns {Entity[]} those that a field took or let go
   */
  apply(state, now) {
    this.#keepTime(state.tick, now);
    if (state.reset) this.entities.clear();
    for (const id of state.gone) this.entities.delete(id);

    const caught = [];
    for (const about of state.entities) {
      const entity = this.entities.get(about.id) ?? { about, samples: [], position: [0, 0, 0], yaw: 0 };
      if (entity.about.held !== about.held) caught.push(entity);
      // With no earlier sample, the pose that comes with this state is not smoothed.
      if (entity.about.teleports !== about.teleports && state.poses.some(([id]) => id === about.id)) entity.samples = [];
      entity.about = about;
      this.entities.set(about.id, entity);
      if (about.player === this.#name) this.me = entity;
    }
    if (this.me?.about.player !== this.#name || this.entities.get(this.me.about.id) !== this.me) this.me = undefined;

    for (const [id, x, y, z, yaw] of state.poses) {
      const entity = this.entities.get(id);
      if (entity) this.#addSample(entity, { tick: state.tick, position: [x / 100, y / 100, z / 100], yaw: yaw / 100 });
    }
    return caught;
  }

  /**
   * Moves each entity to where it should be drawn.
   * @param {number} now in seconds
   */
  advance(now) {
    const tick = this.#clock + now * this.#tickRate - this.#cadence * 1.6;
    for (const entity of this.entities.values()) {
      const { samples } = entity;
      while (samples.length > 1 && samples[1].tick <= tick) samples.shift();
      const [from, to = from] = samples;
      const share = to === from ? 0 : clamp((tick - from.tick) / (to.tick - from.tick), 0, 1);
      const swing = to.yaw - from.yaw;
      entity.position = mix(from.position, to.position, share);
      entity.yaw = from.yaw + Math.atan2(Math.sin(swing), Math.cos(swing)) * share;
    }
  }

  /**
   * @param {number} tick
   * @param {number} now
   */
  #keepTime(tick, now) {
    const gap = tick - this.#lastTick;
    // The server sends nothing while nothing changes, which says nothing about its rate.
    if (gap > 0 && gap <= Math.max(1, this.#tickRate / 4)) this.#cadence += (gap - this.#cadence) * 0.1;
    this.#lastTick = tick;
    const error = tick - now * this.#tickRate - this.#clock;
    this.#clock += Math.abs(error) > this.#tickRate / 2 ? error : error * 0.05;
  }

  /**
   * @param {Entity} entity
   * @param {Sample} sample
   */
  #addSample(entity, sample) {
    const last = entity.samples.at(-1);
    if (!last || distance(last.position, sample.position) > LONGEST_GLIDE) {
      Object.assign(entity, { samples: [sample], position: sample.position, yaw: sample.yaw });
      return;
    }
    // It rested until about one update ago.
    if (sample.tick - last.tick > this.#cadence * 2) entity.samples.push({ ...last, tick: sample.tick - this.#cadence });
    entity.samples.push(sample);
    entity.samples.splice(0, entity.samples.length - KEPT_SAMPLES);
  }
}
