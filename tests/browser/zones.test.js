// Two zones, as `roost dev example-mods --zones` runs them.

import assert from "node:assert/strict";
import { once } from "node:events";
import test from "node:test";

import { Player, browse, serve, until } from "./player.js";

test("ZON-4: a player walks through the portal, and has the same inventory", async (t) => {
  const { server, url, log } = await serve(t, "dev", "example-mods", "--zones", "--listen", "127.0.0.1:0");
  try {
    const arena = await until("the arena is up", () => log.join("\n").match(/\[arena\].*is up at (\S+)/)?.[1]);
    const page = await browse(t);
    await page.goto(url);
    let player = await Player.at(page);
    
    server.stdin.write("place dev 3 0.9 -11.5\nas dev use 3 0.9 -13\n");
    await page.locator("#menu").getByText("apple").first().click();
    await player.sees("#hud", "Sold.");
    server.stdin.write("as dev close\nplace dev 4 0.9 4\n");
    await until("the portal is near", async () => (await player.position())[2] > 3.5);
    await player.pixel([8, 0, 4]);
    await player.screenshot("portal");

    await page.mouse.click(...(await player.pixel([10, 0, 4])));
    await page.waitForURL((address) => address.href.startsWith(arena));
    player = await Player.at(page);
    await player.type("/inventory");
    await player.sees("#menu", "apple");
    await player.screenshot("arena");

    // The ticket is spent, so this needs the token that came for it.
    await page.reload();
    await Player.at(page);
  } finally {
    // Unlike a kill, this stops the arena and the database too.
    server.kill("SIGTERM");
    assert.deepEqual(await once(server, "exit"), [0, null]);
  }
});
