/** Reports what happens to casters besides casting: rests, and events that their effects watch for. */

/** @import { Submit, Trigger } from "../types/protocol.js" */
/** @import { EffectTag } from "../world/effect-tags.mjs" */
/** @import { Imports } from "../offline/imports.mjs" */
/** @import { NewEntry } from "../offline/queue.mjs" */
/** @import { Player } from "./player.mjs" */

import { newId } from "../client/connection.mjs";
import { isAway, messageOf } from "../core/errors.mjs";
import { MODULE } from "../core/ids.mjs";
import { pause } from "../core/timing.mjs";
import { isCreature, originalOf } from "../dnd5e/bodies.mjs";
import { userTargets } from "../dnd5e/creatures.mjs";
import { namesakes, storedName } from "../dnd5e/gear.mjs";
import { listenForRests } from "../dnd5e/harm.mjs";
import { listenForHitDice } from "../dnd5e/hit-dice.mjs";
import { visibilityOf } from "../dnd5e/messages.mjs";
import { listenForAttacks } from "../dnd5e/rolls.mjs";
import { enqueue, isSpare, queueChange } from "../offline/queue.mjs";
import { afterHalfDoneRest } from "../offline/rests.mjs";
import { t } from "../views/text.mjs";
import { enchantmentsBy, tagOf, tagsOn } from "../world/effect-tags.mjs";
import { treatmentOf } from "../world/governed.mjs";
import { endedByGM, vouchFor } from "../world/records.mjs";
import { actorFor, casterId, panelOf } from "../world/state.mjs";
import { sendAndFollow } from "./paid-spells.mjs";

/** An item that changes hands may leave one actor before it reaches the other. */
const HANDOVER_MS = 1000;
const MOST_ENDED = 100;

/**
 * Sends a command about something that has happened, and queues it if nobody answers.
 * @param {Player} player
 * @param {Actor} actor
 * @param {Submit["command"]} command
 * @param {{id?: string, caster?: string, queue?: (actor: Actor, entry: NewEntry) => Promise<unknown>}} [options]
 */
export async function report(player, actor, command, { id = newId(), caster, queue = enqueue } = {}) {
  const visibility = eventVisibility();
  const send = async () => {
    try {
      return await player.submit(actor, command, { id, visibility, caster, happened: true });
    } catch (error) {
      if (!isAway(error)) throw error;
      await player.queueing.run(() => queue(actor, { id, command, visibility, caster }));
      player.notices.info(
        t("{why} {name}'s sheet will be settled later.", { why: messageOf(error), name: actor.name }),
      );
      return undefined;
    }
  };
  return sendAndFollow(player, actor, id, send);
}

/** @returns {Submit["visibility"]} These are not the user's own rolls, so they are never blind. */
function eventVisibility() {
  return visibilityOf() === "public" ? "public" : "private";
}

/**
 * Queues a rest in the same update that restores the sheet, so that a ruling which arrives late knows of it.
 * @param {Actor} actor
 * @param {Submit["command"]} command
 * @param {string} id
 */
function restNote(actor, command, id) {
  if (!treatmentOf(actor) || actor !== originalOf(actor)) return undefined;
  return queueChange(actor, {
    id,
    command,
    visibility: eventVisibility(),
    early: true,
    spare: isSpare(actor, command),
  });
}

/**
 * @param {Player} player
 * @param {Imports} imports
 */
export function listenForEvents(player, imports) {
  listenForRests(
    (actor, rest, id) => ({ ...restNote(actor, rest, id), ...afterHalfDoneRest(actor, rest) }),
    (actor, rest, id) => void (treatmentOf(actor) && report(player, actor, rest, { id }).catch(player.notices.failure)),
  );
  listenForHitDice((actor, heal) => {
    if (treatmentOf(actor)?.watch?.includes("hit-dice")) report(player, actor, heal).catch(player.notices.failure);
  });
  listenForTriggers(player, imports);
}

/**
 * @param {Player} player
 * @param {Imports} imports
 */
function listenForTriggers(player, imports) {
  /** @type {(actor: Actor, tag: EffectTag, details: Omit<Trigger, "kind" | "effect">) => void} */
  const trigger = (actor, { caster, key }, details) => {
    if (!isCreature(actor) || !panelOf(actorFor(caster))) return;
    /** @type {typeof enqueue} */
    const queue = async (actor, entry) => {
      if (game.user.isGM && details.event === "removed") {
        const name = vouchFor(entry.id, caster, key);
        await endedByGM.update((old) => ({ effects: [...(old?.effects ?? []), name].slice(-MOST_ENDED) }));
      }
      return enqueue(actor, entry);
    };
    report(player, actor, { kind: "trigger", effect: key, ...details }, { caster, queue }).catch(
      player.notices.failure,
    );
  };
  // A duplicate's inherited effects are not the caster's.
  const isOwnTag = (/** @type {Actor} */ actor, /** @type {EffectTag} */ tag) => tag.caster === casterId(actor);

  listenForAttacks(
    ({ attacker, items, targets, hit }) => {
      for (const tag of items.flatMap(tagsOn)) {
        if (tag.watch === "attack") trigger(attacker, tag, { event: "attack", hit, targets: userTargets() });
      }
      for (const target of new Set(targets.filter((target) => target !== attacker))) {
        const watching = tagsOn(target).filter((tag) => tag.watch === "attacked" && isOwnTag(target, tag));
        for (const tag of watching) trigger(attacker, tag, { event: "attacked", hit });
      }
    },
    (item) => tagsOn(item).reduce((sum, tag) => sum + (tag.damage_bonus ?? 0), 0),
  );

  /** @type {(item: Item, tags: EffectTag[]) => void} */
  const goneFromItem = ({ actor }, tags) => {
    for (const tag of tags) {
      const elsewhere = enchantmentsBy(tag.caster, actorFor(tag.caster)).some((copy) => tagOf(copy)?.key === tag.key);
      if (!elsewhere) trigger(actor, tag, { event: "removed" });
    }
  };
  Hooks.on("deleteActiveEffect", async (effect, options, userId) => {
    const [tag, { parent }] = [tagOf(effect), effect];
    // One that another module cleared away for its age was not dismissed, and the server's clock ends it.
    if (!tag || options[MODULE] || userId !== game.user.id || effect.duration.expired) return;
    if (await imports.beganWith(effect)) return;
    if (parent.documentName === "Item") goneFromItem(parent, [tag]);
    else if (isOwnTag(parent, tag)) trigger(parent, tag, { event: "removed" });
  });
  Hooks.on("deleteItem", async (item, _options, userId) => {
    const tags = userId === game.user.id ? tagsOn(item) : [];
    if (!tags.length) return;
    const beside = namesakes(item.uuid, storedName(item));
    await pause(HANDOVER_MS);
    const replaced = namesakes(item.uuid, storedName(item)).some((other) => !beside.includes(other));
    if (!replaced && !imports.swept(item.actor, item)) goneFromItem(item, tags);
  });
}
