/** A control for any value that a schema describes. */

/** @import { Options } from "../../views/controls.mjs" */
/** @import { Schema } from "./schema.mjs" */

import { select, tickBox } from "../../views/controls.mjs";
import { button, div, el, fill } from "../../views/dom.mjs";
import { t } from "../../views/text.mjs";
import { titleCase } from "../parts.mjs";
import { blank, resolve } from "./schema.mjs";

/**
 * @typedef {object} Slot Where a value lives.
 * @property {Schema} defs
 * @property {string} name The control's name: the path to the value.
 * @property {string} label
 * @property {(value: any) => void} onChange Gets a new value. The old one is never modified.
 * @property {(value: any, slot: Slot) => HTMLElement} [steps] The editor for the steps of a random table's row.
 */
/** @typedef {(schema: Schema, value: any, slot: Slot) => HTMLElement} Editor */

/** @type {Editor} */
export function editor(unresolved, value, slot) {
  const schema = resolve(unresolved, slot.defs);
  if (schema.enum) return oneOf(schema, value, slot);
  if (schema.anyOf) return either(schema, value, slot);
  if (schema.type === "boolean") return flag(schema, value, slot);
  if (schema.type === "integer" || schema.type === "number") return number(schema, value, slot);
  if (schema.type !== "array" && schema.type !== "object") return text(schema, value, slot);
  if (schema.optional) return optional(schema, value, slot);
  if (schema.type === "object") return (schema.properties ? record : map)(schema, value ?? {}, slot);
  if (schema.prefixItems) return tuple(schema, value ?? blank(schema, slot.defs), slot);
  return (resolve(schema.items ?? {}, slot.defs).enum ? someOf : list)(schema, value ?? [], slot);
}

/** @param {Slot} slot */
const named = ({ name, label }) => ({ name, "aria-label": label });

/**
 * @param {Slot} slot
 * @param {string | number} key
 * @param {string} label
 * @param {Slot["onChange"]} onChange
 * @returns {Slot}
 */
export const within = (slot, key, label, onChange) => ({ ...slot, name: `${slot.name}.${key}`, label, onChange });

/** @type {Editor} */
function flag(_, value, slot) {
  const onchange = () => slot.onChange(node.checked);
  const node = el("input", { ...named(slot), type: "checkbox", checked: Boolean(value), onchange });
  return node;
}

/** @type {Editor} */
function number(schema, value, slot) {
  const oninput = () => {
    node.setAttribute("aria-invalid", String(!node.checkValidity()));
    // An empty box is sent as it is, so that the server's refusal names the setting.
    slot.onChange(node.value !== "" ? Number(node.value) : schema.optional ? undefined : "");
  };
  const range = { min: schema.minimum, max: schema.maximum, step: schema.type === "integer" ? 1 : "any" };
  const required = !schema.optional;
  const node = el("input", { ...named(slot), type: "number", ...range, required, value: value ?? "", oninput });
  return node;
}

/** @type {Editor} */
function text(schema, value, slot) {
  const oninput = () => slot.onChange(node.value === "" && schema.optional ? undefined : node.value);
  const formula = schema.variables && { class: "lw-formula", spellcheck: "false", autocapitalize: "off" };
  const attrs = { ...named(slot), ...formula, value: value ?? "", maxlength: schema.maxLength, oninput };
  const node = schema.long ? el("textarea", { ...attrs, rows: 2 }) : el("input", { ...attrs, type: "text" });
  return node;
}

/** @param {unknown} member */
const memberLabel = (member) => (member === "" ? t("None") : titleCase(String(member)));

/** @type {Editor} */
function oneOf(schema, value, slot) {
  const members = /** @type {any[]} */ (schema.enum);
  /** @type {Options} */
  const options = members.map((member) => [String(member), memberLabel(member)]);
  if (schema.optional && !members.includes("")) options.unshift(["", t("None")]);
  const onChange = (/** @type {string} */ chosen) => slot.onChange(members.find((each) => String(each) === chosen));
  return select(slot.name, options, String(value ?? ""), onChange, named(slot));
}

/** @type {Editor} */
function someOf(schema, value, slot) {
  const boxes = resolve(schema.items, slot.defs).enum.map((/** @type {any} */ member) => {
    const toggle = (/** @type {boolean} */ on) =>
      slot.onChange((value = value.filter((/** @type {any} */ each) => each !== member).concat(on ? [member] : [])));
    const label = memberLabel(member);
    return tickBox(flag({}, value.includes(member), within(slot, member, label, toggle)), label);
  });
  return el("div", { class: "lw-some", role: "group", "aria-label": slot.label }, boxes);
}

/** @type {Editor} */
function either(schema, value, slot) {
  const kinds = /** @type {Schema[]} */ (schema.anyOf).map((kind) => resolve(kind, slot.defs));
  const type = Array.isArray(value) ? "array" : typeof value;
  const fits = (/** @type {Schema} */ kind) =>
    kind.enum?.includes(value) ?? kind.type?.replace("integer", "number") === type;
  const index = Math.max(0, kinds.findIndex(fits));
  const body = el("div", null, editor(kinds[index], value, slot));
  const change = (/** @type {string} */ chosen) => {
    const fresh = blank(kinds[Number(chosen)], slot.defs);
    fill(body, editor(kinds[Number(chosen)], fresh, slot));
    slot.onChange(fresh);
  };
  /** @type {Options} */
  const options = kinds.map((kind, each) => [String(each), titleCase(kind.title ?? kind.type ?? t("Choice"))]);
  const attrs = { "aria-label": t("Kind of {value}", { value: slot.label }) };
  return div("lw-entry", select(`${slot.name}:kind`, options, String(index), change, attrs), body);
}

/** @type {Editor} */
function optional(schema, value, slot) {
  const present = { ...schema, optional: false };
  const body = el("div", null, value != null && editor(present, value, slot));
  const toggle = (/** @type {boolean} */ on) => {
    const fresh = on ? blank(present, slot.defs) : undefined;
    fill(body, on && editor(present, fresh, slot));
    slot.onChange(fresh);
  };
  return div("lw-entry", flag({}, value != null, { ...slot, onChange: toggle }), body);
}

/**
 * One control for each property of an object.
 * @param {Schema} schema
 * @param {Record<string, any>} value
 * @param {Slot} slot
 * @returns {Map<string, HTMLElement>}
 */
export function properties(schema, value, slot) {
  return new Map(
    Object.entries(/** @type {Record<string, Schema>} */ (schema.properties)).map(([key, property]) => {
      const title = property.title ?? titleCase(key);
      const set = (/** @type {unknown} */ part) => slot.onChange((value = { ...value, [key]: part }));
      const control = editor(
        property,
        value[key] ?? property.default,
        within(slot, key, `${slot.label}: ${title}`, set),
      );
      const simple = control.matches("input, select, textarea");
      const attrs = { class: "lw-stack", "data-wide": !simple, "data-property": key, title: property.description };
      return [key, el(simple ? "label" : "div", attrs, el("small", null, title), control)];
    }),
  );
}

/** @type {Editor} */
function record(schema, value, slot) {
  return div("lw-record", [...properties(schema, value, slot).values()]);
}

/** @type {Editor} */
function tuple(schema, value, slot) {
  const parts = schema.prefixItems.map((/** @type {Schema} */ item, /** @type {number} */ index) => {
    const set = (/** @type {unknown} */ part) => slot.onChange((value = Object.assign([...value], { [index]: part })));
    return editor(item, value[index], within(slot, index, `${slot.label} ${index + 1}`, set));
  });
  return div("lw-entry", parts);
}

/**
 * Entries that can be added and removed.
 * @template Entry
 * @param {Entry[]} entries
 * @param {Slot} slot
 * @param {{draw: (entry: Entry, slot: Slot) => HTMLElement, fresh: (entries: Entry[]) => Entry, least?: number, most?: number, start?: number}} how
 */
export function entryList(entries, slot, { draw, fresh, least = 0, most = Infinity, start = 0 }) {
  const node = el("div", { class: "lw-list", role: "group", "aria-label": slot.label });
  const restructure = (/** @type {Entry[]} */ next) => (slot.onChange((entries = next)), redraw());
  const add = () => {
    restructure([...entries, fresh(entries)]);
    const added = node.children[entries.length - 1];
    /** @type {HTMLElement | null} */ (added.querySelector("input, select, textarea"))?.focus();
  };
  /** @type {(entry: Entry, index: number) => HTMLElement} */
  const row = (entry, index) => {
    const label = `${slot.label} ${start + index + 1}`;
    const set = (/** @type {Entry} */ changed) => slot.onChange((entries = entries.with(index, changed)));
    const remove = () => restructure(entries.toSpliced(index, 1));
    const attrs = { class: "lw-quiet", "data-value": index, "aria-label": t("Remove {entry}", { entry: label }) };
    const control = draw(entry, within(slot, start + index, label, set));
    return div("lw-entry", control, entries.length > least && button("×", "remove", remove, attrs));
  };
  const attrs = { "aria-label": t("Add to {list}", { list: slot.label }) };
  const redraw = () => fill(node, entries.map(row), entries.length < most && button(t("Add"), "add", add, attrs));
  redraw();
  return node;
}

/** @type {Editor} */
function list(schema, value, slot) {
  const item = schema.items ?? {};
  const node = entryList(value, slot, {
    draw: (entry, entrySlot) => editor(item, entry, entrySlot),
    fresh: () => blank(item, slot.defs),
    least: schema.minItems,
    most: schema.maxItems,
  });
  node.dataset.of = resolve(item, slot.defs).type;
  return node;
}

/** @type {Editor} */
function map(schema, value, slot) {
  const pair = { prefixItems: [{ type: "string", ...schema.propertyNames }, schema.additionalProperties ?? {}] };
  const onChange = (/** @type {Array<[string, unknown]>} */ entries) => slot.onChange(Object.fromEntries(entries));
  return entryList(
    Object.entries(value),
    { ...slot, onChange },
    {
      draw: (entry, entrySlot) => tuple(pair, entry, entrySlot),
      fresh: () => blank({ ...pair, type: "array" }, slot.defs),
    },
  );
}
