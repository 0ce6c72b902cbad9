// What a creature's fields and effects do to a roll. dnd5e 6 moved the fields, and added effects that are rules.
import { isSix } from "./config.mjs";

const { flattenObject, getProperty, hasProperty, setProperty } = foundry.utils;

const MOVES = [
  [/^bonuses\.abilities\.(\w+)$/, "rolls.ability.$1.bonus"],
  [/^bonuses\.(\w+ak)\.(attack|damage)$/, "rolls.$2.$1.bonus"],
  [/^abilities\.(\w+)\.bonuses\.(check|save)$/, "abilities.$1.$2.roll.bonus"],
  [/^skills\.(\w+)\.bonuses\.check$/, "skills.$1.roll.bonus"],
];

/** Where the running version keeps what dnd5e 5 has at this path of an actor's `system`. */
export function currentPath(path) {
  return isSix() ? MOVES.reduce((moved, [from, to]) => moved.replace(from, to), path) : path;
}

export const bonusAt = (system, path) => getProperty(system, currentPath(path));

export function moveBonuses(source) {
  const { abilities, bonuses, skills } = source;
  for (const [path, value] of Object.entries(flattenObject({ abilities, bonuses, skills }))) {
    if (typeof value === "string" && !hasProperty(source, currentPath(path)))
      setProperty(source, currentPath(path), value);
  }
}

/**
 * `category` is "check", "save" or "attack". `bonuses` are paths of formulas as dnd5e 5 has them, `rolls` the paths of
 * groups with a mode, minimum and maximum, and `newRolls` those that only dnd5e 6 has.
 */
export function modifiersOf(actor, category, { bonuses, rolls = [], newRolls = [] }) {
  const groups = [...rolls, ...(isSix() ? newRolls : [])].map((path) => getProperty(actor.system, path));
  const changes = isSix() ? actor.appliedEffects.flatMap((effect) => effect.system.changes) : [];
  const rules = (type) =>
    changes
      .filter((change) => change.type === `dnd5e.${type}` && [category, "d20"].includes(change.key))
      .map(({ value }) => value);
  const all = (field, type) => [...groups.map((group) => group[field]), ...rules(type)].filter(Boolean).map(Number);
  const modes = all("mode", "advantage");
  const resolve = (formula) => Roll.replaceFormulaData(String(formula), actor.getRollData(), { missing: "0" });
  return {
    formulas: [...bonuses.map((path) => bonusAt(actor.system, path)), ...rules("bonus")].filter(Boolean).map(resolve),
    options: {
      advantage: modes.some((mode) => mode > 0),
      disadvantage: modes.some((mode) => mode < 0),
      minimum: Math.max(...all("min", "minimum")),
      maximum: Math.min(...all("max", "maximum")),
    },
  };
}
