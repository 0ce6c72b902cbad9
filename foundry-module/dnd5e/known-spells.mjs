/** What a sheet's summary says of each of its spells. */

/** @import { KnownSpell } from "../types/protocol.js" */

import { ABILITIES } from "./bonuses.mjs";
import { identifierOf, short, whole } from "./fields.mjs";
import { listsOf, summons, workingsOf } from "./spell.mjs";

/**
 * @param {Item} item
 * @returns {KnownSpell}
 */
export function knownSpell(item) {
  const { level, method, ability, materials } = item.system;
  const blast = blastOf(item);
  // dnd5e files a Mystic Arcanum under at will, though it has one use a day.
  const isLimited = method === "atwill" && item.system.uses?.max;
  return [
    identifierOf(item),
    short(item.name),
    whole(level, 0, 9),
    short(isLimited ? "innate" : method || "spell"),
    summons(item),
    listsOf(item),
    isGivenByName(item),
    ABILITIES.includes(ability) ? ability : null,
    blast,
    blast === "no" ? 0 : whole(Math.ceil(materials.cost)),
    blast === "no" ? "" : short(materials.value, 2000),
  ];
}

/**
 * A level-up notes on each item which advancement made it. An ItemGrant names its items, and an ItemChoice does not.
 * @param {Item} item
 */
function isGivenByName(item) {
  const [giver, id] = String(item.flags?.dnd5e?.advancementOrigin).split(".");
  const advancements = Object.values(item.actor.items.get(giver)?._source.system.advancement ?? {});
  return advancements.some(({ _id, type }) => _id === id && type === "ItemGrant");
}

/** @type {(item: Item) => "no" | "one" | "several" | "area"} */
function blastOf(item) {
  if ((item.system.duration.units || "inst") !== "inst") return "no";
  // An activity that only forwards to another has no target.
  const aimed = item.system.activities.filter((/** @type {Activity} */ each) => each.target);
  const { damaging, area, several_targets } = workingsOf(item, aimed);
  if (!damaging) return "no";
  return area ? "area" : several_targets ? "several" : "one";
}
