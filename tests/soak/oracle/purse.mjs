/** A caster's points, added up from the events of the rulings that stand. */

const DAY = 86_400;

export const emptyPurse = () => ({ counters: {}, holds: {}, pacts: {} });

export function withEvents(purse, events = []) {
  const next = { counters: { ...purse.counters }, holds: { ...purse.holds }, pacts: { ...purse.pacts } };
  for (const event of events) CHANGES[event.event]?.(next, event);
  return next;
}

const CHANGES = {
  counted({ counters }, { name, value, how = "add", cap = Infinity }) {
    const old = counters[name] ?? 0;
    counters[name] = Math.max(0, Math.min(cap, { add: old + value, set: value, raise: Math.max(old, value) }[how]));
  },
  begun({ holds, pacts }, { entry: { id, kind, data, points, rest, days = 0, began = 0 } }) {
    if (kind === "pact" || kind === "lent") pacts[id] = data;
    if (points) holds[id] = { points, returns: Boolean(rest), days, began, nights: 0 };
  },
  released({ holds }, { id }) {
    if (holds[id]) holds[id] = { ...holds[id], returns: true };
  },
  revised({ pacts }, { id, data }) {
    if (pacts[id]) pacts[id] = { ...pacts[id], ...data };
  },
  ended({ holds, pacts }, { id }) {
    delete pacts[id];
    delete holds[id];
  },
  rested({ holds }, { length, time, days }) {
    for (const [id, hold] of Object.entries(holds)) {
      const nights = hold.nights + days;
      const isDue = Math.max(nights, (time - hold.began) / DAY) >= hold.days;
      if (hold.returns && length === "long" && isDue) delete holds[id];
      else holds[id] = { ...hold, nights };
    }
  },
};

/** What the pool would hold with nothing spent. */
export function ceiling({ counters, holds }, maximum) {
  const held = Object.values(holds).reduce((sum, { points }) => sum + points, 0);
  return Math.max(0, maximum + (counters["points.bonus"] ?? 0) - held);
}

/** River & Rain's temporary and borrowed slots. */
export function slotsOffSheet({ counters, pacts }) {
  return (counters.temp_slots ?? 0) + Object.values(pacts).filter(({ slot }) => slot === "held").length;
}

/** The sheet's key for each slot that a pact keeps from coming back. */
export const slotsLent = ({ pacts }) => Object.values(pacts).flatMap(({ key }) => key ?? []);

/** Mana Check counts the levels that are closed, where the others count the points spent. */
export function pointsLeft(purse, maximum) {
  const spent = purse.counters["points.spent"] ?? purse.counters.closed ?? 0;
  return Math.max(0, ceiling(purse, maximum) - spent);
}
