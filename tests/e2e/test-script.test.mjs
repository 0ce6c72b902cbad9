/** `scripts/test` itself, in a checkout that holds two tiny suites and tools that find nothing wrong. */

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { copyFileSync, mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { after, test } from "node:test";
import { installedSystems } from "../support/find-dnd5e.mjs";
import { PYTHON, ROOT } from "../support/server.mjs";

const scratch = mkdtempSync(join(tmpdir(), "leywarden-"));
after(() => rmSync(scratch, { recursive: true }));

function write(path, text) {
  mkdirSync(dirname(join(scratch, path)), { recursive: true });
  writeFileSync(join(scratch, path), text, { mode: 0o755 });
  return dirname(join(scratch, path));
}

const install = (data, version, minimum = "13.347") =>
  write(`${data}/Data/systems/dnd5e/system.json`, JSON.stringify({ version, compatibility: { minimum } }));

test("dnd5e is found where Foundry keeps it on each platform", () => {
  const found = (platform, home, env = {}) =>
    installedSystems({ platform, home: join(scratch, home), env }).map(({ folder }) => folder);
  const moved = install("another disk", "5.3.3");
  write(
    "moved/.local/share/FoundryVTT/Config/options.json",
    JSON.stringify({ dataPath: join(scratch, "another disk") }),
  );

  for (const [data, platform, home, env] of [
    ["linux/.local/share/FoundryVTT", "linux", "linux"],
    ["xdg/FoundryVTT", "linux", "nobody", { XDG_DATA_HOME: join(scratch, "xdg") }],
    ["host/foundrydata", "linux", "host"],
    ["mac/Library/Application Support/FoundryVTT", "darwin", "mac"],
    ["local/FoundryVTT", "win32", "nobody", { LOCALAPPDATA: join(scratch, "local") }],
  ]) {
    const folder = install(data, "5.3.3");
    assert.deepEqual(found(platform, home, env), [folder]);
  }
  assert.deepEqual([found("linux", "moved"), found("linux", "mac")], [[moved], []]);
});

function makeCheckout() {
  write("checkout/scripts/venv.sh", 'python=python-tools\ninstall_for_tests() { :; }\nfail() { echo "$*"; exit 1; }');
  copyFileSync(join(ROOT, "scripts/test"), join(scratch, "checkout/scripts/test"));
  for (const tool of ["bin/npx", "checkout/scripts/generate", "checkout/.venv/bin/lint-imports"])
    write(tool, "#!/bin/sh");
  write("bin/python-tools", `#!/bin/sh\n[ "$2" != pytest ] || exec "${PYTHON}" "$@" test_one.py`);
  write(
    "bin/node",
    `#!/bin/sh\ncase "$*" in *two.test.mjs* | tests/support/*) exec "${process.execPath}" "$@" ;; esac`,
  );
  write("checkout/test_one.py", 'import pytest\ndef test_one(): pytest.skip("it needs <data> & more")');
  write(
    "checkout/tests/module/two.test.mjs",
    `import { test } from "node:test";
    for (const name of "ab") test(name, { skip: !process.env.DND5E_SYSTEM && "it's unreal" }, () => {});`,
  );
  write("checkout/tests/e2e/none", "");
  symlinkSync(join(ROOT, "tests/support"), join(scratch, "checkout/tests/support"));
}

function lastLines(home, variables) {
  const PATH = join(scratch, "bin") + delimiter + process.env.PATH;
  const env = {
    PATH,
    HOME: join(scratch, home),
    CHROMIUM: "unused",
    PYTEST_DISABLE_PLUGIN_AUTOLOAD: "1",
    ...variables,
  };
  const { stdout } = spawnSync(join(scratch, "checkout/scripts/test"), { env, encoding: "utf8" });
  return stdout.trim().split("\n\n").at(-1).split("\n");
}

test("its last lines say which dnd5e ran, and what was skipped and why", async (t) => {
  makeCheckout();
  const installed = install("gm/FoundryVTT", "6.0.6", "14.367");
  const ending = [
    "Some files ran once more, on the imitation of dnd5e 6 and with that of midi-qol.",
    "All checks passed.",
  ];
  const pythonSkip = "Skipped 1 test: it needs <data> & more.";

  await t.test("with one that is installed", () => {
    assert.deepEqual(lastLines("gm"), [
      `The module ran on dnd5e 6.0.6 from ${installed}, on a stand-in for Foundry 14.`,
      pythonSkip,
      ...ending,
    ]);
  });

  await t.test("with one that DND5E_SYSTEM names, or fails to", () => {
    const named = install("named", "5.3.3");
    assert.match(lastLines("gm", { DND5E_SYSTEM: named })[0], /ran on dnd5e 5.3.3 from .*named.* Foundry 13/);
    assert.match(lastLines("gm", { DND5E_SYSTEM: scratch })[0], /there is no system.json in/);
  });

  await t.test("with only one that is too old", () => {
    const old = install("old/FoundryVTT", "4.4.4");
    assert.deepEqual(lastLines("old"), [
      "The module ran on an imitation of dnd5e 5, on a stand-in for Foundry 13. DND5E_SYSTEM can name a real dnd5e.",
      `Leywarden does not support the dnd5e 4.4.4 in ${old}.`,
      pythonSkip,
      "Skipped 2 tests: it's unreal.",
      ...ending,
    ]);
  });
});
