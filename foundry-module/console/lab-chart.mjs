/** One measure of the balance lab as a chart: lines over the levels, or bars for a single level. */

/** @import { Measure, Series } from "../types/protocol.js" */

import { el, fill, hint } from "../views/dom.mjs";
import { percent } from "../views/odds.mjs";
import { t, words } from "../views/text.mjs";
import { svg } from "./icons.mjs";

/** Shape and dashes tell series apart without colour. @typedef {{index: number, dashed: boolean}} Look */
/** @typedef {{series: Series, look: Look}} Line */

const SIZE = { width: 340, height: 200 };
const PLOT = { left: 40, right: 328, top: 16, bottom: 164 };
const POINT_SHAPES = [
  "m-3.2 0a3.2 3.2 0 106.4 0a3.2 3.2 0 10-6.4 0",
  "m-3-3h6v6h-6z",
  "m0-4l3.8 7h-7.6z",
  "m0-4l4 4-4 4-4-4z",
  "m0 4l3.8-7h-7.6z",
  "m-1.3-4h2.6v2.7h2.7v2.6h-2.7v2.7h-2.6v-2.7h-2.7v-2.6h2.7z",
];

/** @type {(look: Look, ...children: Node[]) => SVGElement} */
const styled = ({ index, dashed }, ...children) =>
  svg("g", { class: "lw-series", "data-hue": index % POINT_SHAPES.length, "data-dashed": dashed }, ...children);

/** @type {(look: Look, x: number, y: number) => SVGElement} */
const dot = ({ index }, x, y) =>
  svg("path", { class: "lw-mark", d: `M${x} ${y}${POINT_SHAPES[index % POINT_SHAPES.length]}` });

/** @type {(text: string | number, x: number, y: number, anchor?: string) => SVGElement} */
const label = (text, x, y, anchor = "middle") => svg("text", { x, y, "text-anchor": anchor }, String(text));

/** @param {Look} look */
export function swatch(look) {
  const sample = styled(look, svg("path", { class: "lw-curve", d: "M0 6H28" }), dot(look, 14, 6));
  return svg("svg", { class: "lw-swatch", viewBox: "0 0 28 12", "aria-hidden": true }, sample);
}

/**
 * @param {Measure} measure
 * @param {number} value
 */
export function figure(measure, value) {
  if (measure.share) return percent(value);
  return value > 0 && value < 0.005 ? "<0.01" : String(Number(value.toFixed(value < 1 ? 2 : value < 100 ? 1 : 0)));
}

/**
 * Round numbers from 0 to at least `most`.
 * @param {number} most
 */
function ticks(most) {
  const unit = 10 ** Math.floor(Math.log10(most / 5));
  const step = unit * ([1, 2, 5].find((times) => 5 * times * unit >= most) ?? 10);
  return Array.from({ length: Math.ceil(most / step - 1e-9) + 1 }, (_, nth) => nth * step);
}

/** It can be drawn again under the pointer or the focus, and keeps reading out the same level. */
export class Chart {
  /** @type {Line[]} */
  #lines = [];
  /** The index of the level that is read out, or -1 for none. */
  #current = -1;
  #measure;
  #drawing;
  #cursor = svg("path", { class: "lw-cursor" });
  #readout = el("div", { class: "lw-readout", "aria-live": "polite" });
  #nothing = hint(t("None, on any day."));

  /** @param {Measure} measure */
  constructor(measure) {
    const title = words(measure.label);
    const description = t("{title}, by level. The arrow keys read out each level.", { title });
    const viewBox = `0 0 ${SIZE.width} ${SIZE.height}`;
    const drawing = svg("svg", { viewBox, role: "img", "aria-label": description, tabindex: 0 });
    this.#measure = measure;
    this.#drawing = drawing;
    this.node = el(
      "figure",
      { class: "lw-box lw-chart", "data-measure": measure.key },
      el("figcaption", { class: "lw-eyebrow" }, title),
      this.#nothing,
    );

    const within = (/** @type {number} */ nth) => Math.max(0, Math.min(nth, this.#levels.length - 1));
    const move = (/** @type {number} */ nth) => nth !== this.#current && this.#readOut(nth);
    drawing.addEventListener("focus", () => move(within(this.#current)));
    for (const leaving of ["blur", "pointerleave"]) drawing.addEventListener(leaving, () => move(-1));
    drawing.addEventListener("pointermove", ({ clientX }) => {
      const { left, width } = drawing.getBoundingClientRect();
      const x = ((clientX - left) * SIZE.width) / width;
      move(within(Math.floor(((x - PLOT.left) * this.#levels.length) / (PLOT.right - PLOT.left))));
    });
    drawing.addEventListener("keydown", (event) => {
      const steps = { ArrowRight: this.#current + 1, ArrowLeft: this.#current - 1, Home: 0, End: Infinity };
      const next = steps[/** @type {keyof typeof steps} */ (event.key)];
      if (next === undefined) return;
      event.preventDefault();
      event.stopPropagation();
      move(within(next));
    });
  }

  get #levels() {
    return this.#lines[0].series.points.map((point) => point.level);
  }

  /** @param {Line[]} lines */
  draw(lines) {
    this.#lines = lines;
    this.node.hidden = !lines.length;
    const most = Math.max(0, ...lines.flatMap((line) => valuesOf(line, this.#measure)));
    if (!most) {
      this.#drawing.replaceWith(this.#nothing);
      this.#readout.remove();
      this.#current = -1;
      return;
    }
    this.#nothing.replaceWith(this.#drawing, this.#readout);
    this.#drawing.replaceChildren(this.#cursor, ...plot(this.#measure, lines, this.#levels, most));
    this.#readOut(this.#current);
  }

  /** @param {number} nth */
  #readOut(nth) {
    const [levels, measure] = [this.#levels, this.#measure];
    this.#current = nth;
    const isLine = nth >= 0 && levels.length > 1;
    this.#cursor.setAttribute("d", isLine ? `M${across(nth, levels.length)} ${PLOT.top}V${PLOT.bottom}` : "");
    this.#readout.dataset.side = nth < levels.length / 2 ? "right" : "left";
    const row = (/** @type {Line} */ line) =>
      el(
        "p",
        null,
        swatch(line.look),
        words(line.series.label),
        " ",
        el("b", null, figure(measure, valuesOf(line, measure)[nth])),
      );
    fill(this.#readout, nth >= 0 && [el("b", null, t("Level {level}", { level: levels[nth] })), this.#lines.map(row)]);
  }
}

/** @type {(line: Line, measure: Measure) => number[]} */
const valuesOf = (line, measure) => line.series.points.map((point) => point.values[measure.key]);

/** @type {(nth: number, of: number) => number} */
const across = (nth, of) => PLOT.left + ((PLOT.right - PLOT.left) * (nth + 0.5)) / of;

/** @type {(measure: Measure, lines: Line[], levels: number[], most: number) => SVGElement[]} */
function plot(measure, lines, levels, most) {
  const scale = ticks(most);
  const y = (/** @type {number} */ value) => PLOT.bottom - ((PLOT.bottom - PLOT.top) * value) / scale[scale.length - 1];
  const x = (/** @type {number} */ nth) => across(nth, levels.length);
  const tickText = (/** @type {number} */ value) =>
    measure.share ? `${Number((value * 100).toPrecision(3))}%` : Number(value.toPrecision(3));

  /** @param {Line} line */
  function curve(line) {
    const places = valuesOf(line, measure).map((value, nth) => [x(nth), y(value)]);
    const path = svg("path", { class: "lw-curve", d: `M${places.join("L")}` });
    return styled(line.look, path, ...places.map((place) => dot(line.look, place[0], place[1])));
  }

  /** @type {(line: Line, nth: number) => SVGElement} */
  function bar(line, nth) {
    const [value] = valuesOf(line, measure);
    const [middle, width] = [across(nth, lines.length), Math.min(44, 220 / lines.length)];
    return styled(
      line.look,
      svg("rect", { class: "lw-bar-fill", x: middle - width / 2, y: y(value), width, height: PLOT.bottom - y(value) }),
      label(figure(measure, value), middle, y(value) - 4),
      dot(line.look, middle, PLOT.bottom + 11),
    );
  }

  const single = levels.length === 1;
  return [
    ...scale.flatMap((value) => [
      svg("path", { class: "lw-grid", d: `M${PLOT.left} ${y(value)}H${PLOT.right}` }),
      label(tickText(value), PLOT.left - 6, y(value) + 4, "end"),
    ]),
    ...(single ? [] : levels).flatMap((level, nth) =>
      levels.length > 12 && nth % 2 ? [] : label(level, x(nth), PLOT.bottom + 16),
    ),
    label(single ? t("Level {level}", { level: levels[0] }) : t("Level"), across(0, 1), SIZE.height - 4),
    ...lines.map(single ? bar : curve),
  ];
}
