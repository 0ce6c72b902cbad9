/** Settles what was queued while the server or the GM was away, and tells the GMs once. */

/** @import { Ruling, Submit, User } from "../types/protocol.js" */
/** @import { Entry } from "../core/queue.mjs" */
/** @import { Lease } from "./lease.mjs" */

import { gmIds, postedFor } from "../core/cards.mjs";
import { codeOf, isAway, messageOf } from "../core/errors.mjs";
import { MODULE, parseFlag } from "../core/ids.mjs";
import { queueOf } from "../core/queue.mjs";
import { asUser, casterId, owns } from "../core/state.mjs";
import { notifyOnce } from "../ui/notices.mjs";
import { t, words } from "../views/text.mjs";
import { dequeue } from "./apply.mjs";
import { markSpent, plainList } from "./chat.mjs";
import { subjectOf } from "./permits.mjs";
import { submit, untilCurrent } from "./referee.mjs";

/** @typedef {{caster: string, title: import("../types/protocol.js").Words, key?: string, problem?: string}} Settled */

/** Actors that may have a queue. @type {Set<Actor>} */
export const waiting = new Set();
/** Ids of casts that their players gave up on, in case the request is still on its way. @type {Set<string>} */
export const abandoned = new Set();
/** Kept across a lost lease, so that an interrupted run still ends in one summary. @type {Settled[]} */
const unreported = [];

/** By the id of an early entry, whether its browser has had its time. @type {Map<string, boolean>} */
const overdue = new Map();
const EARLY_MS = 4000;

/**
 * @param {Lease} lease
 * @param {() => void} again Asks for another run.
 */
export async function settleQueues(lease, again) {
  for (let next; (next = oldestEntry(again));) {
    const { actor, entry } = next;
    let keepLanded = false;
    try {
      await (entry.report ? sendReport(lease, actor, entry) : settle(lease, actor, entry));
    } catch (error) {
      if (isAway(error)) throw error;
      if (codeOf(error) === "missing-field") {
        // Its queue keeps until the sheet can be read again.
        waiting.delete(actor);
        notifyOnce("error", messageOf(error));
        continue;
      }
      keepLanded = true;
      if (entry.command)
        unreported.push({ caster: actor.name, title: titleOf(entry.command), problem: messageOf(error) });
    }
    await lease.guard();
    await dequeue(actor, entry.id, { keepLanded });
    // Something vetoed the update, and trying again at once would never end.
    if (queueOf(actor).some(({ id, at }) => id === entry.id && at === entry.at)) waiting.delete(actor);
  }
  if (unreported.length) await postSummary(unreported.splice(0));
}

/**
 * @param {Actor} actor
 * @param {Entry} entry
 * @param {() => void} again
 */
function isOverdue(actor, { id }, again) {
  if (overdue.has(id)) return overdue.get(id);
  overdue.set(id, false);
  setTimeout(() => {
    if (!queueOf(actor).some((entry) => entry.id === id)) return void overdue.delete(id);
    overdue.set(id, true);
    waiting.add(actor);
    again();
  }, EARLY_MS);
  return false;
}

/** @param {() => void} again */
function oldestEntry(again) {
  const heads = [];
  for (const actor of waiting) {
    const [entry, behind] =
      actor.token?.parent?.tokens.has(actor.token.id) || game.actors.get(actor.id) === actor ? queueOf(actor) : [];
    if (entry && (!entry.early || behind || isOverdue(actor, entry, again))) heads.push({ actor, entry });
    else waiting.delete(actor);
  }
  return heads.sort((a, b) => a.entry.at - b.entry.at)[0];
}

/**
 * Any owner can write an actor's flags, so an entry never carries a GM's rights.
 * @param {Actor} actor
 * @param {Entry} entry
 * @returns {User}
 */
function authorOf(actor, entry) {
  const user = game.users.get(entry.user);
  return user && owns(user, actor) ? { ...asUser(user), gm: false } : { id: "", name: actor.name, gm: false };
}

/**
 * @param {Lease} lease
 * @param {Actor} holder The actor whose queue it is.
 * @param {Entry} entry
 */
async function settle(lease, holder, entry) {
  const command = /** @type {Submit["command"]} */ (entry.command);
  const actor = subjectOf({ isGM: false }, holder, command, entry.caster);
  const by = authorOf(holder, entry);
  const order = { id: entry.id, by, actor, command, visibility: entry.visibility, time: entry.time, unsettled: true };
  // Always under its own id: the server charges a cast that it had refused or held, and only once.
  const reply = await submit(lease, order);
  if (command.kind === "cast") await markSettled(entry.id);
  if (reply.type !== "ruled" || reply.ruling.actor !== casterId(actor)) return;
  const { ruling } = reply;
  if (command.kind === "cast") await markSpent(ruling.key);
  else await offerButton(lease, ruling, by);
  const listed = unreported.some(({ key }) => key === ruling.key);
  if (!listed) unreported.push({ caster: actor.name, title: ruling.card?.title ?? titleOf(command), key: ruling.key });
}

/**
 * Gives a ruling's spell to its card, when no browser is waiting to cast it.
 * @param {Lease} lease
 * @param {Ruling} ruling
 * @param {User} by
 */
export async function offerButton(lease, { plan, delivery, key, root, actor }, by) {
  if (!plan || (postedFor(key)?.delivery ?? delivery) !== "live") return;
  await untilCurrent(lease, null, () => ({ type: "amend", by, ruling: root, action: "missed", actor }));
}

/**
 * @param {Lease} lease
 * @param {Actor} actor
 * @param {Entry} entry
 */
async function sendReport(lease, actor, entry) {
  const { action, key, claim } = /** @type {NonNullable<Entry["report"]>} */ (entry.report);
  abandoned.add(claim ?? key);
  const posted = postedFor(key);
  const due = action === "missed" ? posted?.delivery === "live" : action === "abort" && posted?.claim === claim;
  if (!posted || !due || posted.actor !== casterId(actor)) return;
  const amend = { id: entry.id, by: authorOf(actor, entry), ruling: posted.root, action, actor: posted.actor };
  await untilCurrent(lease, actor, () => ({ type: "amend", ...amend }));
}

/**
 * Takes the mark off dnd5e's card.
 * @param {string} id
 */
async function markSettled(id) {
  const marked = (/** @type {Message} */ { flags }) =>
    flags?.[MODULE]?.unsettled && parseFlag(flags[MODULE].casting)?.id === id;
  await game.messages.contents.findLast(marked)?.update({ flavor: "", [`flags.${MODULE}.unsettled`]: false });
}

/** @param {Submit["command"]} command */
function titleOf(command) {
  if (command.kind === "cast") return String(command.spell?.name);
  /** @type {Record<string, string>} */
  const titles = { rest: t("Rest"), damage: t("Damage"), heal: t("Healing"), trigger: t("An effect") };
  return titles[command.kind] ?? t("Adjustment");
}

/** @param {Settled[]} settled */
function postSummary(settled) {
  const lines = settled.map(({ caster, title, problem }) => [caster, words(title), problem].filter(Boolean).join(": "));
  return ChatMessage.create({
    content: plainList(t("Settled after the server or the GM was away"), lines),
    speaker: { alias: "Leywarden" },
    whisper: gmIds(),
    flags: { [MODULE]: { summary: JSON.stringify(settled) } },
  });
}
