// Serves the stand-in and the modules to a real browser, and relays its messages to the world's database.
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import path from "node:path";
import { WebSocketServer } from "ws";
import { compiledStyles } from "./styles.mjs";

const STANDIN = new URL("../", import.meta.url);
const TYPES = {
  ...{ ".js": "text/javascript", ".mjs": "text/javascript", ".css": "text/css" },
  ...{ ".html": "text/html", ".svg": "image/svg+xml" },
};

const packageFolder = (name) => new URL("./", import.meta.resolve(`${name}/package.json`));

/** Each folder that is served, by the start of its files' paths. */
function rootsOf({ system, modules }) {
  const roots = [
    ...modules.map(({ manifest, base }) => [`/modules/${manifest.id}/`, base]),
    ["/systems/dnd5e/", system.base],
    ["/standin/", STANDIN],
    ["/handlebars/", packageFolder("handlebars")],
    ["/fontawesome/", packageFolder("@fortawesome/fontawesome-free")],
  ];
  return roots.filter(([, folder]) => folder);
}

function locate(pathname, roots) {
  if (pathname === "/game") return new URL("browser/index.html", STANDIN);
  // Foundry's own artwork is not here.
  if (pathname.startsWith("/icons/")) return new URL("browser/icon.svg", STANDIN);
  const [prefix, root] = roots.find(([start]) => pathname.startsWith(start));
  return new URL(`./${pathname.slice(prefix.length)}`, root);
}

function describe({ manifest, translations, active, base, scripts, templates }, roots) {
  const served = ({ href }) => {
    const [prefix, root] = roots.find(([, folder]) => href.startsWith(folder.href));
    return prefix + href.slice(root.href.length);
  };
  const styles = (base ? (manifest.styles ?? []) : []).map((file) => served(new URL(file.src ?? file, base)));
  return {
    ...{ manifest, translations, active, styles },
    base: base && served(base),
    scripts: scripts.map(served),
    hasTemplates: Boolean(templates),
  };
}

/** Returns the page's URL and a function that stops the server. */
export async function servePage(world, userId, options) {
  const roots = rootsOf(world);
  const server = createServer(async (request, response) => {
    try {
      const file = locate(new URL(request.url, "http://localhost").pathname, roots);
      const body = await (compiledStyles(file) ?? readFile(file));
      response.writeHead(200, { "content-type": TYPES[path.extname(file.pathname)] ?? "text/plain" }).end(body);
    } catch {
      response.writeHead(404).end();
    }
  });
  const relay = new WebSocketServer({ server });
  relay.on("connection", (socket) => {
    const { generation, packs, lang, sheet, renderChat, theme } = { ...world.options, ...options };
    const connection = world.database.connect(userId, (json) => socket.send(json));
    const [system, ...modules] = [world.system, ...world.modules].map((entry) => describe(entry, roots));
    const { welcome } = connection;
    socket.send(JSON.stringify({ generation, packs, lang, sheet, renderChat, theme, system, modules, welcome }));
    socket.on("close", connection.close);
    socket.on("message", (json) => {
      const { kind, text } = JSON.parse(json);
      if (kind === "error") world.errors.push(new Error(text));
      else connection.send(json);
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  function stop() {
    for (const socket of relay.clients) socket.terminate();
    server.close();
    server.closeAllConnections();
  }
  return { url: `http://127.0.0.1:${server.address().port}/game`, stop };
}
