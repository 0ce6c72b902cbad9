/** What this browser last chose at one table, such as its tab and roll mode, kept across a reload. */

export class Choices {
  #prefix;

  /** @param {string} table */
  constructor(table) {
    this.#prefix = `leywarden.console.${table}.`;
  }

  /** @param {string} name */
  get(name) {
    return localStorage.getItem(this.#prefix + name) ?? "";
  }

  /** @type {(name: string, value: string) => void} */
  set(name, value) {
    localStorage.setItem(this.#prefix + name, value);
  }
}
