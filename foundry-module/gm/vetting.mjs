/** Checks what a player's command claims against the sheet and the ledger. Call it in the command's own turn. */

/** @import { Submit, Trigger } from "../types/protocol.js" */
/** @import { Lease } from "./lease.mjs" */

import { find } from "../core/ids.mjs";
import { originalOf } from "../dnd5e/bodies.mjs";
import { isOnSheet } from "../dnd5e/cross-check.mjs";
import { casterId } from "../world/state.mjs";

/**
 * @param {Lease} lease
 * @param {Actor} owned The actor through which the player speaks.
 * @param {{actor: Actor, command: Submit["command"]}} order What `permitted` gave.
 * @returns {Submit["command"]} The command to send.
 */
export function vetted(lease, owned, { actor, command }) {
  // It is never refused for this, since another module may have cast from a changed copy of the item.
  if (command.kind === "cast") return isOnSheet(actor, command) ? command : { ...command, unverified: true };
  if (command.kind !== "trigger" || actor === owned || command.event === "attacked") return command;
  // The server ignores a trigger on no effect, as it would one on an effect that has just ended.
  return hasEnchantedItem(lease, owned, actor, command) ? command : { ...command, effect: "" };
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
