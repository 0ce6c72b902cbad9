/** Writes one ruling into the world. Any step can be repeated by the next holder without doubling anything. */

/** @import { Applied, Deltas, Ruling, Update } from "../types/protocol.js" */

import { isAway, messageOf } from "../core/errors.mjs";
import { MODULE, find, parseFlag } from "../core/ids.mjs";
import { bodyOf, slotKeeper } from "../dnd5e/bodies.mjs";
import { bodyChanges, finishExhaustion, quantityChange, revive, slotChanges, updateActor } from "../dnd5e/deltas.mjs";
import { cutChange, dequeueChange, entryChange, queueAround } from "../offline/queue.mjs";
import { t } from "../views/text.mjs";
import { tableId } from "../world/pairing.mjs";
import { actorFor, stateChange, stateOf } from "../world/state.mjs";
import { writeCard } from "./chat.mjs";
import { reconcileEffects } from "./effects.mjs";
import { LedgerMismatch } from "./mismatch.mjs";

/** @typedef {{guard: () => Promise<void>, notices: import("../core/errors.mjs").Notices}} Writer */

const BOUNDED_KEPT = 8;

/**
 * @param {Ruling} ruling
 * @param {string} cause The id of the request that made it.
 * @param {Writer} writer
 * @returns {Promise<Applied[]>} Wherever the sheet got something other than the ruling's deltas.
 */
export async function applyRuling(ruling, cause, writer) {
  const { guard, notices } = writer;
  const { number } = ruling;
  const shares = (ruling.updates ?? []).map((update) => ({ update, actor: actorFor(update.actor) }));
  const due = shares.filter(({ actor }) => actor && (stateOf(actor)?.applied ?? 0) < number);
  const behind = due.filter(({ actor, update }) => (stateOf(actor)?.applied ?? 0) < update.previous);
  if (behind.length && ruling.kind !== "enrol") throw new LedgerMismatch(behind.map(({ actor }) => actor.name));

  if (ruling.card) await withoutStalling(notices, () => writeCard(ruling, cause, guard));
  for (const { actor, update } of shares) {
    if (!update.deltas?.exhaustion || stateOf(actor)?.applied !== number) continue;
    await guard();
    await finishExhaustion(bodyOf(actor));
  }
  for (const { actor, update } of due) await applyUpdate(actor, update, ruling, writer);

  return shares.flatMap(({ actor, update }) => {
    const deltas = actor ? stateOf(actor)?.bounded?.find(([at]) => at === number)?.[1] : {};
    return update.deltas && deltas ? [{ number, actor: update.actor, deltas }] : [];
  });
}

/**
 * @param {Actor} actor
 * @param {Update} update
 * @param {Ruling} ruling
 * @param {Writer} writer
 */
async function applyUpdate(actor, update, ruling, { guard, notices }) {
  const enchants =
    (await withoutStalling(notices, () => reconcileEffects(actor, update.actor, update.effects ?? [], guard))) ?? true;
  await guard();
  if (update.deltas?.revive) await revive(bodyOf(actor)).then(guard);
  // The last holder's final write may have arrived meanwhile.
  if ((stateOf(actor)?.applied ?? 0) >= ruling.number) return;

  const mark = `${tableId()}/${ruling.number}`;
  const own = ruling.number === ruling.root && ruling.actor === update.actor;
  const around = queueAround(actor, own ? ruling.key : "");
  const deltas = afterRests(update.deltas ?? {}, around.rests);
  const hurt = ruling.kind === "damage" && own && !around.entry?.landed;

  /** @type {Record<string, number>} */
  const items = {};
  for (const [uuid, delta] of Object.entries(deltas.items ?? {})) {
    const item = find(uuid);
    if (item) items[uuid] = await writeOnce(item, mark, quantityChange(item, delta));
  }

  const [body, keeper] = [bodyOf(actor), slotKeeper(actor)];
  const slots = slotChanges(keeper, deltas.slots ?? {});
  /** @type {ReturnType<typeof bodyChanges>} */
  const hurts =
    update.deltas || around.entry?.landed ? bodyChanges(body, deltas, around) : { changes: {}, applied: {} };
  let changes = { ...hurts.changes, ...slots.changes };
  /** @type {Deltas} */
  let applied = { ...hurts.applied, slots: slots.applied, items, revive: update.deltas?.revive };
  if (body !== actor) {
    const moved = keeper === body ? changes : hurts.changes;
    applied = await writeOnce(body, mark, { changes: moved, applied }, hurt);
    changes = keeper === body ? {} : slots.changes;
  }

  const bounded = stateOf(actor)?.bounded ?? [];
  if (update.deltas && differ(applied, update.deltas)) bounded.push([ruling.number, applied]);
  const state = { caster: update.actor, applied: ruling.number, panel: update.panel, enchants };
  const netted = {
    ...(around.entry &&
      (around.entry.early ? dequeueChange(ruling.key) : entryChange(around.entry, { landed: undefined, ruled: true }))),
    ...cutChange(around, hurts.cut),
  };
  const flags = stateChange(actor, { ...state, bounded: bounded.slice(-BOUNDED_KEPT) });
  await updateActor(actor, { ...changes, ...netted, ...flags }, { hurt });
  if (stateOf(actor)?.applied !== ruling.number) {
    throw new Error(t("Foundry or another module refused the update of {name}.", { name: actor.name }));
  }
}

/**
 * A card or effect that Foundry will not take must not hold up the table. The next ruling puts effects right.
 * @template T
 * @param {Writer["notices"]} notices
 * @param {() => Promise<T>} write
 * @returns {Promise<T | undefined>}
 */
async function withoutStalling(notices, write) {
  for (let tries = 1; ; tries++) {
    try {
      return await write();
    } catch (error) {
      if (isAway(error)) throw error;
      if (tries === 1) continue;
      console.error(error);
      return void notices.show(
        "error",
        t("Leywarden could not write a card or an effect: {why}", { why: messageOf(error) }),
      );
    }
  }
}

/**
 * Removes a settled entry from the queue, and takes back whatever of it landed that no ruling has netted out.
 * @param {Actor} actor
 * @param {string} id
 * @param {{keepLanded: boolean}} options
 */
export async function dequeue(actor, id, { keepLanded }) {
  const around = queueAround(actor, id);
  const body = bodyOf(actor);
  const takenBack = around.entry?.landed && !keepLanded ? bodyChanges(body, {}, around) : undefined;
  const changes = takenBack?.changes ?? {};
  if (body !== actor) await writeOnce(body, id, { changes, applied: null });
  await updateActor(actor, {
    ...(body === actor && changes),
    ...cutChange(around, takenBack?.cut),
    ...dequeueChange(id),
  });
}

/**
 * For a document other than the one that carries the ruling's number.
 * @template T
 * @param {Actor | Item} document
 * @param {string} mark
 * @param {{changes: Record<string, unknown>, applied: T}} write
 * @returns {Promise<T>} What was applied, now or by an earlier holder.
 */
async function writeOnce(document, mark, { changes, applied }, hurt = false) {
  const last = parseFlag(document.flags?.[MODULE]?.written);
  if (last?.mark === mark) return last.applied;
  if (!Object.keys(changes).length) return applied;
  const marked = { ...changes, [`flags.${MODULE}.written`]: JSON.stringify({ mark, applied }) };
  await (document.documentName === "Actor" ? updateActor(document, marked, { hurt }) : document.update(marked));
  return applied;
}

/**
 * dnd5e has already restored what a late ruling would take before a rest that followed it.
 * @param {Deltas} deltas
 * @param {string[]} rests
 * @returns {Deltas}
 */
function afterRests(deltas, rests) {
  if (rests.includes("long")) return { exhaustion: deltas.exhaustion, items: deltas.items };
  return rests.length ? { ...deltas, slots: { ...deltas.slots, pact: 0 } } : deltas;
}

/**
 * @param {any} a
 * @param {any} b
 * @returns {boolean}
 */
function differ(a, b) {
  if (typeof a !== "object" && typeof b !== "object") return (a ?? 0) !== (b ?? 0);
  return Object.keys({ ...a, ...b }).some((key) => differ(a?.[key], b?.[key]));
}
