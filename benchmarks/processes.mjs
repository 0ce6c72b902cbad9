/** The server processes under test. All listen on loopback. */

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, openSync, readFileSync, rmSync } from "node:fs";
import { connect, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";

const HERE = fileURLToPath(new URL(".", import.meta.url));
export const PYTHON = process.env.LEYWARDEN_PYTHON ?? join(HERE, "../.venv/bin/python");
export const scratch = mkdtempSync(join(tmpdir(), "leywarden-bench-"));
const children = new Set();

process.on("exit", () => {
  for (const child of children) child.kill("SIGKILL");
  rmSync(scratch, { recursive: true, force: true });
});
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(1));

/** A data folder with this many tables, casters at each, and rulings at each. `last` is the same two for one more table. */
export function prepare(tables, casters, rulings, ...last) {
  const data = mkdtempSync(join(scratch, "data-"));
  execFileSync(PYTHON, [join(HERE, "prepare.py"), data, tables, casters, rulings, ...last], { stdio: "inherit" });
  return { data, ...JSON.parse(readFileSync(join(data, "workload.json"), "utf8")) };
}

export const startEcho = () => start((port) => [join(HERE, "echo.py"), port]);

/** `script` is one in this folder that changes the real command line and then runs it. */
export function startServer({ data }, script) {
  const entry = script ? [join(HERE, script)] : ["-m", "leywarden"];
  return start((port) => [...entry, "serve", "--port", port, "--data", data, "--backups", "0"]);
}

async function start(argumentsFor) {
  const port = await freePort();
  const startedAt = performance.now();
  const log = openSync(join(scratch, `${port}.log`), "w");
  const child = spawn(PYTHON, argumentsFor(port), { stdio: ["ignore", log, "inherit"] });
  children.add(child);
  while (!(await listening(port))) {
    if (child.exitCode !== null) throw new Error("The server did not start");
    await sleep(2);
  }
  return {
    port,
    pid: child.pid,
    startedAt,
    megabytes: () => Number(execFileSync("ps", ["-o", "rss=", "-p", child.pid])) / 1024,
    async stop() {
      child.kill();
      await once(child, "exit");
      children.delete(child);
    },
  };
}

async function freePort() {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address();
  await once(probe.close(), "close");
  return port;
}

function listening(port) {
  return new Promise((resolve) => {
    const socket = connect(port, "127.0.0.1", () => (socket.destroy(), resolve(true)));
    socket.on("error", () => resolve(false));
  });
}
