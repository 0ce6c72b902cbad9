/** Writes one ruling into the world. A browser that takes over halfway can repeat any step without doubling it. */

/** @import { Applied, Ruling } from "../types/protocol.js" */
/** @import { Roster } from "./roster.mjs" */
/** @import { Write } from "./write-plan.mjs" */

import { codeOf, isAway, messageOf } from "../core/errors.mjs";
import { bodyOf } from "../dnd5e/bodies.mjs";
import { finishRepairs } from "../dnd5e/crossings.mjs";
import { finishExhaustion, updateDocument } from "../dnd5e/deltas.mjs";
import { removeUsedUp } from "../dnd5e/uses.mjs";
import { finishRest } from "../offline/rests.mjs";
import { t } from "../views/text.mjs";
import { actorFor, boundedOf, stateOf } from "../world/state.mjs";
import { writeCard } from "./chat.mjs";
import { reconcileEffects } from "./effects.mjs";
import { outstanding } from "./mismatch.mjs";
import { leaveEndedShape, takeShape } from "./shapes.mjs";
import { placeSpell } from "./tracker.mjs";
import { planRuling, withinDeltas } from "./write-plan.mjs";

/**
 * @typedef {{guard: () => Promise<void>, notices: import("../core/errors.mjs").Notices, roster: Roster,
 *   afterCard?: (ruling: Ruling) => Promise<void>}} Writer
 */

/**
 * @param {Ruling} ruling
 * @param {string} cause The id of the request that made it.
 * @param {Writer} writer Its `guard` throws once this browser has lost the lease.
 * @returns {Promise<Applied[]>} Wherever the sheet got something other than the ruling's deltas.
 */
export async function applyRuling(ruling, cause, { guard, notices, roster, afterCard }) {
  const { number } = ruling;
  const shares = (ruling.updates ?? []).map((update) => ({ update, actor: actorFor(update.actor) }));
  const due = shares.flatMap((share) => {
    const rest = share.actor && outstanding(share.actor, share.update, { ruling, roster });
    return rest ? [{ share, update: rest }] : [];
  });

  if (ruling.card) await withoutStalling(notices, () => writeCard(ruling, cause, guard));
  if (ruling.card) await withoutStalling(notices, () => placeSpell(ruling, guard));
  await afterCard?.(ruling);
  for (const { actor, update } of shares) {
    if (!update.deltas?.exhaustion || stateOf(actor)?.applied !== number) continue;
    await guard();
    await finishExhaustion(bodyOf(actor));
  }
  const overridden = number !== ruling.root;
  for (const { share, update } of due) {
    const leave = () => leaveEndedShape(share.actor, update.effects ?? [], guard);
    const actor = (share.actor = (await withoutStalling(notices, leave)) ?? share.actor);
    await withoutStalling(notices, () => finishRest(actor, guard));
    // Effects go first, because they can change the maximums that the deltas must keep within.
    const reconcile = () => reconcileEffects(actor, update.actor, update.effects ?? [], guard, { overridden });
    const enchants = (await withoutStalling(notices, reconcile)) ?? true;
    const write = (/** @type {typeof update} */ part) =>
      makeWrites(() => planRuling(actor, part, { ruling, enchants }), guard);
    await write(update).catch((error) => {
      // An owner can make a sheet unreadable, and waiting for them to mend it would hold up everyone.
      if (codeOf(error) !== "missing-field") throw error;
      const text = t("{name}'s sheet cannot be read, so make the changes on its latest card by hand.", {
        name: actor.name,
      });
      notices.error(text, { permanent: true });
      return write({ ...update, deltas: undefined });
    });
    if (stateOf(actor)?.applied !== number) {
      throw new Error(t("Foundry or another module refused the update of {name}.", { name: actor.name }));
    }
    await withoutStalling(notices, () => removeUsedUp(actor, Object.keys(update.deltas?.uses ?? {})));
  }
  for (const { actor, update } of shares) {
    if (!update.effects?.some(({ shape }) => shape) || stateOf(actor)?.applied !== number) continue;
    await withoutStalling(notices, () => takeShape(actor, { guard, notices }));
  }

  return shares.flatMap(({ actor, update }) => {
    const deltas = actor ? boundedOf(actor).find(([at]) => at === number)?.[1] : {};
    return update.deltas && deltas
      ? [{ number, actor: update.actor, deltas: withinDeltas(deltas, update.deltas) }]
      : [];
  });
}

/**
 * @param {() => Write[]} plan Called afresh before each write, since anyone may change a sheet while one is awaited.
 * @param {Writer["guard"]} guard
 */
export async function makeWrites(plan, guard) {
  for (const made = new Set(); ;) {
    await guard();
    await finishRepairs();
    const [write, next] = plan().filter(({ id }) => !made.has(id));
    if (!write) return;
    const { id, document, fields = {}, step } = write;
    made.add(id);
    if (step) await step(document);
    else await updateDocument(document, fields);
    if (!next) return;
  }
}

/**
 * A card or effect that Foundry will not take must not hold up the table. The next ruling puts effects right.
 * @template T
 * @param {Writer["notices"]} notices
 * @param {() => Promise<T>} write
 * @returns {Promise<T | undefined>}
 */
async function withoutStalling(notices, write) {
  for (let tries = 1; ; tries++) {
    try {
      return await write();
    } catch (error) {
      if (isAway(error)) throw error;
      if (tries === 1) continue;
      console.error(error);
      return void notices.error(t("Leywarden could not write a card or an effect: {why}", { why: messageOf(error) }));
    }
  }
}
