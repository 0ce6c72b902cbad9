/** A ruling as a card, for the chat log and the console. */

/** @import { Button, Card, Question, Row, Ruling } from "../types/protocol.js" */

import { textList } from "./controls.mjs";
import { renderRoll } from "./dice.mjs";
import { button, buttonRow, div, el, pill, problemLine } from "./dom.mjs";
import { t, words } from "./text.mjs";

/**
 * @typedef {object} CardOptions
 * @property {boolean} [gm]
 * @property {boolean} [owner]
 * @property {boolean} [wielder] The viewer owns whoever held the caster's item.
 * @property {Ruling["controls"]} [controls]
 * @property {Ruling["delivery"]} [delivery]
 * @property {Ruling["visibility"]} [visibility]
 * @property {boolean} [unsettled]
 * @property {(button: Button) => unknown} [onButton]
 * @property {(value: string) => unknown} [onAnswer]
 * @property {(action: string) => unknown} [onControl]
 * @property {() => unknown} [onClaim]
 */
/** @typedef {(label: string, action: string, work: () => unknown, attrs?: Record<string, any>) => HTMLElement} Press */

/** @returns {Record<Card["outcome"], string>} */
const outcomes = () => ({
  success: t("Success"),
  failure: t("Failure"),
  refused: t("Refused"),
  held: t("Held"),
  asking: t("Deciding"),
  done: "",
  undone: t("Undone"),
  denied: t("Denied"),
  withdrawn: t("Withdrawn"),
});

/** @returns {Record<string, [label: string, meaning: string]>} */
export const controlNames = () => ({
  undo: [t("Undo"), t("Undo this ruling")],
  redo: [t("Redo"), t("Restore this ruling")],
  reroll: [t("Reroll"), t("Roll the dice again")],
  die: [t("Set die"), t("Set a die")],
  succeed: [t("Succeed"), t("Force a success")],
  fail: [t("Fail"), t("Force a failure")],
  cost: [t("Cost"), t("Waive or change the cost")],
  row: [t("Table row"), t("Pick another table row")],
  fact: [t("Correct"), t("Correct a detail and keep the dice")],
  reveal: [t("Reveal"), t("Show all of this to the players")],
  allow: [t("Let through"), t("Let this through despite the rules")],
  approve: [t("Approve"), t("Approve or alter this cast")],
  deny: [t("Deny"), t("Deny this cast")],
});

/**
 * @param {Card} card
 * @param {CardOptions} [options]
 * @returns {HTMLElement}
 */
export function renderCard(card, options = {}) {
  const { gm = false, owner = false, controls = [], delivery, onButton, onControl, onClaim } = options;
  const problem = problemLine();
  /** @type {Press} */
  const press = (label, action, work, attrs) => button(label, action, () => problem.attempt(work), attrs);
  const rows = (card.rows ?? []).filter((row) => gm || !row.gm);
  const buttons = [
    delivery === "ready" &&
      (gm || owner || options.wielder) &&
      onClaim &&
      press(t("Cast it now (already paid)"), "claim", onClaim, { class: "lw-primary" }),
    ...(card.buttons ?? []).map(
      (each) => onButton && mayUse(each, options) && press(words(each.label), each.action, () => onButton(each)),
    ),
  ].filter(Boolean);
  const names = controlNames();
  const control = (/** @type {string} */ action) => {
    const [label, title] = names[action] ?? [action];
    const urgent = ["approve", "allow"].includes(action);
    return press(label, action, () => onControl?.(action), { title, class: urgent ? "lw-primary" : "" });
  };
  return el(
    "article",
    { class: "leywarden lw-card", "data-outcome": card.outcome, "data-minor": card.minor },
    heading(card, options),
    rows.length > 0 && el("ul", { class: "lw-rows" }, rows.map(renderRow)),
    card.question && renderQuestion(card.question, options, press),
    buttons.length > 0 && buttonRow(buttons),
    card.history?.length
      ? textList(card.history, "ol", { class: "lw-history", "aria-label": t("Changes to this ruling") })
      : null,
    problem.node,
    gm &&
      onControl &&
      controls.length > 0 &&
      el("div", { class: "lw-controls", role: "group", "aria-label": t("Override") }, controls.map(control)),
  );
}

/**
 * @param {{who?: Button["who"], wielder?: string}} subject
 * @param {{gm?: boolean, owner?: boolean, wielder?: boolean}} viewer
 */
export function mayUse({ who = "owner", wielder: lent }, { gm, owner, wielder }) {
  return Boolean(gm || who === "anyone" || (who === "owner" && (owner || (lent && wielder))));
}

/**
 * @param {Card} card
 * @param {CardOptions} options
 */
function heading(card, { visibility, unsettled }) {
  const outcome = outcomes()[card.outcome];
  const tag = (/** @type {string} */ label, /** @type {string} */ title) =>
    el("span", { class: "lw-tag", title }, label);
  return el(
    "header",
    { class: "lw-card-head" },
    el("h4", { class: "lw-title" }, words(card.title)),
    outcome && el("span", { class: "lw-outcome" }, outcome),
    div(
      "lw-byline",
      card.caster && el("span", null, card.caster),
      visibility === "blind" && tag(t("Blind"), t("Only GMs see the dice.")),
      visibility === "private" && tag(t("Private"), t("Other players do not see this.")),
      unsettled && tag(t("Settled late"), t("This happened while the server or the GM was away.")),
    ),
  );
}

/** @param {Row} row */
function renderRow(row) {
  const text = [row.gm && pill(t("GM only")), row.gm && " ", words(row.text)];
  return el(
    "li",
    { class: "lw-row", "data-tone": row.tone ?? "plain" },
    row.rule
      ? el(
          "details",
          { class: "lw-row-text" },
          el("summary", { title: words(row.rule), "data-keyboard-focus": "true" }, text),
          el("p", { class: "lw-rule" }, words(row.rule)),
        )
      : div("lw-row-text", text),
    renderRoll(row),
  );
}

/**
 * @param {Question} question
 * @param {CardOptions} options
 * @param {Press} press
 */
function renderQuestion(question, options, press) {
  const { onAnswer } = options;
  const answers =
    onAnswer && mayUse(question, options)
      ? question.choices.map(({ value, label }) =>
          press(words(label), "answer", () => onAnswer(value), {
            "data-value": value,
            class: value === question.default ? "lw-primary" : "",
          }),
        )
      : el("small", null, question.who === "gm" ? t("Waiting for the GM.") : t("Waiting for the caster."));
  return el(
    "div",
    { class: "lw-question", role: "group", "aria-label": words(question.text) },
    el("p", null, words(question.text)),
    el("div", { class: "lw-buttons", "data-long": question.choices.length > 3 }, answers),
  );
}

/**
 * What a card's button that changes the house rules sends.
 * @param {Button} button
 * @param {string} actor
 * @param {import("../types/protocol.js").User} by
 */
export function ruleRequest({ kind, action, values = {} }, actor, by) {
  const change =
    kind === "restore"
      ? { restore: Number(values.restore), version: Number(values.version) }
      : { turn_on: { setting: action, actor, spell: String(values.spell) } };
  return /** @type {const} */ ({ type: "configure", by, ...change });
}
