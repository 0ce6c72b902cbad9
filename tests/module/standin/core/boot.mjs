// Starts one client: globals, the game system, modules, the world's documents, and core's start-up hooks.
import { ChatLog } from "./chat.mjs";
import { Collection, DocumentCollection } from "./collection.mjs";
import { useCore14 } from "./core14.mjs";
import { giveEffectTypesChanges } from "./effects.mjs";
import { installGlobals } from "./globals.mjs";
import { host } from "./host.mjs";
import { Localization } from "./i18n.mjs";
import { CompendiumCollection } from "./packs.mjs";
import { extendPrimitives } from "./primitives.mjs";
import { Scenes } from "./scenes.mjs";
import { ClientSettings, GameTime } from "./settings.mjs";
import { Players, Users } from "./users.mjs";
import { deepClone } from "./utils.mjs";
import { receiveWrite } from "./writes.mjs";

const WORLD_COLLECTIONS = ["User", "Actor", "Item", "Scene", "Combat", "RollTable", "JournalEntry", "ChatMessage"];
const BUILDS = { 13: 351, 14: 367 };
let socketListeners = [];

const socket = {
  connected: true,
  on: (name, listener) => void socketListeners.push({ name, listener }),
  off(name, listener) {
    socketListeners = socketListeners.filter(
      (entry) => entry.name !== name || (listener && entry.listener !== listener),
    );
  },
  emit(name, data, options) {
    // Foundry relays nothing for a module whose manifest does not ask for a socket.
    if (name.startsWith("module.") && !game.modules.get(name.slice(7))?.socket) return;
    host.send({ kind: "socket", name, data, recipients: options?.recipients });
  },
};

const RECEIVERS = {
  write: receiveWrite,
  socket({ name, data, senderId }) {
    for (const entry of socketListeners) if (entry.name === name) entry.listener(data, senderId);
  },
  presence({ userId, active }) {
    game.users._announce(userId, active);
  },
};

/** Handle one JSON message from the database. */
export function receive(json) {
  const message = JSON.parse(json);
  RECEIVERS[message.kind](message);
}

function createGame(welcome) {
  const { generation, system, modules, lang } = host;
  const version = `${generation}.${BUILDS[generation]}`;
  return {
    ready: false,
    version,
    release: { generation, build: BUILDS[generation], version },
    userId: welcome.userId,
    world: { ...welcome.world, system: system.manifest.id, flags: {} },
    system: deepClone(system.manifest),
    modules: new Collection(modules.map(({ manifest, active }) => [manifest.id, { ...deepClone(manifest), active }])),
    collections: new Collection([["Setting", new DocumentCollection("Setting")]]),
    packs: new Collection(),
    i18n: new Localization(lang),
    settings: new ClientSettings(),
    keybindings: { register() {}, get: () => [] },
    clipboard: { copyPlainText: async (text) => void host.clipboard.push(text) },
    socket,
    canvas,
    get user() {
      return this.users?.get(this.userId) ?? null;
    },
    get combat() {
      return this.combats?.find((combat) => combat.active) ?? null;
    },
  };
}

function registerCoreSettings() {
  game.settings.register("core", "time", { scope: "world", type: Number, default: 0 });
  game.settings.register("core", "language", { type: String, default: host.lang });
  if (host.generation < 14) game.settings.register("core", "rollMode", { type: String, default: "publicroll" });
  else game.settings.register("core", "messageMode", { type: String, default: "public" });
}

function loadCollection(collection, entries) {
  for (const data of entries) collection.set(data._id, new collection.documentClass(data));
}

function loadDocuments({ documents, activeUsers }) {
  for (const pack of host.packs) game.packs.set(pack.id, new CompendiumCollection(pack));
  for (const name of WORLD_COLLECTIONS) {
    const collection = new ({ User: Users, Scene: Scenes }[name] ?? DocumentCollection)(name);
    game.collections.set(name, collection);
    game[collection.documentClass.metadata.collection] = collection;
    loadCollection(collection, documents[name]);
  }
  for (const id of activeUsers) game.users.get(id).active = true;
  game._documentsReady = true;
  for (const name of WORLD_COLLECTIONS) game.collections.get(name).forEach((entry) => entry._safePrepareData());
}

/** `welcomeJson` is what the database gave this connection. Hold its later messages back until this resolves. */
export async function boot(services, welcomeJson) {
  const welcome = JSON.parse(welcomeJson);
  Object.assign(host, services);
  extendPrimitives();
  installGlobals();
  globalThis.game = createGame(welcome);
  if (host.generation >= 14) useCore14();
  loadCollection(game.collections.get("Setting"), welcome.documents.Setting);
  registerCoreSettings();
  game.time = new GameTime();

  const packages = [host.system, ...host.modules.filter(({ active }) => active)];
  for (const entry of packages) await entry.load();
  Hooks.callAll("init");
  if (host.generation >= 14) giveEffectTypesChanges();
  game.i18n._load(packages);
  Hooks.callAll("i18nInit");
  loadDocuments(welcome);
  Hooks.callAll("setup");
  ui.chat = new ChatLog();
  await ui.chat.render();
  ui.players = await new Players().render(true);
  // dnd5e redraws this sidebar tab when a container changes.
  ui.items = { render() {} };
  game.ready = true;
  Hooks.callAll("ready");
}
