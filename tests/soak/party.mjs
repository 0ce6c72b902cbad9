/** Who sits at a table of the soak, and what they carry. */

import { feature } from "../module/standin/fixtures/features.mjs";
import { caster, npcCaster, sword, wand } from "../module/standin/index.mjs";

const SPELLS = [
  ["Light", "Magic Missile", "Shield", "Mage Armor", "Misty Step"],
  ["Fireball", "Haste", "Cone of Cold", "Moonbeam"],
];
const SECOND_CLASSES = ["sorcerer", "warlock", "cleric", "paladin"];
const GEAR = [() => feature("Font of Magic"), () => feature("Pearl of Power"), () => wand("Fireball", 400)];
/** No character has it, so its name in a player's chat can only be the monster's. */
export const MONSTER_SPELL = "Guiding Bolt";

/**
 * Adds two characters, the second of which both players own, and a monster. Each has a token.
 * @returns Each player's character, and the uuid of the monster's token.
 */
export async function addParty(world, random, variant) {
  const party = [
    { player: "Ann", name: "Mira", class: "wizard" },
    { player: "Bob", name: "Tam", class: SECOND_CLASSES[variant % SECOND_CLASSES.length] },
  ];
  for (const { player, ...who } of party) {
    const spells = SPELLS.map((list) => random.pick(list));
    const items = [sword(), random.pick(GEAR)()];
    const data = caster({ ...who, spells, items, level: random.between(5, 9) });
    await world.addToken(await world.addActor(data, { owners: ["Ann", player] }), { x: 0, y: 0 });
  }
  const monster = await world.addActor(npcCaster({ spells: [MONSTER_SPELL] }));
  return { party, token: await world.addToken(monster, { x: 200, y: 0 }) };
}
