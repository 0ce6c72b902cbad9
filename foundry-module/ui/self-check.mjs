/** Tests everything that a cast depends on, and writes a report to paste into a bug. */

/** @import { App } from "./app.mjs" */

import { PROTOCOL } from "../client/connection.mjs";
import { messageOf } from "../core/errors.mjs";
import { MODULE } from "../core/ids.mjs";
import { edition } from "../dnd5e/bonuses.mjs";
import { isCaster } from "../dnd5e/casters.mjs";
import { OLDEST, RIVALS, hookSupport, readEverything } from "../dnd5e/support.mjs";
import { queueOf } from "../offline/queue.mjs";
import { explain } from "../player/presence.mjs";
import { dialogBody } from "../views/controls.mjs";
import { button, el, fill } from "../views/dom.mjs";
import { t, unitOf } from "../views/text.mjs";
import { isSetUp, treatmentOf } from "../world/governed.mjs";
import { browserKey, tableId } from "../world/pairing.mjs";
import { actorsInPlay, panelOf } from "../world/state.mjs";
import { openWindow } from "./window.mjs";

/** @typedef {{check: string, label: string, ok: boolean, detail: string}} Finding */

/**
 * @param {App} app
 * @returns {Promise<{ok: boolean, findings: Finding[], report: string}>}
 */
export async function selfCheck(app) {
  /** Each gives what it saw, or throws what is wrong. @type {Array<[string, string, (app: App) => string | Promise<string>]>} */
  const checks = [
    ["versions", t("Versions"), versions],
    ["hooks", t("Hooks"), hooks],
    ["fields", t("Fields"), fields],
    ["modules", t("Other modules"), rivals],
    ["pairing", t("Pairing"), pairing],
    ["connection", t("Connection"), connection],
    ["dry-run", t("Dry-run cast"), dryRun],
  ];
  /** @type {Finding[]} */
  const findings = [];
  for (const [check, label, run] of checks) {
    try {
      findings.push({ check, label, ok: true, detail: await run(app) });
    } catch (error) {
      findings.push({ check, label, ok: false, detail: messageOf(error) });
    }
  }
  const active = [...game.modules.values()].filter((module) => module.active);
  const report = [
    ...findings.map(({ check, ok, detail }) => `${ok ? "ok  " : "FAIL"} ${check}: ${detail}`),
    `user: ${game.user.isGM ? "GM" : "player"}, lease: ${Boolean(app.session.lease)}, page: ${location.protocol}`,
    `rules: ${edition()}, language: ${game.i18n.lang}, browser: ${globalThis.navigator?.userAgent}`,
    `active modules: ${active.map(({ id, version }) => `${id} ${version}`).join(", ")}`,
  ].join("\n");
  return { ok: findings.every(({ ok }) => ok), findings, report };
}

function versions() {
  const seen = `Leywarden ${game.modules.get(MODULE).version}, Foundry ${game.version}, dnd5e ${game.system.version}`;
  const old = game.release.generation < OLDEST.core || foundry.utils.isNewerVersion(OLDEST.dnd5e, game.system.version);
  if (old) throw new Error(t("{seen}. It needs Foundry {core} and dnd5e {dnd5e} or later.", { seen, ...OLDEST }));
  return seen;
}

function hooks() {
  const missing = hookSupport().flatMap(([hook, fired]) => (fired ? [] : [hook]));
  if (missing.length) throw new Error(t("Not found in dnd5e: {hooks}", { hooks: missing.join(", ") }));
  return t("dnd5e has the hooks for casts, attacks, damage and rests.");
}

/** @returns {Actor[]} */
function ownCasters() {
  return actorsInPlay().filter(
    (actor) => actor.isOwner && (panelOf(actor) || (actor.type === "character" && isCaster(actor))),
  );
}

function fields() {
  const casters = ownCasters();
  const spells = new Set(casters.flatMap(readEverything).map(({ item }) => item)).size;
  return t("Sheets read: {casters}. Spells read: {spells}.", { casters: casters.length, spells });
}

function rivals() {
  const active = RIVALS.filter((id) => game.modules.get(id)?.active);
  if (active.length)
    throw new Error(t("Turn off {name}, which also changes what spells cost.", { name: active.join(", ") }));
  return t("No known rival is active.");
}

/** @param {App} app */
function pairing(app) {
  if (!tableId()) throw new Error(t("This world is not paired. A GM can set Leywarden up in the game settings."));
  const own = game.user.isGM && ["unpaired", "not-paired", "copied", "stale"].includes(app.session.status);
  if (own) throw new Error(explain(app.session.status));
  if (!isSetUp()) throw new Error(t("No magic system is picked. A GM can pick one in the set-up."));
  const casters = actorsInPlay().filter(treatmentOf).length;
  const queued = actorsInPlay().flatMap(queueOf).length;
  return t("Paired. Casters: {casters}. Waiting to be settled: {queued}.", { casters, queued });
}

/** @param {App} app */
async function connection(app) {
  if (!game.user.isGM) {
    if (app.relay.status !== "connected") throw new Error(explain(app.relay.status));
    return t("A GM's browser is connected.");
  }
  const began = Date.now();
  await app.session.requireConnection().request({ type: "ping" }, { timeout: 3000 });
  const scheme = browserKey()?.url.split(":")[0] ?? "";
  const values = {
    server: app.session.requireConnection().welcome?.server ?? "",
    protocol: PROTOCOL,
    scheme,
    ms: Date.now() - began,
  };
  return t("Server {server} (protocol {protocol}) answered over {scheme} in {ms} ms.", values);
}

/** @param {App} app */
async function dryRun(app) {
  for (const actor of ownCasters().filter(treatmentOf)) {
    const casts = readEverything(actor).filter(({ source }) => source === "spell");
    const cast = casts.find(({ spell }) => spell.level === 1) ?? casts[0];
    if (!cast) continue;
    const form = await app.player.quote(actor, cast);
    const price = `${form.cost ?? 0} ${unitOf(form.cost ?? 0, form.unit)}`.trim();
    return t("{spell} would cost {price}. Nothing was charged.", { spell: cast.spell.name, price });
  }
  throw new Error(t("You own no caster that has a magic system and a spell to try."));
}

/** @param {App} app */
export function openSelfCheck(app) {
  openWindow({ title: t("Leywarden self-check"), name: "self-check", width: 560 }, (container, close) => {
    const list = el("ul", { class: "lw-findings", "aria-live": "polite" }, el("li", null, t("Checking…")));
    const text = el("textarea", { name: "report", readonly: true, rows: 8, "aria-label": t("Report") });
    const copy = () => (text.select(), game.clipboard.copyPlainText(text.value));
    const buttons = [
      button(t("Close"), "cancel", () => close()),
      button(t("Copy the report"), "copy", copy, { class: "lw-primary" }),
    ];
    container.append(dialogBody([list, text], buttons));
    selfCheck(app).then(({ findings, report }) => {
      text.value = report;
      const line = (/** @type {Finding} */ { check, label, ok, detail }) =>
        el(
          "li",
          { "data-check": check, "data-ok": String(ok) },
          el("b", null, ok ? "✓ " : "✗ ", label),
          el("span", null, detail),
        );
      fill(list, findings.map(line));
    });
  });
}
