import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { test } from "node:test";
import { moduleFile } from "./table.mjs";

const letters = (text) => text.toLowerCase().replace(/[^a-z]/g, "");

test("the module's code names no magic system", () => {
  const systems = readdirSync(moduleFile("../docs/systems")).map((page) => letters(page.replace(/\.md$/, "")));
  // `lang/` holds the server's words for translators.
  const files = readdirSync(moduleFile(""), { recursive: true }).filter((path) => /\.(mjs|ts|css|html)$/.test(path));
  assert.ok(systems.length >= 5 && files.length > 50);

  const named = files.flatMap((path) => {
    const code = letters(readFileSync(moduleFile(path), "utf8").replaceAll("&", "and"));
    return systems.filter((system) => code.includes(system)).map((system) => `${path}: ${system}`);
  });

  assert.deepEqual(named, []);
});
