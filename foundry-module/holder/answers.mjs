/** The lease holder's side of the relay: checks who is asking, asks the server, and answers with the open part. */

/** @import { Amend, Form, Submit } from "../types/protocol.js" */
/** @import { OpenRuling } from "../core/cards.mjs" */
/** @import { Lease } from "./lease.mjs" */

import { ServerError } from "../client/connection.mjs";
import { openPart } from "../core/cards.mjs";
import { asUser, casterId, owns } from "../core/state.mjs";
import { t } from "../views/text.mjs";
import { forbidden, ownedActor, subjectOf } from "./permits.mjs";
import { quote, submit, untilCurrent } from "./referee.mjs";
import { abandoned, offerButton } from "./settle.mjs";
import { inTurn } from "./turns.mjs";

/**
 * @typedef {{type: "quote" | "submit", id: string, actor: string, command: Submit["command"],
 *   visibility?: Submit["visibility"], scene?: string, caster?: string}} CommandAsk
 * @typedef {{type: "amend", actor: string} & Pick<Amend, "id" | "ruling" | "action" | "revision" | "values" | "waiting">} AmendAsk
 * @typedef {CommandAsk | AmendAsk} Ask
 * @typedef {{form?: Form, ruling?: OpenRuling}} Answer Empty when nothing changed.
 */

/**
 * @param {Lease} lease
 * @param {FoundryUser} user As Foundry named the sender.
 * @param {Ask} ask
 * @param {() => boolean} stillWanted False once the asker has stopped waiting.
 * @returns {Promise<Answer>}
 */
export async function answer(lease, user, ask, stillWanted) {
  const owned = ownedActor(user, ask.actor);
  const by = asUser(user);
  // Checked on arrival, while a piece of ammunition that was just shot still exists.
  const actor = ask.type === "amend" ? owned : subjectOf(user, owned, ask.command, ask.caster);

  return inTurn(lease, async () => {
    if (!stillWanted() || abandoned.has(ask.id))
      throw new ServerError("timeout", t("The server did not answer in time."));
    if (ask.type === "quote") {
      return { form: (await quote(lease, { by, actor, command: ask.command, scene: ask.scene })).form };
    }
    let reply;
    if (ask.type === "amend") {
      const { id, ruling, action, revision, values, waiting } = ask;
      const amend = { id, by, ruling, action, revision, values, waiting, actor: casterId(actor) };
      reply = await untilCurrent(lease, actor, () => ({ type: "amend", ...amend }));
    } else {
      const { id, command, visibility, scene } = ask;
      reply = await submit(lease, { id, by, actor, command, visibility, scene });
    }
    if (reply.type !== "ruled") return {};
    // Repeating the id of someone else's command must not fetch its ruling.
    if (reply.ruling.actor !== casterId(actor)) throw forbidden();
    if (actor === owned || owns(user, actor)) return { ruling: openPart(reply.ruling) };
    await offerButton(lease, reply.ruling, asUser(game.user));
    return {};
  });
}
