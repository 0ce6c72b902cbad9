/** The controls for the keys of a step or a declaration. */

/** @import { Options } from "../../views/controls.mjs" */
/** @import { Slot } from "../rules/editors.mjs" */
/** @import { Schema } from "../rules/schema.mjs" */
/** @import { Language } from "./grammar.mjs" */

import { select, setOptions } from "../../views/controls.mjs";
import { el } from "../../views/dom.mjs";
import { t } from "../../views/text.mjs";
import { editor, entryList, within } from "../rules/editors.mjs";
import { resolve, same } from "../rules/schema.mjs";
import { complete } from "./completion.mjs";
import { memberLabel, said } from "./grammar.mjs";

/** @typedef {(schema: Schema, value: any, slot: Slot, language: Language) => HTMLElement} Control */
/** @typedef {Record<string, any>} Keyed */

export const FORMULAS = ["test", "number", "dice"];
const NEW = " new"; // no name has a space
const NAMES_CHANGED = "lw-names";

/** @type {Control} */
export function control(schema, value, slot, language) {
  const { holds } = schema;
  if (holds === "text" || holds === "name" || FORMULAS.includes(holds)) return box(schema, value, slot, language);
  if (holds) return namePicker(schema, value, slot, language);
  if (schema.items?.holds) {
    const draw = (/** @type {string} */ entry, /** @type {Slot} */ inner) => box(schema.items, entry, inner, language);
    return entryList(value ?? [], slot, { draw, fresh: () => "", most: schema.maxItems });
  }
  if (!schema.enum) return editor(schema, value, slot);
  /** @type {Options} */
  const options = schema.enum.map((/** @type {string} */ each) => [each, memberLabel(language.grammar, each)]);
  return select(slot.name, options, value, slot.onChange, { "aria-label": slot.label });
}

/** @type {Control} */
function box({ holds, maxLength, also = [] }, value, { name, label, onChange }, language) {
  const oninput = () => onChange(node.value);
  const attrs = { name, "aria-label": label, value: value ?? "", maxlength: maxLength, autocomplete: "off", oninput };
  const code = { type: "text", class: "lw-formula", spellcheck: "false", autocapitalize: "off" };
  const node = holds === "text" ? el("textarea", { ...attrs, rows: 1 }) : el("input", { ...attrs, ...code });
  node.dataset.holds = holds;
  const places = also.map((/** @type {string} */ word) => [word, "place", ""]);
  if (holds !== "name") complete(node, () => [...places, ...language.words()], holds === "text");
  return node;
}

/** @type {(language: Language, kind: string) => string[]} */
export function namesOf(language, kind) {
  const kinds = kind === "counter" ? [kind, "gauge"] : [kind];
  return language.words().flatMap(([name, each]) => (kinds.includes(each) ? [name] : []));
}

/** @type {Control} */
function namePicker({ holds, also = [], default: usual }, value, slot, language) {
  const { grammar, declare } = language;
  const adding = declare && grammar.properties[holds]?.adding;
  const list = () => {
    const own = namesOf(language, holds);
    const all = new Set([...(usual === "" || !value ? [""] : []), ...own, ...also, value ?? ""]);
    const label = (/** @type {string} */ name) =>
      name === "" && usual !== ""
        ? t("Pick one…")
        : name === "" || also.includes(name)
          ? memberLabel(grammar, name)
          : name;
    /** @type {Options} */
    const options = [...all].map((name) => [name, label(name)]);
    setOptions(node, adding ? [...options, [NEW, `${said(adding)}…`]] : options, value ?? "");
  };
  const choose = async (/** @type {string} */ chosen) => {
    const name = chosen === NEW ? await declare?.(holds) : chosen;
    if (name !== undefined) slot.onChange((value = name));
    list();
  };
  const node = select(slot.name, [], "", choose, { "aria-label": slot.label, "data-holds": holds });
  node.addEventListener(NAMES_CHANGED, list);
  list();
  return node;
}

/** Has every list of names within a node read them again. @param {HTMLElement} node */
export function refreshNames(node) {
  for (const picker of node.querySelectorAll("select[data-holds]")) picker.dispatchEvent(new Event(NAMES_CHANGED));
}

/**
 * A key at its default is left out, as in the file.
 * @type {(schema: Schema, keyed: Keyed, key: string, value: unknown) => Keyed}
 */
export function withKey(schema, keyed, key, value) {
  const copy = { ...keyed, [key]: value };
  const usual = schema.properties[key].default;
  if (value === undefined || (!schema.required?.includes(key) && same(value, usual))) delete copy[key];
  return copy;
}

/**
 * Whether a key shows without a click on More.
 * @type {(schema: Schema, keyed: Keyed, key: string) => boolean}
 */
export function isUsual({ usual = {}, required = [], properties }, keyed, key) {
  const ofKind = usual[keyed.kind ?? properties.kind?.default] ?? [];
  const isSet = Object.hasOwn(keyed, key) && !properties[key].quiet;
  return isSet || [...required, ...(usual[""] ?? []), ...ofKind].includes(key);
}

/**
 * One key's control, without its label.
 * @param {Schema} schema Of what has the key.
 * @param {Keyed} keyed
 * @param {string} key
 * @param {Slot} slot Of what has the key, though `onChange` gets only the key's value.
 * @param {Language} language
 */
export function keyControl(schema, keyed, key, slot, language) {
  const own = schema.properties[key];
  const byKind = own.by_kind && { ...(own.by_kind[keyed.kind] ?? own.by_kind[""]), optional: own.default === null };
  const inner = within(slot, key, said(own.title), slot.onChange);
  const node = control(byKind ?? resolve(own, slot.defs), keyed[key] ?? own.default, inner, language);
  if (own.description) node.title = said(own.description).replaceAll("`", "");
  return node;
}

/**
 * The same with its label, and with what it means if it is `explained`.
 * @param {Schema} own The key's.
 * @param {HTMLElement} node
 * @param {boolean} explained
 */
export function keyField({ title }, node, explained) {
  const isTick = node.matches("[type=checkbox]");
  const simple = node.matches("input, select, textarea");
  const label = el("span", null, said(title));
  return el(
    simple ? "label" : "div",
    { class: "lw-key", "data-tick": isTick, "data-wide": !simple },
    isTick ? [node, label] : [label, node],
    explained && node.title && el("small", null, node.title),
  );
}
