// Reading binary states. docs/binary-states.md describes them.

/** @import { Vec3 } from "./math.js" */
/** @import { Description } from "./protocol.js" */
import { add } from "./math.js";

/**
 * Positions are in centimetres, and yaws in 256ths of a turn.
 * @typedef {{ id: number, position: Vec3, yaw: number, step: Vec3 }} Member
 * @typedef {{ id: number, about?: Description, position?: Vec3, yaw: number, groups: number, hasCrossed: boolean }} Tracked
 */

/**
 * What one frame changed. A pose is in metres and radians, and `period` is the frames until its next.
 * @typedef {{ id: number, position: Vec3, yaw: number, period: number }} Pose
 * @typedef {{ type: "state", tick: number, gone: { id: number, hasCrossed: boolean }[], entities: Description[],
 *   poses: Pose[], steering?: { sequence: number, tick: number } }} State
 */

const [DESCRIPTION, SQUARE, NEAREST, FORGET, STEERING] = [0, 1, 2, 3, 4];
const [MOVE, REMOVE, CROSS, ADD, SKIP] = [27, 43, 44, 45, 46];
/** @type {Vec3} */
const STILL = [0, 0, 0];

class Bytes {
  #all;
  #next = 0;

  /** @param {Uint8Array} all */
  constructor(all) {
    this.#all = all;
  }

  get left() {
    return this.#all.length - this.#next;
  }

  /** @param {number} length */
  take(length) {
    if (!(length <= this.left)) throw new RangeError("a state ends too soon");
    return this.#all.subarray(this.#next, (this.#next += length));
  }

  byte() {
    if (this.left === 0) throw new RangeError("a state ends too soon");
    return this.#all[this.#next++];
  }

  /** Reads LEB128, by multiplying, since shifts hold only 32 bits. */
  number(isSigned = false) {
    for (let [value, weight] = [0, 1]; ; weight *= 128) {
      const byte = this.byte();
      value += (byte & 127) * weight;
      if (byte < 128) return isSigned && byte >= 64 ? value - weight * 128 : value;
    }
  }
}

/** One for each socket. It throws at a frame that breaks the format. */
export class StateDecoder {
  /** @type {Map<string, Member[]>} */
  #groups = new Map();
  /** @type {Map<number, Tracked>} */
  #entities = new Map();
  /** @type {Set<Tracked>} Those that may be in no group by the end of this frame. */
  #loose = new Set();
  /** @type {Map<Tracked, number>} Those with a pose to report, and its period. */
  #posed = new Map();

  /**
   * @param {Uint8Array} bytes
   * @returns {State}
   */
  apply(bytes) {
    const frame = new Bytes(bytes);
    /** @type {State} */
    const state = { type: "state", tick: frame.number(), gone: [], entities: [], poses: [] };
    while (frame.left > 0) this.#read(frame.number(), new Bytes(frame.take(frame.number())), state);
    for (const { id, groups, hasCrossed } of this.#loose) {
      if (groups === 0 && this.#entities.delete(id)) state.gone.push({ id, hasCrossed });
    }
    for (const [{ id, about, position, yaw, groups }, period] of this.#posed) {
      if (about && position && groups > 0) state.poses.push({ id, position: add(STILL, position, 0.01), yaw: (yaw * Math.PI) / 128, period });
    }
    state.entities = state.entities.filter(({ id }) => this.#entities.has(id));
    this.#loose.clear();
    this.#posed.clear();
    return state;
  }

  /**
   * @param {number} kind
   * @param {Bytes} body
   * @param {State} state
   */
  #read(kind, body, state) {
    const square = () => `${body.number(true)} ${body.number(true)}`;
    if (kind === DESCRIPTION) {
      const about = JSON.parse(new TextDecoder().decode(body.take(body.left)));
      const entity = Object.assign(this.#entity(about.id), { about });
      state.entities.push(about);
      this.#loose.add(entity);
      this.#posed.set(entity, this.#posed.get(entity) ?? 1);
    } else if (kind === SQUARE) {
      this.#update(square(), body.number(), body);
    } else if (kind === NEAREST) {
      this.#update("nearest", 1, body);
    } else if (kind === FORGET) {
      const name = square();
      for (const { id } of this.#groups.get(name) ?? []) this.#part(id, false);
      this.#groups.delete(name);
    } else if (kind === STEERING) {
      state.steering = { sequence: body.number(), tick: state.tick - body.number() };
    }
  }

  /**
   * @param {string} name
   * @param {number} period
   * @param {Bytes} body
   */
  #update(name, period, body) {
    const before = (this.#groups.get(name) ?? []).values();
    const next = () => {
      const { value } = before.next();
      if (!value) throw new RangeError("a group has no more members");
      return value;
    };
    /** @type {Member[]} */
    const after = [];
    /** @type {(member: Member, by: number[], yaw?: number) => void} */
    const move = (member, [x, y, z], yaw = member.yaw) => {
      const step = add(member.step, [x, y, z]);
      after.push({ id: member.id, position: add(member.position, step), yaw, step });
    };
    while (body.left > 0) {
      const code = body.number();
      if (code < MOVE) {
        move(next(), [1, 3, 9].map((place) => (Math.floor(code / place) % 3) - 1));
      } else if (code < REMOVE) {
        const has = (/** @type {number} */ bit) => ((code - MOVE) & bit) !== 0;
        move(next(), [1, 2, 4].map((bit) => (has(bit) ? body.number(true) : 0)), has(8) ? body.byte() : undefined);
      } else if (code < ADD) {
        this.#part(next().id, code === CROSS);
      } else if (code === ADD) {
        const id = body.number();
        after.push({ id, position: [body.number(true), body.number(true), body.number(true)], yaw: body.byte(), step: STILL });
        this.#entity(id).groups += 1;
      } else {
        for (let skipped = SKIP; skipped <= code; skipped++) after.push({ ...next(), step: STILL });
      }
    }
    for (const member of before) after.push({ ...member, step: STILL });
    for (const { id, position, yaw } of after) {
      const entity = this.#entity(id);
      if (entity.yaw !== yaw || position.some((value, axis) => value !== entity.position?.[axis])) {
        this.#posed.set(Object.assign(entity, { position, yaw }), period);
      }
    }
    this.#groups.set(name, after);
  }

  /**
   * @param {number} id
   * @param {boolean} hasCrossed
   */
  #part(id, hasCrossed) {
    const entity = this.#entity(id);
    this.#loose.add(Object.assign(entity, { groups: entity.groups - 1, hasCrossed }));
  }

  /** @param {number} id */
  #entity(id) {
    const entity = this.#entities.get(id) ?? { id, yaw: 0, groups: 0, hasCrossed: false };
    this.#entities.set(id, entity);
    return entity;
  }
}
