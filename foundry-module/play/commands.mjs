/** The requests that any user can make, and what becomes of them when nobody answers. */

/** @import { Act, Amend, Cast, Form, Submit } from "../types/protocol.js" */
/** @import { OpenRuling } from "../core/cards.mjs" */

import { newId } from "../client/connection.mjs";
import { casterId } from "../core/state.mjs";
import { askQuestion } from "../ui/dialogs.mjs";
import { ask } from "./relay.mjs";

/** @typedef {{id?: string, visibility?: Submit["visibility"], caster?: string}} Sending */

/**
 * @param {Actor} actor
 * @param {Cast | Act} command
 * @returns {Promise<Form>}
 */
export async function quote(actor, command) {
  const { form } = await ask({
    type: "quote",
    id: newId(),
    actor: casterId(actor),
    command,
    scene: game.scenes.viewed?.id,
  });
  return /** @type {Form} */ (form);
}

/**
 * @param {Actor} actor
 * @param {Submit["command"]} command
 * @param {Sending} [sending]
 * @returns {Promise<OpenRuling | undefined>} Undefined if it changed nothing.
 */
export async function submit(actor, command, { id = newId(), visibility, caster } = {}) {
  const scene = game.scenes.viewed?.id;
  return (await ask({ type: "submit", id, actor: casterId(actor), command, visibility, caster, scene })).ruling;
}

/**
 * @param {OpenRuling} ruling
 * @param {string} action
 * @param {Pick<Amend, "values" | "waiting"> & {id?: string}} [details]
 * @returns {Promise<OpenRuling>}
 */
export async function amend({ actor, root, number }, action, details) {
  const reply = await ask({ type: "amend", id: newId(), actor, ruling: root, revision: number, action, ...details });
  return /** @type {OpenRuling} */ (reply.ruling);
}

/** @param {OpenRuling | undefined} ruling */
export function goesOff(ruling) {
  return Boolean(ruling?.plan) && ruling?.delivery === "live";
}

/**
 * Asks this user the ruling's questions while its spell waits. One that is dismissed stays on the card.
 * @param {OpenRuling} ruling
 * @returns {Promise<OpenRuling>} Its latest version.
 */
export async function answerQuestions(ruling) {
  while (ruling.card?.question && ruling.card.question.who !== "gm" && !goesOff(ruling)) {
    const answer = await askQuestion(ruling);
    if (answer === undefined) break;
    ruling = await amend(ruling, "answer", { values: { answer }, waiting: true });
  }
  return ruling;
}
