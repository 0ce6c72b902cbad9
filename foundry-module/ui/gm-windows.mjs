/** The override form and the console, which use a GM's own connection so that secrets never cross Foundry's socket. */

/** @import { Connection } from "../client/connection.mjs" */

import { ServerError } from "../client/connection.mjs";
import { asUser } from "../core/state.mjs";
import { link } from "../holder/link.mjs";
import { explain } from "../play/presence.mjs";
import { mountOverride } from "../views/override.mjs";
import { t } from "../views/text.mjs";
import { openWindow } from "./window.mjs";

/** @returns {Connection} */
export function ownConnection() {
  if (link.connection && link.status === "connected") return link.connection;
  const unpaired = link.status === "unpaired" || link.status === "not-paired";
  const why = unpaired ? t("Pair this browser first, under Leywarden in the game settings.") : explain(link.status);
  throw new ServerError("offline", why);
}

/**
 * @param {{root: number, number: number}} ruling
 * @param {string} action
 */
export function openOverride({ root, number }, action) {
  ownConnection();
  openWindow({ title: t("Override"), name: "override", width: 460 }, (container, close) => {
    const request = async (/** @type {any} */ message) => ownConnection().request(message);
    mountOverride(container, {
      request,
      by: asUser(game.user),
      root,
      revision: number,
      action,
      onClose: () => close(),
    });
  });
}

/** @type {(() => void) | undefined} */
let closeConsole;

export async function openConsole() {
  const connection = ownConnection();
  // Players never need its code.
  const { mountConsole } = await import("../console/console.mjs");
  const size = { width: Math.min(1100, innerWidth - 40), height: Math.min(760, innerHeight - 60) };
  closeConsole?.();
  openWindow({ title: t("Leywarden console"), name: "console", ...size }, (container, close) => {
    closeConsole = () => close();
    return mountConsole(container, { connection, by: asUser(game.user), readRollTables }).close;
  });
}

export function closeConsoleWithConnection() {
  link.on("connection", () => closeConsole?.());
}

function readRollTables() {
  return game.tables.contents.map((/** @type {any} */ table) => ({ name: table.name, data: table.toObject() }));
}
