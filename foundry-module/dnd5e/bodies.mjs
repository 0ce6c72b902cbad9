/** Polymorph gives a linked actor a second document. The first stays the caster, and the one in use takes damage. */

/** @param {Actor} actor */
export function isCreature(actor) {
  return actor?.documentName === "Actor" && ["character", "npc"].includes(actor.type) && !actor.pack;
}

/** @param {Actor} actor */
export function isTransformed(actor) {
  return Boolean(actor?.flags?.dnd5e?.isPolymorphed);
}

/**
 * @param {Actor} actor
 * @returns {Actor}
 */
export function originalOf(actor) {
  if (actor.isToken || !isTransformed(actor)) return actor;
  const original = game.actors.get(actor.flags.dnd5e.originalActor);
  return isCreature(original) && mayStandFor(actor, original) ? original : actor;
}

/**
 * Any owner can write the flags that make an actor a shape of another. A true shape has its original's owners.
 * @type {(actor: Actor, original: Actor) => boolean}
 */
export function mayStandFor(actor, original) {
  const isOutsider = (/** @type {FoundryUser} */ user) =>
    !user.isGM && actor.testUserPermission(user, "OWNER") && !original.testUserPermission(user, "OWNER");
  return !game.users.some(isOutsider);
}

/**
 * @param {Actor} actor
 * @returns {Actor} Its latest shape, or itself.
 */
export function bodyOf(actor) {
  if (actor.isToken) return actor;
  const original = originalOf(actor);
  const depth = (/** @type {Actor} */ shape) => shape.flags.dnd5e.previousActorIds?.length ?? 0;
  const shapes = game.actors.filter(
    (/** @type {Actor} */ other) => other !== original && originalOf(other) === original,
  );
  return shapes.sort((/** @type {Actor} */ a, /** @type {Actor} */ b) => depth(a) - depth(b)).at(-1) ?? original;
}

/**
 * Whether it is a shape with hit points of its own, as under the 2014 rules.
 * @param {Actor} body
 */
export function hasShapeHitPoints(body) {
  return isTransformed(body) && !body.flags.dnd5e.transformOptions?.keep?.includes("hp");
}

/** @param {Actor} actor */
export function hasSlots(actor) {
  return Object.values(actor.system.spells ?? {}).some((/** @type {any} */ slot) => slot.max > 0);
}

/** @param {Actor} actor */
export function hasOnlyPactSlots(actor) {
  const kinds = Object.keys(actor.system.spells ?? {}).filter((key) => actor.system.spells[key].max > 0);
  return kinds.join() === "pact";
}

/**
 * A shape that keeps its spells has the slots, and dnd5e copies them back when it ends.
 * @param {Actor} actor
 */
export function slotKeeper(actor) {
  const body = bodyOf(actor);
  return hasSlots(body) ? body : originalOf(actor);
}
