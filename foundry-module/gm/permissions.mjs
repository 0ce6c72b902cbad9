/** What a user may ask of the GM's browser. The server checks again, but only this browser knows who owns what. */

/** @import { Submit } from "../types/protocol.js" */

import { ServerError } from "../client/connection.mjs";
import { checkSize } from "../client/sizes.mjs";
import { bodyOf, isCreature } from "../dnd5e/bodies.mjs";
import { isScratch } from "../dnd5e/scratch.mjs";
import { t } from "../views/text.mjs";
import { enchantmentsBy, tagOf } from "../world/effect-tags.mjs";
import { actorFor, casterId, owns } from "../world/state.mjs";

const PLAYERS_KINDS = ["cast", "act", "rest", "damage", "heal", "trigger", "join"];
const ID = /^[\w-]{1,64}$/;
/** Anyone can work out such an id ahead of time, and taking that of a turn would keep the turn from ticking. */
const DERIVED_ID = /^[\da-z]{16}$/;

export function forbidden() {
  return new ServerError("forbidden", t("Only a GM may do that."));
}

/**
 * Refuses what the server could give no answer to, since waiting for one would hold up everybody.
 * @param {{id: unknown}} request Or an entry of a queue.
 */
export function checkRequest(request) {
  checkSize(request);
  const { id } = request;
  if (typeof id !== "string" || !ID.test(id) || DERIVED_ID.test(id))
    throw new ServerError("invalid", t("That command has no usable id."));
}

/**
 * @param {FoundryUser} user
 * @param {unknown} uuid
 * @returns {Actor}
 */
export function ownedActor(user, uuid) {
  const actor = actorFor(String(uuid));
  if (!isCreature(actor) || isScratch(actor)) throw new ServerError("invalid", t("That actor no longer exists."));
  if (owns(user, actor) || owns(user, bodyOf(actor))) return actor;
  throw new ServerError("forbidden", t("You do not own {name}.", { name: actor.name }));
}

/**
 * @param {{isGM: boolean}} user
 * @param {Actor} actor One that the user owns.
 * @param {Submit["command"]} command
 * @param {string} [caster] For a trigger or a wielder's button, whose effect it is.
 * @returns {{actor: Actor, command: Submit["command"]}} The actor that the command is about, and the command to send.
 */
export function permitted(user, actor, command, caster) {
  if (!user.isGM && !PLAYERS_KINDS.includes(command?.kind) && !isPotion(command)) throw forbidden();
  if (command.kind !== "trigger" && command.kind !== "act") return { actor, command };
  const subject = caster ? actorFor(caster) : actor;
  if (!subject) throw new ServerError("invalid", t("That actor no longer exists."));
  // Only this browser says who the wielder is.
  const sent = (wielder = "") => ({ actor: subject, command: { ...command, wielder } });
  if (!caster || subject === actor) return sent();
  // The server then takes only a button that one of its rulings gave this wielder.
  if (command.kind === "act") return sent(casterId(actor));
  if (command.event === "attacked") return sent();
  const copies = enchantmentsBy(caster, subject).filter((effect) => tagOf(effect)?.key === command.effect);
  const held = copies.filter((effect) => effect.parent.actor === bodyOf(actor));
  const stillOnCaster = subject.effects.some((/** @type {ActiveEffect} */ each) => tagOf(each)?.key === command.effect);
  if (command.event === "attack" && held.length) return sent(casterId(actor));
  // A deleted enchantment may already have been put back on the wielder's item.
  if (user.isGM || (copies.length === held.length && !stillOnCaster)) return sent();
  throw forbidden();
}

/** @param {any} command */
function isPotion(command) {
  const onlyAdds = Object.keys(command ?? {}).every((key) => ["kind", "add", "reason"].includes(key));
  return command?.kind === "adjust" && onlyAdds && Object.keys(command.add ?? {}).join() === "pool";
}
