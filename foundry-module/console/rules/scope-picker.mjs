/** Chooses whom the shown house rules are for: the table, a class, a caster or a spell. */

/** @import { Options } from "../../views/controls.mjs" */
/** @import { Table } from "../table.mjs" */
/** @import { Draft, Scope } from "./draft.mjs" */

import { labelled, optionNodes, select } from "../../views/controls.mjs";
import { button, el, uniqueId } from "../../views/dom.mjs";
import { t } from "../../views/text.mjs";
import { titleCase } from "../parts.mjs";

/**
 * @param {Table} table
 * @param {Draft} draft
 * @param {string} section
 * @param {string} kind
 * @returns {Options} What the party has, and whatever already has rules.
 */
function candidates(table, draft, section, kind) {
  const sheets = table.party.map(({ sheet }) => sheet);
  const shipped = kind === "class" ? Object.keys(draft.book.class_defaults[section] ?? {}) : [];
  const classes = kind === "class" ? sheets.flatMap((sheet) => (sheet.classes ?? []).map(({ id }) => id)) : [];
  const ids = [...classes, ...shipped, ...Object.keys(draft.document[section]?.[kind] ?? {})];
  const found = new Map(ids.map((id) => [id, kind === "caster" ? id : titleCase(id)]));
  if (kind === "spell") for (const [id, name] of sheets.flatMap((sheet) => sheet.spells ?? [])) found.set(id, name);
  if (kind === "caster") for (const { actor, sheet } of table.party) found.set(actor, sheet.name);
  return [...found].sort((a, b) => a[1].localeCompare(b[1]));
}

/**
 * @param {Table} table
 * @param {Draft} draft
 * @param {Scope} scope
 * @param {(scope: Scope) => void} onPick
 */
export function scopePicker(table, draft, [section, kind = "", name = "", , spell = ""], onPick) {
  /** @type {Options} */
  const kinds = [
    ["", t("The whole table")],
    ["class", t("One class")],
    ["caster", t("One caster")],
    ["spell", t("One spell")],
  ];
  const pickKind = (/** @type {string} */ chosen) =>
    onPick(chosen ? [section, chosen, candidates(table, draft, section, chosen)[0]?.[0] ?? ""] : [section]);
  const controls = [labelled(t("Rules for"), select("scope", kinds, kind, pickKind))];
  if (!kind) return controls;
  const options = candidates(table, draft, section, kind);
  const pick = (/** @type {string} */ chosen) => onPick([section, kind, chosen]);
  if (kind === "caster") {
    const known = table.casters.get(name)?.sheet.spells ?? [];
    const ruled = Object.keys(draft.document[section]?.caster?.[name]?.spell ?? {});
    const spells = new Map([...ruled, spell].filter(Boolean).map((id) => [id, titleCase(id)]));
    for (const [id, label] of known) spells.set(id, label);
    /** @type {Options} */
    const choices = [["", t("All their spells")], ...[...spells].sort((a, b) => a[1].localeCompare(b[1]))];
    const pickSpell = (/** @type {string} */ id) => onPick([section, kind, name, ...(id ? ["spell", id] : [])]);
    return [
      ...controls,
      labelled(t("Caster"), select("scope-name", options, name, pick)),
      labelled(t("Spell"), select("scope-spell", choices, spell, pickSpell)),
    ];
  }

  // A class or spell that nobody has yet can be typed.
  const list = el("datalist", { id: uniqueId() }, optionNodes(options));
  const onchange = () => {
    const id = input.value
      .trim()
      .toLowerCase()
      .replace(/['’]/g, "")
      .replace(/[\s/]+/g, "-");
    // Lets focus reach its next control before the page is redrawn.
    if (id !== name) setTimeout(() => pick(id));
  };
  const input = el("input", { type: "text", name: "scope-name", value: name, list: list.id, onchange });
  return [...controls, labelled(kind === "class" ? t("Class") : t("Spell"), [input, list])];
}

/**
 * Shortcuts to the scopes of a section that differ from the defaults.
 * @param {Table} table
 * @param {Draft} draft
 * @param {Scope} current
 * @param {(scope: Scope) => void} onPick
 */
export function changedScopes(table, draft, current, onPick) {
  const changes = draft.changes(current[0]);
  if (!changes.some(({ scope }) => scope.length > 1)) return null;
  const shortcuts = changes.map(({ scope, count }) => {
    const [, kind, name, , spell] = scope;
    const whom = kind === "caster" ? (table.casters.get(name)?.sheet.name ?? name) : kind && titleCase(name);
    const label = spell ? `${whom}: ${titleCase(spell)}` : whom || t("The whole table");
    const attrs = { "data-value": scope.join("/"), "aria-pressed": scope.join("/") === current.join("/") };
    return button([label, el("span", { class: "lw-badge" }, count)], "scope", () => onPick(scope), attrs);
  });
  return [el("small", null, t("Changed for")), shortcuts];
}
