/** The right to write rulings into the world, which one GM browser has at a time. They are applied in order. */

/** @import { Asking, Connection } from "../client/connection.mjs" */
/** @import { Notices } from "../core/errors.mjs" */
/** @import { Applied, Casters, Lease as LeaseMessage, Ruled, Ruling } from "../types/protocol.js" */
/** @import { LedgerMismatch } from "./mismatch.mjs" */

import { ServerError, newId } from "../client/connection.mjs";
import { codeOf, isAway, messageOf } from "../core/errors.mjs";
import { Serial, pause, until } from "../core/timing.mjs";
import { finishRepairs } from "../dnd5e/crossings.mjs";
import { t } from "../views/text.mjs";
import { terms } from "../world/records.mjs";
import { actorFor } from "../world/state.mjs";
import { applyRuling } from "./apply.mjs";
import { compareWithLedger, noteProgress } from "./mismatch.mjs";
import { restore } from "./restore.mjs";
import { Roster, findEarlySuccessors, publishTerms } from "./roster.mjs";
import { takeShape } from "./shapes.mjs";

/** How long the lease is trusted without proof. The server moves it after four seconds of silence. */
const TRUSTED_MS = 2500;
const CONFIRM_MS = 200;
const RETRY_MS = 1000;
/** How long a write that changes nothing but an actor's ruling number lets the spell go first. */
const GIVE_WAY_MS = 500;

export class Lease {
  open = true;
  /** Counts replies and writes, so that a slow table can be told from a dead one. */
  progress = 0;
  roster = new Roster();
  /** The sheet that the server last got for each caster, as JSON. @type {Map<string, string>} */
  lastSent = new Map();

  #connection;
  #onMismatch;
  #writes = new Serial();
  #head;
  #received;
  #applied;
  #confirmed;
  /** When the last request was sent whose answer proved that we have the lease. */
  #provenAt = 0;
  /** @type {Map<string, number>} */
  #sentAt = new Map();
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #timer;
  /** The ruling whose spell waits for its card. @type {{number: number, go: () => void} | undefined} */
  #casting;
  #stopGivingWay = () => {};

  /**
   * @param {Connection} connection
   * @param {LeaseMessage} message
   * @param {{adopt: boolean, onMismatch: (names: string[]) => void, notices: Notices}} options
   */
  constructor(connection, { epoch, confirmed, head }, { adopt, onMismatch, notices }) {
    this.notices = notices;
    this.epoch = epoch;
    this.#connection = connection;
    this.#onMismatch = onMismatch;
    this.#head = head;
    this.#received = this.#applied = this.#confirmed = confirmed;
    this.#write(() => this.#compare(confirmed, adopt));
  }

  end() {
    this.open = false;
    clearTimeout(this.#timer);
  }

  /** @param {string[]} names */
  mismatch(names) {
    if (this.open) this.#onMismatch(names);
  }

  /** @param {Ruled} message */
  receive({ id, ruling, repeat }) {
    if (ruling.number <= this.#received || (repeat && ruling.number > this.#received + 1)) return;
    this.#received = ruling.number;
    this.#stopGivingWay();
    this.#provenAt = Math.max(this.#provenAt, this.#sentAt.get(id) ?? 0);
    this.#write(async () => {
      const bounded = await applyRuling(ruling, id, this);
      await this.#takeIn(ruling);
      this.#applied = ruling.number;
      if (ruling.updates?.some((update) => update.deltas)) this.confirm(bounded);
      else this.#timer ??= setTimeout(() => this.confirm(), CONFIRM_MS);
    });
  }

  /** @param {Applied[]} [applied] */
  confirm(applied = []) {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    if (!this.open) return;
    this.#confirmed = this.#applied;
    this.#connection.send({ type: "confirm", through: this.#applied, ...(applied.length && { applied }) });
  }

  /** Resolves when every ruling made so far is on the sheets. */
  async caughtUp() {
    this.#casting = undefined;
    this.#stopGivingWay();
    await until(() => !this.open || this.#received >= this.#head, 10_000);
    await this.#writes.empty();
    await finishRepairs();
    this.#check();
  }

  /**
   * Resolves when a ruling's spell may go off: once the ruling is on the sheets, or on its card if it changes no sheet.
   * @param {Ruling} ruling
   */
  async readyToCast({ number }) {
    const shown = new Promise((resolve) => (this.#casting = { number, go: () => resolve(undefined) }));
    await Promise.race([shown, this.#writes.empty()]);
    this.#check();
  }

  /**
   * Every browser prepares an actor anew after any write, which takes longer than all the rest of a cantrip.
   * @param {Ruling} ruling Its card is out.
   */
  afterCard = async (ruling) => {
    const casting = this.#casting;
    if (casting?.number !== ruling.number || this.#received > ruling.number || !this.roster.isUnchangedBy(ruling))
      return;
    this.#casting = undefined;
    casting.go();
    await new Promise((resolve) => setTimeout((this.#stopGivingWay = () => resolve(undefined)), GIVE_WAY_MS));
  };

  /**
   * Puts back what a caster's sheet has lost. It runs between two rulings, so it never undoes a part of one.
   * @param {string} caster
   * @returns {Promise<boolean>} Whether it wrote anything.
   */
  restore(caster) {
    return this.#writes.run(async () => {
      const [actor, update] = [actorFor(caster), this.roster.casters.get(caster)];
      if (!actor || !update) return false;
      let wrote = false;
      await restore(actor, update, () => ((wrote = true), this.guard()));
      if (wrote) await takeShape(actor, this);
      return wrote;
    });
  }

  /** Call before each write. A tab that was frozen does not yet know that it lost the lease. */
  guard = async () => {
    this.#check();
    this.progress++;
    while (Date.now() - this.#provenAt > TRUSTED_MS) {
      const sentAt = Date.now();
      const pong = await this.#connection.request({ type: "ping" });
      if (!pong.held || pong.epoch !== this.epoch) this.end();
      this.#check();
      this.#provenAt = sentAt;
    }
  };

  /** @param {Asking} request */
  async request(request) {
    this.#check();
    const id = request.id ?? newId();
    const confirms = (request.type === "submit" || request.type === "amend") && this.#confirmed < this.#applied;
    // The server takes a sheet only from the browser with the lease, so a ruling on one proves that we have it.
    if (request.type === "submit" && request.sheet) this.#sentAt.set(id, Date.now());
    try {
      const reply = await this.#connection.request({ ...request, id, ...(confirms && { confirmed: this.#applied }) });
      this.progress++;
      return reply;
    } finally {
      this.#sentAt.delete(id);
    }
  }

  #check() {
    if (!this.open) throw new ServerError("no-lease", t("Another GM's browser has taken over."));
  }

  /**
   * @param {number} confirmed
   * @param {boolean} adopt
   */
  async #compare(confirmed, adopt) {
    /** @type {Casters} */
    const reply = await this.request({ type: "roster" });
    const { guard, roster } = this;
    roster.load(reply, confirmed);
    if (!terms.value) await findEarlySuccessors([...roster.casters.keys()], guard);
    const departed = async (/** @type {string[]} */ actors) =>
      (await this.request({ type: "roster", actors })).departed ?? [];
    const latest = async (/** @type {number} */ root) =>
      (await this.request({ type: "fetch", rulings: [root] })).rulings[0];
    await compareWithLedger(reply, { confirmed, adopt, guard, departed, latest });
    await publishTerms([...roster.casters.values()], reply, guard);
  }

  /** @param {Ruling} ruling One that has just been applied. */
  async #takeIn(ruling) {
    await noteProgress(ruling, this.guard);
    if (ruling.number <= this.roster.head) return;
    const reply = ruling.kind === "configure" ? await this.request({ type: "roster", actors: [] }) : undefined;
    await publishTerms(ruling.updates ?? [], reply, this.guard);
    this.roster.follow(ruling);
  }

  /**
   * Nothing later may be written or confirmed until this has been, so it is tried for as long as the lease lasts.
   * @param {() => Promise<void>} work
   */
  #write(work) {
    this.#writes.run(async () => {
      for (let failures = 0; this.open; await pause(RETRY_MS)) {
        try {
          return await work();
        } catch (error) {
          if (codeOf(error) === "stale") this.mismatch(/** @type {LedgerMismatch} */ (error).names ?? []);
          if (!this.open) return;
          // The first failure may only be a clash with the final write of the browser that had the lease before.
          if (isAway(error) || ++failures !== 2) continue;
          console.error(error);
          this.notices.error(
            t("Leywarden could not write a ruling and keeps trying: {why}", { why: messageOf(error) }),
          );
        }
      }
    });
  }
}
