// The mouse and touch: click to go or use, drag to select, right-click to order, and pan and zoom.

/** @import { Camera } from "./camera.js" */
/** @import { Box } from "./labels.js" */
/** @import { Vec3 } from "./math.js" */
/** @import { Color, Intent } from "./protocol.js" */
/** @import { Renderer } from "./renderer.js" */
/** @import { Stage } from "./stage.js" */
/** @import { Entity, World } from "./world.js" */
import { subtract } from "./math.js";
import { drawRing } from "./stage.js";

/** @typedef {[number, number]} Pixel */

const BUTTONS = ["mouse:left", "mouse:middle", "mouse:right"];
/** A press that travels further than this, in pixels, is a drag. */
const CLICK_SLACK = 6;
/** The player walks to a thing that is farther than this before using it, in metres. */
const ARM_LENGTH = 2;
const RIPPLE_SECONDS = 0.6;
/** @type {Color} */
const WHITE = [1, 1, 1, 0.9];
/** @type {Color} */
const GREEN = [0.5, 1, 0.65, 1];

/** @type {(...numbers: number[]) => string} */
const words = (...numbers) => numbers.map((number) => number.toFixed(2)).join(" ");

export class Pointer {
  /** Whether a finger selects by dragging and orders by tapping, in place of panning and walking. */
  touchCommands = false;
  /** @type {Map<number, Pixel>} Where each finger is. */
  #fingers = new Map();
  /** @type {Pixel | undefined} */
  #at;
  /** @type {{ button: number, from: Pixel, dragged: boolean, pans: boolean } | undefined} */
  #press;
  /** @type {{ point: Vec3, color: Color, age: number } | undefined} */
  #ripple;
  #canvas;
  #camera;
  #stage;
  #world;
  #send;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {Camera} camera
   * @param {Stage} stage
   * @param {World} world
   * @param {(intent: Intent) => void} send
   */
  constructor(canvas, camera, stage, world, send) {
    this.#canvas = canvas;
    this.#camera = camera;
    this.#stage = stage;
    this.#world = world;
    this.#send = send;
    canvas.addEventListener("contextmenu", (event) => event.preventDefault());
    canvas.addEventListener("pointerdown", (event) => this.#down(event));
    canvas.addEventListener("pointermove", (event) => this.#move(event));
    canvas.addEventListener("pointerup", (event) => this.#up(event, true));
    canvas.addEventListener("pointercancel", (event) => this.#up(event, false));
    canvas.addEventListener("wheel", (event) => {
      event.preventDefault();
      camera.magnify(Math.exp(-event.deltaY / 600));
    }, { passive: false });
  }

  /** The end of a `press` line, which says where on the ground the cursor is. */
  cursor() {
    if (!this.#at) return "";
    const [x, , z] = this.#ground(this.#at);
    return ` at ${words(x, z)}`;
  }

  /** @returns {Box | undefined} the box that is being dragged out */
  get selection() {
    if (!this.#at || !this.#press?.dragged || this.#press.pans || this.#press.button !== 0) return undefined;
    const [[x1, y1], [x2, y2]] = [this.#press.from, this.#at];
    return { x: Math.min(x1, x2), y: Math.min(y1, y2), width: Math.abs(x2 - x1), height: Math.abs(y2 - y1) };
  }

  /**
   * Marks what a click or a drag would act on, and where the last click fell.
   * @param {Renderer} renderer
   * @param {number} seconds since the last call
   */
  draw(renderer, seconds) {
    const [box, target] = [this.selection, this.#target()];
    this.#canvas.style.cursor = target && !box ? "pointer" : "";
    for (const entity of box ? this.#creaturesIn(box) : target ? [target] : []) this.#stage.encircle(renderer, entity, WHITE);
    if (this.#ripple && this.#ripple.age < RIPPLE_SECONDS) {
      const { point, color: [red, green, blue], age } = this.#ripple;
      drawRing(renderer, point, 0.6 + age * 2.5, [red, green, blue, 1 - age / RIPPLE_SECONDS]);
      this.#ripple.age += seconds;
    }
  }

  /** @param {PointerEvent} event */
  #down(event) {
    const isFinger = event.pointerType === "touch";
    if (isFinger) this.#fingers.set(event.pointerId, [event.clientX, event.clientY]);
    // A second finger makes it a pinch.
    if (this.#press && isFinger) Object.assign(this.#press, { dragged: true, pans: true });
    if (this.#press || event.button >= BUTTONS.length) return;
    this.#canvas.setPointerCapture(event.pointerId);
    this.#at = [event.clientX, event.clientY];
    this.#press = { button: event.button, from: this.#at, dragged: false, pans: event.button === 1 || (isFinger && !this.touchCommands) };
    this.#line(`press ${BUTTONS[event.button]}${this.cursor()}`);
    if (event.button === 2) this.#ripple = { point: this.#ground(this.#at), color: GREEN, age: 0 };
  }

  /** @param {PointerEvent} event */
  #move(event) {
    const spread = this.#spread();
    if (this.#fingers.has(event.pointerId)) this.#fingers.set(event.pointerId, [event.clientX, event.clientY]);
    if (spread) {
      this.#at = undefined;
      return this.#camera.magnify(this.#spread() / spread);
    }
    const [x, y] = this.#at ?? [event.clientX, event.clientY];
    this.#at = [event.clientX, event.clientY];
    if (!this.#press) return;
    this.#press.dragged ||= Math.hypot(event.clientX - this.#press.from[0], event.clientY - this.#press.from[1]) > CLICK_SLACK;
    if (this.#press.pans) this.#camera.pan(x - event.clientX, y - event.clientY);
  }

  /** The pixels between two fingers, or 0 if there are not two. */
  #spread() {
    const [first, second] = this.#fingers.values();
    return second ? Math.hypot(first[0] - second[0], first[1] - second[1]) : 0;
  }

  /**
   * @param {PointerEvent} event
   * @param {boolean} completed
   */
  #up(event, completed) {
    const orders = this.#fingers.delete(event.pointerId) && this.touchCommands;
    const [press, box] = [this.#press, this.selection];
    this.#press = undefined;
    if (!press) return;
    this.#line(`release ${BUTTONS[press.button]}`);
    if (completed && box) this.#select(box);
    if (!completed || press.button !== 0 || press.dragged) return;
    if (orders) this.#order(press.from);
    else this.#click(press.from);
  }

  /** @param {Pixel} pixel */
  #order(pixel) {
    this.#ripple = { point: this.#ground(pixel), color: GREEN, age: 0 };
    this.#line(`press mouse:right${this.cursor()}`);
    this.#line("release mouse:right");
  }

  /** @param {Pixel} pixel */
  #click(pixel) {
    const [target, me] = [this.#target(), this.#world.me];
    // A click replaces a walk that is under way, or that waits for its route.
    this.#line("stop walking");
    this.#camera.recentre();
    if (!target || !me) {
      const point = this.#ground(pixel);
      this.#ripple = { point, color: WHITE, age: 0 };
      // The prefix, because a mod may have a `goto` of its own.
      this.#line(`host/goto ${words(...point)}`);
      return;
    }
    const [{ centre }, { interact, kind }, { key }] = [this.#stage.measure(target), this.#stage.lookOf(target), target.about];
    if (Math.hypot(...subtract(me.position, centre)) > ARM_LENGTH) this.#line(`host/goto ${key}`);
    this.#line(interact ? `use ${words(...centre)}` : `${kind === "item" ? "take" : "hit"} ${key}`);
  }

  /**
   * The game selects by a rectangle that is square to the world and not to the screen, so this sends
   * the one that fits around the creatures in the box.
   * @param {Box} box
   */
  #select(box) {
    const inside = this.#creaturesIn(box).map(({ position }) => position);
    // A box round nothing selects a mere point, which clears the selection.
    const [points, margin] = inside.length > 0 ? [inside, 0.5] : [[this.#ground([box.x, box.y])], 0];
    const [xs, zs] = [0, 2].map((axis) => points.map((point) => point[axis]));
    this.#line(`select ${words(Math.min(...xs) - margin, Math.min(...zs) - margin, Math.max(...xs) + margin, Math.max(...zs) + margin)}`);
  }

  /** @param {Box} box */
  #creaturesIn(box) {
    return [...this.#world.entities.values()].filter((entity) => {
      const [x, y] = this.#camera.project(entity.position);
      const inside = x >= box.x && x <= box.x + box.width && y >= box.y && y <= box.y + box.height;
      return inside && !entity.about.player && this.#stage.lookOf(entity).kind === "creature";
    });
  }

  /** @returns {Entity | undefined} what is under the cursor, if it can be used, taken or hit */
  #target() {
    const usable = [...this.#world.entities.values()].filter((entity) => {
      const { interact, kind } = this.#stage.lookOf(entity);
      return (interact || kind === "item" || kind === "creature" || (entity.about.player && entity !== this.#world.me)) && !entity.about.carried;
    });
    return this.#at && this.#stage.pick(this.#camera.ray(this.#at), usable);
  }

  /** @param {Pixel} pixel */
  #ground(pixel) {
    return this.#stage.ground(this.#camera.ray(pixel));
  }

  /** @param {string} text */
  #line(text) {
    this.#send({ type: "line", text });
  }
}
