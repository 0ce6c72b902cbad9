/** What the adapter relies on in dnd5e, in a form that the self-check can test. */

import { need } from "./fields.mjs";
import { readSheet } from "./sheet.mjs";
import { readCast, sourceOfUse } from "./sources.mjs";

export const OLDEST = { core: 13, dnd5e: "5.3.0" };

/** Modules that also take over the cost of a spell. */
export const RIVALS = ["dnd5e-spellpoints"];

/** @returns {Array<[hook: string, fired: boolean]>} Whether dnd5e's own code still names each hook that we listen to. */
export function hookSupport() {
  const activity = CONFIG.DND5E.activityTypes.attack?.documentClass;
  const actor = CONFIG.Actor.documentClass;
  /** @type {Array<[string, any]>} */
  const hooks = [
    ["dnd5e.preUseActivity", activity],
    ["dnd5e.preActivityConsumption", activity],
    ["dnd5e.rollAttackV2", activity],
    ["dnd5e.calculateDamage", actor],
    ["dnd5e.preApplyDamage", actor],
    ["dnd5e.restCompleted", actor],
  ];
  return hooks.map(([hook, owner]) => [hook, Boolean(Hooks.events[hook]?.length) && lineage(owner).includes(hook)]);
}

/**
 * @param {any} type
 * @returns {string} The source text of a class and its ancestors.
 */
function lineage(type) {
  return type?.prototype ? Function.prototype.toString.call(type) + lineage(Object.getPrototypeOf(type)) : "";
}

/**
 * Reads all that a cast would read.
 * @param {Actor} actor
 * @returns {import("../types/protocol.js").Cast[]} One for each way of casting each of its spells.
 * @throws {import("./fields.mjs").MissingField}
 */
export function readEverything(actor) {
  readSheet(actor);
  const spells = actor.items.filter((/** @type {Item} */ item) => item.type === "spell");
  const activities = spells.flatMap((/** @type {Item} */ item) => need(item, "system.activities", "object").contents);
  return activities.flatMap((/** @type {Activity} */ activity) => {
    const source = activity.type !== "forward" && sourceOfUse(activity, {});
    return source && source !== "follow-up" ? [readCast(activity, {}, source)] : [];
  });
}
