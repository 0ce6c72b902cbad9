/** The d20 rolls that dnd5e would make for a creature, taken from its own code without making them. */

import { MissingField } from "./fields.mjs";

/**
 * @typedef {object} D20Config
 * @property {string[]} formulas What is added to the die, with no references left in it.
 * @property {any} options Those of dnd5e's `D20Roll`.
 * @property {string} ability The one whose modifier is among the formulas.
 */

// Read while the scripts load, which is before any module can wrap these with dialogs or messages of its own.
const { Actor5e, activity } = /** @type {any} */ (globalThis).dnd5e?.documents ?? {};
const OWN_METHODS = {
  check: Actor5e?.prototype.rollAbilityCheck,
  save: Actor5e?.prototype.rollSavingThrow,
  skill: Actor5e?.prototype.rollSkill,
  attack: activity?.AttackActivity?.prototype.rollAttack,
};

const OWN_CONCENTRATION = Actor5e?.prototype.rollConcentration;

/** @typedef {keyof typeof OWN_METHODS} Kind */

/**
 * Who makes a roll, and what dnd5e is asked for.
 * @param {Actor} actor
 * @param {Kind} kind
 * @param {string} name An ability, a skill or "spell".
 * @returns {[subject: any, config: object]}
 */
export function rollRequest(actor, kind, name) {
  if (kind !== "attack") return [actor, kind === "skill" ? { skill: name } : { ability: name }];
  const attack = { _id: "leywardenAttack0", type: "attack", attack: { type: { value: "ranged" } } };
  const ability = actor.system.attributes.spellcasting || "int";
  const system = { level: 0, ability, activities: { [attack._id]: attack } };
  const spell = new CONFIG.Item.documentClass({ name: "Spell", type: "spell", system }, { parent: actor });
  spell.prepareFinalAttributes();
  return [spell.system.activities.get(attack._id), { ability }];
}

/** @type {WeakMap<Actor, {terms: string, request: ReturnType<typeof rollRequest>}>} */
const attacks = new WeakMap();

/**
 * Making the spell takes as long as reading all the other rolls. It reads its caster afresh for everything but these terms.
 * @param {Actor} actor
 */
function keptAttack(actor) {
  const { spellcasting, prof } = actor.system.attributes;
  const [kept, terms] = [attacks.get(actor), `${spellcasting} ${prof}`];
  if (kept?.terms === terms) return kept.request;
  const request = rollRequest(actor, "attack", "spell");
  attacks.set(actor, { terms, request });
  return request;
}

/**
 * Each of dnd5e's roll methods hands its configuration to the roll class before it first waits, and stops if no roll
 * comes back. So for the length of this call the class is one that only takes note, and no hook fires.
 * @template T
 * @param {Actor} actor
 * @param {(configOf: (kind: Kind, name: string) => D20Config) => T} read
 * @returns {T}
 */
export function withRollConfigs(actor, read) {
  const { D20Roll } = CONFIG.Dice;
  /** @type {[process: any, dialog: any] | undefined} */
  let handed;
  /** @type {(...given: [any, any]) => Promise<never[]>} */
  const takeNote = async (...given) => ((handed = given), []);
  CONFIG.Dice.D20Roll = Object.assign(Object.create(D20Roll), { build: takeNote, buildConfigure: takeNote });
  try {
    return read((kind, name) => {
      const [subject, config] = kind === "attack" ? keptAttack(actor) : rollRequest(actor, kind, name);
      // Should a later dnd5e wait first, these keep the roll that it then makes unseen.
      const unseen = [{ ...config, evaluate: false }, { configure: false }, { create: false }];
      if (name === "concentration") startConcentrationSave(actor, [{ evaluate: false }, ...unseen.slice(1)]);
      else OWN_METHODS[kind]?.apply(subject, unseen).catch(console.error);
      if (!handed) throw new MissingField(actor.name, `the roll ${kind}.${name}`);
      const [process, dialog] = handed;
      handed = undefined;
      const [roll] = process.rolls;
      dialog.options?.buildConfig?.(process, roll, null, 0);
      const resolve = (/** @type {string} */ part) => D20Roll.replaceFormulaData(part, roll.data, { missing: "0" });
      return { formulas: roll.parts.map(resolve), options: optionsOf(process, roll), ability: process.ability };
    });
  } finally {
    CONFIG.Dice.D20Roll = D20Roll;
  }
}

/**
 * It goes on to the actor's method for saves, which for this moment is dnd5e's own, unwrapped.
 * @param {Actor} actor
 * @param {object[]} request
 */
function startConcentrationSave(actor, request) {
  actor.rollSavingThrow = OWN_METHODS.save;
  OWN_CONCENTRATION?.apply(actor, request).catch(console.error);
  delete actor.rollSavingThrow;
}

/**
 * dnd5e sets some of them on the whole process, and some on the one roll.
 * @param {any} process
 * @param {any} roll
 */
function optionsOf(process, { options }) {
  const has = (/** @type {string} */ name) => Boolean(options[name] || process[name]);
  return {
    ...options,
    advantageMode: Number(has("advantage")) - Number(has("disadvantage")),
    halflingLucky: has("halflingLucky"),
    reliableTalent: has("reliableTalent"),
  };
}
