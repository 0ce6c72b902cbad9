/** A signed-in websocket to the server that reconnects by itself. It knows nothing of Foundry. */

/** @import { Reply, Request, Welcome } from "../types/protocol.js" */

import { t, words } from "../views/text.mjs";
import { Emitter } from "./emitter.mjs";
import { whyUnreachable } from "./reach.mjs";
import { SentSections, fillSheets } from "./sections.mjs";
import { encode } from "./sizes.mjs";
import { sentenceOf } from "./versions.mjs";

export const PROTOCOL = 2;
const ANSWER_MS = 10_000;
const HEARTBEAT_MS = 15_000;
const RETRY_MS = { first: 200, most: 5000 };

/** @typedef {"connecting" | "connected" | "offline" | "not-paired" | "version"} Status */
/** @typedef {Request extends infer R ? (R extends { id: string } ? Omit<R, "id"> & { id?: string } : never) : never} Asking */

/** The server's `error` reply, or the codes `offline` and `timeout`. */
export class ServerError extends Error {
  /**
   * @param {string} code
   * @param {string} message
   */
  constructor(code, message) {
    super(message);
    this.code = code;
  }
}

/** An id starts with the time, so that the ledger's index grows at one end. `randomUUID` is missing on plain http. */
export function newId() {
  const random = Array.from(crypto.getRandomValues(new Uint32Array(3)), (n) => n.toString(36).padStart(7, "0"));
  return Date.now().toString(36) + random.join("");
}

/**
 * Trade a pairing code for a token.
 * @param {string} url
 * @param {{code: string, label: string, name?: string, table?: string}} details
 * @returns {Promise<{token: string, table: string, label: string}>}
 */
export function pair(url, details) {
  return new Promise((resolve, reject) => {
    const socket = new WebSocket(url);
    const unreachable = () => whyUnreachable(url).then((reason) => reject(new ServerError("offline", reason)));
    const timer = setTimeout(() => (unreachable(), socket.close()), ANSWER_MS);
    socket.onopen = () => socket.send(JSON.stringify({ type: "pair", id: newId(), ...details }));
    socket.onerror = socket.onclose = () => (clearTimeout(timer), unreachable());
    socket.onmessage = (event) => {
      const reply = JSON.parse(event.data);
      if (reply.type === "paired") resolve(reply);
      else reject(new ServerError(reply.code, words(reply.message)));
      socket.close();
    };
  });
}

/**
 * Emits each message under its type, replies included. Listeners run before the request resolves.
 * @extends {Emitter<{status: Status} & {[R in Reply as R["type"]]: R}>}
 */
export class Connection extends Emitter {
  /** Only `connected` means an authenticated round trip. `not-paired` and `version` are final. @type {Status} */
  status = "connecting";
  /** The server's reason for a final status. */
  problem = "";
  /** @type {Welcome | undefined} */
  welcome;

  /** @type {WebSocket | undefined} */
  #socket;
  /** @type {Map<string, Set<{receive: (reply: any) => void, fail: (error: Error) => void}>>} */
  #waiting = new Map();
  #retryMs = RETRY_MS.first;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #timer;
  #credentials;
  #sections = new SentSections();

  /** @param {{url: string, token: string, role: "foundry" | "console"}} options */
  constructor({ url, token, role }) {
    super();
    this.url = url;
    this.#credentials = { token, role };
    this.#open();
  }

  /**
   * Send a request and wait for its reply. Rejects with a ServerError.
   * @param {Asking} request
   * @param {{timeout?: number, onPart?: (part: any) => void}} [options] `onPart` gets each `chunk` or `progress`.
   * @returns {Promise<any>}
   */
  request(request, { timeout = ANSWER_MS, onPart } = {}) {
    const id = request.id ?? newId();
    return new Promise((resolve, reject) => {
      const send = () => this.send(/** @type {Request} */ ({ ...request, id }));
      if (!send()) return reject(offline());
      const wait = () =>
        setTimeout(() => waiter.fail(new ServerError("timeout", t("The server did not answer in time."))), timeout);
      let timer = wait();
      const waiters = this.#waiting.get(id) ?? new Set();
      const forget = () => {
        clearTimeout(timer);
        waiters.delete(waiter);
        if (!waiters.size) this.#waiting.delete(id);
      };
      const waiter = {
        /** @param {Error} error */
        fail: (error) => (forget(), reject(error)),
        /** @param {Reply} reply */
        receive: (reply) => {
          if (reply.type === "error" && reply.code === "resend") return this.#resend(send, waiter.fail);
          if (reply.type === "error") return waiter.fail(new ServerError(reply.code, words(reply.message)));
          if (reply.type !== "chunk" && reply.type !== "progress") return (forget(), resolve(reply));
          clearTimeout(timer);
          timer = wait();
          onPart?.(reply);
        },
      };
      this.#waiting.set(id, waiters.add(waiter));
    });
  }

  /**
   * @param {Request} message
   * @returns {boolean} Whether it went out.
   * @throws If it is too large for the server.
   */
  send(message) {
    const signedIn = this.status === "connected" || message.type === "hello";
    if (!signedIn || this.#socket?.readyState !== WebSocket.OPEN) return false;
    const sheet = "sheet" in message && message.sheet && { sheet: this.#sections.shorten(message.sheet) };
    this.#socket.send(encode({ ...message, ...sheet }));
    return true;
  }

  /**
   * @param {() => boolean} send
   * @param {(error: any) => void} fail
   */
  #resend(send, fail) {
    this.#sections.forget();
    try {
      if (!send()) fail(offline());
    } catch (error) {
      fail(error);
    }
  }

  /** For this table's errands. */
  get key() {
    return { url: this.url, token: this.#credentials.token };
  }

  close() {
    this.#drop("offline");
  }

  #open() {
    const socket = (this.#socket = new WebSocket(this.url));
    this.#sections.forget();
    this.#timer = setTimeout(() => this.#lost(), ANSWER_MS);
    socket.onerror = socket.onclose = () => socket === this.#socket && this.#lost();
    socket.onmessage = (event) => socket === this.#socket && this.#receive(JSON.parse(event.data));
    socket.onopen = () => this.send({ type: "hello", id: newId(), protocol: PROTOCOL, ...this.#credentials });
  }

  /** @param {Reply} message */
  #receive(message) {
    if (message.type === "error" && (message.code === "not-paired" || message.code === "version")) {
      this.problem = sentenceOf(message);
      return this.#drop(message.code);
    }
    if (message.type === "welcome" || message.type === "casters") fillSheets(message.casters);
    if (message.type === "ruled" && this.welcome) this.welcome.systems = message.ruling.systems ?? this.welcome.systems;
    if (message.type === "welcome") {
      this.welcome = message;
      this.#retryMs = RETRY_MS.first;
      this.#beat();
      this.#setStatus("connected");
    }
    this.emit(message.type, message);
    if ("id" in message) for (const waiter of [...(this.#waiting.get(message.id) ?? [])]) waiter.receive(message);
  }

  /** A page cannot see websocket pings, so a dead line shows only as a request left unanswered. */
  #beat() {
    const socket = this.#socket;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(async () => {
      const alive = await this.request({ type: "ping" }).catch(() => false);
      if (socket !== this.#socket) return;
      if (alive) this.#beat();
      else this.#lost();
    }, HEARTBEAT_MS);
  }

  #lost() {
    this.#drop("offline");
    this.#timer = setTimeout(() => this.#open(), this.#retryMs);
    this.#retryMs = Math.min(this.#retryMs * 2, RETRY_MS.most);
  }

  /** @param {Status} status */
  #drop(status) {
    const socket = this.#socket;
    this.#socket = undefined;
    socket?.close();
    clearTimeout(this.#timer);
    this.#setStatus(status);
    for (const waiters of [...this.#waiting.values()]) for (const waiter of [...waiters]) waiter.fail(offline());
  }

  /** @param {Status} status */
  #setStatus(status) {
    if (status === this.status) return;
    this.status = status;
    this.emit("status", status);
  }
}

function offline() {
  return new ServerError("offline", t("The Leywarden server cannot be reached."));
}
