/** Hit Dice, which a character keeps on each class and a monster on itself. */

/** @import { Heal } from "../types/protocol.js" */

import { edition } from "./bonuses.mjs";
import { need, whole } from "./fields.mjs";

/** @typedef {{document: Actor | Item, path: string, value: number, max: number}} Stock `path` counts the spent ones. */

/**
 * @param {Actor} actor In its own shape.
 * @returns {Stock[]} The smallest dice come first.
 */
export function hitDiceStocks(actor) {
  /** @type {(document: Actor | Item, home: string) => Stock} */
  const stock = (document, home) => {
    const [value, max] = ["value", "max"].map((name) => whole(need(document, `${home}.${name}`)));
    return { document, path: `${home}.spent`, value, max };
  };
  if (actor.type === "npc") return [stock(actor, "system.attributes.hd")];
  const size = (/** @type {Item} */ item) => whole(String(item.system.hd?.denomination).slice(1));
  /** @type {Item[]} */
  const classes = actor.items.filter((/** @type {Item} */ item) => item.type === "class");
  return classes.sort((a, b) => size(a) - size(b)).map((item) => stock(item, "system.hd"));
}

/** @param {Actor} actor In its own shape. */
export function readHitDice(actor) {
  const stocks = hitDiceStocks(actor);
  const sum = (/** @type {"value" | "max"} */ name) => stocks.reduce((total, stock) => total + stock[name], 0);
  return { hit_dice: whole(sum("value"), 0, 100), max_hit_dice: whole(sum("max"), 0, 100) };
}

/** @type {(actor: Actor) => number} The most that one long rest gives back. */
export function hitDiceRegained(actor) {
  const { max_hit_dice: all } = readHitDice(actor);
  return edition() === "2024" ? all : Math.max(1, Math.floor(all / 2));
}

/**
 * dnd5e writes their healing to the sheet without the hooks that other healing has.
 * @param {(actor: Actor, command: Heal) => void} onSpent
 */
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
