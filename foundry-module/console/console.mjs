/** The GM console: a header and tabs, mounted by a Foundry window and by the server's own page. */

/** @import { Connection, Status } from "../client/connection.mjs" */
/** @import { User } from "../types/protocol.js" */
/** @import { Context, Mounted, NamedDraft, ReadRollTables, Tab } from "./tab.mjs" */

import { button, div, el, uniqueId } from "../views/dom.mjs";
import { t } from "../views/text.mjs";
import { icon, sigil } from "./icons.mjs";
import { labTab } from "./lab.mjs";
import { emptyState } from "./parts.mjs";
import { Table } from "./table.mjs";
import { backupsTab } from "./tabs/backups.mjs";
import { browsersTab } from "./tabs/browsers.mjs";
import { castersTab } from "./tabs/casters.mjs";
import { exportTab } from "./tabs/export.mjs";
import { houseRulesTab } from "./tabs/house-rules.mjs";
import { playTab } from "./tabs/play.mjs";
import { rulingsTab } from "./tabs/rulings.mjs";
import { systemTab } from "./tabs/system.mjs";
import { waitingTab } from "./tabs/waiting.mjs";

/** @type {Tab[]} */
const TABS = [
  playTab,
  castersTab,
  rulingsTab,
  waitingTab,
  houseRulesTab,
  systemTab,
  labTab,
  exportTab,
  backupsTab,
  browsersTab,
];

/** @returns {Record<Status, string>} */
const statuses = () => ({
  connecting: t("Connecting…"),
  connected: t("Connected"),
  offline: t("Offline"),
  "not-paired": t("Signed out"),
  version: t("Wrong version"),
});

/**
 * Closing leaves the connection open.
 * @param {HTMLElement} container
 * @param {{connection: Connection, by: User, readRollTables?: ReadRollTables, tools?: HTMLElement}} options
 *   `tools` are the host's own controls for the header.
 * @returns {{close: () => void}}
 */
export function mountConsole(container, { connection, by, readRollTables, tools }) {
  /** @type {Table | undefined} */
  let table;
  const name = el("h1");
  const status = el("span", { class: "lw-status", role: "status" });
  const notice = el("p", { class: "lw-warning lw-notice", role: "alert" });
  const brand = div("lw-brand", sigil(0), el("div", null, el("small", null, "Leywarden"), name));
  const header = el("header", { class: "lw-masthead" }, brand, div("lw-buttons lw-tools", status, tools));
  const body = div("lw-body", emptyState(t("Waiting for the server"), connection.url));
  const root = div("leywarden lw-console", header, notice, body);

  function showStatus() {
    root.dataset.status = status.dataset.status = connection.status;
    status.textContent = statuses()[connection.status];
    name.textContent = connection.welcome?.name || t("GM console");
    const offline = t("The server cannot be reached, so what you see may be out of date. Trying again…");
    notice.textContent = connection.status === "offline" ? offline : connection.problem;
    notice.hidden = !notice.textContent;
    if (table || !connection.welcome) return;
    table = new Table(connection, by);
    mountTabs(brand, body, { table, readRollTables });
  }

  container.replaceChildren(root);
  const stop = connection.on("status", showStatus);
  showStatus();
  return {
    close() {
      stop();
      table?.close();
      root.remove();
    },
  };
}

/**
 * @param {HTMLElement} brand The tab strip goes after it.
 * @param {HTMLElement} body
 * @param {Omit<Context, "show">} given
 */
function mountTabs(brand, body, given) {
  const { table } = given;
  /** @type {Context} */
  const context = {
    ...given,
    show: (id, draft) =>
      show(
        pages.findIndex(({ tab }) => tab.id === id),
        draft,
      ),
  };
  const pages = TABS.filter((tab) => tab.when?.(table) ?? true).map((tab, index) => {
    const id = uniqueId();
    const badge = el("span", { class: "lw-badge", hidden: true });
    const attrs = { id, role: "tab", "aria-controls": `${id}-panel`, "data-value": tab.id };
    const handle = button([icon(tab.icon), tab.label(), badge], "show-tab", () => show(index), attrs);
    const panel = el("div", { id: `${id}-panel`, role: "tabpanel", "aria-labelledby": id, "data-panel": tab.id });
    return { tab, handle, badge, panel, mounted: /** @type {Partial<Mounted> | undefined} */ (undefined) };
  });
  let current = 0;

  /** @type {(index: number, draft?: NamedDraft) => void} */
  function show(index, draft) {
    current = index;
    pages.forEach(({ handle, panel }, each) => {
      handle.setAttribute("aria-selected", String(each === index));
      handle.tabIndex = each === index ? 0 : -1;
      panel.hidden = each !== index;
    });
    const page = pages[index];
    table.choices.set("tab", page.tab.id);
    page.mounted ??= page.tab.mount(page.panel, context) ?? {};
    page.mounted.onShow?.(draft);
  }

  /** @param {KeyboardEvent} event */
  function onkeydown(event) {
    const next = { ArrowRight: current + 1, ArrowLeft: current - 1, Home: 0, End: -1 }[event.key];
    if (next === undefined || table.asPlayer) return;
    event.preventDefault();
    event.stopPropagation();
    show((next + pages.length) % pages.length);
    pages[current].handle.focus();
  }

  function showBadges() {
    for (const { tab, badge } of pages) {
      const count = tab.badge?.(table) ?? 0;
      Object.assign(badge, { textContent: String(count), hidden: !count });
    }
  }

  /** Every other tab holds secrets, even in its badge, so a player's view has them out of the page. */
  function showTabsOfViewer() {
    for (const { tab, handle, panel } of pages) {
      if (table.asPlayer && tab !== playTab) (handle.remove(), panel.remove());
      else if (!panel.parentNode) (strip.append(handle), body.append(panel));
    }
  }

  const strip = el("div", { class: "lw-tabs", role: "tablist", "aria-label": t("Console"), onkeydown });
  brand.after(strip);
  body.replaceChildren();
  showTabsOfViewer();
  table.on("viewer", showTabsOfViewer);
  table.on("waiting", showBadges);
  const last = pages.findIndex(({ tab }) => tab.id === table.choices.get("tab"));
  show(table.asPlayer ? 0 : Math.max(0, last));
}
