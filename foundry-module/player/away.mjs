/** What a player may choose and spend for a cast that is made while nobody can rule on it. */

/** @import { Cast, Field } from "../types/protocol.js" */

import { counterFor, isRefilledBy } from "../dnd5e/uses.mjs";
import { queueOf } from "../offline/queue.mjs";
import { t } from "../views/text.mjs";

/**
 * The server has the last word on each of these when the cast is settled.
 * @type {(cast: Cast) => Field[]}
 */
export function fieldsWhileAway({ spell, source, options = {}, exchange, running, later_activities, in_combat }) {
  /** @type {(key: string, label: string) => Field} */
  const flag = (key, label) => ({ key, label, kind: "flag", value: Boolean(options[key]) });
  /** @type {Field[]} */
  const fields = [];
  if (running !== "no" && !(later_activities || spell.area || spell.summons || exchange)) {
    const choices = [
      { value: "no", label: t("A new casting") },
      { value: "yes", label: t("Not a new casting") },
    ];
    fields.push({ ...flag("repeat", t("Is this a new casting?")), choices, unanswered: !("repeat" in options) });
  }
  if (exchange && !exchange.budget && exchange.offers.length > 1) {
    const choices = exchange.offers.map(({ level }) => ({ value: `${level}`, label: t("Level {level}", { level }) }));
    const value = String(options.slot_level ?? options.level ?? choices[0].value);
    fields.push({ key: "slot_level", label: t("Spell slot"), kind: "choice", value, choices });
  }
  if (source !== "spell" || !spell.level) return fields;
  const value = Number(options.level ?? spell.level);
  fields.push({ key: "level", label: t("Spell level"), kind: "number", value, min: spell.level, max: 9 });
  if (spell.ritual && !in_combat) fields.push(flag("ritual", t("Cast as a ritual")));
  return [...fields, flag("free", t("Cast it for free"))];
}

/** @type {(cast: Cast) => number} The level that its options ask for, with no system's say in it. */
export function plainLevel({ spell, options = {}, exchange }) {
  return Number(options.slot_level ?? options.level ?? exchange?.offers[0].level ?? spell.level);
}

/** @param {Cast} cast */
function expensesWhileAway(cast) {
  if (cast.options?.repeat || (cast.options?.free && cast.exchange?.casts !== false)) return [];
  const offer = cast.exchange?.offers.find(({ level }) => level === plainLevel(cast));
  return [...(cast.expenses ?? []), ...(offer?.expenses ?? [])];
}

/**
 * Uses are taken only when a cast is settled, so those that the queue already owes count as gone.
 * @type {(actor: Actor, cast: Cast) => string | undefined} The name of what has too few uses left, if anything has.
 */
export function runsOutOf(actor, cast) {
  const queued = queueOf(actor).flatMap(({ command, ruled }) => (command && !ruled ? [command] : []));
  for (const { key, amount } of expensesWhileAway(cast)) {
    const { name = cast.spell.name, value = 0, max = 0 } = counterFor(actor, key) ?? {};
    let left = value;
    for (const command of queued) {
      if (command.kind === "rest" && isRefilledBy(key, command.length)) left = value;
      for (const owed of command.kind === "cast" ? expensesWhileAway(command) : [])
        if (owed.key === key) left = Math.min(max, left - owed.amount);
    }
    if (amount > left) return name;
  }
  return undefined;
}
