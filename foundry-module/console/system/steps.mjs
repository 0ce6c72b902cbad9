/** Edits a list of steps, each of which reads as a sentence. A value goes in, and new values come out. */

/** @import { Slot } from "../rules/editors.mjs" */
/** @import { Schema } from "../rules/schema.mjs" */
/** @import { Language } from "./grammar.mjs" */
/** @import { Path, Step } from "./step-tree.mjs" */

import { button, buttonRow, div, el, fill, hint } from "../../views/dom.mjs";
import { t } from "../../views/text.mjs";
import { said } from "./grammar.mjs";
import { isUsual, keyControl, keyField, withKey } from "./keys.mjs";
import { pickStep } from "./step-menu.mjs";
import { at, destinations, moved, spliced } from "./step-tree.mjs";

const CONDITION = "if";
/** @type {Record<string, "up" | "down" | "in" | "out" | undefined>} */
const MOVES = { ArrowUp: "up", ArrowDown: "down", ArrowRight: "in", ArrowLeft: "out" };

/** @type {(steps: Step[] | undefined, slot: Slot, language: Language) => HTMLElement} */
export const stepsEditor = (steps, slot, language) => new StepsEditor(steps ?? [], slot, language).node;

class StepsEditor {
  node = div("lw-steps-editor");
  /** Those whose More is open. @type {WeakSet<Step>} */
  #opened = new WeakSet();
  #steps;
  #slot;
  #language;

  /**
   * @param {Step[]} steps
   * @param {Slot} slot
   * @param {Language} language
   */
  constructor(steps, slot, language) {
    this.#steps = steps;
    this.#slot = slot;
    this.#language = language;
    fill(this.node, this.#list([]));
  }

  /** @param {Step} step @returns {Schema} */
  #schemaOf = (step) => this.#language.grammar.steps[step.do];

  /** @param {Step} step */
  #listsOf = (step) => {
    const { properties } = this.#schemaOf(step);
    return Object.keys(properties).filter((key) => properties[key].widget === "steps");
  };

  /** @param {Path} path */
  #nameOf = (path) => [this.#slot.name, ...path].join(".");

  /**
   * @param {Step[]} steps
   * @param {Path} path Of the step or list that gets the focus.
   * @param {string[]} controls The first of these selectors that it has gets it.
   */
  #restructure(steps, path, ...controls) {
    if (steps !== this.#steps) this.#slot.onChange((this.#steps = steps));
    // A box that loses the focus takes its list of names away, which must not happen while it is being removed.
    /** @type {HTMLElement | null} */ (this.node.querySelector(":focus"))?.blur();
    fill(this.node, this.#list([]));
    const place = [...this.node.querySelectorAll("[data-path]")].find(
      (each) => each.getAttribute("data-path") === this.#nameOf(path),
    );
    const found = controls.map((selector) => place?.querySelector(`${selector}:enabled`)).find(Boolean);
    /** @type {HTMLElement | undefined} */ (found)?.focus();
    // A new step comes with an example, which typing should replace.
    if (found?.matches("input")) /** @type {HTMLInputElement} */ (found).select();
  }

  /** @param {Path} path @returns {HTMLElement} */
  #list(path) {
    const steps = /** @type {Step[]} */ (at(this.#steps, path));
    const add = async () => {
      const step = await pickStep(this.node, this.#language);
      const end = [...path, steps.length];
      if (step) this.#restructure(spliced(this.#steps, end, 0, step), end, ":is(input, select, textarea)", "button");
    };
    const items = steps.map((_, index) => this.#step([...path, index]));
    return el(
      "div",
      { class: "lw-step-list", "data-path": this.#nameOf(path) },
      items.length > 0 && el("ol", { "aria-label": this.#slot.label }, items),
      button(t("+ Add a step"), "add-step", add, { class: "lw-quiet" }),
    );
  }

  /** @param {Path} path @returns {HTMLElement} */
  #step(path) {
    const step = /** @type {Step} */ (at(this.#steps, path));
    const schema = this.#schemaOf(step);
    const isOpen = this.#opened.has(step);
    /** @param {string} key */
    const control = (key) => {
      const onChange = (/** @type {unknown} */ value) => this.#edit(path, key, value);
      return keyControl(schema, step, key, { ...this.#slot, name: this.#nameOf(path), onChange }, this.#language);
    };
    const pieces = said(schema.sentence).split(/\{(\w+)\}/);
    const holes = pieces.filter((_, index) => index % 2);
    const sentence = pieces.map((piece, index) =>
      index % 2 ? control(piece) : piece.trim() && el("span", { "data-joined": /^\p{P}/u.test(piece) }, piece),
    );
    const lists = this.#listsOf(step);
    const others = Object.keys(schema.properties)
      .filter((key) => !holes.includes(key) && !lists.includes(key) && (isOpen || isUsual(schema, step, key)))
      .sort((a, b) => Number(b === CONDITION) - Number(a === CONDITION));
    const fields = others.map((key) => keyField(schema.properties[key], control(key), isOpen));
    const inner = lists.map((key) =>
      div("lw-branch", el("small", null, said(schema.properties[key].title)), this.#list([...path, key])),
    );
    const onkeydown = (/** @type {KeyboardEvent} */ event) => this.#onKey(event, path);
    return el(
      "li",
      { class: "lw-step", "data-path": this.#nameOf(path), "data-step": step.do, "data-open": isOpen, onkeydown },
      el(
        "div",
        { class: "lw-step-body", "data-faults": true },
        div("lw-step-line", div("lw-sentence", sentence, !isOpen && fields), this.#tools(path, isOpen)),
        isOpen && [hint(said(schema.description)), div("lw-keys", fields), this.#rareTools(path)],
      ),
      inner,
    );
  }

  /** @type {(path: Path, key: string, value: unknown) => void} */
  #edit = (path, key, value) => {
    const step = at(this.#steps, path);
    const edited = /** @type {Step} */ (withKey(this.#schemaOf(step), step, key, value));
    if (this.#opened.has(step)) this.#opened.add(edited);
    this.#slot.onChange((this.#steps = spliced(this.#steps, path, 1, edited)));
  };

  /** @type {(path: Path, isOpen: boolean) => HTMLElement} */
  #tools = (path, isOpen) => {
    const number = Number(path.at(-1)) + 1;
    const named = (/** @type {string} */ title) => ({ class: "lw-quiet", title, "aria-label": title });
    const toggle = () => {
      this.#opened[isOpen ? "delete" : "add"](at(this.#steps, path));
      this.#restructure(this.#steps, path, "[data-action=more]");
    };
    const remove = () =>
      this.#restructure(spliced(this.#steps, path, 1), path.slice(0, -1), ":scope > [data-action=add-step]");
    return div(
      "lw-step-tools",
      button(isOpen ? t("Less") : t("More"), "more", toggle, { class: "lw-quiet", "aria-expanded": isOpen }),
      this.#mover(path, "up", "↑", named(t("Move step {number} up (Alt+Up)", { number }))),
      this.#mover(path, "down", "↓", named(t("Move step {number} down (Alt+Down)", { number }))),
      button("×", "remove-step", remove, named(t("Remove step {number}", { number }))),
    );
  };

  /** @param {Path} path */
  #rareTools(path) {
    const next = path.with(-1, Number(path.at(-1)) + 1);
    const duplicate = () => {
      const copy = structuredClone(at(this.#steps, path));
      this.#restructure(spliced(this.#steps, next, 0, copy), next, ":is(input, select, textarea)", "button");
    };
    const places = destinations(this.#steps, path, this.#listsOf);
    return buttonRow(
      button(t("Duplicate"), "duplicate", duplicate),
      places.in && this.#mover(path, "in", t("Move into the step above")),
      places.out && this.#mover(path, "out", t("Move out")),
    );
  }

  /** @type {(path: Path, way: "up" | "down" | "in" | "out", label: string, attrs?: object) => HTMLElement} */
  #mover = (path, way, label, attrs) => {
    const disabled = !destinations(this.#steps, path, this.#listsOf)[way];
    const move = () => this.#move(path, way, `[data-action=move-${way}]`);
    return button(label, `move-${way}`, move, { ...attrs, disabled });
  };

  /** @type {(path: Path, way: "up" | "down" | "in" | "out", control: string) => void} */
  #move = (path, way, control) => {
    const to = destinations(this.#steps, path, this.#listsOf)[way];
    if (to) this.#restructure(moved(this.#steps, path, to), to, control, "[data-action=more]");
  };

  /** @type {(event: KeyboardEvent, path: Path) => void} */
  #onKey = (event, path) => {
    const way = event.altKey && MOVES[event.key];
    const target = /** @type {HTMLElement} */ (event.target);
    // In a box, Alt with Left or Right moves the caret by a word on some computers.
    if (!way || (["in", "out"].includes(way) && target.matches("input[type=text], textarea"))) return;
    event.preventDefault();
    event.stopPropagation();
    const key = target.getAttribute("name")?.split(".").at(-1);
    this.#move(path, way, key ? `[name$=".${key}"]` : `[data-action="${target.dataset.action}"]`);
  };
}
