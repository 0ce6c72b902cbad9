// Loaded before the real dnd5e: empty stand-ins for the canvas, sidebar and sheet classes that it builds on.
import { DataModel, TypeDataModel } from "../core/data-model.mjs";
import { ActiveEffectTypeDataModel } from "../core/effects.mjs";
import * as coreElements from "./elements.mjs";
import * as formFields from "./form-fields.mjs";
import { HandlebarsApplicationMixin } from "./parts.mjs";
import { Handlebars, loadTemplates, renderTemplate } from "./templates.mjs";

/** Something to extend, construct, call or read from, that does nothing. Called with a class, it is a mixin. */
function placeholder() {
  const base = function () {};
  const members = new Map();
  const proxy = new Proxy(base, {
    apply: (target, self, [first]) => (typeof first === "function" ? class extends first {} : undefined),
    get(target, key, receiver) {
      if (key in target || typeof key === "symbol" || key === "then") return Reflect.get(target, key, receiver);
      if (/^[A-Z_]+$/.test(key)) return key === "LOCALIZATION_PREFIXES" ? [] : {};
      if (receiver !== proxy) return undefined;
      if (!members.has(key)) members.set(key, placeholder());
      return members.get(key);
    },
  });
  return proxy;
}

/** A namespace that answers for every name that core does not define. */
function padded(namespace = {}) {
  return new Proxy(namespace, {
    get: (target, key) => (typeof key === "symbol" ? target[key] : (target[key] ??= placeholder())),
  });
}

const { applications, data, documents, helpers } = foundry;
Object.assign(applications, {
  elements: { ...coreElements },
  fields: formFields,
  handlebars: { loadTemplates, renderTemplate },
});
Object.assign(applications.api, { HandlebarsApplicationMixin });
for (const key of ["api", "sheets", "ux", "elements", "handlebars"]) applications[key] = padded(applications[key]);
globalThis.Handlebars = Handlebars;
const KeyboardManager = {
  MODIFIER_CODES: { Alt: [], Control: [], Shift: [] },
  MODIFIER_KEYS: { ALT: "Alt", CONTROL: "Control", SHIFT: "Shift" },
};
helpers.interaction = padded({ KeyboardManager });
for (const name of ["Actor", "Item", "ChatMessage", "User", "ActiveEffect"]) documents[`Base${name}`] = documents[name];
Object.assign(data, {
  CalendarData: class extends DataModel {},
  TerrainData: class extends DataModel {},
  regionBehaviors: { RegionBehaviorType: class extends TypeDataModel {} },
  SIMPLIFIED_GREGORIAN_CALENDAR_CONFIG: {},
});
if (game.release.generation >= 14) data.ActiveEffectTypeDataModel = ActiveEffectTypeDataModel;
Object.assign(foundry, { applications: padded(applications), documents: padded(documents), helpers: padded(helpers) });
Object.assign(foundry, { canvas: padded(), appv1: padded() });

const UI_GLOBALS = "Application FormApplication Dialog HandlebarsHelpers Folder PIXI Adventure RegionBehavior";
for (const name of UI_GLOBALS.split(" ")) globalThis[name] = placeholder();
globalThis.FormApplication._customElements = [];
globalThis.Color = class Color extends Number {
  static from = (value) => new Color(value);
};
globalThis.fetch ??= async () => ({ ok: false, json: async () => ({}), text: async () => "" });

Object.assign(CONFIG, {
  ...{
    Adventure: {},
    CombatantGroup: {},
    Note: {},
    ui: {},
    ux: {},
    fontDefinitions: {},
    compendium: { uuidRedirects: {} },
  },
  compatibility: { excludePatterns: [] },
  MeasuredTemplate: { defaults: {} },
  Canvas: { layers: { tokens: {} }, detectionModes: {} },
  RegionBehavior: { dataModels: {}, typeIcons: {} },
  TextEditor: { enrichers: [] },
});
CONFIG.Token.movement = { actions: { crawl: {}, jump: {} } };
Object.assign(game, { compendiumArt: { enabled: false }, tooltip: {}, keyboard: { downKeys: new Set() } });
game.settings.register("core", "uiConfig", { default: { colorScheme: {} } });
