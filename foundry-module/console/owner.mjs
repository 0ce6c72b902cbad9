/** What the server's owner sees on its page: every table, codes, backups and the server itself. */

/** @import { Key } from "../client/errands.mjs" */
/** @import { Overview, TableSummary } from "../types/protocol.js" */

import { runErrand } from "../client/errands.mjs";
import { tickBox } from "../views/controls.mjs";
import { button, buttonRow, div, el, fill, hint, problemLine } from "../views/dom.mjs";
import { t } from "../views/text.mjs";
import { confirmDialog } from "./dialogs.mjs";
import { sigil } from "./icons.mjs";
import { box, described, emptyState, shownCode } from "./parts.mjs";
import { backupsBox, extentOf } from "./restoring.mjs";

/**
 * @param {HTMLElement} container
 * @param {Key} key
 * @param {(table: string, newCode: () => Promise<string>) => Promise<void>} openTable
 * @throws If the server does not take this browser for its owner's.
 */
export async function showOwnersPage(container, key, openTable) {
  const { url, token } = key;
  /** @type {(autostart?: boolean) => Promise<Overview>} */
  const survey = (autostart) => runErrand(url, { type: "survey", token, autostart });
  /** @type {(details: {table?: string, for_others?: boolean}) => Promise<{code: string, seconds: number}>} */
  const makeCode = (details) => runErrand(url, { type: "makecode", token, ...details });
  const overview = await survey();
  const list = el("ul", { class: "lw-lines lw-all-tables" });
  const problem = problemLine();

  /** @param {TableSummary} table */
  function line(table) {
    const { id, name, practice } = table;
    const invitation = el("div", { class: "lw-invitation", role: "status" });
    const invite = async () => fill(invitation, shownCode(await makeCode({ table: id })));
    const open = () => openTable(id, async () => (await makeCode({ table: id })).code);
    return el(
      "li",
      { class: "lw-line", "data-key": id },
      described(name, practice ? t("Try any magic system, with no Foundry.") : extentOf(table)),
      !practice && button(t("Get a code"), "code", () => problem.attempt(invite)),
      button(t("Open"), "open", () => problem.attempt(open), { "aria-label": t("Open {name}", { name }) }),
      invitation,
    );
  }

  /** @param {Overview} overview */
  const showTables = ({ tables }) =>
    fill(list, tables.toSorted((a, b) => Number(a.practice) - Number(b.practice) || b.played - a.played).map(line));
  const refreshTables = () => problem.attempt(async () => showTables(await survey()));
  const backups = backupsBox(() => key, refreshTables);
  const stop = async () => {
    await runErrand(url, { type: "stop", token });
    fill(container, emptyState(t("Leywarden has stopped"), t("Double-click its launcher to start it again.")));
  };
  const page = div(
    "lw-column lw-owner",
    el("header", null, sigil(0), el("h1", null, "Leywarden")),
    box(t("Your tables"), problem.node, list),
    foundryBox(overview, makeCode),
    backups.node,
    serverBox(overview, survey, stop),
  );
  showTables(overview);
  fill(container, page);
  // A table appears when its set-up is finished, in Foundry's window.
  let known = overview.tables.length;
  const onFocus = async () => {
    if (!page.isConnected) return removeEventListener("focus", onFocus);
    const now = await survey().catch(() => undefined);
    if (now && now.tables.length !== known) (showTables(now), (known = now.tables.length));
  };
  addEventListener("focus", onFocus);
  backups.refresh();
}

/**
 * @param {Overview} overview
 * @param {(details: {for_others: boolean}) => Promise<{code: string, seconds: number}>} makeCode
 */
function foundryBox({ url, shared }, makeCode) {
  const problem = problemLine();
  const invitation = el("div", { class: "lw-invitation", role: "status" });
  /** @param {boolean} for_others */
  const invite = (for_others) =>
    problem.attempt(async () => {
      const about =
        for_others || shared
          ? t("It opens a new table, and no other.")
          : t("In a world that has a table here, it leads back to that table. Keep it to yourself.");
      fill(invitation, shownCode(await makeCode({ for_others })), el("small", null, about));
    });
  const copyable = (/** @type {string} */ text) => el("code", { class: "lw-copyable" }, text);
  const zip = el("a", { href: "module.zip" }, t("For Foundry at a host, download module.zip and upload it there."));
  const steps = [
    [t("In Foundry, open Add-on Modules, click Install Module and paste this manifest URL:"), " "],
    [t("In your world, turn Leywarden on under Manage Modules.")],
    [t("Click Leywarden in the player list, and give it a code and this address:"), " ", copyable(url)],
  ];
  steps[0].push(copyable(`${url}/module.json`), hint(zip));
  return box(
    t("Play in Foundry"),
    el("ol", { class: "lw-steps" }, ...steps.map((step) => el("li", null, step))),
    buttonRow(
      button(t("Get a code for Foundry"), "own-code", () => invite(false), { class: "lw-primary" }),
      !shared && button(t("Get a code for another group"), "others-code", () => invite(true)),
    ),
    problem.node,
    invitation,
  );
}

/**
 * @param {Overview} overview
 * @param {(autostart: boolean) => Promise<Overview>} survey
 * @param {() => Promise<void>} stop
 */
function serverBox({ version, data, autostart }, survey, stop) {
  const problem = problemLine();
  const onchange = async () => {
    const wanted = atLogin.checked;
    atLogin.disabled = true;
    atLogin.checked = (await problem.attempt(() => survey(wanted)))?.autostart ?? !wanted;
    atLogin.disabled = false;
  };
  const atLogin = el("input", { type: "checkbox", name: "autostart", checked: autostart, onchange });
  const askToStop = () =>
    confirmDialog(node, {
      title: t("Stop Leywarden"),
      body: el("p", null, t("No table gets rulings until it is started again. Nothing is lost.")),
      confirm: t("Stop"),
      onConfirm: stop,
    });
  const node = box(
    t("This server"),
    tickBox(atLogin, t("Start Leywarden when I log in to this computer")),
    hint(t("Version {version}. Its tables and backups are in {data}", { version, data })),
    problem.node,
    buttonRow(button(t("Stop Leywarden…"), "stop", askToStop)),
  );
  return node;
}
