// Hosts one client in a real browser, connected to a world that the test keeps in Node.
import { boot, receive } from "../core/boot.mjs";

const standin = (globalThis.standin = {
  ...{ notifications: [], clipboard: [], downloads: [], systemDialogs: [], dice: [], answers: {} },
  missingTranslations: new Set(),
});
const link = new WebSocket(`ws://${location.host}/`);
const send = (message) => link.send(JSON.stringify(message));
const report = (error, where) => send({ kind: "error", text: `A page, in ${where}: ${error?.stack ?? error}` });

// An event with no error is one of the browser's notices, as when dnd5e's inventory resizes itself.
addEventListener("error", (event) => event.error && report(event.error, "a task"));
addEventListener("unhandledrejection", (event) => report(event.reason, "an unhandled rejection"));

/** Foundry puts the system's styles and the modules' in layers of their own, above core's. */
function addStyles(hrefs, layer) {
  const style = document.createElement("style");
  style.textContent = hrefs.map((href) => `@import url("${href}") layer(${layer});`).join("");
  return new Promise((resolve) => document.head.append(Object.assign(style, { onload: resolve, onerror: resolve })));
}

const { Handlebars } = globalThis;
const templates = {
  createHandlebars: () => Handlebars.create(),
  compile(environment, path) {
    // A partial is first needed in the middle of drawing, which cannot wait.
    const request = new XMLHttpRequest();
    request.open("GET", `/${path}`, false);
    request.send();
    return environment.compile(request.responseText, { preventIndent: true });
  },
};

function loadable(entry, layer) {
  return {
    ...entry,
    templates: entry.hasTemplates ? templates : undefined,
    async load() {
      await addStyles(entry.styles, layer);
      for (const script of entry.scripts) await import(script);
    },
  };
}

/** A detached window has the main page's styles and theme, and none of its scripts. */
async function openWindow({ width }) {
  const popup = open("", "", `popup,width=${width},height=${innerHeight}`);
  popup.document.write(`<!doctype html><base href="${location.origin}"><body class="${document.body.className}">`);
  popup.document.close();
  const copies = [...document.querySelectorAll("link[rel=stylesheet], style")].map((node) => node.cloneNode(true));
  const loaded = copies.map((node) => new Promise((onload) => Object.assign(node, { onload, onerror: onload })));
  popup.document.head.append(...copies);
  await Promise.all(loaded);
  return popup;
}

function start({ welcome, system, modules, theme = "dark", ...options }) {
  document.body.classList.add(`theme-${theme}`);
  const packages = { system: loadable(system, "system"), modules: modules.map((entry) => loadable(entry, "modules")) };
  const notify = ({ type, message, permanent }) => standin.notifications.push({ type, message, permanent });
  return boot({ ...standin, ...options, ...packages, send, report, notify, openWindow }, welcome);
}

let started;
link.addEventListener("message", async ({ data }) => {
  if (!started) started = start(JSON.parse(data));
  else await started.then(() => receive(data));
});
