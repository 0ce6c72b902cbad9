// Hosts one client in a real browser, connected to a world that the test keeps in Node.
import { boot, receive } from "../core/boot.mjs";

const standin = (globalThis.standin = {
  ...{ notifications: [], clipboard: [], downloads: [], systemDialogs: [], dice: [], answers: {} },
  missingTranslations: new Set(),
});
const link = new WebSocket(`ws://${location.host}/`);
const send = (message) => link.send(JSON.stringify(message));
const report = (error, where) => send({ kind: "error", text: `A page, in ${where}: ${error?.stack ?? error}` });

addEventListener("error", (event) => report(event.error, "a task"));
addEventListener("unhandledrejection", (event) => report(event.reason, "an unhandled rejection"));

function loadable(entry) {
  return {
    ...entry,
    async load() {
      for (const href of entry.styles) {
        document.head.append(Object.assign(document.createElement("link"), { rel: "stylesheet", href }));
      }
      for (const script of entry.scripts) await import(script);
    },
  };
}

function start({ welcome, system, modules, ...options }) {
  const packages = { system: loadable(system), modules: modules.map(loadable) };
  const notify = ({ type, message, permanent }) => standin.notifications.push({ type, message, permanent });
  return boot({ ...standin, ...options, ...packages, send, report, notify }, welcome);
}

let started;
link.addEventListener("message", async ({ data }) => {
  if (!started) started = start(JSON.parse(data));
  else await started.then(() => receive(data));
});
