/** What a creature adds to its d20 rolls and to its pool. */

/** @import { Bonus } from "../types/protocol.js" */

import { MODULE } from "../core/ids.mjs";
import { changesOf, need, splitBonus, whole } from "./fields.mjs";

export const ABILITIES = /** @type {const} */ (["str", "dex", "con", "int", "wis", "cha"]);

/**
 * @param {Actor} actor
 * @returns {Record<string, Bonus>}
 */
export function rollBonuses(actor) {
  const { bonuses = {}, skills = {}, attributes } = actor.system;
  const general = bonuses.abilities ?? {};
  /** @type {Record<string, Bonus>} */
  const rolls = {};

  /** @type {(key: string, proficiency: any, formulas: unknown[], advantage: number, ability?: any) => void} */
  const add = (key, proficiency, formulas, advantage, ability) => {
    const parts = [proficiency, ...formulas].filter(Boolean).map((part) => splitBonus(part, () => actor.getRollData()));
    const flat = whole(
      parts.reduce((sum, part) => sum + part.flat, 0),
      -1000,
      1000,
    );
    const dice = parts.flatMap((part) => part.dice).slice(0, 8);
    /** @type {Bonus} */
    const bonus = {};
    if (flat) bonus.flat = flat;
    if (dice.length) bonus.dice = dice.map(([count, size]) => [whole(count, -10, 10), whole(size, 1, 100)]);
    if (advantage) bonus.advantage = advantage > 0 ? 1 : -1;
    if (ability) bonus.ability = ability;
    if (Object.keys(bonus).length) rolls[key] = bonus;
  };

  for (const key of ABILITIES) {
    const ability = actor.system.abilities[key];
    const check = withoutExhaustion(actor, ability.check?.roll?.mode ?? 0);
    add(`check.${key}`, ability.checkProf?.term, [ability.bonuses?.check, general.check], check);
    const save = need(actor, `system.abilities.${key}.saveProf`).term;
    add(`save.${key}`, save, [ability.bonuses?.save, general.save], ability.save?.roll?.mode ?? 0);
  }
  for (const [key, skill] of Object.entries(skills)) {
    const ability = actor.system.abilities[skill.ability];
    const formulas = [skill.bonuses?.check, ability?.bonuses?.check, general.check, general.skill];
    const mode = withoutExhaustion(actor, Math.sign((skill.roll?.mode ?? 0) + (ability?.check?.roll?.mode ?? 0)));
    const unusual = skill.ability !== CONFIG.DND5E.skills[key]?.ability && ABILITIES.includes(skill.ability);
    const proficiency = need(actor, `system.skills.${key}.prof`).term;
    add(`skill.${key}`, proficiency, formulas, mode, unusual ? skill.ability : undefined);
  }
  add("attack.spell", attributes.prof, [bonuses.rsak?.attack], 0);
  return rolls;
}

/**
 * The rules add 2014 exhaustion's disadvantage themselves, so take dnd5e's back out.
 * @param {Actor} actor
 * @param {number} mode
 */
function withoutExhaustion(actor, mode) {
  const exhausted = edition() === "2014" && actor.system.attributes.exhaustion > 0;
  return exhausted && !(mode < 0 && actor.statuses.has("poisoned")) ? Math.min(1, mode + 1) : mode;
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
  const points = (/** @type {unknown} */ formula) => splitBonus(formula, () => actor.getRollData()).flat;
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
