/** Why a server could not be reached. A websocket's error never says, and the cause may be the browser itself. */

import { t } from "../views/text.mjs";

const LOOPBACK = /^(localhost|.*\.localhost|127(\.\d+){3}|\[::1\])$/;
const PRIVATE = /^((10\.\d+|192\.168|169\.254|172\.(1[6-9]|2\d|3[01]))(\.\d+){2}|\[f[cde]\w\w:.*|.*\.local|[^.:]+)$/;

/** @param {string} host */
const distanceOf = (host) => (LOOPBACK.test(host) ? 0 : PRIVATE.test(host) ? 1 : 2);

/**
 * A websocket's URL as the server's page shows it and a GM types it.
 * @param {string} socket
 */
export const addressOf = (socket) => socket.replace(/^ws/, "http").replace(/\/ws(\?.*)?$/, "");

/**
 * Chrome asks before a page may reach an address nearer than its own, and on a page without TLS it refuses unasked.
 * @param {string} socket
 * @returns {Promise<string>}
 */
export async function whyUnreachable(socket) {
  const url = addressOf(socket);
  const distance = distanceOf(new URL(url).hostname);
  const nearer = distance < distanceOf(globalThis.location?.hostname ?? "localhost");
  const state = nearer ? await permission(distance ? "local-network" : "loopback-network") : "granted";
  if (state === "granted")
    return distance
      ? t("No Leywarden server answers at {url}.", { url })
      : t("No Leywarden server answers at {url}. Double-click Leywarden's launcher to start it.", { url });
  if (location.protocol !== "https:")
    return t(
      "No Leywarden server answers at {url}, or this browser keeps a page without https from reaching it. Open Foundry by https or at an address on the server's own network.",
      { url },
    );
  return state === "denied"
    ? t("This browser blocks {url}. Allow local network access in its settings for this site, and try again.", { url })
    : t(
        "No Leywarden server answers at {url}. If this browser asks to reach your local network, allow it and try again.",
        { url },
      );
}

/**
 * @param {string} name
 * @returns {Promise<PermissionState>} A browser that does not know the permission does not ask for it.
 */
async function permission(name) {
  try {
    return (await navigator.permissions.query({ name: /** @type {PermissionName} */ (name) })).state;
  } catch {
    return "granted";
  }
}
