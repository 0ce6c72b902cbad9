/** Chooses whom the shown house rules are for: the table, a class, a caster or a spell. */

/** @import { Options } from "../../views/controls.mjs" */
/** @import { Draft, Scope } from "./draft.mjs" */

import { labelled, optionNodes, select } from "../../views/controls.mjs";
import { button, el, uniqueId } from "../../views/dom.mjs";
import { t } from "../../views/text.mjs";

/** @type {(options: Iterable<[string, string]>) => Options} */
const byLabel = (options) => [...options].sort((a, b) => a[1].localeCompare(b[1]));

/**
 * @param {Draft} draft
 * @param {string} section
 * @param {string} kind
 * @returns {Options} What the party has, and whatever already has rules.
 */
function candidates(draft, section, kind) {
  const { names } = draft;
  const found = names.inParty(kind);
  const ruled = Object.keys(draft.document[section]?.[kind] ?? {});
  const shipped = kind === "class" ? Object.keys(draft.book.class_defaults[section] ?? {}) : [];
  for (const key of [...ruled, ...shipped]) {
    if (found.has(key)) continue;
    // A caster whose rules go by their name is listed once, under that name.
    const [caster, ...others] = kind === "caster" ? names.casters(key) : [];
    if (caster && !others.length && !ruled.includes(caster.actor)) found.delete(caster.actor);
    found.set(key, whom(draft, [section, kind, key]));
  }
  return byLabel(found);
}

/**
 * @param {Draft} draft
 * @param {Scope} scope
 * @returns {string}
 */
function whom(draft, [section, kind, key, , spell]) {
  const { names } = draft;
  if (!kind) return t("The whole table");
  if (spell) return `${whom(draft, [section, kind, key])}: ${names.label("spell", spell)}`;
  const [caster, ...others] = kind === "caster" ? names.casters(key) : [];
  if (!caster || caster.actor === key) return names.label(kind, key);
  const alone = !others.length && !draft.document[section]?.caster?.[caster.actor];
  return alone ? caster.sheet.name : t("Anyone named {name}", { name: caster.sheet.name });
}

/**
 * @param {Draft} draft
 * @param {Scope} scope
 * @param {(scope: Scope) => void} onPick
 */
export function scopePicker(draft, [section, kind = "", name = "", , spell = ""], onPick) {
  const { names } = draft;
  /** @type {Options} */
  const kinds = [
    ["", t("The whole table")],
    ["class", t("One class")],
    ["caster", t("One caster")],
    ["spell", t("One spell")],
  ];
  const pickKind = (/** @type {string} */ chosen) =>
    onPick(chosen ? [section, chosen, candidates(draft, section, chosen)[0]?.[0] ?? ""] : [section]);
  const controls = [labelled(t("Rules for"), select("scope", kinds, kind, pickKind))];
  if (!kind) return controls;
  const options = candidates(draft, section, kind);
  const pick = (/** @type {string} */ chosen) => onPick([section, kind, chosen]);
  if (kind === "caster") {
    if (name && !options.some(([key]) => key === name)) options.push([name, names.label(kind, name)]);
    const spells = names.spellsOf(name);
    const ruled = Object.keys(draft.document[section]?.caster?.[name]?.spell ?? {});
    for (const id of [...ruled, spell]) if (id && !spells.has(id)) spells.set(id, names.label("spell", id));
    /** @type {Options} */
    const choices = [["", t("All their spells")], ...byLabel(spells)];
    const pickSpell = (/** @type {string} */ id) => onPick([section, kind, name, ...(id ? ["spell", id] : [])]);
    return [
      ...controls,
      labelled(t("Caster"), select("scope-name", options, name, pick)),
      labelled(t("Spell"), select("scope-spell", choices, spell, pickSpell)),
    ];
  }

  // A class or spell that nobody has yet can be typed.
  const list = el("datalist", { id: uniqueId() }, optionNodes(byLabel(new Map([...names.known(kind), ...options]))));
  const onchange = () => {
    const id = names.id(kind, input.value);
    // Lets focus reach its next control before the page is redrawn.
    if (id !== name) setTimeout(() => pick(id));
    else input.value = id;
  };
  const input = el("input", { type: "text", name: "scope-name", value: name, list: list.id, onchange });
  return [...controls, labelled(kind === "class" ? t("Class") : t("Spell"), [input, list])];
}

/**
 * Says so if the scope's name matches nothing, and offers the one that was probably meant.
 * @param {Draft} draft
 * @param {Scope} scope
 * @param {(scope: Scope) => void} onPick
 */
export function unmatchedName(draft, scope, onPick) {
  const { warning, meant } = draft.names.unmatched(scope) ?? {};
  if (!warning) return null;
  const corrected = scope.with(-1, meant ?? "");
  const use = () => (draft.move(scope, corrected), onPick(corrected));
  return el("p", { class: "lw-warning" }, warning, " ", meant && button(t("Yes, use that"), "use-name", use));
}

/**
 * Shortcuts to the scopes of a section that differ from the defaults.
 * @param {Draft} draft
 * @param {Scope} current
 * @param {(scope: Scope) => void} onPick
 */
export function changedScopes(draft, current, onPick) {
  const changes = draft.changes(current[0]);
  if (!changes.some(({ scope }) => scope.length > 1)) return null;
  const shortcuts = changes.map(({ scope, count }) => {
    const attrs = { "data-value": scope.join("/"), "aria-pressed": scope.join("/") === current.join("/") };
    return button([whom(draft, scope), el("span", { class: "lw-badge" }, count)], "scope", () => onPick(scope), attrs);
  });
  return [el("small", null, t("Changed for")), shortcuts];
}
