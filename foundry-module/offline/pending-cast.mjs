/** Spells that may have been paid for but have not gone off. Unless one does, the GM's browser is told. */

/** @import { Entry } from "./queue.mjs" */

import { MODULE, parseFlag } from "../core/ids.mjs";
import { originalOf } from "../dnd5e/bodies.mjs";
import { actorFor, casterId } from "../world/state.mjs";
import { dequeueChange, queueChange, queueOf } from "./queue.mjs";

/** @typedef {NonNullable<Entry["report"]>} Report */

export function registerPendingCasts() {
  // In the browser's own storage, so that a reload in mid-cast is reported too.
  game.settings.register(MODULE, "owed", { scope: "client", config: false, type: String, default: "" });
}

/** @returns {Record<string, {owner: string, caster: string, report: Report}>} */
function stored() {
  return parseFlag(game.settings.get(MODULE, "owed")) ?? {};
}

function owner() {
  return `${game.world.id}/${game.user.id}`;
}

export class PendingCast {
  #actor;
  #key;
  #claim;

  /**
   * @param {Actor} actor
   * @param {string} key The id of the command.
   * @param {string} [claim] The id of the request that uses the card's button.
   */
  constructor(actor, key, claim) {
    this.#actor = originalOf(actor);
    this.#key = key;
    this.#claim = claim;
  }

  /**
   * Call before the request is sent or queued.
   * @param {Report["action"]} [action] What to report if this browser closes first.
   */
  open(action = "missed") {
    const entry = { owner: owner(), caster: casterId(this.#actor), report: this.#report(action) };
    return game.settings.set(MODULE, "owed", JSON.stringify({ ...stored(), [this.#claim ?? this.#key]: entry }));
  }

  /** The spell went off, or never will. */
  close() {
    const rest = stored();
    if (!rest[this.#claim ?? this.#key]) return;
    delete rest[this.#claim ?? this.#key];
    return game.settings.set(MODULE, "owed", JSON.stringify(rest));
  }

  /** @param {Report["action"]} action */
  async report(action) {
    const report = this.#report(action);
    // A queued rest or hit has happened all the same, and still needs its ruling.
    const isQueuedCast = queueOf(this.#actor).some(({ id, command }) => id === this.#key && command?.kind === "cast");
    const dequeued = isQueuedCast && dequeueChange(this.#key);
    const entry = { id: `${this.#claim ?? this.#key}-${report.action}`, report };
    await this.#actor.update({ ...dequeued, ...queueChange(this.#actor, entry) });
    await this.close();
  }

  /**
   * @param {Report["action"]} action
   * @returns {Report}
   */
  #report(action) {
    // A card's button that was used comes back only after an abort.
    return { action: this.#claim ? "abort" : action, key: this.#key, claim: this.#claim };
  }
}

/** Reports what this browser was in the middle of when it was last closed. */
export async function reportInterruptedCasts() {
  for (const { caster, report, ...entry } of Object.values(stored())) {
    const actor = entry.owner === owner() && actorFor(caster);
    if (!actor?.isOwner) continue;
    const pending = new PendingCast(actor, report.key, report.claim);
    await (isInChat(report.key) ? pending.close() : pending.report(report.action));
  }
}

/** @type {(key: string) => boolean} Whether dnd5e posted its card just before the browser closed. */
function isInChat(key) {
  return game.messages.some((/** @type {Message} */ { flags }) => {
    const casting = parseFlag(flags?.[MODULE]?.casting);
    return [casting?.id, casting?.repeatedBy, flags?.[MODULE]?.hiddenWith].includes(key);
  });
}
