// How the page holds up: signing in and out, a server that stalls, small screens, and the keyboard alone.

import assert from "node:assert/strict";
import { test } from "node:test";

import { apart, open, Player, until } from "./player.js";

test("the page, when things go wrong", async (t) => {
  const { server, url, page, token } = await open(t);
  const atEnd = (/** @type {string} */ list) => page.locator(list).evaluate((it) => it.scrollHeight - it.scrollTop - it.clientHeight < 2);
  const enter = async (/** @type {string} */ text) => {
    await page.locator("#name").fill(text);
    await page.keyboard.press("Enter");
  };

  await t.test("a damaged token is named as one, a whole link works, and /content is asked for again", async () => {
    await page.route("**/content", (route) => route.abort(), { times: 1 });
    await page.goto(url);
    await enter(token("ada").slice(0, 30));
    await page.locator("#notice").getByText("token").waitFor();
    await enter(`${url}#token=${token("ada")}`);
    await page.locator("#me").getByText("ada").waitFor();
    await page.locator("#hints").getByText("standings").waitFor({ state: "attached" });
  });
  const player = await Player.at(page);

  await t.test("the chat follows after a line is sent, unless it is scrolled up", async () => {
    await player.type("/help");
    await player.sees("#lines", "pay NAME COINS");
    assert.equal(await page.locator("#lines").getByText("pay - pay").count(), 0);
    await player.type("hello");
    server.stdin.write("as ada who\n");
    await player.sees("#lines", "Present (1): ada");
    await until("the chat is at its end", () => atEnd("#lines"));
    await page.locator("#lines").hover();
    await page.mouse.wheel(0, -200);
    await until("the chat has scrolled up", async () => !(await atEnd("#lines")));
    server.stdin.write("as ada balance\n");
    await player.sees("#lines", "You have 100 coins");
    await player.pixel([0, 0, 0]);
    assert.equal(await atEnd("#lines"), false);
  });

  await t.test("a tap of Tab reaches the buttons, and Escape returns to the game", async () => {
    const focused = () => page.evaluate(() => document.activeElement?.id);
    await page.mouse.move(640, 100);
    await page.evaluate(() => ["keydown", "keyup"].forEach((type) => document.body.dispatchEvent(new KeyboardEvent(type, { code: "Tab", bubbles: true, cancelable: true }))));
    assert.equal(await focused(), "sound");
    await page.keyboard.press("Tab");
    assert.notEqual(await focused(), "sound");
    await page.keyboard.press("Escape");
    assert.equal(await focused(), "");
  });

  await t.test("what is buried cannot be clicked, and a box round nothing selects nothing", async () => {
    server.stdin.write("place ada 17 1 1\nspawn chest 13 -1 -1 as buried\n");
    await until("ada is by her squad", async () => apart(await player.position(), [17, 0, 1]) < 0.01);
    const [soldier] = await player.find("/soldier");
    const [x, y] = await player.pixel(soldier.position);
    // Beside it on the screen, though square to the world a box with these corners would hold it.
    await page.mouse.move(x - 60, y + 14);
    await page.mouse.down();
    await page.mouse.move(x - 12, y - 60, { steps: 2 });
    await page.mouse.up();
    await player.sees("#lines", "0 selected");
    await page.mouse.click(...(await player.pixel([13, -1, -1])));
    await until("ada has walked there", async () => apart(await player.position(), [13.9, 0, -0.1]) < 0.2);
    assert.equal(await page.locator("#menu").isVisible(), false);
  });

  await t.test("a suspended server is reported, and play goes on when it wakes", async () => {
    server.kill("SIGSTOP");
    await page.locator("#stalled").waitFor();
    server.kill("SIGCONT");
    await page.locator("#stalled").waitFor({ state: "hidden" });
    await page.locator("#hud").waitFor();
  });

  await t.test("a link opened in play offers to switch, and the operator's log keeps its answers", async () => {
    await page.evaluate((link) => (location.hash = `token=${link}`), token("grace", "--operator"));
    await page.getByRole("button", { name: "Switch" }).click();
    await page.locator("#me").getByText("grace").waitFor();
    await page.setViewportSize({ width: 1100, height: 340 });
    await page.getByRole("button", { name: "roost:bank" }).click();
    await page.locator("#console-input").fill("where grace");
    await page.keyboard.press("Enter");
    await player.sees("#log", "grace at");
    assert.ok(Number((await page.locator("#log").boundingBox())?.height) >= 80);
    for (let burst = 0; burst < 9; burst++) {
      server.stdin.write(`${"verb audit\n".repeat(50)}join n${burst}\n`);
      await player.sees("#log", `n${burst} joined`);
    }
    await until("the log is full", async () => (await page.locator("#log p").count()) === 400);
    assert.equal(await page.locator("#log").getByText("grace at").count(), 1);
    await until("the log is at its end", () => atEnd("#log"));
  });

  await t.test("signing out forgets the token", async () => {
    await page.getByRole("button", { name: "Sign out" }).click();
    await page.locator("#notice").getByText("signed out").waitFor();
    assert.equal(await page.evaluate(() => sessionStorage.length), 0);
  });

  await t.test("on a phone there are hints, fingers pinch, and they select and order", async () => {
    await page.setViewportSize({ width: 400, height: 780 });
    await enter("pat");
    const pat = await Player.at(page);
    await pat.sees("#hints", "pinch");
    const quest = page.locator('#screen [data-mod="roost:quest"]');
    await quest.waitFor();
    assert.ok(await quest.evaluate((it) => it.scrollHeight <= it.clientHeight + 1), "the quest's list is clipped");
    assert.equal(await page.locator("#lines").getByText("You have 100 coins").count(), 0);
    const screen = await page.context().newCDPSession(page);
    /** @type {(...steps: number[][][]) => Promise<void>} Each step has a place for each finger. */
    const touch = async (...steps) => {
      for (const [index, fingers] of [...steps, []].entries()) {
        const type = index === 0 ? "touchStart" : fingers.length > 0 ? "touchMove" : "touchEnd";
        await screen.send("Input.dispatchTouchEvent", { type, touchPoints: fingers.map(([x, y], id) => ({ x, y, id })) });
      }
    };
    await touch([[100, 300], [300, 300]], [[130, 300], [270, 300]]);
    await until("the camera has zoomed out", () => pat.game.evaluate(({ camera }) => camera.zoom < 22));

    server.stdin.write("place pat 10 1 -2\nas pat recruit\n");
    const squad = async () => (await pat.find("/soldier")).map(({ position }) => position).filter(([x]) => x < 15);
    const corners = await Promise.all((await until("pat has a squad", async () => ((await squad()).length === 3 ? squad() : undefined))).map((it) => pat.pixel(it)));
    const [xs, ys] = [0, 1].map((axis) => corners.map((corner) => corner[axis]));
    await page.getByRole("button", { name: "Command" }).tap();
    await touch([[Math.min(...xs) - 20, Math.min(...ys) - 25]], [[Math.max(...xs) + 20, Math.max(...ys) + 25]]);
    await pat.sees("#lines", "3 selected");
    await page.touchscreen.tap(...(await pat.pixel([7, 0, -5])));
    await pat.sees("#lines", "Your squad has arrived.");
    await pat.screenshot("phone");
  });
});
