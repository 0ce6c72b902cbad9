/** The server's own page: pairs this browser, then shows the console of one of its tables. */

/** @import { Browser, Opening } from "../types/protocol.js" */
/** @import { SavedTable } from "./saved-tables.mjs" */

import { Connection, ServerError, pair } from "../client/connection.mjs";
import { deviceName } from "../client/device.mjs";
import { runErrand } from "../client/errands.mjs";
import { codeOf } from "../core/errors.mjs";
import { labelled } from "../views/controls.mjs";
import { button, el, fill, hint, problemLine } from "../views/dom.mjs";
import { t } from "../views/text.mjs";
import { mountConsole } from "./console.mjs";
import { confirmDialog } from "./dialogs.mjs";
import { sigil } from "./icons.mjs";
import { showOwnersPage } from "./owner.mjs";
import { forget, ownerToken, remember, savedTables, setOwnerToken } from "./saved-tables.mjs";

const main = /** @type {HTMLElement} */ (document.querySelector("main"));
const url = new URL("ws", location.href).href.replace(/^http/, "ws");
let leave = () => {};

/**
 * @param {SavedTable} saved
 * @param {() => unknown} [pairAgain] Tried in place of the first screen, if the token is no good from the start.
 */
function open(saved, pairAgain) {
  leave();
  const connection = new Connection({ url, token: saved.token, role: "console" });
  // Rulings made here carry this browser's name, which any of the table's GMs can change.
  const by = { id: "console", name: saved.label ?? t("GM"), gm: true };
  const tools = button(t("Tables"), "tables", () => showTables(), { class: "lw-quiet" });
  const mounted = mountConsole(main, { connection, by, tools });
  const store = () => remember({ ...saved, name: connection.welcome?.name ?? "", label: by.name });
  connection.on("browserlist", ({ browsers }) => {
    by.name = browsers.find((/** @type {Browser} */ { own }) => own)?.label ?? by.name;
    store();
  });
  const stop = connection.on("status", (status) => {
    if (status === "connected") {
      store();
      document.title = `${connection.welcome?.name} · Leywarden`;
      connection.request({ type: "browsers" }).catch(() => {});
    } else if (status === "not-paired") {
      forget(saved);
      if (pairAgain && !connection.welcome) pairAgain();
      else showTables(connection.problem);
    }
  });
  leave = () => (stop(), mounted.close(), connection.close(), (leave = () => {}));
}

/**
 * @param {string} code
 * @param {string} [name] For a new table.
 */
async function pairWith(code, name) {
  const label = t("GM ({device})", { device: deviceName() });
  const paired = await pair(url, { code, label, name });
  const saved = { table: paired.table, token: paired.token, name: "", label: paired.label };
  remember(saved);
  open(saved);
}

/**
 * A code for a new table is nearly always meant for Foundry, so it is not used up without a question.
 * @param {string} code
 */
async function redeem(code) {
  /** @type {Opening} */
  const { table } = await runErrand(url, { type: "inspect", code });
  if (table) return pairWith(code);
  showGate();
  const name = el("input", { type: "text", name: "name", maxlength: 100, placeholder: t("New table") });
  confirmDialog(main, {
    title: t("Make a new table?"),
    body: [
      el("p", null, t("To play in Foundry, cancel and type this code there, under Leywarden in the player list.")),
      hint(t("Used here, it makes an empty table that belongs to no world yet.")),
      labelled(t("Name"), name),
    ],
    confirm: t("Make the table"),
    onConfirm: () => pairWith(code, name.value.trim()),
  });
}

/** @type {Parameters<typeof showOwnersPage>[2]} */
async function openAsOwner(id, newCode) {
  const pairAnew = async () => pairWith(await newCode());
  const saved = savedTables().find(({ table }) => table === id);
  if (saved) open(saved, () => pairAnew().catch(showGate));
  else await pairAnew();
}

/**
 * Every table for the server's owner, and for anyone else those that this browser is paired with.
 * @param {unknown} [trouble]
 */
async function showTables(trouble) {
  const token = ownerToken();
  if (!token) return showGate(trouble);
  try {
    await showOwnersPage(main, { url, token }, openAsOwner);
    leave();
    document.title = "Leywarden";
  } catch (error) {
    const isSignedOut = codeOf(error) === "not-paired";
    if (isSignedOut) setOwnerToken("");
    showGate(isSignedOut ? trouble : error);
  }
}

/**
 * Type a code, or pick a table.
 * @param {unknown} [trouble]
 */
function showGate(trouble) {
  leave();
  document.title = "Leywarden";
  const problem = problemLine();
  problem.show(trouble);
  const plain = { autocomplete: "off", autocapitalize: "characters", spellcheck: "false" };
  const code = el("input", { name: "code", class: "lw-code", required: true, maxlength: 64, ...plain });
  const onsubmit = (/** @type {Event} */ event) => (event.preventDefault(), submit.click());
  const send = () => code.reportValidity() && problem.attempt(() => redeem(code.value.trim()));
  const submit = button(t("Open the table"), "pair", send, { class: "lw-primary" });
  const tables = savedTables().map((saved) =>
    button(saved.name || t("Unnamed table"), "open", () => open(saved), { "data-value": saved.table }),
  );
  fill(
    main,
    el(
      "form",
      { class: "lw-box lw-gate", onsubmit },
      sigil(0),
      el("h1", null, "Leywarden"),
      tables.length > 0 && [el("h2", { class: "lw-eyebrow" }, t("Your tables")), tables],
      el("h2", { class: "lw-eyebrow" }, t("Pair this browser")),
      labelled(t("Pairing code"), code),
      problem.node,
      submit,
      el(
        "small",
        null,
        t("On the server's computer, double-click Leywarden's launcher to see every table and get codes."),
        " ",
        t("A paired console gives codes under Browsers."),
      ),
    ),
  );
  (trouble ? code : (tables[0] ?? code)).focus();
}

async function start() {
  const link = new URLSearchParams(location.hash.slice(1));
  const [code, owner] = [link.get("code"), link.get("owner")];
  if (code || owner) history.replaceState(null, "", location.pathname + location.search);
  const [last] = savedTables();
  try {
    if (owner) setOwnerToken((await runErrand(url, { type: "claim", code: owner })).token);
    if (code) await redeem(code);
    else if (last && !owner) open(last);
    else await showTables();
  } catch (error) {
    // A link that is opened a second time has a code that was already used.
    if (code && last && error instanceof ServerError) open(last);
    else await (owner ? showTables(error) : showGate(error));
  }
}

addEventListener("hashchange", start);
start();
