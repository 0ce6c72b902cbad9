/** Active effects: data for the server's, and the spells behind dnd5e's own. */

/** @import { Effect, SpellEffect } from "../types/protocol.js" */

import { find } from "../core/ids.mjs";
import { words } from "../views/text.mjs";
import { changesOf, identifierOf, short, whole } from "./fields.mjs";
import { averageOf, splitBonus } from "./formulas.mjs";

const CORE_13_ADD = 2;

/**
 * @param {Effect} effect
 * @param {Actor} caster
 */
export function effectData(effect, caster) {
  const statuses = effect.statuses ?? [];
  // An array until dnd5e 6, and then an object.
  const status = Object.values(CONFIG.statusEffects).find(({ id }) => id === statuses[0]);
  const data = {
    name: words(effect.label),
    img: status?.img ?? "icons/svg/aura.svg",
    origin: caster.uuid,
    ...timing(effect),
    // The server ends it. Unless it is flagged so, dnd5e 6 deletes it at the same moment and one of the two fails.
    flags: effect.seconds ? { dnd5e: { isTemporary: true } } : {},
  };
  if (!effect.item) {
    const scores = Object.entries(effect.abilities ?? {}).map(([key, by]) => [`system.abilities.${key}.value`, by]);
    const hindrances = (effect.disadvantage ?? []).map((roll) => [`system.${rollPath(roll)}.roll.mode`, -1]);
    // Core 14 shows an icon on the token only for an effect that has a duration, unless told otherwise.
    const icon = statuses.length && game.release.generation >= 14 && { showIcon: CONST.ACTIVE_EFFECT_SHOW_ICON.ALWAYS };
    return { ...data, ...icon, transfer: false, statuses, ...additions([...scores, ...hindrances]) };
  }
  // dnd5e joins damage bonuses as text, hence the sign.
  const damage = effect.damage_bonus ? [["system.damage.bonus", `+${effect.damage_bonus}`]] : [];
  // dnd5e 6 applies an enchantment only if it transfers. No version passes one on to the item's owner.
  return { ...data, type: "enchantment", transfer: true, ...additions([["system.properties", "mgc"], ...damage]) };
}

/** @type {(name: string, key: string, value: string) => object} The data of an effect that adds to one field. */
export const effectAdding = (name, key, value) => ({ name, ...additions([[key, value]]) });

/** @param {string} roll Such as "save.wis", "skill.arc" or "initiative". */
function rollPath(roll) {
  const [kind, name] = roll.split(".");
  if (kind === "initiative") return "attributes.init";
  return kind === "skill" ? `skills.${name}` : `abilities.${name}.${kind}`;
}

/**
 * @param {Actor} actor
 * @param {Effect} effect
 * @returns {string[]} The conditions that dnd5e will add beside it, such as prone beside unconscious.
 */
export function ridersOf(actor, { statuses = [] }) {
  const riders = statuses.flatMap((status) => CONFIG.DND5E.conditionTypes[status]?.riders ?? []);
  return riders.filter((rider) => !actor.statuses.has(rider));
}

/** @param {Effect} effect */
function timing({ seconds, began = 0 }) {
  if (!seconds) return {};
  if (game.release.generation < 14) return { duration: { seconds, startTime: began } };
  return { duration: { value: seconds, units: "seconds" }, start: { time: began } };
}

/** @param {unknown[][]} entries Each a key, and what to add to it. */
function additions(entries) {
  const changes = (/** @type {object} */ how) => entries.map(([key, value]) => ({ key, value: String(value), ...how }));
  if (game.release.generation < 14) return { changes: changes({ mode: CORE_13_ADD }) };
  return { system: { changes: changes({ type: "add" }) } };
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
    const { flat, dice } = splitBonus(String(value));
    return flat + averageOf(dice);
  };
  const { spellLevel = 0, scaling = 0 } = effect.flags?.dnd5e ?? {};
  return {
    id: effect.id,
    spell: identifierOf(item),
    caster: item.actor?.uuid ?? "",
    level: whole(Math.max(spellLevel, item.system.level + scaling), 0, 9),
    bonus: changesOf(effect).reduce((sum, change) => sum + average(change), 0),
    name: short(effect.name),
    item: short(itemUuidBehind(effect)),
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
  // dnd5e 6 names the activity as well, which counts when the origin is the region that a spell's area made.
  const named = effect.system?.origin?.activity ?? effect.origin ?? "";
  // A form that a caster takes names it from the caster.
  const origin = named.startsWith(".") ? effect.parent?.uuid + named : named;
  return /^.*\.Item\.\w+/.exec(origin)?.[0] ?? find(effect.origin)?.flags?.dnd5e?.item?.uuid;
}

/** The change that takes away an effect's time limit. */
export function endlessChange() {
  const fields = game.release.generation < 14 ? ["seconds", "rounds", "turns"] : ["value", "expiry"];
  return { duration: Object.fromEntries(fields.map((field) => [field, null])) };
}

/**
 * @param {ActiveEffect} effect
 * @returns {{item: string, nameless: Record<string, unknown>} | null} For the effect that stands for concentration: the
 *   uuid of its spell, and the change that takes the spell's name and level off it.
 */
export function readConcentration(effect) {
  const item = effect.flags?.dnd5e?.item?.uuid;
  if (!item || !effect.statuses.has(CONFIG.specialStatusEffects.CONCENTRATING)) return null;
  const name = game.i18n.localize("EFFECT.DND5E.StatusConcentrating");
  return { item, nameless: { name, description: "", "flags.dnd5e.spellLevel": null, "flags.dnd5e.scaling": null } };
}
