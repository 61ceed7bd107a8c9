// The game writes its hints for every client, so without the slash that marks a command in the chat field.

const KEPT = 16;

export class Hints {
  /** @type {string[][]} The words of each command that was lately named in backquotes. */
  #recent = [];
  #isListing = false;

  /**
   * Takes note of the hints in a text from the game.
   * @param {string} text
   * @returns {string} with a slash before each command, if it is the answer to `help`
   */
  read(text) {
    const named = [...text.matchAll(/`([^`]+)`/g)].map(([, hint]) => hint.split(" "));
    this.#recent = [...this.#recent, ...named].slice(-KEPT);
    return this.#isListing ? text.replace(/^(?=[a-z].* - |![a-z])/gm, "/") : text;
  }

  /**
   * @param {string} typed
   * @returns {string} the game's line: a command if it has a slash or follows a hint, and else speech
   */
  interpret(typed) {
    const words = typed.trim().split(/\s+/);
    // A word in capitals stands for whatever the player puts there.
    const follows = (/** @type {string[]} */ hint) =>
      hint.length === words.length && hint.every((word, index) => word === words[index] || (index > 0 && /^[A-Z]+$/.test(word)));
    const line = typed.startsWith("/") ? typed.slice(1) : this.#recent.some(follows) ? typed : `say ${typed}`;
    this.#isListing = /^!?help\b/.test(line);
    return line;
  }
}
