/** The holder does one thing at a time, and the queues of absent players always go first. */

/** @import { Lease } from "./lease.mjs" */

import { isAway, messageOf } from "../core/errors.mjs";
import { queueOf } from "../core/queue.mjs";
import { actorFor, actorsInPlay } from "../core/state.mjs";
import { Line } from "../core/timing.mjs";
import { originalOf } from "../dnd5e/bodies.mjs";
import { notifyOnce } from "../ui/notices.mjs";
import { link } from "./link.mjs";
import { settleQueues, waiting } from "./settle.mjs";

const RETRY_MS = 2000;
const line = new Line();

/**
 * @template T
 * @param {Lease} lease
 * @param {() => T | Promise<T>} task
 * @returns {Promise<T>}
 */
export function inTurn(lease, task) {
  return line.join(async () => {
    await lease.caughtUp();
    await settleQueues(lease, () => inBackground(() => {}));
    return task();
  });
}

/**
 * Work that nobody waits for. It is dropped unless this browser holds the lease, and retried while it does.
 * @param {(lease: Lease) => unknown} task
 */
export function inBackground(task, lease = link.lease) {
  if (!lease?.open) return;
  inTurn(lease, () => task(lease)).catch((error) => {
    if (isAway(error)) return void (lease.open && setTimeout(() => inBackground(task, lease), RETRY_MS));
    console.warn(error);
    notifyOnce("error", messageOf(error));
  });
}

export function watchQueues() {
  link.on("lease", (/** @type {Lease} */ lease) => {
    // Before any request can get ahead of them.
    line.join(async () => {
      await lease.caughtUp().catch(() => {});
      const casters = [...lease.panels.keys()].map(actorFor);
      for (const actor of [...actorsInPlay(), ...casters]) if (actor) waiting.add(originalOf(actor));
    });
    inBackground(() => {});
  });
  Hooks.on("updateActor", (actor) => {
    if (!link.lease || !queueOf(actor).length || waiting.has(originalOf(actor))) return;
    waiting.add(originalOf(actor));
    inBackground(() => {});
  });
}
