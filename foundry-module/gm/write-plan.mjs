/** Plans the writes that a ruling needs on one caster. It reads the world and changes nothing. */

/** @import { Change, Landed } from "../dnd5e/deltas.mjs" */
/** @import { Deltas, Ruling, Update } from "../types/protocol.js" */

import { MODULE, parseFlag } from "../core/ids.mjs";
import { bodyOf } from "../dnd5e/bodies.mjs";
import { CHANGES, afterRests, hitPointChange } from "../dnd5e/deltas.mjs";
import { whole } from "../dnd5e/fields.mjs";
import { cutChange, dequeueChange, entryChange, queueAround } from "../offline/queue.mjs";
import { tableId } from "../world/pairing.mjs";
import { boundedOf, stateChange, stateOf } from "../world/state.mjs";

/**
 * @typedef {Pick<Change, "document" | "fields" | "step"> & {id: string}} Write `id` names it within its plan.
 */

const BOUNDED_KEPT = 8;

/**
 * @param {Actor} actor
 * @param {Update} update
 * @param {{ruling: Ruling, enchants: boolean}} context
 * @returns {Write[]} In order. The last stores the ruling's number on the actor, after which the plan is empty.
 */
export function planRuling(actor, update, { ruling, enchants }) {
  if (stateOf(actor)?.applied === ruling.number) return [];
  const bounded = boundedOf(actor).filter(([number]) => number < ruling.number);
  const own = ruling.number === ruling.root && ruling.actor === update.actor;
  const { entry, rests, spare, ...unruled } = queueAround(actor, own ? ruling.key : "");
  const deltas = afterRests(actor, update.deltas ?? {}, rests, spare.length);
  const lifts = spare.slice(0, (update.deltas?.exhaustion ?? 0) - (deltas.exhaustion ?? 0));
  const kinds = update.deltas || entry?.landed ? Object.entries(CHANGES) : [];
  const mark = `${tableId()}/${ruling.number}`;
  const receiptOf = (/** @type {Actor | Item} */ document) => receiptOn(document, actor, mark)?.applied;
  const changes = kinds.flatMap(([kind, change]) =>
    change(actor, deltas, unruled, { key: ruling.key, number: ruling.number, receiptOf }).map((each) => ({
      ...each,
      kind,
    })),
  );
  const steps = changes.flatMap(({ kind, document, step }) =>
    step ? { id: `${kind} ${document.uuid}`, document, step } : [],
  );
  const { others, fields, applied, cut } = byDocument(actor, changes, mark);

  if (update.deltas && differ(applied, update.deltas)) bounded.push([ruling.number, applied]);
  const state = { caster: update.actor, applied: ruling.number, panel: update.panel, enchants };
  const flags = {
    ...(entry && (entry.early ? dequeueChange(entry.id) : entryChange(entry, { landed: undefined, ruled: true }))),
    ...Object.assign({}, ...lifts.map((rest) => entryChange(rest, { spare: false }))),
    ...cutChange(unruled, cut),
    ...stateChange(actor, { ...state, bounded: bounded.slice(-BOUNDED_KEPT) }),
  };
  const final = { id: actor.uuid, document: actor, fields: { ...fields, ...flags } };
  return [...steps, ...others, final];
}

/**
 * Removes an entry from the offline queue, and takes back what it did to the sheet unless a ruling already has.
 * @type {(actor: Actor, id: string, options: {keepLanded: boolean}) => Write[]}
 */
export function planDequeue(actor, id, { keepLanded }) {
  const around = queueAround(actor, id);
  const changes = around.entry?.landed && !keepLanded ? [hitPointChange(bodyOf(actor), {}, around)] : [];
  const { others, fields, cut } = byDocument(actor, changes, id);
  return [
    ...others,
    { id: actor.uuid, document: actor, fields: { ...fields, ...cutChange(around, cut), ...dequeueChange(id) } },
  ];
}

/**
 * Joins the changes into one write for each document. An item or a polymorphed shape gets a receipt in the same
 * write, so that a browser which takes over halfway leaves it out and still knows what it got.
 * @param {Actor} actor Its own share is returned as `fields`.
 * @param {Change[]} changes
 * @param {string} name What the receipts are for.
 * @returns {{others: Write[], fields: object, applied: Deltas, cut?: Landed}}
 */
function byDocument(actor, changes, name) {
  /** @type {ReturnType<typeof byDocument>} */
  const plan = { others: [], fields: {}, applied: {} };
  for (const document of new Set(changes.map((change) => change.document))) {
    const own = changes.filter((change) => change.document === document);
    const fields = Object.assign({}, ...own.map((change) => change.fields));
    const stored = receiptOn(document, actor, name);
    const fresh = {
      mark: name,
      applied: own.map(({ applied }) => applied).reduce(joined),
      cut: own.find(({ cut }) => cut)?.cut,
    };
    const { applied, cut } = stored ?? fresh;
    // Version 0.1.0 stored only a number on an item.
    const got = typeof applied === "number" ? { items: { [document.uuid]: applied } } : applied;
    plan.applied = joined(plan.applied, got);
    plan.cut ??= cut;
    if (document === actor) plan.fields = fields;
    else if (!stored && Object.keys(fields).length) {
      plan.others.push({
        id: document.uuid,
        document,
        fields: { ...fields, [`flags.${MODULE}.written`]: JSON.stringify(fresh) },
      });
    }
  }
  return plan;
}

/** @type {(document: Actor | Item, actor: Actor, mark: string) => {applied: Deltas, cut?: Landed} | undefined} */
function receiptOn(document, actor, mark) {
  const receipt = document !== actor && parseFlag(document.flags?.[MODULE]?.written);
  return receipt?.mark === mark ? receipt : undefined;
}

/**
 * What a ruling really did is read back from flags, so it is held to the kinds and the items that the ruling named.
 * @type {(reported: any, sent: Deltas) => Deltas}
 */
export function withinDeltas(reported, sent) {
  /** @type {(got: any, asked: any) => any} */
  const fit = (got, asked) => {
    if (typeof asked === "boolean") return got === true;
    if (typeof asked === "number") return whole(got, -1_000_000);
    const keys = Object.keys(asked).filter((key) => got?.[key] !== undefined);
    return Object.fromEntries(keys.map((key) => [key, fit(got[key], asked[key])]));
  };
  // A lower maximum takes hit points with it.
  return fit(reported, { hp: 0, ...sent });
}

/** @type {(a: any, b: any) => Deltas} */
function joined(a, b) {
  /** @type {(old: any, by: any) => unknown} */
  const added = (old, by) => (typeof by === "object" ? { ...old, ...by } : typeof old === "number" ? old + by : by);
  const both = Object.entries(b ?? {}).map(([key, by]) => [key, added(a[key], by)]);
  return { ...a, ...Object.fromEntries(both) };
}

/** @type {(a: any, b: any) => boolean} A delta that is left out counts as 0. */
function differ(a, b) {
  if (typeof a !== "object" && typeof b !== "object") return (a ?? 0) !== (b ?? 0);
  return Object.keys({ ...a, ...b }).some((key) => differ(a?.[key], b?.[key]));
}
