/** The GM's one window for pairing and picking a system. */

/** @import { Welcome } from "../types/protocol.js" */
/** @import { Key } from "../world/pairing.mjs" */
/** @import { App } from "./app.mjs" */

import { Connection, pair } from "../client/connection.mjs";
import { whyUnreachable } from "../client/reach.mjs";
import { Serial, until } from "../core/timing.mjs";
import { dialogBody, labelled } from "../views/controls.mjs";
import { button, el, fill, hint, problemLine } from "../views/dom.mjs";
import { t, words } from "../views/text.mjs";
import { browserKey, setBrowserKey, setTable, socketUrl, suggestedAddress, worldPairing } from "../world/pairing.mjs";
import { asUser } from "../world/state.mjs";
import { isOpen, openWindow } from "./window.mjs";

const CONNECT_MS = 8000;
const WHOLE_CODE = /^\w{5}-?\w{5}$/;

/** @param {App} app */
export function openSetup(app) {
  if (isOpen("setup")) return;
  openWindow({ title: t("Set up Leywarden"), name: "setup", width: 480 }, (container, close) =>
    mountSetup(app, container, close),
  );
}

/**
 * @param {App} app
 * @param {HTMLElement} container
 * @param {() => void} close
 */
function mountSetup(app, container, close) {
  const problem = problemLine();
  const steps = new Serial();
  /** @type {{key: Key, welcome: Welcome} | undefined} */
  let reached;

  const connect = () => steps.run(() => problem.attempt(reach));
  const text = { type: "text", autocomplete: "off", spellcheck: "false" };
  const address = el("input", { ...text, name: "address", value: app.session.traded?.key.url ?? suggestedAddress() });
  const code = el("input", {
    ...text,
    name: "code",
    value: app.session.traded?.code ?? "",
    placeholder: "XXXXX-XXXXX",
  });
  const system = el(
    "select",
    { name: "system", disabled: true },
    el("option", { value: "" }, t("Enter the code first")),
  );
  const summary = hint();
  const warning = el("p", { class: "lw-warning", hidden: true });
  code.addEventListener("input", () => WHOLE_CODE.test(code.value.trim()) && connect());
  address.addEventListener("change", () => (code.value.trim() || storedKey(app)) && connect());
  system.addEventListener("change", describe);

  function describe() {
    summary.textContent = words(reached?.welcome.systems.find(({ id }) => id === system.value)?.summary);
  }

  /** Pairs as soon as it can, because only the server knows which systems there are. */
  async function reach() {
    const url = socketUrl(address.value);
    const typed = code.value.trim();
    if (typed && app.session.traded?.code !== typed) {
      const details = {
        code: typed,
        label: `${game.user.name} (Foundry)`,
        name: String(game.world.title).slice(0, 256),
      };
      const { token, table } = await pair(url, details);
      app.session.traded = { code: typed, key: { url, token, table } };
    }
    const known = typed ? app.session.traded?.key : storedKey(app);
    if (!known) throw new Error(t("Enter the pairing code that the server printed when it started."));
    if (reached?.key.token === known.token && reached.key.url === url) return reached;
    const key = { ...known, url };
    const welcome = await visit(key);
    reached = { key, welcome };
    const options = welcome.systems.map(({ id, name }) => el("option", { value: id }, name));
    fill(system, !welcome.system && el("option", { value: "" }, t("Choose…")), options);
    Object.assign(system, { disabled: false, value: welcome.system });
    describe();
    const before = worldPairing();
    warning.hidden = !before || before.table === key.table || before.world !== game.world.id;
    warning.textContent = t(
      "This code opens another table than this world's, so everyone would start afresh. To add this browser to the same table, use a code from the console's Browsers tab.",
    );
    return reached;
  }

  async function start() {
    const warned = !warning.hidden;
    const { key, welcome } = await reach();
    if (!system.value) throw new Error(t("Choose a magic system."));
    if (!warning.hidden && !warned) return;
    await setBrowserKey(key);
    await setTable(key.table);
    app.session.traded = undefined;
    code.value = "";
    app.session.refresh();
    await until(() => app.session.status !== "connecting", CONNECT_MS);
    if (system.value !== welcome.system) {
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
        labelled(storedKey(app) ? t("Pairing code (only to pair again)") : t("Pairing code"), code),
        labelled(t("Magic system"), system),
        summary,
        warning,
        problem.node,
      ],
      [
        button(t("Cancel"), "cancel", () => close()),
        button(t("Start playing"), "start", () => steps.run(() => problem.attempt(start)), { class: "lw-primary" }),
      ],
    ),
  );
  code.focus();
  if (app.session.traded || storedKey(app)) connect();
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
 * @returns {Promise<Welcome>}
 */
async function visit({ url, token }) {
  const connection = new Connection({ url, token, role: "console" });
  await until(() => connection.status !== "connecting", CONNECT_MS);
  const { welcome, problem } = connection;
  connection.close();
  if (welcome) return welcome;
  throw new Error(problem || (await whyUnreachable(url)));
}
