// The dialog in which a player with an account sets its password, or signs out everywhere.

/** @import { AccountRequest } from "./protocol.js" */
import { byId } from "./dom.js";
import { ask } from "./protocol.js";

export class PasswordDialog {
  #dialog = byId("account", HTMLDialogElement);
  #notice = byId("account-notice", HTMLElement);
  #token = "";
  #done;

  /** @param {(token: string | undefined) => void} done given the token to go on with, if any */
  constructor(done) {
    this.#done = done;
    const form = byId("password-form", HTMLFormElement);
    byId("show-account", HTMLButtonElement).addEventListener("click", () => {
      this.#notice.textContent = "";
      this.#dialog.showModal();
    });
    byId("close-account", HTMLButtonElement).addEventListener("click", () => this.#dialog.close());
    byId("everywhere", HTMLButtonElement).addEventListener("click", () => this.#ask({ type: "sign-out", token: this.#token }));
    this.#dialog.addEventListener("close", () => form.reset());
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      const [current, password] = ["current-password", "new-password"].map((id) => byId(id, HTMLInputElement).value);
      void this.#ask({ type: "set-password", token: this.#token, current, password });
    });
  }

  /** @param {string} token empty for a guest, who has no account */
  offerFor(token) {
    this.#token = token;
    byId("show-account", HTMLElement).hidden = token === "";
  }

  /** @param {AccountRequest} request */
  async #ask(request) {
    const { token, reason } = await ask(request);
    this.#notice.textContent = reason ? `${reason}.` : "Your password is set.";
    if (reason) return;
    if (!token) this.#dialog.close();
    this.#done(token);
  }
}
