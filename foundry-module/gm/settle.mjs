/** Settles what was queued while the server or the GM was away, and tells the GMs once. */

/** @import { Ruling, Submit, User } from "../types/protocol.js" */
/** @import { Notices } from "../core/errors.mjs" */
/** @import { Entry } from "../offline/queue.mjs" */
/** @import { Lease } from "./lease.mjs" */

import { codeOf, isAway, messageOf } from "../core/errors.mjs";
import { MODULE, parseFlag } from "../core/ids.mjs";
import { originalOf } from "../dnd5e/bodies.mjs";
import { short } from "../dnd5e/fields.mjs";
import { dequeueChange, queueOf } from "../offline/queue.mjs";
import { t, words } from "../views/text.mjs";
import { gmIds, postedFor } from "../world/cards.mjs";
import { endedByGM, vouchFor } from "../world/records.mjs";
import { asUser, casterId, owns, worldTime } from "../world/state.mjs";
import { makeWrites } from "./apply.mjs";
import { flagAsSpent, plainList } from "./chat.mjs";
import { checkRequest, permitted } from "./permissions.mjs";
import { sendReport } from "./reports.mjs";
import { sendWhenCurrent, submit } from "./requests.mjs";
import { vetted } from "./vetting.mjs";
import { planDequeue } from "./write-plan.mjs";

/** @typedef {{caster: string, title: import("../types/protocol.js").Words, key?: string, problem?: string, wouldBe?: string}} Settled */

/** How long the browser that wrote an early entry gets to send it itself. */
const EARLY_MS = 4000;
/** Everyone waits while a queue is settled. No evening without a server leaves one actor this many entries. */
const MOST_PER_MINUTE = 300;

export class Settler {
  /** Ids of casts that their players gave up on, in case the request is still on its way. @type {Set<string>} */
  abandoned = new Set();
  /** Reports the turns that were missed before an entry, or all. @type {(lease: Lease, entry?: Entry) => Promise<void>} */
  passTime = async () => {};
  /** Actors that may have a queue. @type {Set<Actor>} */
  #waiting = new Set();
  /** Kept across a lost lease, so that an interrupted run still ends in one summary. @type {Settled[]} */
  #unreported = [];
  /** By the id of an early entry, whether `EARLY_MS` have passed. @type {Map<string, boolean>} */
  #overdue = new Map();
  /** By actor, when its latest entries were taken up. @type {WeakMap<Actor, number[]>} */
  #takenAt = new WeakMap();
  #notices;
  #runAgain;

  /**
   * @param {Notices} notices
   * @param {() => void} runAgain
   */
  constructor(notices, runAgain) {
    this.#notices = notices;
    this.#runAgain = runAgain;
  }

  /** @type {(actor: Actor) => boolean} Has the next run look at this actor's queue. False if it would have anyway. */
  add(actor) {
    const known = this.#waiting.has(originalOf(actor));
    this.#waiting.add(originalOf(actor));
    return !known;
  }

  /** @param {Lease} lease */
  async run(lease) {
    for (let next; (next = this.#oldestEntry());) {
      const { actor, entry } = next;
      if (this.#isFlooding(actor)) {
        await this.#setQueueAside(lease, actor);
        continue;
      }
      await this.passTime(lease, entry);
      let keepLanded = false;
      try {
        checkRequest(entry);
        if (entry.report) this.abandoned.add(entry.report.claim ?? entry.report.key);
        if (entry.report) await sendReport(lease, actor, entry.report, authorOf(actor, entry));
        else await this.#settle(lease, actor, entry);
      } catch (error) {
        if (isAway(error)) throw error;
        if (codeOf(error) === "missing-field") {
          // This actor's queue waits until the sheet can be read again.
          this.#waiting.delete(actor);
          this.#notices.error(messageOf(error), { once: true });
          continue;
        }
        keepLanded = true;
        if (!entry.report)
          this.#unreported.push({ caster: actor.name, title: titleOf(entry.command), problem: messageOf(error) });
      }
      await makeWrites(() => planDequeue(actor, entry.id, { keepLanded }), lease.guard);
      const taken = this.#takenAt.get(actor) ?? [];
      this.#takenAt.set(actor, [...taken, Date.now()].slice(-MOST_PER_MINUTE));
      // Something vetoed the update, and trying again at once would never end.
      if (queueOf(actor).some(({ id, at }) => id === entry.id && at === entry.at)) this.#waiting.delete(actor);
    }
    await this.passTime(lease);
    if (this.#unreported.length) await postSummary(this.#unreported.splice(0));
  }

  /** @param {Actor} actor */
  #isFlooding(actor) {
    const lately = (this.#takenAt.get(actor) ?? []).filter((at) => Date.now() - at < 60_000);
    return lately.length + Object.keys(actor.flags[MODULE].queue).length > MOST_PER_MINUTE;
  }

  /** @type {(lease: Lease, actor: Actor) => Promise<void>} */
  async #setQueueAside(lease, actor) {
    const entries = queueOf(actor);
    await lease.guard();
    const removals = Object.keys(actor.flags[MODULE].queue).map(dequeueChange);
    await actor.update(Object.assign({}, ...removals), { [MODULE]: true });
    this.#waiting.delete(actor);
    const title = t("{count} queued command(s)", { count: entries.length });
    const problem = t("One actor can have at most {most} settled in a minute.", { most: MOST_PER_MINUTE });
    this.#unreported.push({ caster: actor.name, title, problem });
  }

  #oldestEntry() {
    const heads = [];
    for (const actor of this.#waiting) {
      const exists = actor.token?.parent?.tokens.has(actor.token.id) || game.actors.get(actor.id) === actor;
      const [entry, behind] = exists ? queueOf(actor) : [];
      if (entry && (!entry.early || behind || this.#isOverdue(actor, entry.id))) heads.push({ actor, entry });
      else this.#waiting.delete(actor);
    }
    return heads.sort((a, b) => a.entry.at - b.entry.at)[0];
  }

  /** @type {(actor: Actor, id: string) => boolean | undefined} The first call for an entry starts its timer. */
  #isOverdue(actor, id) {
    if (this.#overdue.has(id)) return this.#overdue.get(id);
    this.#overdue.set(id, false);
    setTimeout(() => {
      if (!queueOf(actor).some((entry) => entry.id === id)) return void this.#overdue.delete(id);
      this.#overdue.set(id, true);
      this.add(actor);
      this.#runAgain();
    }, EARLY_MS);
    return false;
  }

  /**
   * @param {Lease} lease
   * @param {Actor} owner The actor whose queue it is.
   * @param {Entry} entry
   */
  async #settle(lease, owner, entry) {
    const queued = /** @type {Submit["command"]} */ (entry.command);
    const { actor, command: asked } = permitted({ isGM: false }, owner, queued, entry.caster);
    const removal = asked.kind === "trigger" && asked.event === "removed";
    const vouched = removal && endedByGM.value?.effects.includes(vouchFor(entry.id, casterId(actor), asked.effect));
    const command = owner.hasPlayerOwner && !vouched ? vetted(lease, owner, { actor, command: asked }) : asked;
    const by = { ...authorOf(owner, entry), gm: Boolean(vouched) };
    // A potion's points have not been used yet, so the rules may still refuse them.
    const [time, unsettled] = [timeOf(lease, entry), command.kind !== "adjust"];
    const order = { id: entry.id, by, actor, command, visibility: entry.visibility, time, unsettled };
    const ruledBefore = postedFor(entry.id)?.card?.outcome;
    // The entry keeps its first id, so the server charges it once, even if it had refused or held the cast.
    const reply = await submit(lease, order);
    if (command.kind === "cast") await clearUnpaidFlag(entry.id);
    if (reply.type !== "ruled" || reply.ruling.actor !== casterId(actor)) return;
    const { ruling } = reply;
    if (command.kind === "cast") await flagAsSpent(ruling.key);
    else await offerButton(lease, ruling, by);
    const listed = this.#unreported.some(({ key }) => key === ruling.key);
    const wouldBe = command.kind === "cast" ? (ruling.would_be ?? ruledBefore) : undefined;
    const title = ruling.card?.title ?? titleOf(command);
    if (!listed) this.#unreported.push({ caster: actor.name, title, key: ruling.key, wouldBe });
  }
}

/**
 * Any owner can write an actor's flags, so an entry never carries a GM's rights.
 * @param {Actor} actor
 * @param {Entry} entry
 * @returns {User}
 */
function authorOf(actor, entry) {
  const user = game.users.get(entry.user);
  return user && owns(user, actor) ? { ...asUser(user), gm: false } : { id: "", name: actor.name, gm: false };
}

/**
 * Puts a button for the ruling's spell on its card, because no browser is waiting to cast it.
 * @param {Lease} lease
 * @param {Ruling} ruling
 * @param {User} by
 */
export async function offerButton(lease, { plan, delivery, key, root, actor }, by) {
  if (!plan || (postedFor(key)?.delivery ?? delivery) !== "live") return;
  await sendWhenCurrent(lease, null, () => ({ type: "amend", by, ruling: root, action: "missed", actor }));
}

/**
 * An entry's time becomes the table's, so it is held to the stretch in which it can have been written.
 * @type {(lease: Lease, entry: Entry) => number}
 */
function timeOf({ roster }, { time }) {
  return Math.min(worldTime(), Math.max(roster.time, Number.isSafeInteger(time) ? time : Infinity));
}

/**
 * Takes the "not paid yet" note off dnd5e's card.
 * @param {string} id
 */
async function clearUnpaidFlag(id) {
  const flagged = (/** @type {Message} */ { flags }) =>
    flags?.[MODULE]?.unsettled && parseFlag(flags[MODULE].casting)?.id === id;
  await game.messages.contents.findLast(flagged)?.update({ flavor: "", [`flags.${MODULE}.unsettled`]: false });
}

/** @param {Submit["command"] | undefined} command */
function titleOf(command) {
  if (command?.kind === "cast") return typeof command.spell?.name === "string" ? short(command.spell.name) : "";
  /** @type {Record<string, string>} */
  const titles = { rest: t("Rest"), damage: t("Damage"), heal: t("Healing"), trigger: t("An effect") };
  if (command?.kind === "adjust") return t("Adjustment");
  return command && Object.keys(titles).includes(command.kind) ? titles[command.kind] : t("An unknown command");
}

/** @param {string} [wouldBe] How a cast that went ahead unruled would have ended. */
export function lateWarning(wouldBe = "") {
  /** @type {Record<string, string | undefined>} */
  const warnings = {
    refused: t("It would have been refused."),
    held: t("It would have been held for a GM."),
    failure: t("Its check would have failed."),
  };
  return warnings[wouldBe];
}

/** @param {Settled[]} settled */
function postSummary(settled) {
  const lines = settled.map(({ caster, title, problem, wouldBe }) =>
    [caster, words(title), problem ?? lateWarning(wouldBe)].filter(Boolean).join(": "),
  );
  return ChatMessage.create({
    content: plainList(t("Settled after the server or the GM was away"), lines),
    speaker: { alias: "Leywarden" },
    whisper: gmIds(),
    flags: { [MODULE]: { summary: JSON.stringify(settled) } },
  });
}
