/** Casts a spell that is already paid for: from an action, a trigger or a card's one-shot button. */

/** @import { Plan } from "../types/protocol.js" */
/** @import { OpenRuling } from "../core/cards.mjs" */
/** @import { Casting } from "./castings.mjs" */
/** @import { Use } from "../dnd5e/use.mjs" */

import { newId } from "../client/connection.mjs";
import { isAway } from "../core/errors.mjs";
import { MODULE } from "../core/ids.mjs";
import { actorFor } from "../core/state.mjs";
import { rollModeFor } from "../dnd5e/messages.mjs";
import { usePlanned } from "../dnd5e/use.mjs";
import { noteCasting, noteFollowUp } from "./castings.mjs";
import { amend, answerQuestions, goesOff } from "./commands.mjs";
import { Owed } from "./owed.mjs";

/** By a token that travels in dnd5e's usage config. @type {Map<string, (use: Use) => void>} */
const paid = new Map();

/**
 * Lets a use go ahead as the ruling says.
 * @param {Use} use
 * @param {OpenRuling} ruling
 * @param {Owed} owed
 * @param {Casting} [earlier] The casting that this use only repeats, whose plan its rolls follow.
 */
export function allowRuled(use, ruling, owed, earlier) {
  const plan = /** @type {Plan} */ (ruling.plan);
  const wentOff = earlier ? noteFollowUp(use, earlier) : noteCasting(use, { id: ruling.key, level: plan.level });
  use.allow(plan, (went) => (went ? (wentOff(), owed.close()) : owed.report("abort")));
}

/**
 * @param {any} usage
 * @returns {((use: Use) => void) | undefined} What allows the use, if it is one of `castPlan`'s.
 */
export function paidFor(usage) {
  return paid.get(usage[MODULE]);
}

/**
 * @param {Actor} actor
 * @param {OpenRuling} ruling
 * @param {Owed} owed
 */
async function castPlan(actor, ruling, owed) {
  const token = newId();
  paid.set(token, (use) => (paid.delete(token), allowRuled(use, ruling, owed)));
  try {
    const message = { rollMode: rollModeFor(ruling.visibility ?? "public") };
    await usePlanned(actor, /** @type {Plan} */ (ruling.plan), { [MODULE]: token }, message);
  } finally {
    // It never got as far as being allowed, so the card keeps it for another try.
    if (paid.delete(token)) await owed.report("missed");
  }
}

/**
 * Sends a command that is not a cast, and sees to any question or spell that comes of it.
 * @param {Actor} actor
 * @param {string} id
 * @param {() => Promise<OpenRuling | undefined>} send
 */
export async function sendAndFollow(actor, id, send) {
  const owed = new Owed(actor, id);
  let ruling;
  await owed.open();
  try {
    ruling = await send();
    if (ruling) ruling = await answerQuestions(ruling);
  } catch (error) {
    await (isAway(error) ? owed.report("missed") : owed.close());
    throw error;
  }
  if (ruling && goesOff(ruling)) await castPlan(actorFor(ruling.actor) ?? actor, ruling, owed);
  else await owed.close();
  return ruling;
}

/** @param {OpenRuling} ruling One whose card has the one-shot button. */
export async function claim(ruling) {
  const [actor, id] = [actorFor(ruling.actor), newId()];
  const owed = actor && new Owed(actor, ruling.key, id);
  await owed?.open();
  let claimed;
  try {
    claimed = await amend(ruling, "claim", { id });
  } catch (error) {
    await (isAway(error) ? owed?.report("abort") : owed?.close());
    throw error;
  }
  await castPlan(actor, claimed, owed);
}
