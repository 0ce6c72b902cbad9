/** What the world remembers of its table. These are world settings, which no player and no importer can change. */

/** @import { Panel } from "../types/protocol.js" */

import { MODULE, parseFlag } from "../core/ids.mjs";
import { Serial } from "../core/timing.mjs";
import { tableId } from "./pairing.mjs";

/** @template {object} T */
class WorldRecord {
  #name;
  #writes = new Serial();
  #text = "";
  /** @type {(T & {table: string}) | null} */
  #parsed = null;

  /** @param {string} name */
  constructor(name) {
    this.#name = name;
  }

  register() {
    game.settings.register(MODULE, this.#name, { scope: "world", config: false, type: String, default: "" });
  }

  /** @returns {T | null} Null until it has been written for this world's table. */
  get value() {
    const text = game.settings.get(MODULE, this.#name);
    if (text !== this.#text) [this.#text, this.#parsed] = [text, parseFlag(text)];
    return this.#parsed?.table === tableId() ? this.#parsed : null;
  }

  /** @param {(old: T | null) => T} change Runs once earlier changes are stored. */
  update(change) {
    return this.#writes.run(async () => {
      const text = JSON.stringify({ ...change(this.value), table: tableId() });
      if (text !== this.#text) await game.settings.set(MODULE, this.#name, text);
    });
  }
}

/**
 * What a browser must know about an actor without a panel, also while the server is away. `exempt` lists those that a
 * GM gave no system. `newcomer` is how the table's system treats a typical caster, and null until one is picked.
 * @type {WorldRecord<{exempt: string[], newcomer: Omit<Panel, "gauges"> | null}>}
 */
export const terms = new WorldRecord("terms");

/**
 * By caster, the uuid of the actor that stands for it since dnd5e replaced its token.
 * @type {WorldRecord<{actors: Record<string, string>}>}
 */
export const successors = new WorldRecord("successors");

/** @type {(caster: string, actor: Actor) => Promise<void>} */
export function noteSuccessor(caster, actor) {
  return successors.update((old) => ({ actors: { ...old?.actors, [caster]: actor.uuid } }));
}

/**
 * `through` is the last ruling that was applied without leaving a card to show for it. Cards up to the number
 * `disowned` show nothing, since they may be from a ledger that was replaced by its backup.
 * @type {WorldRecord<{through: number, disowned: number}>}
 */
export const progress = new WorldRecord("progress");

/**
 * The effects that a GM deleted while the server was away, as `vouchFor` names them. A queue entry alone never
 * carries a GM's rights, since any owner can write one.
 * @type {WorldRecord<{effects: string[]}>}
 */
export const endedByGM = new WorldRecord("endedByGM");

/** @type {(entry: string, caster: string, effect: string) => string} */
export const vouchFor = (entry, caster, effect) => [entry, caster, effect].join(" ");

/** @typedef {{round: number, turn: number, combatantId: string}} Place In a combat. */
/**
 * By combat, the last turn that the server has heard of.
 * @type {WorldRecord<{combats: Record<string, Place>}>}
 */
export const reportedTurns = new WorldRecord("reportedTurns");

/**
 * The stretches of world time that dnd5e added for rests, until the server has heard of them.
 * @type {WorldRecord<{stretches: Array<[from: number, to: number]>}>}
 */
export const restTime = new WorldRecord("restTime");

/**
 * The casters whose points in another module have been taken over.
 * @type {WorldRecord<{casters: string[]}>}
 */
export const takenOver = new WorldRecord("takenOver");

export function registerRecords() {
  for (const record of [terms, reportedTurns, successors, progress, endedByGM, restTime, takenOver]) record.register();
}
