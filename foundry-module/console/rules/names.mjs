/** The classes, casters and spells that house rules can be for, and the names in them that match none. */

/** @import { RuleBook } from "../../types/protocol.js" */
/** @import { Table } from "../table.mjs" */

import { t } from "../../views/text.mjs";
import { titleCase } from "../parts.mjs";

/** It remembers what it has listed, so make a new one when the party changes. */
export class Names {
  /** @type {Map<string, Map<string, string>>} */
  #known = new Map();
  #table;
  #book;

  /**
   * @param {Table} table
   * @param {RuleBook} book
   */
  constructor(table, book) {
    this.#table = table;
    this.#book = book;
  }

  /**
   * The key under which the server keeps the rules for a class or spell of this name.
   * @param {string} kind
   * @param {string} typed
   */
  id(kind, typed) {
    const id = slug(typed);
    if (kind !== "spell") return id;
    const named = [...this.known(kind)].find(([key, name]) => key === id || slug(name) === id);
    return this.#usual(named?.[0] ?? id);
  }

  /**
   * What the party has, by key.
   * @param {string} kind
   * @returns {Map<string, string>}
   */
  inParty(kind) {
    const party = [...this.#table.casters.values()];
    if (kind === "caster") return new Map(party.map(({ actor, sheet }) => [actor, sheet.name]));
    if (kind === "spell") return new Map(party.flatMap(({ actor }) => [...this.spellsOf(actor)]));
    return new Map(party.flatMap(({ sheet }) => sheet.classes ?? []).map(({ id }) => [id, titleCase(id)]));
  }

  /** What the party or the SRD has. @param {string} kind */
  known(kind) {
    const listed = this.#known.get(kind);
    if (listed) return listed;
    const { spells, classes } = this.#book;
    /** @type {Array<[string, string]>} */
    const srd =
      kind === "spell" ? Object.entries(spells) : kind === "class" ? classes.map((id) => [id, titleCase(id)]) : [];
    const known = new Map([...srd, ...this.inParty(kind)]);
    this.#known.set(kind, known);
    return known;
  }

  /** The casters that a key stands for: it is an actor's uuid, or a name. @param {string} key */
  casters(key) {
    const wanted = key.toLowerCase();
    const all = [...this.#table.casters.values()];
    return all.filter(({ actor, sheet }) => [actor, sheet.name].some((each) => each.toLowerCase() === wanted));
  }

  /** @param {string} key @returns {Map<string, string>} */
  spellsOf(key) {
    const { spells = [] } = (this.#table.casters.get(key) ?? this.casters(key)[0])?.sheet ?? {};
    return new Map(spells.map(([id, name]) => [this.#usual(id), name]));
  }

  /** The casting class with the most levels. @param {string} key */
  mainClass(key) {
    const classes = this.casters(key)[0]?.sheet.classes ?? [];
    return classes.filter(({ progression = "none" }) => progression !== "none").sort((a, b) => b.level - a.level)[0]
      ?.id;
  }

  /**
   * @param {string} kind
   * @param {string} key
   */
  label(kind, key) {
    return this.known(kind).get(key) ?? (kind === "caster" ? key : titleCase(key));
  }

  /**
   * If the scope's last name matches nothing: a sentence that says so, and the key that was probably meant.
   * @param {string[]} scope
   * @returns {{warning: string, meant?: string} | undefined}
   */
  unmatched(scope) {
    const [kind, key] = scope.slice(-2);
    const known = this.known(kind);
    if (scope.length < 3 || !key || known.has(key) || (kind === "caster" && this.casters(key).length)) return;
    const warnings = {
      class: t('Neither the party nor the SRD has a class "{key}", so these rules apply to nobody yet.', { key }),
      caster: t('No caster is named "{key}", so these rules apply to nobody yet.', { key }),
      spell: t('Neither the party nor the SRD has a spell "{key}", so these rules apply to nothing yet.', { key }),
    };
    const warning = warnings[/** @type {keyof typeof warnings} */ (kind)];
    const ranked = [...known].map(([id, name]) => ({ id, name, score: likeness(key, name) }));
    const best = ranked.sort((a, b) => b.score - a.score)[0];
    if (!(best?.score >= 0.6)) return { warning };
    return { warning: `${warning} ${t("Did you mean {name}?", { name: best.name })}`, meant: best.id };
  }

  /** @param {string} id */
  #usual(id) {
    return Object.hasOwn(this.#book.renamed, id) ? this.#book.renamed[id] : id;
  }
}

/** As the server compares names. @param {string} text */
function slug(text) {
  const words = text.toLowerCase().replace(/['’]/g, "");
  return (words.match(/[\p{L}\p{N}]+/gu) ?? []).join("-");
}

/**
 * The share of their pairs of letters that two names have in common.
 * @param {string} a
 * @param {string} b
 */
function likeness(a, b) {
  const [first, second] = [a, b].map((name) => {
    const letters = ` ${slug(name).replaceAll("-", "")} `;
    return new Set([...letters].slice(1).map((letter, index) => letters[index] + letter));
  });
  return (2 * [...first].filter((pair) => second.has(pair)).length) / (first.size + second.size);
}
