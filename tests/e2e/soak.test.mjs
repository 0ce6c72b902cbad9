import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { test } from "node:test";
import { ROOT } from "../support/server.mjs";

/** Runs the soak on copies of the module, the server and the rules, after `plant` has had its way with them. */
function soak(t, { plant = () => {}, ...asked }) {
  const copy = mkdtempSync(join(tmpdir(), "leywarden-planted-"));
  t.after(() => rmSync(copy, { recursive: true }));
  for (const folder of ["foundry-module", "server", "rules"])
    cpSync(join(ROOT, folder), join(copy, folder), { recursive: true });
  plant(copy);

  const options = { seconds: 120, seed: 7, ...asked, module: join(copy, "foundry-module") };
  const args = Object.entries(options).map(([name, value]) => `--${name}=${value}`);
  const { status, stdout, stderr } = spawnSync(process.execPath, [join(ROOT, "tests/soak/soak.mjs"), ...args], {
    encoding: "utf8",
    env: { ...process.env, PYTHONPATH: [join(copy, "server"), join(copy, "rules")].join(delimiter), TMPDIR: copy },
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

test("a short soak of all five systems, with a restore, finds no fault", (t) => {
  const { status, rulings, kills, restores, printed, ...faults } = soak(t, { tables: 5, rulings: 300, restores: 1 });
  const { lost, duplicated, diverged, mispriced, leaked } = faults;

  assert.deepEqual([status, lost, duplicated, diverged, mispriced, leaked], [0, 0, 0, 0, 0, 0], printed);
  assert.ok(rulings >= 300 && kills > 0 && restores === 1, printed);
});

const PLANTED = [
  [
    "lost",
    "a server that announces a ruling before it is stored",
    replacing(
      "server/leywarden/table/table.py",
      "await self.ledger.append(ruling.row, ",
      "asyncio.get_running_loop().call_later(2, self.ledger.append, ruling.row, ",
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
  [
    "mispriced",
    "rules that take every payment twice",
    replacing("rules/leywarden_rules/mechanics/pools.py", "count(self._spent, paid)", "count(self._spent, 2 * paid)"),
  ],
  [
    "mispriced",
    "overrides that never correct the sheet",
    replacing("server/leywarden/overrides/corrections.py", "replace(_deltas(changed),", "replace(NO_DELTAS,"),
  ],
  [
    "leaked",
    "a server that shows players a blind card",
    replacing("server/leywarden/secrecy.py", "rows=card.rows if card.outcome in _UNROLLED else (),", "rows=card.rows,"),
  ],
];

for (const [kind, bug, plant] of PLANTED) {
  test(`the soak fails with ${bug}`, (t) => {
    const result = soak(t, { tables: 2, restores: 0, until: kind, plant, ...(kind !== "lost" && { kills: 0 }) });

    assert.equal(result.status, 1, result.printed);
    assert.ok(result[kind] > 0, result.printed);
  });
}
