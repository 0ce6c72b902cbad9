/** The module "Advanced Magic", which also turns slots into points: where it keeps them, and how it joins a cast. */

import { sourceOf, whole } from "./fields.mjs";

export const POINTS_MODULE = "dnd5e-spellpoints";
const USUAL_NAME = "Spell Points";

/**
 * Since its version 2 the points are the uses of a feature, and before that they were one of the sheet's resources.
 * Both stay on the sheet when the module is removed.
 * @param {Actor} actor
 * @returns {{name: string, spent: number} | undefined}
 */
export function otherPoints(actor) {
  const isIts = (/** @type {Item} */ item) =>
    item.type === "feat" &&
    item.system.uses?.max > 0 &&
    (item.system.source?.custom === USUAL_NAME || sourceOf(item).startsWith(`Compendium.${POINTS_MODULE}.`));
  const item = actor.items.get(actor.flags.dnd5espellpoints?.item) ?? actor.items.find(isIts);
  if (item) return { name: item.name, spent: whole(item.system.uses?.spent) };
  /** @type {any} */
  const resource = Object.values(actor.system.resources ?? {}).find(
    (/** @type {any} */ { label }) => label === USUAL_NAME,
  );
  return resource && { name: USUAL_NAME, spent: whole(resource.max - resource.value) };
}

/**
 * Its hook comes before ours, and swaps a use's slot for its own points. Left so, it would charge them, and the use
 * would look like one that was asked to be free.
 * @param {any} usage
 */
export function keepOtherPointsOut(usage) {
  const { consume } = usage;
  if (!consume?.canUseSpellpoints) return;
  if (usage.isCantrip) delete usage.spell;
  else if (consume.spellPoints) consume.spellSlot = true;
  consume.spellPoints = consume.canUseSpellpoints = false;
}
