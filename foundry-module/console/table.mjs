/** What the console knows of its table, kept fresh from the connection. Every tab reads this. */

/** @import { Asking, Connection } from "../client/connection.mjs" */
/** @import { Adjust, Caster, Casters, Row, Ruling, Submit, User, Welcome } from "../types/protocol.js" */

import { Emitter } from "../client/emitter.mjs";
import { retryWhileBehind } from "../core/errors.mjs";
import { words } from "../views/text.mjs";
import { Choices } from "./choices.mjs";

/**
 * `reset` follows a sign-in, when rulings may have been missed. `casters` names the actors that may have changed.
 * @extends {Emitter<{reset: void, casters: string[], ruling: Ruling, waiting: void, viewer: void, close: void}>}
 */
export class Table extends Emitter {
  /** @type {Map<string, Caster>} */
  casters = new Map();
  /** Held casts and open questions, by root. @type {Map<number, Ruling>} */
  waiting = new Map();
  system = "";
  time = 0;

  #asPlayer;
  #stops;
  /** Set while sheets are being read: the actors to read next. @type {Set<string> | undefined} */
  #outdated;

  /**
   * @param {Connection} connection Signed in at least once.
   * @param {User} by
   */
  constructor(connection, by) {
    super();
    this.connection = connection;
    this.by = by;
    this.choices = new Choices(this.welcome.table);
    this.#asPlayer = this.welcome.practice && this.choices.get("viewer") === "player";
    this.#stops = [
      connection.on("welcome", (welcome) => this.#signedIn(welcome)),
      connection.on("ruled", ({ ruling, repeat }) => repeat || this.#ruled(ruling)),
    ];
    this.#signedIn(this.welcome);
    // Inside Foundry, the connection's welcome may be hours old.
    this.readRoster();
  }

  get welcome() {
    return /** @type {Welcome} */ (this.connection.welcome);
  }

  /** The page holds only what a player may see. Only a practice table has this view. */
  get asPlayer() {
    return this.#asPlayer;
  }

  set asPlayer(asPlayer) {
    this.#asPlayer = asPlayer;
    this.choices.set("viewer", asPlayer ? "player" : "gm");
    this.emit("viewer");
  }

  /** Whoever casts and acts, whose quotes a player's view must not better. */
  get player() {
    return { ...this.by, gm: this.by.gm && !this.#asPlayer };
  }

  /** Casters in the order of their names. */
  get party() {
    return [...this.casters.values()].sort((a, b) => byName(a.sheet.name, b.sheet.name));
  }

  /** @returns {Array<[actor: string, name: string]>} */
  get partyOptions() {
    return this.party.map(({ actor, sheet }) => [actor, sheet.name]);
  }

  /**
   * Like the connection's `request`, but waits for Foundry to catch up when the answer is `behind`.
   * @param {Asking} message
   * @param {Parameters<Connection["request"]>[1]} [options]
   */
  request(message, options) {
    return retryWhileBehind(() => this.connection.request(message, options));
  }

  /**
   * @param {string} actor
   * @param {Submit["command"]} command
   * @param {Partial<Pick<Submit, "by" | "id" | "time" | "visibility">>} [details]
   */
  submit(actor, command, details) {
    return this.request({ type: "submit", by: this.by, actor, command, ...details });
  }

  /**
   * Rejects if the rules refuse it, since its card may not be in view.
   * @param {string} actor
   * @param {Adjust} command
   */
  async adjust(actor, command) {
    const { ruling } = await this.submit(actor, command);
    const reasons = ruling?.outcome === "refused" ? (ruling.secret ?? ruling.card).rows : [];
    if (reasons.length) throw new Error(reasons.map((/** @type {Row} */ row) => words(row.text)).join(" "));
  }

  close() {
    this.emit("close");
    for (const stop of this.#stops) stop();
    this.removeListeners();
  }

  /** @param {Welcome} welcome */
  async #signedIn(welcome) {
    this.#take(welcome);
    this.emit("reset");
    const page = await this.connection.request({ type: "waiting" }).catch(() => null);
    if (!page) return;
    this.waiting = new Map(page.rulings.map((/** @type {Ruling} */ ruling) => [ruling.root, ruling]));
    this.emit("waiting");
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
    // The others keep their places, so that lists do not shuffle after each ruling.
    const present = new Set(casters.map(({ actor }) => actor));
    for (const actor of changed) if (!present.has(actor)) this.casters.delete(actor);
    for (const caster of casters) (this.casters.set(caster.actor, caster), changed.add(caster.actor));
    Object.assign(this, { system, time });
    this.emit("casters", [...changed]);
  }

  /** @param {Ruling} ruling */
  #ruled(ruling) {
    this.emit("ruling", ruling);
    const waits = ["held", "asking"].includes(ruling.outcome) || Boolean((ruling.secret ?? ruling.card)?.question);
    if (waits) this.waiting.set(ruling.root, ruling);
    if (waits || this.waiting.delete(ruling.root)) this.emit("waiting");
    if (ruling.kind === "configure") this.readRoster();
    else this.#readSheets([...(ruling.updates ?? []).map((update) => update.actor), ...(ruling.left ?? [])]);
  }
}

const byName = new Intl.Collator(undefined, { numeric: true }).compare;
