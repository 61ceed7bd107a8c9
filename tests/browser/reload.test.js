// An author edits a mod while the page is open.

import assert from "node:assert/strict";
import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { browse, Player, roost, scratchFolder, serve } from "./player.js";

test("a recompiled mod whose state has changed shape reloads under a player who stays", async (t) => {
  const project = join(scratchFolder(t), "tally");
  roost("new", project);
  // The versions that are already compiled.
  copyFileSync("example-mods/Cargo.lock", join(project, "Cargo.lock"));
  const [{ server, url, log }, page] = [await serve(t, "dev", project, "--listen", "127.0.0.1:0"), await browse(t)];
  page.setDefaultTimeout(300_000);
  await page.setViewportSize({ width: 1100, height: 500 });
  await page.goto(url);
  const player = await Player.at(page);
  await player.sees("#lines", "You are visitor 1.");

  const source = join(project, "workshop/local/tally/src/lib.rs");
  const grown = readFileSync(source, "utf8")
    .replace("visitors: u32,", "visitors: u32,\n    #[serde(default)]\n    names: Vec<String>,")
    .replace(/info!\(.*/, 'self.names.push(name.to_string());\n        info!("{} visitors, lately {:?}", self.visitors, self.names);');
  writeFileSync(source, grown);
  await player.sees("#log", "local:tally reloaded, with its state");
  server.stdin.write("join bob\n");
  await player.sees("#log", '2 visitors, lately ["bob"]');

  writeFileSync(source, grown.replace("Vec<String>", "Vec<u32>").replace("name.to_string()", "7"));
  await player.sees("#log", "the old build");
  server.stdin.write("join cyd\n");
  await player.sees("#log", '3 visitors, lately ["bob", "cyd"]');
  assert.equal(log.filter((line) => line.includes("dev left")).length, 0);
});
