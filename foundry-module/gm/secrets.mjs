/** The whole cards and panels of blind and private casts. They live in GM browsers' memory and nowhere in Foundry. */

/** @import { Connection } from "../client/connection.mjs" */
/** @import { Panel, Ruling, Update } from "../types/protocol.js" */

import { debounceEach } from "../core/timing.mjs";

const KEPT = 500;
const PAGE = 200;

export class Secrets {
  /** The panels that only GMs may see, by caster. @type {Map<string, Panel>} */
  panels = new Map();
  /** @type {Map<number, Ruling>} */
  #rulings = new Map();
  /** @type {Map<number, Array<(ruling: Ruling) => void>>} */
  #wanted = new Map();
  /** @type {Connection | undefined} */
  #connection;
  #fetchSoon = debounceEach(() => this.#fetchWanted(), 0);

  /** @param {Connection} connection A new one, which may lead to another ledger. */
  follow(connection) {
    this.#connection = connection;
    this.#rulings.clear();
    this.panels.clear();
    const notePanel = (/** @type {Update} */ { actor, secret }) =>
      secret ? this.panels.set(actor, secret) : this.panels.delete(actor);
    connection.on("welcome", ({ casters }) => {
      for (const { update } of casters) notePanel(update);
      this.#fetchSoon(null);
    });
    connection.on("ruled", ({ ruling, repeat }) => {
      if (ruling.card?.veiled) this.#note(ruling);
      if (!repeat) ruling.updates?.forEach(notePanel);
    });
  }

  /**
   * @param {{root: number, key: string, number: number}} version
   * @param {(ruling: Ruling) => void} use Called at once if the ruling is at hand, or else when the server has sent it.
   */
  withWholeRuling({ root, key, number }, use) {
    // After a restore, the card's number may belong to another ruling.
    const useIfSame = (/** @type {Ruling} */ ruling) => ruling.key === key && use(ruling);
    const known = this.#rulings.get(root);
    if (known && known.number >= number) return void useIfSame(known);
    this.#wanted.set(root, [...(this.#wanted.get(root) ?? []), useIfSame]);
    this.#fetchSoon(null);
  }

  /** @param {Ruling} ruling */
  #note(ruling) {
    const rulings = this.#rulings;
    if (ruling.number > (rulings.get(ruling.root)?.number ?? 0)) rulings.set(ruling.root, ruling);
    if (rulings.size > KEPT) rulings.delete(/** @type {number} */ (rulings.keys().next().value));
  }

  async #fetchWanted() {
    const roots = [...this.#wanted.keys()].slice(0, PAGE);
    // If this fails, they are asked for again after the next welcome.
    const page = roots.length && (await this.#connection?.request({ type: "fetch", rulings: roots }).catch(() => null));
    if (!page) return;
    for (const ruling of page.rulings) {
      this.#note(ruling);
      for (const use of this.#wanted.get(ruling.root) ?? []) use(ruling);
    }
    for (const root of roots) this.#wanted.delete(root);
    this.#fetchSoon(null);
  }
}
