/** A whole definition as a page: its name and the cast's steps in view, and the rest folded away. */

/** @import { Word } from "../../types/protocol.js" */
/** @import { Slot } from "../rules/editors.mjs" */
/** @import { Context } from "../tab.mjs" */
/** @import { SystemDraft } from "./draft.mjs" */
/** @import { Grammar, Language } from "./grammar.mjs" */

import { div, el, fill, hint } from "../../views/dom.mjs";
import { resolve } from "../rules/schema.mjs";
import { Declarations } from "./declarations.mjs";
import { said } from "./grammar.mjs";
import { control, keyField, withKey } from "./keys.mjs";
import { renamed } from "./renaming.mjs";
import { stepsEditor } from "./steps.mjs";

const IN_VIEW = 2; // sections

export class Outline {
  node = div("lw-outline");
  /** @type {Map<string, Declarations>} */
  #declarations = new Map();
  /** @type {Array<{keys: string[], fold: HTMLDetailsElement, summary: HTMLElement}>} */
  #folds = [];
  /** @type {Language} */
  #language;
  #draft;
  #context;
  #isHouseRuled;

  /**
   * @param {SystemDraft} draft
   * @param {Grammar} grammar
   * @param {Context} context
   * @param {(name: string) => boolean} isHouseRuled
   */
  constructor(draft, grammar, context, isHouseRuled) {
    this.#draft = draft;
    this.#context = context;
    this.#isHouseRuled = isHouseRuled;
    this.#language = { grammar, words: () => this.#words(), declare: (kind) => this.#declare(kind) };
    this.draw();
  }

  /** The server's, after any that were declared since it last answered. @returns {Word[]} */
  #words() {
    const { definition, words } = this.#draft;
    const known = new Set(words.map(([name]) => name));
    const newer = ["counter", "table"].flatMap((kind) =>
      Object.keys(definition[kind] ?? {}).flatMap((name) => (known.has(name) ? [] : [[name, kind, ""]])),
    );
    const actions = Object.keys(definition.action ?? {}).map((name) => [name, "action", ""]);
    return /** @type {Word[]} */ ([...newer, ...actions, ...words]);
  }

  /** @param {string} kind */
  async #declare(kind) {
    const name = await this.#declarations.get(kind)?.add(this.node);
    for (const { keys, fold } of this.#folds) fold.open ||= Boolean(name) && keys.includes(kind);
    return name;
  }

  draw() {
    const { sections, properties } = this.#language.grammar;
    const wasOpen = this.#folds.map(({ fold }) => fold.open);
    const applies = (/** @type {string} */ key) =>
      !this.#draft.definition.adds_to || properties[key].in_additions !== false || key in this.#draft.definition;
    this.#folds = [];
    const nodes = sections.map(({ title, description: usual, in_additions, keys: all }, index) => {
      const description = (this.#draft.definition.adds_to && in_additions) || usual;
      const keys = all.filter(applies);
      const body = [description && hint(said(description)), keys.map((key) => this.#key(key, keys.length > 1))];
      if (!title) return keys.length > 0 && div("lw-keys lw-outline-top", body);
      if (index < IN_VIEW)
        return el("section", { class: "lw-fold" }, el("h3", { class: "lw-title" }, said(title)), body);
      const summary = el("small");
      const heading = el("summary", { "data-keyboard-focus": "true" }, said(title), " ", summary);
      const attrs = { class: "lw-fold", "data-section": keys[0], open: wasOpen[this.#folds.length] };
      const fold = el("details", attrs, heading, div("lw-fold-body", body));
      this.#folds.push({ keys, fold, summary });
      return fold;
    });
    fill(this.node, nodes);
    this.summarise();
  }

  /** Names what each folded section holds. */
  summarise() {
    const { properties } = this.#language.grammar;
    const { definition } = this.#draft;
    /** @param {string} key */
    const held = (key) => {
      const { widget, title } = properties[key];
      return widget === "parts" ? Object.keys(definition[key] ?? {}) : widget && definition[key] ? [said(title)] : [];
    };
    for (const { keys, summary } of this.#folds) summary.textContent = keys.flatMap(held).join(", ");
  }

  /** @type {(key: string, titled: boolean) => HTMLElement} */
  #key = (key, titled) => {
    const [draft, language] = [this.#draft, this.#language];
    const { grammar } = language;
    const schema = resolve(grammar.properties[key], grammar.$defs);
    const value = draft.definition[key];
    const onChange = (/** @type {unknown} */ changed) => draft.edit(withKey(grammar, draft.definition, key, changed));
    /** @type {Slot} */
    const slot = { defs: grammar.$defs, name: key, label: said(schema.title), onChange };
    if (schema.widget === "steps")
      return el(
        "div",
        null,
        titled && el("h4", { class: "lw-eyebrow" }, slot.label),
        stepsEditor(value, slot, language),
      );
    if (schema.widget === "parts") {
      const isHouseRuled = ["setting", "table"].includes(key) ? this.#isHouseRuled : () => false;
      /** @type {(from: string, to: string) => void} */
      const onRename = (from, to) => (draft.edit(renamed(draft.definition, grammar, key, from, to)), this.draw());
      const surroundings = { language, context: this.#context, isHouseRuled, onRename };
      const parts = new Declarations(schema, value ?? {}, slot, surroundings);
      this.#declarations.set(key, parts);
      return parts.node;
    }
    const node = control(schema, value ?? schema.default, slot, language);
    node.title = said(schema.description);
    const field = keyField(schema, node, true);
    field.dataset.path = key;
    return field;
  };
}
