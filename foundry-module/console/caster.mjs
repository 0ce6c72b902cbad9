/** A caster's name, health and panel, as the Casters and Play tabs show them. */

/** @import { Adjust, Caster, Gauge, Sheet, Submit } from "../types/protocol.js" */
/** @import { Table } from "./table.mjs" */

import { el, hint } from "../views/dom.mjs";
import { renderGauges, renderPanel } from "../views/panel.mjs";
import { t } from "../views/text.mjs";
import { commandDialog } from "./dialogs.mjs";
import { titleCase } from "./parts.mjs";
import { openReading } from "./reading.mjs";

/** @typedef {{sheet: Sheet, update: Pick<Caster["update"], "panel" | "secret">}} Shown */

/** @param {Shown} caster */
export function panelOf({ update }) {
  return update.secret ?? update.panel;
}

/** @type {(caster: Caster) => Caster} */
export const withoutSecrets = (caster) => ({ ...caster, update: { ...caster.update, secret: undefined } });

/** Everything that the functions below draw, for telling whether a redraw is needed. @param {Caster} caster */
export function appearance(caster) {
  const { name, level, classes, hp, max_hp, temp_hp, exhaustion, conditions } = caster.sheet;
  const { system, own_system } = caster;
  return [name, level, classes, hp, max_hp, temp_hp, exhaustion, conditions, system, own_system, panelOf(caster)];
}

/** @param {Sheet} sheet */
function classesOf({ classes = [], level }) {
  return classes.map((taken) => `${titleCase(taken.id)} ${taken.level}`).join(" / ") || t("Level {level}", { level });
}

/** @param {Sheet} sheet */
export function renderName(sheet) {
  const name = el("h3", { class: "lw-title" }, sheet.name);
  return el("header", { class: "lw-name" }, name, el("small", null, classesOf(sheet)));
}

/**
 * @param {Shown} caster
 * @param {((command: Adjust) => unknown) | null} adjust
 */
export function renderHealth(caster, adjust) {
  const { hp, max_hp, temp_hp = 0, exhaustion = 0, conditions = [] } = caster.sheet;
  const replaced = panelOf(caster)?.intercept === "replace";
  /** @type {Gauge[]} */
  const gauges = [
    {
      key: "hp",
      label: replaced ? t("Hit points (set aside by this system)") : t("Hit points"),
      value: hp,
      max: max_hp,
    },
    { key: "max_hp", label: t("Max"), value: max_hp },
    { key: "temp_hp", label: t("Temp"), value: temp_hp },
    { key: "exhaustion", label: t("Exhaustion"), value: exhaustion },
  ];
  const tags = conditions.map((condition) => el("li", { class: "lw-tag" }, titleCase(condition)));
  return [
    renderGauges(gauges, adjust),
    tags.length > 0 && el("ul", { class: "lw-buttons lw-conditions", "aria-label": t("Conditions") }, tags),
  ];
}

/**
 * @param {HTMLElement} near
 * @param {Table} table
 * @param {Caster} caster
 * @param {() => Submit["visibility"]} [visibility]
 */
export function renderMagic(near, table, caster, visibility) {
  const panel = panelOf(caster);
  if (!panel) return hint(t("Plays plain dnd5e: Leywarden leaves its spells alone."));
  return renderPanel(panel, {
    gm: !table.asPlayer,
    owner: true,
    onAdjust: (command) => table.adjust(caster.actor, command),
    onRead: (page) => openReading(near, table, caster.actor, page),
    onAction: ({ action, values }) =>
      commandDialog(near, table, caster.actor, { kind: "act", action, options: values }, visibility?.()),
  });
}
