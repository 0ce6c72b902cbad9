/** Casts a spell that is already paid for: from an action, a trigger or a card's one-shot button. */

/** @import { Plan } from "../types/protocol.js" */
/** @import { PublicRuling } from "../world/cards.mjs" */
/** @import { Casting } from "./castings.mjs" */
/** @import { Use } from "../dnd5e/use.mjs" */
/** @import { Player } from "./player.mjs" */

import { newId } from "../client/connection.mjs";
import { codeOf, isAway } from "../core/errors.mjs";
import { MODULE } from "../core/ids.mjs";
import { rollModeFor } from "../dnd5e/messages.mjs";
import { usePlanned } from "../dnd5e/use.mjs";
import { PendingCast } from "../offline/pending-cast.mjs";
import { delivererFor } from "../world/cards.mjs";
import { actorFor } from "../world/state.mjs";
import { goesOff } from "./player.mjs";

/**
 * Lets a use go ahead as the ruling says.
 * @param {Player} player
 * @param {Use} use
 * @param {{ruling: PublicRuling, pending: PendingCast, earlier?: Casting}} details `earlier` is the casting that this
 *   use only repeats, whose plan its rolls follow.
 */
export function allowRuled(player, use, { ruling, pending, earlier }) {
  const plan = /** @type {Plan} */ (ruling.plan);
  const wentOff = earlier
    ? player.castings.noteFollowUp(use, { ...earlier, repeatedBy: ruling.key })
    : player.castings.note(use, { id: ruling.key, level: plan.level, hidden: ruling.hidden });
  use.allow(plan, (went) => (went ? wentOff() : pending.report("abort")));
  use.whenFinished(() => {
    player.relay.tell("wentOff", ruling.key);
    return pending.close();
  });
}

/**
 * @param {Player} player
 * @param {Actor} actor
 * @param {PublicRuling} ruling
 * @param {PendingCast} pending
 */
async function castPlan(player, actor, ruling, pending) {
  const token = newId();
  player.paid.set(token, async (use) => {
    if (!(await use.makeNativeChoices(ruling.plan?.level ?? 0))) return false;
    player.paid.delete(token);
    allowRuled(player, use, { ruling, pending });
    return true;
  });
  try {
    const message = { rollMode: rollModeFor(ruling.visibility ?? "public") };
    await usePlanned(actor, /** @type {Plan} */ (ruling.plan), { [MODULE]: token }, message);
  } finally {
    // dnd5e never started the use, so the card gets a button for another try.
    if (player.paid.delete(token)) await pending.report("missed");
  }
}

/**
 * Sends a command that is not a cast, and sees to any question or spell that comes of it.
 * @param {Player} player
 * @param {Actor} actor
 * @param {string} id
 * @param {() => Promise<PublicRuling | undefined>} send
 */
export async function sendAndFollow(player, actor, id, send) {
  const pending = new PendingCast(actor, id);
  let ruling;
  await pending.open();
  try {
    ruling = await send();
    if (ruling) ruling = await player.answerQuestions(ruling);
  } catch (error) {
    await (isAway(error)
      ? pending.report(!ruling && codeOf(error) === "cancelled" ? "abort" : "missed")
      : pending.close());
    throw error;
  }
  if (ruling && goesOff(ruling)) await castPlan(player, actorFor(ruling.actor) ?? actor, ruling, pending);
  else await pending.close();
  return ruling;
}

/**
 * @param {Player} player
 * @param {PublicRuling} ruling One whose card has the one-shot button.
 */
export async function claim(player, ruling) {
  const [actor, id] = [actorFor(ruling.actor), newId()];
  const deliverer = delivererFor(game.user, ruling) ?? ruling.actor;
  const pending = actor && new PendingCast(actorFor(deliverer), ruling.key, id);
  await pending?.open();
  let claimed;
  try {
    claimed = await player.amend({ ...ruling, actor: deliverer }, "claim", { id });
  } catch (error) {
    await (isAway(error) ? pending?.report("abort") : pending?.close());
    throw error;
  }
  await castPlan(player, actor, claimed, pending);
}
