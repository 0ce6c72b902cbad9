/** Sends commands to the server, each with a sheet that has every earlier ruling on it. */

/** @import { Done, Ruled, Sheet, Submit, User } from "../types/protocol.js" */
/** @import { Asking } from "../client/connection.mjs" */
/** @import { Lease } from "./lease.mjs" */

import { codeOf } from "../core/errors.mjs";
import { pause } from "../core/timing.mjs";
import { bodyOf } from "../dnd5e/bodies.mjs";
import { describeTargets, observersOf, tokenOf } from "../dnd5e/creatures.mjs";
import { hitPointsBefore } from "../dnd5e/deltas.mjs";
import { readSheet } from "../dnd5e/sheet.mjs";
import { queueAround } from "../offline/queue.mjs";
import { casterId, stateOf, worldTime } from "../world/state.mjs";
import { LedgerMismatch } from "./mismatch.mjs";

const BEHIND = { tries: 10, pauseMs: 50 };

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
    return {
      type: "submit",
      id,
      by,
      actor: casterId(actor),
      command: withCreatures(order),
      sheet,
      time,
      visibility,
      unsettled,
    };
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
    return {
      type: "quote",
      by,
      actor: casterId(actor),
      command,
      sheet: withApplied(actor, readSheet(actor)),
      time: worldTime(),
    };
  });
}

/**
 * Sends a request once every earlier ruling is on the sheets, and again if one slipped in between.
 * @param {Lease} lease
 * @param {Actor | null} actor
 * @param {() => Asking} build Called afresh for each try.
 */
export async function sendWhenCurrent(lease, actor, build) {
  for (let tries = 1; ; tries++) {
    await lease.caughtUp();
    try {
      const reply = await lease.request(build());
      if (reply.type === "ruled") await lease.caughtUp();
      return reply;
    } catch (error) {
      if (codeOf(error) === "stale") {
        lease.mismatch(actor ? [actor.name] : []);
        throw new LedgerMismatch([]);
      }
      if (codeOf(error) !== "behind" || tries === BEHIND.tries) throw error;
      await pause(BEHIND.pauseMs);
    }
  }
}

/**
 * Damage that landed unruled is taken back out, so that it is ruled on as if it were yet to land.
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
  return { ...command, targets, observers: watched ? observersOf(from) : [] };
}
