/** The simulated character sheet. */

/** @import { Caster, Sheet } from "../../types/protocol.js" */
/** @import { Shown } from "../caster.mjs" */
/** @import { Seat } from "./seat.mjs" */

import { el, problemLine } from "../../views/dom.mjs";
import { t } from "../../views/text.mjs";
import { appearance, panelOf, renderHealth, renderMagic, renderName } from "../caster.mjs";
import { redrawer } from "../parts.mjs";

/** @param {Seat} seat */
export function characterSheet(seat) {
  const node = el("section", { class: "lw-box lw-sheet", "aria-label": t("Character sheet") });
  const { table } = seat;
  const problem = problemLine();
  const redraw = redrawer(node);
  /** @param {Caster} caster */
  const contents = (caster) => [
    renderName(caster.sheet),
    abilities(caster.sheet),
    renderHealth(
      caster,
      table.asPlayer ? null : (command) => problem.attempt(() => table.adjust(caster.actor, command)),
    ),
    slots(caster),
    problem.node,
    renderMagic(node, table, caster, () => seat.visibility),
  ];
  const draw = () => {
    const { caster } = seat;
    if (!caster) return;
    const { actor, sheet } = caster;
    redraw([actor, appearance(caster), sheet.abilities, sheet.slots, table.asPlayer], () => contents(caster));
  };
  return { node, draw };
}

/** @param {Sheet} sheet */
function abilities(sheet) {
  const names = { str: t("Str"), dex: t("Dex"), con: t("Con"), int: t("Int"), wis: t("Wis"), cha: t("Cha") };
  const scores = Object.entries(names).map(([key, name]) =>
    el("div", { "data-casting": key === sheet.ability }, el("dt", null, name), el("dd", null, sheet.abilities[key])),
  );
  return el("dl", { class: "lw-abilities" }, scores);
}

/** Those that the caster's system uses. @param {Shown} caster */
export function slots(caster) {
  const panel = panelOf(caster);
  const used = caster.sheet.slots.filter(([key]) => !panel || panel.slots || (panel.pact_slots && key === "pact"));
  const levels = used.map(([key, level, value, max]) => {
    const pips = Array.from({ length: Math.max(value, max) }, (_, index) => el("i", { "data-spent": index >= value }));
    return el(
      "li",
      { "data-slot": key },
      key === "pact" ? t("Pact {level}", { level }) : t("Level {level}", { level }),
      el("span", { class: "lw-pips", role: "img", "aria-label": t("{value} of {max} slots", { value, max }) }, pips),
    );
  });
  return levels.length > 0 && el("ul", { class: "lw-slots", "aria-label": t("Spell slots") }, levels);
}
