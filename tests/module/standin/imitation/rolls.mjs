// dnd5e's three kinds of roll and the hooks around them.
import { buildRolls, rollDialog } from "../screens/dialogs.mjs";
import { originPath } from "./layout.mjs";

const { expandObject, setProperty } = foundry.utils;

export class BasicRoll extends Roll {
  static fromConfig({ parts = [], data, options }) {
    return new this(parts.join(" + "), data, options);
  }

  static getMessageMode() {
    return game.settings.get("core", game.release.generation < 14 ? "rollMode" : "messageMode");
  }

  static applyDefaults() {}

  static async build(config, dialog, message) {
    const hookNames = (config.hookNames = [...config.hookNames, ""]).map((name) => name.capitalize());
    const before = hookNames.flatMap((name) => [`dnd5e.preRoll${name}`, `dnd5e.preRoll${name}V2`]);
    if (!before.every((hook) => Hooks.call(hook, config, dialog, message))) return [];
    this.applyDefaults(config);
    const rolls = await (dialog.configure === false ? buildRolls : rollDialog)(this, config, dialog);
    const after = hookNames.map((name) => `dnd5e.post${name}RollConfiguration`);
    if (!after.every((hook) => Hooks.call(hook, rolls, config, dialog, message)) || !rolls.length) return [];
    for (const roll of rolls) await roll.evaluate();

    message.data = expandObject(message.data ?? {});
    const cardId = config.event?.target?.closest("[data-message-id]")?.dataset.messageId;
    if (cardId) setProperty(message.data, originPath(), cardId);
    const { ammunition } = rolls[0].options;
    if (ammunition) setProperty(message.data, "flags.dnd5e.roll.ammunition", ammunition);
    if (message.create === false) return rolls;
    message.document = await ChatMessage.create({ ...message.data, rolls }, { rollMode: message.rollMode ?? "roll" });
    for (const roll of rolls) roll.parent = message.document;
    return rolls;
  }
}

export class D20Die extends foundry.dice.terms.Die {
  get isValid() {
    return this.faces === 20;
  }
}

export class D20Roll extends BasicRoll {
  static ADV_MODE = { NORMAL: 0, ADVANTAGE: 1, DISADVANTAGE: -1 };

  static applyDefaults(config) {
    for (const { options } of config.rolls) {
      const has = (edge) => Number(Boolean(options[edge] || config[edge]));
      options.advantageMode = has("advantage") - has("disadvantage");
    }
  }

  static fromConfig({ parts = [], data, options }, process) {
    for (const name of ["halflingLucky", "reliableTalent"]) options[name] ??= process[name];
    const die = { 1: "2d20kh", "-1": "2d20kl" }[options.advantageMode] ?? "1d20";
    const minimum = Math.max(options.minimum ?? 1, options.reliableTalent ? 10 : 1);
    const limits = `${minimum > 1 ? `min${minimum}` : ""}${options.maximum < 20 ? `max${options.maximum}` : ""}`;
    return new this([`${die}${options.halflingLucky ? "r1=1" : ""}${limits}`, ...parts].join(" + "), data, options);
  }

  get d20() {
    return this.terms[0];
  }

  get hasAdvantage() {
    return this.options.advantageMode === 1;
  }

  get hasDisadvantage() {
    return this.options.advantageMode === -1;
  }

  get isCritical() {
    return Reflect.get(D20Die.prototype, "isValid", this.d20) && this.d20.total >= (this.options.criticalSuccess ?? 20);
  }

  get isFumble() {
    return this.d20.total === 1;
  }
}

export class DamageRoll extends BasicRoll {
  static applyDefaults(config) {
    for (const roll of config.rolls) (roll.options ??= {}).isCritical ??= config.isCritical;
  }

  /** A critical hit doubles top-level dice only. */
  static fromConfig(config) {
    const roll = super.fromConfig(config);
    return roll.isCritical ? roll.alter(2, 0) : roll;
  }

  get isCritical() {
    return this.options.isCritical === true;
  }
}
