/** A row's dice and the arithmetic that leads to its total. */

/** @import { Dice, Row } from "../types/protocol.js" */

import { resultsOf } from "../core/dice.mjs";
import { div, el } from "./dom.mjs";
import { t } from "./text.mjs";

/** @param {Row} row */
export function renderRoll({ dice = [], bonus = 0, total }) {
  if (!dice.length && total == null) return null;
  const sign = (/** @type {string} */ text) => el("span", { class: "lw-sign" }, text);
  const groups = dice.map((group, index) => [group.negative ? sign("−") : index > 0 && sign("+"), faces(group)]);
  const loneFace = dice.length === 1 && dice[0].faces.length === 1 && dice[0].faces[0] === total;
  return div(
    "lw-roll",
    groups,
    dice.length > 0 && bonus !== 0 && sign(`${bonus < 0 ? "−" : "+"} ${Math.abs(bonus)}`),
    total != null && !loneFace && el("span", { class: "lw-sum" }, dice.length > 0 && sign("="), el("b", null, total)),
  );
}

/** @param {Dice} dice */
function faces(dice) {
  const { size } = dice;
  /** @type {(face: number, label: string, dropped: boolean) => HTMLElement} */
  const die = (face, label, dropped) => {
    const natural = size === 20 && !dropped && (face === 20 || face === 1) && face;
    const data = { "data-size": size, "data-dropped": dropped, "data-natural": natural };
    return el("span", { class: "lw-die", role: "img", "aria-label": label, title: label, ...data }, face);
  };
  return resultsOf(dice).flatMap(({ result: face, active, rerolled, count }) => {
    const dropped = () => die(face, t("d{size}: {face}, dropped", { size, face }), true);
    if (count) return [dropped(), die(count, t("The {face} counts as {count}", { face, count }), false)];
    if (rerolled) return die(face, t("d{size}: {face}, rolled again", { size, face }), true);
    return active ? die(face, t("d{size}: {face}", { size, face }), false) : dropped();
  });
}
