/** Effects that come from a casting made permanent get no time limit, whoever applies them, and end with it. */

import { postedFor } from "../core/cards.mjs";
import { marksOn, tieChange } from "../core/marks.mjs";
import { actorFor } from "../core/state.mjs";
import { endlessChange, itemUuidBehind } from "../dnd5e/effects.mjs";
import { planBehind } from "./castings.mjs";

export function keepPermanentEffects() {
  Hooks.on("preCreateActiveEffect", (effect) => {
    const change = lastingChange(effect);
    if (change) effect.updateSource(change);
  });
  // dnd5e restarts an effect that the target already has.
  Hooks.on("preUpdateActiveEffect", (effect, changes) => {
    if (changes.disabled === false) foundry.utils.mergeObject(changes, lastingChange(effect) ?? {});
  });
}

/** @param {ActiveEffect} effect */
function lastingChange(effect) {
  const uuid = itemUuidBehind(effect);
  const casting = uuid && planBehind(undefined, { uuid });
  if (!casting || !casting.plan.permanent) return null;
  const [key, caster] = [casting.plan.lasts_with, postedFor(casting.id)?.actor ?? ""];
  if (!key) return endlessChange();
  const actor = actorFor(caster);
  const dismissed = !actor || !marksOn(actor).some((mark) => mark.key === key);
  return dismissed ? null : { ...endlessChange(), ...tieChange(caster, key) };
}
