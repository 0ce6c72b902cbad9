/** Limited uses, such as charges and sorcery points, by the keys that the rules know them under. */

/** @import { Uses } from "../types/protocol.js" */

import { MODULE, parseFlag } from "../core/ids.mjs";
import { bodyOf, originalOf } from "./bodies.mjs";
import { need, short, whole } from "./fields.mjs";

/**
 * @typedef {object} Counter
 * @property {Actor | Item} document
 * @property {string} name
 * @property {number} value
 * @property {number} max
 * @property {boolean} [stacks] A stack that is used up piece by piece, so an undo may put back more than `max`.
 * @property {(value: number) => Record<string, number>} fieldsFor
 */

const RESOURCES = "resources";
const DAILY = ["lr", "day", "dawn", "dusk"];
const USED_UP_KEPT = 5;

/**
 * @param {Item} item
 * @param {Activity} [activity] For uses of its own, in place of the item's.
 */
export function usesKey(item, activity) {
  const { recovery = [] } = (activity ?? item.system).uses ?? {};
  const periods = recovery.flatMap((/** @type {any} */ { period, type }) => (type === "recoverAll" ? period : []));
  const rest = periods.includes("sr") ? "short" : DAILY.some((each) => periods.includes(each)) ? "long" : "never";
  return `${rest}:${item.id}${activity ? `.${activity.id}` : ""}`;
}

/** @type {(actor: Actor, name: string) => string} For a character's own counters, or a monster's legendary actions. */
export function resourceKey(actor, name) {
  return `${actor.system.resources[name].sr ? "short" : "long"}:${RESOURCES}.${name}`;
}

/** @type {(key: string, rest: string) => boolean} */
export const isRefilledBy = (key, rest) => key.startsWith("short:") || key.startsWith(`${rest}:`);

/** @param {string} key */
const partsOf = (key) => key.slice(key.indexOf(":") + 1).split(".");

/** @type {(actor: Actor, key: string) => Counter | null} */
export function counterFor(actor, key) {
  const [first, second] = partsOf(key);
  if (first === RESOURCES) return resourceCounter(bodyOf(actor), second);
  const item = bodyOf(actor).items.get(first) ?? originalOf(actor).items.get(first);
  const activity = second && item?.system.activities?.get(second);
  const holder = second ? activity : item?.system;
  if (!holder?.uses) return null;
  const [value, max] = [whole(holder.uses.value), whole(holder.uses.max)];
  const path = `system.${activity ? `activities.${activity.id}.` : ""}uses.spent`;
  const counter = { document: item, name: (activity || item).name, value, max };
  if (activity || !holder.uses.autoDestroy || !max)
    return { ...counter, fieldsFor: (left) => ({ [path]: max - left }) };
  const quantity = whole(need(item, "system.quantity", "number"));
  return {
    ...counter,
    value: quantity && (quantity - 1) * max + value,
    max: quantity * max,
    stacks: true,
    fieldsFor: (left) => ({ "system.quantity": Math.ceil(left / max), [path]: (max - (left % max)) % max }),
  };
}

/** @type {(body: Actor, name: string) => Counter | null} */
function resourceCounter(body, name) {
  const resources = body.system.resources ?? {};
  const resource = Object.hasOwn(resources, name) && resources[name];
  if (!resource) return null;
  const [path, countsSpent] = [`system.resources.${name}`, "spent" in resource];
  const value = whole(countsSpent ? resource.max - resource.spent : resource.value);
  const max = whole(resource.max);
  return {
    document: body,
    name: resource.label || game.i18n.localize(name === "legact" ? "DND5E.LegendaryAction.Label" : "DND5E.Resources"),
    value,
    max: countsSpent || max ? Math.max(max, value) : whole(Infinity),
    fieldsFor: (left) => (countsSpent ? { [`${path}.spent`]: max - left } : { [`${path}.value`]: left }),
  };
}

/** @type {(actor: Actor, keys: string[]) => Uses[]} */
export function readUses(actor, keys) {
  return [...new Set(keys)].slice(0, 500).flatMap((key) => {
    const counter = counterFor(actor, key);
    return counter ? [/** @type {Uses} */ ([key, short(counter.name), whole(counter.value), whole(counter.max)])] : [];
  });
}

/**
 * Deletes a scroll or potion that a ruling has emptied, as dnd5e would, and keeps a copy for an undo. One whose spell
 * is being concentrated on stays, because deleting it would end that spell.
 * @type {(actor: Actor, keys: string[]) => Promise<void>}
 */
export async function removeUsedUp(actor, keys) {
  for (const key of keys) {
    const { stacks, value, document: item } = counterFor(actor, key) ?? {};
    if (!stacks || value) continue;
    const spells = item.system.activities.contents.flatMap((/** @type {Activity} */ each) => each.cachedSpell ?? []);
    const ids = [item, ...spells].map(({ id }) => id);
    if ([...(item.actor.concentration?.items ?? [])].some(({ id }) => ids.includes(id))) continue;
    const kept = [...usedUp(item.actor).filter(({ _id }) => _id !== item.id), item.toObject()].slice(-USED_UP_KEPT);
    await item.actor.update({ [`flags.${MODULE}.usedUp`]: JSON.stringify(kept) });
    await item.actor.deleteEmbeddedDocuments("Item", ids);
  }
}

/**
 * @param {Actor} actor
 * @param {string} key
 * @returns {((body: Actor) => Promise<unknown>) | undefined} What puts a used-up item back, empty, if it is one.
 */
export function returnOfUsedUp(actor, key) {
  const data = usedUp(bodyOf(actor)).find(({ _id }) => _id === partsOf(key)[0]);
  // Its owner can edit the copy, and one that Foundry will not take must not hold up the table.
  return data && ((body) => body.createEmbeddedDocuments("Item", [data], { keepId: true }).catch(console.warn));
}

/** @type {(body: Actor) => any[]} */
function usedUp(body) {
  const kept = parseFlag(body.flags?.[MODULE]?.usedUp);
  return Array.isArray(kept)
    ? kept.filter((data) => data?.type === "consumable" && data.name && data.system?.quantity === 0)
    : [];
}
