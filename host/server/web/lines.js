// A scrolling list of lines, such as the chat or the log, that stays at its end unless the reader has scrolled back.

const KEPT_LINES = 400;
/** How near its end a list counts as being there, in pixels. */
const SLACK = 24;

export class Lines {
  #list;
  #follows = true;
  /** Where it was last seen or put. Only a move up from there is the reader's. */
  #top = 0;
  #scrolling = false;

  /** @param {HTMLElement} list */
  constructor(list) {
    this.#list = list;
    list.addEventListener("scroll", () => {
      const atEnd = list.scrollHeight - list.scrollTop - list.clientHeight < SLACK;
      this.#follows = atEnd || (this.#follows && list.scrollTop >= this.#top);
      this.#top = list.scrollTop;
    });
    new ResizeObserver(() => this.#keepUp()).observe(list);
  }

  /**
   * @param {HTMLElement} line
   * @param {string} first a selector of the lines that are the first to go when there are too many
   */
  append(line, first = "*") {
    const list = this.#list;
    list.append(line);
    if (list.childElementCount > KEPT_LINES) {
      const spare = list.querySelectorAll(`:scope > ${first}`);
      (spare.length > KEPT_LINES / 2 ? spare[0] : list.firstElementChild)?.remove();
    }
    // Scrolling forces a layout, so a burst of lines does it only once.
    if (!this.#scrolling) requestAnimationFrame(() => this.#keepUp());
    this.#scrolling = true;
  }

  clear() {
    this.#list.replaceChildren();
    this.toEnd();
  }

  toEnd() {
    this.#follows = true;
    this.#keepUp();
  }

  #keepUp() {
    this.#scrolling = false;
    if (this.#follows) this.#list.scrollTop = this.#list.scrollHeight;
    this.#top = this.#list.scrollTop;
  }
}
