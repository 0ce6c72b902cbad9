/** Stands between the scratch actor and the server in the lease's place, and keeps its play from everyone else. */

/** @import { Connection } from "../client/connection.mjs" */
/** @import { Answer, Ask } from "../player/relay.mjs" */
/** @import { Rehearse, Rehearsed } from "../types/protocol.js" */

import { messageOf } from "../core/errors.mjs";
import { Serial } from "../core/timing.mjs";
import { SCRATCH_ID, isScratch } from "../dnd5e/scratch.mjs";
import { readSheet } from "../dnd5e/sheet.mjs";
import { applyRuling } from "../gm/apply.mjs";
import { Roster } from "../gm/roster.mjs";
import { publicPart } from "../world/cards.mjs";
import { actorFor, asUser, worldTime } from "../world/state.mjs";

export class Rehearsal {
  /** What went wrong behind dnd5e's hooks, where no caller would hear of it. @type {string[]} */
  faults = [];
  /** The server keeps nothing, so each request repeats these. @type {Rehearse["steps"]} */
  steps = [];
  /** @type {Answer["ruling"]} */
  last;
  #turns = new Serial();
  #connection;

  /** @param {Connection} connection */
  constructor(connection) {
    this.#connection = connection;
  }

  /** @type {(ask: Ask) => Promise<Answer>} */
  answer = (ask) =>
    this.#turns.run(() =>
      this.#play(ask).catch((error) => {
        this.faults.push(messageOf(error));
        return {};
      }),
    );

  /** Resolves once all that has been asked is on the sheet. */
  settled() {
    return this.#turns.empty();
  }

  /** @param {Ask} ask */
  async #play(ask) {
    if (ask.type === "read") return {};
    const { type, id, actor } = ask;
    const details =
      ask.type === "amend"
        ? { ruling: ask.ruling, action: ask.action, revision: ask.revision }
        : { command: ask.command, form: ask.form, sheet: readSheet(actorFor(actor)), time: worldTime() };
    const step = /** @type {Rehearse["steps"][0]} */ ({ type, id, actor, by: asUser(game.user), ...details });
    /** @type {Rehearsed} */
    const { last } = await this.#connection.request({ type: "rehearse", steps: [...this.steps, step] });
    if (last?.type === "quoted") return { form: last.form };
    this.steps.push(step);
    if (!last) return {};
    const note = (/** @type {unknown} */ fault) => void this.faults.push(messageOf(fault));
    const notices = { info: note, warn: note, error: note, failure: note };
    await applyRuling(last.ruling, id, { guard: async () => {}, notices, roster: new Roster() });
    return { ruling: (this.last = publicPart(last.ruling)) };
  }
}

/** @param {Message} message */
export const isScratchMessage = (message) => message.speaker?.actor === SCRATCH_ID;

/** Foundry tells everyone of a whisper that has rolls, so those go too. */
export function keepScratchPrivate() {
  const unseen = () => ({ whisper: [game.user.id], rolls: [], sound: null });
  Hooks.on("preCreateChatMessage", (message) => void (isScratchMessage(message) && message.updateSource(unseen())));
  Hooks.on("preUpdateChatMessage", (message, changes) => {
    if (isScratchMessage(message)) Object.assign(changes, unseen());
  });
  Hooks.on("renderActorSheetV2", (sheet, element) => {
    if (isScratch(sheet.document)) element.style.visibility = "hidden";
  });
}

/** Also clears what a browser left that closed halfway. */
export async function removeScratch() {
  const actor = game.actors.get(SCRATCH_ID);
  if (!actor) return;
  const messages = game.messages.filter(isScratchMessage).map((/** @type {Message} */ { id }) => id);
  await ChatMessage.deleteDocuments(messages);
  await actor.delete();
}
