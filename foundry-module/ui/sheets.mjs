/** The caster's panel on actor sheets, and its pool on token bars. */

/** @import { Adjust, Caster, Panel } from "../types/protocol.js" */
/** @import { App } from "./app.mjs" */

import { MODULE } from "../core/ids.mjs";
import { bodyOf, isCreature } from "../dnd5e/bodies.mjs";
import { isScratch } from "../dnd5e/scratch.mjs";
import { POOL_ATTRIBUTE, offerPoolBar, onSheetRendered, placeOnSheet } from "../dnd5e/sheets.mjs";
import { queueOf } from "../offline/queue.mjs";
import { act } from "../player/actions.mjs";
import { enrol, warnOfClasses } from "../player/enrol.mjs";
import { dialogBody, labelled } from "../views/controls.mjs";
import { button, div, el, hint, pill, problemLine } from "../views/dom.mjs";
import { renderPanel } from "../views/panel.mjs";
import { systemOptions } from "../views/systems.mjs";
import { t } from "../views/text.mjs";
import { treatmentOf } from "../world/governed.mjs";
import { tableId } from "../world/pairing.mjs";
import { baseOf, casterId, panelOf, poolOf } from "../world/state.mjs";
import { openReading } from "./reading.mjs";
import { openWindow } from "./window.mjs";

/** @param {App} app */
export function drawSheets(app) {
  onSheetRendered((actor, sheet) => drawPanel(app, actor, sheet));
  offerPoolBar(barOf);
  Hooks.on("updateActor", (actor, changes) => {
    if (!changes.flags?.[MODULE]?.state || isScratch(actor)) return;
    // Foundry does not know that a bar, or another shape's sheet, depends on this flag.
    const body = bodyOf(actor);
    for (const token of body.getActiveTokens?.() ?? []) token.renderFlags?.set({ refreshBars: true });
    if (body !== actor) body.render();
    Hooks.callAll(`${MODULE}.panel`, actor, panelOf(actor));
  });
  Hooks.on("modifyTokenAttribute", ({ attribute, value, isDelta }, _updates, actor) => {
    if (attribute !== POOL_ATTRIBUTE) return true;
    if (game.user.isGM && actor)
      app.player
        .submit(actor, { kind: "adjust", [isDelta ? "add" : "set"]: { pool: value } })
        .catch(app.notices.failure);
    else app.notices.warn(t("Only a GM can change the pool, on the caster's sheet."));
    return false;
  });
  Hooks.on("createItem", (item, _options, userId) => {
    const told = game.user.isGM || userId === game.user.id;
    if (told && item.type === "class" && panelOf(item.actor)) warnOfClasses(app.notices, item.actor);
  });
}

/** @param {Actor} actor */
function barOf(actor) {
  const pool = poolOf(actor);
  return pool && { value: pool.value, max: pool.max ?? pool.value };
}

/**
 * @param {App} app
 * @param {Actor} actor
 * @param {HTMLElement} sheet
 */
function drawPanel(app, actor, sheet) {
  if (!isCreature(actor)) return;
  const gm = game.user.isGM;
  const panel = (gm && panelOf(actor) && app.session.secrets.panels.get(casterId(actor))) || panelOf(actor);
  sheet.querySelector(".lw-on-sheet")?.remove();
  const treatment = treatmentOf(actor);
  sheet.classList.toggle("lw-no-slots", Boolean(treatment && !treatment.slots));
  sheet.classList.toggle("lw-pact-slots", Boolean(treatment?.pact_slots));
  const newcomer = treatment && !panel;
  // If nobody answers, it joins with its first command instead.
  if (newcomer && actor.isOwner) app.player.submit(actor, { kind: "join" }).catch(() => {});
  if (!(treatment || (gm && tableId())) || !actor.testUserPermission(game.user, "OBSERVER")) return;

  const problem = problemLine();
  const waiting = queueOf(actor).filter((entry) => entry.command).length;
  const choose = () => problem.attempt(() => chooseSystem(app, actor));
  const footer = div(
    "leywarden lw-sheet-foot",
    newcomer &&
      hint(t("{system} applies. Its panel appears once Leywarden has answered.", { system: treatment.title })),
    waiting > 0 && pill(t("Waiting to be settled: {count}", { count: waiting })),
    gm && button(t("Change magic system…"), "enrol", choose, { class: "lw-quiet" }),
    problem.node,
  );
  placeOnSheet(sheet, div("lw-on-sheet", panel && panelFor(app, actor, panel), footer));
}

/**
 * @param {App} app
 * @param {Actor} actor
 * @param {Panel} panel
 */
function panelFor(app, actor, panel) {
  // Failures go to a toast, since the sheet may have been redrawn by the time that the answer comes.
  return renderPanel(panel, {
    gm: game.user.isGM,
    owner: actor.isOwner,
    onAction: (pressed) => act(app.player, actor, pressed).catch(app.notices.failure),
    onAdjust: (/** @type {Adjust} */ command) => app.player.submit(actor, command).catch(app.notices.failure),
    onRead: (page) => openReading(app, actor, page),
  });
}

/**
 * @param {App} app
 * @param {Actor} actor
 */
async function chooseSystem(app, actor) {
  const actors = [casterId(actor), baseOf(actor)?.uuid].filter(Boolean);
  /** @type {{system: string, casters: Caster[]}} */
  const roster = await app.session.requireConnection().request({ type: "roster", actors });
  const systems = app.session.connection?.welcome?.systems ?? [];
  const current = roster.casters.find((caster) => caster.actor === casterId(actor));
  const tables = systems.find(({ id }) => id === roster.system)?.name ?? t("none yet");
  const base = roster.casters.find((caster) => caster.own_system && caster.actor === baseOf(actor)?.uuid);
  const usual = base
    ? t("The same as {name}", { name: base.sheet.name })
    : t("The table's system ({name})", { name: tables });
  openWindow({ title: actor.name, name: "system" }, (container, close) => {
    const problem = problemLine();
    const select = el(
      "select",
      { name: "system", value: current?.own_system ? current.system : "" },
      el("option", { value: "" }, usual),
      systemOptions(systems),
      el("option", { value: "none" }, t("None: plain dnd5e")),
    );
    const save = () => problem.attempt(async () => (await enrol(app.player, actor, select.value), close()));
    const buttons = [
      button(t("Cancel"), "cancel", () => close()),
      button(t("Save"), "save", save, { class: "lw-primary" }),
    ];
    container.append(dialogBody([labelled(t("Magic system"), select), problem.node], buttons));
  });
}
