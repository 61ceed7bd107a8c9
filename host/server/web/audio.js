// Mods' sounds, and the three hums of a field: rising as it takes hold, soft while it holds, and
// falling as it lets go.

const LOW_HERTZ = 70;
const HIGH_HERTZ = 220;
const SWEEP_SECONDS = 0.7;
/** A field is silent beyond this many metres. */
const EARSHOT = 30;

/** @type {(metres: number) => number} */
const loudness = (metres) => Math.max(0, 1 - metres / EARSHOT) ** 2;

export class Speakers {
  #context = new AudioContext();
  #master = new GainNode(this.#context);
  #holding = new GainNode(this.#context, { gain: 0 });
  #holdingLoudness = 0;
  /** @type {Map<string, Promise<AudioBuffer>>} */
  #sounds = new Map();

  constructor() {
    this.#holding.connect(this.#master).connect(this.#context.destination);
    // Two tones a little apart beat against each other.
    for (const frequency of [HIGH_HERTZ / 2, HIGH_HERTZ / 2 + 2.5]) {
      const tone = new OscillatorNode(this.#context, { type: "triangle", frequency });
      tone.connect(this.#holding);
      tone.start();
    }
    // Browsers keep a page silent until it has been touched.
    for (const type of ["pointerdown", "keydown"]) addEventListener(type, () => void this.#context.resume());
  }

  /** @param {boolean} on */
  enable(on) {
    this.#master.gain.value = Number(on);
  }

  forgetSounds() {
    this.#sounds.clear();
  }

  /**
   * @param {string} name
   * @param {number} volume
   */
  async play(name, volume) {
    if (this.#context.state !== "running") return;
    const sound = this.#sounds.get(name) ?? this.#load(name);
    this.#sounds.set(name, sound);
    const source = new AudioBufferSourceNode(this.#context, { buffer: await sound });
    source.connect(new GainNode(this.#context, { gain: volume })).connect(this.#master);
    source.start();
  }

  /**
   * @param {boolean} rising
   * @param {number} metres from the player
   */
  sweep(rising, metres) {
    if (this.#context.state !== "running" || metres >= EARSHOT) return;
    const [from, to] = rising ? [LOW_HERTZ, HIGH_HERTZ] : [HIGH_HERTZ, LOW_HERTZ];
    const [start, end] = [this.#context.currentTime, this.#context.currentTime + SWEEP_SECONDS];
    const tone = new OscillatorNode(this.#context, { type: "triangle" });
    const level = new GainNode(this.#context);
    tone.frequency.setValueAtTime(from, start).exponentialRampToValueAtTime(to, end);
    level.gain.setValueAtTime(0, start).linearRampToValueAtTime(0.25 * loudness(metres), start + 0.1).linearRampToValueAtTime(0, end);
    tone.connect(level).connect(this.#master);
    tone.start(start);
    tone.stop(end);
  }

  /** @param {number} metres to the nearest thing that a field holds */
  hold(metres) {
    const wanted = Math.round(loudness(metres) * 20) / 20;
    if (wanted === this.#holdingLoudness) return;
    this.#holdingLoudness = wanted;
    this.#holding.gain.setTargetAtTime(0.04 * wanted, this.#context.currentTime, 0.15);
  }

  /** @param {string} name */
  async #load(name) {
    const file = await fetch(`sound?${new URLSearchParams({ name })}`);
    return this.#context.decodeAudioData(await file.arrayBuffer());
  }
}
