// Ability checks, skill checks and saving throws.
import { isLegacy, isSix } from "./config.mjs";
import { modifiersOf } from "./modifiers.mjs";

const { mergeObject } = foundry.utils;

export function exhaustionPenalty({ system }) {
  return isLegacy() || system.traits.ci.value.has("exhaustion") ? 0 : -2 * system.attributes.exhaustion;
}

function abilityPaths(type, ability) {
  return {
    bonuses: [`abilities.${ability}.bonuses.${type}`, `bonuses.abilities.${type}`],
    rolls: [`abilities.${ability}.${type}.roll`],
    newRolls: [`rolls.ability.${type}`],
  };
}

async function rollTest(actor, { type, hooks, prof, ...paths }, config, dialog, message) {
  const { ability, target } = config;
  const { formulas, options } = modifiersOf(actor, type, paths);
  const parts = ["@mod", ...[prof.flat, ...formulas, exhaustionPenalty(actor)].filter(Boolean).map(String)];
  const process = {
    halflingLucky: actor.flags.dnd5e?.halflingLucky,
    ...config,
    rolls: [{ parts, data: { mod: actor.system.abilities[ability].mod }, options: { ...options, target } }],
    hookNames: [...(config.hookNames ?? []), ...hooks, "d20Test"],
    subject: actor,
  };
  const kind = isSix() ? { type } : { flags: { dnd5e: { roll: { type, ability } } } };
  const data = { ...kind, speaker: ChatMessage.getSpeaker({ actor }) };
  const rolled = await CONFIG.Dice.D20Roll.build(process, { ...dialog }, mergeObject({ data }, message));
  if (!rolled.length) return null;
  Hooks.callAll(`dnd5e.roll${hooks[0]}`, rolled, { ability, subject: actor });
  return rolled;
}

export const MakesD20Tests = (Base) =>
  class extends Base {
    rollAbilityCheck(config = {}, dialog = {}, message = {}) {
      const { check, checkProf = check.prof } = this.system.abilities[config.ability];
      const test = {
        type: "check",
        hooks: ["AbilityCheck"],
        prof: checkProf,
        ...abilityPaths("check", config.ability),
      };
      return rollTest(this, test, config, dialog, message);
    }

    rollSavingThrow(config = {}, dialog = {}, message = {}) {
      const { save, saveProf = save.prof } = this.system.abilities[config.ability];
      const test = { type: "save", hooks: ["SavingThrow"], prof: saveProf, ...abilityPaths("save", config.ability) };
      if (config.isConcentration) {
        test.bonuses.push("attributes.concentration.bonuses.save");
        test.rolls.push("attributes.concentration.roll");
      }
      return rollTest(this, test, config, dialog, message);
    }

    rollConcentration(config = {}, dialog = {}, message = {}) {
      if (!this.isOwner) return Promise.resolve(null);
      return this.rollSavingThrow({ ability: "con", isConcentration: true, target: 10, ...config }, dialog, message);
    }

    rollSkill(config = {}, dialog = {}, message = {}) {
      const { ability, prof, value } = this.system.skills[config.skill];
      const { bonuses, rolls, newRolls } = abilityPaths("check", ability);
      const test = {
        ...{ type: "check", hooks: ["Skill", "AbilityCheck"], prof },
        bonuses: [...bonuses, `skills.${config.skill}.bonuses.check`, "bonuses.abilities.skill"],
        rolls: [...rolls, `skills.${config.skill}.roll`],
        newRolls: [...newRolls, "rolls.ability.skill"],
      };
      const reliableTalent = value >= 1 && this.flags.dnd5e?.reliableTalent;
      return rollTest(this, test, { ability, reliableTalent, ...config }, dialog, message);
    }
  };
