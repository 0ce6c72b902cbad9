/** Hit Dice, whose healing dnd5e writes to the sheet without the hooks that other healing has. */

/** @import { Heal } from "../types/protocol.js" */

import { whole } from "./fields.mjs";

/** @param {(actor: Actor, command: Heal) => void} onSpent */
export function listenForHitDice(onSpent) {
  /** A feature may roll a Hit Die for something other than healing. */
  const healing = new WeakSet();
  Hooks.on("dnd5e.rollHitDieV2", (rolls, { updates }) => {
    if ("system.attributes.hp.value" in updates.actor) healing.add(rolls);
  });
  Hooks.on("dnd5e.postRollHitDie", (rolls, { subject }) => {
    const amount = whole(rolls.reduce((/** @type {number} */ sum, /** @type {any} */ roll) => sum + roll.total, 0));
    if (amount && healing.has(rolls)) onSpent(subject, { kind: "heal", amount, outside: false, hit_die: true });
  });
}
