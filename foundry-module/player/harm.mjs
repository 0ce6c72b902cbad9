/** Reports the damage and healing that a caster's system wants to rule on. */

/** @import { Damage, Heal } from "../types/protocol.js" */
/** @import { Player } from "./player.mjs" */

import { messageOf } from "../core/errors.mjs";
import { listenForHarm } from "../dnd5e/harm.mjs";
import { landUnruled } from "../offline/damage.mjs";
import { enqueue, queueOf } from "../offline/queue.mjs";
import { t } from "../views/text.mjs";
import { postedOn } from "../world/cards.mjs";
import { treatmentOf } from "../world/governed.mjs";
import { report } from "./events.mjs";

/** @param {Player} player */
export function reportHarm(player) {
  /** The ids of commands that await their rulings. @type {Set<string>} */
  const sent = new Set();
  listenForHarm({
    intercepts: (actor) => actor.isOwner && (treatmentOf(actor)?.intercept ?? "none") !== "none",
    onHarm(actor, command, id) {
      sent.add(id);
      send(player, actor, command, id).finally(() => sent.delete(id));
    },
    onButton(actor, noteId, button) {
      const waiting = [...sent, ...queueOf(actor).map(({ id }) => id)].some((id) => id.startsWith(noteId));
      if (!waiting) return undoOrRedo(player, noteId, button);
      const text = t("That change to {name} has yet to be ruled on. Try again once it has.", { name: actor.name });
      player.notices.warn(text);
      return true;
    },
  });
}

/**
 * @param {Player} player
 * @param {Actor} actor
 * @param {Damage | Heal} command
 * @param {string} id
 */
async function send(player, actor, command, id) {
  const lands = treatmentOf(actor)?.intercept === "adjust";
  try {
    await report(player, actor, command, { id, queue: lands ? landUnruled : enqueue });
  } catch (error) {
    const values = { why: messageOf(error), name: actor.name, amount: command.amount };
    player.notices.error(
      t("Change {name}'s hit points by hand: the {amount} may not have been applied. {why}", values),
    );
  }
}

/**
 * A ruling without a card changed only hit points, just as the damage card says, so that card can undo it by itself.
 * @type {(player: Player, noteId: string, button: "undo" | "apply") => boolean}
 */
function undoOrRedo(player, noteId, button) {
  const posted = postedOn(
    game.messages.contents.findLast((/** @type {Message} */ message) => postedOn(message)?.key.startsWith(noteId)),
  );
  if (!posted) return false;
  const undone = posted.card?.outcome === "undone";
  if (undone !== (button === "undo")) player.amend(posted, undone ? "redo" : "undo").catch(player.notices.failure);
  return true;
}
