/** Effects that come from a casting made permanent get no time limit, whoever applies them, and end with it. */

/** @import { Player } from "./player.mjs" */

import { endlessChange, itemUuidBehind } from "../dnd5e/effects.mjs";
import { postedFor } from "../world/cards.mjs";
import { tagsOn, tieChange } from "../world/effect-tags.mjs";
import { actorFor } from "../world/state.mjs";

/** @param {Player} player */
export function keepPermanentEffects(player) {
  Hooks.on("preCreateActiveEffect", (effect) => {
    const change = lastingChange(player, effect);
    if (change) effect.updateSource(change);
  });
  // dnd5e restarts an effect that the target already has.
  Hooks.on("preUpdateActiveEffect", (effect, changes) => {
    if (changes.disabled === false) foundry.utils.mergeObject(changes, lastingChange(player, effect) ?? {});
  });
}

/**
 * @param {Player} player
 * @param {ActiveEffect} effect
 */
function lastingChange(player, effect) {
  const uuid = itemUuidBehind(effect);
  const casting = uuid && player.castings.planBehind(undefined, { uuid });
  if (!casting || !casting.plan.permanent) return null;
  const [key, caster] = [casting.plan.lasts_with, postedFor(casting.id)?.actor ?? ""];
  if (!key) return endlessChange();
  const actor = actorFor(caster);
  const dismissed = !actor || !tagsOn(actor).some((tag) => tag.key === key);
  return dismissed ? null : { ...endlessChange(), ...tieChange(caster, key) };
}
