/** Makes dnd5e's attack, damage and saving rolls follow a plan, however long after the cast they are made. */

/** @import { Plan, Row } from "../types/protocol.js" */

import { DIE, rollData } from "../core/dice.mjs";
import { MODULE, find } from "../core/ids.mjs";
import { extraDice } from "./features.mjs";
import { cardOfRoll, hasAttackRoll } from "./messages.mjs";
import { followPlansInWorkflows } from "./midi.mjs";
import { aimDamage } from "./targets.mjs";

const DIE_SIZES = [4, 6, 8, 10, 12];
const DIE_WITH_MODIFIERS = /(?<![a-z])d(\d+)[a-z\d<>=]*/gi;

/** @param {(card: Message | undefined, item: Item | undefined) => {id: string, plan: Partial<Plan>} | null} castingFor */
export function followPlans(castingFor) {
  /** Castings whose given attack roll has been used. */
  const attacked = new Set();
  /** @type {(config: any, message: any) => Partial<Plan>} */
  const planFor = (config, message) => castingFor(cardOfRoll(config, message), config.subject?.item)?.plan ?? {};
  /** @type {(config: any, message: any) => Partial<Plan>} Healing goes through the damage hooks too. */
  const damagePlan = (config, message) => (config.subject?.type === "heal" ? {} : planFor(config, message));

  for (const hook of ["dnd5e.preRollAttackV2", "dnd5e.preRollDamageV2"])
    Hooks.on(hook, (config, _dialog, message) => rollWith(planFor(config, message).ability, config));

  Hooks.on("dnd5e.preRollAttackV2", (config, dialog, message) => {
    const card = cardOfRoll(config, message);
    const casting = castingFor(card, config.subject?.item);
    if (casting?.plan.attack !== "given" || !casting.plan.attack_roll?.dice?.length) return;
    if (attacked.has(casting.id) || (card && hasAttackRoll(card))) return;
    attacked.add(casting.id);
    config[MODULE] = casting.plan.attack_roll;
    dialog.configure = false;
  });
  acceptGivenDice();
  Hooks.on("dnd5e.postAttackRollConfiguration", (rolls, config) => {
    if (config[MODULE] && rolls.length) rolls[0] = givenAttack(config[MODULE], rolls[0]);
  });

  Hooks.on("dnd5e.preRollDamageV2", (config, _dialog, message) => {
    const steps = damagePlan(config, message).damage_die_steps;
    // The first part is the spell's own; the others are the caster's bonuses.
    if (steps) for (const { parts } of config.rolls) parts[0] &&= stepDice(parts[0], steps);
  });
  Hooks.on("dnd5e.preRollDamageV2", ({ subject, rolls }) => {
    const count = extraDice(subject);
    if (count) rolls[0]?.parts.push(`${count}d${subject.damage.parts[0].denomination}`);
  });

  Hooks.on("dnd5e.preRollDamageV2", (config, _dialog, message) => {
    // A roll from the sheet may be long after, and for someone else.
    if (cardOfRoll(config, message)) aimDamage(config.subject, message, planFor(config, message).targets);
  });

  // After configuration, since dnd5e would not double a critical hit's dice inside brackets.
  Hooks.on("dnd5e.postDamageRollConfiguration", (rolls, config, _dialog, message) => {
    const { damage_multiplier: factor = 1, damage_dice_multiplier: dice = 1 } = damagePlan(config, message);
    if (dice !== 1) for (const roll of rolls) roll.alter(dice, 0);
    const { halved, maximised } = planFor(config, message);
    if (factor === 1 && !halved && !maximised) return;
    for (const [index, roll] of rolls.entries()) {
      // All of it goes into the formula, so it holds when another module rolls that again.
      let formula = maximised ? roll.formula.replace(DIE_WITH_MODIFIERS, "$&min$1") : roll.formula;
      if (factor !== 1) formula = `(${formula}) * ${factor}`;
      if (halved) formula = `floor((${formula}) / 2)`;
      const options = { ...roll.options, configured: true, preprocessed: true };
      rolls[index] = new roll.constructor(formula, roll.data, options);
    }
  });

  /** @type {(card: Message | undefined, item: Item | undefined) => boolean} */
  const hindersSave = (card, item) => {
    // Some spells ask for their save through a creature that they summon.
    const summoning = find(card?.getAssociatedActor()?.flags.dnd5e?.summon?.origin);
    const castings = [castingFor(card, item), summoning && castingFor(undefined, summoning)];
    return castings.some((casting) => casting?.plan.save_disadvantage);
  };
  Hooks.on("dnd5e.preRollSavingThrowV2", (config, _dialog, message) => {
    if (hindersSave(cardOfRoll(config, message), config.subject?.item)) config.disadvantage = true;
  });
  followPlansInWorkflows((card, item) => castingFor(card, item)?.plan, hindersSave);
}

/**
 * A card's buttons roll from the spell on the sheet, which still has its class's ability.
 * @param {Plan["ability"]} ability
 * @param {any} config
 */
function rollWith(ability, { subject, rolls }) {
  if (!ability || !subject?.isSpell || subject.ability !== subject.spellcastingAbility) return;
  for (const roll of rolls) roll.data = { ...roll.data, mod: subject.actor.system.abilities[ability].mod };
}

/**
 * @param {Row} row
 * @param {any} unrolled The roll that dnd5e would have made.
 */
function givenAttack(row, unrolled) {
  const data = rollData(row);
  const { criticalSuccess, criticalFailure, target } = unrolled.options;
  const advantageMode = { all: 0, highest: 1, lowest: -1 }[row.dice?.[0].keep ?? "all"];
  data.terms[0].options = { criticalSuccess, criticalFailure, target, [MODULE]: true };
  const options = { ...unrolled.options, advantageMode, configured: true };
  const roll = unrolled.constructor.fromData({ ...data, class: unrolled.constructor.name, options });
  // dnd5e evaluates it next, and Foundry refuses to do that twice.
  Object.defineProperty(roll, "evaluate", { value: async () => roll });
  return roll;
}

/** dnd5e gives no critical hit to a die that is not a d20, and a given attack may have been rolled on any die. */
function acceptGivenDice() {
  const { prototype } = dnd5e.dice.D20Die;
  const isValid = Object.getOwnPropertyDescriptor(prototype, "isValid")?.get;
  Object.defineProperty(prototype, "isValid", {
    configurable: true,
    get() {
      return Boolean(this.options[MODULE]) || isValid?.call(this);
    },
  });
}

/**
 * @param {string} formula
 * @param {number} steps
 */
function stepDice(formula, steps) {
  return String(formula).replace(DIE, (die, size) => {
    const place = DIE_SIZES.indexOf(Number(size));
    return place < 0 ? die : `d${DIE_SIZES[Math.min(DIE_SIZES.length - 1, Math.max(0, place + steps))]}`;
  });
}

/**
 * @typedef {object} Attack
 * @property {Actor} attacker
 * @property {Item[]} items The weapon and its ammunition.
 * @property {Actor[]} targets
 * @property {boolean | null} hit Null when no target's armour class is known.
 */

/**
 * @param {(attack: Attack) => void} onAttack
 * @param {(item: Item) => number} damageBonus Of our enchantments, which dnd5e ignores on ammunition.
 */
export function listenForAttacks(onAttack, damageBonus) {
  /** As it was when last shot, since the last piece of a batch takes the enchantment with it. */
  const shotBonus = new Map();

  Hooks.on("dnd5e.rollAttackV2", ([roll], { subject }) => {
    const attacker = subject?.actor;
    if (!attacker) return;
    const ammunition = attacker.items.get(roll.options.ammunition);
    if (ammunition) shotBonus.set(ammunition.uuid, damageBonus(ammunition));
    const targets = [...game.user.targets].map((token) => token.actor).filter(Boolean);
    const armor = targets.map((target) => target.system.attributes?.ac?.value).filter(Number.isFinite);
    const hit = armor.length ? Boolean(roll.isCritical || (!roll.isFumble && roll.total >= Math.min(...armor))) : null;
    const items = [attacker.items.get(subject.item.id), ammunition].filter(Boolean);
    onAttack({ attacker, items, targets, hit });
  });

  Hooks.on("dnd5e.preRollDamageV2", ({ ammunition, rolls }) => {
    const bonus = ammunition?.uuid && (shotBonus.get(ammunition.uuid) ?? damageBonus(ammunition));
    if (bonus) rolls[0]?.parts.push(String(bonus));
  });
}
