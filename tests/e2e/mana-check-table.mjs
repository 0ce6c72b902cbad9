/** The table that Mana Check's tests share: Ann plays the wizard Mira, and Bob the cleric Orin. */

import { beast, caster, fixturePacks, sword } from "../module/standin/index.mjs";
import { openTable } from "../module/table.mjs";

const SPELLS = "Fire Bolt,Shield,Cure Wounds,Mage Armor,Bless,Misty Step,Fireball,Cone of Cold,Wish".split(",");
const BEAST_PACKS = { modern: "dnd5e.actors24", legacy: "dnd5e.monsters" };

export async function openManaTable(t, { rules = "modern", spells = [] } = {}) {
  const party = {
    Ann: caster({ spells: [...SPELLS, ...spells], rules }),
    Bob: caster({ name: "Orin", class: "cleric", spells: ["Cure Wounds", "Fireball"], items: [sword()], rules }),
  };
  const beasts = { id: BEAST_PACKS[rules], label: "Beasts", type: "Actor", documents: [beast("Cat", 2)] };
  const table = await openTable(t, {
    system: "mana-check",
    party,
    world: { rules, packs: [...fixturePacks(), beasts] },
  });
  const { GM: gm, Ann: ann, Bob: bob } = table.users;
  const mira = ann.actor("Mira");

  /** Mira casts with these faces on the server's dice. Gives dnd5e's card, if the spell went off. */
  async function cast(name, faces, replies) {
    table.dice(faces);
    return (await table.cast(ann, "Mira", name, replies)).result?.message;
  }

  return {
    ...{ table, gm, ann, bob, mira, cast },
    hp: () => table.hp("Mira", ann)[0],
    /** How many spell levels are open, cantrips included. */
    open: () => table.points("Mira"),
    text: () => table.lastCard(ann).text,

    /** A subtest that begins with Mira rested, and out of any fight. */
    step: (name, play, options = {}) =>
      t.test(name, options, async () => {
        for (const combat of gm.game.combats.contents) await combat.delete();
        await mira.update({ "system.attributes.hp.value": 32, "system.traits.dr.value": [] });
        await table.rest(ann, "Mira");
        await play();
      }),

    /** What Mira's cast dialog says against a spell, or her card if there is nothing to choose. */
    async refusal(name, options = {}) {
      const use = mira.items.getName(name).use();
      let isOver = false;
      use.then(() => (isOver = true));
      await table.world.until(() => isOver || ann.document.querySelector(".lw-window-form .lw-form"));
      if (isOver) return (await table.quiet(), table.lastCard(ann).text);
      await table.fill(ann, ".lw-window-form", options);
      const shown = ann.document.querySelector(".lw-window-form").textContent;
      await table.attend(ann, use, { options: false });
      return shown;
    },

    /** Starts a fight in which Mira goes first. The function that it gives passes some turns. */
    async fight() {
      const ids = [mira.id, gm.actor("Orin").id];
      const combatants = ids.map((id, place) => ({ _id: id, actorId: id, initiative: 9 - place }));
      const combat = gm.game.combats.get(await table.world.add("Combat", { combatants }));
      await table.world.settle();
      await combat.startCombat();
      return async (turns) => {
        for (let turn = 0; turn < turns; turn++) await combat.nextTurn();
        await table.quiet();
      };
    },

    async wait(seconds) {
      await gm.game.time.advance(seconds);
      await table.quiet();
    },
  };
}
