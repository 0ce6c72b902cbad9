/**
 * Gives a slow spell a place of its own in the combat tracker, for the round in which it is cast.
 *
 * The place is a combatant with no actor, so nobody's initiative changes and nobody gets a second turn. Foundry counts
 * turns by their index, so a place is deleted only while it is still to come: otherwise a click on Next Turn that
 * crossed the deletion would skip someone.
 */

/** @import { Ruling } from "../types/protocol.js" */
/** @import { Posted } from "../world/cards.mjs" */

import { MODULE, derivedId } from "../core/ids.mjs";
import { combatantOf } from "../dnd5e/creatures.mjs";
import { t } from "../views/text.mjs";
import { postedFor } from "../world/cards.mjs";
import { tableId } from "../world/pairing.mjs";
import { actorFor } from "../world/state.mjs";

/** Enough to put a spell after the creatures on its count, and too little for the tracker to show. */
const AFTER_TIES = 0.001;
const IMAGE = "icons/svg/clockwork.svg";

/** @type {(combatant: any) => number | undefined} The round that a spell's place is for. */
const roundOfPlace = (combatant) => combatant.flags?.[MODULE]?.round;
/** @type {(combatant: any) => boolean} */
const isToCome = (combatant) => combatant.combat.turns.indexOf(combatant) > combatant.combat.turn;

/**
 * A card keeps this, so that an override in a later round does not bring an old spell back into the tracker.
 * @param {Ruling} ruling
 * @param {Posted | null} earlier
 * @returns {Posted["castIn"]}
 */
export function roundOfCast({ actor, amendment, delivery, unsettled }, earlier) {
  const goesOffLive = delivery === "live" && !unsettled && (!amendment || (amendment === "answer" && !earlier?.castIn));
  if (!goesOffLive && amendment !== "claim") return earlier?.castIn;
  const combat = combatantOf(actorFor(actor))?.combat;
  return combat && { combat: combat.id, round: combat.round };
}

/**
 * Makes the tracker match a ruling whose card has been written.
 * @param {Ruling} ruling
 * @param {() => Promise<void>} guard
 */
export async function placeSpell(ruling, guard) {
  const { castIn } = postedFor(ruling.key) ?? {};
  const combat = castIn && game.combats.get(castIn.combat);
  if (!combat || combat.round !== castIn?.round) return;
  const id = derivedId("place", tableId(), ruling.key);
  const [present, wanted] = [combat.combatants.get(id), placeFor(ruling, combat)];
  if (!present && !wanted) return;
  await guard();
  if (present && !isToCome(present)) return void (await present.update({ defeated: !wanted }));

  const shift = ruling.plan?.initiative_shift ?? 0;
  if (!wanted || (wanted.initiative - combat.combatant?.initiative) * shift < 0) return void (await present?.delete());
  if (present) await present.update(wanted);
  else await combat.createEmbeddedDocuments("Combatant", [{ ...wanted, _id: id }], { keepId: true });
}

/**
 * @param {Ruling} ruling
 * @param {any} combat
 */
function placeFor({ actor, plan, delivery, visibility = "public", concealment }, combat) {
  const caster = combatantOf(actorFor(actor), [combat]);
  if (!plan?.initiative_shift || delivery === "ready" || !Number.isFinite(caster?.initiative)) return null;
  const hidden = Boolean(caster.hidden || caster.token?.hidden || visibility !== "public" || concealment);
  return {
    name: t("{spell} ({caster})", { spell: plan.name, caster: caster.name }),
    img: IMAGE,
    initiative: caster.initiative + plan.initiative_shift + Math.sign(plan.initiative_shift) * AFTER_TIES,
    hidden,
    defeated: false,
    flags: { [MODULE]: { round: combat.round } },
  };
}

/**
 * Clears the places of earlier rounds. It needs no server.
 * @param {import("../core/errors.mjs").Notices} notices
 */
export function clearOldPlaces(notices) {
  /** The turn may change again before a deletion has landed. */
  const going = new WeakSet();
  /** @param {any} combat */
  const clear = (combat) => {
    if (!game.user.isActiveGM) return;
    const isOld = (/** @type {any} */ each) => Number(roundOfPlace(each)) < combat.round && each !== combat.combatant;
    /** @type {any[]} */
    const old = combat.turns.filter((/** @type {any} */ each) => isOld(each) && !going.has(each));
    for (const place of old) going.add(place);
    const ids = old.map(({ id }) => id);
    if (ids.length) combat.deleteEmbeddedDocuments("Combatant", ids).catch(notices.failure);
  };
  Hooks.on("updateCombat", (combat, changes) => ("round" in changes || "turn" in changes) && clear(combat));
  for (const combat of game.combats) clear(combat);
}
