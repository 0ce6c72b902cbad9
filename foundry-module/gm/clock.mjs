/** Reports turns and world time, including the turns that passed while nobody could rule. */

/** @import { Imports } from "../offline/imports.mjs" */
/** @import { Entry } from "../offline/queue.mjs" */
/** @import { Clock, Panel } from "../types/protocol.js" */
/** @import { Lease } from "./lease.mjs" */
/** @import { GmSession } from "./session.mjs" */
/** @import { Turn } from "./turns.mjs" */

import { newId } from "../client/connection.mjs";
import { isAway } from "../core/errors.mjs";
import { derivedId } from "../core/ids.mjs";
import { asUser, worldTime } from "../world/state.mjs";
import { sendWhenCurrent } from "./requests.mjs";
import { forgetRestTime, restedBetween } from "./rest-time.mjs";
import { hadBegun, isAfter, missedTurns, noteTurn, startCountingTurns, turnBetween } from "./turns.mjs";
import { sync } from "./watch.mjs";

const SAME_UPDATE_MS = 2000;

/**
 * @param {GmSession} session
 * @param {Imports} imports
 */
export function watchClock(session, imports) {
  /** The world time of the last change that this browser saw. @type {number | undefined} */
  let lastTick;
  /** @type {(work: (lease: Lease) => Promise<unknown>) => void} */
  function tick(work) {
    const before = lastTick;
    lastTick = worldTime();
    session.inBackground(async (lease) => {
      if (before !== undefined) await sendSheets(lease, imports, before);
      await work(lease);
    });
  }

  const timeOfNewRound = watchRoundSteps();
  Hooks.on("combatTurnChange", (combat, prior, current) => {
    const forward = current.round && (!prior?.round || isAfter(current, prior));
    const time = forward && prior?.round && current.round > prior.round ? timeOfNewRound() : worldTime();
    const turn = turnBetween(combat, prior, current, time);
    if (forward) tick((lease) => sendTurn(lease, turn));
    else session.inBackground(() => noteTurn(turn));
  });
  const timePassed = (seconds = 0) => {
    const [clock, time, id] = [{ combat: isCombatRunning(), set_back: setBack(seconds) }, worldTime(), newId()];
    tick((lease) => sendClock(lease, clock, time, id));
  };
  Hooks.on("updateWorldTime", (_time, delta) => timePassed(delta));
  Hooks.on("deleteCombat", () => timePassed());
  session.on("lease", () => {
    session.settler.passTime = replayer(imports);
    session.inBackground(startCountingTurns);
    // The time that it last saw has not reached the server.
    lastTick = undefined;
    timePassed();
  });
}

/**
 * @param {Imports} imports
 * @returns {(lease: Lease, entry?: Entry) => Promise<void>} Reports what the server missed before this queued entry was
 *   made, or else all the rest.
 */
function replayer(imports) {
  const [turns, now] = [missedTurns(), worldTime()];
  /** The world time that the server last heard of. @type {number | undefined} */
  let last;
  let [isRewound, isOver] = [false, false];
  /** The time of the last entry that got a clock. */
  let replayed = -Infinity;
  const id = newId();
  return async (lease, entry) => {
    last ??= lease.roster.time;
    if (!isRewound && !(entry && entry.time >= last)) {
      const set_back = setBack(now - last);
      if (set_back) await sendClock(lease, { combat: isCombatRunning(), set_back }, now, id);
      isRewound = true;
    }
    for (let turn; (turn = turns.find((each) => !entry || hadBegun(each, entry)));) {
      await sendSheets(lease, imports, turn.time - CONFIG.time.roundTime);
      await sendTurn(lease, turn);
      turns.splice(turns.indexOf(turn), 1);
    }
    isOver ||= !entry;
    const { roster } = lease;
    if (!entry || isOver || !Number.isSafeInteger(entry.time) || !roster.panels.some(hasTimers)) return;
    // What came back in the hours before a cast must be there to pay for it.
    const [heard, time] = [roster.time, Math.min(entry.time, now)];
    if (time <= Math.max(heard, replayed)) return;
    await sendClock(lease, { combat: Object.keys(entry.turns ?? {}).length > 0 }, time, newId());
    // Any owner can write an entry's time, so it must not hold back the times of the others.
    [roster.time, replayed] = [heard, time];
  };
}

/** @type {(lease: Lease, turn: Turn) => Promise<void>} */
async function sendTurn(lease, turn) {
  const { combat, round, combatantId, ended, started, time } = turn;
  // The id is derived from the turn, so that stepping back and forward again does not begin it twice.
  const id = derivedId("turn", combat, String(round), combatantId);
  const reply = await sendClock(lease, { ended, started, combat: true }, time, id);
  // What ends now may be another turn than the first time, or have new effects.
  if (reply?.repeat && ended) await sendClock(lease, { ended, combat: true }, time, newId());
  await noteTurn(turn);
}

/** @type {(lease: Lease, clock: Omit<Clock, "kind">, time: number, id: string) => Promise<{repeat?: boolean} | void>} */
async function sendClock(lease, clock, time, id) {
  if (!lease.roster.panels.length) return forgetRestTime(time);
  const rested = restedBetween(lease.roster.time, time);
  const command = /** @type {const} */ ({ kind: "clock", ...clock, ...(rested && { rested }) });
  const message = { id, by: asUser(game.user), actor: "", time, command };
  const reply = await sendWhenCurrent(lease, null, () => ({ type: "submit", ...message }));
  await forgetRestTime(time);
  return reply;
}

/** @type {(panel: Panel | null | undefined) => boolean} Whether time can act on its caster with nothing to show for it. */
const hasTimers = (panel) => Boolean(panel?.watch?.includes("clock"));

/**
 * A clock carries no sheets, so damage taken just before it must reach the server first.
 * @param {Lease} lease
 * @param {Imports} imports
 * @param {number} time The old one. With the new, effects would end before the clock has charged their upkeep.
 */
async function sendSheets(lease, imports, time) {
  for (const [caster, { panel }] of lease.roster.casters) {
    if (!panel?.entries?.length && !hasTimers(panel)) continue;
    // One unreadable sheet must not stop the table's clock, and its own sync reports it.
    await sync(lease, caster, imports, time).catch((error) => (isAway(error) ? Promise.reject(error) : undefined));
  }
}

function isCombatRunning() {
  return game.combats.some((/** @type {any} */ combat) => combat.started);
}

/** @type {(seconds: number) => number} A round that is stepped back will be played again, so it does not count. */
function setBack(seconds) {
  return isCombatRunning() && seconds === -CONFIG.time.roundTime ? 0 : Math.max(0, Math.round(-seconds));
}

/**
 * A new round also moves the clock, and Foundry may announce either first. Its first turn is always reported at the
 * time before that step, or two rounds could begin at one time and count as one.
 * @returns {() => number} Call it once for each new round.
 */
function watchRoundSteps() {
  let [stepDue, steppedAt] = [false, -Infinity];
  Hooks.on("updateWorldTime", (_time, delta) => {
    if (!stepDue && delta === CONFIG.time.roundTime) steppedAt = Date.now();
    stepDue = false;
  });
  return () => {
    stepDue = Date.now() - steppedAt > SAME_UPDATE_MS;
    steppedAt = -Infinity;
    return worldTime() - (stepDue ? 0 : CONFIG.time.roundTime);
  };
}
