/**
 * Foundry stores whole values, so of two writes that cross, the later wipes out the earlier. Each write says what it
 * was based on, and every browser works out from that what a number is due to be with both in it. If either write was
 * Leywarden's, the sender of the later one stores that. Any other owner does if the sender has not, and storing it twice
 * does no harm. An edit made after a ruling has arrived crosses nothing, whatever value it sets.
 */

import { MODULE, OWN_WRITE } from "../core/ids.mjs";
import { updateDocument } from "./deltas.mjs";
import { whole } from "./fields.mjs";
import { WriteOrder } from "./write-order.mjs";

/**
 * @typedef {object} Basis What a write says of itself.
 * @property {string} id
 * @property {string} after The latest write that its sender had seen.
 * @property {Array<[document: string, path: string, saw: number, sent: number]>} numbers
 */
/**
 * @typedef {object} Field One number on a sheet. The places are those of the latest such writes to it.
 * @property {number} due
 * @property {boolean} isOwed The sheet has something else, and awaits a repair.
 * @property {number} writtenAt
 * @property {number} ownAt
 * @property {number} refilledAt
 * @property {number} [crossedAt] The time of the latest write, if that crossed another or found a repair due.
 * @property {number} [repeatedAt] The time of the latest write, if that was a second repair.
 * @property {number} [spareAt] A long rest that found no exhaustion to lift.
 */

const [HP, TEMP, TEMP_MAX] = ["value", "temp", "tempmax"].map((name) => `attributes.hp.${name}`);
const [EXHAUSTION, FAILURES] = ["attributes.exhaustion", "attributes.death.failure"];
const EXHAUSTION_EFFECT = "dnd5eexhaustion0";
/** With those, every number under `system` that a ruling writes. */
const COUNTED =
  /^(quantity|(spells|resources)\.\w+\.(value|spent)|(activities\.\w+\.)?uses\.spent|(attributes\.)?hd\.spent)$/;
/** Update options, which Foundry passes on to every browser. */
const [BASIS, REPAIR] = [`${MODULE}Basis`, `${MODULE}Repair`];
/** How long the others leave a repair to the sender. */
const SENDERS_TURN_MS = { gm: 250, player: 500 };
/** dnd5e starts on an effect well within this time of the write that calls for it. */
const EFFECT_MS = 500;
/** And Foundry has stored that effect within this time. */
const LATE_EFFECT_MS = 2000;

/** @type {WeakMap<Actor | Item, Map<string, Field>>} */
const fieldsOf = new WeakMap();
/** The documents that await a repair which this user may make. @type {Map<Actor | Item, Promise<void> | undefined>} */
const unrepaired = new Map();
/**
 * `onLateLift` is told when a long rest that found no exhaustion lifts a level that crossed it.
 * @type {Record<"onRepair" | "onLateLift", (actor: Actor) => void>}
 */
let listeners;

/** @param {typeof listeners} given */
export function repairCrossedWrites(given) {
  const order = new WriteOrder();
  order.start();
  listeners = given;

  /** @type {(document: Actor | Item, changes: any, options: any) => void} */
  function sending(document, changes, options) {
    const numbers = numbersIn(changes);
    if (!numbers.length || document.pack) return;
    // The documents of one call share its options, and a caller may use them again.
    if (options[BASIS]?.after !== order.latest)
      options[BASIS] = { id: foundry.utils.randomID(), after: order.latest, numbers: [] };
    // Storing the same level again only brings exhaustion's effect in line.
    /** @type {(path: string, sent: number) => number} */
    const saw = (path, sent) => (options[OWN_WRITE] && sent === read(document, path) ? sent : shown(document, path));
    options[BASIS].numbers.push(...numbers.map(([path, sent]) => [document.id, path, saw(path, sent), sent]));
  }

  /** @type {(document: Actor | Item, changes: any, options: any, userId: string) => void} */
  function landed(document, changes, options, userId) {
    const [written, stated] = [new Map(numbersIn(changes)), statedFor(document, options[BASIS])];
    if (document.pack || !(written.size || stated.size)) return;
    const seen = stated.size ? order.placeOf(String(options[BASIS].after), userId) : order.place;
    order.landed(stated.size ? String(options[BASIS].id) : order.latest);
    const fields = fieldsOf.get(document) ?? new Map();
    fieldsOf.set(document, fields);
    follow(document, fields, { written, stated, options, seen, place: order.place });
    repairSoon(document, userId);
  }

  for (const type of ["Actor", "Item"]) {
    Hooks.on(`preUpdate${type}`, sending);
    Hooks.on(`update${type}`, landed);
  }
  for (const verb of ["Create", "Update", "Delete"]) {
    Hooks.on(`pre${verb}ActiveEffect`, mayChange);
    Hooks.on(`${verb.toLowerCase()}ActiveEffect`, (effect, ...rest) => effectLanded(effect, rest.at(-1)));
  }
}

/** @type {(document: Actor | Item, sender: string) => void} */
function repairSoon(document, sender) {
  if (!owedOn(document).length || !document.isOwner) return void unrepaired.delete(document);
  unrepaired.set(document, undefined);
  // Even the sender waits for dnd5e to write the effects, such as Bloodied, that go with what just landed.
  const wait = sender === game.user.id ? 0 : SENDERS_TURN_MS[game.user.isGM ? "gm" : "player"];
  setTimeout(() => repair(document), wait);
}

/** @type {(effect: ActiveEffect, sender: string) => void} The earlier of two crossed levels may reach the effect last. */
function effectLanded({ id, parent }, sender) {
  const field = id === EXHAUSTION_EFFECT && fieldsOf.get(parent)?.get(EXHAUSTION);
  if (!field || Date.now() - (field.crossedAt ?? 0) > LATE_EFFECT_MS || shown(parent, EXHAUSTION) === field.due) return;
  field.isOwed = true;
  repairSoon(parent, sender);
}

/**
 * The sender of each level of exhaustion goes on to write its effect. Only the first repair's may, or two would clash.
 * @param {ActiveEffect} effect
 */
function mayChange({ id, parent }) {
  const field = id === EXHAUSTION_EFFECT && fieldsOf.get(parent)?.get(EXHAUSTION);
  return !field || !(field.isOwed || Date.now() - (field.repeatedAt ?? 0) < EFFECT_MS);
}

/** Call before a sheet is read for a ruling, which must not start from a number that lacks an earlier change. */
export async function finishRepairs() {
  if (unrepaired.size) await Promise.all([...unrepaired.keys()].map(repair));
}

/**
 * @param {Actor | Item} document
 * @param {Map<string, Field>} fields
 * @param {{written: Map<string, number>, stated: ReturnType<typeof statedFor>, options: any, seen: number,
 *   place: number}} write One that has just landed. Its sender had seen the writes up to the place `seen`.
 */
function follow(document, fields, { written, stated, options, seen, place }) {
  const isOwn = Boolean(options[OWN_WRITE]);
  let unabsorbed = 0;
  /** @type {(path: string, field: Omit<Field, "isOwed">, isAstray?: boolean) => void} */
  const store = (path, field, isAstray = false) => {
    const due = field.due === read(document, path) ? field.due : bounded(document, path, field.due);
    fields.set(path, { ...field, due, isOwed: isAstray || due !== read(document, path) });
  };

  // Hit points come last, since they depend on the others.
  const paths = [...new Set([...written.keys(), ...stated.keys()])].sort((a, b) => Number(a === HP) - Number(b === HP));
  for (const path of paths) {
    const now = read(document, path);
    const field = fields.get(path) ?? { due: now, isOwed: false, writtenAt: 0, ownAt: 0, refilledAt: 0 };
    const { saw = now, sent = now } = stated.get(path) ?? {};
    const refills = Boolean(options.isRest) && isRefill(path, sent);
    const isSpare = Boolean(options.isRest) && path === EXHAUSTION && !saw && !sent;
    // Foundry leaves out a value that seemed unchanged, and then nothing was wiped out.
    if (!refills && !isSpare && !written.has(path) && (sent === saw || sent !== now)) continue;

    // A rest starts from exhaustion's effect, which follows the stored level a moment later.
    const lagged = options.isRest && path === EXHAUSTION && field.ownAt === field.writtenAt && saw !== field.due;
    const crossed = (isOwn ? field.writtenAt : field.ownAt) > seen || (lagged && field.ownAt > 0);
    let due = now;
    if (options[REPAIR]) due = crossed ? field.due : now;
    else if (stated.has(path) && (crossed || field.isOwed)) {
      // The ledger puts a rest after the ruling that it crossed.
      due = refills ? sent : field.refilledAt > seen ? field.due : merged(path, field.due, { saw, sent });
      if (due > 0 && (isSpare || (field.spareAt ?? 0) > seen)) {
        due -= 1;
        listeners.onLateLift(document);
      }
    }
    if (path === TEMP) unabsorbed = Math.min(0, due);
    if (path === HP) [due, unabsorbed] = [due + unabsorbed, 0];
    const [ownAt, refilledAt] = [isOwn ? place : field.ownAt, refills ? place : field.refilledAt];
    const spareAt = isSpare ? place : undefined;
    const repeatedAt = options[REPAIR] && crossed && !field.isOwed ? Date.now() : undefined;
    const crossedAt = crossed || field.isOwed ? Date.now() : undefined;
    // dnd5e 6 moves the effect by the step from the level that the sender saw, so it misses if the effect has changed since.
    const stepsFrom = path === EXHAUSTION && crossedAt ? options.dnd5e?.originalExhaustion : undefined;
    const isAstray = stepsFrom !== undefined && ![stepsFrom, due].includes(shown(document, path));
    store(path, { due, writtenAt: place, ownAt, refilledAt, spareAt, crossedAt, repeatedAt }, isAstray);
  }

  // Both blows counted on the same temporary hit points.
  if (!unabsorbed) return;
  const hp = fields.get(HP) ?? { due: 0, isOwed: false, writtenAt: 0, ownAt: 0, refilledAt: 0 };
  store(HP, { ...hp, due: (hp.isOwed ? hp.due : read(document, HP)) + unabsorbed });
}

/** @type {(path: string) => boolean} */
function isCounted(path) {
  return [HP, TEMP, TEMP_MAX, EXHAUSTION, FAILURES].includes(path) || COUNTED.test(path);
}

/** @type {(changes: any) => Array<[path: string, value: number]>} */
function numbersIn({ system }) {
  return Object.entries(system ? foundry.utils.flattenObject(system) : {})
    .filter(([path]) => isCounted(path))
    .map(([path, value]) => [path, Number(value) || 0]);
}

/**
 * An owner's macro can put anything in its options, which then bears only on that owner's document.
 * @type {(document: Actor | Item, basis: Basis | undefined) => Map<string, {saw: number, sent: number}>}
 */
function statedFor(document, basis) {
  const stated = new Map();
  for (const number of Array.isArray(basis?.numbers) ? basis.numbers : []) {
    const [id, path, saw, sent] = Array.isArray(number) ? number : [];
    if (id === document.id && isCounted(String(path)) && Number.isFinite(saw) && Number.isFinite(sent))
      stated.set(String(path), { saw, sent });
  }
  return stated;
}

/** @type {(document: Actor | Item, path: string) => number} Hit points count as shown, which may be less than stored. */
function read(document, path) {
  return Number(foundry.utils.getProperty(path === HP ? document.system : document._source.system, path)) || 0;
}

/** @type {(document: Actor | Item, path: string) => number} What a write starts from. */
function shown(document, path) {
  return path === EXHAUSTION ? Number(document.system.attributes?.exhaustion) || 0 : read(document, path);
}

/** @type {(path: string, value: number) => boolean} Whether a rest that writes this restores it in full. */
function isRefill(path, value) {
  return path.endsWith(".spent") ? !value : path !== EXHAUSTION && path !== "quantity";
}

/** @type {(path: string, found: number, write: {saw: number, sent: number}) => number} With both writes in it. */
function merged(path, found, { saw, sent }) {
  // Temporary hit points do not add up.
  if (path === TEMP && found > saw && sent > saw) return Math.max(found, sent);
  return found + sent - saw;
}

/** @type {(document: Actor | Item) => Array<[path: string, field: Field]>} */
function owedOn(document) {
  return [...(fieldsOf.get(document) ?? [])].filter(([, { isOwed }]) => isOwed);
}

/** @type {(document: Actor | Item) => Promise<void> | undefined} */
function repair(document) {
  if (!unrepaired.has(document)) return undefined;
  const repairing = unrepaired.get(document) ?? writeDue(document).catch(console.error);
  unrepaired.set(document, repairing);
  return repairing.then(() => {
    // Nothing landed, as when another module vetoes the write, and trying again would never end.
    if (unrepaired.get(document) !== repairing) return;
    unrepaired.delete(document);
    for (const [, field] of owedOn(document)) field.isOwed = false;
  });
}

/** @param {Actor | Item} document */
async function writeDue(document) {
  const fields = owedOn(document).map(([path, { due }]) => [`system.${path}`, due]);
  if (!fields.length) return;
  await updateDocument(document, Object.fromEntries(fields), { [REPAIR]: true });
  listeners.onRepair(document.actor ?? document);
}

/** @type {(document: Actor | Item, path: string, value: number) => number} */
function bounded(document, path, value) {
  return path === TEMP_MAX ? value : whole(value, 0, limit(document, path));
}

/** @type {(document: Actor | Item, path: string) => number | undefined} */
function limit(document, path) {
  const { system } = document;
  if (path === HP) {
    const raised = fieldsOf.get(document)?.get(TEMP_MAX);
    return system.attributes?.hp?.effectiveMax + (raised?.isOwed ? raised.due - read(document, TEMP_MAX) : 0);
  }
  if (path === EXHAUSTION) return CONFIG.DND5E.conditionTypes?.exhaustion?.levels ?? 6;
  if (path === FAILURES) return 3;
  if (path === TEMP || path === "quantity") return undefined;
  const [first, second] = path.split(".");
  const counter =
    first === "uses" || first === "hd"
      ? system[first]
      : first === "activities"
        ? system.activities?.get(second)?.uses
        : system[first]?.[second];
  return counter?.max ? Math.max(counter.max, read(document, path)) : undefined;
}
