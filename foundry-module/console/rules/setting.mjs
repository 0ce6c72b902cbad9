/** One house rule: what it means, whose default it is, and its control. */

/** @import { Options } from "../../views/controls.mjs" */
/** @import { Context } from "../tab.mjs" */
/** @import { Draft, Scope } from "./draft.mjs" */
/** @import { Slot } from "./editors.mjs" */

import { select } from "../../views/controls.mjs";
import { button, div, el, fill, hint } from "../../views/dom.mjs";
import { t } from "../../views/text.mjs";
import { titleCase } from "../parts.mjs";
import { rowSteps } from "../system/row-steps.mjs";
import { editor } from "./editors.mjs";
import { ownVariables } from "./formula-help.mjs";
import { randomTableEditor } from "./random-table.mjs";
import { resolve } from "./schema.mjs";

const SHORT_FORMULA = 24;

/**
 * @param {Draft} draft
 * @param {Scope} scope
 * @param {string} key
 * @param {Context} context
 * @param {() => void} onEdit
 */
export function renderSetting(draft, scope, key, context, onEdit) {
  const { properties, defs } = draft.schema(scope[0]);
  const schema = resolve(properties[key], defs);
  // The server's titles are English templates like any other, so a language file may hold them.
  const [label, description] = [schema.title ?? titleCase(key), schema.description ?? ""].map((text) => t(text));
  const others = draft.otherDefaults(scope, key);
  const control = div("lw-setting-control");
  const change = div("lw-change");
  const node = el(
    "li",
    { class: "lw-setting", "data-key": key },
    el(
      "div",
      null,
      el("h3", null, label, " ", origin(schema.origin)),
      hint(withCode(description), " ", replacedDefaults(others, context)),
    ),
    control,
    change,
  );

  /** @param {unknown} value */
  function onChange(value) {
    draft.set(scope, key, value);
    showChange();
    onEdit();
  }

  function reset() {
    onChange(undefined);
    drawControl();
    /** @type {HTMLElement | null} */ (control.querySelector("input, select, summary, button"))?.focus();
  }

  function showChange() {
    const changed = draft.own(scope, key) !== undefined;
    if (change.hasChildNodes() && changed === node.hasAttribute("data-changed")) return;
    node.toggleAttribute("data-changed", changed);
    const usual = !others.length && brief(draft.inherited(scope, key));
    const attrs = { class: "lw-quiet", "aria-label": t("Reset {setting}", { setting: label }) };
    const note = usual ? t("Changed from {usual}", { usual }) : t("Changed");
    const pin = () => onChange(draft.inherited(scope, key));
    const forAll =
      others.length > 0 &&
      schema.type !== "boolean" &&
      button(t("Use this for all"), "pin", pin, { class: "lw-quiet" });
    fill(change, changed ? [el("small", null, note), button(t("Reset"), "reset", reset, attrs)] : forAll);
  }

  function drawControl() {
    const value = draft.own(scope, key) ?? draft.inherited(scope, key);
    const slot = { defs, name: key, label, onChange, steps: rowSteps(context.table, scope[0], key) };
    let input;
    if (schema.widget === "table") input = randomTableEditor(schema, value, slot, context);
    else if (schema.type === "boolean" && others.length) input = threeWay(draft.own(scope, key), slot);
    else input = editor(schema, value, slot);
    fill(control, input, schema.variables && ownVariables(draft, schema.variables, input));
    node.toggleAttribute(
      "data-wide",
      (schema.variables && value.length > SHORT_FORMULA) || !input.matches("input, select"),
    );
  }

  drawControl();
  showChange();
  return node;
}

/** @param {string} text Names between backticks are shown as code. */
function withCode(text) {
  return text.split("`").map((part, index) => (index % 2 ? el("code", null, part) : part));
}

/** @param {string | undefined} whose */
function origin(whose) {
  if (!whose) return null;
  const [label, title] =
    whose === "author"
      ? [t("Author's"), t("The default is what the system's author wrote.")]
      : [t("Leywarden's choice"), t("The author left this open, so Leywarden chose the default.")];
  return el("span", { class: "lw-tag", "data-origin": whose, title }, label);
}

/**
 * @param {ReturnType<Draft["otherDefaults"]>} others
 * @param {Context} context
 */
function replacedDefaults(others, { table }) {
  const named = others.map(({ id, value }) => {
    const name = table.welcome.systems.find((system) => system.id === id)?.name ?? titleCase(id);
    return brief(value) ? `${name} (${brief(value)})` : name;
  });
  const whom = [...new Set(named)].join(", ");
  return whom && t("A value here also replaces the different default of: {whom}.", { whom });
}

/**
 * A tick box cannot show that a setting is on for some and off for others.
 * @param {unknown} value
 * @param {Slot} slot
 */
function threeWay(value, { name, label, onChange }) {
  /** @type {Options} */
  const options = [
    ["", t("Each by its default")],
    ["true", t("On for all")],
    ["false", t("Off for all")],
  ];
  const choose = (/** @type {string} */ chosen) => onChange(chosen ? chosen === "true" : undefined);
  return select(name, options, String(value ?? ""), choose, { "aria-label": label });
}

/** @param {unknown} value */
function brief(value) {
  if (typeof value === "boolean") return value ? t("on") : t("off");
  return value == null || typeof value === "object" ? "" : String(value);
}
