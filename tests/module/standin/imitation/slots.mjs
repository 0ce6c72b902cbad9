// For each spell level, the caster levels at which one more slot of it is gained.
const SLOT_GAINS = [[1, 1, 2, 3], [3, 3, 4], [5, 5, 6], [7, 8, 9], [9, 10, 18], [11, 19], [13, 20], [15], [17]];
const PACT_GAINS = [1, 2, 11, 17];
const DIVISORS = { full: 1, half: 2, artificer: 2, third: 3 };

const gainedBy = (level, gains) => gains.filter((gain) => gain <= level).length;

/** The combined level of `[{progression, levels}]` for ordinary slots. */
export function casterLevel(classes, rules = "modern") {
  const casters = classes.filter(({ progression }) => progression in DIVISORS);
  return casters.reduce((sum, { progression, levels }) => {
    const share = levels / DIVISORS[progression];
    const roundsUp = progression === "artificer" || (progression === "half" && rules === "modern");
    return sum + (roundsUp || (casters.length === 1 && share >= 1) ? Math.ceil(share) : Math.floor(share));
  }, 0);
}

export function pactLevel(classes) {
  return classes.reduce((sum, { progression, levels }) => sum + (progression === "pact" ? levels : 0), 0);
}

/** The size and level of every kind of slot. */
export function slotsFor(classes, rules) {
  const level = casterLevel(classes, rules);
  const pact = pactLevel(classes);
  const slot = (gains, index) => [
    `spell${index + 1}`,
    { type: "spell", level: index + 1, max: gainedBy(level, gains) },
  ];
  return {
    ...Object.fromEntries(SLOT_GAINS.map(slot)),
    pact: { type: "pact", level: Math.min(5, Math.ceil(pact / 2)), max: gainedBy(pact, PACT_GAINS) },
  };
}
