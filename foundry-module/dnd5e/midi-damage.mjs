/**
 * Damage under midi-qol. The attacker's browser works it out, and a GM's applies it from JSON, at once or from a
 * damage card. dnd5e's `preApplyDamage` hook is fired for that, and for the card's Undo button too.
 */

import { MODULE } from "../core/ids.mjs";
import { MIDI } from "./midi.mjs";

/**
 * Where damage or healing comes from.
 * @typedef {{activity?: {type: string}, item?: {type: string}, getItem?: () => Item, actor?: Actor, rolls?: any[]}} Origin
 */
/**
 * What is known of damage when it is worked out, and no longer when it is applied. It is plain JSON.
 * @typedef {object} Note
 * @property {string} id The ids of the commands that it leads to start with this.
 * @property {number} total Negative for healing.
 * @property {number} temp
 * @property {number} tempMax
 * @property {Omit<import("../types/protocol.js").Damage, "kind" | "amount">} hit
 * @property {boolean} outside
 */

/**
 * Of a damage's options, only the part under `midi` is stored on the damage card.
 * @type {(options: any, note: Note) => void}
 */
export function attachNote(options, note) {
  (options.midi ?? options)[MODULE] = note;
}

/** @type {(options: any) => Note | undefined} */
export const noteIn = (options) => options?.midi?.[MODULE] ?? options?.[MODULE];

/** @type {(options: any) => boolean} Without a note, its amount may be that of either button, with either sign. */
export const isFromOlderCard = (options) => Boolean(options.midi) && !noteIn(options);

/** @param {any} entry One target's damage. midi-qol 14.7 renamed its fields. */
const optionsOf = (entry) => entry.options ?? entry.calcDamageOptions;

/** @param {(actor: Actor, damages: any[], origin: Origin) => Note} describe */
export function noteWorkflowDamage(describe) {
  // Other modules change the damage in the first of these, so it is read again in the others.
  for (const name of ["preTargetDamageApplication", "isDamaged", "isHealed"]) {
    Hooks.on(`${MIDI}.${name}`, (token, { workflow, damageItem: entry }) => {
      const { activity, item, actor } = workflow;
      const origin = { activity, item, getItem: () => item, actor, rolls: rollsBehind(entry, workflow, token) };
      attachNote(optionsOf(entry), describe(token.actor, entry.calculatedDamages ?? entry.damageDetail, origin));
    });
  }
}

/** @type {(entry: any, workflow: any, token: any) => any[]} */
function rollsBehind({ damageSelector }, workflow, token) {
  const other = (workflow.otherDamageMatches?.has(token) !== false && workflow.otherDamageRolls) || [];
  if (damageSelector === "otherDamage") return other;
  const together = /** @type {any} */ (globalThis).MidiQOL.configSettings().singleConcentrationRoll;
  return [...(workflow.damageRolls ?? []), ...(workflow.bonusDamageRolls ?? []), ...(together ? other : [])];
}

/**
 * Both buttons write stored hit points and report the same amount, so only what they write tells them apart.
 * @param {Note} note
 * @param {{value: number, temp: number}} written
 * @returns {"undo" | "apply" | undefined} Undefined if it comes from no card. The GM's is posted after the damage.
 */
export function buttonPressed({ id }, written) {
  for (const { flags } of game.messages.contents.toReversed()) {
    const { undoDamage, playerDamageCard } = flags?.[MIDI] ?? {};
    const entry =
      !playerDamageCard && undoDamage?.find((/** @type {any} */ each) => noteIn(optionsOf(each))?.id === id);
    if (entry) return written.value === entry.oldHP && written.temp === (entry.oldTempHP ?? 0) ? "undo" : "apply";
  }
  return undefined;
}
