/**
 * What a use of magic should cost under each system's default rules, as docs/systems and docs/features.md give them.
 * Each function gets a `use` (see `describeUse`) and returns what should be true afterwards: `left` in the pool, and
 * the change in `hp`, `max_hp` or the number of `slots`. What it leaves out is not checked.
 */

const sum = (numbers) => numbers.reduce((total, each) => total + each, 0);
const modifier = (score) => Math.floor((score - 10) / 2);
const slotsWorth = ({ slots }, worth) => sum(slots.map(([, level, , most]) => most * worth(level)));
const paying = ({ left }, cost) => Math.max(0, left - cost);

const BASE_COSTS = [1, 2, 3, 5, 6, 7, 9, 10, 10, 10];
/** Of the spells in play, those whose further darts need no new casting. */
const REPEATING = ["magic-missile"];
const SCALABLE = ["magic-missile", "guiding-bolt", "moonbeam", "fireball", "cone-of-cold"];
const PREPARING = ["wizard", "cleric", "paladin", "druid", "artificer"];
const AUGMENTATIONS = {
  range: 1 / 2,
  area: 1,
  "damage-die": 1,
  disadvantage: 2,
  "no-concentration": 2,
  "no-material": 1 / 3,
};

function veylantia(use) {
  const { spell, sheet, options, check, isFree } = use;
  const tooHigh = Math.max(0, spell.level - Math.min(9, Math.ceil(sheet.level / 2)));
  const surges = options.surge && (tooHigh || !use.known);
  const invests = options.invest && options.invest !== "no";
  const storing = Number(Boolean(invests && !spell.duration));
  const usual = use.cost ?? (surges ? 3 + tooHigh : Math.min(1, isFree && !invests ? 0 : spell.level)) + storing;
  const natural = surges && !use.forced && check?.face;
  // The point for storing is paid only if the spell works, and no natural roll changes it.
  const extra = Math.min(storing, usual);
  const cost = (usual - extra) * ({ 1: 2, 20: 0 }[natural] ?? 1) + (use.succeeds ? extra : 0);
  // Constitution that is given lowers the maximum first, and a surge can take only what is left of it.
  const { con } = sheet.abilities;
  const given = sheet.npc ? 0 : sheet.level * (modifier(con) - modifier(con - use.constitutionGiven));
  const harm = Math.min(sum(use.faces(6)), Math.max(0, sheet.max_hp - given));
  return { left: paying(use, options.invest === "constitution" ? 0 : cost), max_hp: surges ? -harm : 0 };
}

/** The surges that give or take points, by their place in the table and their faces. */
const POINT_SURGES = [
  { row: 8, faces: [25, 26], points: 2 },
  { row: 20, faces: [63, 64], points: -2 },
  { row: 34, faces: [100], points: 5 },
];

function londolon(use) {
  const { spell, options, isFree } = use;
  const rank = spell.level && (options.level ?? spell.level);
  const extra = options.improvised ? (options.extra_cost ?? 0) : 0;
  const left = paying(use, use.cost ?? Math.max(0, (isFree ? 0 : rank) + extra));
  const surge = use.drawn("surge", "Wild magic surge");
  if (!surge) return { left, hp: 0 };
  const { points = 0 } = POINT_SURGES.find(({ row, faces }) => row === surge.row || faces.includes(surge.face)) ?? {};
  return { left: Math.max(0, Math.min(use.ceiling, left + points)) };
}

function candlebre(use) {
  const { spell, options, check, isFree, succeeds } = use;
  const base = BASE_COSTS[spell.level];
  const isUnprepared = spell.level && PREPARING.includes(use.casterClass) && !use.prepared;
  const augmentations = sum((options.augment ?? []).map((name) => Math.ceil(base * AUGMENTATIONS[name])));
  const scalesByLevel = (options.scalable ?? SCALABLE.includes(spell.id)) && !isFree && !use.pactSlot;
  const levelsAsked = scalesByLevel ? (options.level ?? spell.level) - spell.level : 0;
  const scaling = base * (options.scaling ?? levelsAsked);
  const cost = use.cost ?? (isFree ? 0 : base * (isUnprepared ? 2 : 1)) + augmentations + scaling;
  const paid = Math.min(cost, use.left);
  const margin = succeeds && check ? check.total - use.dc : 0;
  const refund = sum([margin >= 6 && !isFree && base, margin >= 10 && augmentations, margin >= 14 && scaling]);
  const retargeting = margin >= 10 && (use.answers.retarget === "retarget" || options.retarget) ? spell.level : 0;
  return { left: Math.max(0, use.left - paid + Math.min(refund, paid) - retargeting) };
}

const [REOPENING_BOON, BLOWBACK] = [5, 1];

/** Its pool is the number of spell levels still open. */
function manaCheck(use) {
  const { spell, options, check, left, answers, succeeds } = use;
  const rowOf = (...table) => use.drawn(...table)?.face ?? use.drawn(...table)?.row;
  const level = spell.level && (options.level ?? spell.level);
  const missed = use.forced ? use.forced === "failure" : check?.face !== 20 && check?.total < 10 + level;
  const rescued = missed && succeeds && answers.rescue === "burnout";
  const burnouts = Number(level >= left && (options.burnout ?? use.unsettled)) + Number(rescued);
  const hp = burnouts && -Math.min(use.sheet.hp, use.cost ?? burnouts * (10 + level));
  const reopened = Number(rowOf("critical", "Critical success") === REOPENING_BOON);
  return {
    left: succeeds && !rescued ? Math.min(use.ceiling, left + reopened) : Math.min(left, level),
    ...(rowOf("mishap", "Mishap") !== BLOWBACK && { hp }),
  };
}

/** A cost that a GM has raised, or that no fitting slot can pay, takes whichever slots there are. */
function spendingSlots({ sheet, offSheet, cost }, usual) {
  return { slots: -Math.min(cost ?? usual, offSheet + sum(sheet.slots.map(([, , value]) => value))) };
}

const riverAndRain = (use) => spendingSlots(use, Number(use.spell.level > 0 && !use.isFree));

/** `pool` is the maximum for a sheet, and `worth` the points that a feature trades for a slot. */
export const SYSTEMS = {
  veylantia: {
    cast: veylantia,
    pool: ({ abilities, ability, level }) => 2 + modifier(abilities[ability]) + Math.max(0, level - 9),
    worth: (level) => level,
  },
  londolon: { cast: londolon, pool: (sheet) => slotsWorth(sheet, (level) => level), worth: (level) => level },
  candlebre: {
    cast: candlebre,
    pool: (sheet) => Math.round((slotsWorth(sheet, (level) => BASE_COSTS[level]) * 92) / 27),
    worth: (level) => BASE_COSTS[level],
  },
  "mana-check": { cast: manaCheck, pool: () => 10 },
  "river-and-rain": { cast: riverAndRain },
};

/** A feature that spends or restores one slot. */
function exchange({ worth, pool }, use) {
  const { left, slotLevel, succeeds, sheet, lent } = use;
  const spends = use.exchange.direction === "spend";
  // A feature that fails restores nothing.
  if (!spends && !succeeds) return { left, slots: 0 };
  if (!pool && spends) return spendingSlots(use, 1);
  const hasRoom = ([key, level, value, most]) =>
    level === slotLevel && value + lent.filter((each) => each === key).length < most;
  if (!pool) return { slots: Number(sheet.slots.some(hasRoom)) };
  if (!worth && spends) return { left: succeeds ? left : Math.min(left, slotLevel) };
  if (!worth) return { left: left <= slotLevel ? left + 1 : left };
  if (spends) return { left: paying(use, use.cost ?? worth(slotLevel)) };
  return { left: Math.min(use.ceiling, left + worth(slotLevel)) };
}

export function priceOf(system, use) {
  if (use.isRepeat) return { left: use.left, hp: 0, slots: 0 };
  if (use.source === "item") return { left: use.left, hp: 0, slots: 0, charges: use.options.free ? 0 : -1 };
  return use.exchange ? exchange(system, use) : system.cast(use);
}

/** What the player asked for and the GM decided, and what the dice showed. It leaves out all that was charged. */
export function describeUse({ command, tweaks = {}, card, outcome, leaning, unsettled = false, facts = {} }, sheet) {
  const options = { ...command.options, ...tweaks.facts };
  const rolls = (card.rows ?? []).filter(({ dice }) => dice?.length);
  const faces = (size) => rolls.flatMap(({ dice }) => dice.flatMap((each) => (each.size === size ? each.faces : [])));
  /** The `face` rolled on a random table, or else the `row` that somebody picked. */
  const drawn = (purpose, title) => {
    const row = card.rows?.find(({ text }) => text[1]?.table?.[0] === title);
    if (row?.dice) return { face: row.dice[0].faces[0] };
    return row && { row: Number(tweaks.rows?.[`${purpose} row`] ?? tweaks.answers?.[`${purpose} row`]) };
  };
  // A feature that is used without its form, or above the caster's highest slot, takes the slot that its card names.
  const slotNamed = valuesOfRow(card, "For a level {level} slot.")?.level;
  return {
    ...{
      sheet,
      options,
      faces,
      drawn,
      unsettled,
      spell: command.spell,
      source: command.source,
      exchange: command.exchange,
    },
    known: options.known ?? command.known ?? true,
    prepared: options.prepared ?? command.prepared ?? true,
    casterClass: command.caster_class || sheet.classes?.[0]?.id,
    isRepeat: Boolean(options.repeat && REPEATING.includes(command.spell.id) && (command.running ?? "no") !== "no"),
    isFree: Boolean(options.free),
    pactSlot: command.pact_slot,
    cost: tweaks.cost,
    forced: tweaks.outcome,
    answers: tweaks.answers ?? {},
    succeeds: (leaning ?? outcome) !== "failure",
    check: rolls[0] && { face: keptFace(rolls[0].dice[0]), total: rolls[0].total },
    dc: facts.dc,
    slotLevel: sheet.slots.some(([, level]) => level >= Number(options.slot_level))
      ? Number(options.slot_level)
      : slotNamed,
  };
}

const keptFace = ({ faces, keep }) => (keep === "lowest" ? Math.min(...faces) : Math.max(...faces));

export const valuesOfRow = ({ rows }, words) => rows?.find(({ text }) => text[0] === words)?.text[1];
