/** Work that needs no seat at a table, each piece on a connection of its own. */

/** @import { Errand, TableCopy } from "../types/protocol.js" */

import { t } from "../views/text.mjs";
import { PROTOCOL, ServerError } from "./connection.mjs";
import { whyUnreachable } from "./reach.mjs";
import { sentenceOf, updateServer } from "./versions.mjs";

const CONNECT_MS = 10_000;
const FRAME_BYTES = 1 << 18;

/** @typedef {Errand extends infer E ? (E extends Errand ? Omit<E, "protocol"> : never) : never} Asking */
/** @typedef {{url: string, token: string}} Key */

class Visit {
  /** The file that the server sends. @type {Blob[]} */
  frames = [];
  #socket;
  /** @type {Promise<void>} */
  #opened;
  /** Rejects with the server's error, or when the connection ends. @type {Promise<never>} */
  #ended;
  /** @type {(answer: any) => void} */
  #receive = () => {};

  /** @param {string} url */
  constructor(url) {
    const socket = (this.#socket = new WebSocket(`${url}?errand`));
    const timer = setTimeout(() => socket.close(), CONNECT_MS);
    let wasOpen = false;
    this.#opened = new Promise((resolve) => (socket.onopen = () => (clearTimeout(timer), (wasOpen = true), resolve())));
    this.#ended = new Promise((_, reject) => {
      socket.onerror = socket.onclose = async () => {
        clearTimeout(timer);
        const why = wasOpen ? t("The connection to the server was lost.") : await whyUnreachable(url);
        reject(new ServerError("offline", why));
      };
      socket.onmessage = ({ data }) => {
        if (typeof data !== "string") return void this.frames.push(data);
        const answer = JSON.parse(data);
        if (answer.type !== "error") return this.#receive(answer);
        // Only a server from before there were errands cannot read one.
        const isOld = answer.code === "malformed" && /`type`/.test(sentenceOf(answer));
        reject(isOld ? new ServerError("version", updateServer()) : new ServerError(answer.code, sentenceOf(answer)));
      };
    });
    this.#ended.catch(() => {});
  }

  /**
   * @param {Asking} errand
   * @param {Blob} [file] Sent after it.
   * @returns {Promise<any>}
   */
  async ask(errand, file) {
    await Promise.race([this.#ended, this.#opened]);
    const answered = new Promise((resolve) => (this.#receive = resolve));
    this.#socket.send(JSON.stringify({ ...errand, protocol: PROTOCOL }));
    for (let at = 0; file && at < file.size; at += FRAME_BYTES) this.#socket.send(file.slice(at, at + FRAME_BYTES));
    return Promise.race([answered, this.#ended]);
  }

  close() {
    this.#socket.close();
  }
}

/**
 * @param {string} url
 * @param {Asking} errand
 * @returns {Promise<any>} Rejects with a ServerError.
 */
export function runErrand(url, errand) {
  const visit = new Visit(url);
  return visit.ask(errand).finally(() => visit.close());
}

/** @param {Key} key */
export async function fetchTable({ url, token }) {
  const visit = new Visit(url);
  const { name } = await visit.ask({ type: "download", token }).finally(() => visit.close());
  return new File(visit.frames, name, { type: "application/vnd.sqlite3" });
}

/**
 * The server holds what it has read until `choose` is given a table's id, or until `close`.
 * @param {Key} key
 * @param {string | File} source A backup's name, or a file.
 * @returns {Promise<{tables: TableCopy[], choose: (table: string) => Promise<void>, close: () => void}>}
 */
export async function offerRestore({ url, token }, source) {
  const visit = new Visit(url);
  const asking =
    typeof source === "string"
      ? visit.ask({ type: "restore", token, backup: source })
      : visit.ask({ type: "restore", token, size: source.size }, source);
  const { tables } = await asking.catch((error) => (visit.close(), Promise.reject(error)));
  return { tables, choose: (table) => visit.ask({ type: "choose", table }), close: () => visit.close() };
}
