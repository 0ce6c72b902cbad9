// The entry point of the imitation of dnd5e.
import { createSheet } from "../screens/sheets.mjs";
import { spellListPages } from "../screens/spell-lists.mjs";
import { ACTIVITY_TYPES } from "./activity-types.mjs";
import { ActivityUsageDialog } from "./activity.mjs";
import { ACTOR_MODELS } from "./actor-data.mjs";
import { Actor5e, TokenDocument5e } from "./actor.mjs";
import { ChatMessage5e, MESSAGE_MODELS } from "./chat.mjs";
import { DND5E, flatValue, formatIdentifier, isSix, staticId } from "./config.mjs";
import { ActiveEffect5e, EFFECT_MODELS } from "./effect.mjs";
import { Item5e, ITEM_MODELS } from "./item.mjs";
import { BasicRoll, D20Die, D20Roll, DamageRoll } from "./rolls.mjs";
import { TransformationSetting } from "./transformation.mjs";

const SETTINGS = {
  rulesVersion: "modern",
  restVariant: "normal",
  disableConcentration: false,
  bloodied: "player",
};
const lists = [];

const spellLists = {
  forSpell: (uuid) => new Set(lists.filter((list) => list.uuids.has(uuid))),
  forType: (type, id) => lists.find(({ metadata }) => metadata.type === type && metadata.identifier === id) ?? null,
};

function spellList({ name, system }) {
  const uuids = new Set(system.spells);
  return {
    name,
    uuids,
    metadata: { name, type: system.type, identifier: system.identifier },
    has: (spell) => uuids.has(spell._stats?.compendiumSource ?? spell.uuid ?? spell),
  };
}

function register(documentClass, dataModels) {
  const config = Object.assign(CONFIG[documentClass.documentName], { documentClass });
  Object.assign(config.dataModels, dataModels);
}

globalThis.dnd5e = {
  config: DND5E,
  applications: { activity: { ActivityUsageDialog } },
  dataModels: { settings: { TransformationSetting } },
  dice: { BasicRoll, D20Die, D20Roll, DamageRoll },
  documents: {
    ...{ Actor5e, Item5e, ActiveEffect5e, ChatMessage5e },
    activity: { AttackActivity: ACTIVITY_TYPES.attack.documentClass },
  },
  registry: { spellLists },
  utils: { formatIdentifier, simplifyBonus: flatValue },
};

Hooks.once("init", () => {
  globalThis.dnd5e = game.dnd5e = Object.assign(game.system, globalThis.dnd5e);
  CONFIG.DND5E = Object.assign(DND5E, { activityTypes: ACTIVITY_TYPES });
  register(Actor5e, ACTOR_MODELS);
  register(Item5e, ITEM_MODELS);
  register(ActiveEffect5e, EFFECT_MODELS);
  register(ChatMessage5e, MESSAGE_MODELS);
  register(TokenDocument5e);
  Object.assign(CONFIG.Dice, dnd5e.dice, { rolls: [BasicRoll, D20Roll, DamageRoll] });
  CONFIG.Actor.createSheet = createSheet;
  CONFIG.time.roundTime = 6;
  CONFIG.specialStatusEffects.CONCENTRATING = "concentrating";
  const statuses = Object.entries({ ...DND5E.statusEffects, ...DND5E.conditionTypes });
  CONFIG.statusEffects = statuses.map(([id, status]) => ({
    id,
    _id: staticId(id),
    name: id.capitalize(),
    statuses: status.statuses,
  }));
  if (isSix()) CONFIG.statusEffects = Object.fromEntries(CONFIG.statusEffects.map((status) => [status.id, status]));
  for (const [key, value] of Object.entries(SETTINGS))
    game.settings.register("dnd5e", key, { scope: "world", default: value });
});

Hooks.once("ready", async () => lists.push(...(await spellListPages()).map(spellList)));

Hooks.once("setup", () => {
  const trackable = (...resources) => ({
    bar: ["attributes.hp", ...resources.map((key) => `resources.${key}`)],
    value: [],
  });
  CONFIG.Actor.trackableAttributes = {
    character: trackable("primary", "secondary", "tertiary"),
    npc: trackable("legact"),
  };
});
