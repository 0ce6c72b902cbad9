/** A balance lab's report: what was played, the charts with their legend, and every figure in a table. */

/** @import { Report, Series } from "../types/protocol.js" */

import { button, div, el, fill, hint } from "../views/dom.mjs";
import { t, words } from "../views/text.mjs";
import { figure, renderChart, swatch } from "./lab-chart.mjs";
import { box } from "./parts.mjs";

/** @param {Report} report */
export function renderReport(report) {
  const systems = [...new Set(report.series.map((series) => series.system))];
  const both = report.experiment.rules === "both";
  const lines = report.series.map((series) => ({
    series,
    look: { index: systems.indexOf(series.system), dashed: both && series.defaults },
    shown: true,
  }));
  const charts = div("lw-lab-charts");
  const charted = report.measures.filter((measure) => measure.charted);
  function drawCharts() {
    const shown = lines.filter((line) => line.shown);
    fill(charts, shown.length > 0 && charted.map((measure) => renderChart(measure, shown)));
  }
  const keys = lines.map((line) => {
    const toggle = () => {
      line.shown = !line.shown;
      key.setAttribute("aria-pressed", String(line.shown));
      drawCharts();
    };
    const key = button([swatch(line.look), words(line.series.label)], "series", toggle, { "aria-pressed": true });
    return key;
  });
  drawCharts();
  return [
    el(
      "header",
      { class: "lw-box" },
      el("h2", { class: "lw-title" }, words(report.title)),
      hint(report.method.map(words).join(" ")),
      el("div", { class: "lw-buttons lw-lab-legend", role: "group", "aria-label": t("Legend") }, keys),
    ),
    charts,
    box(t("Every figure"), dataTable(report)),
  ];
}

/** @param {Report} report */
function dataTable({ measures, series }) {
  const labels = [t("Level"), ...measures.map((measure) => words(measure.label)), t("Best spell tried")];
  /** @param {Series} each */
  const group = ({ label, track, points }) =>
    el(
      "tbody",
      null,
      el(
        "tr",
        null,
        el(
          "th",
          { scope: "rowgroup", colspan: labels.length },
          words(label),
          " ",
          el("small", null, track ? t("Corruption is counted as: {track}.", { track }) : t("It has no corruption.")),
        ),
      ),
      points.map(({ level, values, casts_margin, spells, note }) =>
        el(
          "tr",
          { "data-level": level },
          el("th", { scope: "row" }, level),
          measures.map((measure) =>
            el(
              "td",
              { "data-measure": measure.key, "data-none": !values[measure.key] },
              figure(measure, values[measure.key]),
              measure.key === "casts" && casts_margin >= 0.05 && el("small", null, ` ±${casts_margin.toFixed(1)}`),
            ),
          ),
          el("td", { title: spells.join(", ") }, words(note) || spells[0]),
        ),
      ),
    );
  const heads = labels.map((label) => el("th", { scope: "col" }, label));
  return el(
    "div",
    { class: "lw-lab-table", role: "region", "aria-label": t("Every figure"), tabindex: 0 },
    el("table", null, el("thead", null, el("tr", null, heads)), series.map(group)),
  );
}
