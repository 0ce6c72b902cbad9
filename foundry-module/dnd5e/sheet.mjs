/** The summary of an actor that goes with every command. */

/** @import { ClassLevel, Gear, Sheet, Slot } from "../types/protocol.js" */

import { bodyOf, hasShapeHitPoints, originalOf, slotKeeper } from "./bodies.mjs";
import { ABILITIES, concentrationBonus, edition, extraPoints, rollBonuses } from "./bonuses.mjs";
import { concentrationOf } from "./concentration.mjs";
import { readDefences } from "./defences.mjs";
import { identifierOf, need, short, whole } from "./fields.mjs";
import { storedName } from "./gear.mjs";
import { readHitDice } from "./hit-dice.mjs";
import { knownSpell } from "./known-spells.mjs";
import { grantedSpells, magicUsesOf } from "./sources.mjs";
import { isSupplied } from "./spell.mjs";
import { readUses } from "./uses.mjs";

/**
 * @param {Actor} actor In any shape.
 * @returns {Sheet} Without `applied`.
 */
export function readSheet(actor) {
  const [self, body] = [originalOf(actor), bodyOf(actor)];
  const classes = readClasses(self);
  const { attributes } = self.system;
  const casting = [need(self, "system.attributes.spellcasting"), ...classes.map((taken) => taken.ability)];
  const npc = self.type === "npc";
  const slotless = npc && !castsFromSlots(self);
  const level = npc && !slotless ? self.system.details.level || need(self, "system.attributes.spell.level") : 0;
  const score = (/** @type {string} */ key) => whole(need(self, `system.abilities.${key}.value`, "number"), 0, 100);
  const { death } = body.system.attributes;
  const dead = death?.failure >= (death?.threshold?.failure ?? 3) ? ["dead"] : [];
  return {
    name: short(self.token?.name ?? self.name),
    edition: edition(),
    level: whole(npc ? level : need(self, "system.details.level", "number"), 0, 100),
    proficiency: whole(need(self, "system.attributes.prof"), 0, 100),
    abilities: Object.fromEntries(ABILITIES.map((key) => [key, score(key)])),
    ability: casting.find((key) => ABILITIES.includes(key)) ?? "int",
    ...readHitPoints(body),
    max_hp_change: whole(need(body, "_source.system.attributes.hp.tempmax"), -1_000_000),
    slots: slotless ? [] : readSlots(slotKeeper(actor)),
    classes,
    npc,
    exhaustion: whole(need(body, "system.attributes.exhaustion"), 0, 100),
    spell_dc: whole(need(self, "system.attributes.spell.dc") ?? attributes.prof + 8, 0, 100),
    rolls: { ...rollBonuses(self), ...concentrationBonus(self, body) },
    conditions: [...new Set([...body.statuses, ...dead])].map((status) => short(status)).sort(),
    untrained_armor: short(body.items.find(isUntrainedArmor)?.name),
    extra_points: extraPoints(self),
    spells: ownSpells(self).slice(0, 1000).map(knownSpell),
    gear: self.items.contents.flatMap(gear).slice(0, 500),
    uses: readUses(actor, [...new Set([self, body])].flatMap(magicUsesOf)),
    defences: readDefences(body),
    concentration: concentrationOf(body)
      .slice(0, 20)
      .map(({ spell }) => spell),
    death_failures: whole(death?.failure, 0, 100),
    granted: grantedSpells(self).slice(0, 200),
    shape_hp: hasShapeHitPoints(body),
    hidden: isHidden(body),
    ...readHitDice(self),
  };
}

/**
 * A linked actor is hidden when all its tokens are: on the active scene, or else on the one being viewed.
 * @param {Actor} body
 */
function isHidden(body) {
  if (body.token) return Boolean(body.token.hidden);
  const standsForIt = (/** @type {Token} */ token) => token.actorLink && token.actorId === body.id;
  const [active, viewed] = [game.scenes.active, game.scenes.viewed].map(
    (scene) => scene?.tokens.filter(standsForIt) ?? [],
  );
  const tokens = active.length ? active : viewed;
  return tokens.length > 0 && tokens.every((/** @type {Token} */ token) => token.hidden);
}

/**
 * dnd5e gives slots by challenge rating to any monster with a casting ability, even one that could never use them.
 * @param {Actor} monster
 */
export function castsFromSlots(monster) {
  const { attributes, spells = {} } = monster._source.system;
  const slotSpell = (/** @type {Item} */ { system }) => system.level && CONFIG.DND5E.spellcasting[system.method]?.slots;
  return (
    attributes?.spell?.level > 0 ||
    classItems(monster).length > 0 ||
    Object.values(spells).some((/** @type {any} */ slot) => slot.override > 0) ||
    ownSpells(monster).some(slotSpell)
  );
}

/** @param {Actor} body */
export function readHitPoints(body) {
  return {
    hp: whole(need(body, "system.attributes.hp.value")),
    max_hp: whole(need(body, "system.attributes.hp.effectiveMax")),
    temp_hp: whole(need(body, "system.attributes.hp.temp")),
  };
}

/**
 * @param {Actor} actor
 * @returns {Slot[]}
 */
function readSlots(actor) {
  need(actor, "system.spells.spell1.max", "number");
  need(actor, "system.spells.spell1.value", "number");
  // The derived value can hold a slot that is there only for midi-qol to see.
  const left = (/** @type {string} */ key) =>
    Math.min(actor.system.spells[key].value, actor._source.system.spells?.[key]?.value ?? Infinity);
  return Object.entries(actor.system.spells)
    .filter(([key, slot]) => key !== "spell0" && (left(key) > 0 || slot.max > 0))
    .slice(0, 20)
    .map(([key, slot]) => {
      const level = whole(need(actor, `system.spells.${key}.level`), 0, 9);
      return [key, level, whole(left(key), 0, 100), whole(slot.max, 0, 100)];
    });
}

/**
 * @param {Actor} actor
 * @returns {ClassLevel[]}
 */
function readClasses(actor) {
  return classItems(actor).map((item) => {
    // The item's own getter prefers a subclass's spellcasting.
    const progression = short(need(item, "spellcasting.progression") || "none");
    const { ability } = item.spellcasting;
    return {
      id: identifierOf(item),
      level: whole(need(item, "system.levels", "number"), 0, 100),
      progression,
      ability: ABILITIES.includes(ability) ? ability : null,
      hit_die: whole(String(item.system.hd?.denomination).slice(1), 0, 100) || 8,
    };
  });
}

/**
 * @param {Actor} actor
 * @returns {Item[]}
 */
function classItems(actor) {
  return actor.items.filter((/** @type {Item} */ item) => item.type === "class").slice(0, 20);
}

/**
 * @param {Actor} actor
 * @returns {Item[]} Without those that only an item supplies.
 */
export function ownSpells(actor) {
  return actor.items.filter((/** @type {Item} */ item) => item.type === "spell" && !isSupplied(item));
}

/**
 * @param {Item} item
 * @returns {Gear[]}
 */
function gear(item) {
  const type = item.system.type?.value;
  /** @type {Gear[2]} */
  let kind;
  if (item.type === "weapon" && type !== "natural") kind = CONFIG.DND5E.weaponTypeMap?.[type] ?? "melee";
  else if (item.type === "consumable") kind = type === "ammo" ? "ammunition" : "consumable";
  else return [];
  return [[item.uuid, storedName(item), kind, whole(item.system.quantity)]];
}

/** @param {Item} item */
function isUntrainedArmor(item) {
  if (item.type !== "equipment" || !item.system.equipped || !need(item, "system.isArmor")) return false;
  // dnd5e files the odd helm under armour, though it gives no armour class.
  return Boolean(item.system.armor?.value) && !(need(item, "system.proficiencyMultiplier") > 0);
}
