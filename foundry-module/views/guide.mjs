/** How magic works here: the page that a player reads, and the GM's tools for sharing it. */

/** @import { Grid, Guide, Section, TableChoice } from "../types/protocol.js" */

import { tickBox } from "./controls.mjs";
import { button, div, el, fill, hint, problemLine } from "./dom.mjs";
import { saveFile } from "./files.mjs";
import { renderGauges } from "./panel.mjs";
import { t, words } from "./text.mjs";

/**
 * @typedef {object} GuideOptions
 * @property {() => Promise<Guide>} read
 * @property {() => unknown} onClose
 * @property {object} [gm]
 * @property {(show: {system: string, tables: string[]}) => Promise<unknown>} gm.show Changes which tables are shown.
 * @property {(title: string, html: string) => Promise<unknown>} [gm.toJournal]
 */

const HANDOUT_STYLE = `:root { color-scheme: light dark; font: 16px/1.5 Georgia, serif }
body { max-width: 44rem; margin: 2rem auto; padding: 0 1rem } h3 { margin-bottom: 0; break-after: avoid }
table { width: 100%; border-collapse: collapse } tr { border-top: 1px solid #8886; break-inside: avoid }
th, td { padding: .2rem .8rem .2rem 0; text-align: left; vertical-align: top }`;

/**
 * @param {HTMLElement} container
 * @param {GuideOptions} options
 */
export function mountGuide(container, { read, onClose, gm }) {
  const problem = problemLine();
  const page = el("article", { class: "lw-guide", tabindex: -1 }, hint(t("Working it out…")));
  const choices = div("lw-checks");
  const summary = el("summary", { "data-keyboard-focus": "true" }, t("Random tables that players may read"));
  const tableChoices = el("details", { class: "lw-shown-tables", hidden: true }, summary, choices);
  /** @type {Guide | undefined} */
  let guide;

  async function load() {
    guide = await read();
    const { gauges = [], tables = [] } = guide;
    fill(page, heading(guide), gauges.length > 0 && renderGauges(gauges, null), body(guide));
    fill(choices, tables.map(tableBox));
    tableChoices.hidden = !tables.length;
  }

  /** @param {TableChoice} table */
  function tableBox({ key, title, shown }) {
    const change = async () => {
      const tables = [...choices.querySelectorAll("input")].filter((box) => box.checked).map((box) => box.name);
      await gm?.show({ system: guide?.system ?? "", tables }).finally(load);
    };
    const onchange = () => problem.attempt(change);
    return tickBox(el("input", { type: "checkbox", name: key, checked: shown, onchange }), words(title));
  }

  /** @type {(label: string, action: string, share: (title: string, html: string) => unknown) => HTMLElement} */
  const sharing = (label, action, share) =>
    button(label, action, () => problem.attempt(() => guide && share(titleOf(guide), plainHtml(guide))));

  const footer = el(
    "footer",
    { class: "lw-footer" },
    gm && tableChoices,
    problem.node,
    gm && sharing(t("Download handout"), "handout", saveHandout),
    gm?.toJournal && sharing(t("Make a journal entry"), "journal", gm.toJournal),
    button(t("Close"), "cancel", onClose),
  );
  const attrs = { class: "leywarden lw-form lw-reader", "aria-label": t("How magic works here") };
  container.replaceChildren(el("div", attrs, page, footer));
  page.focus({ preventScroll: true });
  problem.attempt(load);
}

/** @param {Guide} guide */
const titleOf = ({ caster }) => t("How magic works for {name}", { name: caster });

/** @param {Guide} guide */
function heading(guide) {
  const about = t("{system}: {summary}", { system: guide.title, summary: guide.summary });
  return el("header", null, el("h2", null, titleOf(guide)), el("p", null, el("em", null, about)));
}

/** @param {Guide} guide */
const body = ({ sections = [] }) => sections.map(renderSection);

/** @param {Section} section */
function renderSection({ title, lines = [], grid }) {
  const paragraphs = lines.map((line) => el("p", null, words(line)));
  return el("section", null, el("h3", null, words(title)), paragraphs, grid && div("lw-grid", renderGrid(grid)));
}

/** @param {Grid} grid */
function renderGrid({ heads, rows }) {
  const head = heads.map((each) => el("th", { scope: "col" }, words(each)));
  const lines = rows.map(([name, ...cells]) =>
    el("tr", null, el("th", { scope: "row" }, words(name)), ...cells.map((cell) => el("td", null, words(cell) || "–"))),
  );
  return el("table", null, el("thead", null, el("tr", null, head)), el("tbody", null, lines));
}

/** It leaves out the gauges, which would be out of date by the next cast. @param {Guide} guide */
const plainHtml = (guide) => el("div", null, heading(guide), body(guide)).innerHTML;

/** @type {(title: string, html: string) => void} */
function saveHandout(title, html) {
  const meta = '<!doctype html><meta charset="utf-8"><meta name="viewport" content="width=device-width">';
  const text = [meta, el("title", null, title).outerHTML, `<style>${HANDOUT_STYLE}</style>`, html];
  saveFile(`${title}.html`, new Blob(text, { type: "text/html" }));
}
