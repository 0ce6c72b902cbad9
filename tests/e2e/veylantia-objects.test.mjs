/** Magic put into weapons and ammunition. Mira is a level 5 wizard with Intelligence 16: 5 points and save DC 14. */

import assert from "node:assert/strict";
import { test } from "node:test";
import { workflowOf } from "../module/midi.mjs";
import {
  activityOf,
  applyEffect,
  attack,
  dropCreature,
  handOver,
  lastMessage,
  lastRoll,
  levelOf,
  target,
  targetsOn,
  withEffect,
} from "../module/playing.mjs";
import { arrows, bow, caster, plain, spell, sword } from "../module/standin/index.mjs";
import { openTable } from "../module/table.mjs";

const [HIT, MISS] = [15, 2];

/** A one-target spell that adds its caster's modifier, so that a roll shows whose it is. */
function sting() {
  const data = spell("Guiding Bolt", { identifier: "sting", duration: { units: "inst" } });
  Object.values(data.system.activities)[0].damage.parts[0].bonus = "@mod";
  return { ...data, name: "Sting", _stats: {} };
}

/** The same spell as a GM would write it for three targets. */
function swarm() {
  const data = sting();
  const system = { ...data.system, identifier: "swarm", target: { affects: { type: "creature", count: "3" } } };
  return { ...data, _id: "swarmSpell000000", name: "Swarm", system };
}

test("spells stored in weapons", async (t) => {
  const party = {
    Ann: caster({
      spells: ["Fireball", "Magic Missile", "Misty Step", sting(), swarm()],
      items: [bow(), arrows(), sword()],
    }),
    Bob: caster({ name: "Brak", class: "fighter", level: 1, spells: [], items: [bow()] }),
    Cat: caster({ name: "Cleo", class: "rogue", spells: [] }),
  };
  const table = await openTable(t, { party });
  const { GM: gm, Ann: ann, Bob: bob, Cat: cat } = table.users;
  const [ogre, troll] = [await dropCreature(table, "Ogre"), await dropCreature(table, "Troll")];
  const store = async (name, item) => {
    await table.rest(ann, "Mira");
    const options = { spell: name, item: ann.actor("Mira").items.getName(item).uuid };
    await table.act(ann, "Mira", "store", { options });
  };
  const shoot = (face) =>
    attack(table, bob, "Brak", "Longbow", face, { ammunition: bob.actor("Brak").items.getName("Arrows").id });
  const spellCard = () => table.usages().at(-1);
  const dcOn = (card) => gm.card(card.id).querySelector("[data-dc]").dataset.dc;
  const buttons = (client, card) =>
    [...client.card(card.id).querySelectorAll(".lw-card > .lw-buttons button")].map(({ dataset }) => dataset.action);
  /** Sends a request over Foundry's socket, as a player's own code could. */
  const { midi } = table.world.options;
  /** Rolls ones for the spell's damage. Gives whom dnd5e's roll lists, or whom midi-qol's workflow has hit. */
  const rollDamage = async (client) => {
    client.dice.push(...Array(8).fill(1));
    await table.press(client, spellCard(), "rollDamage");
    client.dice.length = 0;
    if (!midi) return targetsOn(lastMessage(client));
    return plain([...workflowOf(client, spellCard()).hitTargets].map(({ name }) => name));
  };
  const ask = async (client, request) => {
    const { app } = await client.import(new URL("../../foundry-module/leywarden.mjs", import.meta.url));
    return app.relay.ask({ id: client.foundry.utils.randomID(), ...request });
  };

  await t.test("only an instantaneous damage spell with one target or an area is on offer", async () => {
    const acting = table.api(ann).act(ann.actor("Mira"), "store");
    const form = await ann.find(".lw-window-form .lw-form");
    const offered = [...form.querySelectorAll('[name="spell"] option, input[name="spell"]')].map(({ value }) => value);
    assert.deepEqual([offered, form.querySelector('[name="area"]')], [["fireball", "sting"], null]);
    await table.attend(ann, acting, { options: false });
  });

  await t.test("an area spell costs 1 more to store, and goes off where its arrow hits", async () => {
    await store("fireball", "Arrows");
    assert.deepEqual([table.points("Mira"), table.usages().length], [3, 0]);
    target(ann, ogre);

    await attack(table, ann, "Mira", "Longbow", HIT);

    assert.deepEqual([spellCard().getAssociatedItem().name, targetsOn(spellCard())], ["Fireball", ["Ogre"]]);
    assert.match(table.lastCard().text, /space of Ogre/);
    target(ann, troll);
    // An area catches whomever the player then targets. midi-qol has already picked them, with the template.
    assert.deepEqual(await rollDamage(ann), [midi ? "Ogre" : "Troll"]);
  });

  await t.test("an area spell in an arrow that misses goes off where the GM says", async () => {
    await store("fireball", "Arrows");
    await attack(table, ann, "Mira", "Longbow", MISS);

    assert.equal(table.usages().length, 2);
    assert.match(table.lastCard().text, /missed Troll: the GM places/);
  });

  await t.test("a sword's spell goes to whom it last hit, for a bonus action within the round", async () => {
    await store("sting", "Longsword");
    await attack(table, ann, "Mira", "Longsword", HIT);
    const earlier = table.lastCard();
    target(ann, ogre);
    await attack(table, ann, "Mira", "Longsword", HIT);
    const latest = table.lastCard();
    await attack(table, ann, "Mira", "Longsword", MISS);
    assert.equal(table.lastCard().id, latest.id);
    target(ann, troll);

    await table.press(ann, earlier, "release");
    assert.match(table.lastCard().text, /Refused.*earlier attack/);
    await gm.game.time.advance(12);
    await table.press(ann, latest, "release");
    assert.match(table.lastCard().text, /Refused.*more than a round ago/);
    await table.override(table.lastCard(), "allow");
    await table.press(ann, table.lastCard(), "claim");

    assert.deepEqual([targetsOn(spellCard()), await rollDamage(ann)], [["Ogre"], ["Ogre"]]);
    if (midi || !table.world.hasRealScreens) return;
    const tray = await gm.find(`[data-message-id="${lastMessage(gm).id}"] damage-application`);
    if (!tray.open) tray.querySelector("label").click();
    const listed = [...tray.querySelectorAll("[data-target-uuid]")].map(({ dataset }) => dataset.targetUuid);
    assert.deepEqual(listed, [ogre]);
  });

  await t.test("an ally's shot sets off a handed-over arrow, with its maker's level and save DC", async () => {
    await store("fireball", "Arrows");
    await handOver(table, "Mira", "Arrows", "Brak");
    target(bob, ogre);

    await shoot(HIT);

    const card = spellCard();
    assert.deepEqual([card.author.name, levelOf(card), dcOn(card), targetsOn(card)], ["Bob", 3, "14", ["Ogre"]]);
    assert.deepEqual(buttons(ann, table.lastCard()), []);
    await handOver(table, "Brak", "Arrows", "Mira");
  });

  await t.test("a one-target arrow that misses keeps its spell, and the archer says if it is found", async () => {
    await store("sting", "Arrows");
    await handOver(table, "Mira", "Arrows", "Brak");
    const cast = table.usages().length;

    await shoot(MISS);
    const missed = table.lastCard();
    await shoot(HIT);
    assert.equal(table.usages().length, cast, "the charged piece is still on the ground");
    await table.press(bob, missed, "recover");
    await shoot(MISS);
    await table.press(bob, table.lastCard(), "release");

    assert.match(table.lastCard().text, /lost harmlessly/);
    assert.deepEqual([table.usages().length, bob.actor("Brak").items.getName("Arrows").effects.size], [cast, 0]);
  });

  await t.test(
    "the wielder of a handed-over sword can release its spell, and do nothing else to its maker",
    async () => {
      await store("sting", "Longsword");
      await handOver(table, "Mira", "Longsword", "Brak");
      await attack(table, bob, "Brak", "Longsword", HIT);
      const struck = table.lastCard();
      assert.deepEqual([buttons(bob, struck), buttons(cat, struck)], [["release"], []]);

      const [mira, brak, cleo] = ["Mira", "Brak", "Cleo"].map((name) => gm.actor(name).uuid);
      const [{ action, values }] = struck.card.buttons;
      const press = { kind: "act", action, options: values, about: struck.root };
      for (const [client, actor, command] of [
        [bob, brak, { ...press, action: "dismiss" }],
        [bob, brak, { kind: "act", action: "cannibalize", wielder: "" }],
        [bob, brak, { ...press, options: { only: values.only } }],
        [cat, cleo, { ...press, wielder: brak }],
      ]) {
        for (const type of ["quote", "submit"])
          await assert.rejects(ask(client, { type, actor, caster: mira, command }), { code: "forbidden" });
      }
      assert.equal(table.lastCard().id, struck.id);

      target(bob, troll);
      await table.press(bob, struck, "release");

      // 4d6, 2d6 more at 3rd level, and Mira's +3.
      assert.deepEqual([await rollDamage(bob), lastRoll(bob).total], [["Ogre"], 9]);
      const { root, number } = table.lastCard();
      const undo = { type: "amend", actor: brak, ruling: root, revision: number, action: "undo" };
      await assert.rejects(ask(bob, undo), { code: "forbidden" });
      await handOver(table, "Brak", "Longsword", "Mira");
    },
  );

  await t.test("a wielder's spell that could not go off at once has a button for them", async () => {
    await handOver(table, "Brak", "Arrows", "Mira");
    await store("fireball", "Arrows");
    await handOver(table, "Mira", "Arrows", "Brak");
    await table.stopServer();
    await shoot(HIT);
    target(bob, ogre);
    await table.startServer();
    assert.deepEqual([buttons(bob, table.lastCard()), buttons(cat, table.lastCard())], [["claim"], []]);

    await table.press(bob, table.lastCard(), "claim");

    assert.deepEqual([spellCard().author.name, targetsOn(spellCard())], ["Bob", ["Troll"]]);
    assert.deepEqual(buttons(bob, table.lastCard()), []);
  });
});

test("invested magic", async (t) => {
  const spells = [withEffect(spell("Mage Armor")), "Haste", "Hunter's Mark", "Detect Magic", "Fireball"];
  const party = {
    Ann: caster({ spells, items: [sword(), arrows(40)] }),
    Bob: caster({ name: "Brak", class: "fighter", spells: [], items: [bow()] }),
  };
  const table = await openTable(t, { party });
  const { GM: gm, Ann: ann, Bob: bob } = table.users;
  const mira = () => ann.actor("Mira");
  const item = (name) => mira().items.getName(name);
  const invest = (name, paying = "points") => table.cast(ann, "Mira", name, { options: { invest: paying } });
  const enchant = (name, options) =>
    table.act(ann, "Mira", "enchant", { options: { item: item(name).uuid, ...options } });
  const dismiss = () => table.act(ann, "Mira", "dismiss");
  const rested = async () => (await table.rest(ann, "Mira"), table.points("Mira"));
  const damage = async (client, actor, weapon, config) => {
    client.dice.push(5);
    return (await activityOf(client, actor, weapon).rollDamage(config))[0].total;
  };

  await t.test(
    "a spell of hours lasts until it is dismissed, and its point returns at the rest after that",
    async () => {
      const { result } = await invest("Mage Armor");
      await applyEffect(table, result.message, "Brak");
      await gm.game.time.advance(9 * 3600);
      const ward = () => gm.actor("Brak").effects.map(({ name, duration }) => [name, duration.seconds || null]);
      assert.deepEqual([await rested(), plain(ward())], [4, [["Mage Armor", null]]]);

      await dismiss();

      assert.deepEqual([table.points("Mira"), ward().length, await rested()], [4, 0, 5]);
    },
  );

  await t.test("a spell of minutes cannot be invested", async () => {
    const { windows } = await table.cast(ann, "Mira", "Haste");
    assert.deepEqual([windows, await rested()], [[], 5]);
    await mira().endConcentration();
  });

  await t.test("an invested spell needs no concentration, or by house rule ends with it", async () => {
    await invest("Hunter's Mark");
    assert.equal(mira().concentration.effects.size, 0);
    await dismiss();

    await table.houseRules({ veylantia: { invested_concentration: true } });
    await invest("Hunter's Mark");
    assert.deepEqual([mira().concentration.effects.size, await rested()], [1, 4]);
    await mira().endConcentration();
    await table.quiet();
    assert.match(table.lastCard(ann).text, /ends with its caster's concentration/);
    assert.equal(await rested(), 5);

    await invest("Hunter's Mark");
    await dismiss();
    assert.deepEqual([mira().concentration.effects.size, await rested()], [0, 5]);
    await table.houseRules({});
  });

  await t.test("an enchanted weapon adds proficiency, is magical, and holds its point until that ends", async () => {
    await enchant("Longsword");
    assert.deepEqual([await damage(ann, "Mira", "Longsword"), await rested()], [5 + 3, 4]);
    assert.ok(item("Longsword").system.properties.has("mgc"));
    await table.cast(ann, "Mira", "Detect Magic");
    const told = [gm, ann].map((client) => table.lastCard(client).text.includes("Enchanted: Longsword"));
    assert.deepEqual(told, [true, false]);

    await item("Longsword").effects.contents[0].delete();
    await table.quiet();

    assert.deepEqual([await damage(ann, "Mira", "Longsword"), table.points("Mira"), await rested()], [5, 3, 5]);
  });

  await t.test("Constitution pays for an investment, and returns at the rest after it ends", async () => {
    const body = () => [mira().system.abilities.con.value, table.hp("Mira"), table.points("Mira")];
    const options = { spell: "fireball", invest: "constitution", item: item("Longsword").uuid };
    await table.act(ann, "Mira", "store", { options });
    await rested();
    assert.deepEqual(body(), [12, [27, 27], 5]);

    await dismiss();
    assert.deepEqual(body(), [12, [27, 27], 5]);
    await rested();
    assert.deepEqual(body(), [14, [32, 32], 5]);
  });

  await t.test("no more Constitution can be invested than the pool's maximum, and an undo returns it", async () => {
    const scores = [];
    for (let casts = 0; casts < 5; casts++) {
      await table.attend(ann, item("Mage Armor").use(), { options: { invest: "constitution" } });
      scores.push(mira().system.abilities.con.value);
    }
    assert.deepEqual(scores, [13, 12, 11, 10, 9]);
    const sixth = item("Mage Armor").use();
    await ann.find(".lw-window-form .lw-form");
    await table.fill(ann, ".lw-window-form", { invest: "constitution" });
    await ann.find(".lw-window-form", "only 0 can be given");
    await table.attend(ann, sixth, { options: false });

    await table.override(table.lastCard(), "undo");
    assert.equal(mira().system.abilities.con.value, 10);
  });

  await t.test("a point enchants 20 pieces of ammunition, which count themselves off in any hands", async () => {
    await enchant("Arrows", { pieces: 21 });
    assert.equal(table.points("Mira"), 3);
    await table.act(ann, "Mira", "shoot", { options: { pieces: 19 } });
    await handOver(table, "Mira", "Arrows", "Brak");
    const quiver = bob.actor("Brak").items.getName("Arrows");
    const shot = async () => {
      await attack(table, bob, "Brak", "Longbow", HIT, { ammunition: quiver.id });
      return damage(bob, "Brak", "Longbow", { ammunition: quiver });
    };

    // The die, Brak's Dexterity, and Mira's proficiency.
    assert.deepEqual([await shot(), await shot(), await shot()], [5 + 2 + 3, 5 + 2 + 3, 5 + 2]);
    assert.deepEqual([table.points("Mira"), await rested()], [3, 5]);
  });
});
