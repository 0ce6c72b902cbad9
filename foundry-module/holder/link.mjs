/** A GM browser's connection to the server, and the lease while it holds it. */

/** @import { Status as LineStatus } from "../client/connection.mjs" */
/** @import { Lease as LeaseMessage } from "../types/protocol.js" */

import { Connection } from "../client/connection.mjs";
import { browserKey, worldPairing } from "../core/pairing.mjs";
import { Lease } from "./lease.mjs";

/** @typedef {LineStatus | "unpaired" | "copied" | "stale"} Status `copied` and `stale` wait for the GM's answer. */

class Link {
  /** @type {Status} */
  status = "unpaired";
  /** @type {Connection | undefined} */
  connection;
  /** @type {Lease | undefined} */
  lease;
  /** The names of the casters whose sheets have parted from the ledger. @type {string[]} */
  parted = [];

  /** @type {Record<"change" | "connection" | "lease", Array<(subject: any) => void>>} */
  #listeners = { change: [], connection: [], lease: [] };
  #adopt = false;
  #using = "";

  /**
   * @param {"change" | "connection" | "lease"} event A new status or holder, a new connection, or a lease gained.
   * @param {(subject: any) => void} listener
   */
  on(event, listener) {
    this.#listeners[event].push(listener);
  }

  /** Connects with the stored pairing, unless that is the one in use. */
  refresh() {
    if (game.user.isGM && this.#using !== JSON.stringify([worldPairing(), browserKey()])) this.restart();
  }

  /** @param {{adopt?: boolean}} [options] `adopt`: the GM chose to bring stale sheets in line with the ledger. */
  restart({ adopt = false } = {}) {
    const [pairing, key] = [worldPairing(), browserKey()];
    this.#using = JSON.stringify([pairing, key]);
    this.#adopt = adopt;
    if (pairing && pairing.world !== game.world.id) return this.#stop("copied");
    if (!pairing || key?.table !== pairing.table) return this.#stop("unpaired");
    this.#stop("connecting");
    const connection = (this.connection = new Connection({ url: key.url, token: key.token, role: "foundry" }));
    connection.on("status", (status) => {
      if (connection !== this.connection) return;
      this.#release();
      this.#set(status);
    });
    connection.on("lease", (message) => this.#leaseMoved(connection, message));
    connection.on("ruled", (message) => this.lease?.receive(message));
    connection.on("probe", () => this.lease?.confirm());
    this.#emit("connection", connection);
  }

  /**
   * @param {Connection} connection
   * @param {LeaseMessage} message
   */
  #leaseMoved(connection, message) {
    if (message.held && message.epoch === this.lease?.epoch) return;
    this.#release();
    if (message.held) {
      const onStale = (/** @type {string[]} */ names) => {
        this.parted = names;
        // Letting go also frees the lease for the world that the ledger belongs to.
        this.#stop("stale");
      };
      this.lease = new Lease(connection, message, { adopt: this.#adopt, onStale });
      this.#emit("lease", this.lease);
    }
    this.#adopt = false;
    this.#emit("change");
  }

  #release() {
    this.lease?.end();
    this.lease = undefined;
  }

  /** @param {Status} status */
  #stop(status) {
    const connection = this.connection;
    this.connection = undefined;
    this.#release();
    connection?.close();
    this.#set(status);
  }

  /** @param {Status} status */
  #set(status) {
    this.status = status;
    this.#emit("change");
  }

  /**
   * @param {"change" | "connection" | "lease"} event
   * @param {unknown} [subject]
   */
  #emit(event, subject) {
    for (const listener of this.#listeners[event]) listener(subject);
  }
}

export const link = new Link();
