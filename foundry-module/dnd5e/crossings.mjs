/**
 * Foundry stores whole values, so of two writes that cross, the later wipes out the earlier. The browser that sent the
 * later one knows it, having seen the other land while its own was on the way. If either was Leywarden's, it adds
 * back what it wiped out. An edit made after a ruling has arrived crosses nothing, whatever value it sets.
 */

import { MODULE } from "../core/ids.mjs";
import { pause, until } from "../core/timing.mjs";
import { OWN_WRITE, updateDocument } from "./deltas.mjs";
import { whole } from "./fields.mjs";

/**
 * @typedef {object} Field One number in a write that is on its way.
 * @property {number} saw Its value when the write was sent.
 * @property {number} sent
 * @property {number} found Its value after the writes that have landed since.
 * @property {boolean} [crossed] One of those, or this write, is Leywarden's.
 * @property {boolean} [refilled] One of those is a rest that restored it.
 */
/** @typedef {{id: string, fields: Map<string, Field>}} Sending */

const [HP, TEMP, TEMP_MAX] = ["value", "temp", "tempmax"].map((name) => `attributes.hp.${name}`);
const [EXHAUSTION, FAILURES] = ["attributes.exhaustion", "attributes.death.failure"];
/** With those, every number under `system` that a ruling writes. */
const COUNTED = /^(quantity|(spells|resources)\.\w+\.(value|spent)|(activities\.\w+\.)?uses\.spent)$/;
/** Update options, which Foundry passes on to every browser. */
const [WRITE_ID, REFILLS] = [`${MODULE}Write`, `${MODULE}Refills`];
/** A write that is vetoed or changes nothing never lands, so only the latest are remembered. */
const KEPT = 20;

/** @param {(actor: Actor) => void} onRepair */
export function repairCrossedWrites(onRepair) {
  /** @type {WeakMap<object, Sending[]>} */
  const onTheirWay = new WeakMap();

  /** @type {(document: Actor | Item, changes: any, options: any) => void} */
  function sending(document, changes, options) {
    const numbers = numbersIn(changes);
    if (!numbers.length || document.pack) return;
    /** @type {Sending} */
    const write = { id: (options[WRITE_ID] ??= foundry.utils.randomID()), fields: new Map() };
    for (const [path, sent] of numbers) {
      const saw = read(document, path);
      write.fields.set(path, { saw, sent, found: saw });
      if (options.isRest && isRefill(path, sent)) (options[REFILLS] ??= []).push(`${document.id} ${path}`);
    }
    onTheirWay.set(document, [...(onTheirWay.get(document) ?? []), write].slice(-KEPT));
  }

  /** @type {(document: Actor | Item, changes: any, options: any) => void} */
  function landed(document, changes, options) {
    const writes = onTheirWay.get(document);
    if (!writes?.length) return;
    const own = writes.find(({ id }) => id === options[WRITE_ID]);
    const others = writes.filter((write) => write !== own);
    const written = new Set(numbersIn(changes).map(([path]) => path));
    const refills = (/** @type {string} */ path) => Boolean(options[REFILLS]?.includes?.(`${document.id} ${path}`));
    onTheirWay.set(document, others);
    for (const [path, field] of others.flatMap(({ fields }) => [...fields])) {
      field.found = read(document, path);
      field.crossed ||= written.has(path) && Boolean(options[OWN_WRITE]);
      field.refilled ||= refills(path);
    }

    /** @type {Map<string, number>} */
    const owed = new Map();
    for (const [path, field] of own?.fields ?? []) {
      if (!field.crossed && !options[OWN_WRITE]) continue;
      const now = read(document, path);
      // Foundry leaves out a value that seemed unchanged, and then nothing was wiped out.
      const overwrote = written.has(path) || now === field.sent;
      const due = refills(path) ? field.sent : overwrote ? merged(path, field, now) : now;
      if (due !== now) owed.set(path, due - now);
    }
    if (owed.size) repair(document, owed).then(() => onRepair(document.actor ?? document), console.error);
  }

  for (const type of ["Actor", "Item"]) {
    Hooks.on(`preUpdate${type}`, sending);
    Hooks.on(`update${type}`, landed);
  }
}

/** @type {(changes: any) => Array<[path: string, value: number]>} */
function numbersIn({ system }) {
  return Object.entries(system ? foundry.utils.flattenObject(system) : {})
    .filter(([path]) => [HP, TEMP, TEMP_MAX, EXHAUSTION, FAILURES].includes(path) || COUNTED.test(path))
    .map(([path, value]) => [path, Number(value) || 0]);
}

/** @type {(document: Actor | Item, path: string) => number} Hit points count as shown, which may be less than stored. */
function read(document, path) {
  return Number(foundry.utils.getProperty(path === HP ? document.system : document._source.system, path)) || 0;
}

/** @type {(path: string, value: number) => boolean} Whether a rest that writes this restores it in full. */
function isRefill(path, value) {
  return path.endsWith(".spent") ? !value : path !== EXHAUSTION && path !== "quantity";
}

/** @type {(path: string, field: Field, now: number) => number} The value with both writes in it, before its bounds. */
function merged(path, { saw, found, refilled }, now) {
  // The ledger puts a rest after the ruling that it crossed.
  if (refilled) return found;
  // Temporary hit points do not add up.
  if (path === TEMP && found > saw && now > saw) return Math.max(found, now);
  return now + found - saw;
}

/**
 * It is a write of Leywarden's too, so it is repaired in turn if it crosses another.
 * @param {Actor | Item} document
 * @param {Map<string, number>} owed
 */
async function repair(document, owed) {
  // dnd5e first writes the effects, such as Bloodied, that go with the values that just landed.
  await pause(0);
  if (owed.has(EXHAUSTION))
    await until(() => document.system.attributes.exhaustion === read(document, EXHAUSTION), 1000);
  // Both blows counted on the same temporary hit points.
  const unabsorbed = owed.has(TEMP) ? Math.min(0, read(document, TEMP) + Number(owed.get(TEMP))) : 0;
  if (unabsorbed) owed.set(HP, (owed.get(HP) ?? 0) + unabsorbed);
  const fields = [...owed].map(([path, by]) => {
    const value = read(document, path) + by;
    return [`system.${path}`, path === TEMP_MAX ? value : whole(value, 0, limit(document, path, owed))];
  });
  await updateDocument(document, Object.fromEntries(fields));
}

/** @type {(document: Actor | Item, path: string, owed: Map<string, number>) => number | undefined} */
function limit(document, path, owed) {
  if (path === HP) return document.system.attributes.hp.effectiveMax + (owed.get(TEMP_MAX) ?? 0);
  if (path === EXHAUSTION) return CONFIG.DND5E.conditionTypes?.exhaustion?.levels ?? 6;
  if (path === FAILURES) return 3;
  if (path === TEMP || path === "quantity") return undefined;
  const [first, second] = path.split(".");
  const { system } = document;
  const counter =
    first === "uses"
      ? system.uses
      : first === "activities"
        ? system.activities.get(second)?.uses
        : system[first][second];
  return counter?.max ? Math.max(counter.max, read(document, path)) : undefined;
}
