/** Whom the table's magic governs. The ledger need not have heard of them yet. */

import { hasOnlyPactSlots, hasSlots, isCreature, originalOf } from "../dnd5e/bodies.mjs";
import { isCaster } from "../dnd5e/casters.mjs";
import { tableId } from "./pairing.mjs";
import { terms } from "./records.mjs";
import { baseOf, casterId, panelOf, stateOf } from "./state.mjs";

const SPEND_SLOTS = ["spell", "feature"];

/** Whether this world is paired and has a magic system. */
export function isSetUp() {
  return Boolean(tableId()) && terms.value?.newcomer !== null;
}

/**
 * Whether its uses of magic go to the server. That is so for every creature, unless a GM gave it no system.
 * @param {Actor} actor
 */
export function isGoverned(actor) {
  if (panelOf(actor)) return true;
  if (!isSetUp() || !isCreature(actor)) return false;
  // A world that was last played with version 0.1.0 has no terms until a GM has reached the server.
  if (!terms.value) return !stateOf(actor);
  return !isExempt(actor) && !terms.value.exempt.includes(baseOf(actor)?.uuid);
}

/**
 * Whether a GM chose plain dnd5e for this very actor.
 * @param {Actor} actor
 */
export function isExempt(actor) {
  return Boolean(terms.value?.exempt.includes(casterId(actor)));
}

/**
 * Its own panel. For a caster that has yet to get one, it is one like it, which is good only for its switches.
 * @param {Actor} actor
 * @returns {Omit<import("../types/protocol.js").Panel, "gauges"> | null}
 */
export function treatmentOf(actor) {
  const own = panelOf(actor);
  if (own || !isGoverned(actor) || !isCaster(originalOf(actor))) return own;
  const like = likelyPanel(actor);
  // Only slots can stand in for hit points, so damage to a caster with none need not wait for the server.
  return like?.intercept === "replace" && !hasSlots(originalOf(actor)) ? { ...like, intercept: "adjust" } : like;
}

/**
 * @param {Actor} actor
 * @returns {string[]} The sources of magic that house rules leave to dnd5e.
 */
export function unruledFor(actor) {
  return (panelOf(actor) ?? likelyPanel(actor))?.unruled ?? [];
}

/**
 * Whether neither its system nor dnd5e ever spends its slots.
 * @param {Actor} actor
 */
export function ignoresSlots(actor) {
  const treatment = treatmentOf(actor);
  if (!treatment || treatment.slots || treatment.unruled?.some((each) => SPEND_SLOTS.includes(each))) return false;
  return !(treatment.pact_slots && hasOnlyPactSlots(actor));
}

/** @param {Actor} actor */
function likelyPanel(actor) {
  const newcomer = terms.value?.newcomer;
  // Its `nameless` is that of a typical monster.
  return (
    panelOf(baseOf(actor)) ?? (newcomer ? { ...newcomer, nameless: newcomer.nameless && actor.type === "npc" } : null)
  );
}
