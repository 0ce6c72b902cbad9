/** Active effects: data for the server's, and the spells behind dnd5e's own. */

/** @import { Effect, SpellEffect } from "../types/protocol.js" */

import { find } from "../core/ids.mjs";
import { words } from "../views/text.mjs";
import { changesOf, identifierOf, short, splitBonus, whole } from "./fields.mjs";

// Core 14 reads this shape too.
const ADD = 2;

/**
 * @param {Effect} effect
 * @param {Actor} caster
 */
export function effectData(effect, caster) {
  const add = (/** @type {string} */ key, /** @type {unknown} */ value) => ({ key, mode: ADD, value: String(value) });
  const statuses = effect.statuses ?? [];
  const status = [...CONFIG.statusEffects].find(({ id }) => id === statuses[0]);
  const data = {
    name: words(effect.label),
    img: status?.img ?? "icons/svg/aura.svg",
    origin: caster.uuid,
    transfer: false,
    duration: effect.seconds ? { seconds: effect.seconds, startTime: effect.began ?? 0 } : {},
  };
  if (!effect.item) {
    const scores = Object.entries(effect.abilities ?? {});
    return { ...data, statuses, changes: scores.map(([key, by]) => add(`system.abilities.${key}.value`, by)) };
  }
  // dnd5e joins damage bonuses as text, hence the sign.
  const damage = effect.damage_bonus ? [add("system.damage.bonus", `+${effect.damage_bonus}`)] : [];
  return { ...data, type: "enchantment", changes: [add("system.properties", "mgc"), ...damage] };
}

/**
 * @param {ActiveEffect} effect One on an actor.
 * @returns {SpellEffect | null} Null unless a spell put it there.
 */
export function readSpellEffect(effect) {
  if (effect.statuses.has(CONFIG.specialStatusEffects.CONCENTRATING)) return null;
  const item = itemBehind(effect);
  if (item?.type !== "spell") return null;
  const average = (/** @type {{value: unknown}} */ { value }) => {
    if (!/^[\d\s+\-d.]+$/.test(String(value))) return 0;
    const { flat, dice } = splitBonus(value, () => ({}));
    return dice.reduce((sum, [count, size]) => sum + (count * (size + 1)) / 2, flat);
  };
  // dnd5e 6 records only the scaling.
  const { spellLevel, scaling = 0 } = effect.flags?.dnd5e ?? {};
  return {
    id: effect.id,
    spell: identifierOf(item),
    caster: item.actor?.uuid ?? "",
    level: whole(spellLevel ?? item.system.level + scaling, 0, 9),
    bonus: changesOf(effect).reduce((sum, change) => sum + average(change), 0),
    name: short(effect.name),
  };
}

/**
 * An effect's origin is the spell, one of its effects or activities, or the caster's concentration on it.
 * @param {ActiveEffect} effect
 * @returns {Item | null}
 */
function itemBehind(effect) {
  const item = find(itemUuidBehind(effect));
  const origin = item ? null : find(effect.origin);
  const stored = origin?.flags?.dnd5e?.item?.data;
  return item ?? (stored?.system ? new CONFIG.Item.documentClass(stored, { parent: origin.parent }) : null);
}

/**
 * @param {ActiveEffect} effect
 * @returns {string | undefined}
 */
export function itemUuidBehind(effect) {
  return /^.*\.Item\.\w+/.exec(effect.origin ?? "")?.[0] ?? find(effect.origin)?.flags?.dnd5e?.item?.uuid;
}

/** The change that takes away an effect's time limit. */
export function endlessChange() {
  const fields = game.release.generation < 14 ? ["seconds", "rounds", "turns"] : ["value", "expiry"];
  return { duration: Object.fromEntries(fields.map((field) => [field, null])) };
}
