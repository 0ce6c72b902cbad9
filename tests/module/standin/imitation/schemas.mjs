// The stored fields of actors, items and activities, each written as an example that holds its defaults.
import {
  BooleanField,
  DataField,
  ForeignDocumentField,
  NumberField,
  ObjectField,
  StringField,
} from "../core/fields.mjs";
import { ArrayField, SchemaField, SetField, TypedObjectField } from "../core/nested-fields.mjs";
import { DND5E, isSix } from "./config.mjs";

class FormulaField extends StringField {
  _applyChangeAdd(value, delta) {
    return value ? `${value} + ${delta}` : delta;
  }
}

/** As in dnd5e, an effect that adds "-entry" to a set removes that entry. */
class EditableSetField extends SetField {
  _applyChangeAdd(values, delta) {
    return [...values, ...delta].filter((entry) => !entry.startsWith("-") && !delta.includes(`-${entry}`));
  }
}

function fieldFor(example) {
  if (example instanceof DataField) return example;
  if (example instanceof Set) return new EditableSetField(new StringField(), { initial: [...example] });
  if (Array.isArray(example)) return new ArrayField(fieldFor(example[0]));
  if (typeof example === "boolean") return new BooleanField({ initial: example });
  if (typeof example === "string") return new StringField({ initial: example });
  if (typeof example === "number" || example === null) return new NumberField({ initial: example });
  return new SchemaField(fieldsFor(example));
}

export function fieldsFor(example) {
  return Object.fromEntries(Object.entries(example).map(([name, value]) => [name, fieldFor(value)]));
}

const formula = () => new FormulaField({ initial: "" });
const count = (initial = 0) => new NumberField({ initial, min: 0, integer: true });
const each = (keys, example) => Object.fromEntries(keys.map((key) => [key, example(key)]));
const modifiers = () => ({ mode: 0, min: null, max: null, ...(isSix() && { bonus: formula() }) });
const rollMode = () => ({ roll: modifiers() });
const untilSix = (fields) => (isSix() ? {} : fields);
const ATTACKS = ["mwak", "rwak", "msak", "rsak"];
const trait = () => ({ value: new Set(), bypasses: new Set(), custom: "" });
const SLOTS = [...Array.from({ length: 9 }, (_, index) => `spell${index + 1}`), "pact"];

function creature({ attributes, details, resources, hp }) {
  return {
    abilities: each(Object.keys(DND5E.abilities), () => ({
      ...{ value: count(10), proficient: 0, bonuses: untilSix({ check: formula(), save: formula() }) },
      ...{ check: rollMode(), save: rollMode() },
    })),
    skills: each(Object.keys(DND5E.skills), (key) => ({
      ...{
        value: 0,
        ability: DND5E.skills[key].ability,
        bonuses: { ...untilSix({ check: formula() }), passive: formula() },
      },
      ...rollMode(),
    })),
    attributes: {
      ac: { calc: "default", flat: null },
      hp: { value: count(), max: count(null), temp: count(), tempmax: 0, ...hp },
      init: { bonus: formula(), ...rollMode() },
      movement: { walk: formula() },
      death: { success: count(), failure: count(), ...(isSix() && { threshold: { success: 3, failure: 3 } }) },
      concentration: { limit: count(1), bonuses: { save: formula() }, ...rollMode() },
      exhaustion: count(),
      spellcasting: "",
      ...attributes,
    },
    bonuses: {
      ...untilSix(each(ATTACKS, () => ({ attack: formula(), damage: formula() }))),
      ...untilSix({ abilities: { check: formula(), save: formula(), skill: formula() } }),
      spell: { dc: formula() },
    },
    ...(isSix() && {
      rolls: {
        ability: each(["check", "save", "skill"], modifiers),
        attack: each(ATTACKS, modifiers),
        damage: each(ATTACKS, () => ({ bonus: formula() })),
      },
    }),
    currency: each(["pp", "gp", "ep", "sp", "cp"], () => count()),
    spells: each(SLOTS, () => ({ value: count(), override: count(null) })),
    traits: {
      ...each(["di", "dr", "dv", "ci", "armorProf", "weaponProf"], trait),
      dm: { amount: new TypedObjectField(formula()) },
      size: "med",
    },
    details,
    resources,
  };
}

export const ACTOR_SCHEMAS = {
  character: () => ({
    favorites: [{ type: "", id: "", sort: 0 }],
    ...creature({
      hp: { bonuses: { level: formula(), overall: formula() } },
      details: { originalClass: "" },
      resources: each(["primary", "secondary", "tertiary"], () => ({
        value: 0,
        max: 0,
        sr: false,
        lr: false,
        label: "",
      })),
    }),
  }),
  npc: () =>
    creature({
      hp: { formula: "" },
      attributes: { hd: { spent: count() }, spell: { level: count() } },
      details: { cr: 1, type: { value: "" } },
      resources: { legact: { max: count(), spent: count() } },
    }),
  group: () => ({ members: [{ actor: new ForeignDocumentField({ documentName: "Actor" }) }] }),
};

const uses = () => ({ spent: 0, max: formula(), recovery: [{ period: "lr", type: "recoverAll", formula: "" }] });

const damage = () => ({
  ...{ number: null, denomination: null, bonus: formula(), types: new Set() },
  custom: { enabled: false, formula: "" },
  scaling: { mode: "", number: 1, formula: "" },
});

/** The four groups that an activity inherits from its spell unless it overrides them. */
const casting = (more) => ({
  activation: { type: "action", value: null, condition: "", ...more },
  duration: { value: "", units: "inst", special: "", ...more, ...(more && { concentration: false }) },
  range: { value: "", units: "self", special: "", ...more },
  target: {
    template: { type: "", size: "", width: "", height: "", count: "", units: "ft" },
    affects: { type: "", count: "", choice: false, special: "" },
    ...more,
    ...(more && { prompt: true }),
  },
});

const described = () => ({
  identifier: "",
  description: { value: "", chat: "" },
  source: { rules: "", book: "", custom: "" },
});
const usable = () => ({ ...described(), activities: new ObjectField(), uses: uses(), properties: new Set() });
const physical = () => ({
  ...usable(),
  ...{ quantity: count(1), equipped: false, attuned: false, attunement: "", identified: true, proficient: null },
  ...{
    type: { value: "", subtype: "", baseItem: "" },
    price: { value: 0, denomination: "gp" },
    magicalBonus: formula(),
  },
});
const spellcasting = () => ({ spellcasting: { progression: "none", ability: "" }, advancement: new ObjectField() });

export const ITEM_SCHEMAS = {
  spell: () => ({
    ...usable(),
    ...casting(),
    ...{ level: count(1), school: "", ability: "", method: "", prepared: count(), sourceItem: "" },
    materials: { value: "", consumed: false, cost: 0, supply: 0 },
  }),
  class: () => ({ ...described(), ...spellcasting(), levels: count(1), hd: { denomination: "d6", spent: count() } }),
  subclass: () => ({ ...described(), ...spellcasting(), classIdentifier: "" }),
  weapon: () => ({
    ...physical(),
    damage: { base: damage(), ...(isSix() && { bonus: formula() }) },
    ammunition: { type: "" },
    range: { value: null },
  }),
  equipment: () => ({ ...physical(), armor: { value: null, dex: null, magicalBonus: formula() } }),
  consumable: () => ({ ...physical(), uses: { ...uses(), autoDestroy: false }, damage: { base: damage() } }),
  feat: () => ({ ...usable(), type: { value: "", subtype: "" } }),
  ...each(["tool", "loot", "container"], () => physical),
  ...each(["race", "background"], () => described),
};

export const activitySchema = () => ({
  ...{ _id: "", type: "", name: "", sort: 0, uses: uses() },
  ...casting({ override: false }),
  consumption: {
    spellSlot: true,
    scaling: { allowed: false, max: "" },
    targets: [{ type: "itemUses", target: "", value: "1", scaling: { mode: "", formula: "" } }],
  },
  visibility: { requireAttunement: false, level: { min: null, max: null } },
});

const damaging = () => ({ includeBase: true, onSave: "half", parts: [damage()] });

export const ACTIVITY_SCHEMAS = {
  attack: () => ({
    attack: {
      ability: "",
      bonus: "",
      flat: false,
      critical: { threshold: null },
      type: { value: "", classification: "" },
    },
    damage: damaging(),
  }),
  save: () => ({ save: { ability: new Set(), dc: { calculation: "", formula: "" } }, damage: damaging() }),
  damage: () => ({ damage: damaging() }),
  heal: () => ({ healing: damage() }),
  cast: () => ({
    spell: { uuid: "", level: null, ability: "", properties: new Set(["vocal", "somatic", "material"]) },
  }),
  forward: () => ({ activity: { id: "" } }),
  ...each(["summon", "transform"], () => () => ({ profiles: [{ _id: "" }] })),
  enchant: () => ({ effects: [{ _id: "" }] }),
  ...each(["utility", "check", "order"], () => () => ({})),
};
