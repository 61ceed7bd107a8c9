// An isometric camera that follows the player, and can be panned and zoomed.

/** @import { Ray, Vec3 } from "./math.js" */
import { add, axes, clamp, distance, dot, mix, orthographic, subtract, unit } from "./math.js";

const YAW = Math.PI / 4;
const PITCH = 0.66;
/** How far before and behind its focus the camera sees, in metres. */
const DEPTH = 400;

/** @type {Vec3} */
const FORWARD = [-Math.sin(YAW) * Math.cos(PITCH), -Math.sin(PITCH), -Math.cos(YAW) * Math.cos(PITCH)];
const [RIGHT, UP] = axes(FORWARD);
const AWAY = unit([FORWARD[0], 0, FORWARD[2]]);

/**
 * The step along the ground that goes this far right and this far up the screen.
 * @type {(right: number, away: number) => Vec3}
 */
export const alongGround = (right, away) => add(add([0, 0, 0], RIGHT, right), AWAY, away);

export class Camera {
  forward = FORWARD;
  /** @type {Vec3} */
  focus = [0, 0, 0];
  /** CSS pixels to the metre. */
  zoom = 30;
  width = 1;
  height = 1;
  /** @type {Vec3} */
  #pan = [0, 0, 0];
  #wantedZoom = this.zoom;

  /**
   * @param {Vec3 | undefined} target
   * @param {number} seconds since the last call
   */
  follow(target, seconds) {
    const share = 1 - Math.exp(-7 * seconds);
    this.zoom += (this.#wantedZoom - this.zoom) * share;
    if (!target) return;
    const goal = add(target, this.#pan);
    this.focus = mix(this.focus, goal, distance(this.focus, goal) > 40 ? 1 : share);
  }

  /**
   * @param {number} right pixels
   * @param {number} down pixels
   */
  pan(right, down) {
    const step = alongGround(right / this.zoom, -down / this.zoom / Math.sin(PITCH));
    [this.#pan, this.focus] = [add(this.#pan, step), add(this.focus, step)];
  }

  recentre() {
    this.#pan = [0, 0, 0];
  }

  /** @param {number} factor */
  magnify(factor) {
    this.#wantedZoom = clamp(this.#wantedZoom * factor, 9, 120);
  }

  /** The radius of the ground in view, in metres. */
  get reach() {
    return Math.hypot(this.width, this.height / Math.sin(PITCH)) / 2 / this.zoom;
  }

  get matrix() {
    return orthographic(this.focus, FORWARD, [this.width / 2 / this.zoom, this.height / 2 / this.zoom, DEPTH]);
  }

  /**
   * @param {Vec3} point
   * @returns {[number, number]} where it is on the screen
   */
  project(point) {
    const offset = subtract(point, this.focus);
    return [this.width / 2 + dot(offset, RIGHT) * this.zoom, this.height / 2 - dot(offset, UP) * this.zoom];
  }

  /**
   * @param {[number, number]} pixel
   * @returns {Ray}
   */
  ray([x, y]) {
    const across = add(add(this.focus, RIGHT, (x - this.width / 2) / this.zoom), UP, (this.height / 2 - y) / this.zoom);
    return { origin: add(across, FORWARD, -DEPTH), direction: FORWARD };
  }
}
