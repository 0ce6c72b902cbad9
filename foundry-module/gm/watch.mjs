/** What the GM's browser reports by itself: changed sheets, turns, world time and dropped tokens. */

/** @import { Caster, Clock } from "../types/protocol.js" */
/** @import { Lease } from "./lease.mjs" */
/** @import { GmSession } from "./session.mjs" */

import { newId } from "../client/connection.mjs";
import { isAway } from "../core/errors.mjs";
import { MODULE, derivedId, find, parseFlag } from "../core/ids.mjs";
import { debounceEach } from "../core/timing.mjs";
import { isTransformed } from "../dnd5e/bodies.mjs";
import { isCaster, readSheet } from "../dnd5e/sheet.mjs";
import { tableId } from "../world/pairing.mjs";
import { actorFor, asUser, casterId, panelOf, stateChange, stateOf, worldTime } from "../world/state.mjs";
import { sendWhenCurrent, submit } from "./requests.mjs";

const SYNC_MS = 150;
const SAME_UPDATE_MS = 2000;
const DROPPED = `flags.${MODULE}.dropped`;

/** @param {GmSession} session */
export function watchSheets(session) {
  const syncSoon = debounceEach(
    (/** @type {string} */ caster) => session.inBackground((lease) => sync(lease, caster)),
    SYNC_MS,
  );
  const changed = (/** @type {any} */ document) => {
    let actor = document;
    while (actor && actor.documentName !== "Actor") actor = actor.parent;
    if (session.lease && panelOf(actor)) syncSoon(casterId(actor));
  };
  for (const event of ["create", "update", "delete"]) {
    for (const type of ["Actor", "Item", "ActiveEffect"]) Hooks.on(event + type, changed);
  }
  Hooks.on("updateToken", (token, changes) => "name" in changes && changed(token.actor));

  /** @type {(lease: Lease, casters: string[]) => void} Each takes its own turn, so a cast never waits for the party. */
  const syncEach = (lease, [caster, ...others]) => {
    if (caster) session.inBackground(() => sync(lease, caster).finally(() => syncEach(lease, others)), lease);
  };
  session.on("lease", () => session.inBackground((lease) => syncEach(lease, [...lease.panels.keys()])));
}

/**
 * @param {Lease} lease
 * @param {string} caster
 * @param {number} [time]
 */
async function sync(lease, caster, time) {
  const actor = actorFor(caster);
  if (!panelOf(actor) || JSON.stringify(readSheet(actor)) === lease.lastSent.get(caster)) return;
  await submit(lease, { by: asUser(game.user), actor, command: { kind: "sync" }, time });
}

/** @param {GmSession} session */
export function watchClock(session) {
  /** The world time of this browser's last clock. @type {number | undefined} */
  let lastTick;
  /** @param {Omit<Clock, "kind">} clock */
  function tick(clock, id = newId(), time = worldTime()) {
    const message = { id, by: asUser(game.user), actor: "", time };
    // Sheets are sent with the old time. With the new one, effects would end before the clock has charged their upkeep.
    const before = lastTick;
    lastTick = worldTime();
    session.inBackground(async (lease) => {
      if (![...lease.panels.values()].some(Boolean)) return;
      // A clock carries no sheets, so damage taken just before it must reach the server first.
      for (const [caster, panel] of before === undefined ? [] : lease.panels)
        if (panel?.entries?.length) await sync(lease, caster, before).catch(rethrowIfAway);
      await sendWhenCurrent(lease, null, () => ({ type: "submit", ...message, command: { kind: "clock", ...clock } }));
    });
  }

  const timeOfNewRound = watchRoundSteps();
  Hooks.on("combatTurnChange", (combat, prior, current) => {
    const casterAt = (/** @type {any} */ turn) => {
      const actor = combat.combatants.get(turn?.combatantId)?.actor;
      return actor ? casterId(actor) : "";
    };
    const forward = !prior?.round || (current.round - prior.round || current.turn - prior.turn) > 0;
    if (!forward || !current.round) return;
    // The id is derived from the turn, so that stepping back and forward again does not make it tick twice.
    const id = derivedId("turn", combat.id, current.round, current.combatantId);
    const time = prior?.round && current.round > prior.round ? timeOfNewRound() : worldTime();
    tick({ ended: prior?.round ? casterAt(prior) : "", started: casterAt(current), combat: true }, id, time);
  });
  const timePassed = () => tick({ combat: game.combats.some((/** @type {any} */ combat) => combat.started) });
  Hooks.on("updateWorldTime", timePassed);
  Hooks.on("deleteCombat", timePassed);
  session.on("lease", timePassed);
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

/** @param {unknown} error One unreadable sheet must not stop the table's clock, and its own sync reports it. */
function rethrowIfAway(error) {
  if (isAway(error)) throw error;
}

/** Flags a new token for enrolment, which may have to wait for the GM. Any user can make one, as by summoning. */
export function flagDroppedCasters() {
  Hooks.on("preCreateToken", (token) => {
    const base = game.actors.get(token.actorId);
    if (tableId() && base?.type === "npc" && (stateOf(base) || isCaster(base)))
      token.updateSource({ [DROPPED]: tableId() });
  });
}

/** @param {Token} token */
function isNewlyDropped(token) {
  return foundry.utils.getProperty(token, DROPPED) === tableId();
}

/** @param {GmSession} session */
export function watchTokens(session) {
  /** @type {(token: Token, former?: ReturnType<typeof formerShape>) => void} */
  const adoptToken = (token, former) =>
    session.inBackground(async (lease) => {
      await (former ? carryOver(lease, token, former) : enrolDropped(lease, token));
      if (isNewlyDropped(token) && token.parent.tokens.has(token.id)) await token.update({ [DROPPED]: "" });
    });
  session.on("lease", () => {
    for (const scene of game.scenes) for (const token of scene.tokens.filter(isNewlyDropped)) adoptToken(token);
  });
  Hooks.on("createToken", (token) => {
    if (!session.lease || (token.actor?.type !== "npc" && token.actorLink)) return;
    adoptToken(token, formerShape(token));
  });
}

/**
 * dnd5e ends an unlinked token's polymorph by making a new token from the old one's saved data, and then deleting it.
 * @param {Token} token
 */
function formerShape(token) {
  const old = find(parseFlag(token.actor?.flags[MODULE]?.state)?.uuid);
  const replaced = old?.isToken && old !== token.actor && old.token.parent === token.parent;
  return replaced && isTransformed(old) && !isTransformed(token.actor) ? stateOf(old) : null;
}

/**
 * @param {Lease} lease
 * @param {Token} token
 * @param {import("../world/state.mjs").State} state
 */
async function carryOver(lease, token, state) {
  await lease.guard();
  await token.actor.update(stateChange(token.actor, state));
}

/**
 * @param {Lease} lease
 * @param {Token} token
 */
async function enrolDropped(lease, token) {
  const { actor } = token;
  if (!token.parent.tokens.has(token.id) || actor?.type !== "npc" || stateOf(actor)) return;
  const base = game.actors.get(token.actorId);
  let system = "";
  if (stateOf(base)) {
    /** @type {{casters: Caster[]}} */
    const { casters } = await lease.request({ type: "roster" });
    const chosen = casters.find((caster) => caster.actor === casterId(base));
    if (chosen?.own_system) system = chosen.system;
  } else if (!isCaster(actor)) return;
  await submit(lease, { by: asUser(game.user), actor, command: { kind: "enrol", system } });
}
