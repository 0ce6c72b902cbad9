/** What an actor's hit points, exhaustion and slots should be, from the ledger's deltas and dnd5e's own writes. */

import { keysOf, sameVitals } from "./witness.mjs";

const MOST_EXHAUSTION = 6;
const TRAIL = 8;
const clamp = (value, most) => Math.max(0, Math.min(value, most));

function withDeltas(vitals, { hp = 0, max_hp = 0, temp_hp = 0, exhaustion = 0, slots = {} }, bounds) {
  const next = { ...vitals };
  // A burned Constitution may already have taken the maximum below zero.
  next.tempmax = Math.max(Math.min(-bounds.hp, vitals.tempmax), vitals.tempmax + max_hp);
  if (hp || max_hp) next.hp = clamp(clamp(vitals.hp, bounds.hp + vitals.tempmax) + hp, bounds.hp + next.tempmax);
  next.temp = Math.max(0, vitals.temp + temp_hp);
  next.exhaustion = clamp(vitals.exhaustion + exhaustion, MOST_EXHAUSTION);
  for (const [key, delta] of Object.entries(slots)) {
    next[key] = clamp((vitals[key] ?? 0) + delta, Math.max(vitals[key] ?? 0, bounds.slots[key] ?? 0));
  }
  return next;
}

function difference(start, end) {
  const moved = keysOf(start, end).map((key) => [key, (end[key] ?? 0) - (start[key] ?? 0)]);
  const { hp, temp, tempmax, exhaustion, ...slots } = Object.fromEntries(moved);
  return { hp, temp_hp: temp, max_hp: tempmax, exhaustion, slots };
}

/**
 * A rest that the ledger puts after a ruling has already given back what that ruling took. A long one that found no
 * exhaustion still has a level to lift, which this uses up.
 */
function outlasting(deltas, rests) {
  if (!rests.some(({ length }) => length === "long"))
    return rests.length ? { ...deltas, slots: { ...deltas.slots, pact: 0 } } : deltas;
  const { exhaustion = 0 } = deltas;
  const lifting = rests.filter(({ isSpare }) => isSpare).slice(0, Math.max(0, exhaustion));
  for (const rest of lifting) rest.isSpare = false;
  return { exhaustion: exhaustion - lifting.length };
}

export class SheetModel {
  /** Leaves out damage and healing that landed unruled, which count once the ledger has them. */
  vitals;
  /** The ledger's rulings for this actor that no write has carried yet. */
  due = [];
  applied = 0;
  /** What other actors' rulings heal, or take back, of any creature that is near enough. */
  nearby = [];
  /** The rests that dnd5e has finished and whose rulings are not applied yet. */
  #rests = [];
  /** Two writes crossed, and the sheet has not yet come to hold both. */
  #awaitsRepair = false;
  /** The latest writes, to explain a fault. */
  #trail = [];

  constructor(actor, fault, count) {
    Object.assign(this, { actor, fault, count });
  }

  #rest({ rest, bounds }) {
    const { exhaustion } = this.vitals;
    this.#rests.push({ length: rest, isSpare: rest === "long" && !exhaustion });
    if (rest === "long") this.vitals = { ...this.vitals, exhaustion: Math.max(0, exhaustion - 1) };
    const restored =
      rest === "long" ? { hp: bounds.hp, temp: 0, tempmax: 0, ...bounds.slots } : { pact: bounds.slots.pact };
    this.vitals = { ...this.vitals, ...restored };
  }

  write(event) {
    const { seen, before, after, bounds, isBehind, byModule, number, unruledHarm } = event;
    this.vitals ??= before;
    // Foundry stores whole values, so the later of two writes that cross wipes out the earlier until it is repaired.
    this.#awaitsRepair ||= isBehind;
    if (event.rest) this.#rest(event);

    const earlier = this.vitals;
    let twice;
    if (number > this.applied) twice = this.#applyThrough(number, event);
    else if (number < this.applied) this.fault("duplicated", `ruling ${number} was written after ${this.applied}.`);
    else if (event.isNearbyHealing) this.#takeHealing(event);
    else if (!byModule) this.#followSystem(event);
    if (seen.hp !== before.hp && event.written("hp") && !event.rest) this.count("hit point writes crossed");
    const by = [event.user, number, event.rest, byModule && "module", unruledHarm && "unruled"].filter(Boolean);
    const line = `${by.join(" ")}: saw ${seen.hp}, ${before.hp} to ${after.hp} of ${bounds.hp}, due ${this.vitals.hp}`;
    this.#trail = [...this.#trail, line].slice(-TRAIL);
    if (unruledHarm) return;

    const shown = (vitals) => ({ ...vitals, hp: clamp(vitals.hp, bounds.hp + vitals.tempmax) });
    if (!sameVitals(shown(this.vitals), shown(after))) {
      if (this.#awaitsRepair) return;
      const repeated = number && (!twice || sameVitals(twice, after));
      const story = JSON.stringify({ earlier, expected: this.vitals, before, after, ...this.story() });
      this.fault(repeated ? "duplicated" : "diverged", `at ruling ${this.applied}, ${story}`);
    }
    this.accept(after);
  }

  accept(vitals) {
    [this.vitals, this.#awaitsRepair] = [vitals, false];
  }

  story() {
    return { hitPoints: this.#trail };
  }

  /** Gives what the sheet would be if the ruling landed twice. */
  #applyThrough(number, { bounds, seen, seenUnruled, isBehind }) {
    while (this.due[0]?.number < number) this.fault("lost", `ruling ${this.due.shift().number} was never applied.`);
    this.applied = number;
    if (this.due[0]?.number !== number) return void this.fault("lost", `the ledger lacks ruling ${number}.`);
    const ruling = this.due.shift();
    if (ruling.kind === "rest" && ruling.root === number) this.#rests.shift();
    const deltas = outlasting(ruling.deltas[this.actor], this.#rests);
    if (Object.keys(ruling.deltas[this.actor]).length) this.count("rulings with deltas");
    // A ruling that crossed another write counts as the first of the two, so it meets the bounds of the sheet that it saw.
    const start = isBehind ? { ...seen, hp: clamp(seen.hp - seenUnruled, bounds.hp + seen.tempmax) } : this.vitals;
    const end = withDeltas(start, deltas, bounds);
    this.vitals = isBehind ? withDeltas(this.vitals, difference(start, end), bounds) : end;
    return withDeltas(this.vitals, deltas, bounds);
  }

  #takeHealing({ seen, after, bounds }) {
    const most = bounds.hp + seen.tempmax;
    const moved = after.hp - clamp(seen.hp, most);
    const fits = (by) => (by > 0 ? after.hp === clamp(seen.hp + by, most) : by <= moved && moved <= 0);
    const index = this.nearby.findIndex(fits);
    if (index < 0) this.fault("duplicated", `no ruling is left to change its hit points by ${moved}.`);
    else this.nearby.splice(index, 1);
    this.count("healed by a neighbour");
    this.vitals = withDeltas(this.vitals, { hp: moved }, bounds);
  }

  /** dnd5e's own damage, healing and rests. Its other writes only keep exhaustion in step with its effect. */
  #followSystem({ seen, after, written, byGM, bounds, rest, unruledHarm }) {
    const vitals = (this.vitals = { ...this.vitals });
    for (const key of byGM ? [] : keysOf(seen, after).filter(written)) {
      if (key === "exhaustion") continue;
      const moved = Math.max(0, (vitals[key] ?? 0) + (after[key] ?? 0) - (seen[key] ?? 0));
      const isSheetAhead = this.#awaitsRepair || (unruledHarm && key === "hp");
      vitals[key] = rest || !isSheetAhead ? (after[key] ?? 0) : moved;
      if (key === "hp" && !rest) vitals.hp = clamp(vitals.hp, bounds.hp + after.tempmax);
    }
  }
}
