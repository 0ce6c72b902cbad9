import assert from "node:assert/strict";
import { test } from "node:test";
import { ESLint } from "eslint";
import { ROOT } from "../support/server.mjs";

const eslint = new ESLint({ cwd: ROOT });

const PLANTED = [
  ["player/cast.mjs", 'import "../ui/notices.mjs";', /player\/ may not import ui\/notices/],
  ["player/cast.mjs", '/** @import { Lease } from "../gm/lease.mjs" */', /player\/ may not import gm\/lease/],
  ["console/lab.mjs", 'await import("../world/state.mjs");', /console\/ may not import world\/state/],
  ["ui/status.mjs", 'import "../leywarden.mjs";', /ui\/ may not import leywarden/],
  ["unlisted/file.mjs", 'import "../core/ids.mjs";', /unlisted\/ may not import core\/ids/],
  ["gm/apply.mjs", '/** @type {import("./session.mjs").GmSession} */', /Circular import: gm\/apply.mjs > gm\/session/],
  ["gm/apply.mjs", 'import "../offline/queue.mjs";', /^$/],
];

for (const [file, line, complaint] of PLANTED) {
  test(`ESLint judges ${line} in ${file}`, async () => {
    const [{ messages }] = await eslint.lintText(line, { filePath: `foundry-module/${file}` });

    assert.match(messages.map(({ message }) => message).join("\n"), complaint);
  });
}
