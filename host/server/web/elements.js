// The text, bars, lists and notices that mods put on the screen.

/** @import { ElementChange, ScreenElement } from "./protocol.js" */
import { byId, element } from "./dom.js";

/** @type {(shown: ScreenElement) => (string | Node)[]} */
function partsOf(shown) {
  switch (shown.kind) {
    case "bar": {
      const meter = Object.assign(document.createElement("meter"), { max: shown.max, value: shown.value, ariaLabel: shown.label });
      return [`${shown.label} ${Number(shown.value.toFixed(1))}/${Number(shown.max.toFixed(1))}`, meter];
    }
    case "list":
      return [element("b", "", shown.title), element("ul", "", ...shown.items.map((item) => element("li", "", item)))];
    default:
      return [shown.text];
  }
}

export class Elements {
  #screen = byId("screen", HTMLElement);
  /** @type {Map<string, HTMLElement>} By mod and slot. */
  #shown = new Map();

  clear() {
    this.#shown.clear();
    for (const group of this.#screen.querySelectorAll("[data-mod]")) group.remove();
  }

  /** @param {ElementChange} change */
  change({ mod, slot, name, element: shown }) {
    const key = `${mod} ${slot}`;
    const earlier = this.#shown.get(key);
    const earlierGroup = earlier?.parentElement;
    earlier?.remove();
    this.#shown.delete(key);
    if (shown) {
      const made = element("div", `element ${shown.kind}`, ...partsOf(shown));
      Object.assign(made.dataset, { name });
      made.style.order = String(slot);
      if (shown.kind === "notice") made.role = "alert";
      this.#shown.set(key, made);
      this.#group(shown.anchor, mod)?.append(made);
    }
    if (earlierGroup?.childElementCount === 0) earlierGroup.remove();
  }

  /**
   * @param {string} anchor
   * @param {string} mod
   */
  #group(anchor, mod) {
    const part = this.#screen.querySelector(`[data-anchor="${CSS.escape(anchor)}"]`);
    const known = part?.querySelector(`[data-mod="${CSS.escape(mod)}"]`);
    if (known) return known;
    const group = element("div", "");
    group.dataset.mod = mod;
    return part?.appendChild(group);
  }
}
