// A browser tab without a browser: a fresh set of globals, a DOM, and a loader that evaluates ES modules in them.
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import vm from "node:vm";
import { Window } from "happy-dom";
import "./dom-gaps.mjs";
import { importShared } from "./shared-code.mjs";
import { createWebSocketClass } from "./websocket.mjs";

const DOM_GLOBAL =
  /^(HTML|SVG|CSS)|(Event|Element|Observer)$|^(Node|NodeList|Text|DocumentFragment|DOMParser|EventTarget)$/;
const DOM_EXTRAS = ["document", "location", "navigator", "customElements", "FormData", "File", "FileReader", "Blob"];
const NODE_GLOBALS = { URL, URLSearchParams, TextEncoder, TextDecoder, AbortController, AbortSignal, DOMException };
const sources = new Map();
const CLOSED_TABS_KEPT = 10;
const closedTabs = [];

function readSource(url) {
  if (!sources.has(url)) sources.set(url, readFileSync(fileURLToPath(url), "utf8"));
  return sources.get(url);
}

function createStorage(entries, gate) {
  return {
    getItem: (key) => entries.get(key) ?? null,
    setItem: (key, value) => void (gate.isShut || entries.set(key, String(value))),
    removeItem: (key) => void (gate.isShut || entries.delete(key)),
    clear: () => entries.clear(),
    key: (index) => [...entries.keys()][index] ?? null,
    get length() {
      return entries.size;
    },
  };
}

function createConsole(logs) {
  const method = (level) => [
    level,
    (...args) => {
      logs.push({ level, args });
      if (process.env.STANDIN_CONSOLE) console[level](...args);
    },
  ];
  return Object.fromEntries(Object.keys(console).map(method));
}

export class Tab {
  #modules = new Map();
  #loading = Promise.resolve();
  #dom;
  sockets = new Set();

  constructor({ gate, origin, localEntries, sessionEntries, logs, timerSpeed, sharedCode }) {
    this.sharedCode = sharedCode;
    if (!vm.SourceTextModule) throw new Error("The Foundry stand-in needs node --experimental-vm-modules");
    const dom = (this.#dom = new Window({ url: `${origin}/game`, width: 1600, height: 900 }));
    dom.addEventListener("error", (event) => gate.report(event.error, "a DOM listener"));

    // An ordinary global object is several times faster than a contextified one.
    this.context = vm.createContext(vm.constants?.DONT_CONTEXTIFY ?? {});
    const window = (this.window = vm.runInContext("globalThis", this.context));
    const domNames = [...Object.keys(dom).filter((name) => DOM_GLOBAL.test(name)), ...DOM_EXTRAS];
    for (const name of domNames) window[name] = dom[name];
    for (const name of ["addEventListener", "removeEventListener", "dispatchEvent", "getComputedStyle", "matchMedia"]) {
      window[name] = dom[name].bind(dom);
    }
    const isSecureContext = /^https:|\/\/(localhost|127\.0\.0\.1)\b/.test(origin);
    Object.assign(window, NODE_GLOBALS, gate.timers(timerSpeed), {
      ...{ window, self: window, origin, isSecureContext, innerWidth: 1600, innerHeight: 900 },
      ...{ performance, queueMicrotask, structuredClone, atob, btoa },
      console: createConsole(logs),
      crypto: isSecureContext ? crypto : { getRandomValues: (array) => crypto.getRandomValues(array) },
      localStorage: createStorage(localEntries, gate),
      sessionStorage: createStorage(sessionEntries, gate),
      WebSocket: createWebSocketClass({ gate, origin, sockets: this.sockets }),
    });
  }

  #module(url) {
    if (!this.#modules.has(url)) {
      const module = new vm.SourceTextModule(readSource(url), {
        context: this.context,
        identifier: url,
        initializeImportMeta: (meta) => void (meta.url = url),
        importModuleDynamically: (specifier) => this.#evaluate(new URL(specifier, url).href),
      });
      this.#modules.set(url, module);
    }
    return this.#modules.get(url);
  }

  async #evaluate(url) {
    const module = this.#module(url);
    const resolve = (specifier, { identifier }) => this.#module(new URL(specifier, identifier).href);
    // Two graphs that share a module cannot be linked at the same time.
    const linked = this.#loading.then(() => module.status === "unlinked" && module.link(resolve));
    this.#loading = linked.catch(() => {});
    await linked;
    await module.evaluate();
    return module;
  }

  /** The exports of this tab's own copy of the ES module at a file URL. */
  async import(url) {
    if (this.sharedCode) return importShared(String(url), this.context, this.#modules);
    return (await this.#evaluate(String(url))).namespace;
  }

  /** Another browser window of this tab, which runs no scripts of its own. */
  openWindow() {
    return this.#dom.open();
  }

  cutSockets() {
    for (const socket of this.sockets) socket.raw.terminate();
  }

  close() {
    this.cutSockets();
    this.#dom.happyDOM.close();
    closedTabs.push(this);
    if (closedTabs.length > CLOSED_TABS_KEPT) closedTabs.shift().#release();
  }

  /** Node 20 never frees a context whose modules import one another, so a long run has to empty it. */
  #release() {
    for (const collection of this.window.game?.collections ?? []) collection.clear();
    for (const name of Object.keys(this.window)) Reflect.deleteProperty(this.window, name);
    this.#modules.clear();
    this.#dom = null;
  }
}
