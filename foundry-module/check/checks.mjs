/** Tests everything that a cast depends on, and writes a report to paste into a bug. */

/** @import { GmSession } from "../gm/session.mjs" */
/** @import { Check } from "./rehearse.mjs" */
/** @import { Player } from "../player/player.mjs" */

import { PROTOCOL } from "../client/connection.mjs";
import { messageOf } from "../core/errors.mjs";
import { MODULE } from "../core/ids.mjs";
import { Serial } from "../core/timing.mjs";
import { edition } from "../dnd5e/bonuses.mjs";
import { isCaster } from "../dnd5e/casters.mjs";
import { COMPANIONS, OLDEST, RIVALS, missingHooks, missingOfMidi, readEverything } from "../dnd5e/support.mjs";
import { queueOf } from "../offline/queue.mjs";
import { explain } from "../player/presence.mjs";
import { t, unitOf } from "../views/text.mjs";
import { isSetUp, treatmentOf } from "../world/governed.mjs";
import { browserKey, tableId } from "../world/pairing.mjs";
import { actorsInPlay, panelOf } from "../world/state.mjs";
import { rehearse } from "./rehearse.mjs";

/** @typedef {{check: string, label: string, ok: boolean, detail: string}} Finding */
/** @typedef {{ok: boolean, findings: Finding[], report: string}} Result */
/** @typedef {{session: GmSession, player: Player}} App */

/** There is only one scratch actor. */
const runs = new Serial();

/** @type {(app: App) => Promise<Result>} */
export const selfCheck = (app) => runs.run(() => checkEverything(app));

/** @param {App} app */
async function checkEverything(app) {
  /** @type {Finding[]} */
  const findings = [];
  /** @param {Check} check */
  async function run([check, label, look]) {
    try {
      findings.push({ check, label, ok: true, detail: await look() });
      return true;
    } catch (error) {
      findings.push({ check, label, ok: false, detail: messageOf(error) });
      return false;
    }
  }
  await run(["versions", t("Versions"), versions]);
  await run(["hooks", t("Hooks"), hooks]);
  await run(["fields", t("Fields"), fields]);
  await run(["modules", t("Other modules"), rivals]);
  await run(["pairing", t("Pairing"), () => pairing(app)]);
  const connected = await run(["connection", t("Connection"), () => connection(app)]);
  await run(["dry-run", t("Dry-run cast"), () => dryRun(app)]);
  if (connected && game.user.isGM) await rehearse(app.player, app.session.requireConnection(), run);

  const active = [...game.modules.values()].filter((module) => module.active);
  const report = [
    ...findings.map(({ check, ok, detail }) => `${ok ? "ok  " : "FAIL"} ${check}: ${detail}`),
    `user: ${game.user.isGM ? "GM" : "player"}, lease: ${Boolean(app.session.lease)}, page: ${location.protocol}`,
    `rules: ${edition()}, language: ${game.i18n.lang}, browser: ${globalThis.navigator?.userAgent}`,
    `active modules: ${active.map(({ id, version }) => `${id} ${version}`).join(", ")}`,
  ].join("\n");
  return { ok: findings.every(({ ok }) => ok), findings, report };
}

/** The versions that a passed check vouches for. */
export function installed() {
  const modules = [MODULE, ...COMPANIONS].map((id) => game.modules.get(id)).filter((module) => module?.active);
  const listed = modules.map(({ id, version }) => `${id} ${version}`);
  return [`Foundry ${game.version}`, `dnd5e ${game.system.version}`, ...listed].join(", ");
}

function versions() {
  const seen = installed();
  const old = game.release.generation < OLDEST.core || foundry.utils.isNewerVersion(OLDEST.dnd5e, game.system.version);
  if (old) throw new Error(t("{seen}. It needs Foundry {core} and dnd5e {dnd5e} or later.", { seen, ...OLDEST }));
  return seen;
}

function hooks() {
  const missing = [...missingHooks(), ...missingOfMidi()];
  if (missing.length) throw new Error(t("Not found: {hooks}", { hooks: missing.join(", ") }));
  return t("Those that cannot be tried without a trace are still in the code.");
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
    if (app.player.relay.status !== "connected") throw new Error(explain(app.player.relay.status));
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
  return t("You own no caster that has a magic system and a spell to try.");
}
