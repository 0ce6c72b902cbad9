/** Keeps dnd5e's cards, rolls and concentration as hidden as the ruling on their spell is. */

/** @import { Hidden } from "../world/cards.mjs" */
/** @import { Casting } from "./castings.mjs" */
/** @import { Player } from "./player.mjs" */

import { MODULE } from "../core/ids.mjs";
import { bodyOf } from "../dnd5e/bodies.mjs";
import { readConcentration } from "../dnd5e/effects.mjs";
import { cardOfRoll, onCardRendered, subjectOf } from "../dnd5e/messages.mjs";
import { cardId, gmIds, postedFor, postedOn } from "../world/cards.mjs";
import { keepSealedContents, sealEffect, sealMessage, unseal } from "../world/sealed.mjs";
import { actorFor } from "../world/state.mjs";
import { castingOn } from "./castings.mjs";

/** @type {(document: Message | ActiveEffect) => string | undefined} The key of the ruling that it is hidden with. */
const hiddenWith = (document) => document.flags?.[MODULE]?.hiddenWith;

/** @param {Player} player */
export function concealCasts(player) {
  keepSealedContents();
  Hooks.on("preCreateChatMessage", (message) => {
    const casting = castingBehind(player, message);
    const hidden = casting && hiddenNow(casting);
    if (!hidden) return;
    const flags = { hiddenWith: casting.id };
    if (hidden === "nameless" && game.user.isGM) sealMessage(message, flags);
    else if (!message.whisper.length)
      message.updateSource({ whisper: audience(casting.id), flags: { [MODULE]: flags } });
  });
  Hooks.on("preCreateActiveEffect", (effect) => {
    const concentration = game.user.isGM && readConcentration(effect);
    const casting = concentration && player.castings.last(concentration.item);
    if (casting && hiddenNow(casting) === "nameless")
      sealEffect(effect, concentration.nameless, { hiddenWith: casting.id });
  });
  // Foundry would tell everyone else that dice were rolled.
  onCardRendered((message, html) => {
    if (hiddenWith(message) && !message.isContentVisible) html.style.display = "none";
  });
  Hooks.on("updateChatMessage", (card) => {
    if (game.user.isGM && postedOn(card)) followCard(card).catch(player.notices.failure);
  });
}

/**
 * @param {Player} player
 * @param {Message} message
 * @returns {Casting | null | undefined} For a spell's card, or a roll of that spell.
 */
function castingBehind(player, message) {
  const item = subjectOf(message).item?.uuid;
  if (castingOn(message) || !item || !message.rolls.length) return castingOn(message);
  const card = cardOfRoll({}, { data: message.toObject() });
  return (card && castingOn(card)) ?? player.castings.last(item);
}

/** @type {(casting: Casting) => Hidden | undefined} */
function hiddenNow(casting) {
  return (postedFor(casting.id) ?? casting).hidden;
}

/** @type {(key: string) => string[]} */
function audience(key) {
  return [...(game.messages.get(cardId(key))?.whisper ?? gmIds())];
}

/** @param {Message} card A ruling's, which an override has changed. */
async function followCard(card) {
  const { key, hidden, actor } = /** @type {import("../world/cards.mjs").Posted} */ (postedOn(card));
  if (hidden === "nameless") return;
  const [caster, whisper] = [actorFor(actor), audience(key)];
  const documents = [...game.messages, ...(caster ? bodyOf(caster).effects : [])];
  for (const document of documents.filter((each) => hiddenWith(each) === key)) {
    if (document.flags[MODULE].sealed) await unseal(document);
    else if (document.whisper && document.whisper.join() !== whisper.join()) await document.update({ whisper });
  }
}
