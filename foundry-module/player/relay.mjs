/** Carries requests over Foundry's socket to the GM browser that has the lease, which may be this one. */

/** @import { Amend, CastList, Form, Guide, Submit } from "../types/protocol.js" */
/** @import { PublicRuling } from "../world/cards.mjs" */
/** @import { Status } from "./presence.mjs" */

import { ServerError, newId } from "../client/connection.mjs";
import { CHANNEL, MODULE } from "../core/ids.mjs";
import { isScratch } from "../dnd5e/scratch.mjs";
import { t } from "../views/text.mjs";
import { gmIds } from "../world/cards.mjs";
import { Presence, explain } from "./presence.mjs";

/**
 * @typedef {{type: "quote" | "submit", id: string, actor: string, command: Submit["command"],
 *   visibility?: Submit["visibility"], scene?: string, caster?: string, happened?: boolean,
 *   form?: Submit["form"]}} CommandAsk
 *   `happened`: it reports an event, which is queued rather than kept waiting.
 * @typedef {{type: "amend", actor: string} & Pick<Amend, "id" | "ruling" | "key" | "action" | "revision" | "values" | "waiting">} AmendAsk
 * @typedef {{type: "read", id: string, actor: string, page: "guide" | "casts", before?: number}} ReadAsk
 * @typedef {CommandAsk | AmendAsk | ReadAsk} Ask
 * @typedef {{form?: Form, ruling?: PublicRuling, guide?: Guide, casts?: CastList}} Answer Empty when nothing changed.
 * @typedef {(sender: FoundryUser, ask: Ask, reply: (message: {type: string} & Record<string, unknown>) => void) => unknown} Serve
 * @typedef {{status: Status, lease?: object, on: (event: "change", listener: () => void) => unknown}} OwnSession
 */

/** @typedef {Record<"cancel" | "wentOff", (sender: FoundryUser, id: string) => void>} Listener For notes to the GMs. */

/** A GM's browser that is logged in but has got nowhere for this long counts as gone. */
const GONE_MS = 30_000;
const EVENT_MS = 2500;

/** @type {(ask: Ask) => number} How long its sender waits without a sign of progress. */
export function patienceFor(ask) {
  return ask?.type === "submit" && ask.happened ? EVENT_MS : GONE_MS;
}

export class Relay {
  /** Answers for the scratch actor, while this browser runs the self-check. @type {((ask: Ask) => Promise<Answer>) | undefined} */
  rehearsal;
  /** By ticket. @type {Map<string, {request: Ask, finish: (message: any) => void, extend: () => void}>} */
  #pending = new Map();
  #presence = new Presence();
  #tab = newId();
  #lastStatus = "";
  /** @type {object | undefined} */
  #announcedLease;
  #session;
  #serve;
  #listener;

  /**
   * @param {OwnSession} session This browser's own, which connects only if its user is a GM.
   * @param {Serve} serve Answers a request, if this browser has the lease.
   * @param {Listener} listener
   */
  constructor(session, serve, listener) {
    this.#listener = listener;
    this.#session = session;
    this.#serve = serve;
  }

  get status() {
    return this.#presence.best(this.#session.status);
  }

  /** Whether a request that is made now would leave this browser. */
  get isOpen() {
    return this.status === "connected" || this.status === "connecting";
  }

  /**
   * @param {Ask} request
   * @returns {Promise<Answer>} Rejects with a ServerError. After the code `away` it may still have been ruled on.
   */
  ask(request) {
    if (isScratch(request.actor)) return this.rehearsal?.(request) ?? Promise.resolve({});
    const ticket = newId();
    return new Promise((resolve, reject) => {
      /** @type {ReturnType<typeof setTimeout> | undefined} */
      let timer;
      const finish = (/** @type {any} */ { reply, error }) => {
        clearTimeout(timer);
        this.#pending.delete(ticket);
        if (error) reject(new ServerError(error.code, error.message));
        else resolve(reply);
      };
      const extend = () => {
        clearTimeout(timer);
        const message = t("The Leywarden server or the GM's browser did not answer in time.");
        timer = setTimeout(() => finish({ error: { code: "away", message } }), patienceFor(request));
      };
      this.#pending.set(ticket, { request, finish, extend });
      extend();
      this.#giveUpIfHopeless();
      if (this.#pending.has(ticket)) this.#send({ type: "ask", ticket, request }, Boolean(this.#session.lease));
    });
  }

  /** @param {Ask} request It rejects with the code `cancelled`, and a ruling that comes of it is taken back. */
  cancel(request) {
    const error = { code: "cancelled", message: t("Cancelled.") };
    for (const pending of [...this.#pending.values()]) if (pending.request === request) pending.finish({ error });
    this.tell("cancel", request.id);
  }

  /** @type {(note: keyof Listener, id: string) => void} Every GM's browser hears it, since the lease may move. */
  tell(note, id) {
    if (game.user.isGM) this.#send({ type: note, id }, true);
    this.#send({ type: note, id }, false, gmIds());
  }

  start() {
    game.socket.on(CHANNEL, (/** @type {any} */ message, /** @type {string} */ senderId) => {
      // Only Foundry's word on who sent it is trusted, never the message's.
      const sender = game.users.get(senderId);
      if (sender && message && typeof message === "object") this.#receive(message, sender, false);
    });
    Hooks.on("userConnected", (user, connected) => {
      if (!connected) this.#presence.forgetUser(user.id);
      this.#statusChanged();
    });
    this.#session.on("change", () => {
      this.#announce();
      if (this.#session.lease) this.#resend(true);
      this.#heardFrom(game.user, this.#session.status);
    });
    this.#send({ type: "who" }, false);
  }

  /**
   * @param {{type: string} & Record<string, unknown>} message
   * @param {boolean} local To this tab, which Foundry's socket leaves out.
   * @param {string[]} [recipients] Users. A request may name a spell that players must not learn, so only GMs get it.
   */
  #send(message, local, recipients = message.type === "ask" ? gmIds() : undefined) {
    if (local) this.#receive(message, game.user, true);
    else game.socket.emit(CHANNEL, message, { recipients });
  }

  /** @type {(message: any, sender: FoundryUser, local: boolean) => unknown} */
  #receive(message, sender, local) {
    const { type, ticket, status } = message;
    if (type === "ask")
      return this.#serve(sender, message.request, (reply) => this.#send({ ...reply, ticket }, local, [sender.id]));
    if (type === "cancel" || type === "wentOff")
      return this.#listener[/** @type {keyof Listener} */ (type)](sender, String(message.id));
    if (type === "who") return this.#announce();
    if (!sender.isGM) return;
    if (type === "answer") this.#pending.get(ticket)?.finish(message);
    if (type === "working") this.#pending.get(ticket)?.extend();
    if (type !== "status") return;
    this.#presence.tabs.set(String(message.tab), { user: sender.id, status });
    if (message.gained) this.#resend(false);
    if (status !== "connected" && sender === game.user && this.#session.status === "connected") this.#announce();
    this.#heardFrom(sender, status);
  }

  /** @type {(gm: FoundryUser, status: Status) => void} */
  #heardFrom(gm, status) {
    if (status !== "connected") this.#presence.forgetSilentTabs(gm.id).then(() => this.#statusChanged());
    this.#statusChanged();
  }

  #announce() {
    if (!game.user.isGM) return;
    const { lease, status } = this.#session;
    const gained = Boolean(lease) && lease !== this.#announcedLease;
    this.#announcedLease = lease;
    this.#send({ type: "status", tab: this.#tab, status, gained }, false);
  }

  /** @param {boolean} local The requests keep their ids, so one that was already ruled on gets the same ruling. */
  #resend(local) {
    for (const [ticket, { request }] of [...this.#pending]) this.#send({ type: "ask", ticket, request }, local);
  }

  #statusChanged() {
    this.#giveUpIfHopeless();
    const { status } = this;
    if (status !== this.#lastStatus) Hooks.callAll(`${MODULE}.status`, (this.#lastStatus = status));
  }

  #giveUpIfHopeless() {
    if (this.isOpen) return;
    const error = { code: "away", message: explain(this.status) };
    for (const { finish } of [...this.#pending.values()]) finish({ error });
  }
}
