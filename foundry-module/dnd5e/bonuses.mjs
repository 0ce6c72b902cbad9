/** What a creature adds to its d20 rolls and to its pool. */

/** @import { Bonus } from "../types/protocol.js" */
/** @import { D20Config, Kind } from "./d20.mjs" */

import { MODULE } from "../core/ids.mjs";
import { rollRequest, withRollConfigs } from "./d20.mjs";
import { changesOf, whole } from "./fields.mjs";
import { splitBonus } from "./formulas.mjs";

export const ABILITIES = /** @type {const} */ (["str", "dex", "con", "int", "wis", "cha"]);

const RELIABLE_TALENT = 10;
const COMPARING = `${MODULE}Comparing`;
const PUBLIC_METHODS = { check: "rollAbilityCheck", save: "rollSavingThrow", skill: "rollSkill", attack: "rollAttack" };

/** Keyed by dnd5e's own cache of an actor, which it replaces whenever the actor changes. */
const known = new WeakMap();
const knownConcentration = new WeakMap();

/**
 * @param {Actor} actor
 * @returns {Array<[Kind, string]>}
 */
function rollsOf(actor) {
  /** @type {(kind: Kind, names: readonly string[]) => Array<[Kind, string]>} */
  const each = (kind, names) => names.map((name) => [kind, name]);
  const skills = Object.keys(actor.system.skills ?? {}).filter((key) => key in CONFIG.DND5E.skills);
  return [...each("check", ABILITIES), ...each("save", ABILITIES), ...each("skill", skills), ["attack", "spell"]];
}

/**
 * @param {Actor} actor
 * @returns {Record<string, Bonus>}
 */
export function rollBonuses(actor) {
  const cache = actor._lazy ?? {};
  if (!known.has(cache)) {
    const parsed = new Map();
    /** @type {typeof splitBonus} */
    const split = (formula) => parsed.get(formula) ?? parsed.set(formula, splitBonus(formula)).get(formula);
    /** @type {Array<[string, Bonus]>} */
    const bonuses = withRollConfigs(actor, (configOf) =>
      rollsOf(actor).map(([kind, name]) => [
        `${kind}.${name}`,
        bonusOf(actor, kind, name, configOf(kind, name), split),
      ]),
    );
    known.set(cache, Object.fromEntries(bonuses.filter(([, bonus]) => Object.keys(bonus).length)));
  }
  return known.get(cache);
}

/**
 * @param {Actor} self
 * @param {Actor} body The shape that makes the save.
 * @returns {Record<string, Bonus>} Nothing if it is the caster's plain Constitution save.
 */
export function concentrationBonus(self, body) {
  // dnd5e builds this roll only for an owner.
  if (!body.isOwner) return {};
  const cache = body._lazy ?? {};
  if (!knownConcentration.has(cache)) {
    const config = withRollConfigs(body, (configOf) => configOf("save", "concentration"));
    knownConcentration.set(cache, [config.ability, bonusOf(body, "save", config.ability, config, splitBonus)]);
  }
  const [ability, bonus] = knownConcentration.get(cache);
  const shaped = body.system.abilities[ability].mod - self.system.abilities[ability].mod;
  const isPlain = ability === "con" && JSON.stringify(bonus) === JSON.stringify(rollBonuses(self)["save.con"] ?? {});
  if ((isPlain && !shaped) || !ABILITIES.includes(ability)) return {};
  return { "save.concentration": { ...bonus, flat: (bonus.flat ?? 0) + shaped, ability } };
}

/**
 * The rules add the ability modifier and exhaustion themselves, so dnd5e's are taken back out.
 * @param {Actor} actor
 * @param {Kind} kind
 * @param {string} name
 * @param {D20Config} config
 * @param {typeof splitBonus} split
 * @returns {Bonus}
 */
function bonusOf(actor, kind, name, { formulas, options, ability }, split) {
  const { abilities, attributes } = actor.system;
  const parts = formulas.map((formula) => split(formula));
  const [tired, modern] = [attributes.exhaustion ?? 0, edition() === "2024"];
  const added = (abilities[ability]?.mod ?? 0) - (modern ? 2 * tired : 0);
  const flat = parts.reduce((sum, part) => sum + part.flat, -added);
  const dice = parts.flatMap((part) => part.dice).slice(0, 8);
  // dnd5e leaves exhaustion's disadvantage off attacks.
  const hindered = !modern && tired >= { check: 1, skill: 1, save: 3, attack: Infinity }[kind];
  const advantage = options.advantageMode + Number(hindered);
  const minimum = Math.max(options.minimum ?? 1, options.reliableTalent ? RELIABLE_TALENT : 1);
  const unusual = kind === "skill" && ability !== CONFIG.DND5E.skills[name].ability;

  /** @type {Bonus} */
  const bonus = {};
  if (flat) bonus.flat = whole(flat, -1000, 1000);
  if (dice.length) bonus.dice = dice.map(([count, size]) => [whole(count, -10, 10), whole(size, 1, 100)]);
  if (advantage) bonus.advantage = advantage > 0 ? 1 : -1;
  if (unusual) bonus.ability = ABILITIES.find((key) => key === ability);
  if (options.halflingLucky) bonus.lucky = true;
  if (minimum > 1) bonus.minimum = whole(minimum, 1, 20);
  if ((options.maximum ?? 20) < 20) bonus.maximum = whole(options.maximum, 1, 20);
  return bonus;
}

/**
 * Has dnd5e build each roll in earnest, with every module's hooks, and stops it before it is rolled.
 * @param {Actor} actor
 * @returns {Promise<Array<{roll: string, ours: Bonus, theirs: Bonus | null}>>} Those on which we differ.
 */
export async function differingBonuses(actor) {
  const differences = [];
  /** @type {D20Config | undefined} */
  let built;
  const hook = Hooks.on("dnd5e.postRollConfiguration", ([roll], process) => {
    if (!process[COMPARING]) return;
    const formulas = [`0 ${Roll.getFormula(roll.terms.slice(1))}`];
    built = { formulas, options: roll.options, ability: process.ability };
    return false;
  });
  try {
    for (const [kind, name] of rollsOf(actor)) {
      const [subject, config] = rollRequest(actor, kind, name);
      built = undefined;
      await subject[PUBLIC_METHODS[kind]]({ ...config, [COMPARING]: true }, { configure: false }, { create: false });
      const roll = `${kind}.${name}`;
      const [ours, theirs] = [
        rollBonuses(actor)[roll] ?? {},
        built ? bonusOf(actor, kind, name, built, splitBonus) : null,
      ];
      if (JSON.stringify(ours) !== JSON.stringify(theirs)) differences.push({ roll, ours, theirs });
    }
  } finally {
    Hooks.off("dnd5e.postRollConfiguration", hook);
  }
  return differences;
}

/** @returns {"2014" | "2024"} */
export function edition() {
  return game.settings.get("dnd5e", "rulesVersion") === "legacy" ? "2014" : "2024";
}

/**
 * Summed here, since Foundry would join two effects' additions to a flag as text.
 * @param {Actor} actor
 */
export function extraPoints(actor) {
  const points = (/** @type {unknown} */ formula) =>
    formula ? splitBonus(Roll.replaceFormulaData(String(formula), actor.getRollData(), { missing: "0" })).flat : 0;
  let total = 0;
  for (const effect of actor.appliedEffects) {
    total += points(effect.flags?.[MODULE]?.extraPoints);
    for (const { key, value, type } of changesOf(effect)) {
      if (key === `flags.${MODULE}.extraPoints`) total += (type === "subtract" ? -1 : 1) * points(value);
    }
  }
  for (const item of actor.items) {
    const formula = item.flags?.[MODULE]?.extraPoints;
    const unattuned = item.system.attunement === "required" && !item.system.attuned;
    if (formula && item.system.equipped !== false && !unattuned) total += points(formula);
  }
  return whole(total, -1_000_000);
}
