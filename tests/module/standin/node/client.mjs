import { Gate } from "./gate.mjs";
import { Tab } from "./tab.mjs";

const BOOT = new URL("../core/boot.mjs", import.meta.url);
const openClients = new Set();

// A rejection that nobody handles belongs to the tab whose Promise it is.
function onUnhandledRejection(error, promise) {
  const client = [...openClients].find(({ window }) => promise instanceof window.Promise);
  if (client) client.report(error, "an unhandled rejection");
  else if (process.listenerCount("unhandledRejection") === 1) throw error;
}
process.on("unhandledRejection", onUnhandledRejection);

/** One tab of one user. Its globals are new after each `reload`; its records carry on. */
export class Client {
  #world;
  #options;
  #gate;
  #tab;
  #connection;
  #sessionEntries = new Map();
  #hookWatchers = [];
  #closeAt = null;
  #isFrozen = false;

  errors = [];
  logs = [];
  notifications = [];
  clipboard = [];
  downloads = [];
  systemDialogs = [];
  missingTranslations = new Set();
  dice = [];
  answers = {};
  writes = 0;
  onWrite = null;

  constructor(world, options) {
    this.#world = world;
    this.#options = options;
    Object.assign(this, { name: options.name, userId: options.userId });
  }

  get window() {
    return this.#tab.window;
  }

  get sockets() {
    return [...this.#tab.sockets];
  }

  get isClosed() {
    return this.#gate.isShut;
  }

  get isBusy() {
    return this.#gate.isBusy;
  }

  report(error, location) {
    const entry = new Error(`${this.name}, in ${location}: ${error?.stack ?? error}`, { cause: error });
    this.errors.push(entry);
    this.#world.errors.push(entry);
  }

  async open() {
    const { database, options } = this.#world;
    const { origin, localEntries, timerSpeed, lang, renderChat, sheet, sharedCode } = { ...options, ...this.#options };
    const gate = (this.#gate = new Gate((error, location) => gate.isShut || this.report(error, location)));
    const sessionEntries = this.#sessionEntries;
    const tab = (this.#tab = new Tab({
      gate,
      origin,
      localEntries,
      sessionEntries,
      logs: this.logs,
      timerSpeed,
      sharedCode,
    }));
    openClients.add(this);
    this.#isFrozen = false;

    gate.hold();
    const core = await tab.import(BOOT);
    const { welcome, ...connection } = database.connect(this.userId, (json) => gate.pass(() => core.receive(json)));
    this.#connection = connection;
    const loadable = (entry) => ({
      ...entry,
      async load() {
        for (const script of entry.scripts) await tab.import(script);
      },
    });
    const { dice, answers, clipboard, downloads, systemDialogs, missingTranslations } = this;
    const services = {
      ...{ dice, answers, clipboard, downloads, systemDialogs, missingTranslations, lang, renderChat, sheet },
      generation: options.generation,
      quickFlags: options.quickFlags,
      packs: options.packs,
      system: loadable(this.#world.system),
      modules: this.#world.modules.map(loadable),
      send: (message) => gate.isShut || this.#send(connection, message),
      report: gate.report,
      openWindow: () => tab.openWindow(),
      notify: ({ type, message, permanent }) => this.notifications.push({ type, message, permanent }),
      onHook: (name, args) => this.#hookWatchers.forEach((watch) => watch(name, args)),
    };
    this.#options.beforeBoot?.(tab.window);
    await core.boot(services, welcome);
    gate.release();
    return this;
  }

  #send(connection, message) {
    const json = JSON.stringify(message);
    const isWrite = message.kind === "write";
    const fate = isWrite && ++this.writes === this.#closeAt?.write ? this.#closeAt : null;
    if (fate?.lands !== false) this.#world.transit.pass(() => connection.send(json));
    if (isWrite) this.onWrite?.(JSON.parse(json).operation);
    if (fate) this.close();
  }

  /** Close the tab as it sends its `count`th write from now. That write is stored unless `lands` is false. */
  closeAtWrite(count, { lands = true } = {}) {
    this.#closeAt = { write: this.writes + count, lands };
  }

  close() {
    if (this.isClosed) return;
    this.#gate.shut();
    this.#closeAt = null;
    this.#tab.close();
    const connection = this.#connection;
    this.#world.transit.pass(() => connection?.close());
    this.#world.clients.delete(this);
    setImmediate(() => this.isClosed && openClients.delete(this));
  }

  async reload() {
    this.close();
    await this.#world.transitDone();
    this.#world.clients.add(this);
    await this.open();
    await this.#world.settle();
    return this;
  }

  freeze() {
    if (!this.#isFrozen) this.#gate.hold();
    this.#isFrozen = true;
  }

  thaw() {
    if (this.#isFrozen) this.#gate.release();
    this.#isFrozen = false;
  }

  cutSockets() {
    this.#tab.cutSockets();
  }

  import(url) {
    return this.#tab.import(url);
  }

  /** A list that grows by the name of each matching hook that this client fires. */
  recordHooks(pattern = /./) {
    const names = [];
    this.#hookWatchers.push((name) => pattern.test(name) && names.push(name));
    return names;
  }

  actor(idOrName) {
    return this.game.actors.get(idOrName) ?? this.game.actors.getName(idOrName) ?? this.fromUuidSync(idOrName);
  }

  /** Select a token for each of these actors, and no others. */
  select(...actors) {
    const tokenOf = (actor) => ({ name: actor.name, actor });
    this.window.canvas.tokens.controlled = actors.map((actor) => tokenOf(this.actor(actor)));
  }

  /** The element of a message in this client's chat log, or null. */
  card(messageId) {
    return this.document.querySelector(`#chat .chat-message[data-message-id="${messageId}"]`);
  }

  /** Wait for an element that matches `selector` and, if given, contains `text`. */
  find(selector, text = "") {
    const search = () => [...this.document.querySelectorAll(selector)].findLast((at) => at.textContent.includes(text));
    return this.#world.until(search, { what: `"${selector}" ${text} in ${this.name}'s page` });
  }

  async click(selector, text) {
    const element = await this.find(selector, text);
    if (element.disabled || element.closest("[hidden]")) throw new Error(`${selector} is disabled or hidden`);
    element.click();
    await this.#world.settle();
  }

  /** Set an input, select or checkbox as a user would. */
  async fill(selector, value) {
    const element = await this.find(selector);
    element[typeof value === "boolean" ? "checked" : "value"] = typeof value === "boolean" ? value : String(value);
    for (const type of ["input", "change"]) element.dispatchEvent(new this.window.Event(type, { bubbles: true }));
    await this.#world.settle();
  }
}

for (const name of "game Hooks CONFIG ui foundry document localStorage fromUuid fromUuidSync".split(" ")) {
  Object.defineProperty(Client.prototype, name, {
    get() {
      return this.window[name];
    },
  });
}
