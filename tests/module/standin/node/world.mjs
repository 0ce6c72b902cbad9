import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";
import { deepClone, mergeObject } from "../core/utils.mjs";
import { Database } from "../database.mjs";
import { fixturePacks } from "../fixtures/spells.mjs";
import { Client } from "./client.mjs";
import { Gate } from "./gate.mjs";
import {
  defaultImitation,
  defaultMidi,
  MIDI_FOLDER,
  oldestCoreFor,
  readModule,
  readSystem,
  realSystem,
} from "./packages.mjs";
import { servePage } from "./page-server.mjs";

const DEFAULTS = {
  id: "test-world",
  title: "Test World",
  rules: "modern",
  system: realSystem,
  modules: [new URL("../../../../foundry-module/", import.meta.url)],
  midi: defaultMidi,
  packs: fixturePacks(),
  origin: "http://localhost:30000",
  lang: "en",
  sheet: "dnd5e",
  renderChat: true,
  timerSpeed: 1,
};

export class World {
  #browsers = new Map();
  #pageServers = [];
  clients = new Set();
  errors = [];

  /** Messages on their way from clients to the database. */
  transit = new Gate((error) => this.errors.push(error));

  constructor(options = {}) {
    this.options = { ...DEFAULTS, ...(options.imitation && { system: null }), ...options };
    // dnd5e 6 does not run on core 13.
    this.options.imitation ??= options.generation < 14 ? 5 : defaultImitation;
    const { id, title, rules, system, modules, midi, test } = this.options;
    this.system = readSystem(system, this.options.imitation);
    this.options.generation ??= Number(process.env.FOUNDRY_GENERATION || oldestCoreFor(this.system.manifest));
    this.modules = [...modules, ...(midi ? [MIDI_FOLDER] : [])].map(readModule);
    this.database = new Database({ id, title });
    this.database.setSetting("dnd5e.rulesVersion", rules);
    this.database.setSetting("dnd5e.systemMigrationVersion", this.system.manifest.version);
    if (midi) this.database.setSetting("midi-qol.ConfigSettings", { ...midi });
    test?.after(async () => {
      await this.close();
      if (this.errors.length) throw this.errors[0];
    });
  }

  /** Whether dnd5e's own dialogs, cards and sheets are drawn, and not the stand-in's outlines of them. */
  get hasRealScreens() {
    return Boolean(this.system.templates);
  }

  #create(documentName, data, parentUuid) {
    return this.database.write({ action: "create", documentName, parentUuid, entries: [deepClone(data)] })[0];
  }

  /** The id of the user with this name, who is created if need be. */
  user(name, { gm } = {}) {
    const known = this.database.all("User").find((user) => user.name === name);
    // Ids follow the order of creation, so that the first GM is the active one.
    const _id = `user${String(this.database.all("User").length).padStart(12, "0")}`;
    return known?._id ?? this.#create("User", { _id, name, role: gm ? 4 : 1 });
  }

  async join(name, { gm, browser = name, ...options } = {}) {
    const storageKey = `${browser} ${options.origin ?? this.options.origin}`;
    if (!this.#browsers.has(storageKey)) this.#browsers.set(storageKey, new Map());
    const localEntries = this.#browsers.get(storageKey);
    const client = new Client(this, { ...options, name, userId: this.user(name, { gm }), localEntries });
    this.clients.add(client);
    await client.open();
    await this.settle();
    return client;
  }

  /** The URL at which a real browser joins as this user. */
  async servePage(name, { gm, ...options } = {}) {
    const server = await servePage(this, this.user(name, { gm }), options);
    this.#pageServers.push(server);
    return server.url;
  }

  /** Store a document without any client's `preCreate` steps, and return its id. */
  async add(documentName, data, parentUuid) {
    const id = this.#create(documentName, data, parentUuid);
    await this.settle();
    return id;
  }

  addActor(data, { owners = [] } = {}) {
    const ownership = { default: 0, ...Object.fromEntries(owners.map((name) => [this.user(name), 3])) };
    // Some pregenerated actors share an id.
    const _id = this.database.get("Actor", data._id) ? undefined : data._id;
    return this.add("Actor", { ...data, _id, ownership });
  }

  /** Drop a token on the world's first scene, and return the token's uuid. */
  async addToken(actorId, { linked, ...data } = {}) {
    const { name, type, prototypeToken } = this.database.get("Actor", actorId);
    const sceneId = this.database.all("Scene")[0]?._id ?? this.#create("Scene", { name: "Scene", active: true });
    const token = { name, ...prototypeToken, actorId, actorLink: linked ?? type === "character", ...data };
    return `Scene.${sceneId}.Token.${await this.add("Token", token, `Scene.${sceneId}`)}`;
  }

  /** Polymorph a linked actor as dnd5e does: a new actor with a copy of its flags and items. Returns the new id. */
  polymorph(actorId, { name = "Wolf", hp = 11 } = {}) {
    const original = deepClone(this.database.get("Actor", actorId));
    const { originalActor = actorId, previousActorIds = [] } = original.flags?.dnd5e ?? {};
    const dnd5e = { isPolymorphed: true, originalActor, previousActorIds: [...previousActorIds, actorId] };
    const shape = { _id: null, name: `${original.name} (${name})`, "system.attributes.hp": { value: hp, max: hp } };
    return this.add("Actor", mergeObject(original, { ...shape, "flags.dnd5e": { ...dnd5e, transformOptions: {} } }));
  }

  async transitDone() {
    while (this.transit.isBusy) await nextTurn();
  }

  /** Wait until no message is on its way between the database and a running client. Timers and websockets go on. */
  async settle() {
    do await nextTurn();
    while (this.transit.isBusy || [...this.clients].some((client) => client.isBusy));
  }

  /** Wait until `check` gives something truthy, and return that. */
  async until(check, { timeout = 5000, what = String(check) } = {}) {
    const deadline = Date.now() + timeout;
    for (;;) {
      await this.settle();
      const result = await check();
      if (result) return result;
      if (Date.now() > deadline) throw new Error(`Timed out waiting for ${what}`, { cause: this.errors[0] });
      await sleep(2);
    }
  }

  snapshot() {
    return this.database.snapshot();
  }

  /** Put a backup in place. Every tab is closed; browsers keep their storage. */
  async restore(snapshot) {
    await this.close();
    this.database.restore(snapshot);
  }

  /** A second world with the same documents, opened from the same browsers. */
  copy(options = {}) {
    const copy = new World({ ...this.options, ...options });
    const { world } = copy.database;
    copy.database.restore(this.snapshot());
    copy.database.world = world;
    copy.#browsers = this.#browsers;
    return copy;
  }

  async close() {
    for (const client of this.clients) client.close();
    for (const server of this.#pageServers.splice(0)) server.stop();
    await this.settle();
  }
}
