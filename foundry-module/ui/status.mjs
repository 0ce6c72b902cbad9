/** The light in the player list, and what a GM is told or asked when something needs their hand. */

import { MODULE } from "../core/ids.mjs";
import { browserKey, setBrowserKey, setTable, tableId, worldPairing } from "../core/pairing.mjs";
import { RIVALS } from "../dnd5e/support.mjs";
import { link } from "../holder/link.mjs";
import { explain, tableStatus } from "../play/presence.mjs";
import { button, el, problemLine } from "../views/dom.mjs";
import { t } from "../views/text.mjs";
import { sheetOf } from "./dialogs.mjs";
import { openConsole } from "./gm-windows.mjs";
import { notify, notifyFailure, notifyOnce } from "./notices.mjs";
import { openSetup } from "./setup.mjs";
import { openWindow } from "./window.mjs";

export function showStatus() {
  const label = el("span");
  const light = button([el("i", { "aria-hidden": true }), label], "status", onClick, { class: "lw-quiet" });
  const node = el("div", { class: "leywarden lw-light" }, light);
  const draw = () => {
    const status = shownStatus();
    node.dataset.status = status;
    label.textContent = labelOf(status);
    light.title = explain(status);
  };
  const place = () => (document.querySelector("#players") ?? document.body).prepend(node);
  Hooks.on("renderPlayers", place);
  Hooks.on(`${MODULE}.status`, draw);
  let last = "";
  link.on("change", () => {
    draw();
    if (link.status !== last) attend((last = link.status));
  });
  place();
  draw();
}

/** A GM whose own browser is connected, or needs them, sees that. Everyone else sees the table's state. */
function shownStatus() {
  return game.user.isGM && link.status !== "unpaired" ? link.status : tableStatus();
}

/** @param {ReturnType<typeof tableStatus>} status */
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

function onClick() {
  if (!game.user.isGM) return notify("info", explain(shownStatus()));
  if (link.status === "connected") return openConsole().catch(notifyFailure);
  return link.status === "stale" || link.status === "copied" ? askAboutLedger() : openSetup();
}

/** @param {string} status */
function attend(status) {
  if (status === "stale" || status === "copied") askAboutLedger();
  if (status === "version") notify("error", link.connection?.problem || explain(status), { permanent: true });
  if (status === "not-paired") {
    notify("error", t("This browser is not paired any more. Click Leywarden in the player list and enter a new code."));
  }
}

export function greetGM() {
  for (const rival of RIVALS.map((id) => game.modules.get(id)).filter((module) => module?.active)) {
    const text = t(
      "{name} also changes what spells cost, so casters would pay twice. Turn it off under Manage Modules.",
      { name: rival.title ?? rival.id },
    );
    notifyOnce("error", text, { permanent: true });
  }
  if (link.status !== "unpaired") return;
  if (tableId())
    notifyOnce(
      "warn",
      t(
        "This browser is not paired with Leywarden. Click Leywarden in the player list and enter a code from the console's Browsers tab.",
      ),
    );
  else
    notifyOnce(
      "warn",
      t("Leywarden is not set up yet. Click Leywarden in the player list to pair it with its server."),
    );
}

function askAboutLedger() {
  if (document.querySelector(".lw-window-ledger")) return;
  const copied = link.status === "copied";
  openWindow({ title: t("Leywarden is paused"), name: "ledger", width: 480 }, (container, close) => {
    const problem = problemLine();
    const names = link.parted.join(", ");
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
    const goOn = () => problem.attempt(async () => (await takeOverLedger(), close()));
    container.append(
      sheetOf(
        [body.map((text) => el("p", null, text)), problem.node],
        [
          button(t("Decide later"), "cancel", () => close()),
          button(t("Start a new table"), "new-table", () => (close(), openSetup())),
          button(t("Go on with the ledger"), "adopt", goOn),
        ],
      ),
    );
  });
}

async function takeOverLedger() {
  const pairing = worldPairing();
  if (pairing && pairing.world !== game.world.id) {
    const key = browserKey(pairing.world);
    if (key) await setBrowserKey(key);
    await setTable(pairing.table);
  }
  link.restart({ adopt: true });
  if (link.status === "unpaired") openSetup();
}
