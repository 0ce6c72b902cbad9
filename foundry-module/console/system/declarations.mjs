/** A definition's counters, tables and the like: a small form for each. */

/** @import { Slot } from "../rules/editors.mjs" */
/** @import { Schema } from "../rules/schema.mjs" */
/** @import { Context } from "../tab.mjs" */
/** @import { Language } from "./grammar.mjs" */
/** @import { Keyed } from "./keys.mjs" */

import { dialogBody, formHead, labelled } from "../../views/controls.mjs";
import { button, dialogKeys, div, el, fill, hint, problemLine } from "../../views/dom.mjs";
import { t } from "../../views/text.mjs";
import { openDialog } from "../dialogs.mjs";
import { titleCase } from "../parts.mjs";
import { within } from "../rules/editors.mjs";
import { randomTableEditor } from "../rules/random-table.mjs";
import { blank, resolve } from "../rules/schema.mjs";
import { said } from "./grammar.mjs";
import { control, isUsual, keyControl, keyField, withKey } from "./keys.mjs";
import { stepsEditor } from "./steps.mjs";

/**
 * @typedef {object} Surroundings
 * @property {Language} language
 * @property {Context} context
 * @property {(name: string) => boolean} isHouseRuled
 * @property {(from: string, to: string) => void} onRename
 */

const OF_THE_ROWS = ["rows", "roll_again"];

/** @param {string} typed What formulas will call it. */
function asName(typed) {
  const plain = typed.normalize("NFD").replace(/\p{M}|['’]/gu, "");
  return (plain.toLowerCase().match(/[a-z0-9]+/g) ?? []).join("_").slice(0, 40);
}

export class Declarations {
  node = div("lw-parts");
  #schema;
  #part;
  #parts;
  #slot;
  #language;
  #context;
  #isHouseRuled;
  #onRename;

  /**
   * @param {Schema} schema Of all of one kind, by name.
   * @param {Record<string, any>} parts
   * @param {Slot} slot
   * @param {Surroundings} surroundings
   */
  constructor(schema, parts, slot, { language, context, isHouseRuled, onRename }) {
    this.#schema = schema;
    this.#part = resolve(schema.additionalProperties, slot.defs);
    this.#parts = parts;
    this.#slot = slot;
    this.#language = language;
    this.#context = context;
    this.#isHouseRuled = isHouseRuled;
    this.#onRename = onRename;
    this.#draw();
  }

  /** Asks for a name. @param {HTMLElement} near */
  async add(near) {
    const typed = await this.#askName(near, said(this.#schema.adding), "");
    if (!typed) return undefined;
    const name = asName(typed);
    const label = this.#part.properties?.label && titleCase(name) !== titleCase(typed) && { label: typed };
    const start = blank(this.#part, this.#slot.defs);
    this.#restructure({
      ...this.#parts,
      [name]: this.#part.properties ? { ...start, ...this.#part.start, ...label } : "1",
    });
    return name;
  }

  /** @type {(near: HTMLElement, title: string, old: string) => Promise<string>} */
  #askName = async (near, title, old) => {
    let typed = "";
    await openDialog(near, (dialog, close) => {
      const problem = problemLine();
      const box = el("input", { type: "text", name: "name", value: old, maxlength: 40, autocomplete: "off" });
      const go = () => {
        const name = asName(box.value);
        if (!/^[a-z]/.test(name)) return problem.show(t("Start its name with a letter from A to Z."));
        if (name !== old && Object.hasOwn(this.#parts, name))
          return problem.show(t("There already is one of that name."));
        typed = box.value.trim();
        close();
      };
      const advice = old
        ? t(
            "Steps and formulas follow. Once it is saved, what casters and house rules had under the old name is dropped.",
          )
        : "";
      const body = [formHead(title), labelled(t("Name"), box), hint(advice || said(this.#part.description))];
      const buttons = [button(t("Cancel"), "cancel", close), button(t("OK"), "confirm", go, { class: "lw-primary" })];
      dialog.append(dialogBody(body, [problem.node, buttons], title));
      dialog.onkeydown = dialogKeys(go, close);
      box.select();
      box.focus();
    });
    return typed;
  };

  /** @param {Record<string, any>} parts */
  #restructure(parts) {
    this.#slot.onChange((this.#parts = parts));
    this.#draw();
  }

  #draw() {
    const names = Object.keys(this.#parts);
    const add = button(`+ ${said(this.#schema.adding)}`, "add-part", () => this.add(this.node), {
      class: "lw-quiet",
      "data-value": this.#slot.name,
    });
    fill(this.node, names.map(this.#card), names.length < this.#schema.maxProperties && add);
  }

  /** A few names have a form of their own. @param {string} name @returns {Schema} */
  #schemaOf(name) {
    const { special = {} } = this.#schema;
    return Object.hasOwn(special, name) ? special[name] : this.#part;
  }

  /** @param {string} name */
  #card = (name) => {
    const onChange = (/** @type {unknown} */ part) =>
      this.#slot.onChange((this.#parts = { ...this.#parts, [name]: part }));
    const slot = within(this.#slot, name, name, onChange);
    const rename = async () => {
      const typed = await this.#askName(this.node, t("Rename {name}", { name }), name);
      if (typed) this.#onRename(name, asName(typed));
    };
    const remove = () =>
      this.#restructure(Object.fromEntries(Object.entries(this.#parts).filter(([key]) => key !== name)));
    const removal = t("Remove {entry}", { entry: name });
    const form = this.#part.properties && this.#form(name, slot);
    const tools = div(
      "lw-step-tools",
      form?.more,
      button(t("Rename"), "rename", rename, { class: "lw-quiet" }),
      button("×", "remove-part", remove, { class: "lw-quiet", title: removal, "aria-label": removal }),
    );
    const formula = !form && control(this.#part, this.#parts[name], slot, this.#language);
    return el(
      "section",
      { class: "lw-part", "data-path": slot.name, "data-key": slot.name, "aria-label": name },
      el(
        "header",
        { "data-faults": true },
        div("lw-step-line", div("lw-sentence", el("h4", null, name), formula), tools),
        this.#isHouseRuled(name) && hint(t("This table's house rules change it, and they win over what is here.")),
      ),
      form?.nodes,
    );
  };

  /** @type {(name: string, slot: Slot) => {more: HTMLElement, nodes: HTMLElement[]}} */
  #form = (name, slot) => {
    const [schema, language] = [this.#schemaOf(name), this.#language];
    const now = () => /** @type {Keyed} */ (this.#parts[name]);
    const keys = Object.keys(schema.properties);
    const lists = keys.filter((key) => schema.properties[key].widget === "steps");
    const plain = keys.filter((key) => !lists.includes(key) && !OF_THE_ROWS.includes(key));
    const fields = div("lw-keys");
    /** @param {string} key */
    const setter = (key) => (/** @type {unknown} */ value) => {
      const changed = withKey(schema, now(), key, value);
      slot.onChange(key === "kind" ? ofNewKind(schema, now(), changed) : changed);
      if (key === "kind") draw();
    };
    const draw = () => {
      const isOpen = fields.hasAttribute("data-open");
      const field = (/** @type {string} */ key) =>
        keyField(
          schema.properties[key],
          keyControl(schema, now(), key, { ...slot, onChange: setter(key) }, language),
          isOpen,
        );
      fill(fields, plain.filter((key) => isOpen || isUsual(schema, now(), key)).map(field));
      more.textContent = isOpen ? t("Less") : t("More");
      more.setAttribute("aria-expanded", String(isOpen));
    };
    const more = button("", "more", () => (fields.toggleAttribute("data-open"), draw()), { class: "lw-quiet" });
    draw();
    const steps = lists.map((key) => stepsEditor(now()[key], within(slot, key, name, setter(key)), language));
    return { more, nodes: [fields, ...steps, ...(schema.widget === "table" ? [this.#rows(now, slot)] : [])] };
  };

  /** @type {(now: () => Keyed, slot: Slot) => HTMLElement} */
  #rows = (now, slot) => {
    const onChange = (/** @type {Keyed} */ { rows, roll_again }) => slot.onChange({ ...now(), rows, roll_again });
    /** @type {Slot["steps"]} */
    const steps = (value, inner) => stepsEditor(value, inner, this.#language);
    return randomTableEditor(this.#part, now(), { ...slot, onChange, steps }, this.#context);
  };
}

/**
 * Drops the keys that only the old kind had a use for.
 * @type {(schema: Schema, before: Keyed, after: Keyed) => Keyed}
 */
function ofNewKind(schema, before, after) {
  const [was, is] = [before, after].map(({ kind }) => (kind ? { kind } : {}));
  const stays = (/** @type {string} */ key) =>
    key === "kind" || (!schema.properties[key].by_kind && (isUsual(schema, is, key) || !isUsual(schema, was, key)));
  return Object.fromEntries(Object.entries(after).filter(([key]) => stays(key)));
}
