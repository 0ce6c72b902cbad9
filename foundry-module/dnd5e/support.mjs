/** What the adapter relies on in dnd5e, in a form that the self-check can test. */

import { need } from "./fields.mjs";
import { MIDI, MIDI_HOOKS, MIDI_SETTINGS, hasMidi } from "./midi.mjs";
import { POINTS_MODULE } from "./other-points.mjs";
import { readSheet } from "./sheet.mjs";
import { readCast, sourceOfUse } from "./sources.mjs";

export const OLDEST = { core: 13, dnd5e: "5.3.0" };

/** Modules that also take over the cost of a spell. */
export const RIVALS = [POINTS_MODULE];

/** Modules whose updates can change what we rely on. */
export const COMPANIONS = [MIDI, "tidy5e-sheet"];

/** The self-check's play must fire each of these. One hook of each kind stands for Foundry's hooks on documents. */
export const PLAYED_HOOKS = [
  ...["preCreateChatMessage", "createActor", "preUpdateActor", "updateActor", "deleteActiveEffect"],
  ...["renderChatMessageHTML", "renderActorSheetV2", "renderPlayers"],
  ...[
    ...["preUseActivity", "preActivityConsumption", "postUseActivity", "renderChatMessage"],
    ...["preRollAttackV2", "postAttackRollConfiguration", "preRollDamageV2", "postDamageRollConfiguration"],
    ...["preRollSavingThrowV2", "postRollConfiguration", "rollHitDieV2", "postRollHitDie"],
    ...["calculateDamage", "preApplyDamage", "shortRest", "longRest", "preRestCompleted", "restCompleted"],
  ].map((name) => `dnd5e.${name}`),
];

/** @returns {Record<string, any>} The hooks that the table would notice if they were fired, and the class that fires each. */
export function unplayedHooks() {
  return {
    "dnd5e.rollAttackV2": CONFIG.DND5E.activityTypes.attack?.documentClass,
    "dnd5e.createScrollFromSpell": CONFIG.Item.documentClass,
    modifyTokenAttribute: CONFIG.Actor.documentClass,
    combatTurnChange: CONFIG.Combat.documentClass,
    updateWorldTime: game.time.constructor,
    userConnected: game.users.constructor,
    ...(hasMidi() && Object.fromEntries(MIDI_HOOKS.map((hook) => [hook, midi()?.Workflow]))),
  };
}

/** @returns {string[]} Those of them that their class no longer names. */
export function missingHooks() {
  // midi-qol puts most of its hooks' names together from those of its steps.
  const named = (/** @type {string} */ hook) => hook.replace(/^midi-qol\.(pre|post)?/, "");
  return Object.entries(unplayedHooks()).flatMap(([hook, owner]) => (lineage(owner).includes(named(hook)) ? [] : hook));
}

const midi = () => /** @type {any} */ (globalThis).MidiQOL;

/** @returns {string[]} What else we need of midi-qol, if it is on, and cannot find. */
export function missingOfMidi() {
  if (!hasMidi()) return [];
  const settings = midi()?.configSettings?.() ?? {};
  const needed = { libWrapper: "libWrapper" in globalThis, setTargets: midi()?.Workflow?.prototype.setTargets };
  const missing = Object.entries(needed).flatMap(([name, found]) => (found ? [] : name));
  return [...missing, ...MIDI_SETTINGS.filter((key) => !(key in settings))];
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
