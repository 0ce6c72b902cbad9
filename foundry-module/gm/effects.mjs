/** Makes a caster's active effects match the list in its latest ruling. */

/** @import { Effect } from "../types/protocol.js" */

import { MODULE, derivedId, find } from "../core/ids.mjs";
import { bodyOf } from "../dnd5e/bodies.mjs";
import { effectData, ridersOf } from "../dnd5e/effects.mjs";
import { enchantmentsBy, orphanedEffects, tagOf } from "../world/effect-tags.mjs";
import { tableId } from "../world/pairing.mjs";
import { stateOf } from "../world/state.mjs";

/**
 * @param {Actor} actor
 * @param {string} caster
 * @param {Effect[]} effects
 * @param {() => Promise<void>} guard
 * @param {{overridden?: boolean}} [options] After an override, an effect that goes takes its riders with it.
 * @returns {Promise<boolean>} Whether any of them is on an item.
 */
export async function reconcileEffects(actor, caster, effects, guard, { overridden = false } = {}) {
  const flagOf = (/** @type {Effect} */ effect) => JSON.stringify({ ...effect, caster, table: tableId() });

  /** @type {(parent: Actor | Item, present: ActiveEffect[], wanted: Effect[]) => Promise<void>} */
  const match = async (parent, present, wanted) => {
    const flags = new Set(wanted.map(flagOf));
    // A changed effect is replaced whole, since its fields differ between versions of Foundry.
    const outdated = present.filter((effect) => effect.disabled || !flags.delete(effect.flags[MODULE].effect));
    const missing = wanted.filter((effect) => flags.has(flagOf(effect)));
    if (outdated.length) {
      await guard();
      const riders = overridden ? outdated.flatMap((effect) => effect.flags[MODULE].riders ?? []) : [];
      for (const rider of riders) await parent.toggleStatusEffect(rider, { active: false });
      const ids = outdated.map((effect) => effect.id);
      await parent.deleteEmbeddedDocuments("ActiveEffect", ids, { [MODULE]: true });
    }
    if (!missing.length) return;
    await guard();
    const data = missing.map((effect) =>
      foundry.utils.mergeObject(effectData(effect, actor), {
        _id: derivedId("effect", tableId(), caster, effect.key),
        flags: { [MODULE]: { effect: flagOf(effect), riders: effect.item ? [] : ridersOf(parent, effect) } },
      }),
    );
    await parent.createEmbeddedDocuments("ActiveEffect", data, { keepId: true });
  };

  const [onItems, onActor] = [effects.filter(({ item }) => item), effects.filter(({ item }) => !item)];
  for (const shape of new Set([actor, bodyOf(actor)])) {
    // This also clears what a duplicate inherited, and what an earlier table left.
    const tagged = shape.effects.filter((/** @type {ActiveEffect} */ effect) => effect.flags?.[MODULE]?.effect);
    await match(shape, tagged, onActor);
  }
  // The searches are skipped for a caster who is known to have had no effect running, since none can have ended.
  const state = stateOf(actor);
  if (!state || state.panel?.entries?.length) await removeOrphanedEffects(caster, effects, guard);
  if (!onItems.length && state && !state.enchants) return false;

  const copies = enchantmentsBy(caster, actor);
  const itemsWith = (/** @type {Effect} */ { key, item }) => {
    const items = copies.filter((copy) => tagOf(copy)?.key === key).map((copy) => copy.parent);
    return [...items, find(item)].filter(Boolean);
  };
  for (const item of new Set([...copies.map((copy) => copy.parent), ...onItems.flatMap(itemsWith)])) {
    const present = copies.filter((copy) => copy.parent === item);
    await match(
      item,
      present,
      onItems.filter((effect) => itemsWith(effect).includes(item)),
    );
  }
  return onItems.length > 0;
}

/**
 * @param {string} caster
 * @param {Effect[]} effects
 * @param {() => Promise<void>} guard
 */
async function removeOrphanedEffects(caster, effects, guard) {
  const running = effects.map(({ key }) => key);
  for (const effect of orphanedEffects(caster, running)) {
    await guard();
    // dnd5e may have removed it along with an earlier one.
    if (effect.parent.effects.has(effect.id)) await effect.delete();
  }
}
