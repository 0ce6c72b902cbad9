/** What the console knows of its table, kept fresh from the connection. Every tab reads this. */

/** @import { Asking, Connection } from "../client/connection.mjs" */
/** @import { Caster, Casters, Ruling, Submit, User, Welcome } from "../types/protocol.js" */

const BEHIND = { tries: 8, pauseMs: 250 };

/**
 * `reset` follows a sign-in, when rulings may have been missed. `casters` names the actors that may have changed.
 * @typedef {{reset: undefined, casters: string[], ruling: Ruling, waiting: undefined}} Events
 */

export class Table {
  /** @type {Map<string, Caster>} */
  casters = new Map();
  /** Held casts and open questions, by root. @type {Map<number, Ruling>} */
  waiting = new Map();
  system = "";
  time = 0;

  /** @type {Map<string, Set<(detail: any) => void>>} */
  #listeners = new Map();
  #stops;
  /** Sheets to read after the reading that is under way, if one is. @type {Set<string> | undefined} */
  #outdated;

  /**
   * @param {Connection} connection Signed in at least once.
   * @param {User} by
   */
  constructor(connection, by) {
    this.connection = connection;
    this.by = by;
    this.#stops = [
      connection.on("welcome", (welcome) => this.#signedIn(welcome)),
      connection.on("ruled", ({ ruling, repeat }) => repeat || this.#ruled(ruling)),
    ];
    this.#signedIn(this.welcome);
    // Foundry's connection may have been welcomed hours ago.
    this.readRoster();
  }

  get welcome() {
    return /** @type {Welcome} */ (this.connection.welcome);
  }

  /** Casters in the order of their names. */
  get party() {
    return [...this.casters.values()].sort((a, b) => byName(a.sheet.name, b.sheet.name));
  }

  /**
   * Listen until the console closes.
   * @template {keyof Events} Name
   * @param {Name} name
   * @param {(detail: Events[Name]) => void} listener
   */
  on(name, listener) {
    this.#listeners.set(name, (this.#listeners.get(name) ?? new Set()).add(listener));
  }

  /**
   * Like the connection's `request`, but waits for Foundry to catch up when the answer is `behind`.
   * @param {Asking} message
   * @param {Parameters<Connection["request"]>[1]} [options]
   */
  async request(message, options) {
    for (let tries = 1; ; tries++) {
      try {
        return await this.connection.request(message, options);
      } catch (error) {
        if (/** @type {{code?: string}} */ (error).code !== "behind" || tries === BEHIND.tries) throw error;
        await pause(BEHIND.pauseMs);
      }
    }
  }

  /**
   * @param {string} actor
   * @param {Submit["command"]} command
   * @param {Partial<Pick<Submit, "id" | "time" | "visibility">>} [details]
   */
  submit(actor, command, details) {
    return this.request({ type: "submit", by: this.by, actor, command, ...details });
  }

  close() {
    for (const stop of this.#stops) stop();
    this.#listeners.clear();
  }

  /** @param {Welcome} welcome */
  async #signedIn(welcome) {
    this.#take(welcome);
    this.#emit("reset", undefined);
    const page = await this.connection.request({ type: "waiting" }).catch(() => null);
    if (!page) return;
    this.waiting = new Map(page.rulings.map((/** @type {Ruling} */ ruling) => [ruling.root, ruling]));
    this.#emit("waiting", undefined);
  }

  /** @param {string[]} [actors] Everyone, if left out. */
  async readRoster(actors) {
    // A lost connection is shown in the header, and the next welcome brings the roster.
    const roster = await this.connection.request({ type: "roster", actors }).catch(() => null);
    if (roster) this.#take(roster, actors);
  }

  /** Rulings that come close together share one request. @param {string[]} actors */
  async #readSheets(actors) {
    const busy = Boolean(this.#outdated);
    this.#outdated = new Set([...(this.#outdated ?? []), ...actors]);
    if (busy) return;
    do {
      const batch = [...this.#outdated];
      this.#outdated.clear();
      await this.readRoster(batch);
    } while (this.#outdated.size);
    this.#outdated = undefined;
  }

  /**
   * @param {Welcome | Casters} roster
   * @param {string[]} [only] The actors that were asked for, if not everyone.
   */
  #take({ system, time, casters }, only) {
    const changed = new Set(only ?? this.casters.keys());
    if (!only) this.casters.clear();
    for (const caster of casters) (this.casters.set(caster.actor, caster), changed.add(caster.actor));
    Object.assign(this, { system, time });
    this.#emit("casters", [...changed]);
  }

  /** @param {Ruling} ruling */
  #ruled(ruling) {
    this.#emit("ruling", ruling);
    const waits = ["held", "asking"].includes(ruling.outcome) || Boolean((ruling.secret ?? ruling.card)?.question);
    if (waits) this.waiting.set(ruling.root, ruling);
    if (waits || this.waiting.delete(ruling.root)) this.#emit("waiting", undefined);
    if (ruling.kind === "configure") this.readRoster();
    else this.#readSheets((ruling.updates ?? []).map((update) => update.actor));
  }

  /**
   * @template {keyof Events} Name
   * @param {Name} name
   * @param {Events[Name]} detail
   */
  #emit(name, detail) {
    for (const listener of this.#listeners.get(name) ?? []) listener(detail);
  }
}

const byName = new Intl.Collator(undefined, { numeric: true }).compare;

/** @param {number} ms */
function pause(ms) {
  return new Promise((resolve) => setTimeout(resolve, ms));
}
