import assert from "node:assert/strict";
import { test } from "node:test";
import {
  applyFromTray,
  dropCreature,
  lastMessage,
  lastRolled,
  levelOf,
  rollFirst,
  useFromSheet,
} from "../module/playing.mjs";
import { caster, npcCaster, plain, spell, wand } from "../module/standin/index.mjs";
import { openTable } from "../module/table.mjs";

// A fixture's id spells out its name, and one that Foundry makes does not.
const spells = (...names) => names.map((name, n) => ({ ...spell(name), _id: `spell0000000000${n}` }));
const NAMES = /fire.?(ball|bolt)|haste|misty|missile|\b(8|10)d6\b/i;
const RANKS = /rank \d|"(rank|level|spellLevel|scaling|dc)\\*":[1-9]|DC \d/i;

// Passive Perception: Mira 10 and Orin 15. Both stand beside the Mage, who has +0 in Sleight of Hand and +6 to cast.
test("who sees a Londolon cast, and who learns its spell", async (t) => {
  const party = {
    Ann: caster({ spells: spells("Shield", "Cure Wounds", "Haste") }),
    Bob: caster({ name: "Orin", class: "fighter", abilities: { wis: 20 }, spells: [] }),
  };
  const table = await openTable(t, { system: "londolon", party, gms: ["GM", "Co"] });
  const { GM: gm, Co: co, Ann: ann, Bob: bob } = table.users;
  await table.world.addToken(gm.actor("Mira").id, { x: 100 });
  await table.world.addToken(gm.actor("Orin").id, { x: 200 });
  const known = spells("Fireball", "Fire Bolt", "Haste", "Misty Step", "Wish");
  const data = npcCaster({ name: "Mage", spells: known, items: [wand("Magic Missile")] });
  const mage = gm.fromUuidSync(await table.world.addToken(await table.world.addActor(data))).actor.uuid;
  await table.quiet();

  let overheard;
  bob.game.socket.on("module.leywarden", (message) => overheard.push(plain(message)));
  /** All that Bob's browser has been sent since the step began, besides the sheets. */
  const readable = () => {
    const stored = [...bob.game.messages, ...bob.actor(mage).effects].map((each) => plain(each.toObject()));
    return JSON.stringify([overheard, stored]);
  };
  const onScreen = (client) =>
    [...client.document.querySelectorAll(".chat-message")]
      .filter(({ style }) => style.display !== "none")
      .map(({ textContent }) => textContent.replace(/\s+/g, " "));
  const cast = (name, faces, options, client = gm) => (
    table.dice({ 20: faces, 100: [52] }),
    useFromSheet(table, client, mage, name, { options })
  );
  const afflict = async (actor, statuses, active = true) => {
    for (const status of statuses) await gm.actor(actor).toggleStatusEffect(status, { active });
  };
  const step = (name, play) =>
    t.test(name, async () => {
      await gm.actor(mage).endConcentration();
      await gm.actor(mage).longRest({ dialog: false, chat: false });
      await table.quiet();
      await gm.window.ChatMessage.deleteDocuments([...gm.game.messages.keys()]);
      await table.world.settle();
      overheard = [];
      await play();
    });

  await step("a monster's spell and rank reach no player, yet its cards work for every GM", async () => {
    const card = await cast("Fireball", [15], { level: 5 }, co);
    await co.click(`[data-message-id="${card.id}"] [data-action="rollDamage"]`);
    await table.quiet();

    assert.deepEqual([onScreen(bob).length, levelOf(card)], [1, 5]);
    assert.match(onScreen(bob)[0], /A spell.*Success.*Identify the spell/);
    assert.doesNotMatch(readable(), NAMES);
    assert.doesNotMatch(readable(), RANKS);
    await gm.reload();
    await table.connected();
    assert.match(table.lastCard(gm).text, /Fireball.*Rank 5/s);
    assert.match(gm.card(card.id).textContent, /Fireball/);
    const damage = lastMessage(gm);
    assert.match(damage.rolls[0].formula, /^10d6/);
    const [before] = table.hp("Orin");
    await applyFromTray(table, damage, "Orin");
    assert.equal(table.hp("Orin")[0], Math.max(0, before - damage.rolls[0].total));
    await table.rest(bob, "Orin");
  });

  await step("nor do its attacks, its wand, its refusals or its concentration name a spell", async () => {
    await rollFirst(table, gm, await cast("Fire Bolt", []));
    assert.ok(lastMessage(gm).rolls.length, "the attack was rolled");
    await table.cast(gm, mage, "Wand of Magic Missile");
    await cast("Haste", [15]);
    await cast("Wish", []);

    assert.deepEqual(
      table.cards().map(({ card }) => card.outcome),
      ["success", "success", "success", "refused"],
    );
    assert.equal(onScreen(bob).filter((text) => /A spell.*Identify/.test(text)).length, 3);
    assert.equal(onScreen(bob).length, 3);
    assert.equal([...gm.actor(mage).concentration.items][0].name, "Haste");
    assert.doesNotMatch(readable(), new RegExp(`${NAMES.source}|wish`, "i"));
    assert.doesNotMatch(readable(), RANKS);
  });

  await step("a monster's cast that waited for the GM is as hidden when it goes off", async () => {
    await table.api().adjust(gm.actor(mage), { set: { pool: 1 } });
    const before = onScreen(bob).length;
    await cast("Haste", [15]);
    assert.equal(onScreen(bob).length, before);
    await table.override(table.lastCard(), "approve");
    await table.press(gm, table.lastCard(), "claim");
    assert.equal(table.usages().at(-1).getAssociatedItem().name, "Haste");
    assert.match(onScreen(bob).at(-1), /A spell/);
    assert.doesNotMatch(readable(), NAMES);
  });

  await step("everyone who noticed sees a monster's surge, but not its check", async () => {
    await cast("Haste", [1]);
    assert.match(onScreen(bob)[0], /A spell.*Failure.*The goose/);
    assert.doesNotMatch(readable(), RANKS);
  });

  await step("only the player who identifies it reads its name", async () => {
    await cast("Fireball", [15, 2, 11]);
    const card = table.lastCard();
    await table.press(ann, card, "identify");
    assert.doesNotMatch(readable(), NAMES);
    await table.press(bob, card, "identify");
    assert.match(onScreen(bob).at(-1), /It is Fireball, cast at rank 3/);
    assert.doesNotMatch(onScreen(ann).join(), NAMES);
  });

  await step("Reveal shows the cards and the concentration, and a later override hides nothing again", async () => {
    const card = await cast("Haste", [15, 20], { subtle: true });
    assert.deepEqual([onScreen(ann), onScreen(bob)], [[], []]);

    await table.override(table.lastCard(), "reveal");
    await table.override(table.lastCard(), "cost", { values: { cost: 1 } });

    assert.match(table.lastCard(bob).text, /Haste.*Rank 3/s);
    assert.match(bob.card(card.id).textContent, /Haste/);
    assert.equal(bob.game.messages.get(card.id).getAssociatedItem().name, "Haste");
    assert.match([...bob.actor(mage).concentration.effects][0].name, /Haste/);
  });

  await step("a subtle cast shows only to those who noticed, and the GM corrects who did", async () => {
    await cast("Haste", [15, 12], { subtle: true });
    assert.deepEqual([onScreen(ann).length, onScreen(bob).length], [0, 1]);
    assert.match(table.lastCard(gm).text, /may react: Orin\..*cannot react: Mira\./s);
    assert.doesNotMatch(readable(), /Orin|Mira|Sleight/);

    await table.override(table.lastCard(), "fact", { values: { notices_1: true, observer_2: false } });
    assert.deepEqual([onScreen(ann).length, onScreen(bob).length], [1, 0]);
    await table.press(ann, table.lastCard(), "identify");
    assert.match(onScreen(ann).at(-1), /It is Haste/);
  });

  await step("a tie hides a casting, but an obvious effect is still seen", async () => {
    await cast("Haste", [15, 15], { subtle: true });
    assert.deepEqual(onScreen(bob), []);
    await cast("Fireball", [15, 20], { subtle: true });
    assert.match(table.lastCard(gm).text, /cannot react: Mira, Orin\..*only its effect: Mira, Orin\./s);
    assert.equal(onScreen(bob).length, 1);
  });

  await step("the deafened miss a spell of words alone, and the blinded hear it", async () => {
    await afflict("Mira", ["blinded"]);
    await afflict("Orin", ["deafened"]);
    await cast("Misty Step", [2]);
    assert.deepEqual([onScreen(ann).length, onScreen(bob).length], [1, 0]);

    await afflict("Mira", ["deafened"]);
    await cast("Fireball", [15]);
    assert.deepEqual([onScreen(ann).length, onScreen(bob).length], [1, 1]);
    await afflict("Mira", ["blinded", "deafened"], false);
    await afflict("Orin", ["deafened"], false);
  });

  await step("a player's subtle cast, with dnd5e's card and roll, shows only to those who noticed", async () => {
    await dropCreature(table, "Sentry", { x: 5000, abilities: { wis: 30 } });
    table.dice({ 20: [15, 13] });
    const card = await useFromSheet(table, ann, "Mira", "Cure Wounds", { options: { subtle: true } });
    await rollFirst(table, ann, card, "rollHealing");
    const posted = new Set([table.lastCard().id, card.id, lastRolled(ann, card).id]).size;
    assert.deepEqual([onScreen(ann).length, onScreen(bob).length], [posted, 0]);
    assert.doesNotMatch(table.lastCard(gm).text, /Sentry/);
    assert.doesNotMatch(JSON.stringify(overheard), /Cure/);

    await table.override(table.lastCard(), "die", { values: { "sleight of hand:1": 12 } });
    assert.equal(onScreen(bob).length, posted);
  });

  await step("a monster's spell stays unnamed in the chat when the server is away", async () => {
    await table.stopServer();
    assert.ok(await useFromSheet(table, gm, mage, "Fireball", { away: "anyway" }));
    await table.startServer();
    assert.match(onScreen(bob).join(), /A spell/);
    assert.doesNotMatch(readable(), NAMES);
  });

  await step("so does that of a monster that first appears while the server is away", async () => {
    await table.stopServer();
    const token = await table.world.addToken(await table.world.addActor(npcCaster({ name: "Hag", spells: known })));
    assert.ok(await useFromSheet(table, gm, gm.fromUuidSync(token).actor.uuid, "Fireball", { away: "anyway" }));
    assert.doesNotMatch(readable(), NAMES);
    await table.startServer();
    assert.doesNotMatch(readable(), NAMES);
    await gm.fromUuidSync(token).delete();
    await table.quiet();
  });

  await step("a hidden monster's dice reach no player's browser, and the GM sees them", async () => {
    await table.houseRules({ londolon: { monsters_unidentified: false } });
    await gm.actor(mage).token.update({ hidden: true });
    await cast("Fireball", [17]);
    assert.doesNotMatch(readable(), /faces|rolled 17/);
    assert.match(table.lastCard().text, /Spellcasting check.*17/s);
    await gm.actor(mage).token.update({ hidden: false });
    await table.houseRules({});
  });

  await step("a spell has its own subtlety modifier and kind of effect", async () => {
    await table.houseRules({ londolon: { spell: { fireball: { subtle_modifier: "5", sensory_effect: "faint" } } } });
    await cast("Fireball", [15, 10], { subtle: true });
    assert.deepEqual([table.lastCard().card.outcome, onScreen(bob)], ["success", []]);
  });

  await step("a house rule names monsters' spells", async () => {
    await table.houseRules({ londolon: { monsters_unidentified: false } });
    await cast("Fireball", [15]);
    assert.deepEqual(
      onScreen(bob).map((text) => /Fireball/.test(text)),
      [true, true],
    );
  });
});
