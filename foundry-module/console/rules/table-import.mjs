/** The dialog that makes a random table of a file, pasted text or a RollTable, and lets a GM correct how it is read. */

/** @import { TableLayout, TablePreview } from "../../types/protocol.js" */
/** @import { Options } from "../../views/controls.mjs" */
/** @import { Context } from "../tab.mjs" */
/** @import { TableValue } from "./table-preview.mjs" */

import { dialogBody, formHead, labelled, select, tickBox } from "../../views/controls.mjs";
import { button, buttonRow, div, el, fill, hint, problemLine } from "../../views/dom.mjs";
import { t } from "../../views/text.mjs";
import { openDialog } from "../dialogs.mjs";
import { previewTable } from "./sending.mjs";
import { lineGrid, rolledRows } from "./table-preview.mjs";

const TYPING_MS = 250;

/**
 * @param {HTMLElement} near
 * @param {Context} context
 * @param {{title: string, effects?: string[], onImport: (table: TableValue) => void}} options
 *   `effects` are those that a row may name.
 */
export function importDialog(near, context, { title, effects = [], onImport }) {
  return openDialog(near, (dialog, close) => {
    const problem = problemLine();
    const shown = div("lw-import-preview");
    const use = button(t("Use this table"), "use-table", accept, { class: "lw-primary", disabled: true });
    /** @type {Blob[]} */
    let files = [];
    /** @type {TableValue | undefined} */
    let table;
    let grid = lineGrid(correct);
    let latest = 0;

    function accept() {
      if (table) onImport(table);
      close();
    }

    /** What is on show no longer stands, so it cannot be used and a late answer is dropped. */
    function outdate() {
      use.disabled = true;
      shown.setAttribute("aria-busy", "true");
      return ++latest;
    }

    /** @param {TableLayout} layout */
    async function correct(layout) {
      const turn = outdate();
      const read = () => (files.length ? previewTable(context.table, files, { layout, effects }) : undefined);
      const preview = await problem.attempt(read);
      if (turn !== latest) return;
      table = /** @type {TableValue | undefined} */ (preview?.table ?? undefined);
      fill(shown, preview && previewParts(preview, grid, correct));
      shown.removeAttribute("aria-busy");
      use.disabled = !table;
    }

    /** @param {() => Promise<Blob[]> | Blob[]} find */
    async function open(find) {
      const turn = outdate();
      const found = await Promise.resolve(find()).catch((error) => error);
      if (turn !== latest) return;
      files = Array.isArray(found) ? found : [];
      grid = lineGrid(correct);
      await correct({});
      if (!Array.isArray(found)) problem.show(found);
    }

    const heading = t("Import: {table}", { table: title });
    const body = [formHead(heading), sources(context, open), shown];
    dialog.classList.add("lw-import");
    dialog.append(dialogBody(body, [problem.node, button(t("Cancel"), "cancel", close), use], heading));
    dialog.querySelector("textarea")?.focus();
  });
}

/**
 * The three ways to give a table. Using one clears the others.
 * @param {Context} context
 * @param {(find: () => Promise<Blob[]> | Blob[]) => void} open
 */
function sources({ readRollTables }, open) {
  const rollTables = readRollTables?.() ?? [];
  const chosen = el("small");

  /** @type {(source: HTMLElement, find: Parameters<typeof open>[0]) => void} */
  const take = (source, find) => {
    for (const other of [pasted, picker]) if (other !== source) other.value = "";
    chosen.textContent = "";
    open(find);
  };
  const oninput = () =>
    take(pasted, async () => {
      await new Promise((resolve) => setTimeout(resolve, TYPING_MS));
      return pasted.value.trim() ? [new Blob([pasted.value])] : [];
    });
  const onchange = (/** @type {Event} */ event) => {
    event.stopPropagation();
    const files = [...(input.files ?? [])];
    input.value = "";
    take(input, () => files);
    chosen.textContent = files.map((file) => file.name).join(", ");
  };
  const pick = (/** @type {string} */ index) =>
    take(picker, async () => (index ? [new Blob([JSON.stringify(await rollTables[Number(index)].read())])] : []));

  const label = t("Paste rows from a spreadsheet, a web page or your notes");
  const pasted = el("textarea", { name: "pasted", rows: 3, spellcheck: "false", wrap: "off", oninput });
  const accept = ".csv,.tsv,.txt,.md,.json";
  const input = el("input", { type: "file", name: "table-file", accept, multiple: true, hidden: true, onchange });
  /** @type {Options} */
  const names = rollTables.map(({ name }, index) => [String(index), name]);
  const about = t("Or a RollTable of this world…");
  const picker = select("roll-table", [["", about], ...names], "", pick, { "aria-label": about });
  const choose = button(t("Or choose files…"), "choose-files", () => input.click());
  return [labelled(label, pasted), buttonRow(choose, input, names.length > 0 && picker, chosen)];
}

/**
 * @param {TablePreview} preview
 * @param {ReturnType<typeof lineGrid>} grid
 * @param {(layout: TableLayout) => void} correct
 */
function previewParts(preview, grid, correct) {
  const { layout, lines = [], problems = [], notes = [], remedy, table } = preview;
  const remedies = {
    roll_again: t("The gap is meant: roll again on a face with no row"),
    names_only: t("Only name the other tables, and do not roll on them"),
  };
  /** @param {keyof typeof remedies} key */
  const remedyBox = (key) => {
    const onchange = () => correct({ ...layout, [key]: !layout[key] });
    return tickBox(
      el("input", { type: "checkbox", name: key, checked: Boolean(layout[key]), onchange }),
      remedies[key],
    );
  };
  const sentences = problems.map((problem) => el("p", null, problem.charAt(0).toUpperCase() + problem.slice(1)));
  return [
    layout.separator && [layoutControls(layout, correct), lines.length > 0 && grid(preview)],
    problems.length > 0 && el("div", { class: "lw-problem", role: "alert" }, sentences),
    remedy && remedyBox(remedy),
    table && rolledRows(/** @type {TableValue} */ (table)),
    notes.length > 0 && hint(notes.join(" ")),
  ];
}

/**
 * @param {TableLayout} layout
 * @param {(layout: TableLayout) => void} correct
 */
function layoutControls(layout, correct) {
  /** @type {Options} */
  const separators = [
    ["tab", t("At tabs")],
    ["comma", t("At commas")],
    ["semicolon", t("At semicolons")],
    ["bar", t("At | bars")],
    ["number", t("After a number")],
    ["none", t("Not at all")],
  ];
  // Other cells make other columns and headings, so those are suggested afresh.
  const split = (/** @type {string} */ chosen) =>
    correct({ separator: /** @type {TableLayout["separator"]} */ (chosen) });
  const onchange = () => correct({ ...layout, dice: dice.value });
  const attrs = { type: "text", name: "dice", maxlength: 100, placeholder: t("As large as needed"), onchange };
  const dice = el("input", { ...attrs, value: layout.dice ?? "" });
  return div(
    "lw-scope",
    labelled(t("Split lines"), select("separator", separators, layout.separator ?? "", split)),
    labelled(t("Dice, such as d100 or 2d6"), dice),
  );
}
