// The page over a slow link that breaks, with accounts, and with a server that goes away.

/** @import { Vec3 } from "../../host/server/web/math.js" */
import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { apart, open, Player, until } from "./player.js";
import { delayingProxy } from "./proxy.js";

test("the page, 150 ms from its server", async (t) => {
  const { server, url, log, page, start } = await open(t);
  const proxy = await delayingProxy(t, url, 150);
  const logged = (/** @type {string} */ text) => log.filter((line) => line.includes(text)).length;
  /** @type {(name: string, password: string, button: string) => Promise<void>} */
  const enter = async (name, password, button) => {
    await page.locator("#name").fill(name);
    await page.locator("#password").fill(password);
    await page.getByRole("button", { name: button }).click();
  };
  await page.setViewportSize({ width: 700, height: 500 });
  await page.goto(proxy.url);
  await enter("gus", "", "Join");
  let player = await Player.at(page);

  await t.test("NET-4: a key moves the body on the next frame, and on open ground it is never pulled back", async () => {
    server.stdin.write("place gus 10 1 -2\n");
    await until("gus is on open ground", async () => apart(await player.position(), [10, 0, -2]) < 0.01);
    await player.pixel([10, 0, -2]);
    proxy.hold(true);
    const moved = await player.game.evaluate(async ({ world }) => {
      const before = /** @type {Vec3} */ (world.me?.position);
      document.body.dispatchEvent(new KeyboardEvent("keydown", { code: "KeyA", bubbles: true }));
      await new Promise(requestAnimationFrame);
      const after = /** @type {Vec3} */ (world.me?.position);
      document.body.dispatchEvent(new KeyboardEvent("keyup", { code: "KeyA", bubbles: true }));
      return Math.hypot(after[0] - before[0], after[2] - before[2]);
    });
    assert.ok(moved > 0, "it stood still while the server had heard nothing");
    proxy.hold(false);
    await sleep(1500);

    const path = await player.game.evaluate(async ({ world }) => {
      const points = [/** @type {Vec3} */ (world.me?.position)];
      document.body.dispatchEvent(new KeyboardEvent("keydown", { code: "KeyD", bubbles: true }));
      for (const began = performance.now(); performance.now() - began < 900; ) {
        await new Promise(requestAnimationFrame);
        points.push(/** @type {Vec3} */ (world.me?.position));
      }
      document.body.dispatchEvent(new KeyboardEvent("keyup", { code: "KeyD", bubbles: true }));
      return points;
    });
    const walked = path.map((point) => apart(point, path[0]));
    assert.ok(walked.every((metres, index) => index === 0 || metres > walked[index - 1] - 0.02) && Number(walked.at(-1)) > 2.5, `${walked}`);
    await until("the page and the server agree", async () => {
      const [x, , z] = await player.position();
      server.stdin.write("where gus\n");
      const [, ...said] = /gus at (\S+) \S+ (\S+)/.exec(log.findLast((line) => line.includes("gus at")) ?? "") ?? [];
      return Math.hypot(x - Number(said[0]), z - Number(said[1])) < 0.02;
    });
  });

  await t.test("NET-8: a guest whose link is cut, or who reloads, is back without having left", async () => {
    const stood = await player.position();
    proxy.cut();
    await page.locator("#notice").getByText("Trying again").waitFor();
    await page.locator("#hud").waitFor();
    await page.reload();
    player = await Player.at(page);
    await player.sees("#screen", "First steps");
    assert.ok(apart(await player.position(), stood) < 0.02);
    assert.deepEqual([logged("gus joined"), logged("gus left")], [1, 0]);
  });

  await t.test("a hint can be typed as it is shown, and other words are still speech", async () => {
    await player.type("/xyzzy");
    await player.sees("#lines", "Type `help` for a list");
    await player.type("help");
    await player.sees("#lines", "/pay NAME COINS");
    await player.type("help me");
    await player.sees("#lines", "gus: help me");
  });

  await t.test("ACC-1, ACC-3: signing up, changing the password, and signing out everywhere", async () => {
    await page.getByRole("button", { name: "Sign out" }).click();
    await until("gus has left", () => logged("gus left") === 1);
    await enter("ada", "short", "Sign up");
    await player.sees("#notice", "8 to 256 characters");
    await enter("ada", "first password", "Sign up");
    await player.sees("#me", "ada");
    await page.getByRole("button", { name: "Account" }).click();
    await page.getByLabel("Current password").fill("first password");
    await page.getByLabel("New password").fill("second password");
    await page.getByRole("button", { name: "Set password" }).click();
    await player.sees("#account-notice", "Your password is set");
    await until("ada is back", () => logged("ada joined") === 2);
    await player.screenshot("account");
    await page.getByRole("button", { name: "Sign out everywhere" }).click();
    await player.sees("#notice", "signed out everywhere");
    await enter("ada", "first password", "Join");
    await player.sees("#notice", "password is wrong");
    await player.screenshot("sign-in");
    await enter("ada", "second password", "Join");
    await page.locator("#hud").waitFor();
  });

  await t.test("a server that is suspended and then stopped, for over 20 s each, is waited for with the token", async () => {
    server.kill("SIGSTOP");
    await page.locator("#stalled").waitFor();
    await sleep(16_000);
    server.kill("SIGCONT");
    await player.type("/who");
    await page.locator("#stalled").waitFor({ state: "hidden" });
    await page.locator("#hud").waitFor();
    server.kill("SIGTERM");
    await once(server, "exit");
    await sleep(21_000);
    await player.sees("#notice", "Trying again");
    await start(new URL(url).host);
    await player.sees("#me", "ada");
    await player.type("/balance");
    await player.sees("#lines", "You have 100 coins");
  });
});
