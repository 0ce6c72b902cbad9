/** Ties dnd5e's cards and later rolls to the casting that they belong to. */

/** @import { Cast, Plan, Spell } from "../types/protocol.js" */
/** @import { Use } from "../dnd5e/use.mjs" */

import { MODULE, find, parseFlag } from "../core/ids.mjs";
import { identifierOf } from "../dnd5e/fields.mjs";
import { subjectOf } from "../dnd5e/messages.mjs";
import { delivererFor, postedFor } from "../world/cards.mjs";
import { worldTime } from "../world/state.mjs";

/**
 * @typedef {object} Casting
 * @property {string} id The key of its ruling.
 * @property {string} item
 * @property {number} level
 * @property {number} time World time.
 * @property {number} at
 * @property {boolean} [followUp]
 * @property {string} [repeatedBy] The key of the ruling that let a further dart go off.
 * @property {import("../world/cards.mjs").Hidden} [hidden] As it was cast. Its ruling's card says how it is now.
 */

const SEARCHED_MESSAGES = 300;
/** An instant spell's darts and rays come within the round, and within minutes at the table. */
const INSTANT = { seconds: 6, wallMs: 5 * 60_000 };
/** @type {Record<string, number>} */
const SECONDS = { turn: 6, round: 6, minute: 60, hour: 3600, day: 86400, month: 2_592_000, year: 31_536_000 };
const ENDLESS = ["disp", "dstr", "perm"];

export class Castings {
  /** This browser's latest casting of each item, for uses that post no card. @type {Map<string, Casting>} */
  #latest = new Map();

  /**
   * @param {Use} use
   * @param {Pick<Casting, "id" | "level"> & Partial<Casting>} details
   * @returns {() => void} Call it once the spell has gone off.
   */
  note(use, details) {
    const casting = { item: use.item.uuid, time: worldTime(), at: Date.now(), ...details };
    use.flagCard("casting", JSON.stringify(casting));
    return () => void this.#latest.set(casting.item, casting);
  }

  /**
   * @param {Use} use A further dart or turn.
   * @param {Casting} casting
   */
  noteFollowUp(use, casting) {
    use.castWith(postedFor(casting.id)?.plan?.ability);
    return this.note(use, { ...casting, followUp: true });
  }

  /**
   * @param {string | undefined} item Its uuid.
   * @returns {Casting | undefined}
   */
  last(item) {
    const mine = this.#latest.get(item ?? "");
    const isIts = (/** @type {Message} */ message) => Boolean(item) && castingOn(message)?.item === item;
    const card = game.messages.contents.slice(-SEARCHED_MESSAGES).findLast(isIts);
    const posted = card && castingOn(card);
    const withdrawn = mine && postedFor(mine.id)?.card?.outcome === "withdrawn";
    return mine && !withdrawn && !(posted?.at > mine.at) ? mine : posted;
  }

  /**
   * @param {Use} use
   * @returns {Casting | undefined} The casting that it is part of, if another module started it for that.
   */
  continuedBy({ sequel: { card, consumes, tick }, item }) {
    const casting = tick ? this.last(item.uuid) : card && castingOn(card);
    if (!casting || casting.item !== item.uuid) return undefined;
    // An activity that only leads in has paid for nothing, and a feature's next activity may have its own price.
    if (consumes && (casting.followUp || item.type !== "spell")) return undefined;
    return tick ? { ...casting, followUp: true } : casting;
  }

  /**
   * The plan is read from the GM's card, so that a player cannot forge one, and so that an override changes later rolls.
   * @param {Message | undefined} card
   * @param {{uuid?: string} | undefined} item
   * @returns {{id: string, plan: Partial<Plan>} | null}
   */
  planBehind(card, item) {
    const casting = card ? castingOn(card) : this.last(item?.uuid);
    const posted = casting && postedFor(casting.id);
    if (!casting || !posted?.plan || posted.spent) return null;
    const itemUsed = card ? subjectOf(card).item?.uuid : item?.uuid;
    const borrowed = card && !(card.author && delivererFor(card.author, posted));
    if (borrowed || (posted.kind === "cast" && !isPlanned(itemUsed, posted.plan))) return null;
    return { id: casting.id, plan: casting.followUp ? { ...posted.plan, attack: "roll" } : posted.plan };
  }

  /**
   * @param {Use} use
   * @param {Spell} spell
   * @returns {NonNullable<Cast["running"]>}
   */
  running(use, spell) {
    if (use.isConcentratedOn) return "concentrating";
    const casting = this.last(use.item.uuid);
    if (!casting) return "no";
    const plan = this.planBehind(undefined, use.item)?.plan;
    if (spell.concentration && plan?.concentration !== false && use.tracksConcentration) return "no";
    if (plan?.permanent || ENDLESS.includes(spell.duration_units ?? "")) return "recent";
    const lasts = (spell.duration ?? 0) * (SECONDS[spell.duration_units ?? ""] ?? 0);
    const passed = worldTime() - casting.time;
    const runs = lasts ? passed <= lasts : passed <= INSTANT.seconds && Date.now() - casting.at < INSTANT.wallMs;
    return runs ? "recent" : "no";
  }
}

/**
 * @param {Message} card
 * @returns {Casting | null}
 */
export function castingOn(card) {
  return parseFlag(card.flags?.[MODULE]?.casting);
}

/**
 * Whether this is the plan's item, or the same spell under the id that an import has since given it.
 * @param {string | undefined} uuid
 * @param {Plan} plan
 */
function isPlanned(uuid, plan) {
  const item = uuid !== plan.item && !find(plan.item) && find(uuid);
  return uuid === plan.item || Boolean(item && identifierOf(item) === plan.spell);
}
