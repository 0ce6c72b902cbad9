/**
 * Foundry sends every write to every browser in one order. Each write names the latest that its sender had seen, so
 * any browser can tell which others it crossed.
 */

import { CHANNEL } from "../core/ids.mjs";

const KEPT = 200;

export class WriteOrder {
  /** The place of the latest write, counted from when this tab opened. */
  place = 0;
  /** The id of that write. Until there is one, it is the id under which this tab said that it had opened. */
  latest = foundry.utils.randomID();
  /** Oldest first. @type {Map<string, number>} */
  #places = new Map();
  /** The place of whatever has been dropped from those. */
  #forgotten = 0;

  start() {
    const id = this.latest;
    Hooks.once("ready", () => {
      game.socket.on(CHANNEL, (/** @type {any} */ message, /** @type {string} */ sender) => {
        if (message?.type === "opened") this.#keep(`${sender} ${message.id}`);
      });
      game.socket.emit(CHANNEL, { type: "opened", id });
    });
  }

  /** @param {string} id */
  landed(id) {
    this.place++;
    this.#keep((this.latest = id));
  }

  /** @type {(id: string, sender: string) => number} The place up to which a write's sender had seen. */
  placeOf(id, sender) {
    return this.#places.get(id) ?? this.#places.get(`${sender} ${id}`) ?? this.#forgotten;
  }

  /** @param {string} id */
  #keep(id) {
    this.#places.delete(id);
    this.#places.set(id, this.place);
    if (this.#places.size <= KEPT) return;
    const [[oldest, place]] = this.#places;
    this.#places.delete(oldest);
    this.#forgotten = place;
  }
}
