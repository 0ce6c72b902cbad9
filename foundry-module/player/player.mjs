/** What any user's browser, a GM's included, can ask of the server, and what it remembers of its own casts. */

/** @import { Notices } from "../core/errors.mjs" */
/** @import { Use } from "../dnd5e/use.mjs" */
/** @import { Act, Amend, Button, Cast, Field, Form, Submit } from "../types/protocol.js" */
/** @import { PublicRuling } from "../world/cards.mjs" */
/** @import { Answer, Ask, Relay } from "./relay.mjs" */

import { newId } from "../client/connection.mjs";
import { checkSize } from "../client/sizes.mjs";
import { Serial } from "../core/timing.mjs";
import { actorFor, casterId } from "../world/state.mjs";
import { Castings } from "./castings.mjs";

/** @typedef {NonNullable<Cast["options"]>} Values */
/**
 * Each resolves to undefined if the user closes it.
 * @typedef {object} Dialogs
 * @property {(options: {form: Form, title: string, submitLabel: string, quote: (values: Values) => Promise<Form>,
 *   onRemedy: (remedy: Button) => unknown}) => Promise<Values | undefined>} fillForm
 * @property {(ruling: PublicRuling) => Promise<string | undefined>} askQuestion
 * @property {(title: string, why: string, fields: Field[]) => Promise<Values | "retry" | undefined>} askToCastAnyway
 * @property {(title: string, over: Promise<unknown>, isFree: boolean) => Promise<"over" | undefined>} showWaiting
 *   It closes by itself. `isFree`: whatever comes of the request is taken back if it is cancelled.
 */

const SLOW_MS = 1500;

export class Player {
  castings = new Castings();
  /** Lets a spell that is paid for go off, by a token in dnd5e's usage config. @type {Map<string, (use: Use) => Promise<boolean>>} */
  paid = new Map();
  /** Events are queued one at a time, since each starts from the hit points that the last one left. */
  queueing = new Serial();

  /** @param {{relay: Relay, dialogs: Dialogs, notices: Notices}} parts */
  constructor({ relay, dialogs, notices }) {
    this.relay = relay;
    this.dialogs = dialogs;
    this.notices = notices;
  }

  /**
   * Shows that a slow request is waiting, and lets the user cancel it.
   * @type {(request: Exclude<Ask, {type: "read"}>, options?: {quietly?: boolean}) => Promise<Answer>}
   */
  #ask(request, { quietly = false } = {}) {
    const answer = this.relay.ask(request);
    if (quietly) return answer;
    const over = answer.catch(() => {});
    const timer = setTimeout(async () => {
      const spell = request.type !== "amend" && request.command.kind === "cast" && request.command.spell.name;
      const isFree = request.type === "amend" ? request.action === "claim" : request.command.kind !== "enrol";
      const title = spell || actorFor(request.actor)?.name;
      if (!(await this.dialogs.showWaiting(title, over, isFree))) this.relay.cancel(request);
    }, SLOW_MS);
    return answer.finally(() => clearTimeout(timer));
  }

  /** @type {(actor: Actor, page: "guide" | "casts", before?: number) => Promise<Answer>} */
  read(actor, page, before) {
    return this.relay.ask({ type: "read", id: newId(), actor: casterId(actor), page, before });
  }

  /** @type {(actor: Actor, command: Cast | Act, options?: {quietly?: boolean}) => Promise<Form>} */
  async quote(actor, command, options) {
    checkSize(command);
    const scene = game.scenes.viewed?.id;
    const { form } = await this.#ask({ type: "quote", id: newId(), actor: casterId(actor), command, scene }, options);
    return /** @type {Form} */ (form);
  }

  /**
   * @param {Actor} actor
   * @param {Submit["command"]} command
   * @param {{id?: string, visibility?: Submit["visibility"], caster?: string, happened?: boolean}} [sending]
   * @returns {Promise<PublicRuling | undefined>} Undefined if it changed nothing.
   */
  async submit(actor, command, { id = newId(), visibility, caster, happened } = {}) {
    checkSize(command);
    const details = { id, actor: casterId(actor), command, visibility, caster, scene: game.scenes.viewed?.id };
    return (await this.#ask({ type: "submit", ...details, happened }, { quietly: happened || command.kind === "join" }))
      .ruling;
  }

  /**
   * @param {Actor} actor
   * @param {Cast} command
   * @param {Pick<Submit, "id" | "visibility" | "form">} sending
   * @returns {Promise<Answer>} Its ruling, or else the form that must come first.
   */
  async cast(actor, command, sending) {
    checkSize(command);
    return this.#ask({ type: "submit", actor: casterId(actor), command, scene: game.scenes.viewed?.id, ...sending });
  }

  /**
   * @param {PublicRuling} ruling
   * @param {string} action
   * @param {Pick<Amend, "values" | "waiting"> & {id?: string}} [details]
   */
  async amend({ actor, root, key, number }, action, details) {
    const request = { id: newId(), actor, ruling: root, key, revision: number, action, ...details };
    return /** @type {PublicRuling} */ ((await this.#ask({ type: "amend", ...request })).ruling);
  }

  /**
   * Asks this user the ruling's questions while its spell waits. One that is dismissed stays on the card.
   * @param {PublicRuling} ruling
   * @returns {Promise<PublicRuling>} Its latest version.
   */
  async answerQuestions(ruling) {
    while (ruling.card?.question && ruling.card.question.who !== "gm" && !goesOff(ruling)) {
      const answer = await this.dialogs.askQuestion(ruling);
      if (answer === undefined) break;
      ruling = await this.amend(ruling, "answer", { values: { answer }, waiting: true });
    }
    return ruling;
  }
}

/** @param {PublicRuling | undefined} ruling */
export function goesOff(ruling) {
  return Boolean(ruling?.plan) && ruling?.delivery === "live";
}
