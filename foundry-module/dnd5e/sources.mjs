/** Which uses of an activity are magic, where that magic comes from, and the command that says so. */

/** @import { Cast, KnownSpell, Spell } from "../types/protocol.js" */

import { find } from "../core/ids.mjs";
import { actionsOf, expensesOf, isDeclined, keysOf, touchesSlots } from "./consumption.mjs";
import { castingFeatures, exchangeOf, knownFeature } from "./features.mjs";
import { identifierOf, need, short, whole } from "./fields.mjs";
import { baseLevel, castingActivities, isCopiedScroll, isSupplied, readSpell } from "./spell.mjs";

/** @typedef {NonNullable<Cast["source"]>} Source */

/** @param {Item} item */
const holdsSpell = (item) => item.type === "spell" || isCopiedScroll(item);

/** @param {Activity} activity */
export function usesMagic(activity) {
  return (
    holdsSpell(activity.item) || activity.type === "cast" || touchesSlots(activity) || Boolean(knownFeature(activity))
  );
}

/** @type {(actor: Actor) => string[]} The keys of all uses that its magic takes or gives. */
export function magicUsesOf(actor) {
  /** @type {Activity[]} */
  const activities = actor.items.contents.flatMap((/** @type {Item} */ item) => item.system.activities?.contents ?? []);
  return activities.flatMap((activity) => {
    const keys = keysOf(activity);
    return keys.length && (activity.type === "forward" || usesMagic(activity)) ? keys : [];
  });
}

/**
 * The spells that its features cast, which is how the 2024 books give a monster its spells.
 * @param {Actor} actor
 * @returns {KnownSpell[]}
 */
export function grantedSpells(actor) {
  /** @type {Item[]} */
  const features = actor.items.filter((/** @type {Item} */ item) => item.type === "feat");
  /** @type {Activity[]} */
  const activities = features.flatMap((item) => item.system.activities?.contents ?? []);
  return activities.flatMap((activity) => {
    if (activity.type !== "cast") return [];
    // dnd5e makes its copy of a spell that is kept out of the spellbook only when it is first cast.
    const copy = activity.cachedSpell;
    const { name = "", system } = copy ?? find(activity.spell.uuid) ?? {};
    const level = whole(system?.level ?? activity.spell.level, 0, 9);
    const method = keysOf(activity).length || activity.consumption.targets.length ? "innate" : "atwill";
    return [[copy ? identifierOf(copy) : short(activity.spell.uuid), short(name), level, method, false, []]];
  });
}

/** @type {(activity: Activity, usage: any) => Activity | null} The Cast or Forward activity that led to this one. */
const linkOf = (activity, usage) => activity.getLinkedActivity(usage.cause?.activity) ?? null;

/** @type {(activity: Activity, usage: any) => Activity[]} Those whose consumption dnd5e would charge. */
function payersOf(activity, usage) {
  const link = linkOf(activity, usage);
  if (link?.type === "forward") return [link];
  return link ? [activity, link] : [activity];
}

/**
 * @param {Activity} activity
 * @param {any} usage
 * @returns {Source | "follow-up" | null} Null for what is no magic.
 */
export function sourceOfUse(activity, usage) {
  const { item } = activity;
  const slotless = holdsSpell(item) && !need(activity, "consumption.spellSlot", "boolean");
  const payers = payersOf(activity, usage);
  if (slotless && castingActivities(item).length && !touchesSlots(activity)) return "follow-up";
  if (payers.some(touchesSlots)) return "feature";
  if (!holdsSpell(item)) {
    const known = knownFeature(activity);
    return known ? (known.exchange ? "feature" : "innate") : null;
  }
  if (item.type !== "spell") return "scroll";
  if (isSupplied(item)) return sourceOfItem(item.system.linkedActivity);
  if (usage.cause?.activity || (slotless && activity.consumption.targets.length)) return "innate";
  return ["innate", "atwill"].includes(need(item, "system.method", "string")) ? "innate" : "spell";
}

/**
 * Whether it is a creature's own spell or feature, and not one that a wand or scroll supplies.
 * @param {Item | undefined} item
 */
export function isOwnPower(item) {
  if (item?.type !== "spell") return item?.type === "feat";
  return !isSupplied(item) || sourceOfItem(item.system.linkedActivity) === "innate";
}

/** @type {(cast: Activity | null) => Source} */
function sourceOfItem(cast) {
  const item = cast?.item;
  if (!item) return "item";
  if (!("quantity" in item.system)) return "innate";
  if (item.type === "consumable" && item.system.type?.value === "scroll") return "scroll";
  return item.system.uses?.max || cast.consumption.targets.length ? "item" : "book";
}

/**
 * @param {Activity} activity
 * @param {any} usage
 * @param {Source} source
 * @returns {Cast}
 */
export function readCast(activity, usage, source) {
  const { item, actor } = activity;
  const spell = holdsSpell(item) ? readSpell(item) : spellOfFeature(activity);
  const level = levelAskedFor(activity, usage, source);
  const supplier = linkOf(activity, usage)?.item ?? item;
  const owner = isSupplied(item) ? null : actor.classes?.[item.system.classIdentifier];
  return {
    kind: "cast",
    spell,
    source,
    source_name: supplier.type === "spell" ? "" : short(supplier.name),
    caster_class: owner ? identifierOf(owner) : "",
    item: item.uuid,
    activity: activity.id,
    rolls_attack: activity.type === "attack",
    pact_slot: source === "spell" && usage.spell?.slot === "pact",
    later_activities: holdsSpell(item) && item.system.activities.some(isLaterTurn) && !isLaterTurn(activity),
    ...costsOf(activity, usage, Math.max(0, level - spell.level)),
    ...(source === "spell" && asOwnSpell(item)),
    options: {
      ...(item.system.method === "ritual" && { ritual: true }),
      ...(level > spell.level && { level }),
      ...(isCalledFree(activity, usage) && { free: true }),
    },
  };
}

/** @param {Activity} activity */
const isLaterTurn = (activity) => activity.type !== "forward" && !activity.consumption.spellSlot;

/** @type {(item: Item) => Partial<Cast>} */
function asOwnSpell(item) {
  const prepares = item.system.level > 0 && CONFIG.DND5E.spellcasting[item.system.method]?.prepares;
  const { freeFeature, ritualFeat } = castingFeatures(item.actor);
  return {
    prepared: !prepares || need(item, "system.prepared", "number") > 0,
    ritual_caster: ritualFeat || item.system.method === "ritual",
    free_feature: short(freeFeature),
  };
}

/** @type {(activity: Activity, usage: any, scaling: number) => Pick<Cast, "expenses" | "exchange">} */
export function costsOf(activity, usage, scaling) {
  const payers = payersOf(activity, usage);
  const trader = payers.find(touchesSlots) ?? activity;
  const exchange = exchangeOf(trader);
  const plain = payers.filter((payer) => payer !== trader || !exchange || exchange.budget);
  const casts = holdsSpell(activity.item) || Boolean(knownFeature(activity)?.casts);
  return {
    expenses: [...plain.flatMap((payer) => expensesOf(payer, scaling)), ...actionsOf(activity, usage)],
    ...(exchange && { exchange: { ...exchange, casts: casts && exchange.direction === "spend" } }),
  };
}

/** @type {(activity: Activity) => Spell} The rules look up the rest of a spell that a feature only names. */
function spellOfFeature(activity) {
  const { item } = activity;
  const [id, level] = knownFeature(activity)?.casts ?? [identifierOf(item), 0];
  const named = item.system.activities.size > 1 && activity._source.name;
  return { id, level, name: short(named ? `${item.name}: ${named}` : item.name) };
}

/** @type {(activity: Activity, usage: any) => boolean} */
function isCalledFree(activity, usage) {
  const link = linkOf(activity, usage);
  if (usage.consume === false) return true;
  if (link) return isDeclined(link, usage.cause?.resources);
  if (activity.requiresSpellSlot && activity.consumption.spellSlot) return usage.consume?.spellSlot === false;
  return Boolean(usage.consume) && isDeclined(activity, usage.consume.resources);
}

/**
 * The level that the caller, the source or a pact slot asks for, or 0. A granted spell cannot be raised for nothing.
 * @type {(activity: Activity, usage: any, source: Source) => number}
 */
function levelAskedFor(activity, usage, source) {
  const { item, actor } = activity;
  if (!holdsSpell(item)) return usage.scaling ? (exchangeOf(activity)?.offers[usage.scaling]?.level ?? 0) : 0;
  const link = linkOf(activity, usage);
  const chosen = source === "spell" || link?.consumption.scaling.allowed;
  const slot = chosen ? actor.system.spells?.[usage.spell?.slot]?.level : undefined;
  const asked = item.flags?.dnd5e?.spellLevel?.value ?? slot ?? link?.spell?.level;
  return baseLevel(item) && whole(asked, baseLevel(item), 9);
}
