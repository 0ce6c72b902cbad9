/** The facts of a spell. */

/** @import { Spell } from "../types/protocol.js" */

import { DIE } from "../core/dice.mjs";
import { MODULE, parseFlag } from "../core/ids.mjs";
import { identifierOf, inFeet, need, short, sourceOf, whole } from "./fields.mjs";

const COMPONENTS = { vocal: "V", somatic: "S", material: "M" };

/**
 * A copy that dnd5e keeps for a wand, scroll or feature.
 * @param {Item} item
 */
export function isSupplied(item) {
  return Boolean(item.flags?.dnd5e?.cachedFor);
}

/**
 * A scroll of a spell from outside a compendium holds the spell's activities itself.
 * @param {Item} item
 */
export function isCopiedScroll(item) {
  return item.type === "consumable" && Boolean(item.flags?.dnd5e?.spellLevel);
}

/**
 * @param {Item} item
 * @returns {Activity[]}
 */
export function castingActivities(item) {
  const activities = item.system.activities?.contents ?? [];
  return activities.filter((/** @type {Activity} */ each) => each.type !== "forward" && each.consumption?.spellSlot);
}

/**
 * The facts of the whole spell, whichever activity is used. For an SRD spell, the server's catalogue says what it does.
 * @param {Item} item A spell, or a scroll with its activities.
 * @returns {Spell}
 */
export function readSpell(item) {
  const has = (/** @type {string} */ property) => need(item, "system.properties", "object").has(property);
  // A Forward activity only points at another one, and has no target or range of its own.
  const own = item.system.activities.contents.filter((/** @type {Activity} */ each) => each.type !== "forward");
  const activities = [...new Set([...castingActivities(item), ...own])];
  // A scroll has no time, range or duration of its own: dnd5e copies the spell's onto each activity.
  const detail = (/** @type {string} */ path) =>
    item.type === "spell" ? need(item, `system.${path}`) : need(activities[0], path);
  const rules = item.system.source?.rules;
  return {
    ...identityOf(item),
    edition: rules === "2014" || rules === "2024" ? rules : null,
    components: Object.entries(COMPONENTS)
      .map(([property, letter]) => (has(property) ? letter : ""))
      .join(""),
    ritual: has("ritual"),
    concentration: has("concentration") || Boolean(detail("duration").concentration),
    activation: short(detail("activation.type")),
    duration: whole(detail("duration").value),
    duration_units: short(detail("duration.units") || "inst"),
    range: inFeet(Number(detail("range").value) || 0, detail("range").units),
    ...workingsOf(item, activities),
  };
}

/**
 * @param {Item} item
 * @param {Activity[]} activities Those that cast it come first, so that their save and damage are the spell's.
 * @returns {Partial<Spell>}
 */
export function workingsOf(item, activities) {
  const targets = activities.map((each) => need(each, "target", "object"));
  const damage = activities.flatMap((each) => each.damage?.parts ?? []);
  const parts = [...damage, ...activities.flatMap((each) => (each.type === "heal" ? [each.healing] : []))];
  const types = parts.flatMap((part) => [...part.types]);
  const hurts = (/** @type {string} */ type) => !(type in CONFIG.DND5E.healingTypes);
  return {
    area: targets.some(({ template }) => template.type),
    several_targets: targets.some(({ affects }) => Number(affects.count) > 1),
    attack: activities.some((each) => each.type === "attack"),
    save: short(activities.flatMap((each) => [...(each.save?.ability ?? [])])[0]),
    damaging: damage.some((part) => [...part.types].every(hurts)),
    damage_type: short(types.find(hurts)),
    damage_die: smallestDie(damage),
    healing: types.includes("healing"),
    scalable:
      baseLevel(item) > 0 &&
      (/higher[- ]level/i.test(item.system.description?.value ?? "") || parts.some((part) => part.scaling?.mode)),
    summons: summons(item),
  };
}

/** @param {any[]} parts Of damage. */
function smallestDie(parts) {
  const formulas = parts.map(({ custom, number, denomination, bonus }) =>
    custom?.enabled ? custom.formula : `${number && denomination ? `d${denomination}` : ""} ${bonus}`,
  );
  const sizes = [...formulas.join(" ").matchAll(DIE)].map(([, size]) => Number(size));
  return sizes.length ? whole(Math.min(...sizes), 0, 100) : 0;
}

/**
 * The facts that a spell loses when dnd5e copies it onto a scroll.
 * @param {Item} item
 * @returns {Pick<Spell, "id" | "name" | "level" | "school" | "material" | "material_gp" | "lists" | "source">}
 */
export function identityOf(item) {
  const level = whole(baseLevel(item), 0, 9);
  if (item.type !== "spell") {
    const name = short(item.name.replace(/^[^:]*:\s*/, ""));
    return { id: dnd5e.utils.formatIdentifier(name), name, ...parseFlag(item.flags[MODULE]?.spell), level };
  }
  return {
    id: identifierOf(item),
    name: short(item.name),
    level,
    school: short(need(item, "system.school")),
    material: short(need(item, "system.materials.value"), 2000),
    material_gp: whole(need(item, "system.materials.cost")),
    lists: listsOf(item),
    source: sourceOf(item),
  };
}

/**
 * @param {Item} item
 * @returns {number}
 */
export function baseLevel(item) {
  return need(item, item.type === "spell" ? "system.level" : "flags.dnd5e.spellLevel.base", "number");
}

/** @param {Item} item */
export function summons(item) {
  const activities = item.system.activities?.contents ?? [];
  return activities.some((/** @type {Activity} */ each) => each.type === "summon" || each.type === "transform");
}

/**
 * @param {Item} item
 * @returns {string[]}
 */
export function listsOf(item) {
  const lists = [...(dnd5e.registry?.spellLists?.forSpell(sourceOf(item) || item.uuid) ?? [])];
  return lists.filter(({ metadata }) => metadata.type === "class").map(({ metadata }) => short(metadata.identifier));
}

export function rememberSpellsOnScrolls() {
  Hooks.on("dnd5e.createScrollFromSpell", (spell, scroll) => {
    if (!spell.documentName || !scroll.flags?.dnd5e?.spellLevel) return;
    foundry.utils.setProperty(scroll, `flags.${MODULE}.spell`, JSON.stringify(identityOf(spell)));
  });
}
