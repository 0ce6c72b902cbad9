/** Edits a random table row by row, or replaces it with an imported one. A value goes in, and new values come out. */

/** @import { Context } from "../tab.mjs" */
/** @import { Slot } from "./editors.mjs" */
/** @import { Schema } from "./schema.mjs" */
/** @import { TableRow, TableValue } from "./table-preview.mjs" */

import { tickBox } from "../../views/controls.mjs";
import { button, buttonRow, div, el, fill } from "../../views/dom.mjs";
import { t } from "../../views/text.mjs";
import { editor, entryList, properties, within } from "./editors.mjs";
import { resolve } from "./schema.mjs";
import { importDialog } from "./table-import.mjs";
import { dieOf, rowEffects, tableSize, WORDS_AND_FACES } from "./table-preview.mjs";

const PAGE = 100; // rows; the controls of thousands would freeze the browser

/**
 * @param {Schema} schema A RandomTable's, resolved. Its `effects` are those that a row may name.
 * @param {TableValue} value
 * @param {Slot} slot
 * @param {Context} context
 * @returns {HTMLElement}
 */
export function randomTableEditor(schema, value, slot, context) {
  const summary = el("summary");
  const body = el("div");
  // A hundred rows of controls are built only when the table is opened.
  const details = el("details", { ontoggle: () => body.firstChild || drawRows() }, summary, body);

  function summarise() {
    summary.textContent = value.rows?.length ? tableSize(value) : t("No rows, so the GM is asked each time");
  }

  /** @param {TableValue} changed */
  function onChange(changed) {
    value = changed;
    summarise();
    slot.onChange(value);
  }

  function drawRows(start = 0) {
    const rows = value.rows ?? [];
    const [before, after] = [rows.slice(0, start), rows.slice(start + PAGE)];
    const next = () => dieOf(value.rows ?? []) + 1;
    const list = entryList(
      rows.slice(start, start + PAGE),
      { ...slot, onChange: (page) => onChange({ ...value, rows: [...before, ...page, ...after] }) },
      {
        draw: (row, rowSlot) => rowEditor(schema, row, rowSlot, context),
        start,
        fresh: () => ({ low: next(), high: next(), text: "" }),
      },
    );
    const pages = buttonRow(
      start > 0 && button(t("Earlier rows"), "earlier-rows", () => drawRows(Math.max(0, start - PAGE))),
      after.length > 0 &&
        button(t("Later rows"), "later-rows", () => drawRows((value.rows?.length ?? 0) - after.length)),
    );
    const label = t("Roll again on a face with no row");
    const rollAgain = within(slot, "roll_again", label, (on) => onChange({ ...value, roll_again: on || undefined }));
    const gaps = tickBox(editor({ type: "boolean" }, value.roll_again, rollAgain), label);
    fill(body, gaps, rows.length > PAGE || start ? pages : null, list);
  }

  /** @param {TableValue} imported */
  function onImport(imported) {
    onChange(imported);
    drawRows();
    details.open = true;
  }

  summarise();
  const open = () => void importDialog(details, context, { title: slot.label, effects: schema.effects, onImport });
  return div("lw-random-table", buttonRow(button(t("Import or paste a table…"), "import-table", open)), details);
}

/**
 * @param {Schema} tableSchema
 * @param {TableRow} row
 * @param {Slot} slot
 * @param {Context} context
 */
function rowEditor(tableSchema, row, slot, context) {
  const { low, high, name, text, effect, steps, ...others } = resolve(
    tableSchema.properties.rows.items,
    slot.defs,
  ).properties;
  const summary = el("summary");
  const body = el("div");
  const details = el("details", { ontoggle: () => body.firstChild || drawEffects() }, summary, body);
  const summarise = () => (summary.textContent = rowEffects(row) || t("No automatic effects"));

  /** @param {Partial<TableRow>} changes */
  function change(changes) {
    row = { ...row, ...changes };
    summarise();
    slot.onChange(row);
  }

  /** Each control changes only its own key. @param {Record<string, Schema>} keys */
  const controls = (keys) =>
    Object.entries(keys).flatMap(([key, property]) => {
      const onChange = (/** @type {TableRow} */ changed) => change({ [key]: changed[key] });
      return [...properties({ properties: { [key]: property } }, row, { ...slot, onChange }).values()];
    });

  /** @param {boolean} on */
  function leadOn(on) {
    // The inner table's rows have the effects.
    row = /** @type {TableRow} */ (Object.fromEntries(WORDS_AND_FACES.map((key) => [key, row[key]])));
    change(on ? { table: { rows: [{ low: 1, high: 1, text: "" }] } } : {});
    drawEffects();
  }

  function drawEffects() {
    const label = t("Roll on another table");
    const leads = tickBox(editor({ type: "boolean" }, row.table, within(slot, "leads", label, leadOn)), label);
    if (row.table) {
      const inner = within(slot, "table", row.name || row.text || slot.label, (table) => change({ table }));
      return fill(body, leads, randomTableEditor(tableSchema, row.table, inner, context));
    }
    const keys = { ...others };
    delete keys.table;
    const effects = new Set(["", ...(tableSchema.effects ?? []), row.effect ?? ""]);
    if (effects.size > 1) keys.effect = { ...effect, enum: [...effects] };
    const onSteps = (/** @type {unknown[]} */ changed) => change({ steps: changed.length ? changed : undefined });
    const ownSteps = steps && slot.steps?.(row.steps, within(slot, "steps", t("Steps"), onSteps));
    fill(body, div("lw-record", controls(keys)), ownSteps, leads);
  }

  summarise();
  const shown = controls({
    low: { ...low, title: t("From") },
    high: { ...high, title: t("To") },
    name,
    text: { ...text, long: true, title: t("What the GM reads out") },
  });
  return div("lw-table-row", shown, details);
}
