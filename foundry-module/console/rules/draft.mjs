/** The saved house rules and a GM's unsaved edits, kept apart so that the edits survive another GM's save. */

/** @import { RuleBook } from "../../types/protocol.js" */
/** @import { Schema } from "./schema.mjs" */

import { resolve, same } from "./schema.mjs";

export const EVERY_SYSTEM = "all";
const SCOPES = ["class", "caster", "spell"];

/**
 * A section, or a section with a kind of scope and its name, such as `["all", "class", "wizard"]`. A caster may be
 * followed by one of their spells, as in `["all", "caster", uuid, "spell", "shield"]`.
 * @typedef {string[]} Scope
 */

export class Draft {
  /** An undefined value removes the setting. @type {Map<string, {path: string[], value: unknown}>} */
  #edits = new Map();
  #classOf;

  /**
   * @param {RuleBook} book
   * @param {(actor: string) => string} classOf
   */
  constructor(book, classOf) {
    this.book = book;
    this.#classOf = classOf;
  }

  get unsaved() {
    return this.#edits.size;
  }

  get document() {
    const document = structuredClone(this.book.document);
    for (const { path, value } of this.#edits.values()) write(document, path, value);
    return document;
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
    const casterClass = kind === "class" ? name : kind === "caster" ? this.#classOf(name) : "";
    const narrowing = [[], ...(kind === "caster" ? [["class", casterClass]] : []), ...(kind ? [[kind, name]] : [])];
    if (spell) narrowing.push(["spell", spell], scope.slice(1));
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
   * @param {Scope} scope
   * @param {string} key
   * @param {unknown} value Undefined resets it.
   */
  set(scope, key, value) {
    const path = [...scope, key];
    // A value that equals the default is dropped, but only for the whole table: a narrower scope may want to pin it.
    if (scope.length === 1 && same(value, this.inherited(scope, key))) value = undefined;
    if (same(value, read(this.book.document, path))) this.#edits.delete(JSON.stringify(path));
    else this.#edits.set(JSON.stringify(path), { path, value });
  }

  discard() {
    this.#edits.clear();
  }

  /**
   * The scopes of a section that hold settings, and how many.
   * @param {string} section
   * @returns {Array<{scope: Scope, count: number}>}
   */
  changes(section) {
    /** @type {(layer: any, scope: Scope) => Array<{scope: Scope, count: number}>} */
    const within = (layer, scope) => [
      { scope, count: Object.keys(layer).filter((key) => !SCOPES.includes(key)).length },
      ...SCOPES.flatMap((kind) =>
        Object.entries(layer[kind] ?? {}).flatMap(([name, inner]) => within(inner, [...scope, kind, name])),
      ),
    ];
    return within(this.document[section] ?? {}, [section]).filter((change) => change.count);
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
 * Set or remove a value, and drop any table that this leaves empty.
 * @param {Record<string, any>} tree
 * @param {string[]} path
 * @param {unknown} value
 */
function write(tree, [key, ...rest], value) {
  if (rest.length) {
    const branch = read(tree, [key]) ?? {};
    write(branch, rest, value);
    value = Object.keys(branch).length ? branch : undefined;
  }
  if (value === undefined) delete tree[key];
  else Object.defineProperty(tree, key, { value, enumerable: true, writable: true, configurable: true });
}
