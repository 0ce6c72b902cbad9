/** A balance lab's report: what was played, the charts with their legend, and every figure in a table. */

/** @import { Report, Series } from "../types/protocol.js" */

import { button, div, el, fill, hint } from "../views/dom.mjs";
import { t, words } from "../views/text.mjs";
import { Chart, figure, swatch } from "./lab-chart.mjs";
import { box } from "./parts.mjs";

export class ReportView {
  #title = el("h2", { class: "lw-title" });
  #method = hint("");
  #table = el("div", { class: "lw-lab-table", role: "region", "aria-label": t("Every figure"), tabindex: 0 });
  #report;
  #lines;
  #charts;

  /** @param {Report} report */
  constructor(report) {
    const systems = [...new Set(report.series.map((series) => series.system))];
    const both = report.experiment.rules === "both";
    this.#report = report;
    this.#lines = report.series.map((series) => ({
      look: { index: systems.indexOf(series.system), dashed: both && series.defaults },
      shown: true,
    }));
    this.#charts = report.measures.filter((measure) => measure.charted).map((measure) => new Chart(measure));
    const keys = this.#lines.map((line, nth) => {
      const toggle = () => {
        line.shown = !line.shown;
        key.setAttribute("aria-pressed", String(line.shown));
        this.#drawCharts();
      };
      const label = [swatch(line.look), words(report.series[nth].label)];
      const key = button(label, "series", toggle, { "aria-pressed": true });
      return key;
    });
    const legend = el("div", { class: "lw-buttons lw-lab-legend", role: "group", "aria-label": t("Legend") }, keys);
    this.nodes = [
      el("header", { class: "lw-box" }, this.#title, this.#method, legend),
      div(
        "lw-lab-charts",
        this.#charts.map((chart) => chart.node),
      ),
      box(t("Every figure"), this.#table),
    ];
    this.show(report);
  }

  /** @param {Report} report Later figures of the same experiment. Focus, hidden lines and scrolling stay as they are. */
  show(report) {
    this.#report = report;
    this.#title.textContent = words(report.title);
    this.#method.textContent = report.method.map(words).join(" ");
    this.#drawCharts();
    fill(this.#table, dataTable(report));
  }

  #drawCharts() {
    const shown = this.#lines.flatMap(({ look, shown }, nth) =>
      shown ? { look, series: this.#report.series[nth] } : [],
    );
    for (const chart of this.#charts) chart.draw(shown);
  }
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
  return el("table", null, el("thead", null, el("tr", null, heads)), series.map(group));
}
