/** A player who writes their own flags and socket messages, beside one who only plays. */

import assert from "node:assert/strict";
import { test } from "node:test";
import { recordCommands } from "./playing.mjs";
import { caster, feature, plain, scroll, sword, wand } from "./standin/index.mjs";
import { moduleFile, openTable } from "./table.mjs";

const REST = { kind: "rest", length: "short" };

async function openDuo(t, options) {
  const items = [wand(), scroll(), feature("Arcane Recovery")];
  const table = await openTable(t, { party: { Ann: caster({ items }), Bob: caster({ name: "Orin" }) }, ...options });
  const { GM: gm, Ann: ann, Bob: bob } = table.users;
  const { app } = await ann.import(moduleFile("leywarden.mjs"));
  const mira = () => ann.actor("Mira");
  const state = () => JSON.parse(mira().flags.leywarden.state);
  let [serial, read] = [0, 0];
  const write = async (changes) => (await mira().update(changes), table.quiet());
  const entry = ({ id = `forged-${serial++}`, ...rest }) => {
    const stamp = { uuid: mira().uuid, table: state().table, user: ann.userId, at: Date.now(), time: 0 };
    return { [`flags.leywarden.queue.${id}`]: JSON.stringify({ ...stamp, ...rest }) };
  };
  return {
    ...{ table, gm, ann, bob, mira, state, write, entry },
    queue: (details) => write(entry(details)),
    writeState: (changes) => write({ "flags.leywarden.state": JSON.stringify({ ...state(), ...changes }) }),
    ask: (request) => app.relay.ask({ type: "submit", id: `asked-${serial++}`, actor: mira().uuid, ...request }),
    /** The whispers to the GM since the last call. */
    told() {
      const all = table.gm.game.messages.filter(({ flags }) => flags.leywarden?.warning || flags.leywarden?.summary);
      const fresh = all.slice(read);
      read = all.length;
      for (const { id } of fresh) assert.equal(ann.game.messages.get(id).visible, false);
      return fresh.map(({ content }) => content.replace(/<[^>]+>/g, " ")).join("\n");
    },
    async bobPlays() {
      await table.api(bob).addPoints(bob.actor("Orin"), 5);
      const before = table.points("Orin");
      await table.cast(bob, "Orin", "Shield");
      assert.deepEqual([table.api(bob).status(), table.points("Orin")], ["connected", before - 1]);
    },
  };
}

test("a player cannot reach another actor", async (t) => {
  const { table, gm, ann, mira, state, write, queue, writeState, ask, told } = await openDuo(t);
  const orin = gm.actor("Orin");
  const damage = { kind: "damage", amount: 30 };

  await t.test("by its id in their own flags or queue", async () => {
    const forged = JSON.stringify({ ...state(), caster: orin.uuid });
    await write({ "flags.leywarden.state": forged });
    await queue({ command: damage, caster: orin.uuid });

    assert.deepEqual([table.hp("Orin")[0], table.hp("Mira")[0], state().caster], [32, 2, mira().uuid]);
    assert.match(told(), /Mira/);
  });

  await t.test("by calling their own actor a shape of it", async () => {
    await write({ "flags.dnd5e": { isPolymorphed: true, originalActor: orin.id, transformOptions: {} } });

    await assert.rejects(ask({ actor: orin.uuid, command: REST }), /You do not own Orin/);
    await table.api().adjust(orin, { add: { hp: -5 } });
    await table.quiet();
    assert.deepEqual([table.hp("Orin")[0], table.hp("Mira")[0]], [27, 2]);
    await write({ "flags.dnd5e.isPolymorphed": false });
  });

  await t.test("by a forged receipt that an undo would pay out", async () => {
    const [{ uuid }] = await orin.createEmbeddedDocuments("Item", [scroll()]);
    await table.quiet();
    const { head } = await table.request({ type: "roster" });
    await writeState({ bounded: [[head + 1, { items: { [uuid]: 1 } }]] });
    await table.api().adjust(gm.actor("Mira"), { add: { hp: 1 } });
    await table.quiet();
    await table.override(table.lastCard(), "undo");

    assert.deepEqual([gm.fromUuidSync(uuid).system.quantity, table.hp("Mira")[0]], [1, 2]);
  });

  await t.test("by moving the table's clock, or taking the id of a turn", async () => {
    for (const time of [-1e9, 1e9, "noon"]) {
      await queue({ command: REST, time });
      assert.equal((await table.request({ type: "roster" })).time, gm.game.time.worldTime);
    }
    const { derivedId } = await ann.import(moduleFile("core/ids.mjs"));
    await assert.rejects(ask({ id: derivedId("turn", "combat", 2, "orin"), command: REST }), /no usable id/);
  });

  await t.test("by ending an effect of theirs that is on no item", async () => {
    await table.api().adjust(orin, { begin: { label: "Ward" } });
    const [{ key }] = table.panel("Orin").entries;
    const sent = await recordCommands(table);
    const removed = ask({ caster: orin.uuid, command: { kind: "trigger", event: "removed", effect: key } });
    await removed.catch(() => {});
    await ask({ caster: orin.uuid, command: { kind: "trigger", event: "removed", effect: "unseen" } });

    assert.deepEqual(
      sent.map(({ effect }) => effect),
      [""],
    );
    assert.equal(table.panel("Orin").entries.length, 1);
  });
});

test("a rest or an attack that a player only reports", async (t) => {
  const { table, gm, ann, bob, mira, queue, ask } = await openDuo(t, { system: "mana-check" });
  const orin = gm.actor("Orin");

  await t.test("a rest gives nothing back without a card that the GM sees", async () => {
    const command = { kind: "rest", length: "long" };
    for (const report of [
      () => ask({ command, visibility: "blind" }),
      () => queue({ command, visibility: "private" }),
    ]) {
      await table.api().adjust(gm.actor("Mira"), { set: { depleted_from: 2 } });
      await report();
      await table.quiet();
      assert.deepEqual([table.points("Mira"), table.lastCard().kind], [10, "rest"]);
      assert.match(table.lastCard().text, /Mira.*Every spell level is open/s);
    }
  });

  await t.test("an attack ends an ally's blindness only if it is in the chat", async () => {
    await table.houseRules({ "mana-check": { mishap_chooser: "dice" } });
    table.dice({ 20: [1], 10: [5] });
    await table.cast(bob, "Orin", "Shield");
    const [{ key }] = table.panel("Orin").entries;
    const attacked = { caster: orin.uuid, command: { kind: "trigger", event: "attacked", effect: key, hit: true } };
    await ask(attacked);
    await queue(attacked);
    assert.ok(orin.statuses.has("blinded"));

    const [weapon] = await mira().createEmbeddedDocuments("Item", [sword()]);
    ann.game.user.targets.add(ann.fromUuidSync(await table.world.addToken(orin.id)));
    await weapon.system.activities.contents[0].rollAttack();
    await table.quiet();
    assert.ok(!orin.statuses.has("blinded"));
  });
});

test("a ruling number that is rewritten before the ruling is confirmed", async (t) => {
  const { table, gm, state } = await openDuo(t, { gms: ["GM", "Co-GM"] });
  const by = { id: gm.userId, name: gm.name, gm: true };
  const hurt = (through) =>
    table.request(
      { type: "submit", by, actor: through.actor("Mira").uuid, command: { kind: "adjust", add: { hp: -5 } } },
      through,
    );
  const rewrite = async (client, changes) => {
    await client.actor("Mira").update({ "flags.leywarden.state": JSON.stringify({ ...state(), ...changes }) });
    await table.world.settle();
  };
  const { Ann: ann, "Co-GM": other } = table.users;

  await t.test("does not have its deltas applied twice", async () => {
    const before = state();
    table.freeze(other);
    gm.closeAtWrite(2);
    await hurt(gm);
    await table.world.until(() => table.hp("Mira", ann)[0] === 27);
    await rewrite(ann, before);
    table.thaw(other);
    table.gm = other;
    await table.connected();
    assert.deepEqual([table.hp("Mira")[0], state().applied], [27, table.lastCard().number]);
  });

  await t.test("does not keep them off the sheet", async () => {
    other.closeAtWrite(1, { lands: false });
    await hurt(other);
    await table.world.until(() => other.isClosed);
    await rewrite(ann, { applied: 999 });
    table.gm = await gm.reload();
    await table.connected();
    assert.deepEqual([table.hp("Mira")[0], state().applied], [22, table.lastCard().number]);
  });
});

test("a refund or a second go is checked against the chat", async (t) => {
  const { table, ann, queue, ask, told } = await openDuo(t);
  const { result } = await table.cast(ann, "Mira", "Fireball");
  const { key, root } = table.lastCard();

  for (const action of ["abort", "missed"]) {
    await t.test(`${action} for a spell that went off`, async () => {
      await queue({ report: { action, key } });
      await assert.rejects(ask({ type: "amend", ruling: root, action }), /Only a GM/);

      assert.deepEqual([table.points("Mira"), table.lastCard().delivery], [4, "live"]);
      assert.match(told(), /Mira.*Fireball never went off, but its card is in the chat/);
    });
  }

  await t.test("with dnd5e's card deleted first, the GM is told of each", async () => {
    await ann.game.messages.get(result.message.id).delete();
    await queue({ report: { action: "missed", key } });
    assert.match(told(), /Mira.*Fireball did not go off.*once without paying/);

    ann.Hooks.once("dnd5e.activityConsumption", () => false);
    await table.cast(ann, "Mira", "Shield");
    assert.equal(table.points("Mira"), 4);
    assert.match(told(), /Mira.*Shield did not go off, so its cost was given back/);
  });
});

test("nothing that one player writes stalls another", async (t) => {
  const { table, gm, ann, bob, mira, state, write, entry, queue, writeState, ask, told, bobPlays } = await openDuo(t);
  const huge = "x".repeat(1_100_000);
  let deep = {};
  for (let n = 0; n < 2000; n++) deep = { deep };

  await t.test("a ruling number of 999, and a state of the wrong shape", async () => {
    const { applied } = state();
    await writeState({ applied: 999 });
    assert.equal(state().applied, applied);
    await writeState({ bounded: 5 });
    await table.api().adjust(gm.actor("Mira"), { add: { hp: 50 } });
    await bobPlays();

    gm.close();
    await writeState({ applied: 999, panel: "gone" });
    await gm.reload();
    await table.connected();
    await bobPlays();
    assert.equal(table.points("Mira"), 5);
  });

  await t.test("the number of a ruling that the GM's tab closed before confirming", async () => {
    gm.closeAtWrite(1);
    table.api().addPoints(gm.actor("Orin"), 1);
    await table.world.until(() => gm.isClosed);
    await table.world.settle();
    await writeState({ applied: table.lastCard(ann).number });
    await gm.reload();
    await table.connected();
    await bobPlays();
  });

  await t.test("a reason of 1.1 MB, from a macro or straight from the socket", async () => {
    const command = { kind: "adjust", add: { pool: 1 }, reason: huge };
    await assert.rejects(table.api(ann).addPoints(mira(), 1, huge), /at most 256 characters/);
    await assert.rejects(table.api(ann).act(mira(), "cannibalize", { huge }), /too large/);
    await assert.rejects(ask({ command }), /too large/);
    await assert.rejects(table.request({ type: "configure", toml: huge }), /more than the 1 MB/);
    assert.deepEqual(table.queue("Mira"), []);
  });

  const hopeless = {
    "too large": [{ command: { kind: "adjust", add: { pool: 1 }, reason: huge } }, /Adjustment: .*too large/],
    "too deep": [{ command: { ...REST, deep } }, /Rest: .*too large/],
    "under too long an id": [{ id: "i".repeat(65), command: REST }, /Rest: .*no usable id/],
    malformed: [{ command: { kind: "rest", length: "eternal" } }, /Rest: .*cannot be read/],
    "for GMs only": [{ command: { kind: "enrol", system: "none" } }, /unknown command: Only a GM/],
    empty: [{}, /unknown command/],
  };
  for (const [name, [details, notice]] of Object.entries(hopeless)) {
    await t.test(`a queued command that is ${name} is set aside`, async () => {
      await queue(details);

      assert.deepEqual(table.queue("Mira"), []);
      const text = told();
      assert.match(text, /Mira: /);
      assert.match(text, notice);
    });
  }

  await t.test("half of a surrogate pair", async () => {
    await queue({ command: { kind: "adjust", add: { pool: -1 }, reason: "Sip \ud83d \\ud83d" } });

    assert.deepEqual([table.points("Mira"), table.lastCard().card.title], [4, "Sip \ufffd \\ud83d"]);
  });

  await t.test("a flood in the queue", async () => {
    const cards = table.cards().length;
    await write(Object.assign({}, ...Array.from({ length: 400 }, () => entry({ command: REST }))));

    assert.deepEqual([table.queue("Mira"), table.cards().length], [[], cards]);
    assert.match(told(), /Mira: 400 queued commands/);
  });

  await t.test("a flood of requests", async () => {
    const cards = table.cards().length;
    const flood = Array.from({ length: 15 }, () => ask({ command: REST }).catch(() => {}));
    await table.api(bob).addPoints(bob.actor("Orin"), -1);
    await Promise.all(flood);

    const casters = table.cards().map(({ card }) => card.caster);
    assert.ok(casters.indexOf("Orin", cards) < cards + 4, casters.slice(cards).join());
  });

  await t.test("a spoiled copy of a used-up scroll", async () => {
    await table.cast(ann, "Mira", "Scroll of Magic Missile");
    const [copy] = JSON.parse(mira().flags.leywarden.usedUp);
    await write({ "flags.leywarden.usedUp": JSON.stringify([{ ...copy, type: "nonsense" }]) });
    await table.override(table.lastCard(), "undo");
    await bobPlays();
  });
});

test("a potion that is drunk while the server is away counts later", async (t) => {
  const { table, ann, mira } = await openDuo(t);
  await table.cast(ann, "Mira", "Shield");
  await table.stopServer();
  await table.api(ann).addPoints(mira(), 1, "Mana potion");
  await table.startServer();

  assert.deepEqual([table.points("Mira"), table.lastCard().card.title], [5, "Mana potion"]);
});

test("a potion reopens no level in a system without points", async (t) => {
  const table = await openTable(t, { system: "mana-check" });
  const { GM: gm, Ann: ann } = table.users;
  await table.api().adjust(gm.actor("Mira"), { set: { pool: 0 } });

  await table.api(ann).addPoints(ann.actor("Mira"), 99);

  assert.equal(table.points("Mira"), 0);
  assert.match(table.lastCard().text, /Refused.*Mana Check has no points/s);
});

test("the GM sees a cast that is cheaper than it should be", async (t) => {
  const { table, ann, mira, queue, ask, told } = await openDuo(t);
  const DOUBT = /The sheet does not show this/;
  const sent = await recordCommands(table);
  for (const name of ["Fireball", "Wand of Fireball", "Arcane Recovery"]) await table.cast(ann, "Mira", name);
  const [fireball, fromWand, recovery] = sent.filter(({ kind }) => kind === "cast");

  await t.test("honest casts raise no doubt", () => {
    assert.doesNotMatch(
      table.cards().reduce((all, { text }) => all + text, ""),
      DOUBT,
    );
    assert.equal(told(), "");
  });

  const forged = {
    source: { ...fireball, source: "book" },
    level: { ...fireball, spell: { ...fireball.spell, level: 0 } },
    ritual: { ...fireball, spell: { ...fireball.spell, ritual: true } },
    item: { ...fireball, item: fromWand.item },
    activity: { ...fireball, activity: "another" },
    charges: { ...fromWand, expenses: [] },
    "wand level": { ...fromWand, options: { level: 9 } },
  };
  for (const [name, command] of Object.entries(forged)) {
    await t.test(`a forged ${name}`, async () => {
      await table.api(ann).addPoints(mira(), 5);
      const { ruling } = await ask({ command: { ...command, unverified: false } });
      await table.world.settle();
      assert.match(table.cards().find(({ key }) => key === ruling.key).text, DOUBT);
    });
  }

  await t.test("a forged feature that restores points waits for the GM", async () => {
    await table.api().adjust(table.gm.actor("Mira"), { set: { pool: 0 } });
    const command = { ...recovery, expenses: fromWand.expenses, options: {} };
    await ask({ command });
    assert.deepEqual([table.lastCard().card.outcome, table.points("Mira")], ["held", 0]);

    await queue({ command });
    assert.match(table.lastCard().text, DOUBT);
    assert.match(told(), /Mira: Arcane Recovery/);
    await table.rest(ann, "Mira");
  });

  await t.test("dnd5e's card with no ruling, or with one that was used", async () => {
    const { result } = await table.cast(ann, "Mira", "Shield");
    const card = plain({ ...result.message.toObject(), _id: undefined });
    const { casting, ...others } = card.flags.leywarden;
    for (const leywarden of [others, { casting }]) {
      await ann.window.ChatMessage.create({ ...card, flags: { ...card.flags, leywarden } });
      await table.quiet();
      assert.match(told(), /Mira.*Ann posted Shield without a ruling/);
    }
  });

  await t.test("a spell that was edited to a lower level", async () => {
    await mira().items.getName("Haste").update({ "system.level": 1 });
    await table.cast(ann, "Mira", "Haste");

    assert.match(table.lastCard().text, /The sheet has it at level 1, and the book at 3/);
  });

  await t.test("a spell that was edited to at will, which a hold stops too", async () => {
    await mira().items.getName("Fireball").update({ "system.method": "atwill" });
    await table.cast(ann, "Mira", "Fireball");
    assert.match(table.lastCard().text, /Fireball.*at-will spell, so nothing was charged/s);

    await table.houseRules({ all: { hold_all: true } });
    const { result } = await table.cast(ann, "Mira", "Fireball");
    assert.deepEqual([result, table.lastCard().card.outcome], [undefined, "held"]);
  });
});

test("a card from after a restored backup reaches no other ruling", async (t) => {
  const { table, gm, ann, bob } = await openDuo(t, { system: "londolon" });
  const backup = `${table.server.data}/backup.sqlite`;
  await table.server.command("backup", backup);
  table.dice({ 20: [15, 15] });
  await table.cast(ann, "Mira", "Fireball");
  const lost = table.lastCard();
  await table.stopServer();
  await table.server.command("restore", backup);
  await table.server.start();
  await gm.click('.lw-window-ledger [data-action="adopt"]');
  await table.connected();
  table.dice({ 20: [15, 15] });
  await table.cast(bob, "Orin", "Fireball");
  const points = table.points("Orin");
  assert.equal(table.lastCard().root, lost.root);

  await gm.click(`[data-message-id="${lost.id}"] .lw-controls [data-action="undo"]`);
  await gm.find(".lw-window-override .lw-problem", "no longer has this card's ruling");
  await gm.click('.lw-window-override [data-action="apply"]');
  await table.press(bob, lost, "identify");

  await bob.find(`[data-message-id="${lost.id}"] .lw-problem`, "no longer has this card's ruling");
  assert.deepEqual([table.points("Orin"), table.lastCard().card.outcome], [points, "success"]);
});

test("going on with a restored ledger is asked once, even if the GM's tab closes halfway", async (t) => {
  const { table, gm, ann, state, writeState } = await openDuo(t);
  const [backup, { applied }] = [`${table.server.data}/backup.sqlite`, state()];
  await table.server.command("backup", backup);
  await table.cast(ann, "Mira", "Shield");
  await table.stopServer();
  await table.server.command("restore", backup);
  await table.server.start();
  gm.closeAtWrite(1);
  await gm.click('.lw-window-ledger [data-action="adopt"]');
  await table.world.until(() => gm.isClosed);
  await writeState({ applied: 999 });
  await gm.reload();
  await table.connected();

  assert.deepEqual([table.api().status(), state().applied], ["connected", applied]);
});

test("a sheet that cannot be read holds up no other actor's ruling", async (t) => {
  const { table, gm, bobPlays } = await openDuo(t);
  await table.api().adjust(gm.actor("Mira"), { add: { hp: -5 } });
  await table.quiet();
  delete gm.actor("Mira").system.attributes.hp.effectiveMax;

  await table.override(table.lastCard(), "undo");

  await bobPlays();
  assert.ok(gm.notifications.some(({ message }) => message.includes("Mira's sheet cannot be read")));
});
