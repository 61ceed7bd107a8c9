// One visit to the example mods, by mouse, keyboard and touch, in a real browser. `run` starts this.

/** @import { Vec3 } from "../../host/server/web/math.js" */
import assert from "node:assert/strict";
import { once } from "node:events";
import { join } from "node:path";
import { test } from "node:test";

import { apart, open, Player, SCREENSHOTS, until } from "./player.js";

/** Runs in the page: notes each pitch that a tone glides to, and each level that one settles at. */
function listenToHums() {
  /** @type {{ glides: number[], levels: number[] }} */
  const hums = { glides: [], levels: [] };
  Object.assign(window, { hums });
  const { exponentialRampToValueAtTime, setTargetAtTime } = AudioParam.prototype;
  /** @type {(this: AudioParam, value: number, time: number) => AudioParam} */
  AudioParam.prototype.exponentialRampToValueAtTime = function (value, time) {
    hums.glides.push(value);
    return exponentialRampToValueAtTime.call(this, value, time);
  };
  /** @type {(this: AudioParam, value: number, time: number, constant: number) => AudioParam} */
  AudioParam.prototype.setTargetAtTime = function (value, time, constant) {
    hums.levels.push(value);
    return setTargetAtTime.call(this, value, time, constant);
  };
}

test("a visit to the example mods", async (t) => {
  const { server, url, page, token } = await open(t);
  /** @type {string[]} */
  const errors = [];
  page.on("pageerror", (error) => errors.push(String(error.stack)));
  page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
  /** @type {string[]} */
  const frames = [];
  page.on("websocket", (socket) => socket.on("framereceived", ({ payload }) => payload.includes('"done"') && frames.push(String(payload))));
  await page.addInitScript(listenToHums);
  await page.goto(url);

  await page.locator("#name").fill("two words");
  await page.keyboard.press("Enter");
  await page.locator("#notice").getByText("cannot be a name").waitFor();
  await page.screenshot({ path: join(SCREENSHOTS, "gate.png") });
  await page.locator("#name").fill("ada");
  await page.keyboard.press("Enter");
  const ada = await Player.at(page);

  await t.test("a guest walks by key and by click", async () => {
    assert.equal(await page.locator("#panel").isVisible(), false);
    const start = await ada.position();
    await page.keyboard.down("d");
    await until("ada has walked", async () => apart(await ada.position(), start) > 1);
    await page.keyboard.up("d");
    server.stdin.write("place ada 0 1 0\n");
    await until("ada is at the origin", async () => apart(await ada.position(), [0, 0, 0]) < 0.01);
    await ada.walkTo([8, 0, -1]);
    await ada.screenshot("walked");
  });

  await t.test("a newcomer sees what to do, reads a sign, and clicks round a wall while talking", async () => {
    await ada.sees(".element.list", "First steps: 0 of 2");
    server.stdin.write("place ada -2 1 17\n");
    await ada.sees(".element.text", "The south gate");
    server.stdin.write("place ada 8 1 -15\n");
    await until("ada is by the north wall", async () => apart(await ada.position(), [8, 0, -15]) < 0.01);
    /** @type {Vec3} */
    const beyond = [8, 0, -22];
    await page.mouse.click(...(await ada.pixel(beyond)));
    await ada.type("on my way");
    await until("ada is beyond the wall", async () => apart(await ada.position(), beyond) < 0.3);
    await until("the walk is done", () => frames.at(-1)?.includes('"verb":"goto"'));
    assert.ok(frames.at(-2)?.includes('"verb":"say"'), "she spoke before she arrived");
    server.stdin.write("place ada 8 1 -1\n");
    await until("ada is back", async () => apart(await ada.position(), [8, 0, -1]) < 0.01);
  });

  await t.test("text stays text", async () => {
    const markup = "<img src=x onerror=alert(1)><b>bold</b>";
    await ada.type(markup);
    await ada.sees("#lines", markup);
    assert.equal(await page.locator("#lines img").count(), 0);
  });

  await t.test("a key reaches a client half, which answers with an overlay", async () => {
    await page.keyboard.down("Tab");
    await ada.sees("#overlays", "Nobody has scored yet");
    await page.keyboard.up("Tab");
  });

  await t.test("the field lifts whoever clicks the lift, and hums", async () => {
    await ada.walkTo([14, 0, -4]);
    const [lift] = await ada.find("/lift");
    await page.mouse.click(...(await ada.pixel(lift.position)));
    await until("ada is on the ledge", async () => (await ada.position())[1] > 4);
    /** @type {() => Promise<{ glides: number[], levels: number[] }>} */
    const hums = () => page.evaluate("hums");
    await until("the field has let go", async () => (await hums()).glides.includes(70));
    const { glides, levels } = await hums();
    assert.ok(glides.includes(220), "a rising hum");
    assert.ok(levels.some((level) => level > 0), "a hum while holding");
  });

  await t.test("a box selects soldiers, and a right click moves them", async () => {
    server.stdin.write("place ada 17 1 1\n");
    await until("ada is by her squad", async () => apart(await ada.position(), [17, 0, 1]) < 0.01);
    const squad = async () => (await ada.find("/soldier")).map(({ position }) => position);
    const corners = await Promise.all((await squad()).map((position) => ada.pixel(position)));
    const [xs, ys] = [0, 1].map((axis) => corners.map((corner) => corner[axis]));
    await page.mouse.move(Math.min(...xs) - 30, Math.min(...ys) - 40);
    await page.mouse.down();
    await page.mouse.move(Math.max(...xs) + 30, Math.max(...ys) + 40, { steps: 2 });
    await ada.screenshot("selecting");
    await page.mouse.up();
    await ada.sees("#lines", "3 selected");

    /** @type {Vec3} */
    const goal = [14, 0, 8];
    await page.mouse.click(...(await ada.pixel(goal)), { button: "right" });
    await until("the squad arrives", async () => (await squad()).every((position) => apart(position, goal) < 1.5));
  });

  await t.test("a dog comes when called", async () => {
    const others = (await ada.find("/dog")).map(({ about }) => about.id);
    server.stdin.write("place ada 6 1 4\nspawn dog 10 1 -4 as rex\n");
    await until("ada is near the dogs", async () => apart(await ada.position(), [6, 0, 4]) < 0.01);
    const rex = await until("rex appears", async () => (await ada.find("/dog")).find(({ about }) => !others.includes(about.id)));
    await ada.type("/call rex follow");
    await ada.walkTo([-4, 0, 4]);
    // A dog follows five metres behind, and ada is facing west.
    await until("rex is at heel", async () => (await ada.find("/dog")).some(({ about, position }) => about.id === rex.about.id && apart(position, [1, 0, 4]) < 1));
  });

  await t.test("a click on another player tags them", async () => {
    server.stdin.write("join tom\nplace tom -4 1 8\n");
    const tom = await until("tom is there", async () => (await ada.find("character")).find(({ about, position }) => about.player === "tom" && apart(position, [-4, 0, 8]) < 0.01));
    await page.mouse.click(...(await ada.pixel(tom.position)));
    await until("the hit is done", () => frames.some((frame) => frame.includes('"verb":"hit"')));
    server.stdin.write("leave tom\n");
  });

  await t.test("menus work by mouse, keyboard and touch, in the player's language", async () => {
    await page.goto("about:blank");
    await page.goto(`${url}#token=${token("sam")}`);
    const sam = await Player.at(page);
    server.stdin.write("place sam 3 1 -11\n");
    await until("sam is at the shop", async () => apart(await sam.position(), [3, 0, -11]) < 0.01);
    const [keeper] = await sam.find("/keeper");
    await page.mouse.click(...(await sam.pixel(keeper.position)));
    await sam.sees("#menu", "roost:shop");
    await sam.screenshot("shop");
    await page.getByRole("button", { name: "Sword" }).click();
    await sam.sees("#lines", "Sold.");
    assert.equal(await page.locator("#lines").getByText("choose NUMBER").count(), 0);

    await sam.type("/language es");
    await page.keyboard.press("Enter");
    await page.keyboard.insertText("/inven");
    await page.keyboard.press("Tab");
    await until("the verb is completed", async () => (await page.locator("#chat-input").inputValue()) === "/inventory ");
    await page.keyboard.press("Enter");
    await page.locator("#menu .grid").getByRole("button", { name: "Espada" }).tap();
    await sam.sees("#menu", "Equipar");
    await page.keyboard.press("1");
    await sam.sees("#menu", "Tus objetos");
    await page.keyboard.press("Tab");
    await page.keyboard.press("Enter");
    await sam.sees("#menu", "Guardar");
    await page.keyboard.press("Escape");
    await page.locator("#menu").waitFor({ state: "hidden" });

    server.stdin.write("verb sethealth sam 7\n");
    await sam.sees("[data-anchor=bottom]", "Vida 7/20");
    await sam.type("/notices");
    await page.locator("#menu").getByLabel("Título").fill("<b>Feria</b>");
    await page.getByLabel("Minutos").fill("2");
    await page.getByLabel("Anunciar").tap();
    await page.locator("#menu select").selectOption({ index: 1 });
    await sam.screenshot("form");
    await page.getByLabel("Minutos").press("Enter");
    await sam.sees(".element.notice", "<b>Feria</b>");
    await sam.sees(".element.list", "Busco: <b>Feria</b>");
    await sam.sees(".element.list", "Primeros pasos: 2 de 7");
    await sam.sees(".element.text", "Tu aviso");
    await sam.screenshot("elements");
  });

  await t.test("an operator's link opens the panel and the console", async () => {
    await page.goto("about:blank");
    await page.goto(`${url}#token=${token("grace", "--operator")}`);
    const grace = await Player.at(page);
    assert.equal(page.url(), url, "the token is taken out of the address bar");
    await grace.sees("#mods", "roost:lift");
    for (const line of ["place grace 13 1 -1", "join ada", "place ada 11 1 -6", "field ada capture self", "field ada move 0 0 3", "disable golem"]) {
      await page.locator("#console-input").fill(line);
      await page.keyboard.press("Enter");
    }
    await grace.sees("#mods", "disabled");
    await grace.sees("#log", "ada joined");
    await until("the log shows its last line", () => page.locator("#log").evaluate((log) => log.scrollHeight - log.scrollTop - log.clientHeight < 2));
    await grace.pixel([0, 0, 0]);
    await grace.screenshot("operator");
  });

  await t.test("the page says so when the server stops", async () => {
    assert.deepEqual(errors, []);
    server.kill("SIGTERM");
    assert.deepEqual(await once(server, "exit"), [0, null]);
    await page.locator("#notice").getByText("The connection is lost").waitFor();
  });
});
