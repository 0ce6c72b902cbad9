import assert from "node:assert/strict";
import { test } from "node:test";
import { aim, AUTOMATIC, LINES, midiOf, openMidiTable, setMidi, tokenFor } from "./midi.mjs";
import { recordCommands } from "./playing.mjs";
import { caster, sword } from "./standin/index.mjs";

const brak = (options) =>
  caster({ name: "Brak", class: "fighter", abilities: { str: 30 }, spells: [], items: [sword()], ...options });
const harm = (sent) => sent.splice(0).filter(({ kind }) => kind === "damage" || kind === "heal");

/** Brak hits Mira for the die and 10. */
async function hit(table, die) {
  const { Bob: bob } = table.users;
  aim(bob, ["Mira"]);
  bob.dice.push(15, die);
  await table.cast(bob, "Brak", "Longsword");
}

/** Presses Undo ("reverse") or Apply on the latest of midi-qol's damage cards. */
async function press(table, button, times = 1) {
  const card = table.gm.game.messages.contents.findLast(({ flags }) => flags["midi-qol"]?.undoDamage);
  const found = await table.gm.find(`[data-message-id="${card.id}"] .midi-${button}`);
  for (let count = 0; count < times; count++) found.click();
  await table.quiet();
}

test("midi-qol's damage, where slots stand in for hit points", async (t) => {
  const table = await openMidiTable(t, { system: "river-and-rain", party: { Ann: caster(), Bob: brak() } });
  const { GM: gm, Bob: bob } = table.users;
  const sent = await recordCommands(table);
  const lost = () => [9 - Object.values(table.slots("Mira")).reduce((a, b) => a + b), 32 - table.hp("Mira")[0]];
  const blow = { kind: "damage", amount: 18, attack: true, magical: false, dice: [[8, 8]] };

  for (const line of LINES) {
    await t.test(
      `reaches the rules once, and its card undoes and restores the ruling, as for dnd5e ${line}`,
      async () => {
        await setMidi(table, { ...AUTOMATIC, line });
        await hit(table, 8);
        assert.deepEqual([harm(sent), lost()], [[blow], [1, 0]]);

        await press(table, "apply");
        assert.deepEqual(lost(), [1, 0]);
        await press(table, "reverse");
        assert.deepEqual([lost(), table.lastCard(gm, { minor: true }).card.outcome], [[0, 0], "undone"]);
        await press(table, "apply");
        assert.deepEqual(lost(), [1, 0]);
        await press(table, "reverse");
        assert.deepEqual([harm(sent), lost()], [[], [0, 0]]);
      },
    );
  }

  await t.test("waits for its card's button where the GM applies it, and a double click counts once", async () => {
    await setMidi(table, { ...AUTOMATIC, autoApplyDamage: "noCard" });
    await hit(table, 8);
    await press(table, "reverse");
    assert.deepEqual([harm(sent), lost()], [[], [0, 0]]);

    await press(table, "apply", 2);
    assert.deepEqual([harm(sent), lost()], [[blow], [1, 0]]);
    await press(table, "reverse");
  });

  await t.test("is as another module left it", async () => {
    const halve = (_token, { damageItem }) => void (damageItem.damageDetail[0].value /= 2);
    const id = bob.Hooks.on("midi-qol.preTargetDamageApplication", halve);
    await hit(table, 8);
    bob.Hooks.off("midi-qol.preTargetDamageApplication", id);
    await press(table, "apply");
    assert.deepEqual(harm(sent), [{ ...blow, amount: 9 }]);
    await press(table, "reverse");
  });

  await t.test("from a macro keeps its magic over the socket", async () => {
    await setMidi(table, AUTOMATIC);
    const damages = [{ value: 20, type: "fire", properties: new bob.window.Set(["mgc"]) }];
    await table.attend(bob, midiOf(bob).applyTokenDamage(damages, [tokenFor(bob, "Mira")]));
    assert.deepEqual(harm(sent), [{ kind: "damage", amount: 20, attack: false, magical: true, dice: [] }]);
    await press(table, "reverse");
    assert.deepEqual(lost(), [0, 0]);
  });

  await t.test("on a card from before Leywarden is not taken for healing", async () => {
    const calcDamageOptions = { midi: {} };
    const entry = { actorUuid: gm.actor("Mira").uuid, oldHP: 32, newHP: 20, oldTempHP: 0, newTempHP: 0 };
    await gm.window.ChatMessage.create({ flags: { "midi-qol": { undoDamage: [{ ...entry, calcDamageOptions }] } } });
    await press(table, "reverse");
    assert.deepEqual([harm(sent), lost()], [[], [0, 0]]);
  });

  await t.test("cannot be undone or applied again while it waits for the server", async () => {
    await table.stopServer();
    await hit(table, 8);
    await press(table, "apply");
    assert.match(gm.notifications.at(-1).message, /Mira has yet to be ruled on/);
    await table.startServer();
    assert.deepEqual(lost(), [1, 0]);
  });
});

test("midi-qol's damage and healing after Burnout", async (t) => {
  const spells = ["Cure Wounds", "Fireball", "Bless"];
  const party = { Ann: caster({ level: 9, spells }), Bob: brak({ class: "cleric", spells: ["Cure Wounds"] }) };
  const table = await openMidiTable(t, { system: "mana-check", party, midi: AUTOMATIC });
  const { GM: gm, Ann: ann, Bob: bob } = table.users;
  table.dice({ 20: [2] });
  await table.cast(ann, "Mira", "Fireball", { answers: ["burnout"] });
  const sent = await recordCommands(table);

  await t.test("a hit that the rules leave as it is can be undone and applied again", async () => {
    const [before] = table.hp("Mira");
    const taken = [];
    for (const step of [
      () => hit(table, 2),
      ...["apply", "reverse", "apply"].map((each) => () => press(table, each)),
    ]) {
      await step();
      taken.push(before - table.hp("Mira")[0]);
    }
    assert.deepEqual(taken, [12, 12, 0, 12]);
    sent.length = 0;
  });

  await t.test("healing says whose it is", async () => {
    await setMidi(table, { ...AUTOMATIC, line: "5.3" });
    for (const [client, healer] of [
      [bob, "Brak"],
      [ann, "Mira"],
    ]) {
      aim(client, ["Mira"]);
      table.dice({ 20: [15] });
      client.dice.push(1, 1);
      await table.cast(client, healer, "Cure Wounds");
    }
    assert.deepEqual(harm(sent), [
      { kind: "heal", amount: 5, outside: true },
      { kind: "heal", amount: 5, outside: false },
    ]);
  });

  await t.test("a hit tests concentration once, on the server", async () => {
    table.dice({ 20: [15, 1] });
    await table.cast(ann, "Mira", "Bless");
    assert.equal(ann.actor("Mira").concentration.effects.size, 1);
    const prompts = () => gm.document.querySelectorAll('[data-action="concentration"]').length;

    await hit(table, 1);

    assert.deepEqual([ann.actor("Mira").concentration.effects.size, prompts()], [0, 0]);
  });
});
