/** A table that is being imported: its lines as they were split, and its rows as they will be rolled. */

/** @import { TableLayout, TableLine, TablePreview } from "../../types/protocol.js" */
/** @import { Options } from "../../views/controls.mjs" */

import { select } from "../../views/controls.mjs";
import { button, buttonRow, div, el, fill } from "../../views/dom.mjs";
import { t } from "../../views/text.mjs";
import { titleCase } from "../parts.mjs";

/** @typedef {{low: number, high: number, text: string, name?: string, table?: TableValue} & Record<string, unknown>} TableRow */
/** @typedef {{rows?: TableRow[], roll_again?: boolean}} TableValue */

export const WORDS_AND_FACES = ["low", "high", "name", "text"];
const PAGE = 100; // rows; thousands would freeze the browser
const EFFECT_ROLES = [
  ...["damage", "damage_type", "healing", "temp_hp", "nearby_healing", "nearby_feet", "points", "exhaustion"],
  ...["condition", "shape", "disadvantage", "rounds", "until"],
];
const PERCENT = new Intl.NumberFormat(undefined, { style: "percent", maximumSignificantDigits: 3 });

/** @param {TableRow[]} rows */
export const dieOf = (rows) => rows.reduce((die, row) => Math.max(die, Number(row.high) || 0), 0);

/** @param {TableValue} table */
export function tableSize({ rows = [] }) {
  return t("d{die}, {count} row(s)", { die: dieOf(rows), count: rows.length });
}

/** What a row does by itself, in a few words. @param {TableRow} row */
export function rowEffects(row) {
  return Object.entries(row)
    .filter(([key, value]) => !WORDS_AND_FACES.includes(key) && (Array.isArray(value) ? value.length : value))
    .map(([key, value]) => {
      if (key === "table") return t("Rolls on another table ({size})", { size: tableSize(row.table ?? {}) });
      return typeof value === "object" ? titleCase(key) : `${titleCase(key)} ${value}`;
    })
    .join(", ");
}

/** @returns {Options} */
const roles = () => [
  ["unused", t("Leave out")],
  ["range", t("Faces, such as 1-4")],
  ["low", t("Lowest face")],
  ["high", t("Highest face")],
  ["weight", t("Number of faces")],
  ["name", t("Name")],
  ["text", t("Text")],
  .../** @type {Options} */ (EFFECT_ROLES.map((role) => [role, titleCase(role)])),
  ["effect", t("The system's own effect")],
];

/**
 * Gives a function that draws the lines, and keeps the GM's place in them from one correction to the next.
 * @param {(layout: TableLayout) => void} correct
 * @returns {(preview: TablePreview) => HTMLElement}
 */
export function lineGrid(correct) {
  const place = { start: 0, top: 0, left: 0 };
  /** @type {number | undefined} */
  let lastBlamed;
  return ({ layout, lines = [], problems = [] }) => {
    const blamed = problems.map((problem) => Number(/^line (\d+)/.exec(problem)?.[1]));
    const first = lines.findIndex(([number]) => number === blamed[0]);
    if (first >= 0 && blamed[0] !== lastBlamed) place.start = first - (first % PAGE);
    const reveal = first >= 0 && blamed[0] !== lastBlamed;
    lastBlamed = blamed[0];

    // A second correction may come before the first is answered, so each builds on the last.
    const change = (/** @type {TableLayout} */ changes) => correct((layout = { ...layout, ...changes }));
    const columns = layout.columns ?? [];
    const heads = columns.map((role, index) => {
      const assign = (/** @type {any} */ chosen) => {
        const others = (layout.columns ?? []).map((each) => (each === chosen && each !== "text" ? "unused" : each));
        change({ columns: others.with(index, chosen) });
      };
      const attrs = { "aria-label": t("What column {number} holds", { number: index + 1 }) };
      return select(`column.${index}`, roles(), role, assign, attrs);
    });

    /** @param {TableLine} line */
    const draw = ([number, cells]) => {
      const heading = Boolean(layout.headings?.includes(number));
      const onchange = () => {
        const others = (layout.headings ?? []).filter((each) => each !== number);
        change({ headings: box.checked ? [...others, number] : others });
      };
      const label = t("Line {number} is a heading", { number });
      const box = el("input", {
        type: "checkbox",
        name: `heading.${number}`,
        "aria-label": label,
        checked: heading,
        onchange,
      });
      return el(
        "tr",
        { "data-heading": heading, "data-blamed": blamed.includes(number) },
        el("th", { scope: "row" }, number),
        el("td", null, box),
        cells.map((cell, index) => el("td", { "data-role": columns[index] }, cell)),
      );
    };
    const node = paged("lw-lines", [t("Line"), t("Heading"), ...heads], lines, draw, place);
    if (reveal) queueMicrotask(() => node.querySelector("[data-blamed]")?.scrollIntoView({ block: "nearest" }));
    return node;
  };
}

/** @param {TableValue} table */
export function rolledRows(table) {
  /** @type {(table: TableValue, chance: number, depth: number) => Array<[TableRow, number, number]>} */
  const flat = ({ rows = [] }, chance, depth) => {
    const faces = rows.reduce((sum, row) => sum + row.high - row.low + 1, 0);
    return rows.flatMap((row) => {
      const own = (chance * (row.high - row.low + 1)) / faces;
      return [[row, own, depth], ...(row.table ? flat(row.table, own, depth + 1) : [])];
    });
  };
  /** @param {[TableRow, number, number]} entry */
  const draw = ([row, chance, depth]) =>
    el(
      "tr",
      { style: { "--depth": depth } },
      el("th", { scope: "row" }, row.low === row.high ? row.low : `${row.low}–${row.high}`),
      el("td", null, PERCENT.format(chance)),
      el("td", null, row.name && el("b", null, row.name, ": "), row.text, " ", el("small", null, rowEffects(row))),
    );
  const heads = [t("Faces"), t("Chance"), t("What the GM reads out")];
  return [
    el("h4", { class: "lw-eyebrow" }, t("As it will be rolled: {size}", { size: tableSize(table) })),
    paged("lw-rolled", heads, flat(table, 1, 0), draw, { start: 0, top: 0, left: 0 }),
  ];
}

/**
 * @template Item
 * @param {string} kind
 * @param {Array<string | HTMLElement>} heads
 * @param {Item[]} items
 * @param {(item: Item) => HTMLElement} draw
 * @param {{start: number, top: number, left: number}} place It is kept up to date.
 */
function paged(kind, heads, items, draw, place) {
  const body = el("tbody");
  const head = el("thead", null, el("tr", null, ...heads.map((each) => el("th", { scope: "col" }, each))));
  const onscroll = () => Object.assign(place, { top: scroller.scrollTop, left: scroller.scrollLeft });
  const scroller = el("div", { class: "lw-scroller", tabindex: 0, onscroll }, el("table", null, head, body));
  const pages = buttonRow();
  /** @param {number} start */
  const show = (start) => {
    place.start = start < items.length ? start : 0;
    const [first, last] = [place.start, Math.min(place.start + PAGE, items.length)];
    const turn = (/** @type {number} */ to) => () => (show(to), scroller.scrollTo({ top: 0 }));
    fill(body, items.slice(first, last).map(draw));
    fill(
      pages,
      button(t("Earlier rows"), "earlier-rows", turn(first - PAGE), { disabled: !first }),
      button(t("Later rows"), "later-rows", turn(last), { disabled: last === items.length }),
      el("small", null, t("{first} to {last} of {count}", { first: first + 1, last, count: items.length })),
    );
  };
  show(place.start);
  queueMicrotask(() => scroller.scrollTo(place));
  return div(kind, scroller, items.length > PAGE && pages);
}
