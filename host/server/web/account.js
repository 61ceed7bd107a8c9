// Joining and leaving: the form, links with tokens, signing out, and coming back when the connection is lost.

/** @import { Bye, Intent, ServerMessage } from "./protocol.js" */
import { byId } from "./dom.js";
import { connect } from "./protocol.js";

const RETRY_MILLISECONDS = 2000;
/** After this long without a message the server is asked whether it is there, and has as long to answer. */
const SILENCE_MILLISECONDS = 3000;
/** Why someone who was playing may be turned away for now. Their own last socket can still hold their name. */
const PASSING = ["lost", "shutdown", "timeout", "name-taken", "full"];
const KEPT_AS = "roost";

/** @type {(link: string) => string | null} A fragment, which browsers do not send, reaches no proxy's log. */
const tokenIn = (link) => new URLSearchParams(link.split("#")[1]).get("token");

export class Account {
  playing = false;
  /** @type {ReturnType<typeof connect> | undefined} Set from the moment of connecting. */
  #connection;
  /** Whether to keep trying: the player was in the game, and did not choose to leave. */
  #returning = false;
  #retry = 0;
  #silence = 0;
  #notice = byId("notice", HTMLElement);
  #stalled = byId("stalled", HTMLElement);
  #offer = byId("switch", HTMLElement);
  #receive;
  #changed;

  /**
   * @param {(message: ServerMessage) => void} receive
   * @param {() => void} changed called when play starts or stops
   */
  constructor(receive, changed) {
    this.#receive = receive;
    this.#changed = changed;
    const field = byId("name", HTMLInputElement);
    field.form?.addEventListener("submit", (event) => {
      event.preventDefault();
      this.#switchTo(tokenIn(field.value.trim()) ?? field.value.trim());
    });
    byId("sign-out", HTMLButtonElement).addEventListener("click", () => {
      this.#leave("you have signed out");
      field.value = "";
      field.focus();
    });
    byId("stay", HTMLButtonElement).addEventListener("click", () => (this.#offer.hidden = true));
    addEventListener("hashchange", () => this.joinFromLink());
  }

  /** @param {Intent} intent */
  send(intent) {
    if (this.playing) this.#connection?.send(intent);
  }

  /** Joins with the address's token, or else as this tab last did. */
  joinFromLink() {
    const token = tokenIn(location.hash);
    history.replaceState(null, "", location.pathname);
    const known = token ?? sessionStorage.getItem(KEPT_AS);
    if (known && !this.playing) this.#switchTo(known);
    else if (token && token !== sessionStorage.getItem(KEPT_AS)) {
      this.#offer.hidden = false;
      byId("accept", HTMLButtonElement).onclick = () => this.#switchTo(token);
    }
  }

  /** @param {string} nameOrToken */
  #switchTo(nameOrToken) {
    this.#leave("");
    this.#join(nameOrToken);
  }

  /** @param {string} nameOrToken */
  #join(nameOrToken) {
    sessionStorage.setItem(KEPT_AS, nameOrToken);
    // The server says what is wrong with a damaged one, which no one would choose as a name.
    const isToken = /^roost\d+\./.test(nameOrToken) || nameOrToken.length > 64;
    const credentials = isToken ? { token: nameOrToken } : { name: nameOrToken };
    this.#connection = connect(credentials, (message) => this.#hear(message), (bye) => this.#closed(bye, nameOrToken));
  }

  /** @param {ServerMessage} message */
  #hear(message) {
    if (message.type === "welcome") {
      this.#returning = true;
      this.#setPlaying(true);
    }
    this.#watchSilence(true);
    this.#receive(message);
  }

  /** @param {boolean} answered */
  #watchSilence(answered) {
    this.#stalled.hidden = answered;
    clearTimeout(this.#silence);
    const timer = (this.#silence = window.setTimeout(async () => {
      // A world at rest sends nothing, so silence alone says little.
      const isThere = await fetch("healthz", { signal: AbortSignal.timeout(SILENCE_MILLISECONDS) }).then(({ ok }) => ok, () => false);
      if (this.playing && this.#silence === timer) this.#watchSilence(isThere);
    }, SILENCE_MILLISECONDS));
  }

  /**
   * @param {Bye} bye
   * @param {string} nameOrToken
   */
  #closed({ code, reason }, nameOrToken) {
    if (!this.#returning || !PASSING.includes(code)) return this.#leave(reason);
    this.#setPlaying(false);
    this.#notice.textContent = "The server has gone away. Waiting for it to return…";
    this.#retry = window.setTimeout(() => this.#join(nameOrToken), RETRY_MILLISECONDS);
  }

  /** @param {string} reason */
  #leave(reason) {
    this.#connection?.hangUp();
    clearTimeout(this.#retry);
    sessionStorage.removeItem(KEPT_AS);
    this.#returning = false;
    this.#setPlaying(false);
    this.#notice.textContent = reason && `${reason}.`;
  }

  /** @param {boolean} on */
  #setPlaying(on) {
    this.playing = on;
    clearTimeout(this.#silence);
    byId("gate", HTMLElement).hidden = on;
    byId("hud", HTMLElement).hidden = !on;
    this.#offer.hidden = true;
    if (on && document.activeElement instanceof HTMLElement) document.activeElement.blur();
    this.#changed();
  }
}
