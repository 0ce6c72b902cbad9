/** Keeps a caster in the shape that one of its effects names, for just as long as that effect lasts. */

/** @import { Notices } from "../core/errors.mjs" */
/** @import { Effect } from "../types/protocol.js" */

import { MODULE } from "../core/ids.mjs";
import { bodyOf, isTransformed } from "../dnd5e/bodies.mjs";
import { findCreature, isShapeSpent, revert, shapeName, transform } from "../dnd5e/shapes.mjs";
import { t } from "../views/text.mjs";
import { tagOf } from "../world/effect-tags.mjs";
import { noteSuccessor } from "../world/records.mjs";
import { casterId, stateChange, stateOf } from "../world/state.mjs";

const nameFor = (/** @type {Effect} */ { key, shape }) => `${key} ${shape}`;

/**
 * It comes before a ruling's other writes, since dnd5e throws away most of what is written on a shape.
 * @param {Actor} actor
 * @param {Effect[]} effects Those that the caster should have now.
 * @param {() => Promise<void>} guard
 * @returns {Promise<Actor>} The caster, which may now be another document.
 */
export async function leaveEndedShape(actor, effects, guard) {
  const [name, state] = [shapeName(actor), stateOf(actor)];
  if (!name || !state || effects.some((effect) => nameFor(effect) === name)) return actor;
  await guard();
  const reverted = await revert(actor);
  if (reverted === actor) return actor;
  await noteSuccessor(state.caster, reverted);
  await reverted.update(stateChange(reverted, state));
  return reverted;
}

/**
 * It comes after a ruling's other writes. A caster who is already in some other shape stays in that one.
 * @param {Actor} actor
 * @param {{guard: () => Promise<void>, notices: Notices}} writer
 */
export async function takeShape(actor, { guard, notices }) {
  const { effect, tag } = shapeEffects(actor).at(-1) ?? {};
  if (!tag?.shape || effect.flags[MODULE].taken) return;
  const isInIt = shapeName(actor) === nameFor(tag);
  if (!isInIt && isTransformed(bodyOf(actor))) return;
  const creature = await findCreature(tag.shape);
  if (!creature) {
    const text = t("No creature is called {shape}, so {name} keeps their own statistics.", {
      shape: tag.shape,
      name: actor.name,
    });
    return void notices.warn(text, { once: true });
  }
  await guard();
  // This tells a shape that someone has ended from one that has yet to begin.
  await effect.setFlag(MODULE, "taken", true);
  if (isInIt) return;
  try {
    await transform(actor, creature, nameFor(tag));
  } finally {
    // A transformation that failed, or that another module stopped, must not end the effect.
    if (!shapeName(actor)) await effect.setFlag(MODULE, "taken", false);
  }
}

/**
 * @param {Actor} actor
 * @returns {string | undefined} The key of an effect whose shape was ended by hand or has no hit points left.
 */
export function effectWithoutShape(actor) {
  return shapeEffects(actor).find(({ effect, tag }) =>
    shapeName(actor) === nameFor(tag) ? isShapeSpent(actor) : effect.flags[MODULE].taken,
  )?.tag.key;
}

/**
 * @param {Actor} actor
 * @returns {Array<{effect: ActiveEffect, tag: Effect}>}
 */
function shapeEffects(actor) {
  return actor.effects.contents.flatMap((/** @type {ActiveEffect} */ effect) => {
    const tag = tagOf(effect);
    return tag?.shape && tag.caster === casterId(actor) ? { effect, tag } : [];
  });
}
