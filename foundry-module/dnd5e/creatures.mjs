/** Targets and onlookers. Their numbers are read in the GM's browser and never cross Foundry's socket. */

/** @import { Creature } from "../types/protocol.js" */

import { find } from "../core/ids.mjs";
import { bodyOf, isCreature, originalOf } from "./bodies.mjs";
import { inFeet, short, whole } from "./fields.mjs";

const MOST = 200;
const SENSES = /** @type {const} */ ([
  ["see", "blinded"],
  ["hear", "deafened"],
]);

/** @returns {Creature[]} Names only. */
export function userTargets() {
  const tokens = [...game.user.targets].filter((token) => token.actor).slice(0, MOST);
  return tokens.map((token) => ({ actor: token.actor.uuid, name: short(token.name) }));
}

/**
 * @param {Creature[]} targets
 * @param {Token | undefined} from
 * @returns {Creature[]}
 */
export function describeTargets(targets, from) {
  return targets.slice(0, MOST).flatMap(({ actor: uuid, name }) => {
    const actor = find(uuid);
    return actor?.documentName === "Actor" ? [creature(actor, name, tokenOf(actor, from?.parent), from)] : [];
  });
}

/** @type {(targets: Creature[]) => Creature[]} */
export function withHitDice(targets) {
  return describeTargets(targets, undefined).map((target) => {
    return { ...target, hit_dice: whole(find(target.actor).system.attributes?.hd?.max, 0, 100) };
  });
}

/**
 * @param {Token | undefined} from
 * @returns {Creature[]} Everyone else on the scene who is awake, nearest first.
 */
export function observersOf(from) {
  const awake = (/** @type {Token} */ token) =>
    token !== from &&
    isCreature(token.actor) &&
    token.actor.system.attributes.hp.value > 0 &&
    !["dead", "unconscious", "sleeping", "petrified"].some((status) => token.actor.statuses.has(status));
  /** @type {Token[]} */
  const tokens = from?.parent.tokens.filter(awake) ?? [];
  const observers = tokens.map((token) => {
    const unable_to = SENSES.filter(([, status]) => token.actor.statuses.has(status)).map(([sense]) => sense);
    const actor = originalOf(token.actor).uuid;
    return { ...creature(token.actor, token.name, token, from), actor, ...(unable_to.length && { unable_to }) };
  });
  return observers.sort((a, b) => (a.distance ?? 0) - (b.distance ?? 0)).slice(0, MOST);
}

/**
 * Walls and darkness hide a token too, so players are taken to know only of their own, their targets and combatants.
 * @param {Token | undefined} from
 * @param {Creature[]} targets
 * @returns {{nearest: string, nearest_unseen: string}} Names, or "" for none.
 */
export function nearestTo(from, targets) {
  const isAlive = (/** @type {Token} */ token) =>
    token !== from && isCreature(token.actor) && !token.actor.statuses.has("dead") && !isSlain(token.actor);
  const isSlain = (/** @type {Actor} */ actor) => actor.type === "npc" && !actor.system.attributes.hp.value;
  const isListed = (/** @type {Token} */ token) =>
    game.combats.some((/** @type {any} */ { started, combatants }) => {
      return started && combatants.some((/** @type {any} */ each) => each.token === token && !each.hidden);
    });
  const isKnown = (/** @type {Token} */ token) =>
    !token.hidden &&
    (token.actor.hasPlayerOwner ||
      (!token.actor.statuses.has("invisible") &&
        (isListed(token) || (token.actor.isToken && targets.some(({ actor }) => actor === token.actor.uuid)))));
  /** @type {Token[]} */
  const tokens = from?.parent.tokens.filter(isAlive) ?? [];
  const feet = new Map(tokens.map((token) => [token, distance(token, from)]));
  tokens.sort((a, b) => Number(feet.get(a)) - Number(feet.get(b)));
  const known = tokens.find(isKnown);
  const unseen = feet.get(tokens[0]) === feet.get(known) ? undefined : tokens[0];
  return { nearest: short(known?.name), nearest_unseen: short(unseen?.name) };
}

/**
 * @param {Actor} actor
 * @param {any} scene
 * @returns {Token | undefined}
 */
export function tokenOf(actor, scene) {
  const body = bodyOf(actor);
  return body.token ?? scene?.tokens.find((/** @type {Token} */ token) => token.actorLink && token.actorId === body.id);
}

/**
 * @param {Actor} actor
 * @param {string} name
 * @param {Token | undefined} token
 * @param {Token | undefined} from
 * @returns {Creature}
 */
function creature(actor, name, token, from) {
  const small = (/** @type {unknown} */ value) => (Number.isFinite(value) ? whole(value, 0, 100) : null);
  return {
    actor: actor.uuid,
    name: short(name || actor.name),
    ac: small(actor.system.attributes?.ac?.value),
    perception: small(actor.system.skills?.prc?.passive),
    distance: token && token.parent === from?.parent ? distance(token, from) : null,
  };
}

/**
 * From the documents, since the GM may be looking at another scene.
 * @param {Token} a
 * @param {Token} b
 */
export function distance(a, b) {
  const { size = 100, distance: step = 5, units = "ft" } = a.parent.grid ?? {};
  const across = (/** @type {string} */ axis, /** @type {string} */ extent) =>
    (((a[axis] ?? 0) - (b[axis] ?? 0)) / size + ((a[extent] ?? 1) - (b[extent] ?? 1)) / 2) * step;
  return inFeet(
    Math.hypot(across("x", "width"), across("y", "height"), (a.elevation ?? 0) - (b.elevation ?? 0)),
    units,
  );
}

/**
 * @param {Actor | null} actor
 * @param {any[]} [combats]
 * @returns {any} Its place in a running fight. Of several, the one whose turn it is.
 */
export function combatantOf(actor, combats = game.combats.contents) {
  const isActor = (/** @type {any} */ each) => actor && each?.actor && originalOf(each.actor) === originalOf(actor);
  const running = combats.filter((combat) => combat.started);
  return [...running.map((combat) => combat.combatant), ...running.flatMap((combat) => combat.turns)].find(isActor);
}

/** @param {Actor} actor */
export function isFighting(actor) {
  return Boolean(combatantOf(actor));
}
