/** The server's own page: pairs this browser, then shows the console of one of its tables. */

/** @import { SavedTable } from "./saved-tables.mjs" */

import { Connection, ServerError, pair } from "../client/connection.mjs";
import { labelled } from "../views/controls.mjs";
import { button, el, fill, problemLine } from "../views/dom.mjs";
import { t } from "../views/text.mjs";
import { mountConsole } from "./console.mjs";
import { sigil } from "./icons.mjs";
import { forget, remember, savedTables } from "./saved-tables.mjs";

const main = /** @type {HTMLElement} */ (document.querySelector("main"));
const url = new URL("ws", location.href).href.replace(/^http/, "ws");
const by = { id: "console", name: t("GM"), gm: true };
let leave = () => {};

/** @param {SavedTable} saved */
function open(saved) {
  leave();
  const connection = new Connection({ url, token: saved.token, role: "console" });
  const tools = button(t("Tables"), "tables", () => showStartScreen(), { class: "lw-quiet" });
  const mounted = mountConsole(main, { connection, by, tools });
  const stop = connection.on("status", (status) => {
    if (status === "connected") {
      const name = connection.welcome?.name ?? "";
      remember({ ...saved, name });
      document.title = name ? `${name} · Leywarden` : "Leywarden";
    } else if (status === "not-paired") {
      forget(saved);
      showStartScreen(connection.problem);
    }
  });
  leave = () => (stop(), mounted.close(), connection.close());
}

/** @param {string} code */
async function redeem(code) {
  const { token, table } = await pair(url, { code: code.trim(), label: browserLabel() });
  const saved = { table, token, name: "" };
  remember(saved);
  open(saved);
}

function browserLabel() {
  const first = (/** @type {string[]} */ names) => names.find((name) => navigator.userAgent.includes(name));
  const browser = first(["Firefox", "Edg", "Chrome", "Safari"])?.replace("Edg", "Edge") ?? t("a browser");
  const system = first(["Android", "iPhone", "iPad", "Windows", "Mac", "Linux"]);
  return system ? t("Console in {browser} on {system}", { browser, system }) : t("Console in {browser}", { browser });
}

/**
 * The first screen: type a code, or pick a table.
 * @param {unknown} [trouble]
 */
function showStartScreen(trouble) {
  leave();
  leave = () => {};
  document.title = "Leywarden";
  const problem = problemLine();
  problem.show(trouble);
  const plain = { autocomplete: "off", autocapitalize: "characters", spellcheck: "false" };
  const code = el("input", { name: "code", class: "lw-code", required: true, maxlength: 64, ...plain });
  const onsubmit = (/** @type {Event} */ event) => (event.preventDefault(), submit.click());
  const send = () => code.reportValidity() && problem.attempt(() => redeem(code.value));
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
      el("small", null, t("The server prints a code when it starts. A paired console gives more under Browsers.")),
    ),
  );
  (trouble ? code : (tables[0] ?? code)).focus();
}

async function start() {
  const code = new URLSearchParams(location.hash.slice(1)).get("code");
  if (code) history.replaceState(null, "", location.pathname + location.search);
  const [last] = savedTables();
  try {
    if (code) await redeem(code);
    else if (last) open(last);
    else showStartScreen();
  } catch (error) {
    // A link that is opened a second time has a code that was already used.
    if (last && error instanceof ServerError) open(last);
    else showStartScreen(error);
  }
}

addEventListener("hashchange", start);
start();
