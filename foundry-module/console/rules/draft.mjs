/** The saved house rules and a GM's unsaved edits, kept apart so that the edits survive another GM's save. */

/** @import { RuleBook } from "../../types/protocol.js" */
/** @import { Table } from "../table.mjs" */
/** @import { Schema } from "./schema.mjs" */

import { Names } from "./names.mjs";
import { resolve, same } from "./schema.mjs";

export const EVERY_SYSTEM = "all";
const SCOPES = ["class", "caster", "spell"];

/**
 * A section, or a section with a kind of scope and its name, such as `["all", "class", "wizard"]`. A caster may be
 * followed by one of their spells, as in `["all", "caster", uuid, "spell", "shield"]`.
 * @typedef {string[]} Scope
 */

/** @typedef {Map<string, {path: string[], value: unknown}>} Edits An undefined value removes the setting. */

export class Draft {
  #edits;
  #table;
  /** @type {Names | undefined} */
  #names;

  /**
   * @param {RuleBook} book
   * @param {Table} table
   * @param {Edits} edits
   */
  constructor(book, table, edits) {
    this.book = book;
    this.#table = table;
    this.#edits = edits;
    table.on("casters", () => (this.#names = undefined));
  }

  get names() {
    return (this.#names ??= new Names(this.#table, this.book));
  }

  /** Each edit's scope, followed by its setting. */
  get edited() {
    return [...this.#edits.values()].map(({ path }) => path);
  }

  get unsaved() {
    return this.#edits.size;
  }

  get document() {
    return [...this.#edits.values()].reduce((tree, { path, value }) => written(tree, path, value), this.book.document);
  }

  /**
   * @param {string} section
   * @returns {{properties: Record<string, Schema>, defs: Schema}}
   */
  schema(section) {
    const whole = this.book.schemas[section];
    const defs = whole.$defs ?? {};
    return { properties: resolve(whole, defs).properties ?? {}, defs };
  }

  /**
   * What is set at exactly this scope.
   * @param {Scope} scope
   * @param {string} key
   */
  own(scope, key) {
    const path = [...scope, key];
    const edit = this.#edits.get(JSON.stringify(path));
    return edit ? edit.value : read(this.book.document, path);
  }

  /**
   * What applies here when nothing is set at this scope.
   * @param {Scope} scope
   * @param {string} key
   */
  inherited(scope, key) {
    const [section, kind, name, , spell] = scope;
    const casterClass = kind === "class" ? name : kind === "caster" ? (this.names.mainClass(name) ?? "") : "";
    // Rules for an actor build on those for their name.
    const callers = kind === "caster" ? [...this.namesakes(section, name), name].map((each) => [kind, each]) : [];
    const narrowing = kind === "caster" ? [[], ["class", casterClass], ...callers] : kind ? [[], [kind, name]] : [[]];
    if (spell) narrowing.push(["spell", spell], ...callers.map((caster) => [...caster, "spell", spell]));
    // As on the server: narrower wins, and a system's own section wins over the one for every system.
    const sections = [...new Set([EVERY_SYSTEM, section])];
    const wider = narrowing.flatMap((layer) => sections.map((each) => [each, ...layer])).slice(0, -1);
    const shipped = read(this.book.class_defaults, [section, casterClass, key]);
    return wider.reduce(
      (value, layer) => this.own(layer, key) ?? value,
      shipped ?? this.schema(section).properties[key].default,
    );
  }

  /**
   * The keys under which this actor has rules by their name.
   * @param {string} section
   * @param {string} actor
   */
  namesakes(section, actor) {
    const name = this.#table.casters.get(actor)?.sheet.name.toLowerCase();
    const keys = [EVERY_SYSTEM, section].flatMap((each) => Object.keys(this.book.document[each]?.caster ?? {}));
    return [...new Set(keys)].filter((key) => key !== actor && key.toLowerCase() === name);
  }

  /**
   * The systems and classes with a default of their own, which a value for the whole table would replace.
   * @param {Scope} scope
   * @param {string} key
   * @returns {Array<{id: string, value: unknown}>}
   */
  otherDefaults([section, kind], key) {
    if (kind || (section !== EVERY_SYSTEM && this.own([EVERY_SYSTEM], key) !== undefined)) return [];
    const usual = this.schema(section).properties[key].default;
    return (section === EVERY_SYSTEM ? Object.keys(this.book.schemas) : [section])
      .flatMap((system) => [
        { id: system, value: this.schema(system).properties[key]?.default },
        ...Object.entries(this.book.class_defaults[system] ?? {}).map(([id, own]) => ({ id, value: own[key] })),
      ])
      .filter(({ value }) => value !== undefined && !same(value, usual));
  }

  /**
   * @param {Scope} scope
   * @param {string} key
   * @param {unknown} value Undefined resets it.
   */
  set(scope, key, value) {
    const path = [...scope, key];
    // A value that equals everyone's default is dropped, but only for the whole table: a narrower scope may pin it.
    if (scope.length === 1 && !this.otherDefaults(scope, key).length && same(value, this.inherited(scope, key)))
      value = undefined;
    if (same(value, read(this.book.document, path))) this.#edits.delete(JSON.stringify(path));
    else this.#edits.set(JSON.stringify(path), { path, value });
  }

  /**
   * Give one scope's rules to another.
   * @param {Scope} from
   * @param {Scope} to
   */
  move(from, to) {
    for (const { scope } of this.changes(from[0])) {
      if (from.some((part, index) => part !== scope[index])) continue;
      for (const key of Object.keys(this.schema(from[0]).properties)) {
        const value = this.own(scope, key);
        if (value === undefined) continue;
        this.set([...to, ...scope.slice(from.length)], key, value);
        this.set(scope, key, undefined);
      }
    }
  }

  discard() {
    this.#edits.clear();
  }

  /**
   * The scopes of a section that hold settings, and how many.
   * @param {string} section
   * @param {Record<string, any>} [document]
   * @returns {Array<{scope: Scope, count: number}>}
   */
  changes(section, document = this.document) {
    /** @type {(layer: any, scope: Scope) => Array<{scope: Scope, count: number}>} */
    const within = (layer, scope) => [
      { scope, count: Object.keys(layer).filter((key) => !SCOPES.includes(key)).length },
      ...SCOPES.flatMap((kind) =>
        Object.entries(layer[kind] ?? {}).flatMap(([name, inner]) => within(inner, [...scope, kind, name])),
      ),
    ];
    return within(document[section] ?? {}, [section]).filter((change) => change.count);
  }
}

/**
 * @param {any} tree
 * @param {string[]} path
 */
function read(tree, path) {
  return path.reduce((node, key) => (node && Object.hasOwn(node, key) ? node[key] : undefined), tree);
}

/**
 * A copy with a value set or removed, and without any section that this leaves empty. Only the path is copied, as the
 * rest may hold thousands of rows.
 * @param {Record<string, any>} tree
 * @param {string[]} path
 * @param {unknown} value
 * @returns {Record<string, any>}
 */
function written(tree, [key, ...rest], value) {
  if (rest.length) {
    const branch = written(read(tree, [key]) ?? {}, rest, value);
    value = Object.keys(branch).length ? branch : undefined;
  }
  const copy = { ...tree, [key]: value };
  if (value === undefined) delete copy[key];
  return copy;
}
