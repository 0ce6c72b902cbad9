// Serves the stand-in and the modules to a real browser, and relays its messages to the world's database.
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import path from "node:path";
import { WebSocketServer } from "ws";
import { manifestOf } from "../imitation/manifest.mjs";

const STANDIN = new URL("../", import.meta.url);
const TYPES = { ".mjs": "text/javascript", ".css": "text/css", ".html": "text/html", ".svg": "image/svg+xml" };

function locate(pathname, modules) {
  if (pathname === "/game") return new URL("browser/index.html", STANDIN);
  const roots = [["/standin/", STANDIN], ...modules.map(({ manifest, base }) => [`/modules/${manifest.id}/`, base])];
  const [prefix, root] = roots.find(([start]) => pathname.startsWith(start));
  return new URL(`./${pathname.slice(prefix.length)}`, root);
}

function describeModule({ manifest, translations, active, base }) {
  const served = (files = []) => (base ? files : []).map((file) => `/modules/${manifest.id}/${file.src ?? file}`);
  return { manifest, translations, active, scripts: served(manifest.esmodules), styles: served(manifest.styles) };
}

/** A browser always runs the imitation of dnd5e. Returns the page's URL and a function that stops the server. */
export async function servePage(world, userId, options) {
  const server = createServer(async (request, response) => {
    try {
      const file = locate(new URL(request.url, "http://localhost").pathname, world.modules);
      const body = await readFile(file);
      response.writeHead(200, { "content-type": TYPES[path.extname(file.pathname)] ?? "text/plain" }).end(body);
    } catch {
      response.writeHead(404).end();
    }
  });
  const relay = new WebSocketServer({ server });
  relay.on("connection", (socket) => {
    const { generation, packs, lang, sheet, renderChat } = { ...world.options, ...options };
    const connection = world.database.connect(userId, (json) => socket.send(json));
    const system = {
      manifest: manifestOf(world.options.imitation),
      translations: [],
      scripts: ["/standin/imitation/system.mjs"],
      styles: [],
    };
    const packages = { system, modules: world.modules.map(describeModule) };
    socket.send(
      JSON.stringify({ generation, packs, lang, sheet, renderChat, ...packages, welcome: connection.welcome }),
    );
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
