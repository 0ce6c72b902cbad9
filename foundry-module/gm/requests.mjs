/** Sends commands to the server, each with a sheet that has every earlier ruling on it. */

/** @import { Done, Ruled, Sheet, Submit, User } from "../types/protocol.js" */
/** @import { Asking } from "../client/connection.mjs" */
/** @import { Lease } from "./lease.mjs" */

import { codeOf, retryWhileBehind } from "../core/errors.mjs";
import { bodyOf } from "../dnd5e/bodies.mjs";
import { describeTargets, isFighting, observersOf, tokenOf } from "../dnd5e/creatures.mjs";
import { hitPointsBefore } from "../dnd5e/deltas.mjs";
import { readSheet } from "../dnd5e/sheet.mjs";
import { queueAround } from "../offline/queue.mjs";
import { casterId, stateOf, worldTime } from "../world/state.mjs";
import { LedgerMismatch } from "./mismatch.mjs";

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
 */

/**
 * @param {Lease} lease
 * @param {Order} order
 * @returns {Promise<Ruled | Done>} Once it has been applied.
 */
export async function submit(lease, order) {
  const { id, by, actor, visibility, unsettled, time = worldTime() } = order;
  let summary = "";
  const reply = await sendWhenCurrent(lease, actor, () => {
    summary = JSON.stringify(readSheet(actor));
    const sheet = withApplied(actor, JSON.parse(summary));
    const command = withCreatures(order);
    return { type: "submit", id, by, actor: casterId(actor), command, sheet, time, visibility, unsettled };
  });
  if (!reply.repeat) lease.lastSent.set(casterId(actor), summary);
  return reply;
}

/**
 * @param {Lease} lease
 * @param {Order} order
 * @returns {Promise<import("../types/protocol.js").Quoted>}
 */
export function quote(lease, order) {
  const { by, actor } = order;
  return sendWhenCurrent(lease, actor, () => {
    const command = /** @type {any} */ (withCreatures(order));
    const sheet = withApplied(actor, readSheet(actor));
    return { type: "quote", by, actor: casterId(actor), command, sheet, time: worldTime() };
  });
}

/**
 * Sends a request once every earlier ruling is on the sheets, and again if one slipped in between.
 * @param {Lease} lease
 * @param {Actor | null} actor
 * @param {() => Asking} build Called afresh for each try.
 */
export async function sendWhenCurrent(lease, actor, build) {
  const send = async () => {
    await lease.caughtUp();
    return lease.request(build());
  };
  const reply = await retryWhileBehind(send, { tries: 10, pauseMs: 50 }).catch((error) => {
    if (codeOf(error) !== "stale") throw error;
    lease.mismatch(actor ? [actor.name] : []);
    throw new LedgerMismatch([]);
  });
  if (reply.type === "ruled") await lease.caughtUp();
  return reply;
}

/**
 * The server gets hit points without the damage that landed offline, because it has yet to rule on that damage.
 * @param {Actor} actor
 * @param {Sheet} sheet
 * @returns {Sheet}
 */
function withApplied(actor, sheet) {
  const { landed } = queueAround(actor, "");
  return { ...sheet, ...hitPointsBefore(bodyOf(actor), landed), applied: stateOf(actor)?.applied ?? 0 };
}

/**
 * @param {Order} order
 * @returns {Submit["command"]}
 */
function withCreatures({ actor, command, scene, unsettled }) {
  if (command.kind !== "cast" && command.kind !== "trigger") return command;
  const from = tokenOf(actor, game.scenes.get(scene) ?? game.scenes.active);
  const targets = describeTargets(command.targets ?? [], from);
  if (command.kind === "trigger") return { ...command, targets };
  // Who watched a cast that was made offline is no longer known when it is settled.
  const watched = stateOf(actor)?.panel?.watch?.includes("observers") && !unsettled;
  const in_combat = unsettled ? command.in_combat : isFighting(actor);
  return { ...command, targets, in_combat, observers: watched ? observersOf(from) : [] };
}
