/** A caster's bars, counters, effects and actions. */

/** @import { Adjust, Button, Gauge, Note, Panel } from "../types/protocol.js" */

import { mayUse } from "./card.mjs";
import { button, buttonRow, div, el, problemLine } from "./dom.mjs";
import { t, words } from "./text.mjs";

/** @typedef {((command: Adjust) => unknown) | null} Adjuster Null for a viewer who may only read. */
/** @typedef {"guide" | "casts"} Reading */
/**
 * @typedef {object} PanelOptions
 * @property {boolean} [gm]
 * @property {boolean} [owner]
 * @property {(button: Button) => unknown} [onAction]
 * @property {(command: Adjust) => unknown} [onAdjust]
 * @property {(page: Reading) => unknown} [onRead]
 */

/**
 * @param {Panel} panel
 * @param {PanelOptions} [options]
 * @returns {HTMLElement}
 */
export function renderPanel(panel, options = {}) {
  const { gm, owner, onAction, onAdjust, onRead } = options;
  const problem = problemLine();
  const adjust = gm && onAdjust ? (/** @type {Adjust} */ command) => problem.attempt(() => onAdjust(command)) : null;
  const actions = onAction ? (panel.actions ?? []).filter((action) => mayUse(action, options)) : [];
  const entries = (panel.entries ?? []).map((entry) => renderEntry(entry, adjust));
  return el(
    "section",
    { class: "leywarden lw-panel", "aria-label": words(panel.title) },
    el("h4", { class: "lw-eyebrow" }, words(panel.title)),
    panel.gauges.length > 0 && renderGauges(panel.gauges, adjust),
    entries.length > 0 && el("ul", { class: "lw-entries" }, entries),
    actions.length > 0 &&
      buttonRow(
        actions.map((each) => button(words(each.label), each.action, () => problem.attempt(() => onAction?.(each)))),
      ),
    onRead &&
      (gm || owner) &&
      div(
        "lw-readings",
        button(t("How magic works here"), "guide", () => onRead("guide"), { class: "lw-quiet" }),
        button(t("My casts"), "own-casts", () => onRead("casts"), { class: "lw-quiet" }),
      ),
    problem.node,
  );
}

/** @type {(gauges: Gauge[], adjust: Adjuster) => HTMLElement} */
export function renderGauges(gauges, adjust) {
  const complaint = el("small", { class: "lw-fault", role: "alert" });
  const nodes = gauges.map((gauge) => renderGauge(gauge, adjust, complaint));
  return div("lw-gauges", nodes, adjust && complaint);
}

/** @type {(gauge: Gauge, adjust: Adjuster, complaint: HTMLElement) => HTMLElement} */
function renderGauge(gauge, adjust, complaint) {
  const { key, value, max } = gauge;
  const [label, text] = [words(gauge.label), words(gauge.text)];
  const input = adjust && gauge.editable !== false && gaugeInput(gauge, adjust, complaint);
  const share = max ? Math.min(1, Math.max(0, value / max)) : 0;
  const range = { "aria-valuemin": 0, "aria-valuemax": Math.max(max ?? 0, value), "aria-valuenow": value };
  return el(
    "div",
    { class: "lw-gauge", "data-gauge": key, "data-bar": max != null },
    el("span", { class: "lw-label" }, label),
    el(
      "span",
      { class: "lw-reading" },
      text && el("b", { class: "lw-reading-text" }, text),
      input || (!text && el("b", null, value)),
      max != null && (input || !text) && el("span", null, ` / ${max}`),
    ),
    max != null &&
      el("div", {
        class: "lw-bar",
        role: "meter",
        "aria-label": label,
        ...range,
        style: { "--lw-share": share, "--lw-notches": max > 0 && max <= 20 ? max : 1 },
      }),
  );
}

/**
 * @param {Gauge} gauge
 * @param {(command: Adjust) => unknown} adjust
 * @param {HTMLElement} complaint
 */
function gaugeInput({ key, label, value }, adjust, complaint) {
  const restore = () => {
    input.value = String(value);
    delete input.dataset.typing;
  };
  const commit = () => {
    const typed = input.value.trim();
    const fits = /^(=-?|[+-])? *\d{1,6}$/.test(typed);
    const advice = t("Type a whole number of up to six digits, or a change such as +2.");
    complaint.textContent = fits ? "" : t("“{typed}” was not applied. {advice}", { typed, advice });
    // The old value stays until the server's ruling redraws the panel.
    restore();
    if (typed === String(value) || !fits) return;
    const amount = { [key]: Number(typed.replace(/[= ]/g, "")) };
    adjust(/^[+-]/.test(typed) ? { kind: "adjust", add: amount } : { kind: "adjust", set: amount });
  };
  const input = el("input", {
    type: "text",
    name: key,
    value: String(value),
    // An actor's sheet is a form, which must neither submit this box nor hear of its changes.
    form: "lw-no-form",
    autocomplete: "off",
    "aria-label": words(label),
    title: t("Type a value, or +2 or -2 to change it."),
    onfocus: () => input.select(),
    // Tells whoever redraws the panel to wait.
    oninput: () => (input.dataset.typing = ""),
    onblur: restore,
    onchange: (/** @type {Event} */ event) => (event.stopPropagation(), commit()),
    onkeydown: (/** @type {KeyboardEvent} */ event) => {
      if (event.key !== "Enter" && event.key !== "Escape") return;
      event.preventDefault();
      event.stopPropagation();
      if (event.key === "Enter") commit();
      else restore();
    },
  });
  return input;
}

/**
 * @param {Note} entry
 * @param {Adjuster} adjust
 */
function renderEntry({ key, label, detail }, adjust) {
  return el(
    "li",
    { "data-key": key },
    el("span", null, words(label), detail && el("small", null, words(detail))),
    adjust &&
      button(t("End"), "end", () => adjust({ kind: "adjust", end: [key] }), {
        class: "lw-quiet",
        "aria-label": t("End {effect}", { effect: label }),
      }),
  );
}
