/** The override form and the console, which use a GM's own connection so that secrets never cross Foundry's socket. */

/** @import { App } from "./app.mjs" */

import { mountOverride } from "../views/override.mjs";
import { t } from "../views/text.mjs";
import { asUser } from "../world/state.mjs";
import { readRollTables } from "./roll-tables.mjs";
import { openWindow } from "./window.mjs";

/**
 * @param {App} app
 * @param {{root: number, key: string, number: number}} ruling
 * @param {string} action
 */
export function openOverride(app, { root, key, number }, action) {
  app.session.requireConnection();
  openWindow({ title: t("Override"), name: "override", width: 460 }, (container, close) => {
    const request = async (/** @type {any} */ message) => app.session.requireConnection().request(message);
    mountOverride(container, {
      request,
      by: asUser(game.user),
      root,
      key,
      revision: number,
      action,
      onClose: () => close(),
    });
  });
}

/** @param {App} app */
export async function openConsole(app) {
  const connection = app.session.requireConnection();
  // Players never need its code.
  const { mountConsole } = await import("../console/console.mjs");
  const size = { width: Math.min(1100, innerWidth - 40), height: Math.min(760, innerHeight - 60) };
  app.closeConsole();
  openWindow({ title: t("Leywarden console"), name: "console", ...size }, (container, close) => {
    app.closeConsole = () => close();
    return mountConsole(container, { connection, by: asUser(game.user), readRollTables }).close;
  });
}
