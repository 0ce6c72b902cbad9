/** The self-check's window, and its run after an update. */

/** @import { Finding, Result } from "../check/checks.mjs" */
/** @import { App } from "./app.mjs" */

import { installed, selfCheck } from "../check/checks.mjs";
import { removeScratch } from "../check/rehearsal.mjs";
import { MODULE } from "../core/ids.mjs";
import { debounceEach } from "../core/timing.mjs";
import { dialogBody } from "../views/controls.mjs";
import { button, el, fill } from "../views/dom.mjs";
import { t } from "../views/text.mjs";
import { isSetUp } from "../world/governed.mjs";
import { openWindow } from "./window.mjs";

/** Other modules are still starting for a moment after Foundry is ready. */
const SETTLED_MS = 3000;

/** @param {App} app */
export function checkAfterUpdates(app) {
  game.settings.register(MODULE, "checked", { scope: "world", config: false, type: String, default: "" });
  async function checkIfNew() {
    if (!app.session.lease || !isSetUp() || game.settings.get(MODULE, "checked") === installed()) return;
    const result = await selfCheck(app);
    // A connection that broke meanwhile says nothing about these versions.
    if (!app.session.lease) return;
    await game.settings.set(MODULE, "checked", installed());
    if (result.ok) app.notices.info(t("Leywarden's self-check passed with {versions}.", { versions: installed() }));
    else openSelfCheck(app, result);
  }
  const soon = debounceEach(() => checkIfNew().catch(app.notices.failure), SETTLED_MS);
  app.session.on("lease", () => soon(null));
  app.session.on("rules", () => soon(null));
  Hooks.once("ready", () => game.user.isActiveGM && removeScratch());
}

/**
 * @param {App} app
 * @param {Result} [result] Without one, the check is run now.
 */
export function openSelfCheck(app, result) {
  openWindow({ title: t("Leywarden self-check"), name: "self-check", width: 560 }, (container, close) => {
    const list = el("ul", { class: "lw-findings", "aria-live": "polite" }, el("li", null, t("Checking…")));
    const text = el("textarea", { name: "report", readonly: true, rows: 4, "aria-label": t("Report") });
    const copy = () => (text.select(), game.clipboard.copyPlainText(text.value));
    const buttons = [
      button(t("Close"), "cancel", () => close()),
      button(t("Copy the report"), "copy", copy, { class: "lw-primary" }),
    ];
    container.append(dialogBody([list, text], buttons));
    Promise.resolve(result ?? selfCheck(app)).then(({ findings, report }) => {
      text.value = report;
      fill(list, findings.toSorted((a, b) => Number(a.ok) - Number(b.ok)).map(line));
    });
  });
}

/** @param {Finding} finding */
function line({ check, label, ok, detail }) {
  const attrs = { "data-check": check, "data-ok": String(ok) };
  return el("li", attrs, el("b", null, ok ? "✓ " : "✗ ", label), el("span", null, detail));
}
