/** A GM browser's connection to the server, and all the state that goes with it. */

/** @import { Notices } from "../core/errors.mjs" */
/** @import { Status } from "../player/presence.mjs" */
/** @import { Lease as LeaseMessage } from "../types/protocol.js" */

import { Connection, ServerError } from "../client/connection.mjs";
import { Emitter } from "../client/emitter.mjs";
import { isAway, messageOf } from "../core/errors.mjs";
import { Serial } from "../core/timing.mjs";
import { isScratch } from "../dnd5e/scratch.mjs";
import { queueOf } from "../offline/queue.mjs";
import { explain } from "../player/presence.mjs";
import { t } from "../views/text.mjs";
import { browserKey, worldPairing } from "../world/pairing.mjs";
import { flaggedActors } from "../world/state.mjs";
import { Lease } from "./lease.mjs";
import { reportDeleted } from "./requests.mjs";
import { Secrets } from "./secrets.mjs";
import { Settler } from "./settle.mjs";

const RETRY_MS = 2000;

/**
 * It announces a new status, a new connection, a lease gained and a change of the house rules.
 * @extends {Emitter<{change: void, connection: void, lease: Lease, rules: void}>}
 */
export class GmSession extends Emitter {
  /** @type {Status} */
  status = "unpaired";
  /** @type {Connection | undefined} */
  connection;
  /** Set while this is the one browser that may write rulings. @type {Lease | undefined} */
  lease;
  /** The names of the casters whose sheets disagree with the ledger. @type {string[]} */
  mismatched = [];
  secrets = new Secrets();

  #notices;
  #turns = new Serial();
  /** By user. @type {Map<string, Serial>} */
  #lines = new Map();
  #adopt = false;
  #using = "";

  /** @param {Notices} notices */
  constructor(notices) {
    super();
    this.#notices = notices;
    this.settler = new Settler(notices, () => this.inBackground());
  }

  start() {
    const settle = (/** @type {Actor} */ actor) => {
      if (this.lease && actor && !isScratch(actor) && queueOf(actor).length && this.settler.add(actor))
        this.inBackground();
    };
    Hooks.on("updateActor", settle);
    // One that is restored after it was deleted brings its queue along.
    Hooks.on("createActor", settle);
    Hooks.on("createToken", (token) => this.lease && settle(token.actor));
    Hooks.on("createScene", () => this.lease && flaggedActors().forEach(settle));
    this.restart();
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
    connection.on("ruled", (message) => {
      this.lease?.receive(message);
      if (message.ruling.kind === "configure") this.emit("rules");
    });
    connection.on("probe", () => this.lease?.confirm());
    this.secrets.follow(connection);
    this.emit("connection");
  }

  /** @throws A message for the GM, unless this browser is connected. */
  requireConnection() {
    if (this.connection && this.status === "connected") return this.connection;
    const unpaired = this.status === "unpaired" || this.status === "not-paired";
    const why = unpaired ? t("Pair this browser first, under Leywarden in the game settings.") : explain(this.status);
    throw new ServerError("offline", why);
  }

  /**
   * Runs one task at a time. Whatever was queued offline is settled first, since it happened earlier.
   * @type {<T>(lease: Lease, task: () => T | Promise<T>) => Promise<T>}
   */
  inTurn(lease, task) {
    return this.#turns.run(async () => {
      await lease.caughtUp();
      await this.settler.run(lease);
      return task();
    });
  }

  /**
   * A player has one request in line at a time, so a macro in a loop keeps only its own user waiting.
   * @type {<T>(user: FoundryUser, lease: Lease, task: () => T | Promise<T>) => Promise<T>}
   */
  inTurnOf(user, lease, task) {
    if (user.isGM) return this.inTurn(lease, task);
    const line = this.#lines.get(user.id) ?? new Serial();
    this.#lines.set(user.id, line);
    return line.run(() => this.inTurn(lease, task));
  }

  /**
   * Work that nobody waits for. It is dropped unless this browser has the lease, and retried while it does.
   * @param {(lease: Lease) => unknown} [task] Without one, only the offline queues are settled.
   */
  inBackground(task, lease = this.lease) {
    if (!lease?.open) return;
    this.inTurn(lease, () => task?.(lease)).catch((error) => {
      if (isAway(error)) return void (lease.open && setTimeout(() => this.inBackground(task, lease), RETRY_MS));
      console.warn(error);
      this.#notices.error(messageOf(error), { once: true });
    });
  }

  /**
   * @param {Connection} connection
   * @param {LeaseMessage} message
   */
  #leaseMoved(connection, message) {
    if (message.held && message.epoch === this.lease?.epoch) return;
    this.#release();
    if (message.held) {
      const onMismatch = (/** @type {string[]} */ names) => {
        this.mismatched = names;
        // Disconnecting also frees the lease for the world that the ledger belongs to.
        this.#stop("stale");
      };
      const lease = new Lease(connection, message, { adopt: this.#adopt, onMismatch, notices: this.#notices });
      this.lease = lease;
      // The queues are looked up in a turn of their own, so that no request can get ahead of them.
      this.#turns.run(async () => {
        // The deleted go first, to make room for the newcomers among those with a queue.
        await reportDeleted(lease).catch(() => {});
        for (const actor of flaggedActors()) this.settler.add(actor);
      });
      this.inBackground();
      this.emit("lease", lease);
    }
    this.#adopt = false;
    this.emit("change");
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
    this.emit("change");
  }
}
