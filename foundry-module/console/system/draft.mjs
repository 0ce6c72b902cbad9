/** The definition that is being edited, and what the server makes of it. */

/** @import { Fault, Word } from "../../types/protocol.js" */
/** @import { Connection } from "../../client/connection.mjs" */
/** @import { Table } from "../table.mjs" */

import { Emitter } from "../../client/emitter.mjs";
import { same } from "../rules/schema.mjs";
import { sendDraft } from "../rules/sending.mjs";

/** @typedef {Record<string, any>} Definition */

export const PAUSE_MS = 300; // in typing, after which the draft is checked
const RUN_MS = 1000;
const MOST_UNDONE = 100;

/** @param {Definition} definition @returns {string} */
export const idOf = (definition) => definition.adds_to ?? definition.id ?? "";

/** @extends {Emitter<{edit: void, checked: void}>} */
export class SystemDraft extends Emitter {
  /** Its id, as the server last read it. */
  system;
  /** @type {Word[]} */
  words = [];
  /** @type {Fault | undefined} */
  fault;
  /** Why the server could not be asked. @type {unknown} */
  trouble;
  /** @type {Definition[]} */
  #earlier = [];
  #typedAt = 0;
  /** @type {Definition | undefined} */
  #checked;
  #checking = Promise.resolve();
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #timer;
  /** @type {Table | undefined} */
  #table;

  /**
   * @param {Definition} definition
   * @param {Definition} [saved] The table's version, which this started from.
   */
  constructor(definition, saved) {
    super();
    this.definition = this.start = definition;
    this.saved = saved;
    this.system = idOf(definition);
  }

  /** Leaving it would lose work. */
  get isEdited() {
    return !same(this.definition, this.saved ?? this.start);
  }

  get canUndo() {
    return this.#earlier.length > 0;
  }

  /** For a new console, or after a new sign-in, when the server has no draft. @param {Table} table */
  attach(table) {
    this.#table = table;
    this.#checked = undefined;
    return this.check();
  }

  /** @param {Definition} definition */
  edit(definition) {
    // A run of typing is undone as one.
    const typed = isTyped(this.definition, definition);
    if (!typed || Date.now() - this.#typedAt > RUN_MS)
      this.#earlier = [...this.#earlier.slice(1 - MOST_UNDONE), this.definition];
    this.#typedAt = typed ? Date.now() : 0;
    this.#become(definition);
  }

  undo() {
    this.#typedAt = 0;
    this.#become(this.#earlier.pop() ?? this.definition);
  }

  /** @param {Definition} saved */
  adopt(saved) {
    // An earlier version may have had no id yet, and saving that again could make a second system.
    this.#earlier = [];
    this.saved = saved;
    this.#become(saved);
  }

  /** @param {Definition} definition */
  #become(definition) {
    this.definition = definition;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.check(), PAUSE_MS);
    this.emit("edit");
  }

  get isChecked() {
    return this.#checked === this.definition;
  }

  /** Resolves once the server has the draft as it is now, or could not be asked. */
  check() {
    clearTimeout(this.#timer);
    return (this.#checking = this.#checking.then(async () => {
      const { definition } = this;
      if (this.isChecked || !this.#table) return;
      try {
        const { system, words, fault } = await sendDraft(this.#table, { definition });
        Object.assign(this, { system: system ?? this.system, words: words ?? this.words, fault, trouble: undefined });
        this.#checked = definition;
      } catch (error) {
        this.trouble = error;
      }
      this.emit("checked");
    }));
  }

  detach() {
    this.#table = undefined;
    this.removeListeners();
  }
}

/** Whether two values differ only in one text. @type {(a: any, b: any) => boolean} */
function isTyped(a, b) {
  if (typeof a !== "object" || typeof b !== "object") return typeof a === "string" && typeof b === "string";
  const keys = Object.keys({ ...a, ...b }).filter((key) => a[key] !== b[key]);
  return keys.length === 1 && isTyped(a[keys[0]], b[keys[0]]);
}

/** @type {WeakMap<Connection, {draft?: SystemDraft}>} */
const desks = new WeakMap();

/** The open draft outlives the console's window, and the browser asks before a reload drops it. @param {Table} table */
export function deskOf({ connection }) {
  const desk = desks.get(connection) ?? {};
  if (!desks.has(connection))
    window.addEventListener("beforeunload", (event) => desk.draft?.isEdited && event.preventDefault());
  desks.set(connection, desk);
  return desk;
}
