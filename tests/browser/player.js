// What the browser tests share: a server with the example mods, a browser, and a player at its page.

/** @import { TestContext } from "node:test" */
/** @import { JSHandle, Page } from "playwright-core" */
/** @import { Vec3 } from "../../host/server/web/math.js" */
/** @typedef {typeof import("../../host/server/web/main.js")} Game */
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";

import { chromium } from "playwright-core";

const ROOST = process.env.ROOST ?? "roost";
export const SCREENSHOTS = process.env.SCREENSHOTS ?? "target/screenshots";
/** Drawing is done in software, so it can be slow. Only a failing test waits this long. */
const PATIENCE = 60_000;

/**
 * @template T
 * @param {string} what
 * @param {() => Promise<T> | T} probe
 * @returns {Promise<NonNullable<T>>}
 */
export async function until(what, probe) {
  for (const deadline = Date.now() + PATIENCE; Date.now() < deadline; await sleep(50)) {
    const found = await probe();
    if (found) return found;
  }
  assert.fail(`timed out waiting until ${what}`);
}

/** @type {(a: Vec3, b: Vec3) => number} */
export const apart = (a, b) => Math.hypot(a[0] - b[0], a[2] - b[2]);

/** Reads what the page shows, and acts on it as a person would. */
export class Player {
  /**
   * @param {Page} page
   * @param {JSHandle<Game>} game
   */
  constructor(page, game) {
    this.page = page;
    this.game = game;
  }

  /** @param {Page} page */
  static async at(page) {
    await page.locator("#hud").waitFor();
    /** @type {(module: string) => Promise<Game>} */
    const load = (module) => import(module);
    const player = new Player(page, await page.evaluateHandle(load, "/main.js"));
    await until("the player has a body", () => player.game.evaluate(({ world }) => world.me !== undefined));
    return player;
  }

  position() {
    return this.game.evaluate(({ world }) => /** @type {Vec3} */ (world.me?.position));
  }

  /** @param {string} look the end of an archetype's name */
  find(look) {
    return this.game.evaluate(({ world }, end) => [...world.entities.values()].filter(({ about }) => about.look.endsWith(end)), look);
  }

  /**
   * Where a point is on the screen, once the camera has come to rest.
   * @param {Vec3} point
   */
  pixel(point) {
    return until("the camera rests", () =>
      this.game.evaluate(async ({ camera }, target) => {
        const [x, y] = camera.project(target);
        for (let frame = 0; frame < 3; frame++) await new Promise(requestAnimationFrame);
        const later = camera.project(target);
        return Math.hypot(later[0] - x, later[1] - y) < 0.5 ? later : undefined;
      }, point),
    );
  }

  /** @param {Vec3} point */
  async walkTo(point) {
    await this.page.mouse.click(...(await this.pixel(point)));
    await until(`the player reaches ${point}`, async () => apart(await this.position(), point) < 0.3);
  }

  /** @param {string} line */
  async type(line) {
    await this.page.keyboard.press("Enter");
    await this.page.keyboard.insertText(line);
    await this.page.keyboard.press("Enter");
  }

  /**
   * @param {string} where a selector
   * @param {string} text
   */
  sees(where, text) {
    return this.page.locator(where).getByText(text).first().waitFor();
  }

  /** @param {string} name */
  screenshot(name) {
    return this.page.screenshot({ path: join(SCREENSHOTS, `${name}.png`) });
  }
}

/** @type {(...words: string[]) => string} */
export const roost = (...words) => execFileSync(ROOST, words, { encoding: "utf8" }).trim();

/**
 * Starts a server, which ends with the test.
 * @param {TestContext} t
 * @param {string[]} words
 */
export async function serve(t, ...words) {
  const server = spawn(ROOST, words, { stdio: ["pipe", "pipe", "inherit"] });
  t.after(() => server.kill("SIGKILL"));
  /** @type {string[]} */
  const log = [];
  /** @type {string} */
  const url = await new Promise((resolve, reject) => {
    createInterface(server.stdout).on("line", (line) => log.push(line) && line.includes("serving ") && resolve(line.split("serving ")[1]));
    server.on("exit", () => reject(new Error("the server did not start")));
  });
  return { server, url, log };
}

/** @param {TestContext} t */
export function scratchFolder(t) {
  const folder = mkdtempSync(join(tmpdir(), "roost-browser-"));
  t.after(() => rmSync(folder, { recursive: true, maxRetries: 5 }));
  return folder;
}

/**
 * Starts a server with the example mods, and a browser.
 * @param {TestContext} t
 */
export async function open(t) {
  const data = scratchFolder(t);
  const start = (address = "127.0.0.1:0") => serve(t, "serve", "example-mods", "--listen", address, "--seed", "1", "--data", data);
  /** @type {(...words: string[]) => string} */
  const token = (...words) => roost("token", ...words, "--data", data);
  return { ...(await start()), page: await browse(t), token, start };
}

/** @param {TestContext} t */
export async function browse(t) {
  const browser = await chromium.launch({ executablePath: process.env.CHROMIUM, args: ["--enable-unsafe-swiftshader"] });
  t.after(() => browser.close());
  const page = await browser.newPage({ viewport: { width: 1280, height: 760 }, hasTouch: true });
  page.setDefaultTimeout(PATIENCE);
  return page;
}
