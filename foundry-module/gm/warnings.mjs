/** Whispers to the GMs about what a player's browser did, where no new card would show it. */

import { MODULE } from "../core/ids.mjs";
import { gmIds } from "../world/cards.mjs";
import { plainList } from "./chat.mjs";

/** @type {(actor: Actor, text: string) => Promise<unknown>} */
export function warnGMs(actor, text) {
  return ChatMessage.create({
    content: plainList(actor.name, [text]),
    speaker: { alias: "Leywarden" },
    whisper: gmIds(),
    flags: { [MODULE]: { warning: true } },
  });
}
