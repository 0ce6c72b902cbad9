/** Which table this world plays at, and this browser's key to it. */

import { addressOf } from "../client/reach.mjs";
import { MODULE, parseFlag } from "../core/ids.mjs";
import { t } from "../views/text.mjs";

const LOOPBACK = /^(localhost|.+\.localhost|127(\.\d+){3}|\[::1\])$/;
const USUAL_PORT = "8765";

/** @typedef {{url: string, token: string, table: string}} Key */

/** @param {() => void} onTableChange */
export function registerPairing(onTableChange) {
  const hidden = { config: false, type: String, default: "" };
  game.settings.register(MODULE, "table", { ...hidden, scope: "world", onChange: onTableChange });
  // Players can read settings of any other scope. This one is shared by all worlds and users in this browser.
  game.settings.register(MODULE, "keys", { ...hidden, scope: "client" });
}

/** @returns {{table: string, world: string} | null} `world` differs from this world's id in a copy. */
export function worldPairing() {
  return parseFlag(game.settings.get(MODULE, "table"));
}

export function tableId() {
  return worldPairing()?.table ?? "";
}

/** @param {string} table */
export function setTable(table) {
  return game.settings.set(MODULE, "table", JSON.stringify({ table, world: game.world.id }));
}

/** @returns {Key | undefined} */
export function browserKey(world = game.world.id) {
  return parseFlag(game.settings.get(MODULE, "keys"))?.[`${world}/${game.user.id}`];
}

/** @param {Key} key */
export function setBrowserKey(key) {
  const keys = { ...parseFlag(game.settings.get(MODULE, "keys")), [`${game.world.id}/${game.user.id}`]: key };
  return game.settings.set(MODULE, "keys", JSON.stringify(keys));
}

/** The address last used here, or else that of the server that the module was installed from. */
export function suggestedAddress() {
  const key = browserKey();
  if (key) return addressOf(key.url);
  const manifest = game.modules.get(MODULE)?.manifest;
  return manifest?.match(/^(https?:.+)\/module\.json$/)?.[1] ?? `http://localhost:${USUAL_PORT}`;
}

/**
 * The websocket URL for what the GM typed. If the GM typed a scheme, it is kept.
 * @param {string} typed
 * @throws If it is no address, or one that this page may not open.
 */
export function socketUrl(typed) {
  const text = typed.trim();
  const bare = !text.includes("://");
  const address = bare ? `ws://${text}` : text.replace(/^http/i, "ws");
  let url;
  try {
    url = new URL(address);
  } catch {
    // Reported just below.
  }
  if (!url || !["ws:", "wss:"].includes(url.protocol)) {
    throw new Error(
      t("“{typed}” is not an address. Copy the one on the server's page, under Play in Foundry.", { typed: text }),
    );
  }
  if (bare && !/:\d+/.test(text.replace(/^\[.*\]/, ""))) url.port = USUAL_PORT;
  if (globalThis.location?.protocol === "https:" && url.protocol === "ws:" && !LOOPBACK.test(url.hostname)) {
    throw new Error(
      t(
        "Foundry is on an https page, so your browser will not open {host} without encryption. Give the server's https:// address, or run the server on this computer.",
        { host: url.host },
      ),
    );
  }
  return `${url.protocol}//${url.host}${url.pathname.replace(/(\/ws|\/module\.json)?\/*$/, "")}/ws`;
}
