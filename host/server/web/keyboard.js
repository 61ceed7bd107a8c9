// Keys: WASD walks, the arrows pan, and every key is also passed on for mods to bind.

/** @import { Camera } from "./camera.js" */
/** @import { Intent } from "./protocol.js" */
import { alongGround } from "./camera.js";
import { byId } from "./dom.js";
import { unit } from "./math.js";

const PAN_PIXELS_PER_SECOND = 700;
/** Tab moves the focus if it is let go within this time, even when a mod has bound it. */
const TAP_MILLISECONDS = 300;

/** @type {Record<string, string | undefined>} */
const NAMED_KEYS = {
  Escape: "escape", Space: "space", Tab: "tab", Backspace: "backspace", Delete: "delete",
  ArrowUp: "up", ArrowDown: "down", ArrowLeft: "left", ArrowRight: "right",
  ShiftLeft: "shift-left", ShiftRight: "shift-right", ControlLeft: "ctrl-left", ControlRight: "ctrl-right",
  AltLeft: "alt-left", AltRight: "alt-right",
};

/** @type {(code: string) => string | undefined} */
function controlFor(code) {
  const name = NAMED_KEYS[code] ?? /^(?:Key|Digit|(?=F))(\w|F\d|F1[0-2])$/.exec(code)?.[1].toLowerCase();
  return name && `key:${name}`;
}

export class Keyboard {
  /** @type {Set<string>} Controls that mods have bound, which the browser must leave alone. */
  bound = new Set();
  /** @type {Set<string>} */
  #down = new Set();
  #tabDownAt = -Infinity;
  #camera;
  #send;
  #cursor;

  /**
   * @param {Camera} camera
   * @param {(intent: Intent) => void} send
   * @param {() => string} cursor the ` at X Z` of a press
   */
  constructor(camera, send, cursor) {
    this.#camera = camera;
    this.#send = send;
    this.#cursor = cursor;
    addEventListener("keydown", (event) => {
      const control = controlFor(event.code);
      if (!control || event.target !== document.body || event.metaKey) return;
      if (this.bound.has(control) && !event.ctrlKey) event.preventDefault();
      if (event.code === "Tab" && event.defaultPrevented && !event.repeat) this.#tabDownAt = event.timeStamp;
      this.#set(control, true);
    });
    addEventListener("keyup", (event) => {
      this.#set(controlFor(event.code) ?? "", false);
      if (event.code === "Tab" && event.timeStamp - this.#tabDownAt < TAP_MILLISECONDS) byId("sound", HTMLElement).focus();
      if (event.code === "Escape" && event.target instanceof HTMLButtonElement) event.target.blur();
      this.#tabDownAt = event.code === "Tab" ? -Infinity : this.#tabDownAt;
    });
    // The release of a key that is down at these moments would never be seen.
    for (const type of ["blur", "focusin"]) {
      addEventListener(type, () => this.#down.forEach((control) => this.#set(control, false)));
    }
  }

  /** For a new connection, which knows nothing of the keys that are down. */
  steerAgain() {
    if (this.#axis("a", "d") || this.#axis("s", "w")) this.#steer();
  }

  #steer() {
    const [x, , z] = unit(alongGround(this.#axis("a", "d"), this.#axis("s", "w")));
    this.#send({ type: "steer", x, z });
  }

  /** @param {number} seconds since the last call */
  pan(seconds) {
    const pixels = PAN_PIXELS_PER_SECOND * seconds;
    this.#camera.pan(this.#axis("left", "right") * pixels, this.#axis("up", "down") * pixels);
  }

  /**
   * @param {string} control
   * @param {boolean} down
   */
  #set(control, down) {
    if (this.#down.has(control) === down) return;
    this.#down[down ? "add" : "delete"](control);
    if (/^key:[wasd]$/.test(control)) {
      this.#steer();
      this.#camera.recentre();
    }
    this.#send({ type: "line", text: down ? `press ${control}${this.#cursor()}` : `release ${control}` });
  }

  /**
   * @param {string} less
   * @param {string} more
   */
  #axis(less, more) {
    return Number(this.#down.has(`key:${more}`)) - Number(this.#down.has(`key:${less}`));
  }
}
