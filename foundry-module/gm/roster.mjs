/** The ledger's casters, as the browser with the lease knows them. This is the authority, and flags are a copy of it. */

/** @import { Casters, Ruling, Sheet, Update } from "../types/protocol.js" */

import { MODULE, parseFlag } from "../core/ids.mjs";
import { successors, terms } from "../world/records.mjs";
import { actorFor } from "../world/state.mjs";

export class Roster {
  /** By caster. `previous` is the last ruling that touched it. @type {Map<string, Update>} */
  casters = new Map();
  /** The ledger's last ruling when the roster was read. */
  head = 0;
  /** The world time that the ledger last had from a GM's browser, and not from a queue. */
  time = 0;
  /** At that time, the sheets of the casters who had rulings to be confirmed. @type {Map<string, Sheet>} */
  sheets = new Map();

  /**
   * @param {Casters} reply
   * @param {number} confirmed
   */
  load({ casters, head, time }, confirmed) {
    this.head = head;
    this.time = time;
    this.casters = new Map(casters.map(({ actor, update }) => [actor, update]));
    const unconfirmed = casters.filter(({ update }) => update.previous > confirmed);
    this.sheets = new Map(unconfirmed.map(({ actor, sheet }) => [actor, sheet]));
  }

  /** @param {Ruling} ruling One that is on the sheets. */
  follow({ number, amendment, updates = [], left = [] }) {
    if (number <= this.head) return;
    for (const caster of left) this.casters.delete(caster);
    for (const update of updates) {
      // An override of a deleted actor's ruling does not bring it back.
      if (!amendment || this.casters.has(update.actor)) this.casters.set(update.actor, { ...update, previous: number });
    }
  }

  /** @param {Ruling} ruling The next. */
  isUnchangedBy({ updates = [] }) {
    const shown = (/** @type {Update | undefined} */ update) => JSON.stringify([update?.panel, update?.effects]);
    return updates.every((update) => !update.deltas && shown(update) === shown(this.casters.get(update.actor)));
  }

  get panels() {
    return [...this.casters.values()].flatMap(({ panel }) => panel ?? []);
  }
}

/**
 * Tells every browser whom the table's system governs.
 * @param {Update[]} updates Of the casters whose system may have changed.
 * @param {Casters | undefined} reply A fresh one, if the house rules may have changed.
 * @param {() => Promise<void>} guard
 */
export async function publishTerms(updates, reply, guard) {
  const exempt = new Set(terms.value?.exempt);
  const changed = updates.filter((update) => Boolean(update.exempt) !== exempt.has(update.actor));
  if (!changed.length && !reply) return;
  for (const { actor } of changed) if (!exempt.delete(actor)) exempt.add(actor);
  const fresh = reply?.newcomer ? { ...reply.newcomer, gauges: undefined, actions: undefined } : null;
  await guard();
  await terms.update((old) => ({ exempt: [...exempt], newcomer: reply ? fresh : (old?.newcomer ?? null) }));
}

/**
 * Version 0.1.0 noted only in a token's flags that it had replaced another.
 * @param {string[]} casters
 * @param {() => Promise<void>} guard
 */
export async function findEarlySuccessors(casters, guard) {
  const gone = new Set(casters.filter((caster) => !actorFor(caster)));
  const scenes = new Set([...gone].flatMap((caster) => game.scenes.get(/^Scene\.(\w+)\./.exec(caster)?.[1]) ?? []));
  const found = [...scenes]
    .flatMap((scene) => scene.tokens.contents)
    .flatMap((token) => {
      const state = !token.actorLink && parseFlag(token.actor?.flags[MODULE]?.state);
      return state && state.uuid === token.actor.uuid && gone.has(state.caster) ? [[state.caster, state.uuid]] : [];
    });
  if (!found.length) return;
  await guard();
  await successors.update((old) => ({ actors: { ...old?.actors, ...Object.fromEntries(found) } }));
}
