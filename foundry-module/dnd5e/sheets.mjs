/** Where things go on dnd5e's and Tidy 5e's actor sheets, and on token bars. */

import { MODULE } from "../core/ids.mjs";

export const POOL_ATTRIBUTE = `${MODULE}.pool`;

const TIDY_SPELLBOOK = ['[data-tab-contents-for="spellbook"]', ".tidy-tab.spellbook"];

/**
 * The selectors that we use on Tidy's classic and default sheets, and on dnd5e's own. The first `root` that matches
 * tells them apart. `slots` are what `ui/foundry.css` hides for a caster whose system has none.
 * @type {Array<{root: string, spellbook: string[], places?: string[], slots: string[]}>}
 */
export const LAYOUTS = [
  { root: ".tidy5e-sheet.classic", spellbook: TIDY_SPELLBOOK, slots: [".spell-pips", ".spell-slots-detail"] },
  {
    root: ".tidy5e-sheet",
    spellbook: TIDY_SPELLBOOK,
    places: [".sheet-body"],
    slots: [".spell-pips", ".spell-slot-tracker", '[data-favorite-type="slot"]', '.inline-uses[class*="spell-slots"]'],
  },
  {
    root: ".dnd5e2",
    spellbook: ['[data-application-part="spells"]', '.tab[data-tab="spells"]'],
    places: [".sheet-body"],
    slots: ['.pips[data-prop^="system.spells."]', ".favorites li.slots"],
  },
];

/** Each user of Tidy picks one of these ways to see slots, which is then part of a sheet's context. */
export const SLOT_MODES = [{ spellSlotTrackerMode: "pips" }, { spellSlotTrackerMode: "value-max" }];

const PLACES = [...new Set(LAYOUTS.flatMap(({ spellbook }) => spellbook)), ".sheet-body", ".window-content"];

/** @param {(actor: Actor, element: HTMLElement) => void} listener Tidy's sheets fire this hook too. */
export function onSheetRendered(listener) {
  Hooks.on("renderActorSheetV2", (sheet, element) => listener(sheet.document, element));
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
