/** Posts and redraws the chat messages that carry rulings. */

/** @import { Card, Row, Ruling } from "../types/protocol.js" */
/** @import { Posted } from "../world/cards.mjs" */

import { rollData } from "../core/dice.mjs";
import { MODULE } from "../core/ids.mjs";
import { bodyOf } from "../dnd5e/bodies.mjs";
import { renderCard } from "../views/card.mjs";
import { textList } from "../views/controls.mjs";
import { el } from "../views/dom.mjs";
import { t, words } from "../views/text.mjs";
import { cardId, gmIds, postedOn, publicPart } from "../world/cards.mjs";
import { tableId } from "../world/pairing.mjs";
import { progress } from "../world/records.mjs";
import { actorFor, owns } from "../world/state.mjs";
import { roundOfCast } from "./tracker.mjs";

/**
 * @param {Ruling} ruling One with a card.
 * @param {string} cause
 * @param {() => Promise<void>} guard
 */
export async function writeCard(ruling, cause, guard) {
  const id = cardId(ruling.key);
  const shown = postedOn(game.messages.get(id))?.number ?? 0;
  // A card from before a restore may show a version that the ledger no longer has.
  if (shown >= ruling.number && shown > (progress.value?.disowned ?? 0)) return;
  await guard();
  const message = game.messages.get(id);
  const earlier = postedOn(message);
  /** @type {Posted} */
  const posted = {
    ...publicPart(ruling),
    table: tableId(),
    spent: earlier?.spent || (ruling.unsettled && ruling.kind === "cast"),
    claim: ruling.amendment === "claim" ? cause : earlier?.claim,
    castIn: roundOfCast(ruling, earlier),
  };
  const card = /** @type {Card} */ (posted.card);
  // These are whispered without rolls, because Foundry would show everyone that a message with rolls exists.
  const rolled = card.minor || ruling.concealment?.seen_by ? [] : (card.rows ?? []).filter((row) => row.dice?.length);
  const data = {
    content: plainCard(card),
    rolls: rolled.map((row) => JSON.stringify(Roll.fromData(rollData(row)))),
    whisper: audience(ruling, card),
    flags: { [MODULE]: { ruling: JSON.stringify(posted) } },
  };
  if (earlier) return void (await message.update(data));

  // A player who knows a command's id could have taken the card's id first.
  await message?.delete();
  const actor = actorFor(ruling.actor);
  const speaker = { ...(actor && ChatMessage.getSpeaker({ actor: bodyOf(actor) })), alias: card.caster || "Leywarden" };
  const sound = rolled.length ? CONFIG.sounds?.dice : undefined;
  await ChatMessage.create({ ...data, _id: id, speaker, sound }, { keepId: true });
}

/**
 * @param {Ruling} ruling
 * @param {Card} card
 * @returns {string[]} Empty for everyone.
 */
function audience({ visibility = "public", by, actor, concealment }, card) {
  if (card.minor) return gmIds();
  if (visibility === "public" && !concealment?.seen_by) return [];
  const witnesses = (visibility === "public" ? [actor, ...(concealment?.seen_by ?? [])] : []).map(actorFor);
  const sees = (/** @type {FoundryUser} */ user) =>
    user.isGM || user.id === by.id || witnesses.some((witness) => owns(user, witness));
  return game.users.filter(sees).map((/** @type {FoundryUser} */ user) => user.id);
}

/**
 * Its spell went off without waiting, so no later version of the ruling may offer to cast it again.
 * @param {string} key
 */
export async function flagAsSpent(key) {
  const message = game.messages.get(cardId(key));
  const posted = postedOn(message);
  if (posted && !posted.spent) await message.setFlag(MODULE, "ruling", JSON.stringify({ ...posted, spent: true }));
}

/**
 * What the chat log shows once the module is off.
 * @param {Card} card
 */
function plainCard(card) {
  const outcome = renderCard({ ...card, rows: [] }).querySelector(".lw-outcome")?.textContent;
  const lines = [...(card.rows ?? []).map(plainRow), ...[card.question?.text, ...(card.history ?? [])].map(words)];
  return plainList([words(card.title), outcome].filter(Boolean).join(": "), lines.filter(Boolean));
}

/** @param {Row} row */
function plainRow(row) {
  if (!row.dice?.length) return words(row.text);
  const { formula, total } = rollData(row);
  const faces = row.dice.flatMap((dice) => dice.faces).join(", ");
  return t("{text} ({formula}: rolled {faces}, total {total})", { text: row.text, formula, faces, total });
}

/**
 * @param {string} title
 * @param {string[]} lines
 * @returns {string} HTML.
 */
export function plainList(title, lines) {
  const list = lines.length > 0 && textList(lines);
  return withoutEnrichers(el("div", null, el("p", null, el("strong", null, title)), list).outerHTML);
}

/** Foundry would turn [[…]] and @Name[…] in a user's text into rolls and links. @param {string} html */
export function withoutEnrichers(html) {
  return html.replace(/\[(?=\[)|@/g, "$&\u200b");
}
