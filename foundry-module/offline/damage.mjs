/** Damage and healing that land on a sheet while nobody can rule on them. */

/** @import { Damage, Heal } from "../types/protocol.js" */
/** @import { NewEntry } from "./queue.mjs" */

import { bodyOf, originalOf } from "../dnd5e/bodies.mjs";
import { hitPointChange, updateActor } from "../dnd5e/deltas.mjs";
import { readHitPoints } from "../dnd5e/sheet.mjs";
import { queueChange } from "./queue.mjs";

/**
 * Applies the full amount now, and queues what it did so that the later ruling can take it back out.
 * @param {Actor} actor
 * @param {NewEntry} entry
 */
export async function landUnruled(actor, entry) {
  const { kind, amount } = /** @type {Damage | Heal} */ (entry.command);
  const [body, original] = [bodyOf(actor), originalOf(actor)];
  const absorbed = Math.min(amount, readHitPoints(body).temp_hp);
  const { fields, applied } = hitPointChange(
    body,
    kind === "heal" ? { hp: amount } : { hp: absorbed - amount, temp_hp: -absorbed },
  );
  const queued = queueChange(actor, { ...entry, landed: { hp: applied.hp ?? 0, temp_hp: applied.temp_hp ?? 0 } });
  await updateActor(body, { ...fields, ...(body === original && queued) }, { hurt: true });
  if (body !== original) await original.update(queued);
}
