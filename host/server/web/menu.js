// The menu or form that a mod has opened. It is not modal, so the player can walk away from it.

/** @import { Field, Intent, Menu } from "./protocol.js" */
import { byId, element } from "./dom.js";

/** @type {(act: () => void, ...children: (string | Node)[]) => HTMLButtonElement} */
function button(act, ...children) {
  const made = Object.assign(document.createElement("button"), { type: "button" });
  made.append(...children);
  made.addEventListener("click", act);
  return made;
}

/** @type {(field: Field) => [HTMLElement, () => string]} The control, and what `fill` is to be given. */
function controlFor(field) {
  if (field.kind === "choice") {
    const select = document.createElement("select");
    select.append(...field.options.map((option) => new Option(option)));
    select.selectedIndex = field.value;
    return [select, () => `#${select.selectedIndex + 1}`];
  }
  const input = Object.assign(document.createElement("input"), { autocomplete: "off" });
  if (field.kind === "toggle") return [Object.assign(input, { type: "checkbox", checked: field.value }), () => (input.checked ? "yes" : "no")];
  if (field.kind === "text") return [Object.assign(input, { maxLength: 256, value: field.value }), () => input.value];
  Object.assign(input, { type: "number", required: true, min: field.min, max: field.max, step: field.whole ? 1 : "any", value: field.value });
  return [input, () => String(input.valueAsNumber)];
}

export class MenuBox {
  #box = byId("menu", HTMLElement);
  #id = 0;
  #send;

  /** @param {(intent: Intent) => void} send */
  constructor(send) {
    this.#send = send;
    // Ahead of the game's own keys.
    addEventListener("keydown", (event) => this.#press(event), { capture: true });
  }

  /** @param {Menu | null} menu */
  show(menu) {
    this.#box.hidden = !menu;
    if (!menu) return this.#box.replaceChildren();
    this.#id = menu.id;
    const title = Object.assign(element("h2", "", menu.title), { id: "menu-title" });
    const close = Object.assign(button(() => this.#answer("close"), "✕"), { ariaLabel: "Close" });
    const heading = element("div", "heading", element("div", "", element("small", "", menu.mod), title), close);
    this.#box.replaceChildren(heading, menu.fields.length > 0 ? this.#form(menu.fields) : this.#choices(menu));
  }

  /** @param {Menu} menu */
  #choices({ choices, columns }) {
    const buttons = choices.map(({ label, detail, enabled }, place) => {
      const made = button(() => this.#answer("choose", String(place + 1)), columns ? label : `${place + 1}. ${label}`, element("small", "", detail));
      return Object.assign(made, { disabled: !enabled });
    });
    const body = element("div", columns ? "body grid" : "body", ...buttons);
    body.style.gridTemplateColumns = `repeat(${columns ?? 1}, minmax(0, 1fr))`;
    return body;
  }

  /** @param {Field[]} fields */
  #form(fields) {
    const controls = fields.map(controlFor);
    const labels = controls.map(([control], place) => element("label", "", fields[place].label, control));
    const form = element("form", "body", ...labels, Object.assign(element("button", "", "OK"), { type: "submit" }));
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      controls.forEach(([, read], place) => this.#answer("fill", `${place + 1} ${read()}`));
      this.#answer("submit");
    });
    return form;
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    const isFromGame = event.target === document.body;
    if (this.#box.hidden || event.repeat || !(isFromGame || this.#box.contains(/** @type {Node} */ (event.target)))) return;
    const isForm = this.#box.querySelector("form") !== null;
    if (event.key === "Escape") this.#answer("close");
    else if (/^[1-9]$/.test(event.key) && !isForm) this.#answer("choose", event.key);
    else if (event.key === "Tab" && isFromGame) /** @type {HTMLElement | null} */ (this.#box.querySelector(".body :enabled"))?.focus();
    else return;
    event.preventDefault();
    event.stopPropagation();
  }

  /** @param {string} word */
  #answer(word, rest = "") {
    this.#send({ type: "line", text: `${word} #${this.#id} ${rest}` });
  }
}
