// The player's text: chat, commands, and the lines that mods put on the screen.

/** @import { Content, Intent, Said } from "./protocol.js" */
import { byId, element, onLine } from "./dom.js";
import { Hints } from "./hints.js";
import { Lines } from "./lines.js";

export class Hud {
  #lines = new Lines(byId("lines", HTMLElement));
  /** @type {Map<string, string>} By mod. */
  #overlays = new Map();
  #hints = new Hints();

  /** @param {(intent: Intent) => void} send */
  constructor(send) {
    const input = byId("chat-input", HTMLInputElement);
    onLine(input, (line) => send({ type: "line", text: this.#hints.interpret(line) }));
    input.form?.addEventListener("submit", () => {
      input.blur();
      this.#lines.toEnd();
    });
    addEventListener("keydown", (event) => {
      if (event.target !== document.body || (event.key !== "Enter" && event.key !== "/")) return;
      // The slash goes on to be typed into the field.
      if (event.key === "Enter") event.preventDefault();
      input.focus();
    });
  }

  /** @param {string} name */
  begin(name) {
    // What one player was told is not for the next to read.
    if (byId("me", HTMLElement).textContent !== name) this.#lines.clear();
    byId("me", HTMLElement).textContent = name;
    this.#overlays.clear();
    this.overlay("", "");
  }

  /** @param {number} count */
  players(count) {
    byId("players", HTMLElement).textContent = `${Math.max(count, 1)} here`;
  }

  /** @param {string} text */
  told(text) {
    this.#lines.append(element("p", "told", this.#hints.read(text)));
  }

  /** @param {Said} said */
  said({ speaker, text, emote }) {
    this.#lines.append(element("p", emote ? "emote" : "", element("b", "", speaker), emote ? " " : ": ", text));
  }

  /**
   * @param {string} mod
   * @param {string} text
   */
  overlay(mod, text) {
    this.#overlays.set(mod, this.#hints.read(text));
    const shown = [...this.#overlays].filter(([, line]) => line !== "").sort(([a], [b]) => (a < b ? -1 : 1));
    byId("overlays", HTMLElement).replaceChildren(...shown.map(([, line]) => element("p", "", line)));
  }

  /**
   * Lists the keys that mods have bound, after the page's own.
   * @param {Content["controls"]} controls
   */
  hints(controls) {
    const list = byId("hints", HTMLElement);
    for (const hint of list.querySelectorAll(".bound")) hint.remove();
    for (const { name, bindings } of controls) {
      const key = bindings.find((binding) => binding.startsWith("key:"))?.slice("key:".length);
      if (key) list.append(element("li", "bound by-mouse", element("kbd", "", key), ` ${name}`));
    }
  }
}
