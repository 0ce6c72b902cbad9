import { Item } from "../core/actors.mjs";
import { Collection } from "../core/collection.mjs";
import { hide, TypeDataModel } from "../core/data-model.mjs";
import { activityCard } from "../screens/cards.mjs";
import { activityDialog } from "../screens/dialogs.mjs";
import { DND5E, flatValue, formatIdentifier } from "./config.mjs";
import { bonusAt } from "./modifiers.mjs";
import { fieldsFor, ITEM_SCHEMAS } from "./schemas.mjs";

class ActivityCollection extends Collection {
  getByType(type) {
    return this.filter((activity) => activity.type === type);
  }
}

export function prepareUses(uses, getRollData) {
  if (uses.max) uses.max = flatValue(uses.max, Number.isNumeric(uses.max) ? {} : getRollData());
  uses.value = uses.max ? Math.clamp(uses.max - uses.spent, 0, uses.max) : 0;
}

/** Turn the formulas of a spell's or activity's duration, range and target into numbers, or null. */
export function prepareCasting({ duration, range, target }, getRollData) {
  const resolve = (holder, key, applies) => {
    if (!applies || holder[key] === "") holder[key] = null;
    else holder[key] = flatValue(holder[key], Number.isNumeric(holder[key]) ? {} : getRollData());
  };
  resolve(duration, "value", !["inst", "spec", "disp", "dstr", "perm", ""].includes(duration.units));
  resolve(range, "value", ["ft", "mi", "m", "km"].includes(range.units));
  resolve(target.affects, "count", target.affects.type && target.affects.type !== "self");
  for (const key of ["size", "width", "height", "count"]) resolve(target.template, key, target.template.type);
}

class ItemData extends TypeDataModel {
  static defineSchema() {
    const fields = fieldsFor(ITEM_SCHEMAS[this.type]());
    // Activities are built when first read, which keeps an actor's writes cheap.
    if (fields.activities) fields.activities.initialize = (sources, model) => () => model._activitiesFrom(sources);
    return fields;
  }

  _initialize() {
    hide(this, "_activities", null);
    super._initialize();
  }

  _activitiesFrom(sources) {
    if (this._activities) return this._activities;
    this._activities = new ActivityCollection();
    for (const data of Object.values(sources).sort((a, b) => (a.sort ?? 0) - (b.sort ?? 0))) {
      const activity = new DND5E.activityTypes[data.type].documentClass(data, { parent: this });
      this._activities.set(data._id, activity);
      activity.prepareData();
    }
    return this._activities;
  }

  prepareFinalData() {
    if (this.uses) prepareUses(this.uses, () => this.parent.getRollData());
  }
}

class SpellData extends ItemData {
  static migrateData(source) {
    const { mode, prepared } = source.preparation ?? {};
    if (mode) source.method ??= ["prepared", "always"].includes(mode) ? "spell" : mode;
    if (source.preparation) source.prepared ??= mode === "always" ? 2 : Number(prepared ?? 0);
    if (source.sourceClass) source.sourceItem = `class:${source.sourceClass}`;
    return super.migrateData(source);
  }

  get classIdentifier() {
    const [type, identifier] = this.sourceItem.split(":");
    if (type === "subclass") return this.parent.actor?.subclasses[identifier]?.system.classIdentifier ?? "";
    return type === "class" ? identifier : "";
  }

  get canScale() {
    return this.level > 0 && Boolean(DND5E.spellcasting[this.method]?.slots);
  }

  get canPrepare() {
    return Boolean(DND5E.spellcasting[this.method]?.prepares);
  }

  get linkedActivity() {
    return fromUuidSync(this.parent.flags.dnd5e?.cachedFor, { relative: this.parent.actor });
  }

  get scalingIncrease() {
    if (this.level === 0) return Math.floor(((this.parent.actor?.system.cantripLevel?.(this.parent) ?? 0) + 1) / 6);
    const above = (this.linkedActivity?.spell.level ?? 0) - this.level;
    return above > 0 ? above : null;
  }

  prepareFinalData() {
    super.prepareFinalData();
    this.properties.add("mgc");
    this.duration.concentration = this.properties.has("concentration");
    prepareCasting(this, () => this.parent.getRollData());
  }

  async _preCreate({ system = {} }) {
    const { actor } = this.parent;
    if (!actor) return;
    if (!("prepared" in system)) this.updateSource({ prepared: Number(actor.type === "npc" || this.level === 0) });
    const [only, ...others] = Object.values(actor.spellcastingClasses);
    if (!only || others.length || this.sourceItem || ["atwill", "innate", "ritual"].includes(system.method)) return;
    this.updateSource({ sourceItem: `class:${only.identifier}`, method: only.spellcasting.type });
  }
}

class ClassData extends ItemData {
  static migrateData(source) {
    if (source.hitDice) source.hd ??= { denomination: source.hitDice, spent: source.hitDiceUsed };
    if (Array.isArray(source.advancement)) {
      source.advancement = Object.fromEntries(source.advancement.map((entry) => [entry._id, entry]));
    }
    return super.migrateData(source);
  }

  prepareFinalData() {
    const { spellcasting, hd, levels, parent } = this;
    if (hd) Object.assign(hd, { max: levels, value: levels - hd.spent });
    spellcasting.type = { none: undefined, pact: "pact" }[spellcasting.progression];
    if (!["none", "pact"].includes(spellcasting.progression)) spellcasting.type = "spell";
    if (!parent.actor) return;
    const { abilities, attributes } = parent.actor.system;
    const { mod = 0, dc = 8 + attributes.prof } = abilities[spellcasting.ability] ?? {};
    const bonusOf = (type) => flatValue(bonusAt(parent.actor.system, `bonuses.${type}.attack`), parent.getRollData());
    const [attack, melee, ranged] = [mod + attributes.prof, bonusOf("msak"), bonusOf("rsak")];
    spellcasting.levels = levels ?? parent.actor.classes[this.classIdentifier]?.system.levels;
    Object.assign(spellcasting, { attack: attack + (melee === ranged ? melee : 0), save: dc });
  }
}

class EquipmentData extends ItemData {
  get isArmor() {
    return this.type.value in DND5E.armorTypes;
  }

  get proficiencyMultiplier() {
    const { actor } = this.parent;
    if (this.proficient !== null || !actor) return this.proficient ?? 0;
    const category = DND5E.armorProficienciesMap[this.type.value];
    const known = actor.system.traits.armorProf.value;
    return Number(actor.type === "npc" || category === true || known.has(category) || known.has(this.type.baseItem));
  }
}

class WeaponData extends ItemData {
  get attackType() {
    return this.type.value.endsWith("R") ? "ranged" : "melee";
  }

  get proficiencyMultiplier() {
    const { actor } = this.parent;
    if (this.proficient !== null || !actor) return this.proficient ?? 0;
    const known = actor.system.traits.weaponProf.value;
    return Number(actor.type === "npc" || known.has(this.type.value.slice(0, 3)) || known.has(this.type.baseItem));
  }

  get ammunitionOptions() {
    if (!this.properties.has("amm")) return [];
    const fits = ({ value, subtype }) =>
      value === "ammo" && (!this.ammunition.type || subtype === this.ammunition.type);
    const ammunition = this.parent.actor.itemTypes.consumable.filter((item) => fits(item.system.type));
    const option = (item) => ({ item, value: item.id, label: item.name, disabled: !item.system.quantity });
    return ammunition.map(option).sort((a, b) => a.label.localeCompare(b.label));
  }
}

const BASES = { spell: SpellData, class: ClassData, subclass: ClassData, equipment: EquipmentData, weapon: WeaponData };

export const ITEM_MODELS = Object.fromEntries(
  Object.keys(ITEM_SCHEMAS).map((type) => [type, Object.assign(class extends (BASES[type] ?? ItemData) {}, { type })]),
);

export class Item5e extends Item {
  static async createScrollFromSpell(spell) {
    const { level, activities, properties } = spell.toObject().system;
    const flags = { dnd5e: { spellLevel: { value: level, base: level } } };
    const system = { type: { value: "scroll" }, activities, properties };
    const data = { name: `Spell Scroll: ${spell.name}`, type: "consumable", flags, system };
    Hooks.callAll("dnd5e.createScrollFromSpell", spell, data, {});
    return new this(data);
  }

  get identifier() {
    return this.system.identifier || formatIdentifier(this.name);
  }

  get subclass() {
    return this.actor?.items.find(
      ({ type, system }) => type === "subclass" && system.classIdentifier === this.identifier,
    );
  }

  get spellcasting() {
    const fromSubclass = this.type === "class" ? this.subclass?.system.spellcasting : undefined;
    return fromSubclass && fromSubclass.progression !== "none" ? fromSubclass : (this.system.spellcasting ?? null);
  }

  get scalingIncrease() {
    return this.system.scalingIncrease ?? this.flags.dnd5e?.scaling ?? 0;
  }

  get requiresConcentration() {
    return this.system.properties?.has("concentration") ?? false;
  }

  get areEffectsSuppressed() {
    const { equipped, attunement, attuned } = this.system;
    return (equipped === false && this.type !== "consumable") || (attunement === "required" && !attuned);
  }

  getEmbeddedDocument(name, id, options) {
    return name === "Activity" ? this.system.activities?.get(id) : super.getEmbeddedDocument(name, id, options);
  }

  getRollData() {
    const increase = this.flags.dnd5e?.scaling ?? 0;
    const { level, uses, levels } = this.system;
    const scaling = { increase, value: increase + 1, toString: () => String(increase + 1) };
    return { ...this.actor?.getRollData(), item: { level: level + increase, uses, levels }, scaling };
  }

  prepareEmbeddedDocuments() {
    super.prepareEmbeddedDocuments();
    for (const effect of this.effects) {
      if (!effect.isAppliedEnchantment || !effect.active) continue;
      // Changes to activities are beyond the imitation.
      for (const change of effect.changes) if (!/activities[[.]/.test(change.key)) effect.apply(this, { ...change });
    }
  }

  prepareDerivedData() {
    if (!this.actor?._isPreparing) this.system.prepareFinalData?.();
  }

  prepareFinalAttributes() {
    this.system.prepareFinalData?.();
  }

  async use({ chooseActivity, ...usage } = {}, dialog = {}, message = {}) {
    if (this.pack) return undefined;
    const usable = this.system.activities?.filter((activity) => activity.canUse) ?? [];
    if (!usable.length) return this.displayCard();
    const mustChoose = (usable.length > 1 || chooseActivity) && !usage.event?.shiftKey;
    const activity = mustChoose ? await activityDialog(this) : usable[0];
    return activity?.use(usage, dialog, message);
  }

  displayCard() {
    const flags = { dnd5e: { item: { id: this.id, uuid: this.uuid, type: this.type } } };
    const speaker = ChatMessage.getSpeaker({ actor: this.actor });
    return ChatMessage.create({ content: activityCard({ item: this }), flags, speaker }, { rollMode: "roll" });
  }
}
