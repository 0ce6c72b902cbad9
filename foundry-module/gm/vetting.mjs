/** Checks what a player's command claims against the sheet and the ledger. Call it in the command's own turn. */

/** @import { Submit, Trigger } from "../types/protocol.js" */
/** @import { Lease } from "./lease.mjs" */

import { find } from "../core/ids.mjs";
import { originalOf } from "../dnd5e/bodies.mjs";
import { isOnSheet } from "../dnd5e/cross-check.mjs";
import { subjectOf } from "../dnd5e/messages.mjs";
import { hasMidi } from "../dnd5e/midi.mjs";
import { targetsOf } from "../dnd5e/targets.mjs";
import { casterId, owns } from "../world/state.mjs";

/** An attack that was made while the server was away may lie this far back. */
const RECENT_MESSAGES = 300;

/**
 * @param {Lease} lease
 * @param {Actor} owned The actor through which the player speaks.
 * @param {{actor: Actor, command: Submit["command"]}} order What `permitted` gave.
 * @returns {Submit["command"]} The command to send.
 */
export function vetted(lease, owned, { actor, command }) {
  // It is never refused for this, since another module may have cast from a changed copy of the item.
  if (command.kind === "cast") return isOnSheet(actor, command) ? command : { ...command, unverified: true };
  if (command.kind !== "trigger" || actor === owned) return command;
  const isTrue =
    command.event === "attacked" ? hasAttacked(owned, actor) : hasEnchantedItem(lease, owned, actor, command);
  // The server ignores a trigger on no effect, as it would one on an effect that has just ended.
  return isTrue ? command : { ...command, effect: "" };
}

/** @type {(attacker: Actor, target: Actor) => boolean} Whether the chat shows it. */
function hasAttacked(attacker, target) {
  const showsIt = (/** @type {Message} */ message) =>
    subjectOf(message).activity?.type === "attack" &&
    message.author &&
    owns(message.author, attacker) &&
    // midi-qol reports an attack before it has put the roll and its final targets on the card.
    (hasMidi() || targetsOf(message).map(originalOf).includes(target));
  return game.messages.contents.slice(-RECENT_MESSAGES).some(showsIt);
}

/**
 * Anyone can copy an enchantment onto an item of their own, so the ledger says where it is.
 * @type {(lease: Lease, wielder: Actor, maker: Actor, trigger: Trigger) => boolean}
 */
function hasEnchantedItem({ roster }, wielder, maker, { effect }) {
  const uuid = roster.casters.get(casterId(maker))?.effects?.find(({ key }) => key === effect)?.item;
  const bearer = find(uuid)?.actor;
  return Boolean(uuid) && (!bearer || originalOf(bearer) === wielder);
}
