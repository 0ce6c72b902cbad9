/** How far each combat has been reported to the server, and the turns that lie between there and the tracker. */

/** @import { Entry } from "../offline/queue.mjs" */
/** @import { Place } from "../world/records.mjs" */

import { reportedTurns } from "../world/records.mjs";
import { casterId, worldTime } from "../world/state.mjs";

/** @typedef {Place & {combat: string, ended: string, started: string, time: number}} Turn `ended` and `started` are casters. */

const MOST_ROUNDS = 100;

/** @type {(a: Pick<Place, "round" | "turn">, b: Pick<Place, "round" | "turn">) => boolean} */
export function isAfter(a, b) {
  return (a.round - b.round || a.turn - b.turn) > 0;
}

/** @type {(combat: any, prior: Place | undefined, current: Place, time: number) => Turn} */
export function turnBetween(combat, prior, { round, turn, combatantId }, time) {
  const casterAt = (/** @type {string} */ id) => {
    const actor = combat.combatants.get(id)?.actor;
    return actor ? casterId(actor) : "";
  };
  const ended = prior?.round ? casterAt(prior.combatantId) : "";
  return { combat: combat.id, round, turn, combatantId, ended, started: casterAt(combatantId), time };
}

/** @param {Turn} reported */
export function noteTurn({ combat, round, turn, combatantId }) {
  return reportedTurns.update((old) => {
    const running = Object.entries(old?.combats ?? {}).filter(([id]) => game.combats.has(id));
    return { combats: { ...Object.fromEntries(running), [combat]: { round, turn, combatantId } } };
  });
}

/** What happened before the world joined its table is not replayed. */
export function startCountingTurns() {
  const running = game.combats.filter((/** @type {any} */ combat) => combat.started);
  const placeOf = (/** @type {any} */ { id, round, turn, combatant }) => [
    id,
    { round, turn, combatantId: combatant?.id },
  ];
  return reportedTurns.update((old) => old ?? { combats: Object.fromEntries(running.map(placeOf)) });
}

/** @type {(turn: Turn, entry: Entry) => boolean} Whether this turn had begun when the entry was queued. */
export function hadBegun(turn, { turns }) {
  const place = turns?.[turn.combat];
  return Boolean(place && !isAfter(turn, place));
}

/** @returns {Turn[]} Of every running combat, each one's in order. */
export function missedTurns() {
  if (!reportedTurns.value) return [];
  return game.combats.contents.flatMap((/** @type {any} */ combat) => (combat.started ? missedIn(combat) : []));
}

/** @type {(combat: any) => Turn[]} */
function missedIn(combat) {
  const last = reportedTurns.value?.combats[combat.id];
  // Combatants may have joined or left since.
  const index = combat.turns.findIndex((/** @type {any} */ { id }) => id === last?.combatantId);
  /** @type {Place | undefined} */
  let prior = last && { ...last, turn: index < 0 ? last.turn : index };
  const turns = [];
  for (let round = Math.max(prior?.round || 1, combat.round - MOST_ROUNDS); round <= combat.round; round++) {
    for (const [turn, { id, isDefeated }] of combat.turns.entries()) {
      const place = { round, turn, combatantId: id };
      const skipped = isDefeated && combat.settings?.skipDefeated;
      if (skipped || (prior && !isAfter(place, prior)) || isAfter(place, combat)) continue;
      // As when it is live, a round's first turn comes before the clock's step.
      const roundsAgo = combat.round - (prior?.round || round);
      turns.push(turnBetween(combat, prior, place, worldTime() - roundsAgo * CONFIG.time.roundTime));
      prior = place;
    }
  }
  return turns;
}
