/** What dnd5e would consume for an activity. A ruling takes over the uses and slots, so dnd5e must leave those alone. */

/** @import { Expense } from "../types/protocol.js" */

import { need, short, whole } from "./fields.mjs";
import { counterFor, resourceKey, usesKey } from "./uses.mjs";

const RESOURCE = /^resources\.(\w+)\.value$/;
const SLOT = /^spells\.(\w+)\.value$/;
const DICE = /(?<![a-z])\d*d\d/i;

/** @type {(activity: Activity) => any[]} */
const targetsOf = (activity) => need(activity, "consumption.targets", "object");

/** @param {any} target */
const isSlot = ({ type, target }) => type === "spellSlots" || (type === "attribute" && SLOT.test(target));

/** @param {Activity} activity */
export const touchesSlots = (activity) => targetsOf(activity).some(isSlot);

/**
 * @param {Activity} activity
 * @param {any} target
 * @returns {string | undefined} Undefined for what stays with dnd5e, such as Hit Dice or a cost that is rolled.
 */
function keyOf({ actor, item, id }, { type, target, value }) {
  if (DICE.test(value)) return undefined;
  if (type === "activityUses") return usesKey(item, item.system.activities.get(id));
  // A missing item gets a key too, so that the use is refused for it.
  if (type === "itemUses") return usesKey((target ? actor.items.get(target) : item) ?? { id: "", system: {} });
  const resource = type === "attribute" && RESOURCE.exec(target)?.[1];
  return resource && actor.system.resources?.[resource] ? resourceKey(actor, resource) : undefined;
}

/**
 * Some of dnd5e's wands, and many imported spells, have uses that none of their activities spends.
 * @param {Activity} activity
 */
function unspentUses(activity) {
  const { item } = activity;
  const granted = activity.type === "cast" || ["innate", "atwill"].includes(item.system.method);
  if (!granted || !item.system.uses?.max || targetsOf(activity).length) return undefined;
  const spends = (/** @type {Activity} */ each) => targetsOf(each).some(({ type }) => type === "itemUses");
  return item.system.activities.some(spends) ? undefined : usesKey(item);
}

/** @param {Activity} activity */
function actionKey({ actor, activation }) {
  const name = CONFIG.DND5E.activityActivationTypes?.[activation?.type]?.consume?.property?.split(".")[1];
  return actor.system.resources?.[name] ? resourceKey(actor, name) : undefined;
}

/** @type {(activity: Activity) => string[]} All the uses that it may take or give. */
export function keysOf(activity) {
  const keys = targetsOf(activity).map((target) => keyOf(activity, target));
  return [...keys, unspentUses(activity), actionKey(activity)].flatMap((key) => key ?? []);
}

/** @type {(target: any, scaling: number) => number} */
function costOf(target, scaling) {
  return whole(target.resolveCost({ config: { scaling }, evaluate: false }).evaluateSync().total, -1_000_000);
}

/**
 * @param {Activity} activity
 * @param {number} scaling dnd5e's step, from 0.
 * @returns {Expense[]}
 */
export function expensesOf(activity, scaling = 0) {
  const due = targetsOf(activity).filter((target) => !target.combatOnly || activity.actor.inCombat);
  const expenses = due.flatMap((target) => {
    const key = keyOf(activity, target);
    return key ? [{ key, amount: costOf(target, scaling), action: key === actionKey(activity) }] : [];
  });
  const unspent = unspentUses(activity);
  return [...expenses, ...(unspent ? [{ key: unspent, amount: 1 }] : [])]
    .filter(({ amount }) => amount)
    .map((expense) => ({ ...expense, name: short(counterFor(activity.actor, expense.key)?.name) }));
}

/** @type {(activity: Activity, usage: any) => Expense[]} The legendary actions that it takes by its activation. */
export function actionsOf(activity, usage) {
  const key = usage.consume?.action && actionKey(activity);
  const counted = key && targetsOf(activity).some((target) => keyOf(activity, target) === key);
  return key && !counted ? [{ key, amount: activity.activation.value ?? 1, action: true }] : [];
}

/**
 * @param {Activity} activity One that touches slots.
 * @param {number} scaling
 * @returns {{level: number, count: number, pact: boolean}} A negative count restores them.
 */
export function slotsOf(activity, scaling) {
  const target = targetsOf(activity).find(isSlot);
  const key = target.type === "attribute" && SLOT.exec(target.target)?.[1];
  const level = key ? activity.actor.system.spells[key]?.level : target.resolveLevel({ config: { scaling } });
  return { level: whole(level, 1, 9), count: costOf(target, scaling), pact: key === "pact" };
}

/**
 * Whether a macro or dnd5e's dialog has turned off every use that the activity would take.
 * @type {(activity: Activity, chosen: boolean | number[] | undefined) => boolean}
 */
export function isDeclined(activity, chosen) {
  const due = targetsOf(activity).map((target) => keyOf(activity, target) && !target.combatOnly);
  return due.some(Boolean) && chosen !== true && !due.some((each, index) => each && includes(chosen, index));
}

/** @type {(chosen: any, index: number) => boolean} */
const includes = (chosen, index) => chosen === true || (Array.isArray(chosen) && chosen.includes(index));

/** @type {(activity: Activity, usage: any) => void} */
export function spareMaterials(activity, { consume }) {
  if (!consume) return;
  const stillDue = (/** @type {any} */ target, /** @type {number} */ index) =>
    target.type !== "material" && includes(consume.resources, index) ? index : [];
  consume.resources = targetsOf(activity).flatMap(stillDue);
}

/**
 * Takes out of a use's configuration all that its ruling pays for.
 * @type {(activity: Activity, usage: any, message: any) => void}
 */
export function leaveToRuling(activity, usage, message) {
  /** @type {(payer: Activity | null, chosen: any) => number[]} */
  const others = (payer, chosen) =>
    (payer ? targetsOf(payer) : []).flatMap((target, index) =>
      includes(chosen, index) && !isSlot(target) && !keyOf(payer, target) ? index : [],
    );
  const { consume, cause } = usage;
  if (cause) cause.resources = others(activity.getLinkedActivity(cause.activity), cause.resources);
  if (consume) {
    const action = consume.action && !actionKey(activity);
    usage.consume = { action, resources: others(activity, consume.resources), spellSlot: false };
  }
  // This also takes the Consume and Refund buttons off the card.
  usage.hasConsumption = message.hasConsumption = false;
}
