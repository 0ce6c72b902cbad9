/** Reports what happens to casters besides casting: rests, damage, healing and what befalls their effects. */

/** @import { Damage, Heal, Submit, Trigger } from "../types/protocol.js" */
/** @import { Mark } from "../core/marks.mjs" */
/** @import { NewEntry } from "../core/queue.mjs" */

import { newId } from "../client/connection.mjs";
import { isAway, messageOf } from "../core/errors.mjs";
import { MODULE } from "../core/ids.mjs";
import { enchantmentsBy, markOf, marksOn } from "../core/marks.mjs";
import { enqueue, queueChange } from "../core/queue.mjs";
import { actorFor, casterId, panelOf } from "../core/state.mjs";
import { Line, pause } from "../core/timing.mjs";
import { bodyOf, isCreature, originalOf } from "../dnd5e/bodies.mjs";
import { userTargets } from "../dnd5e/creatures.mjs";
import { bodyChanges, updateActor } from "../dnd5e/deltas.mjs";
import { listenForHarm, listenForRests } from "../dnd5e/harm.mjs";
import { visibilityOf } from "../dnd5e/messages.mjs";
import { listenForAttacks } from "../dnd5e/rolls.mjs";
import { readHitPoints } from "../dnd5e/sheet.mjs";
import { notify, notifyFailure } from "../ui/notices.mjs";
import { t } from "../views/text.mjs";
import { submit } from "./commands.mjs";
import { sendAndFollow } from "./plans.mjs";

/** An item that changes hands may leave one actor before it reaches the other. */
const HANDOVER_MS = 1000;
/** Each landing starts from the hit points that the last one left. */
const landings = new Line();

/**
 * Sends a command about something that has happened, and queues it if nobody answers.
 * @param {Actor} actor
 * @param {Submit["command"]} command
 * @param {{id?: string, caster?: string, queue?: (actor: Actor, entry: NewEntry) => Promise<unknown>}} [options]
 */
export async function report(actor, command, { id = newId(), caster, queue = enqueue } = {}) {
  const visibility = eventVisibility();
  const send = async () => {
    try {
      return await submit(actor, command, { id, visibility, caster });
    } catch (error) {
      if (!isAway(error)) throw error;
      await landings.join(() => queue(actor, { id, command, visibility, caster }));
      notify("info", t("{why} {name}'s sheet will be settled later.", { why: messageOf(error), name: actor.name }));
      return undefined;
    }
  };
  return sendAndFollow(actor, id, send);
}

/** @returns {Submit["visibility"]} These are not the user's own rolls, so they are never blind. */
function eventVisibility() {
  return visibilityOf() === "public" ? "public" : "private";
}

/**
 * Notes a rest in the very update that restores the sheet, so that no earlier ruling lands on top of it unawares.
 * @param {Actor} actor
 * @param {Submit["command"]} command
 * @param {string} id
 */
function restNote(actor, command, id) {
  if (!panelOf(actor) || actor !== originalOf(actor)) return undefined;
  return queueChange(actor, { id, command, visibility: eventVisibility(), early: true });
}

export function listenForEvents() {
  listenForRests(
    restNote,
    (actor, rest, id) => void (panelOf(actor) && report(actor, rest, { id }).catch(notifyFailure)),
  );
  listenForHarm((actor) => actor.isOwner && (panelOf(actor)?.intercept ?? "none") !== "none", reportHarm);
  listenForTriggers();
}

/**
 * @param {Actor} actor
 * @param {Damage | Heal} command
 */
async function reportHarm(actor, command) {
  const lands = panelOf(actor)?.intercept === "adjust";
  try {
    await report(actor, command, { queue: lands ? land : enqueue });
  } catch (error) {
    const values = { why: messageOf(error), name: actor.name, amount: command.amount };
    notify("error", t("Change {name}'s hit points by hand: the {amount} may not have been applied. {why}", values));
  }
}

/**
 * Applies damage or healing as it came, and keeps what it did for the ruling to net out.
 * @param {Actor} actor
 * @param {NewEntry} entry
 */
async function land(actor, entry) {
  const { kind, amount } = /** @type {Damage | Heal} */ (entry.command);
  const [body, original] = [bodyOf(actor), originalOf(actor)];
  const absorbed = Math.min(amount, readHitPoints(body).temp_hp);
  const { changes, applied } = bodyChanges(
    body,
    kind === "heal" ? { hp: amount } : { hp: absorbed - amount, temp_hp: -absorbed },
  );
  const queued = queueChange(actor, { ...entry, landed: { hp: applied.hp ?? 0, temp_hp: applied.temp_hp ?? 0 } });
  await updateActor(body, { ...changes, ...(body === original && queued) }, { hurt: true });
  if (body !== original) await original.update(queued);
}

function listenForTriggers() {
  /** @type {(actor: Actor, mark: Mark, details: Omit<Trigger, "kind" | "effect">) => void} */
  const trigger = (actor, { caster, key }, details) => {
    if (!isCreature(actor) || !panelOf(actorFor(caster))) return;
    report(actor, { kind: "trigger", effect: key, ...details }, { caster }).catch(notifyFailure);
  };
  // A duplicate's inherited effects are not the caster's.
  const ownMark = (/** @type {Actor} */ actor, /** @type {Mark} */ mark) => mark.caster === casterId(actor);

  listenForAttacks(
    ({ attacker, items, targets, hit }) => {
      for (const mark of items.flatMap(marksOn)) {
        if (mark.watch === "attack") trigger(attacker, mark, { event: "attack", hit, targets: userTargets() });
      }
      for (const target of new Set(targets.filter((target) => target !== attacker))) {
        const watching = marksOn(target).filter((mark) => mark.watch === "attacked" && ownMark(target, mark));
        for (const mark of watching) trigger(attacker, mark, { event: "attacked", hit });
      }
    },
    (item) => marksOn(item).reduce((sum, mark) => sum + (mark.damage_bonus ?? 0), 0),
  );

  /** @type {(item: Item, marks: Mark[]) => void} */
  const goneFromItem = ({ actor }, marks) => {
    for (const mark of marks) {
      const elsewhere = enchantmentsBy(mark.caster, actorFor(mark.caster)).some(
        (copy) => markOf(copy)?.key === mark.key,
      );
      if (!elsewhere) trigger(actor, mark, { event: "removed" });
    }
  };
  Hooks.on("deleteActiveEffect", (effect, options, userId) => {
    const [mark, { parent }] = [markOf(effect), effect];
    if (!mark || options[MODULE] || userId !== game.user.id) return;
    if (parent.documentName === "Item") goneFromItem(parent, [mark]);
    else if (ownMark(parent, mark)) trigger(parent, mark, { event: "removed" });
  });
  Hooks.on("deleteItem", (item, _options, userId) => {
    const marks = userId === game.user.id ? marksOn(item) : [];
    if (marks.length) pause(HANDOVER_MS).then(() => goneFromItem(item, marks));
  });
}
