/** The soak's Python processes: a server that restarts quickly, and a reader of its ledger file. */

import { spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { PYTHON } from "../support/server.mjs";

function python(script, ...args) {
  const path = fileURLToPath(new URL(script, import.meta.url));
  const child = spawn(PYTHON, [path, ...args], { stdio: ["pipe", "pipe", "inherit"] });
  return { child, lines: createInterface({ input: child.stdout }) };
}

/** Runs `leywarden` on one data folder, one command at a time. */
export class Launcher {
  port = 0;
  /** What the server logged as errors. */
  errors = [];
  #events = new EventEmitter();
  #printed = [];
  #child;
  #pid;

  constructor(data, rough) {
    this.data = data;
    const { child, lines } = python("launcher.py", String(rough));
    this.#child = child;
    child.on("exit", (status) => status && this.#events.emit("error", new Error("The launcher failed.")));
    lines.on("line", (line) => {
      // A kill may cut a line short.
      if (!/^\{.*\}$/.test(line)) return void (line && this.#printed.push(line));
      const entry = JSON.parse(line);
      if (entry.event === "forked") this.#pid = entry.pid;
      if (entry.event === "exited") this.#pid = undefined;
      if (entry.level === "error") this.errors.push(line);
      this.#events.emit(entry.event, entry);
    });
  }

  async run(...args) {
    this.#printed = [];
    this.#child.stdin.write(`${JSON.stringify([...args, "--data", this.data])}\n`);
    const [{ status }] = await once(this.#events, "exited");
    return { status, printed: this.#printed.join("\n") };
  }

  /** Starts the server, on the same port as before. */
  async serve() {
    const ended = this.run("serve", "--port", String(this.port));
    const [ready] = await Promise.race([once(this.#events, "ready"), ended.then(() => [])]);
    if (!ready) throw new Error("The server did not start.");
    this.port = ready.port;
  }

  async stop(signal) {
    if (!this.#pid) throw new Error("The server ended by itself.");
    process.kill(this.#pid, signal);
    await once(this.#events, "exited");
  }

  close() {
    if (this.#pid) process.kill(this.#pid, "SIGKILL");
    this.#pid = undefined;
    this.#child.stdin.end();
  }
}

/** Gives a function that reads a table's ledger from a number on, straight from the file. */
export function ledgerReader(data) {
  const { child, lines } = python("read_ledger.py", data);
  const waiting = [];
  lines.on("line", (line) => waiting.shift()(JSON.parse(line)));
  child.on("exit", () => {
    throw new Error("The ledger could not be read.");
  });
  return (table, first, atOnce) =>
    new Promise((resolve) => {
      waiting.push(resolve);
      child.stdin.write(`${JSON.stringify([table, first, atOnce])}\n`);
    });
}
