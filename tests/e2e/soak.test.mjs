import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { ROOT } from "../support/server.mjs";

/** Runs the soak on copies of the module and the server, after `plant` has had its way with them. */
function soak(t, { tables, rulings, plant = () => {} }) {
  const copy = mkdtempSync(join(tmpdir(), "leywarden-planted-"));
  t.after(() => rmSync(copy, { recursive: true }));
  for (const folder of ["foundry-module", "server"])
    cpSync(join(ROOT, folder), join(copy, folder), { recursive: true });
  plant(copy);

  const options = { seconds: 120, seed: 7, tables, rulings, module: join(copy, "foundry-module") };
  const args = Object.entries(options).map(([name, value]) => `--${name}=${value}`);
  const { status, stdout, stderr } = spawnSync(process.execPath, [join(ROOT, "tests/soak/soak.mjs"), ...args], {
    encoding: "utf8",
    env: { ...process.env, PYTHONPATH: join(copy, "server"), TMPDIR: copy },
  });
  const last = stdout.trim().split("\n").at(-1);
  assert.match(last, /^\{"rulings"/, stdout + stderr);
  return { status, printed: stdout + stderr, ...JSON.parse(last) };
}

const replacing = (file, sound, broken) => (copy) => {
  const source = readFileSync(join(copy, file), "utf8");
  assert.ok(source.includes(sound), `${file} no longer has the code that this test breaks.`);
  writeFileSync(join(copy, file), source.replace(sound, broken));
};

test("a short soak of all five systems loses, doubles and changes nothing", (t) => {
  const { status, rulings, kills, lost, duplicated, diverged, printed } = soak(t, { tables: 5, rulings: 300 });

  assert.deepEqual([status, lost, duplicated, diverged], [0, 0, 0, 0], printed);
  assert.ok(rulings >= 300 && kills > 0, printed);
});

const PLANTED = [
  [
    "lost",
    "a server that announces a ruling before it is stored",
    replacing(
      "server/leywarden/table/table.py",
      "await self.ledger.append(self.info.key, record)",
      "asyncio.get_running_loop().call_later(2, self.ledger.append, self.info.key, record)",
    ),
  ],
  [
    "duplicated",
    "a module that applies hit points twice",
    replacing("foundry-module/dnd5e/deltas.mjs", "before.hp + (deltas.hp ?? 0)", "before.hp + 2 * (deltas.hp ?? 0)"),
  ],
  [
    "diverged",
    "a module that never redraws a card",
    replacing("foundry-module/gm/chat.mjs", "await message.update(data)", "0"),
  ],
];

for (const [kind, bug, plant] of PLANTED) {
  test(`the soak fails with ${bug}`, (t) => {
    const result = soak(t, { tables: 2, rulings: 100, plant });

    assert.equal(result.status, 1, result.printed);
    assert.ok(result[kind] > 0, result.printed);
  });
}
