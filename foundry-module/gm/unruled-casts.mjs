/** A player's browser can skip the module. So each card of dnd5e's that a player posts must have a ruling behind it. */

/** @import { Posted } from "../world/cards.mjs" */
/** @import { Lease } from "./lease.mjs" */
/** @import { GmSession } from "./session.mjs" */

import { isAway } from "../core/errors.mjs";
import { find } from "../core/ids.mjs";
import { originalOf } from "../dnd5e/bodies.mjs";
import { subjectOf } from "../dnd5e/messages.mjs";
import { hasMidi, mayBeSequel } from "../dnd5e/midi.mjs";
import { readCast, sourceOfUse } from "../dnd5e/sources.mjs";
import { castingOn } from "../player/castings.mjs";
import { t } from "../views/text.mjs";
import { cardId, delivererFor, postedFor, postedOn } from "../world/cards.mjs";
import { asUser, casterId } from "../world/state.mjs";
import { isCardOf } from "./reports.mjs";
import { quote } from "./requests.mjs";
import { warnGMs } from "./warnings.mjs";

/** How far back a further dart's ruling is looked for. It was made just before. */
const RECENT_MESSAGES = 30;

/** @param {GmSession} session */
export function watchUnruledCasts(session) {
  Hooks.on("createChatMessage", (message) => {
    if (!session.lease || message.type !== "usage" || !message.author || message.author.isGM) return;
    // A cast that was made without waiting has been settled by the time that this has its turn.
    if (!hasRuling(message)) session.inBackground((lease) => hasRuling(message) || warnIfDue(lease, message));
  });
}

/** @param {Message} card */
function hasRuling(card) {
  const [casting, item] = [castingOn(card), subjectOf(card).item?.uuid];
  /** @param {Posted | null} posted */
  const allows = (posted) => {
    if (!posted || !delivererFor(card.author, posted)) return false;
    const planned = posted.plan?.item === item || !find(posted.plan?.item);
    return planned && Boolean(posted.spent || posted.hidden || (posted.plan && posted.delivery !== "ready"));
  };
  if (casting && !casting.followUp) {
    const first = earlierFor(card, String(casting.id)).find((/** @type {Message} */ message) =>
      isCardOf(message, casting.id),
    );
    const inTurn = !first || mayBeSequel(subjectOf(first).activity, subjectOf(card).activity);
    return inTurn && allows(postedFor(String(casting.id)));
  }
  // midi-qol uses a spell again whenever its area or effect acts.
  if (casting && hasMidi()) return allows(postedFor(String(casting.id)));
  const recent = game.messages.contents.slice(-RECENT_MESSAGES).map(postedOn);
  return recent.some((/** @type {Posted | null} */ posted) => posted?.plan?.repeat && allows(posted));
}

/**
 * A spell that waited for its ruling is posted after it, so the usual cast needs no search of a long chat.
 * @type {(card: Message, key: string) => Message[]} The messages before this card that may belong to its ruling.
 */
function earlierFor(card, key) {
  const messages = game.messages.contents;
  const end = messages.lastIndexOf(card);
  const start = messages.indexOf(game.messages.get(cardId(key)), Math.max(0, end - RECENT_MESSAGES));
  return messages.slice(start < 0 || start > end || postedFor(key)?.spent ? 0 : start, end);
}

/**
 * Later turns of a spell, and whatever house rules leave to dnd5e, need no ruling.
 * @param {Lease} lease
 * @param {Message} card
 */
async function warnIfDue(lease, card) {
  const activity = card.getAssociatedActivity();
  const actor = activity?.actor && originalOf(activity.actor);
  if (!actor || !lease.roster.casters.get(casterId(actor))?.panel) return;
  const usage = { cause: { activity: card.system.cause || undefined } };
  const source = sourceOfUse(activity, usage);
  if (!source || source === "follow-up") return;
  const command = { ...readCast(activity, usage, source), running: /** @type {const} */ ("recent") };
  const quoted = await quote(lease, { by: asUser(game.user), actor, command }).catch((error) => {
    if (isAway(error)) throw error;
  });
  if (quoted?.form.free || quoted?.form.unruled) return;
  const text = t("{user} posted {spell} without a ruling, so nothing was rolled or charged for it.", {
    user: card.author.name,
    spell: command.spell.name,
  });
  await warnGMs(actor, text);
}
