// What is drawn flat over the scene: labels, speech and the selection box.

/** @import { Camera } from "./camera.js" */
/** @import { Label } from "./protocol.js" */
/** @import { Stage } from "./stage.js" */
/** @import { World } from "./world.js" */
import { freshPen } from "./dom.js";
import { add, clamp, distance } from "./math.js";

/** @typedef {{ x: number, y: number, width: number, height: number }} Box */

const LINE_HEIGHT = 15;
const MOST_LABELS = 120;
const MOST_LINES = 6;
const LINE_LETTERS = 44;
const SPEECH_SECONDS = 6;

/** @type {(name: string) => Label} */
const nameTag = (name) => ({ text: name, offset: [0, 1.2, 0], max_distance: 40, fade: 5 });

export class Labels {
  #canvas;
  /** @type {Map<string, { text: string, until: number }>} By speaker. */
  #speech = new Map();

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.#canvas = canvas;
  }

  /**
   * @param {string} speaker
   * @param {string} text
   * @param {number} now
   */
  speak(speaker, text, now) {
    for (const [earlier, { until }] of this.#speech) if (until < now) this.#speech.delete(earlier);
    this.#speech.set(speaker, { text, until: now + SPEECH_SECONDS });
  }

  /**
   * @param {World} world
      * @param {Stage} stage
   * @param {Camera} camera
   * @param {Box | undefined} selection
   * @param {number} now
   */
  draw(world, stage, camera, selection, now) {
    const pen = freshPen(this.#canvas);
    Object.assign(pen, { font: "600 11.5px Inter, system-ui, sans-serif", textAlign: "center", textBaseline: "middle" });
    const viewer = world.me?.position ?? camera.focus;
    const labelled = [...world.entities.values()]
      .flatMap((entity) => {
        const { label, player, parts } = entity.about;
        const own = label ?? (player ? nameTag(player) : undefined);
        return [...(own ? [{ label: own, position: entity.position, player }] : []), ...(parts ? stage.labelsOnParts(entity) : [])];
      })
      .map((shown) => ({ player: undefined, ...shown, away: distance(shown.position, viewer) }))
      .sort((a, b) => a.away - b.away);

    /** @type {Box[]} Nearer labels come first, and keep their places. */
    const taken = [];
    for (const { label, position, player, away } of labelled.slice(0, MOST_LABELS)) {
      pen.globalAlpha = clamp((label.max_distance - away) / Math.max(label.fade, 0.01), 0, 1);
      if (pen.globalAlpha === 0) continue;
      const [x, y] = camera.project(add(position, label.offset));
      const top = tag(pen, label.text, x, y, taken, "rgb(17 23 37 / 72%)", "#fff");
      const speech = this.#speech.get(player ?? "");
      if (speech && speech.until > now) tag(pen, speech.text, x, top - 3, taken, "#fffdf6", "#1a2233");
    }

    if (selection) {
      Object.assign(pen, { globalAlpha: 1, fillStyle: "rgb(255 255 255 / 14%)", strokeStyle: "#fff" });
      pen.fillRect(selection.x, selection.y, selection.width, selection.height);
      pen.strokeRect(selection.x + 0.5, selection.y + 0.5, selection.width, selection.height);
    }
  }
}

/**
 * Draws text on a rounded plate that stands on (x, y), unless it would cover an earlier one.
 * @param {CanvasRenderingContext2D} pen
 * @param {string} text
 * @param {number} x
 * @param {number} y
 * @param {Box[]} taken
 * @param {string} plate
 * @param {string} ink
 * @returns {number} the plate's top
 */
function tag(pen, text, x, y, taken, plate, ink) {
  const shorten = (/** @type {string[]} */ letters) => letters.slice(0, LINE_LETTERS).join("") + (letters.length > LINE_LETTERS ? "…" : "");
  const lines = text.split("\n", MOST_LINES).map((line) => shorten([...line]));
  const [width, height] = [Math.max(...lines.map((line) => pen.measureText(line).width)) + 14, lines.length * LINE_HEIGHT + 4];
  const box = { x: x - width / 2, y: y - height - 3, width, height };
  const overlaps = (/** @type {Box} */ other) =>
    box.x < other.x + other.width && other.x < box.x + width && box.y < other.y + other.height && other.y < box.y + height;
  if (taken.some(overlaps)) return y;
  taken.push(box);
  pen.fillStyle = plate;
  pen.beginPath();
  pen.roundRect(box.x, box.y, width, height, 8);
  pen.fill();
  pen.fillStyle = ink;
  lines.forEach((line, index) => pen.fillText(line, x, box.y + 2.5 + (index + 0.5) * LINE_HEIGHT));
  return box.y;
}
