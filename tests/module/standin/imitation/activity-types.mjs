// The kinds of activity, and the attack and damage rolls that follow a use.
import { Item } from "../core/actors.mjs";
import { Activity, ActivityUsageDialog } from "./activity.mjs";
import { isSix, staticId } from "./config.mjs";
import { exhaustionPenalty } from "./d20-tests.mjs";
import { originPath, subjectData } from "./layout.mjs";
import { bonusAt, modifiersOf } from "./modifiers.mjs";
import { DamageRoll } from "./rolls.mjs";
import { ACTIVITY_SCHEMAS } from "./schemas.mjs";

const { mergeObject } = foundry.utils;
const fromCard = (results) => ({ data: { [originPath()]: results.message?.id } });

function scaledFormula({ number, denomination, bonus, custom, scaling }, increase) {
  const steps = { whole: increase, half: Math.floor(increase / 2) }[scaling.mode] ?? 0;
  const extraDice = (scaling.number ?? 0) * steps;
  const dice = number + extraDice && denomination ? `${number + extraDice}d${denomination}` : "";
  const own = custom.enabled
    ? [custom.formula.replace(/^\d+(?=d)/, (count) => Number(count) + extraDice)]
    : [dice, bonus];
  const added =
    steps && scaling.formula && new Roll(scaling.formula).alter(steps, 0, { multiplyNumeric: true }).formula;
  return [...own, added].filterJoin(" + ");
}

class DamagingActivity extends Activity {
  get _damageParts() {
    return this.damage.parts;
  }

  get _rollActions() {
    return this._damageParts.length ? ["rollDamage"] : [];
  }

  _rollMessage(type, message) {
    const speaker = ChatMessage.getSpeaker({ actor: this.actor });
    return mergeObject(
      {
        create: true,
        data: { flavor: `${this.item.name} - ${type}`, ...subjectData(this.messageFlags, type), speaker },
      },
      message,
    );
  }

  _damageRoll(part, scaling) {
    const properties = [...this.item.system.properties].filter((key) => ["mgc", "sil", "ada"].includes(key));
    const parts = [scaledFormula(part, scaling ?? this.item.scalingIncrease)].filter(Boolean);
    return {
      parts,
      data: this.getRollData(),
      options: { type: part.types.first(), types: [...part.types], properties },
    };
  }

  getDamageConfig(config = {}) {
    const own = this._damageParts
      .map((part) => this._damageRoll(part, config.scaling))
      .filter(({ parts }) => parts.length);
    return { ...config, rolls: [...own, ...(config.rolls ?? [])] };
  }

  async rollDamage(config = {}, dialog = {}, message = {}) {
    const process = { ...this.getDamageConfig(config), hookNames: ["damage"], subject: this };
    const messageConfig = this._rollMessage(this.type === "heal" ? "healing" : "damage", message);
    const rolls = await DamageRoll.build(process, { ...dialog }, messageConfig);
    if (!rolls.length) return undefined;
    const damageType = { ...rolls.map((roll) => roll.options.type) };
    if (this.item.isOwner && this.actor.items.has(this.item.id))
      await this.item.setFlag("dnd5e", `last.${this.id}`, { damageType });
    for (const hook of ["dnd5e.rollDamage", "dnd5e.rollDamageV2"]) Hooks.callAll(hook, rolls, { subject: this });
    return rolls;
  }

  async _onChatAction(action, event, card) {
    if (action === "rollDamage" || action === "rollHealing") await this.rollDamage({ event });
    else await super._onChatAction(action, event, card);
  }
}

class SaveActivity extends DamagingActivity {
  get _dc() {
    return this.actor.system.abilities[this.spellcastingAbility]?.dc;
  }

  get _rollActions() {
    return ["rollSave", ...super._rollActions];
  }

  /** There is no canvas to select tokens on, so the user's own character saves. */
  async _onChatAction(action, event, card) {
    if (action !== "rollSave") return super._onChatAction(action, event, card);
    return game.user.character?.rollSavingThrow({ event, ability: this.save.ability.first() });
  }
}

class DamageActivity extends DamagingActivity {
  _triggerSubsequentActions({ event }, results) {
    this.rollDamage({ event }, {}, fromCard(results));
  }
}

class HealActivity extends DamageActivity {
  get _damageParts() {
    return [this.healing];
  }

  get _rollActions() {
    return ["rollHealing"];
  }
}

class AttackActivity extends DamagingActivity {
  get _isWeapon() {
    return this.item.type === "weapon";
  }

  get _rollActions() {
    return ["rollAttack", ...(this._isWeapon ? ["rollDamage"] : super._rollActions)];
  }

  get actionType() {
    return `${this.attack.type.value === "ranged" ? "r" : "m"}${this.isSpell ? "s" : "w"}ak`;
  }

  get ability() {
    if (this.attack.ability === "spellcasting" || (this.isSpell && !this.attack.ability))
      return this.spellcastingAbility;
    const { str, dex } = this.actor?.system.abilities ?? {};
    const isNimble =
      this.attack.type.value === "ranged" || (this.item.system.properties.has("fin") && dex?.mod > str?.mod);
    return this.attack.ability || (isNimble ? "dex" : "str");
  }

  prepareData() {
    this.attack.type.value ||= this.item.system.attackType ?? "melee";
    this.attack.type.classification ||= this.isSpell ? "spell" : "weapon";
    super.prepareData();
  }

  getDamageConfig(config = {}) {
    const process = super.getDamageConfig(config);
    if (this._isWeapon && this.damage.includeBase) {
      const base = { ...this._damageRoll(this.item.system.damage.base), base: true };
      base.parts.push(...["@mod", this.item.system.magicalBonus].filter(Boolean));
      process.rolls.unshift(base);
    }
    const fromAmmunition = config.ammunition && this._damageRoll(config.ammunition.system.damage.base);
    if (fromAmmunition?.parts.length) process.rolls.splice(1, 0, fromAmmunition);
    const bonus = bonusAt(this.actor.system, `bonuses.${this.actionType}.damage`);
    process.rolls[0]?.parts.push(
      ...[bonus, isSix() ? this.item.system.damage?.bonus : this.item.system.damageBonus].filter(Boolean),
    );
    return process;
  }

  get _modifiers() {
    const paths = { bonuses: [`bonuses.${this.actionType}.attack`], newRolls: [`rolls.attack.${this.actionType}`] };
    return modifiersOf(this.actor, "attack", paths);
  }

  _attackParts() {
    if (this.attack.flat) return [this.attack.bonus || "0"];
    const { proficiencyMultiplier = 1, magicalBonus } = this.item.system;
    const extras = [this.attack.bonus, magicalBonus, ...this._modifiers.formulas, exhaustionPenalty(this.actor)];
    return ["@mod", this.actor.system.attributes.prof * proficiencyMultiplier, ...extras].filter(Boolean).map(String);
  }

  async rollAttack(config = {}, dialog = {}, message = {}) {
    const remembered = this.item.getFlag("dnd5e", `last.${this.id}.ammunition`);
    const ammunition = config.ammunition ?? remembered ?? this.item.system.ammunitionOptions?.[0]?.value;
    const options = {
      ...this._modifiers.options,
      ammunition,
      criticalSuccess: this.attack.critical.threshold ?? 20,
      ...config.rolls?.[0]?.options,
    };
    const rolls = [{ parts: config.rolls?.[0]?.parts ?? [], options }];
    const { halflingLucky } = this.actor.flags.dnd5e ?? {};
    const process = { halflingLucky, ...config, ammunition, rolls, hookNames: ["attack", "d20Test"], subject: this };
    const buildConfig = (_, roll) => {
      roll.parts = [...roll.parts, ...this._attackParts()];
      roll.data = { ...this.getRollData(), ...roll.data };
    };
    const dialogConfig = mergeObject({ options: { buildConfig } }, dialog);
    const rolled = await CONFIG.Dice.D20Roll.build(process, dialogConfig, this._rollMessage("attack", message));
    if (!rolled.length) return null;

    const fired = this.actor.items.get(rolled[0].options.ammunition);
    const ammoUpdate = fired ? { id: fired.id, quantity: Math.max(0, fired.system.quantity - 1) } : null;
    if (fired) {
      ammoUpdate.destroy = fired.system.uses.autoDestroy && !ammoUpdate.quantity;
      await this.item.setFlag("dnd5e", `last.${this.id}`, { ammunition: fired.id });
    }
    for (const hook of ["dnd5e.rollAttack", "dnd5e.rollAttackV2"])
      Hooks.callAll(hook, rolled, { subject: this, ammoUpdate });
    if (fired) await (ammoUpdate.destroy ? fired.delete() : fired.update({ "system.quantity": ammoUpdate.quantity }));
    Hooks.callAll("dnd5e.postRollAttack", rolled, { subject: this });
    return rolled;
  }

  _triggerSubsequentActions({ event }, results) {
    this.rollAttack({ event }, {}, fromCard(results));
  }

  async _onChatAction(action, event, card) {
    if (action === "rollAttack") return this.rollAttack({ event });
    if (action !== "rollDamage") return super._onChatAction(action, event, card);
    const attack = card.getAssociatedRolls("attack").at(-1);
    const ammunition = this.actor.items.get(attack?.getFlag("dnd5e", "roll.ammunition"));
    return this.rollDamage({ event, ammunition, isCritical: attack?.rolls[0].isCritical });
  }
}

class CastActivity extends Activity {
  get cachedSpell() {
    return this.actor?.items.find((item) => item.flags.dnd5e?.cachedFor === this.relativeUUID);
  }

  async getCachedSpellData() {
    const original = await fromUuid(this.spell.uuid);
    const changes = [
      { key: "system.method", mode: 5, value: "spell" },
      ...[...this.spell.properties].map((key) => ({ key: "system.properties", mode: 2, value: `-${key}` })),
    ];
    const enchantment = {
      _id: staticId("spellchanges"),
      type: "enchantment",
      name: "Spell Changes",
      ...(isSix() ? { transfer: true, system: { origin: { activity: this.uuid } } } : { origin: this.uuid }),
      changes,
    };
    return mergeObject(original.toObject(), {
      effects: [...original.effects.toObject(), enchantment],
      "flags.dnd5e.cachedFor": this.relativeUUID,
      "system.sourceItem": `${this.item.type}:${this.item.identifier}`,
      "_stats.compendiumSource": this.spell.uuid,
    });
  }

  async use(usage = {}, dialog = {}, message = {}) {
    if (!this.item.isOwner) return void ui.notifications.error("You may not use this activity.");
    if (!Hooks.call("dnd5e.preUseLinkedSpell", this, usage, dialog, message)) return undefined;
    const spell = this.cachedSpell ?? (await Item.create(await this.getCachedSpellData(), { parent: this.actor }));
    const results = await spell.use(usage, dialog, message);
    if (results) Hooks.callAll("dnd5e.postUseLinkedSpell", this, usage, results);
    return results;
  }
}

class ForwardActivity extends Activity {
  prepareData() {
    super.prepareData();
    for (const key of ["duration", "range", "target"]) this[key] = undefined;
  }

  async use(usage = {}, dialog = {}, message = {}) {
    const forwarded = { cause: { activity: this.relativeUUID }, consume: { resources: false, spellSlot: false } };
    return this.item.system.activities.get(this.activity.id)?.use(mergeObject(forwarded, usage), dialog, message);
  }
}

const BASES = {
  ...{ attack: AttackActivity, cast: CastActivity, damage: DamageActivity },
  ...{ forward: ForwardActivity, heal: HealActivity, save: SaveActivity },
};

function activityType(type) {
  const hasOwnDialog = ["summon", "enchant", "transform"].includes(type);
  const dialog = hasOwnDialog ? class extends ActivityUsageDialog {} : ActivityUsageDialog;
  const documentClass = class extends (BASES[type] ?? Activity) {
    static metadata = { name: "Activity", type, usage: { dialog } };
  };
  return [type, { documentClass }];
}

export const ACTIVITY_TYPES = Object.fromEntries(Object.keys(ACTIVITY_SCHEMAS).map(activityType));
