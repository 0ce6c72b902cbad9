/** Which actors have magic of their own. */

import { hasSlots, isCreature } from "./bodies.mjs";
import { identifierOf } from "./fields.mjs";
import { usesMagic } from "./sources.mjs";
import { isSupplied } from "./spell.mjs";

const BASE_CLASSES = "artificer barbarian bard cleric druid fighter monk paladin ranger rogue sorcerer warlock wizard";

/**
 * Whether it has spells, features that cast them, or the levels for some. Carrying a wand or a scroll does not count.
 * @param {Actor} actor
 * @returns {boolean}
 */
export function isCaster(actor) {
  if (!isCreature(actor)) return false;
  // dnd5e gives slots by challenge rating to any creature with a casting ability, so a monster's slots prove nothing.
  const levels = actor.type === "npc" ? actor._source.system.attributes?.spell?.level > 0 : hasSlots(actor);
  return levels || actor.items.some(isOwnMagic);
}

/** @param {Item} item */
function isOwnMagic(item) {
  if (item.type === "spell") return !isSupplied(item);
  if (item.type === "class") return casts(item);
  return item.type === "feat" && item.system.activities?.some(usesMagic);
}

/** @param {Item} item A class. */
function casts(item) {
  return (item.spellcasting?.progression || "none") !== "none";
}

/**
 * @param {Actor} actor
 * @returns {Array<{id: string, name: string}>} Its casting classes that no magic system has heard of.
 */
export function unknownClasses(actor) {
  /** @type {Item[]} */
  const classes = actor.items.filter((/** @type {Item} */ item) => item.type === "class" && casts(item));
  return classes
    .map((item) => ({ id: identifierOf(item), name: item.name }))
    .filter(({ id }) => !BASE_CLASSES.split(" ").includes(id));
}
