/** Sends commands to the server, each with a sheet that has every earlier ruling on it. */

/** @import { Done, Quoted, Ruled, Sheet, Submit, User } from "../types/protocol.js" */
/** @import { Asking } from "../client/connection.mjs" */
/** @import { Lease } from "./lease.mjs" */

import { codeOf, retryWhileBehind } from "../core/errors.mjs";
import { bodyOf } from "../dnd5e/bodies.mjs";
import { isCaster } from "../dnd5e/casters.mjs";
import { describeTargets, isFighting, nearestTo, observersOf, tokenOf, withHitDice } from "../dnd5e/creatures.mjs";
import { hitPointsBefore } from "../dnd5e/deltas.mjs";
import { readSheet } from "../dnd5e/sheet.mjs";
import { queueAround } from "../offline/queue.mjs";
import { warnOfClasses } from "../player/enrol.mjs";
import { isGoverned } from "../world/governed.mjs";
import { actorFor, asUser, baseOf, casterId, stateOf, worldTime } from "../world/state.mjs";
import { LedgerMismatch } from "./mismatch.mjs";
import { isIntact } from "./restore.mjs";
import { takeOverPoints } from "./taking-over.mjs";

const MOST_LEAVING = 1000;

/**
 * @typedef {object} Order
 * @property {string} [id]
 * @property {User} by
 * @property {Actor} actor
 * @property {Submit["command"]} command
 * @property {Submit["visibility"]} [visibility]
 * @property {string} [scene] The id of the scene that the user was looking at.
 * @property {boolean} [unsettled]
 * @property {number} [time]
 * @property {Submit["form"]} [form]
 */

/**
 * @param {Lease} lease
 * @param {Order} order
 * @returns {Promise<Ruled | Done | Quoted>} Once it has been applied.
 */
export async function submit(lease, order) {
  const joined = await prepare(lease, order);
  return order.command.kind === "join" ? (joined ?? { type: "done", id: order.id ?? "" }) : send(lease, order);
}

/**
 * Has an actor join the table if this is its first command, and restores what its sheet has lost.
 * @param {Lease} lease
 * @param {Order} order
 * @returns {Promise<Ruled | Done | Quoted | undefined>} The ruling by which it joined.
 */
async function prepare(lease, { by, actor, command, time }) {
  await lease.caughtUp();
  const listed = lease.roster.casters.get(casterId(actor));
  // An effect that is reported as deleted would come back only to be ended.
  if (listed && command.kind !== "trigger" && !isIntact(actor, listed)) await lease.restore(listed.actor);
  const onlooker = command.kind === "act" && command.about && !isCaster(actor);
  if (command.kind === "enrol" || onlooker) return undefined;
  const isNew = !listed || (!listed.panel && isGoverned(actor));
  const reply = isNew ? await send(lease, { by, actor, command: { kind: "join" }, time }) : undefined;
  if (isNew && isGoverned(actor)) warnOfClasses(lease.notices, actor);
  await takeOverPoints(lease, actor, (order) => send(lease, { ...order, actor, time }));
  return reply;
}

/**
 * @param {Lease} lease
 * @param {Order} order
 * @returns {Promise<Ruled | Done | Quoted>}
 */
async function send(lease, order) {
  const { id, by, actor, visibility, unsettled, form, time = worldTime() } = order;
  let summary = "";
  const reply = await sendWhenCurrent(lease, actor, () => {
    summary = JSON.stringify(readSheet(actor));
    const sheet = withApplied(lease, actor, JSON.parse(summary));
    const command = withCreatures(order);
    return { type: "submit", id, by, actor: casterId(actor), command, sheet, time, visibility, unsettled, form };
  });
  // A form that was not asked for is the late answer to an earlier try under this id.
  if (reply.type === "quoted") return form ? reply : send(lease, order);
  if (!reply.repeat) lease.lastSent.set(casterId(actor), summary);
  return reply;
}

/**
 * @param {Lease} lease
 * @param {Order} order
 * @returns {Promise<Quoted>}
 */
export async function quote(lease, order) {
  const { by, actor } = order;
  await prepare(lease, order);
  return sendWhenCurrent(lease, actor, () => {
    const command = /** @type {any} */ (withCreatures(order));
    const sheet = withApplied(lease, actor, readSheet(actor));
    return { type: "quote", by, actor: casterId(actor), command, sheet, time: worldTime() };
  });
}

/**
 * Takes the casters whose actors no longer exist off the roster.
 * @param {Lease} lease
 */
export async function reportDeleted(lease) {
  await lease.caughtUp();
  // A token that has been linked since answers with its sidebar actor.
  const exists = (/** @type {string} */ caster) => actorFor(caster) && casterId(actorFor(caster)) === caster;
  const gone = [...lease.roster.casters.keys()].filter((caster) => !exists(caster));
  while (gone.length) {
    const command = /** @type {const} */ ({ kind: "leave", actors: gone.splice(0, MOST_LEAVING) });
    await sendWhenCurrent(lease, null, () => ({ type: "submit", by: asUser(game.user), actor: "", command }));
  }
}

/**
 * Sends a request once every earlier ruling is on the sheets, and again if one slipped in between.
 * @param {Lease} lease
 * @param {Actor | null} actor
 * @param {() => Asking} build Called afresh for each try.
 */
export async function sendWhenCurrent(lease, actor, build) {
  const attempt = async () => {
    await lease.caughtUp();
    const request = build();
    const reply = await lease.request(request);
    if (request.type === "submit" && request.command.kind === "clock") lease.roster.time = request.time ?? worldTime();
    return reply;
  };
  const reply = await retryWhileBehind(attempt, { tries: 10, pauseMs: 50 }).catch((error) => {
    if (codeOf(error) !== "stale") throw error;
    lease.mismatch(actor ? [actor.name] : []);
    throw new LedgerMismatch([]);
  });
  if (reply.type !== "ruled") return reply;
  const { kind, plan, casters_plan, unsettled, amendment } = reply.ruling;
  const spellWaits = kind === "cast" && (plan || casters_plan) && !(unsettled || amendment || reply.repeat);
  await (spellWaits ? lease.readyToCast(reply.ruling) : lease.caughtUp());
  return reply;
}

/**
 * The server gets hit points without the damage that landed offline, because it has yet to rule on that damage.
 * @param {Lease} lease
 * @param {Actor} actor
 * @param {Sheet} sheet
 * @returns {Sheet}
 */
function withApplied(lease, actor, sheet) {
  const { landed } = queueAround(actor, "");
  const applied = lease.roster.casters.get(casterId(actor))?.previous ?? 0;
  return { ...sheet, ...hitPointsBefore(bodyOf(actor), landed), base: baseOf(actor)?.uuid, applied };
}

/**
 * @param {Order} order
 * @returns {Submit["command"]}
 */
function withCreatures({ actor, command, scene, unsettled }) {
  if (command.kind === "act")
    return { ...command, targets: withHitDice(command.targets ?? []), in_combat: isFighting(actor) };
  if (command.kind !== "cast" && command.kind !== "trigger") return command;
  const from = tokenOf(actor, game.scenes.get(scene) ?? game.scenes.active);
  const targets = describeTargets(command.targets ?? [], from);
  if (command.kind === "trigger") return { ...command, targets };
  // Who watched a cast that was made offline is no longer known when it is settled.
  const watch = (!unsettled && stateOf(actor)?.panel?.watch) || [];
  const nearest = watch.includes("nearest") && nearestTo(from, targets);
  const in_combat = unsettled ? command.in_combat : isFighting(actor);
  return {
    ...command,
    targets,
    in_combat,
    observers: watch.includes("observers") ? observersOf(from) : [],
    ...nearest,
  };
}
