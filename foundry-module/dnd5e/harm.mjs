/** Damage, healing and rests as dnd5e reports them. */

/** @import { Damage, Heal, Rest } from "../types/protocol.js" */

import { newId } from "../client/connection.mjs";
import { MODULE } from "../core/ids.mjs";
import { originalOf } from "./bodies.mjs";
import { whole } from "./fields.mjs";
import { subjectOf } from "./messages.mjs";
import { isOwnPower } from "./sources.mjs";

const HP = "system.attributes.hp";

/**
 * @param {(actor: Actor) => boolean} intercepts
 * @param {(actor: Actor, command: Damage | Heal) => void} onHarm Takes over what dnd5e was about to apply.
 */
export function listenForHarm(intercepts, onHarm) {
  // `preApplyDamage` is not given the damage types, so they are noted here. This hook also runs for previews.
  Hooks.on("dnd5e.calculateDamage", (_actor, damages, options) => void (options[MODULE] = damages));

  Hooks.on("dnd5e.preApplyDamage", (actor, total, updates, options) => {
    const damages = options[MODULE] ?? [];
    // A raised maximum comes with as many hit points, which are not healing.
    const raised = Math.max(0, -(damages.tempMax ?? 0));
    const amount = total + raised;
    if (!amount || !intercepts(actor)) return;
    const message = options.originatingMessage;
    onHarm(actor, amount > 0 ? damage(amount, damages, message) : healing(-amount, actor, message));
    if (!damages.temp && !damages.tempMax) return false;
    const { value, temp } = actor.system.attributes.hp;
    Object.assign(updates, { [`${HP}.value`]: value + raised, [`${HP}.temp`]: Math.max(temp ?? 0, damages.temp) });
  });
}

/**
 * @param {number} amount
 * @param {any[]} damages
 * @param {Message} message
 * @returns {Damage}
 */
function damage(amount, damages, message) {
  const { activity, item } = subjectOf(message);
  /** @type {Array<[number, number]>} */
  const dice = [];
  for (const die of (message?.rolls ?? []).flatMap((/** @type {any} */ roll) => roll.dice)) {
    for (const { result, active } of die.results)
      if (active) dice.push([whole(die.faces, 0, 100), whole(result, 0, 100)]);
  }
  const magical = item?.type === "spell" || damages.some(({ properties }) => [...(properties ?? [])].includes("mgc"));
  return {
    kind: "damage",
    amount: whole(amount),
    attack: activity?.type === "attack",
    magical,
    ...(message?.rolls?.some((/** @type {any} */ roll) => roll.isCritical) && { critical: true }),
    dice: dice.slice(0, 200),
  };
}

/**
 * @param {number} amount
 * @param {Actor} actor
 * @param {Message} message
 * @returns {Heal}
 */
function healing(amount, actor, message) {
  const healer = message?.getAssociatedActor?.();
  const own = healer && originalOf(healer) === originalOf(actor) && isOwnPower(message.getAssociatedItem());
  return { kind: "heal", amount: whole(amount), outside: !own };
}

/**
 * Sheet, group and requested rests all end here, once for each actor, in the browser that ran them.
 * @param {(actor: Actor, rest: Rest, id: string) => object | undefined} changesFor Stored with dnd5e's own update.
 * @param {(actor: Actor, rest: Rest, id: string) => void} onRest Gets the same id.
 */
export function listenForRests(changesFor, onRest) {
  /** @type {WeakMap<object, string>} */
  const ids = new WeakMap();
  /** @type {(result: any, config: any) => Rest} */
  const restOf = (result, config) => {
    const length = result.type === "long" || result.longRest ? "long" : "short";
    return { kind: "rest", length, minutes: whole(config?.duration), new_day: Boolean(result.newDay) };
  };
  Hooks.on("dnd5e.preRestCompleted", (actor, result, config) => {
    const id = newId();
    ids.set(result, id);
    Object.assign(result.updateData, changesFor(actor, restOf(result, config), id));
  });
  Hooks.on("dnd5e.restCompleted", (actor, result, config) =>
    onRest(actor, restOf(result, config), ids.get(result) ?? newId()),
  );
}
