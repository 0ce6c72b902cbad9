/** The GM's one window for pairing and picking a system. */

/** @import { Opening } from "../types/protocol.js" */
/** @import { Key } from "../world/pairing.mjs" */
/** @import { App } from "./app.mjs" */

import { Connection, pair } from "../client/connection.mjs";
import { deviceName } from "../client/device.mjs";
import { runErrand } from "../client/errands.mjs";
import { whyUnreachable } from "../client/reach.mjs";
import { Serial, until } from "../core/timing.mjs";
import { dialogBody, labelled, tickBox } from "../views/controls.mjs";
import { button, el, fill, hint, problemLine } from "../views/dom.mjs";
import { systemOptions } from "../views/systems.mjs";
import { t, words } from "../views/text.mjs";
import { browserKey, setBrowserKey, setTable, socketUrl, suggestedAddress, worldPairing } from "../world/pairing.mjs";
import { asUser } from "../world/state.mjs";
import { isOpen, openWindow } from "./window.mjs";

const CONNECT_MS = 8000;
const WHOLE_CODE = /^\w{5}-?\w{5}$/;

/**
 * @param {App} app
 * @param {{afresh?: boolean}} [options] `afresh` leaves this world's table, as a copy of a world should.
 */
export function openSetup(app, { afresh = app.session.status === "copied" } = {}) {
  if (isOpen("setup")) return;
  openWindow({ title: t("Set up Leywarden"), name: "setup", width: 480 }, (container, close) =>
    mountSetup(app, container, { close, afresh }),
  );
}

/**
 * @param {App} app
 * @param {HTMLElement} container
 * @param {{close: () => void, afresh: boolean}} options
 */
function mountSetup(app, container, { close, afresh }) {
  const problem = problemLine();
  const steps = new Serial();
  /** @type {{inputs: string, opening: Omit<Opening, "type">} | undefined} */
  let seen;

  const connect = () => steps.run(() => problem.attempt(look));
  const text = { type: "text", autocomplete: "off", spellcheck: "false" };
  const address = el("input", { ...text, name: "address", value: suggestedAddress() });
  const code = el("input", { ...text, name: "code", placeholder: "XXXXX-XXXXX" });
  const system = el(
    "select",
    { name: "system", disabled: true },
    el("option", { value: "" }, t("Enter the code first")),
  );
  const leave = el("input", { type: "checkbox", name: "afresh", checked: afresh });
  const leaving = tickBox(leave, t("Leave this world's table, and start everyone afresh"));
  const summary = hint();
  const whereTo = el("p", { role: "status", class: "lw-hint" }, whereCodesAre());
  whereTo.hidden = Boolean(storedKey(app)) && !afresh;
  leaving.hidden = !afresh;
  code.addEventListener("input", () => WHOLE_CODE.test(code.value.trim()) && connect());
  address.addEventListener("change", () => (code.value.trim() || storedKey(app)) && connect());
  leave.addEventListener("change", connect);
  system.addEventListener("change", describe);

  /** The table that this world plays at, unless the GM is leaving it. */
  const ownTable = () => (leave.checked ? "" : (worldPairing()?.table ?? ""));

  function describe() {
    summary.textContent = words(seen?.opening.systems.find(({ id }) => id === system.value)?.summary);
  }

  /** Asks the server where the code leads and which systems there are. Nothing is made or used up. */
  async function look() {
    const [url, typed, own] = [socketUrl(address.value), code.value.trim(), ownTable()];
    const inputs = JSON.stringify([url, typed, own]);
    if (seen?.inputs === inputs) return { url, typed, own, opening: seen.opening };
    const key = !leave.checked && storedKey(app);
    /** @type {Omit<Opening, "type">} */
    let opening;
    if (typed) opening = await runErrand(url, { type: "inspect", code: typed, table: own });
    else if (key) opening = await visit({ ...key, url });
    else throw new Error(t("Enter a pairing code. The server's page gives one, under Play in Foundry."));
    if (opening.practice) throw new Error(t("That code opens the practice table. Use the one for Foundry."));
    const picked = opening.system || (seen?.opening.system ? "" : system.value);
    seen = { inputs, opening };
    const options = systemOptions(opening.systems);
    fill(system, !opening.system && el("option", { value: "" }, t("Choose…")), options);
    Object.assign(system, { disabled: false, value: picked });
    describe();
    const astray = Boolean(own) && opening.table !== own;
    Object.assign(whereTo, { hidden: !typed, textContent: destination(opening, own) });
    whereTo.className = astray ? "lw-warning" : "lw-hint";
    leaving.hidden = !(typed && worldPairing());
    return { url, typed, own, opening };
  }

  async function start() {
    const { url, typed, own, opening } = await look();
    if (own && opening.table !== own) throw new Error(t("Enter a code for this world's table, or choose to leave it."));
    if (!system.value) throw new Error(t("Choose a magic system."));
    const label = t("{user} (Foundry, {device})", { user: game.user.name.slice(0, 100), device: deviceName() });
    const details = { code: typed, label, name: String(game.world.title).slice(0, 256), table: own };
    const { token, table } = typed ? await pair(url, details) : /** @type {Key} */ (browserKey());
    // The code is used up, so a second try after a fault goes on with the stored key.
    code.value = "";
    leave.checked = false;
    await setBrowserKey({ url, token, table });
    await setTable(table);
    app.session.refresh();
    await until(() => app.session.status !== "connecting", CONNECT_MS);
    if (system.value !== opening.system) {
      await app.session.requireConnection().request({ type: "configure", by: asUser(game.user), system: system.value });
    }
    await app.session.lease?.caughtUp();
    app.notices.info(t("Leywarden is ready. Players cast from their sheets as always."));
    close();
  }

  container.append(
    dialogBody(
      [
        labelled(t("Server address"), address),
        labelled(storedKey(app) && !afresh ? t("Pairing code (only to pair again)") : t("Pairing code"), code),
        whereTo,
        leaving,
        labelled(t("Magic system"), system),
        summary,
        problem.node,
      ],
      [
        button(t("Cancel"), "cancel", () => close()),
        button(t("Start playing"), "start", () => steps.run(() => problem.attempt(start)), { class: "lw-primary" }),
      ],
    ),
  );
  code.focus();
  if (storedKey(app) && !afresh) connect();
}

const whereCodesAre = () => t("Double-click Leywarden's launcher, and on its page click Get a code for Foundry.");

/**
 * @param {Pick<Opening, "table" | "name">} opening
 * @param {string} own The id of this world's table, if it keeps one.
 */
function destination({ table, name }, own) {
  if (!own) return table ? t("This code opens the table {name}.", { name }) : t("This code opens a new table.");
  if (table === own) return t("This code leads back to this world's table, {name}.", { name });
  return t(
    "This code does not open this world's table. On the server's computer, double-click the launcher and click Get a code beside the table, or run `leywarden pair --table {own}`. If the table is not listed there, restore it first from a backup or a downloaded file.",
    { own },
  );
}

/**
 * This browser's key, unless it is for another table or the server has revoked it.
 * @param {App} app
 */
function storedKey(app) {
  const key = browserKey();
  return key && key.table === worldPairing()?.table && app.session.status !== "not-paired" ? key : undefined;
}

/**
 * Signs in without asking for the lease.
 * @param {Key} key
 */
async function visit({ url, token }) {
  const connection = new Connection({ url, token, role: "console" });
  await until(() => connection.status !== "connecting", CONNECT_MS);
  const { welcome, problem } = connection;
  connection.close();
  if (welcome) return welcome;
  throw new Error(problem || (await whyUnreachable(url)));
}
