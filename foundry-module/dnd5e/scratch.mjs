/** The actor that the self-check plays with. No table ever hears of it. */

import { t } from "../views/text.mjs";

export const SCRATCH_ID = "leywardenScratch";

/** @type {(actor: Actor | string | undefined) => boolean} Takes an actor or its uuid. */
export const isScratch = (actor) => (actor?.uuid ?? actor) === `Actor.${SCRATCH_ID}`;

/** A level 3 wizard with 20 hit points and 10 in each ability. No player can see it. */
export function scratchData() {
  const name = t("Leywarden self-check");
  // These affect only their caster, so no module finds anyone else to aim them at.
  const spell = (/** @type {number} */ level) => {
    const activities = { leywardenCasting: { _id: "leywardenCasting", type: "utility" } };
    const reach = { range: { units: "self" }, target: { affects: { type: "self" } } };
    const system = { level, identifier: `self-check-${level}`, method: "spell", prepared: 1, activities, ...reach };
    return { _id: foundry.utils.randomID(), name, type: "spell", system };
  };
  const spells = [spell(1), spell(2)];
  const spellcasting = { progression: "full", ability: "int" };
  const blow = { leywardenDamage1: { _id: "leywardenDamage1", type: "damage", damage: { parts: [{ bonus: "1" }] } } };
  return {
    _id: SCRATCH_ID,
    name,
    type: "character",
    ownership: { default: 0 },
    system: {
      attributes: { hp: { value: 20, max: 20 }, spellcasting: "int" },
      spells: { spell2: { value: 2 } },
      // A favourite and a pinned spell are further places where a sheet shows slots.
      favorites: [{ type: "slots", id: "spell2", sort: 0 }],
    },
    flags: { "tidy5e-sheet": { sheetPins: [{ type: "item", id: `.Item.${spells[1]._id}`, sort: 0 }] } },
    items: [
      { name, type: "class", system: { identifier: "wizard", levels: 3, hd: { denomination: "d6" }, spellcasting } },
      { name, type: "weapon", system: { type: { value: "simpleM" }, activities: blow } },
      ...spells,
    ],
  };
}
