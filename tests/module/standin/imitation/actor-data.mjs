// The derived data of characters and NPCs.
import { TypeDataModel } from "../core/data-model.mjs";
import { DND5E, flatValue, isLegacy, isSix, staticId } from "./config.mjs";
import { bonusAt, moveBonuses } from "./modifiers.mjs";
import { ACTOR_SCHEMAS, fieldsFor } from "./schemas.mjs";
import { casterLevel, pactLevel, slotsFor } from "./slots.mjs";

const proficiencyAt = (level) => Math.floor((level + 7) / 4);
const proficiency = (prof, multiplier) => {
  const flat = Math.floor(prof * multiplier);
  return { multiplier, flat, term: String(flat), hasProficiency: flat > 0 };
};
const sum = (entries, valueOf) => entries.reduce((total, entry) => total + valueOf(entry), 0);

function classHitPoints({ system }, conModifier) {
  const rolled = Object.values(system.advancement).find(({ type }) => type === "HitPoints")?.value ?? {};
  const faces = Number(system.hd.denomination.slice(1));
  return sum(Object.values(rolled), (roll) =>
    Math.max(1, ({ max: faces, avg: faces / 2 + 1 }[roll] ?? roll) + conModifier),
  );
}

class CreatureData extends TypeDataModel {
  static migrateData(source) {
    if (isSix()) moveBonuses(source);
    return super.migrateData(source);
  }

  get isCreature() {
    return true;
  }

  get classItems() {
    return this.parent.items.filter((item) => item.type === "class");
  }

  prepareBaseData() {
    this.details.level = sum(this.classItems, (item) => item.system.levels);
    this.attributes.ac.bonus = 0;
  }

  prepareDerivedData() {
    const exhaustion = this.parent.effects.get(staticId("exhaustion"));
    this.attributes.exhaustion = exhaustion ? exhaustion.exhaustionLevel : 0;
    for (const ability of Object.values(this.abilities)) ability.mod = Math.floor((ability.value - 10) / 2);
    const rollData = this.parent.getRollData();
    const flat = (...formulas) => sum(formulas, (formula) => flatValue(formula, rollData));
    this._prepareAbilities(flat);
    this._prepareSkills(flat);
    this._prepareHitPoints(flat);
    this._prepareSlots();
    this.attributes.ac.value = (this.attributes.ac.flat ?? 10 + this.abilities.dex.mod) + this.attributes.ac.bonus;
  }

  _hasCheckDisadvantage() {
    return this.parent.statuses.has("poisoned") || (isLegacy() && this.attributes.exhaustion >= 1);
  }

  _prepareAbilities(flat) {
    const { attributes, bonuses } = this;
    const prof = attributes.prof ?? 0;
    const jack = isLegacy() && this.parent.flags.dnd5e?.jackOfAllTrades ? 0.5 : 0;
    for (const [key, ability] of Object.entries(this.abilities)) {
      for (const [type, multiplier] of Object.entries({ check: jack, save: ability.proficient })) {
        const bonus = flat(
          bonusAt(this, `abilities.${key}.bonuses.${type}`),
          bonusAt(this, `bonuses.abilities.${type}`),
        );
        const trained = proficiency(prof, multiplier);
        // The old names are left out, as they are from dnd5e 6.2 on.
        if (isSix()) Object.assign(ability[type], { bonus, prof: trained });
        else Object.assign(ability, { [`${type}Bonus`]: bonus, [`${type}Prof`]: trained });
        if (type === "save") ability.save.value = ability.mod + bonus + trained.flat;
      }
      ability.attack = isSix() ? { value: ability.mod + prof } : ability.mod + prof;
      ability.dc = 8 + ability.mod + prof + flat(bonuses.spell.dc);
      if (this._hasCheckDisadvantage()) ability.check.roll.mode = Math.max(-1, ability.check.roll.mode - 1);
      if (isLegacy() && attributes.exhaustion >= 3) ability.save.roll.mode = Math.max(-1, ability.save.roll.mode - 1);
    }
    const { mod = 0, dc = 8 + prof } = this.abilities[attributes.spellcasting] ?? {};
    attributes.spell = { ...attributes.spell, mod, attack: mod + prof, dc };
  }

  _prepareSkills(flat) {
    const untrained = this.parent.flags.dnd5e?.jackOfAllTrades ? 0.5 : 0;
    for (const [key, skill] of Object.entries(this.skills)) {
      const ability = this.abilities[skill.ability];
      skill.proficient = skill.value = skill.value || untrained;
      skill.mod = ability?.mod ?? 0;
      skill.bonus = flat(bonusAt(this, `skills.${key}.bonuses.check`), bonusAt(this, "bonuses.abilities.skill"));
      skill.bonus += ability?.checkBonus ?? ability?.check.bonus ?? 0;
      skill.prof = proficiency(this.attributes.prof, skill.value);
      skill.total = skill.mod + skill.bonus + skill.prof.flat;
      skill.passive = 10 + skill.total + flat(skill.bonuses.passive);
    }
  }

  _prepareHitPoints(flat) {
    const { hp, exhaustion } = this.attributes;
    if (hp.max === null || this.isNPC) {
      const bonus = flat(hp.bonuses?.level) * this.details.level + flat(hp.bonuses?.overall);
      hp.max += bonus + sum(this.classItems, (item) => classHitPoints(item, this.abilities.con.mod));
    }
    if (isLegacy() && exhaustion >= 4) hp.max = Math.floor(hp.max / 2);
    hp.effectiveMax = Math.max(0, hp.max + hp.tempmax);
    hp.value = Math.min(hp.value, hp.effectiveMax);
    hp.damage = hp.effectiveMax - hp.value;
  }

  _casterClasses() {
    return this.classItems.map((item) => ({ progression: item.spellcasting.progression, levels: item.system.levels }));
  }

  _prepareSlots() {
    for (const [key, derived] of Object.entries(slotsFor(this._casterClasses(), isLegacy() ? "legacy" : "modern"))) {
      const slot = Object.assign(this.spells[key], derived, { label: key });
      slot.max = slot.override ?? slot.max;
    }
    const { pact } = this.spells;
    pact.value = Math.min(pact.value, pact.max);
    if (pact.max) pact.level ||= 1;
  }
}

class CharacterData extends CreatureData {
  static defineSchema = () => fieldsFor(ACTOR_SCHEMAS.character());

  get isCharacter() {
    return true;
  }

  prepareBaseData() {
    super.prepareBaseData();
    const max = this.details.level;
    this.attributes.prof = proficiencyAt(max);
    this.attributes.hd = { max, value: max - sum(this.classItems, (item) => item.system.hd.spent) };
  }

  cantripLevel() {
    return this.details.level;
  }
}

class NPCData extends CreatureData {
  static defineSchema = () => fieldsFor(ACTOR_SCHEMAS.npc());

  static migrateData(source) {
    const level = source.details?.spellLevel;
    if (level !== undefined)
      foundry.utils.mergeObject(source, { "attributes.spell.level": level }, { overwrite: false });
    return super.migrateData(source);
  }

  get isNPC() {
    return true;
  }

  prepareBaseData() {
    super.prepareBaseData();
    const { attributes, details } = this;
    const [, dice = 0, faces = 8] = attributes.hp.formula.match(/(\d+)d(\d+)/) ?? [];
    const max = Number(dice) + details.level;
    Object.assign(attributes.hd, { max, value: Math.max(0, max - attributes.hd.spent), denomination: Number(faces) });
    attributes.prof = details.cr === null ? null : proficiencyAt(Math.max(details.cr, details.level, 1));
  }

  _casterClasses() {
    const classes = super._casterClasses();
    const fromClasses = casterLevel(classes, isLegacy() ? "legacy" : "modern") || pactLevel(classes);
    if (fromClasses) {
      this.attributes.spell.level = fromClasses;
      return classes;
    }
    const levelled = this.parent.items.filter(({ type, system }) => type === "spell" && system.level);
    const methods = new Set(
      levelled.map(({ system }) => system.method).filter((key) => DND5E.spellcasting[key]?.slots),
    );
    const progressions = methods.size ? [...methods].map((key) => (key === "pact" ? key : "full")) : ["full"];
    return progressions.map((progression) => ({ progression, levels: this.attributes.spell.level }));
  }

  cantripLevel(spell) {
    const { level, cr } = this.details;
    return spell.system.method === "innate" ? cr : level || this.attributes.spell.level;
  }
}

class GroupData extends TypeDataModel {
  static defineSchema = () => fieldsFor(ACTOR_SCHEMAS.group());

  get isGroup() {
    return true;
  }
}

export const ACTOR_MODELS = { character: CharacterData, npc: NPCData, group: GroupData };
