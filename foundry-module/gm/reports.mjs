/** A browser's word that a paid spell never went off. It earns a refund or a second go, so the chat is asked too. */

/** @import { User } from "../types/protocol.js" */
/** @import { Entry } from "../offline/queue.mjs" */
/** @import { Lease } from "./lease.mjs" */

import { MODULE } from "../core/ids.mjs";
import { castingOn } from "../player/castings.mjs";
import { t } from "../views/text.mjs";
import { delivererFor, postedFor } from "../world/cards.mjs";
import { casterId } from "../world/state.mjs";
import { sendWhenCurrent } from "./requests.mjs";
import { warnGMs } from "./warnings.mjs";

/** @type {(lease: Lease, actor: Actor, report: NonNullable<Entry["report"]>, by: User) => Promise<void>} */
export async function sendReport(lease, actor, { action, key, claim }, by) {
  const posted = postedFor(String(key));
  const due = action === "missed" ? posted?.delivery === "live" : action === "abort" && posted?.claim === claim;
  if (!posted || !due || ![posted.actor, posted.plan?.wielder].includes(casterId(actor))) return;

  const spell = posted.card?.title ?? "";
  const tell = (/** @type {string} */ text) => actor.hasPlayerOwner && warnGMs(actor, text);
  const showsIt = (/** @type {Message} */ message) =>
    isCardOf(message, key) && message.author && delivererFor(message.author, posted);
  if (game.messages.contents.findLast(showsIt)) {
    return void (await tell(
      t("A browser said that {spell} never went off, but its card is in the chat. Nothing was given back.", { spell }),
    ));
  }
  // Its own state keeps it from counting twice, so it needs no id that another player could take first.
  const amend = { by, ruling: posted.root, key, action, actor: posted.actor };
  const { ruling } = await sendWhenCurrent(lease, actor, () => ({ type: "amend", ...amend }));
  await tell(
    ruling.outcome === "withdrawn"
      ? t("{spell} did not go off, so its cost was given back. Redo on its card charges it again.", { spell })
      : t("{spell} did not go off, so its card lets it be cast once without paying again.", { spell }),
  );
}

/** @type {(message: Message, key: string) => boolean} Whether it is dnd5e's card for the ruling with this key. */
export function isCardOf(message, key) {
  const casting = castingOn(message);
  // A hidden spell's card is stored empty, and this browser may lack its contents.
  return casting
    ? (casting.followUp ? casting.repeatedBy : casting.id) === key
    : message.flags?.[MODULE]?.hiddenWith === key;
}
