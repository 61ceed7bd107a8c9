// Tab completes a command in the chat field, with what the server says that it could be.

/** @import { Completions, Intent } from "./protocol.js" */
import { byId } from "./dom.js";

export class Completion {
  #input = byId("chat-input", HTMLInputElement);
  #hint = byId("completions", HTMLElement);
  /** What the field held when the server was asked. */
  #asked = "";

  /** @param {(intent: Intent) => void} send */
  constructor(send) {
    this.#input.addEventListener("keydown", (event) => {
      if (event.key !== "Tab" || event.shiftKey || !this.#input.value.startsWith("/")) return;
      event.preventDefault();
      this.#asked = this.#input.value;
      send({ type: "line", text: `?${this.#asked.slice(1).replace(/\s$/, " ?")}` });
    });
    this.#input.addEventListener("blur", () => (this.#hint.hidden = true));
  }

  /** @param {Completions} completions */
  show({ options, usage }) {
    if (this.#input.value !== this.#asked) return;
    if (options.length === 1) this.#input.value = `/${options[0]} `;
    const words = options.length > 1 ? options.map((option) => option.split(" ").at(-1)).join("  ") : "";
    this.#hint.textContent = [usage, words].filter(Boolean).join("\n");
    this.#hint.hidden = this.#hint.textContent === "";
  }
}
