/** Compares a cast that another browser has described with what this browser reads from the same sheet. */

/** @import { Cast, Expense } from "../types/protocol.js" */

import { find } from "../core/ids.mjs";
import { plainActivity } from "./bare.mjs";
import { originalOf } from "./bodies.mjs";
import { costsOf, readCast, sourceOfUse } from "./sources.mjs";

/** These depend on the browser's language, on the compendia that it has loaded, or on the level of the cast. */
const LOOSE_FACTS = ["name", "lists", "material", "duration", "range", "several_targets"];
const TERMS = /** @type {const} */ ([
  "source",
  "source_name",
  "caster_class",
  "known",
  "prepared",
  "ritual_caster",
  "free_feature",
  "later_activities",
]);
const TOP_LEVEL = 9;

/**
 * @param {Actor} actor
 * @param {Cast} cast
 */
export function isOnSheet(actor, cast) {
  const item = find(cast.item);
  if (item) return isOnItem(actor, item, cast);
  // An import gives the items new ids while a cast waits in the queue.
  return actor.items.some((/** @type {Item} */ each) => isOnItem(actor, each, cast));
}

/** @type {(actor: Actor, item: Item, cast: Cast) => boolean} */
function isOnItem(actor, item, cast) {
  if (item.documentName !== "Item" || !item.actor || originalOf(item.actor) !== originalOf(actor)) return false;
  try {
    const activity = item.system.activities.get(cast.activity) ?? (item.uuid === cast.item && plainActivity(item));
    if (!activity) return false;
    const forwards = item.system.activities.filter((/** @type {Activity} */ each) => each.type === "forward");
    const usages = [
      {},
      ...forwards.map((/** @type {Activity} */ each) => ({ cause: { activity: each.relativeUUID } })),
    ];
    return activity.id === cast.activity && usages.some((usage) => describes(cast, activity, usage));
  } catch {
    // Either the command or the item has a shape that cannot be read.
    return false;
  }
}

/** @type {(cast: Cast, activity: Activity, usage: any) => boolean} */
function describes(cast, activity, usage) {
  const source = sourceOfUse(activity, usage);
  if (!source || source === "follow-up") return false;
  const own = readCast(activity, usage, source);
  /** @type {any[]} */
  const [theirs, ours] = [cast.spell, own.spell];
  const facts = Object.keys({ ...theirs, ...ours }).filter((fact) => !LOOSE_FACTS.includes(fact));
  if (!facts.every((fact) => same(theirs[fact], ours[fact])) || !TERMS.every((term) => same(cast[term], own[term])))
    return false;

  const level = Number(cast.options?.level ?? own.spell.level);
  if (!["item", "scroll", "book"].includes(source)) {
    // The form may have changed the level since the costs were read.
    const scalings = Array.from({ length: TOP_LEVEL - own.spell.level + 1 }, (_, scaling) => scaling);
    return sameCosts(cast, own) || scalings.some((scaling) => sameCosts(cast, costsOf(activity, usage, scaling)));
  }
  const takesMoreCharges = activity.item.system.linkedActivity?.consumption.scaling.allowed;
  if (!takesMoreCharges) return level <= Number(own.options?.level ?? own.spell.level) && sameCosts(cast, own);
  return sameCosts(cast, costsOf(activity, usage, Math.max(0, level - own.spell.level)));
}

/** @type {(a: unknown, b: unknown) => boolean} */
const same = (a, b) => JSON.stringify(a) === JSON.stringify(b);

/** @type {(a: Pick<Cast, "expenses" | "exchange">, b: Pick<Cast, "expenses" | "exchange">) => boolean} */
function sameCosts(a, b) {
  // dnd5e lets the user say whether a legendary action is spent.
  const due = (/** @type {Expense[]} */ expenses = []) =>
    expenses.filter(({ action, amount }) => !action || amount < 0).map(({ key, amount }) => [key, amount]);
  return same(due(a.expenses), due(b.expenses)) && same(a.exchange, b.exchange);
}
