/** Where things go on dnd5e's and Tidy 5e's actor sheets, and on token bars. */

import { MODULE } from "../core/ids.mjs";

export const POOL_ATTRIBUTE = `${MODULE}.pool`;

/** On dnd5e's sheets, then on Tidy's. */
export const SPELLBOOKS = [
  '[data-application-part="spells"]',
  '.tab[data-tab="spells"]',
  '[data-tab-contents-for="spellbook"]',
  ".tidy-tab.spellbook",
];
const PLACES = [...SPELLBOOKS, ".sheet-body", ".window-content"];

/** What `ui/foundry.css` hides on dnd5e's own sheet, for a caster whose system has no slots. */
export const SLOT_DISPLAYS = ['.pips[data-prop^="system.spells."]'];

/** @param {(actor: Actor, element: HTMLElement) => void} listener */
export function onSheetRendered(listener) {
  for (const hook of ["renderActorSheetV2", "tidy5e-sheet.renderActorSheet"]) {
    Hooks.on(hook, (sheet, element) => listener(sheet.actor ?? sheet.document, element));
  }
}

/**
 * @param {HTMLElement} sheet
 * @param {HTMLElement} node
 */
export function placeOnSheet(sheet, node) {
  // Tidy removes nodes with this mark before each render.
  node.dataset.tidyRenderScheme = "handlebars";
  (PLACES.map((selector) => sheet.querySelector(selector)).find(Boolean) ?? sheet).prepend(node);
}

/**
 * Token bars read only from `actor.system`. A getter there stores nothing, so turning the module off leaves nothing.
 * @param {(actor: Actor) => {value: number, max: number} | undefined} poolOf
 */
export function offerPoolBar(poolOf) {
  for (const type of ["character", "npc"]) {
    Object.defineProperty(CONFIG.Actor.dataModels[type].prototype, MODULE, {
      configurable: true,
      get() {
        return { pool: poolOf(this.parent) };
      },
    });
    // dnd5e makes its list during setup.
    Hooks.once("setup", () => CONFIG.Actor.trackableAttributes?.[type]?.bar.push(POOL_ATTRIBUTE));
  }
}
