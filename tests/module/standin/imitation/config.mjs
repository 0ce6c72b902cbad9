import { host } from "../core/host.mjs";

const labelled = (keys, more) => Object.fromEntries(keys.split(" ").map((key) => [key, { label: key, ...more }]));

const SKILLS = {
  str: "ath",
  dex: "acr slt ste",
  int: "arc his inv nat rel",
  wis: "ani ins med prc sur",
  cha: "dec itm prf per",
};
const CONDITIONS =
  "blinded charmed deafened exhaustion frightened grappled incapacitated invisible paralyzed petrified poisoned prone " +
  "restrained stunned unconscious silenced burning bleeding cursed diseased surprised transformed dehydration malnutrition";

export const DND5E = {
  abilities: labelled("str dex con int wis cha"),
  skills: Object.assign({}, ...Object.entries(SKILLS).map(([ability, keys]) => labelled(keys, { ability }))),
  bloodied: { threshold: 0.5 },
  armorTypes: {
    light: "Light Armor",
    medium: "Medium Armor",
    heavy: "Heavy Armor",
    natural: "Natural",
    shield: "Shield",
  },
  armorProficienciesMap: { natural: true, clothing: true, light: "lgt", medium: "med", heavy: "hvy", shield: "shl" },
  conditionTypes: { ...labelled(CONDITIONS), ...labelled("unconscious", { riders: ["prone"] }) },
  statusEffects: labelled("dead stable sleeping concentrating"),
  damageTypes: {
    ...labelled("acid cold fire force lightning necrotic poison psychic radiant thunder"),
    ...labelled("bludgeoning piercing slashing", { isPhysical: true }),
  },
  healingTypes: labelled("healing temphp maximum"),
  spellSchools: labelled("abj con div enc evo ill nec trs"),
  activityActivationTypes: { legendary: { consume: { property: "resources.legact" } } },
  spellcasting: { ...labelled("atwill innate ritual"), ...labelled("spell pact", { slots: true, prepares: true }) },
  movementUnits: {
    ft: { conversion: 1 },
    mi: { conversion: 5280 },
    m: { conversion: 10 / 3 },
    km: { conversion: 10000 / 3 },
  },
  weaponTypeMap: { simpleM: "melee", simpleR: "ranged", martialM: "melee", martialR: "ranged", siege: "ranged" },
  get transformation() {
    const settings = isLegacy() ? { keep: [] } : { keep: ["hp"], tempFormula: "@source.attributes.hp.max" };
    return { presets: { polymorph: { settings } } };
  },
  restTypes: {
    short: { duration: { normal: 60, gritty: 480, epic: 1 }, recoverPeriods: ["sr"] },
    long: {
      duration: { normal: 480, gritty: 10080, epic: 60 },
      recoverPeriods: ["lr", "sr"],
      ...{ newDay: true, recoverTemp: true, recoverTempMax: true, exhaustionDelta: -1 },
    },
  },
};
Object.assign(DND5E.conditionTypes.exhaustion, { levels: 6, reduction: { rolls: 2, speed: 5 } });
for (const key of ["paralyzed", "petrified", "stunned", "unconscious"])
  DND5E.conditionTypes[key].statuses = ["incapacitated"];
for (const key of ["dead", "sleeping"]) DND5E.statusEffects[key].statuses = ["incapacitated"];

export const staticId = (name) => `dnd5e${name}`.padEnd(16, "0").slice(0, 16);
export const formatIdentifier = (name) => name.replaceAll("/", "-").slugify({ strict: true });
export const isSix = () => host.system.manifest.version.startsWith("6.");
export const isLegacy = () => game.settings.get("dnd5e", "rulesVersion") === "legacy";

/** The value of a formula without dice, and 0 for any other. */
export function flatValue(formula, data = {}) {
  if (!formula) return 0;
  if (Number.isNumeric(formula)) return Number(formula);
  const roll = new Roll(formula, data);
  return roll.isDeterministic ? roll.evaluateSync().total : 0;
}
