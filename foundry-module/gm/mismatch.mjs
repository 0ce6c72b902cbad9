/**
 * Notices that the world and the ledger disagree, as after restoring a backup of either. An actor's flags alone prove
 * nothing, since players and importers rewrite them. The world's progress, which only GMs write, decides.
 */

/** @import { Caster, Casters, Ruling, Sheet, Update } from "../types/protocol.js" */
/** @import { Roster } from "./roster.mjs" */

import { MODULE, OWN_WRITE } from "../core/ids.mjs";
import { bodyOf, originalOf } from "../dnd5e/bodies.mjs";
import { isScratch } from "../dnd5e/scratch.mjs";
import { readSheet } from "../dnd5e/sheet.mjs";
import { t } from "../views/text.mjs";
import { postedFor, postedOn } from "../world/cards.mjs";
import { tableId } from "../world/pairing.mjs";
import { progress } from "../world/records.mjs";
import { actorFor, actorsInPlay, casterId, stateOf } from "../world/state.mjs";
import { restore } from "./restore.mjs";

/** @typedef {{actor: Actor, update?: Update}} Mismatched Without an update, the ledger has never heard of it. */

export class LedgerMismatch extends Error {
  code = "stale";

  /** @param {string[]} names */
  constructor(names) {
    super(t("This world and the server's ledger disagree, and the GM has to decide what to do."));
    this.names = names;
  }
}

/** By actor, the ruling's number that this browser last saw a GM's browser write. @type {WeakMap<Actor, number>} */
const witnessed = new WeakMap();

/** An owner may rewrite that number before the ruling is confirmed, which must neither skip nor repeat its deltas. */
export function witnessRulings() {
  Hooks.on("updateActor", (actor, changes, options, userId) => {
    const byGM = game.users.get(userId)?.isGM ?? true;
    if (!byGM || changes.flags?.[MODULE]?.state === undefined) return;
    if (options[OWN_WRITE] || options[MODULE]) witnessed.set(actor, stateOf(actor)?.applied ?? 0);
    else witnessed.delete(actor);
  });
}

/** @param {Actor} actor */
function appliedTo(actor) {
  return witnessed.get(actor) ?? stateOf(actor)?.applied ?? 0;
}

/** @param {Message} message */
function numberOn(message) {
  const posted = postedOn(message);
  return posted?.table === tableId() && !isScratch(posted.actor) ? posted.number : 0;
}

/** @returns {number} */
function highestCard() {
  return game.messages.contents.reduce(
    (/** @type {number} */ n, /** @type {Message} */ m) => Math.max(n, numberOn(m)),
    0,
  );
}

/** The last ruling that this world has begun to apply. It reads the whole chat, so it is only for a disagreement. */
function reached() {
  const { through = 0, disowned = 0 } = progress.value ?? {};
  const card = highestCard();
  return Math.max(through, card > disowned ? card : 0);
}

/** @param {() => number} number */
function advance(number) {
  return progress.update((old) => ({ through: Math.max(number(), old?.through ?? 0), disowned: old?.disowned ?? 0 }));
}

/**
 * Stores that a ruling was applied, unless its card shows it. So a cast needs no further write.
 * @param {Ruling} ruling
 * @param {() => Promise<void>} guard
 */
export async function noteProgress({ number, key, updates }, guard) {
  const shown = postedFor(key)?.number === number && number > (progress.value?.disowned ?? 0);
  if (shown || !updates?.length) return;
  await guard();
  await advance(() => number);
}

/** What a card showed must outlast the clearing of the chat. */
export function keepProgressOfDeletedCards() {
  let highest = 0;
  Hooks.on("deleteChatMessage", (message, _options, userId) => {
    const [number, known] = [numberOn(message), progress.value];
    if (userId !== game.user.id || !known || number <= Math.max(known.through, known.disowned)) return;
    highest = Math.max(highest, number);
    advance(() => [highest, (highest = 0)][0]);
  });
}

/**
 * Throws if the world or the ledger has gone back in time. With `adopt`, the ledger's word is taken instead.
 * @param {Casters} roster
 * @param {{confirmed: number, adopt: boolean, guard: () => Promise<void>,
 *   departed: (actors: string[]) => Promise<string[]>, latest: (root: number) => Promise<Ruling | undefined>}} options
 *   `departed` asks which of these have left the table, and `latest` for a ruling's latest version.
 */
export async function compareWithLedger({ casters, head }, { confirmed, adopt, guard, departed, latest }) {
  const differing = [...differingCasters(casters, confirmed), ...(await strangers(casters, departed))];
  const last = differing.length ? reached() : 0;
  // Flags that are ahead of what was confirmed are only someone's edit, if the world's last card is from this ledger.
  const card =
    last > confirmed && postedOn(game.messages.contents.find((/** @type {Message} */ m) => numberOn(m) === last));
  const agrees = card && (await latest(card.root))?.key === card.key && card.root === last;
  const mismatched = differing.filter(({ actor, update }) => {
    const [applied, previous] = [appliedTo(actor), update?.previous ?? 0];
    if (last > head) return true;
    // A world that was last played with version 0.1.0 has only its cards and flags to go by.
    return applied < previous
      ? last < previous
      : !agrees && applied > confirmed && (applied <= last || !progress.value);
  });
  if (mismatched.length && !adopt) throw new LedgerMismatch(mismatched.map(({ actor }) => actor.name));
  for (const { actor } of mismatched) await clearReceipts(actor, guard);
  if (progress.value && !adopt) return;
  await guard();
  // This comes before the flags. Once they agree, a browser that took over would see nothing left to do.
  await progress.update(() => ({ through: confirmed, disowned: adopt ? highestCard() : 0 }));
  for (const { actor, update } of mismatched) await restore(actor, update, guard);
}

/**
 * A receipt names a ruling by its number, which a restored ledger gives out again.
 * @type {(actor: Actor, guard: () => Promise<void>) => Promise<void>}
 */
async function clearReceipts(actor, guard) {
  for (const document of [...new Set([actor, bodyOf(actor)])].flatMap((each) => [each, ...each.items])) {
    if (!document.flags?.[MODULE]?.written) continue;
    await guard();
    await document.update({ [`flags.${MODULE}.written`]: "" }, { [MODULE]: true });
  }
}

/**
 * @param {Caster[]} casters
 * @param {number} confirmed
 * @returns {Mismatched[]}
 */
function differingCasters(casters, confirmed) {
  return casters.flatMap(({ update }) => {
    const actor = actorFor(update.actor);
    const applied = actor ? appliedTo(actor) : 0;
    const differs = applied > update.previous || (applied < update.previous && update.previous <= confirmed);
    return actor && differs ? [{ actor, update }] : [];
  });
}

/**
 * @param {Caster[]} casters
 * @param {(actors: string[]) => Promise<string[]>} departed
 * @returns {Promise<Mismatched[]>}
 */
async function strangers(casters, departed) {
  const known = new Set(casters.map((caster) => caster.actor));
  const unlisted = actorsInPlay().filter(
    (actor) => actor === originalOf(actor) && stateOf(actor) && !known.has(casterId(actor)),
  );
  const restored = new Set(unlisted.length ? await departed(unlisted.map(casterId)) : []);
  return unlisted.filter((actor) => !restored.has(casterId(actor))).map((actor) => ({ actor }));
}

/**
 * The part of a ruling that an actor has not had yet.
 * @param {Actor} actor
 * @param {Update} update
 * @param {{ruling: Ruling, roster: Roster}} context
 * @returns {Update | null}
 * @throws {LedgerMismatch} If the world has missed an earlier ruling.
 */
export function outstanding(actor, update, { ruling: { number, kind }, roster }) {
  const applied = appliedTo(actor);
  if (applied === number) return null;
  // It was made while this browser had the lease, so no other can have applied it.
  if (number > roster.head) return update;
  if (applied > number && applied <= roster.head) return null;

  const last = reached();
  const missedOne = applied < update.previous;
  if (missedOne && last < update.previous && kind !== "enrol" && kind !== "join")
    throw new LedgerMismatch([actor.name]);
  // The card is written first, so it leaves open whether a sheet that has lost its flags got the deltas.
  const inDoubt = last === number && applied !== update.previous;
  const had = inDoubt ? !lacksDeltas(readSheet(actor), update, roster.sheets.get(update.actor)) : last > number;
  return had ? { ...update, deltas: undefined } : update;
}

/**
 * @param {Sheet} sheet
 * @param {Update} update
 * @param {Sheet} [expected] The ledger's, which has the deltas in it.
 */
function lacksDeltas(sheet, { deltas = {} }, expected) {
  /** @type {(sheet: Sheet, added?: NonNullable<Update["deltas"]>) => string} */
  const vitals = (sheet, added = {}) => {
    const fields = /** @type {const} */ (["hp", "max_hp", "temp_hp", "exhaustion", "hit_dice"]);
    const body = fields.map((field) => Math.max(0, (sheet[field] ?? 0) + (added[field] ?? 0)));
    const slots = sheet.slots.map(([key, , value]) => value + (added.slots?.[key] ?? 0));
    return [...body, ...slots].join();
  };
  return Boolean(expected && vitals(sheet) !== vitals(expected) && vitals(sheet, deltas ?? {}) === vitals(expected));
}
