/** Features that cast a spell or use spell slots, including those of which dnd5e's data says nothing. */

/** @import { Exchange, SlotOffer } from "../types/protocol.js" */

import { expensesOf, slotsOf, touchesSlots } from "./consumption.mjs";
import { identifierOf, whole } from "./fields.mjs";

/**
 * @typedef {object} Feature
 * @property {[id: string, level: number]} [casts]
 * @property {(actor: Actor) => Exchange} [exchange]
 * @property {(activities: Activity[]) => Activity[]} [through] The activities that do so, if not all but its attacks.
 * @property {number} [mostExtraDice] Each slot level above the first adds a damage die, up to this many.
 */

const TOP_LEVEL = 9;

/** @type {(highest: number) => SlotOffer[]} */
const upTo = (highest) => Array.from({ length: highest }, (_, index) => ({ level: index + 1 }));

/** @type {(direction: Exchange["direction"], all?: boolean) => (actor: Actor) => Exchange} */
const pactSlots = (direction, all) => (actor) => {
  const { level, max } = actor.system.spells.pact;
  return {
    direction,
    pact: true,
    offers: [{ level: whole(level, 1, TOP_LEVEL), count: all ? whole(max, 1, 100) : 1 }],
  };
};

/** @type {(className: string) => Feature} Slots below the sixth level, adding up to half the class's levels. */
const recovery = (className) => ({
  exchange(actor) {
    const levels = actor.classes[className]?.system.levels ?? actor.system.details.level;
    return { direction: "restore", offers: upTo(5), budget: whole(Math.ceil(levels / 2), 1, 100) };
  },
  through: (activities) => activities.slice(-1),
});

/** @type {Feature} */
const anySlot = { exchange: () => ({ direction: "spend", offers: upTo(TOP_LEVEL) }) };

/** @type {(id: string, level: number) => Feature} */
const casts = (id, level) => ({ casts: [id, level] });

/** @type {(id: string, level: number) => Feature} */
const castsWithPactSlot = (id, level) => ({ casts: [id, level], exchange: pactSlots("spend") });

/** @type {Feature} */
const familiar = { casts: ["find-familiar", 1], through: (all) => all.filter(({ type }) => type === "summon") };

/** By dnd5e's identifier, in both editions. @type {Record<string, Feature>} */
const KNOWN = {
  "arcane-recovery": recovery("wizard"),
  "natural-recovery": recovery("druid"),
  "eldritch-master": { exchange: pactSlots("restore", true) },
  "pearl-of-power": { exchange: () => ({ direction: "restore", offers: upTo(3) }) },
  "divine-smite": { ...anySlot, through: (activities) => activities.slice(0, 1), mostExtraDice: 3 },
  "primeval-awareness": anySlot,

  "bewitching-whispers": castsWithPactSlot("compulsion", 4),
  "dreadful-word": castsWithPactSlot("confusion", 4),
  "minions-of-chaos": castsWithPactSlot("conjure-elemental", 5),
  "mire-the-mind": castsWithPactSlot("slow", 3),
  "sculptor-of-flesh": castsWithPactSlot("polymorph", 4),
  "sign-of-ill-omen": castsWithPactSlot("bestow-curse", 3),
  "thief-of-five-fates": castsWithPactSlot("bane", 1),

  "armor-of-shadows": casts("mage-armor", 1),
  "ascendant-step": casts("levitate", 2),
  "beast-speech": casts("speak-with-animals", 1),
  "chains-of-carceri": casts("hold-monster", 5),
  "eldritch-sight": casts("detect-magic", 1),
  "fiendish-vigor": casts("false-life", 1),
  "gift-of-the-depths": casts("water-breathing", 3),
  "investment-of-the-chain-master": familiar,
  "mask-of-many-faces": casts("disguise-self", 1),
  "master-of-myriad-forms": casts("alter-self", 2),
  "misty-visions": casts("silent-image", 1),
  "one-with-shadows": casts("invisibility", 2),
  "otherworldly-leap": casts("jump", 1),
  "pact-of-the-chain": familiar,
  "visions-of-distant-realms": casts("arcane-eye", 4),
  "whispers-of-the-grave": casts("speak-with-dead", 3),
  "wild-companion": familiar,
};

/** These make some casts free, and leave it to the player to say which. */
const MAKES_CASTS_FREE = ["spell-mastery", "signature-spells", "divine-intervention", "dragon-companion"];
const ALLOWS_RITUALS = ["ritual-caster", "book-of-ancient-secrets"];

/**
 * @param {Activity} activity
 * @returns {Feature | undefined} What its identifier tells. An item that records slots or casts itself knows better.
 */
export function knownFeature({ item, id }) {
  const identifier = item.type !== "spell" && identifierOf(item);
  if (!identifier || !Object.hasOwn(KNOWN, identifier)) return undefined;
  const { through = (all) => all.filter(({ type }) => type !== "attack"), ...feature } = KNOWN[identifier];
  /** @type {Activity[]} */
  const activities = item.system.activities.contents;
  if (activities.some(({ type }) => type === "cast") || !through(activities).some((each) => each.id === id))
    return undefined;
  if (!activities.some(touchesSlots)) return feature;
  return feature.casts && { casts: feature.casts };
}

/**
 * @param {Activity} activity
 * @returns {Exchange | undefined} Its offers hold all of the activity's other costs.
 */
export function exchangeOf(activity) {
  if (!touchesSlots(activity)) {
    const known = knownFeature(activity)?.exchange?.(activity.actor);
    const expenses = known?.budget ? [] : expensesOf(activity);
    return known && { ...known, offers: known.offers.map((offer) => ({ ...offer, expenses })) };
  }
  const steps = stepsOf(activity);
  const offers = steps.map(({ level, count, expenses }) => ({
    level,
    count: whole(Math.abs(count), 1, 100),
    expenses,
  }));
  return { direction: steps[0].count < 0 ? "restore" : "spend", pact: steps[0].pact, offers };
}

/** @type {(activity: Activity, level: number) => number} The step of dnd5e's scaling that uses a slot of this level. */
export function scalingFor(activity, level) {
  if (touchesSlots(activity)) return stepsOf(activity).find((step) => step.level === level)?.scaling ?? 0;
  return knownFeature(activity)?.mostExtraDice ? level - 1 : 0;
}

/**
 * One for each slot level that its scaling reaches.
 * @param {Activity} activity
 */
function stepsOf(activity) {
  const { allowed, max } = activity.consumption.scaling;
  const most = allowed ? dnd5e.utils.simplifyBonus(max, activity.getRollData()) || TOP_LEVEL : 1;
  const steps = Array.from({ length: whole(most, 1, TOP_LEVEL) }, (_, scaling) => {
    // Formulas read @scaling from the item.
    const item = activity.item.clone({ "flags.dnd5e.scaling": scaling }, { keepId: true });
    const scaled = item.system.activities.get(activity.id);
    return { scaling, ...slotsOf(scaled, scaling), expenses: expensesOf(scaled, scaling) };
  });
  return steps.filter((step, index) => !index || step.level > steps[index - 1].level);
}

/** @type {(activity: Activity | undefined) => number} The damage dice that a higher slot adds to such a feature. */
export function extraDice(activity) {
  const most = activity?.item && knownFeature(activity)?.mostExtraDice;
  return most ? whole(activity.item.flags.dnd5e?.scaling, 0, most) : 0;
}

/**
 * @param {Actor} actor
 * @returns {{freeFeature: string, ritualFeat: boolean}}
 */
export function castingFeatures(actor) {
  /** @type {Array<[string, Item]>} */
  const feats = actor.items.contents.flatMap((/** @type {Item} */ item) =>
    item.type === "feat" ? [[identifierOf(item), item]] : [],
  );
  // Natural Recovery gives a free cast only in 2024, where it has a second activity for that.
  const frees = feats.find(
    ([id, item]) => MAKES_CASTS_FREE.includes(id) || (id === "natural-recovery" && item.system.activities.size > 1),
  );
  return { freeFeature: frees?.[1].name ?? "", ritualFeat: feats.some(([id]) => ALLOWS_RITUALS.includes(id)) };
}
