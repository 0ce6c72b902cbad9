/** Damage, healing and rests as dnd5e reports them. */

/** @import { Damage, Heal, Rest } from "../types/protocol.js" */
/** @import { Note, Origin } from "./midi-damage.mjs" */

import { newId } from "../client/connection.mjs";
import { originalOf } from "./bodies.mjs";
import { whole } from "./fields.mjs";
import { subjectOf } from "./messages.mjs";
import { attachNote, buttonPressed, isFromOlderCard, noteIn, noteWorkflowDamage } from "./midi-damage.mjs";
import { isOwnPower } from "./sources.mjs";

const HP = "system.attributes.hp";
/** The last two are midi-qol's. */
const NOT_HIT_POINTS = ["temphp", "maximum", "vitality", "midi-none"];

/**
 * @param {object} listeners
 * @param {(actor: Actor) => boolean} listeners.intercepts
 * @param {(actor: Actor, command: Damage | Heal, id: string) => void} listeners.onHarm Takes over what was about to
 *   be applied.
 * @param {(actor: Actor, noteId: string, button: "undo" | "apply") => boolean} listeners.onButton Takes over a button
 *   of a damage card. False if that damage has no ruling to undo or restore.
 */
export function listenForHarm({ intercepts, onHarm, onButton }) {
  // This hook also runs for previews.
  Hooks.on("dnd5e.calculateDamage", (actor, damages, options) => {
    const message = options.originatingMessage ?? options.origin;
    const origin = { ...subjectOf(message), actor: message?.getAssociatedActor?.(), rolls: message?.rolls };
    attachNote(options, describe(actor, damages, { ...origin, getItem: () => message.getAssociatedItem() }));
  });
  noteWorkflowDamage(describe);

  Hooks.on("dnd5e.preApplyDamage", (actor, total, updates, options) => {
    if (isFromOlderCard(options)) return;
    const note = noteIn(options) ?? describe(actor, [], {});
    const { value, temp } = actor.system.attributes.hp;
    const written = { value: updates[`${HP}.value`], temp: updates[`${HP}.temp`] };
    const button = options.midi && buttonPressed(note, written);
    if (button && onButton(actor, note.id, button)) return false;
    if (button === "undo" || (button && written.value === value && written.temp === (temp ?? 0))) return;

    // A raised maximum comes with as many hit points, which are not healing.
    const raised = Math.max(0, -note.tempMax);
    const amount = (button ? note.total : total) + raised;
    if (!amount || !intercepts(actor)) return;
    /** @type {Damage | Heal} */
    const command =
      amount > 0
        ? { kind: "damage", amount: whole(amount), ...note.hit }
        : { kind: "heal", amount: whole(-amount), outside: note.outside };
    onHarm(actor, command, button ? `${note.id}-${foundry.utils.randomID()}` : note.id);
    if (!note.temp && !note.tempMax) return false;
    Object.assign(updates, { [`${HP}.value`]: value + raised, [`${HP}.temp`]: Math.max(temp ?? 0, note.temp) });
  });
}

/**
 * @param {Actor} target
 * @param {any[]} damages After resistances.
 * @param {Origin} origin
 * @returns {Note}
 */
function describe(target, damages, { activity, item, getItem, actor, rolls = [] }) {
  const sum = (/** @type {(type: string) => boolean} */ counts) =>
    Math.trunc(damages.reduce((total, { type, value }) => total + (counts(type) ? value : 0), 0));
  // A card of midi-qol's holds the attack roll too.
  const dealt = rolls.filter((roll) => !(roll instanceof CONFIG.Dice.D20Roll));
  /** @type {Array<[number, number]>} */
  const dice = [];
  for (const die of dealt.flatMap((roll) => roll.dice)) {
    for (const { result, active } of die.results)
      if (active) dice.push([whole(die.faces, 0, 100), whole(result, 0, 100)]);
  }
  const magical = item?.type === "spell" || damages.some(({ properties }) => [...(properties ?? [])].includes("mgc"));
  const own = actor && originalOf(actor) === originalOf(target) && isOwnPower(getItem?.());
  return {
    id: newId(),
    total: sum((type) => !NOT_HIT_POINTS.includes(type)),
    temp: sum((type) => type === "temphp"),
    tempMax: sum((type) => type === "maximum"),
    hit: {
      attack: activity?.type === "attack",
      magical,
      ...(dealt.some((roll) => roll.isCritical) && { critical: true }),
      dice: dice.slice(0, 200),
    },
    outside: !own,
  };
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

/** @param {(seconds: number) => void} listener Called in a GM's browser just before dnd5e moves the clock for a rest. */
export function listenForRestTime(listener) {
  /** @param {any} config */
  const tell = ({ advanceTime, duration }) => {
    if (advanceTime && duration > 0 && game.user.isGM) listener(60 * duration);
  };
  Hooks.on("dnd5e.preRestCompleted", (_actor, _result, config) => tell(config));
  // A group moves the clock once for all its members, and has no such hook of its own.
  for (const hook of ["dnd5e.shortRest", "dnd5e.longRest"])
    Hooks.on(hook, (actor, config) => void (actor.type === "group" && tell(config)));
}
