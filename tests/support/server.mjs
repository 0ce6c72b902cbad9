/** A real Leywarden server process on a loopback port, with a data folder of its own. */

import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const PYTHON = process.env.LEYWARDEN_PYTHON ?? join(ROOT, ".venv/bin/python");

export class Server {
  data = mkdtempSync(join(tmpdir(), "leywarden-"));
  /** So that nothing touches the real login set-up. */
  home = join(this.data, "home");
  port = 0;
  /** Parsed log lines, the latest thousand or more. */
  log = [];
  #process;

  /** With `loadedDice`, `nextDice` scripts the server's rolls. The product itself has no such switch. */
  constructor({ loadedDice = true } = {}) {
    this.entry = loadedDice ? [join(ROOT, "tests/support/loaded_dice_server.py")] : ["-m", "leywarden"];
  }

  static async start(options) {
    return new Server(options).start();
  }

  get #env() {
    return { ...process.env, HOME: this.home, XDG_CONFIG_HOME: "", BROWSER: "true" };
  }

  get url() {
    return `ws://127.0.0.1:${this.port}/ws`;
  }

  get page() {
    return `http://127.0.0.1:${this.port}/`;
  }

  /** Starts, or restarts on the same port. Sets `code` (the printed one) and `practiceLink`. */
  async start() {
    const child = spawn(PYTHON, [...this.entry, "serve", "--port", this.port, "--data", this.data], {
      stdio: ["ignore", "pipe", "inherit"],
      env: { ...this.#env, LOADED_DICE: join(this.data, "dice.json") },
    });
    this.#process = child;
    const ready = await new Promise((resolve, reject) => {
      child.once("exit", (status) => reject(new Error(`The server exited with ${status}`)));
      createInterface({ input: child.stdout }).on("line", (line) => {
        if (!line.startsWith("{")) return;
        const entry = JSON.parse(line);
        if (this.log.push(entry) > 2000) this.log.splice(0, 1000);
        if (entry.event === "ready") resolve(entry);
      });
    });
    Object.assign(this, { port: ready.port, code: ready.code, practiceLink: ready.practice });
    return this;
  }

  /** Faces by die size for the next rolls, as in `{ 20: [15], 6: [2, 4, 6] }`. Replaces any that are left. */
  nextDice(faces) {
    writeFileSync(join(this.data, "dice.json"), JSON.stringify(faces));
  }

  /** Runs `leywarden ARGS --data DIR` and gives what it printed. */
  async command(...args) {
    const run = promisify(execFile)(PYTHON, ["-m", "leywarden", ...args, "--data", this.data], {
      maxBuffer: 2 ** 30,
      env: this.#env,
    });
    return (await run).stdout;
  }

  /** A fresh pairing code, for a new table or the one with this id. */
  async pairingCode(table) {
    return (await this.command("pair", ...(table ? ["--table", table] : []))).match(/\b\w{5}-\w{5}\b/)[0];
  }

  signal(name) {
    this.#process.kill(name);
  }

  async stop(signal = "SIGTERM") {
    const child = this.#process;
    if (child.exitCode !== null || child.signalCode !== null) return;
    child.kill(signal);
    await once(child, "exit");
  }

  async remove() {
    await this.stop("SIGKILL");
    rmSync(this.data, { recursive: true, force: true });
  }
}
