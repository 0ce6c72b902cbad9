/** A GM gives an actor a magic system, or takes it away. */

/** @import { Notices } from "../core/errors.mjs" */
/** @import { Player } from "./player.mjs" */

import { originalOf } from "../dnd5e/bodies.mjs";
import { isCaster, unknownClasses } from "../dnd5e/casters.mjs";
import { t } from "../views/text.mjs";

/**
 * @param {Player} player
 * @param {Actor} actor
 * @param {string} [system] "" follows the base actor's or the table's system, and "none" returns it to plain dnd5e.
 */
export async function enrol(player, actor, system = "") {
  const ruling = await player.submit(actor, { kind: "enrol", system });
  if (system === "none") return ruling;
  warnOfClasses(player.notices, originalOf(actor));
  if (!isCaster(originalOf(actor))) {
    const text = t(
      "{name} has no class with spellcasting and no caster level, so may be unable to cast. Give the class a spellcasting progression, or the creature a caster level.",
      { name: originalOf(actor).name },
    );
    player.notices.warn(text, { once: true });
  }
  return ruling;
}

/**
 * @param {Notices} notices
 * @param {Actor} actor
 */
export function warnOfClasses(notices, actor) {
  for (const { id, name: className } of unknownClasses(actor)) {
    const text = t(
      "Leywarden does not know {name}'s class {className} and uses the general rules for it. To change that, add house rules for the class “{id}” in the console.",
      { name: actor.name, className, id },
    );
    notices.warn(text, { once: true });
  }
}
