// Lays core's classes out under the global names that Foundry gives them.
import { Actor, Item } from "./actors.mjs";
import { ActorSheetV2, ApplicationV2, DocumentSheetV2, instances } from "./applications.mjs";
import { ChatMessage } from "./chat.mjs";
import { Collection, DocumentCollection } from "./collection.mjs";
import { Combat, Combatant } from "./combat.mjs";
import { CONST } from "./constants.mjs";
import { DataModel, TypeDataModel } from "./data-model.mjs";
import { DialogV2 } from "./dialog.mjs";
import * as terms from "./dice-terms.mjs";
import { Document } from "./document.mjs";
import { ActiveEffect } from "./effects.mjs";
import * as fields from "./fields.mjs";
import { FormDataExtended } from "./form-data.mjs";
import { Hooks } from "./hooks.mjs";
import { host } from "./host.mjs";
import { Localization } from "./i18n.mjs";
import { JournalEntry, JournalEntryPage } from "./journal.mjs";
import * as nestedFields from "./nested-fields.mjs";
import { CompendiumCollection } from "./packs.mjs";
import { Roll } from "./roll.mjs";
import { Scene, TokenDocument } from "./scenes.mjs";
import { Setting } from "./settings.mjs";
import { RollTable, TableResult } from "./tables.mjs";
import { User } from "./users.mjs";
import * as utils from "./utils.mjs";
import { fromUuid, fromUuidSync, parseUuid } from "./uuid.mjs";

const DOCUMENTS = {
  ...{ ActiveEffect, Actor, ChatMessage, Combat, Combatant, Item, JournalEntryPage, RollTable, Scene, Setting },
  ...{ JournalEntry, TableResult, TokenDocument, User },
};

function createConfig() {
  const documents = Object.values(DOCUMENTS).map((documentClass) => [
    documentClass.documentName,
    { documentClass, dataModels: {}, typeLabels: {}, compendiumIndexFields: [] },
  ]);
  return {
    ...Object.fromEntries(documents),
    Dice: {
      rolls: [Roll],
      terms: { d: terms.Die },
      termTypes: { ...terms },
      functions: {},
      // An unscripted d20 shows 2 to 18, since a chance critical hit would double the damage that a test expects.
      randomUniform: () => 0.05 + 0.85 * Math.random(),
    },
    queries: {},
    sounds: { dice: "sounds/dice.wav" },
    specialStatusEffects: { DEFEATED: "dead", INVISIBLE: "invisible", BLIND: "blind" },
    statusEffects: [{ id: "dead", name: "Dead" }],
    time: { roundTime: 0, turnTime: 0 },
  };
}

function createNotifications() {
  const notify = (key, type = "info", { localize, format, permanent = false } = {}) => {
    const message = format ? game.i18n.format(key, format) : localize ? game.i18n.localize(key) : String(key);
    const notification = { type, message, permanent, remove() {} };
    host.notify(notification);
    return notification;
  };
  const level = (type) => (message, options) => notify(message, type, options);
  const levels = { info: level("info"), warn: level("warning"), error: level("error"), success: level("success") };
  return { notify, ...levels, remove() {} };
}

export function installGlobals() {
  const saveDataToFile = (data, type, name) => host.downloads.push({ data, type, name });
  const foundry = {
    CONST,
    abstract: { DataModel, TypeDataModel, Document },
    applications: {
      api: { ApplicationV2, DialogV2, Dialog: DialogV2, DocumentSheetV2 },
      sheets: { ActorSheetV2 },
      ux: {
        FormDataExtended,
        TextEditor: {
          implementation: {
            enrichHTML: async (html) => html ?? "",
            getDragEventData: (event) => JSON.parse(event.dataTransfer.getData("text/plain")),
          },
        },
      },
      instances,
    },
    data: { fields: { ...fields, ...nestedFields }, validators: { isValidId: (id) => /^[a-zA-Z0-9]{16}$/.test(id) } },
    dice: { Roll, terms: { ...terms } },
    documents: {
      ...DOCUMENTS,
      collections: { CompendiumCollection, Actors: DocumentCollection, Items: DocumentCollection },
    },
    helpers: { Hooks, Localization },
    utils: { ...utils, Collection, fromUuid, fromUuidSync, parseUuid, saveDataToFile, logCompatibilityWarning() {} },
  };
  Object.assign(globalThis, DOCUMENTS, { foundry, Collection, CONST, Hooks, Roll, fromUuid, fromUuidSync });
  globalThis.CONFIG = createConfig();
  globalThis.getDocumentClass = (name) => CONFIG[name].documentClass;
  globalThis.ui = { notifications: createNotifications(), windows: {} };
  globalThis.canvas = { ready: false, scene: null, tokens: { controlled: [], placeables: [], get() {} } };
}
