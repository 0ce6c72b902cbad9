// dnd5e's own actor sheets, opened at the spells tab. The tabs that hold nothing to use are not drawn.
import { createSheet as createOutline, tidySheetOf } from "../screens/sheets.mjs";

const UNDRAWN_PARTS = ["details", "abilityScores", "effects", "biography", "bastion", "specialTraits"];

const { CharacterActorSheet, NPCActorSheet } = dnd5e.applications.actor;
const SHEETS = { character: CharacterActorSheet, npc: NPCActorSheet };

for (const { PARTS } of Object.values(SHEETS)) for (const name of UNDRAWN_PARTS) delete PARTS[name];

export function createSheet(actor) {
  if (tidySheetOf(actor) || !SHEETS[actor.type]) return createOutline(actor);
  const sheet = new SHEETS[actor.type]({ document: actor });
  sheet.tabGroups.primary = "spells";
  return sheet;
}
