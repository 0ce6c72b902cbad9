/** A GM gives an actor a magic system, or takes it away. */

/** @import { Player } from "./player.mjs" */

import { originalOf } from "../dnd5e/bodies.mjs";
import { isCaster, unknownClasses } from "../dnd5e/sheet.mjs";
import { t } from "../views/text.mjs";

/**
 * @param {Player} player
 * @param {Actor} actor
 * @param {string} [system] "" follows the table's system, and "none" returns it to plain dnd5e.
 */
export async function enrol(player, actor, system = "") {
  const ruling = await player.submit(actor, { kind: "enrol", system });
  if (system !== "none") warnOfClasses(player, originalOf(actor));
  return ruling;
}

/**
 * @param {Player} player
 * @param {Actor} actor
 */
export function warnOfClasses(player, actor) {
  const { name } = actor;
  for (const { id, name: className } of unknownClasses(actor)) {
    const text = t(
      "Leywarden does not know {name}'s class {className} and uses the general rules for it. To change that, add house rules for the class “{id}” in the console.",
      { name, className, id },
    );
    player.notices.warn(text, { once: true });
  }
  if (isCaster(actor)) return;
  const text = t(
    "{name} has no class with spellcasting and no caster level, so may be unable to cast. Give the class a spellcasting progression, or the creature a caster level.",
    { name },
  );
  player.notices.warn(text, { once: true });
}
