/** A sheet's long parts seldom change, so each crosses a connection once, with a name that stands for it from then on. */

/** @import { Caster, Sheet } from "../types/protocol.js" */

const SECTIONS = /** @type {const} */ (["spells", "gear", "rolls", "granted", "classes"]);
/** In characters. It is well under what the server keeps, so that a name it has forgotten is a rare thing. */
const MOST_KEPT = 250_000;

/** The sections that the server has had on one connection. */
export class SentSections {
  /** @type {Map<string, string>} */
  #names = new Map();
  #kept = 0;
  #count = 0;

  /**
   * @param {Sheet} sheet
   * @returns {Sheet} A copy that names its sections, and leaves out those that were sent before.
   */
  shorten(sheet) {
    if (this.#kept > MOST_KEPT) this.forget();
    const short = { ...sheet, sections: /** @type {Record<string, string>} */ ({}) };
    for (const field of SECTIONS) {
      if (!Object.keys(sheet[field] ?? {}).length) continue;
      const text = field + JSON.stringify(sheet[field]);
      let name = this.#names.get(text);
      if (name) delete short[field];
      else {
        this.#names.set(text, (name = (this.#count++).toString(36)));
        this.#kept += text.length;
      }
      short.sections[field] = name;
    }
    return short;
  }

  /** No name is used twice, so one whose message went astray can never stand for the wrong section. */
  forget() {
    this.#names.clear();
    this.#kept = 0;
  }
}

/**
 * In a long list, a sheet names the earlier caster whose section it shares.
 * @param {Caster[]} casters
 */
export function fillSheets(casters) {
  const sheets = new Map(casters.map(({ actor, sheet }) => [actor, /** @type {Record<string, any>} */ (sheet)]));
  for (const sheet of sheets.values()) {
    for (const [field, actor] of Object.entries(sheet.sections ?? {})) sheet[field] = sheets.get(actor)?.[field];
    delete sheet.sections;
  }
}
