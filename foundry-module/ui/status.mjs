/** The light in the player list, and what a GM is told or asked when something needs their attention. */

/** @import { App } from "./app.mjs" */

import { updateModule, updateServer } from "../client/versions.mjs";
import { MODULE } from "../core/ids.mjs";
import { RIVALS } from "../dnd5e/support.mjs";
import { explain } from "../player/presence.mjs";
import { dialogBody } from "../views/controls.mjs";
import { button, div, el, problemLine } from "../views/dom.mjs";
import { t } from "../views/text.mjs";
import { browserKey, setBrowserKey, setTable, tableId, worldPairing } from "../world/pairing.mjs";
import { openConsole } from "./gm-windows.mjs";
import { openSetup } from "./setup.mjs";
import { isOpen, openWindow } from "./window.mjs";

/** @param {App} app */
export function showStatus(app) {
  const label = el("span");
  const light = button([el("i", { "aria-hidden": true }), label], "status", () => onClick(app), { class: "lw-quiet" });
  const node = div("leywarden lw-light", light);
  const draw = () => {
    const status = shownStatus(app);
    node.dataset.status = status;
    label.textContent = labelOf(status);
    light.title = explain(status);
  };
  const place = () => (document.querySelector("#players") ?? document.body).prepend(node);
  Hooks.on("renderPlayers", place);
  Hooks.on(`${MODULE}.status`, draw);
  let last = "";
  app.session.on("change", () => {
    draw();
    if (app.session.status !== last) alertGM(app, (last = app.session.status));
  });
  place();
  draw();
}

/**
 * A GM with a paired browser sees its own status. Everyone else sees the best of the GMs'.
 * @param {App} app
 */
function shownStatus(app) {
  return game.user.isGM && app.session.status !== "unpaired" ? app.session.status : app.relay.status;
}

/** @param {App["relay"]["status"]} status */
function labelOf(status) {
  return {
    connected: t("Leywarden: connected"),
    connecting: t("Leywarden: connecting"),
    offline: t("Leywarden: server away"),
    "no-gm": t("Leywarden: GM away"),
    unpaired: t("Leywarden: not paired"),
    "not-paired": t("Leywarden: not paired"),
    version: t("Leywarden: wrong version"),
    stale: t("Leywarden: paused"),
    copied: t("Leywarden: paused"),
  }[status];
}

/** @param {App} app */
function onClick(app) {
  if (!game.user.isGM) return app.notices.info(explain(shownStatus(app)));
  if (app.session.status === "connected") return openConsole(app).catch(app.notices.failure);
  if (app.session.status === "version") alertGM(app, "version");
  return app.session.status === "stale" || app.session.status === "copied" ? askAboutLedger(app) : openSetup(app);
}

/**
 * @param {App} app
 * @param {string} status
 */
function alertGM(app, status) {
  if (status === "stale" || status === "copied") askAboutLedger(app);
  if (status === "version") app.notices.error(app.session.connection?.problem || explain(status), { permanent: true });
  if (status === "connected") compareVersions(app);
  if (status === "not-paired") {
    app.notices.error(
      t("This browser is not paired any more. Click Leywarden in the player list and enter a new code."),
    );
  }
}

/**
 * Versions that share a protocol can play, but one of them lacks the other's fixes.
 * @param {App} app
 */
function compareVersions(app) {
  const [module, server] = [game.modules.get(MODULE).version, app.session.connection?.welcome?.server ?? ""];
  if (module === server) return;
  const step = foundry.utils.isNewerVersion(server, module) ? updateModule() : updateServer();
  const both = t("The module is {module} and the server is {server}. You can play meanwhile.", { module, server });
  app.notices.warn(`${step} ${both}`, { once: true, permanent: true });
}

/** @param {App} app */
export function greetGM(app) {
  for (const rival of RIVALS.map((id) => game.modules.get(id)).filter((module) => module?.active)) {
    const text = t(
      "{name} also changes what spells cost, and Leywarden now does that in its place. Turn it off under Manage Modules: casters keep the points that they have spent.",
      { name: rival.title ?? rival.id },
    );
    app.notices.error(text, { once: true, permanent: true });
  }
  if (app.session.status !== "unpaired") return;
  const text = tableId()
    ? t(
        "This browser is not paired with Leywarden. Click Leywarden in the player list and enter a code from the server's page, or from another GM's Browsers tab.",
      )
    : t("Leywarden is not set up yet. Click Leywarden in the player list to pair it with its server.");
  app.notices.warn(text, { once: true });
}

/** @param {App} app */
function askAboutLedger(app) {
  if (isOpen("ledger")) return;
  const copied = app.session.status === "copied";
  openWindow({ title: t("Leywarden is paused"), name: "ledger", width: 480 }, (container, close) => {
    const problem = problemLine();
    const names = app.session.mismatched.join(", ");
    const body = [
      copied
        ? t("This world is a copy of one that is paired with Leywarden. Two worlds must not play on one ledger.")
        : t(
            "The server's ledger and this world disagree about {names}. This happens after restoring a backup of either, or opening a copy of the world.",
            { names },
          ),
      t(
        "Go on with the ledger if this is the world that you play in. Points and effects then follow the ledger, and hit points, slots and items stay as they are here.",
      ),
      t("Start a new table if this is a separate game. The ledger is then left alone."),
    ];
    const goOn = () => problem.attempt(async () => (await takeOverLedger(app), close()));
    container.append(
      dialogBody(
        [body.map((text) => el("p", null, text)), problem.node],
        [
          button(t("Decide later"), "cancel", () => close()),
          button(t("Start a new table"), "new-table", () => (close(), openSetup(app, { afresh: true }))),
          button(t("Go on with the ledger"), "adopt", goOn),
        ],
      ),
    );
  });
}

/** @param {App} app */
async function takeOverLedger(app) {
  const pairing = worldPairing();
  if (pairing && pairing.world !== game.world.id) {
    const key = browserKey(pairing.world);
    if (key) await setBrowserKey(key);
    await setTable(pairing.table);
  }
  app.session.restart({ adopt: true });
  if (app.session.status === "unpaired") openSetup(app);
}
