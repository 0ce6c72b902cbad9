/** A GM gives an actor a magic system, or takes it away. */

import { originalOf } from "../dnd5e/bodies.mjs";
import { isCaster, unknownClasses } from "../dnd5e/sheet.mjs";
import { notifyOnce } from "../ui/notices.mjs";
import { t } from "../views/text.mjs";
import { submit } from "./commands.mjs";

/**
 * @param {Actor} actor
 * @param {string} [system] "" follows the table's system, and "none" returns it to plain dnd5e.
 */
export async function enrol(actor, system = "") {
  const ruling = await submit(actor, { kind: "enrol", system });
  if (system !== "none") warnOfClasses(originalOf(actor));
  return ruling;
}

/** @param {Actor} actor */
export function warnOfClasses(actor) {
  const { name } = actor;
  for (const { id, name: className } of unknownClasses(actor)) {
    notifyOnce(
      "warn",
      t(
        "Leywarden does not know {name}'s class {className} and uses the general rules for it. To change that, add house rules for the class “{id}” in the console.",
        { name, className, id },
      ),
    );
  }
  if (isCaster(actor)) return;
  notifyOnce(
    "warn",
    t(
      "{name} has no class with spellcasting and no caster level, so may be unable to cast. Give the class a spellcasting progression, or the creature a caster level.",
      { name },
    ),
  );
}
