/** Edits a random table row by row, or replaces it from a CSV file or a Foundry RollTable. */

/** @import { Form } from "../../types/protocol.js" */
/** @import { Context } from "../tab.mjs" */
/** @import { Slot } from "./editors.mjs" */
/** @import { Schema } from "./schema.mjs" */

import { button, buttonRow, div, el, fill, problemLine } from "../../views/dom.mjs";
import { t } from "../../views/text.mjs";
import { askDialog } from "../dialogs.mjs";
import { fileButton, titleCase } from "../parts.mjs";
import { entryList, properties } from "./editors.mjs";
import { resolve } from "./schema.mjs";

/** @typedef {{low: number, high: number, text: string} & Record<string, unknown>} TableRow */

const ALWAYS_SHOWN = ["low", "high", "name", "text"];
const PAGE = 100; // rows; the controls of thousands would freeze the browser

/**
 * @param {Schema} schema
 * @param {{rows?: TableRow[]}} value
 * @param {Slot} slot
 * @param {Context} context
 */
export function randomTableEditor(schema, value, slot, { table, readRollTables }) {
  const rowSchema = structuredClone(resolve(schema.properties.rows.items, slot.defs));
  Object.assign(rowSchema.properties.text, { long: true, title: t("What the GM reads out") });
  rowSchema.properties.low.title = t("From");
  rowSchema.properties.high.title = t("To");
  let rows = value.rows ?? [];
  const problem = problemLine();
  const summary = el("summary");
  const body = el("div");
  // A hundred rows of controls are built only when the table is opened.
  const details = el("details", { ontoggle: () => body.firstChild || drawRows() }, summary, body);
  const die = () => Math.max(0, ...rows.map((row) => Number(row.high) || 0));

  function summarise() {
    const size = t("d{die}, {count} row(s)", { die: die(), count: rows.length });
    summary.textContent = rows.length ? size : t("No rows, so the GM is asked each time");
  }

  /** @param {TableRow[]} changed */
  function onChange(changed) {
    rows = changed;
    summarise();
    slot.onChange({ rows });
  }

  function drawRows(start = 0) {
    const [before, after] = [rows.slice(0, start), rows.slice(start + PAGE)];
    const list = entryList(
      rows.slice(start, start + PAGE),
      { ...slot, onChange: (page) => onChange([...before, ...page, ...after]) },
      {
        draw: (row, rowSlot) => rowEditor(rowSchema, row, rowSlot),
        start,
        fresh: () => ({ low: die() + 1, high: die() + 1, text: "" }),
      },
    );
    const pages = buttonRow(
      start > 0 && button(t("Earlier rows"), "earlier-rows", () => drawRows(Math.max(0, start - PAGE))),
      after.length > 0 && button(t("Later rows"), "later-rows", () => drawRows(rows.length - after.length)),
    );
    fill(body, rows.length > PAGE || start ? pages : null, list);
  }

  /** @param {{csv: string} | {roll_table: Record<string, any>}} source */
  async function replace(source) {
    onChange((await table.request({ type: "readtable", ...source })).table.rows ?? []);
    drawRows();
    details.open = true;
  }

  /** @param {File} file */
  async function importFile(file) {
    const text = await file.text();
    // Foundry's Export Data saves a RollTable as JSON.
    await replace(file.name.toLowerCase().endsWith(".json") ? { roll_table: JSON.parse(text) } : { csv: text });
  }

  function pickRollTable() {
    const found = readRollTables?.() ?? [];
    if (!found.length) return problem.show(t("This world has no RollTables."));
    const choices = found.map(({ name }, index) => ({ value: String(index), label: name }));
    /** @type {Form} */
    const form = {
      title: slot.label,
      fields: [{ key: "table", label: t("RollTable"), kind: "choice", value: "0", choices }],
    };
    askDialog(details, form, t("Import"), (values) => replace({ roll_table: found[Number(values.table)].data }));
  }

  summarise();
  const imports = buttonRow(
    fileButton(t("Import a CSV or RollTable file…"), "import-table", ".csv,.tsv,.txt,.json", (file) =>
      problem.attempt(() => importFile(file)),
    ),
    readRollTables && button(t("Use a RollTable of this world…"), "roll-table", pickRollTable),
  );
  return div("lw-random-table", imports, problem.node, details);
}

/**
 * @param {Schema} schema
 * @param {TableRow} row
 * @param {Slot} slot
 */
function rowEditor(schema, row, slot) {
  const summary = el("summary");
  const extras = Object.keys(schema.properties).filter((key) => !ALWAYS_SHOWN.includes(key));
  const summarise = (/** @type {TableRow} */ now) => {
    const effects = extras.filter((key) => now[key]).map((key) => `${titleCase(key)} ${now[key]}`);
    summary.textContent = effects.length ? effects.join(", ") : t("No automatic effects");
  };
  const onChange = (/** @type {TableRow} */ changed) => (summarise(changed), slot.onChange(changed));
  const controls = properties(schema, row, { ...slot, onChange });
  const pick = (/** @type {string[]} */ keys) => keys.map((key) => controls.get(key));
  summarise(row);
  return div("lw-table-row", pick(ALWAYS_SHOWN), el("details", null, summary, div("lw-record", pick(extras))));
}
