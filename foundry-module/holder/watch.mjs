/** What the lease holder reports by itself: changed sheets, turns, world time and dropped tokens. */

/** @import { Caster, Clock } from "../types/protocol.js" */
/** @import { Lease } from "./lease.mjs" */

import { newId } from "../client/connection.mjs";
import { isAway } from "../core/errors.mjs";
import { MODULE, derivedId, find, parseFlag } from "../core/ids.mjs";
import { tableId } from "../core/pairing.mjs";
import { worldTime } from "../core/queue.mjs";
import { actorFor, asUser, casterId, panelOf, stateChange, stateOf } from "../core/state.mjs";
import { debounceEach } from "../core/timing.mjs";
import { isTransformed } from "../dnd5e/bodies.mjs";
import { isCaster, readSheet } from "../dnd5e/sheet.mjs";
import { link } from "./link.mjs";
import { lastSent, submit, untilCurrent } from "./referee.mjs";
import { inBackground } from "./turns.mjs";

const SYNC_MS = 150;
const DROPPED = `flags.${MODULE}.dropped`;

export function watchSheets() {
  const syncSoon = debounceEach(
    (/** @type {string} */ caster) => inBackground((lease) => sync(lease, caster)),
    SYNC_MS,
  );
  const changed = (/** @type {any} */ document) => {
    let actor = document;
    while (actor && actor.documentName !== "Actor") actor = actor.parent;
    if (link.lease && panelOf(actor)) syncSoon(casterId(actor));
  };
  for (const event of ["create", "update", "delete"]) {
    for (const type of ["Actor", "Item", "ActiveEffect"]) Hooks.on(event + type, changed);
  }
  Hooks.on("updateToken", (token, changes) => "name" in changes && changed(token.actor));

  link.on("lease", () => {
    lastSent.clear();
    inBackground((lease) => syncEach(lease, [...lease.panels.keys()]));
  });
}

/**
 * One at a time, so that a cast never waits behind the whole party.
 * @param {Lease} lease
 * @param {string[]} casters
 */
async function syncEach(lease, [caster, ...others]) {
  if (!caster) return;
  try {
    await sync(lease, caster);
  } finally {
    inBackground(() => syncEach(lease, others), lease);
  }
}

/**
 * @param {Lease} lease
 * @param {string} caster
 * @param {number} [time]
 */
async function sync(lease, caster, time) {
  const actor = actorFor(caster);
  if (!panelOf(actor) || JSON.stringify(readSheet(actor)) === lastSent.get(caster)) return;
  await submit(lease, { by: asUser(game.user), actor, command: { kind: "sync" }, time });
}

export function watchClock() {
  Hooks.on("combatTurnChange", (combat, prior, current) => {
    const casterAt = (/** @type {any} */ turn) => {
      const actor = combat.combatants.get(turn?.combatantId)?.actor;
      return actor ? casterId(actor) : "";
    };
    const forward = !prior?.round || (current.round - prior.round || current.turn - prior.turn) > 0;
    if (!forward || !current.round) return;
    // Named after the turn, so that stepping back and forward again does not make it tick twice.
    const id = derivedId("turn", combat.id, current.round, current.combatantId);
    tick({ ended: prior?.round ? casterAt(prior) : "", started: casterAt(current), combat: true }, id);
  });
  const timePassed = () => tick({ combat: game.combats.some((/** @type {any} */ combat) => combat.started) });
  Hooks.on("updateWorldTime", timePassed);
  Hooks.on("deleteCombat", timePassed);
  link.on("lease", timePassed);
}

/** @param {unknown} error One unreadable sheet must not stop the table's clock, and its own sync reports it. */
function rethrowIfAway(error) {
  if (isAway(error)) throw error;
}

/** The world time of this browser's last clock. @type {number | undefined} */
let lastTick;

/** @param {Omit<Clock, "kind">} clock */
function tick(clock, id = newId()) {
  const message = { id, by: asUser(game.user), actor: "", time: worldTime() };
  // At the old time, since a sheet sent at the new one would end effects before the clock has paid what they owe.
  const before = lastTick;
  lastTick = message.time;
  inBackground(async (lease) => {
    if (![...lease.panels.values()].some(Boolean)) return;
    // A clock carries no sheets, so a blow just before it must reach the server first.
    for (const [caster, panel] of before === undefined ? [] : lease.panels)
      if (panel?.entries?.length) await sync(lease, caster, before).catch(rethrowIfAway);
    await untilCurrent(lease, null, () => ({ type: "submit", ...message, command: { kind: "clock", ...clock } }));
  });
}

/** The mark outlasts an absent server or GM. Any user may drop a token, as by a summoning. */
export function markDroppedCasters() {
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

export function watchTokens() {
  /** @type {(token: Token, former?: ReturnType<typeof formerShape>) => void} */
  const welcome = (token, former) =>
    inBackground(async (lease) => {
      await (former ? carryOver(lease, token, former) : enrolDropped(lease, token));
      if (isNewlyDropped(token) && token.parent.tokens.has(token.id)) await token.update({ [DROPPED]: "" });
    });
  link.on("lease", () => {
    for (const scene of game.scenes) for (const token of scene.tokens.filter(isNewlyDropped)) welcome(token);
  });
  Hooks.on("createToken", (token) => {
    if (!link.lease || (token.actor?.type !== "npc" && token.actorLink)) return;
    welcome(token, formerShape(token));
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
 * @param {import("../core/state.mjs").State} state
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
