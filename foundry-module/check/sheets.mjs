/** Opens the scratch actor unseen on each kind of sheet that the table's characters use, and looks for our selectors. */

import { LAYOUTS, SLOT_MODES } from "../dnd5e/sheets.mjs";
import { panelOf } from "../world/state.mjs";

const PANEL = ".lw-on-sheet .lw-gauge";

/**
 * @param {Actor} scratch
 * @returns {Promise<string[]>} For each kind of sheet on which some are not found, its name and those selectors.
 */
export async function missingOnSheets(scratch) {
  const casters = game.actors.filter((/** @type {Actor} */ actor) => actor.type === "character" && panelOf(actor));
  const findings = [];
  for (const Sheet of new Set([scratch, ...casters].map(({ sheet }) => sheet.constructor))) {
    const missing = await missingOn(Sheet, scratch);
    if (missing.length) findings.push(`${Sheet.name}: ${missing.join(", ")}`);
  }
  return findings;
}

/** @type {(Sheet: any, scratch: Actor) => Promise<string[]>} */
async function missingOn(Sheet, scratch) {
  // No hook of ours fires for an older kind of sheet.
  if (!(Sheet.prototype instanceof foundry.applications.sheets.ActorSheetV2)) return [PANEL];
  /** @type {string[] | undefined} */
  let missing;
  for (const mode of SLOT_MODES) {
    const sheet = new Sheet({ document: scratch });
    const prepare = sheet._prepareContext.bind(sheet);
    sheet._prepareContext = async (/** @type {object} */ options) => Object.assign(await prepare(options), mode);
    try {
      const { element } = await sheet.render({ force: true });
      missing = (missing ?? selectorsFor(element)).filter((selector) => !element.querySelector(selector));
    } finally {
      await sheet.close({ animate: false });
    }
    if (!missing.length) break;
  }
  return missing ?? [];
}

/** @type {(sheet: HTMLElement) => string[]} Another module's sheet only has to show the panel. */
function selectorsFor(sheet) {
  const { spellbook = [], places = [], slots = [] } = LAYOUTS.find(({ root }) => sheet.matches(root)) ?? {};
  return [
    ...[PANEL, ".window-content", ...places],
    ...spellbook.map((selector) => `${selector} > ${PANEL}`),
    ...slots.map((selector) => `.lw-no-slots ${selector}`),
  ];
}
