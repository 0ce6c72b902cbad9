/** The uses of magic to sweep, read from stored documents alone. */

import {
  FEATURE_NAMES,
  caster,
  feature,
  fixedId,
  modernMonster,
  npcCaster,
  scroll,
  spell,
  srdFeatures,
  srdHeroes,
  srdMonsters,
  trinket,
  wand,
  withFreeCasting,
} from "../../module/standin/index.mjs";

/** What the features' own texts say, where dnd5e's data does not. `slots` is positive for those restored. */
const AT_WILL = `armor-of-shadows ascendant-step beast-speech chains-of-carceri eldritch-sight fiendish-vigor
  gift-of-the-depths mask-of-many-faces master-of-myriad-forms misty-visions one-with-shadows otherworldly-leap
  visions-of-distant-realms whispers-of-the-grave`.split(/\s+/);
const WITH_PACT_SLOT = `bewitching-whispers dreadful-word minions-of-chaos mire-the-mind sculptor-of-flesh
  sign-of-ill-omen thief-of-five-fates`.split(/\s+/);
const FAMILIARS = ["wild-companion", "pact-of-the-chain", "investment-of-the-chain-master"];

const activitiesOf = (item) => Object.values(item.system.activities ?? {});
const targetsOf = (activity) => activity.consumption?.targets ?? [];
const recordsSlots = (activity) =>
  targetsOf(activity).some(({ type, target }) => type === "spellSlots" || target?.startsWith("spells."));

/**
 * @returns `{source, casts, slots}`, or null for no magic. `slots` names what dnd5e does not record: "one" spent, "pact"
 *   spent, "all pact" restored, or "one back" for a first-level slot restored.
 */
function classify(item, activity) {
  const { identifier: id, method = item.system.preparation?.mode } = item.system;
  const index = activitiesOf(item).indexOf(activity);
  if (item.type === "spell") {
    if (item.flags?.dnd5e?.cachedFor || (activity.type !== "forward" && activity.consumption?.spellSlot === false))
      return null;
    const granted = activity.type === "forward" || ["innate", "atwill"].includes(method);
    return { source: granted ? "innate" : "spell", casts: true };
  }
  if (activity.type === "cast") {
    if (item.type === "feat") return { source: "innate", casts: true };
    if (item.system.type?.value === "scroll") return { source: "scroll", casts: true };
    return { source: item.system.uses?.max || targetsOf(activity).length ? "item" : "book", casts: true };
  }
  const familiar = FAMILIARS.includes(id) && activity.type === "summon";
  if (recordsSlots(activity)) return { source: "feature", casts: familiar };
  if (familiar || (AT_WILL.includes(id) && activity.type !== "attack")) return { source: "innate", casts: true };
  if (WITH_PACT_SLOT.includes(id)) return { source: "feature", casts: true, slots: "pact" };
  if (id === "primeval-awareness" || (id === "divine-smite" && !index)) return { source: "feature", slots: "one" };
  if (id === "eldritch-master") return { source: "feature", slots: "all pact" };
  const recovers = id === "arcane-recovery" || (id === "natural-recovery" && activity.name !== "Cast Spell");
  return recovers || id === "pearl-of-power" ? { source: "feature", slots: "one back" } : null;
}

function usesOf(item) {
  return activitiesOf(item).flatMap((activity) => {
    const kind = classify(item, activity);
    return kind
      ? { ...kind, item: item._id, activity: activity._id, name: `${item.name}: ${activity.name || activity.type}` }
      : [];
  });
}

/** A caster with slots up to level 5 of both kinds, and the features whose uses others spend. */
function host(name, items) {
  const stock = (title, source) => ({
    _id: fixedId(`host${title}`),
    name: title,
    type: "feat",
    _stats: { compendiumSource: source && `Compendium.dnd5e.classes24.Item.${source}` },
    system: { identifier: title.toLowerCase().replace(" ", "-"), uses: { max: "4", spent: 2 } },
  });
  const others = [
    stock("Wild Shape", "phbdrdWildShape0"),
    stock("Bardic Inspiration"),
    ...(items.some((item) => item.name === "Magical Cunning") ? [] : [stock("Magical Cunning", "phbwlkMagicalCun")]),
  ];
  const purse = trinket("Purse", { "flags.leywarden.extraPoints": 20 });
  const abilities = { int: 20, cha: 20 };
  const classes = { wizard: 8, druid: 2, warlock: 9 };
  return caster({ name, classes, abilities, spells: [], items: [...others, purse, ...items] });
}

/** Attuned, identified, with room for whatever it gives, and with no number that needs its class. */
function ready(data) {
  const item = JSON.parse(JSON.stringify(data).replace(/"@(scale|classes)\.[\w.-]+"/g, '"4"'));
  item._id ??= fixedId(item.name);
  Object.assign(item.system, item.type !== "feat" && { attuned: true, equipped: true, identified: true });
  return item;
}

const alone = (item) => ({ actor: host(item.name, [ready(item)]), uses: usesOf(ready(item)) });

/** Of a monster's many spells, the first of each way of paying. */
function ofMonster(actor, { all }) {
  const shape = ({ source, item, activity }) => {
    const owner = actor.items.find(({ _id }) => _id === item);
    const { consumption, activation } = owner.system.activities[activity];
    return JSON.stringify([source, consumption?.targets, activation?.type === "legendary", owner.system.level > 0]);
  };
  // A system may keep a monster's own highest spells from it, which is not what is swept here.
  const low = ({ source, item }) => source !== "spell" || actor.items.find(({ _id }) => _id === item).system.level < 3;
  const uses = actor.items.flatMap(usesOf).filter(low);
  return { actor, uses: uses.filter((use, index) => all || uses.findIndex((u) => shape(u) === shape(use)) === index) };
}

/** Groups of `{actor, uses}` that need no dnd5e documents. */
export function builtCases() {
  const items = [...FEATURE_NAMES.map(feature), wand("Fireball"), scroll("Haste"), withFreeCasting("Shield")];
  const innate = spell("Misty Step", { method: "innate", uses: { max: "1" } });
  const spells = ["Fire Bolt", "Magic Missile", spell("Light", { method: "atwill" }), innate];
  const monsters = [
    modernMonster(),
    npcCaster({ spells: spells.slice(0, 3) }),
    npcCaster({ level: 0, spells: [innate] }),
  ];
  const hosted = items.map(ready);
  return [
    { actor: host("Host", hosted), uses: hosted.flatMap(usesOf) },
    ...monsters.map((actor) => ofMonster(actor, { all: true })),
  ];
}

/** The same for dnd5e's own documents, by kind. */
export function srdCases({ all }) {
  const notOwn = (actor) => actor.items.flatMap(usesOf).filter(({ source }) => source !== "spell");
  const groups = {
    features: srdFeatures().map(alone),
    monsters: srdMonsters().map((actor) => ofMonster(actor, { all })),
    heroes: srdHeroes().map((actor) => ({ actor, uses: notOwn(actor) })),
  };
  return Object.entries(groups).map(([kind, cases]) => [kind, cases.filter(({ uses }) => uses.length)]);
}
