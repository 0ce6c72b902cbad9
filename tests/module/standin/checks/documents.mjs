import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { oldestCore, npcCaster, spellUuid, sword } from "../index.mjs";
import { same, seatTable } from "./table.mjs";

describe("documents", () => {
  test("a write is asynchronous, crosses JSON and reaches every client with core's hooks", async (t) => {
    const { world, gm, ann, id, actor } = await seatTable(t);
    const [mine, theirs] = [ann, gm].map((client) => client.recordHooks(/^(preU|u)pdateActor$/));

    const written = actor.setFlag("world", "note", { day: new Date(0), absent: undefined });
    assert.equal(actor.getFlag("world", "note"), undefined);
    await written;
    await world.settle();

    same(gm.actor(id).flags.world, { note: { day: "1970-01-01T00:00:00.000Z" } });
    same([mine, theirs, ann.writes, gm.writes], [["preUpdateActor", "updateActor"], ["updateActor"], 1, 0]);
  });

  test("updates merge, -= deletes, and one that changes nothing is not sent", async (t) => {
    const { ann, actor } = await seatTable(t);
    await actor.setFlag("world", "bag", { a: 1, b: 2 });
    await actor.setFlag("world", "bag", { c: 3 });
    await actor.update({ "flags.world.bag.-=a": null });
    await actor.unsetFlag("world", "bag.b");

    assert.equal(await actor.update({ "flags.world.bag.c": 3, "system.spells.spell1.max": 9 }), undefined);
    assert.equal(ann.writes, 4);
    same((await ann.reload()).actor(actor.id).flags.world.bag, { c: 3 });
    assert.throws(() => actor.getFlag("absent-module", "key"), /not valid/);
  });

  test("players write only what they own", async (t) => {
    const { world, gm, ann, id } = await seatTable(t);
    const bob = await world.join("Bob");
    const message = await gm.window.ChatMessage.create({ content: "Hello" });
    await world.settle();

    await assert.rejects(bob.actor(id).update({ name: "Mine" }), /lacks permission/);
    await assert.rejects(bob.actor(id).createEmbeddedDocuments("Item", [sword()]), /lacks permission/);
    await assert.rejects(ann.game.messages.get(message.id).update({ content: "Bye" }), /lacks permission/);
    await assert.rejects(ann.game.time.advance(6), /lacks permission/);
    assert.equal(gm.actor(id).name, "Mira");
  });

  test("of two creations with one id, the second is an error", async (t) => {
    const { gm, ann } = await seatTable(t);
    const create = (client, _id) => client.window.ChatMessage.create({ _id, content: "Once" }, { keepId: true });

    const outcomes = await Promise.allSettled([create(gm, "a".repeat(16)), create(ann, "a".repeat(16))]);

    same(
      outcomes.map(({ status }) => status),
      ["fulfilled", "rejected"],
    );
    await assert.rejects(create(gm, "short"), /16 alphanumeric/);
  });

  test("unlinked tokens keep their own state and inherit the rest", async (t) => {
    const { world, gm } = await seatTable(t);
    const baseId = await world.addActor(npcCaster());
    const uuids = [await world.addToken(baseId), await world.addToken(baseId)];
    const first = gm.fromUuidSync(uuids[0]).actor;

    await first.update({ "system.attributes.hp.value": 30 });
    await first.items.getName("Shield").delete();
    await first.items.getName("Haste").update({ name: "Hurry" });
    await first.toggleStatusEffect("prone");
    await gm.actor(baseId).update({ "system.abilities.str.value": 18 });

    assert.equal(first.uuid, `${uuids[0]}.Actor.${baseId}`);
    for (const client of [gm, await world.join("Late")]) {
      const actors = [...uuids.map((uuid) => client.fromUuidSync(uuid).actor), client.actor(baseId)];
      const state = ({ system, items, statuses }) => [
        system.attributes.hp.value,
        system.abilities.str.value,
        items.size,
        Boolean(items.getName("Hurry")),
        statuses,
      ];
      same(actors.map(state), [
        [30, 18, 5, true, ["prone"]],
        [40, 18, 6, false, []],
        [40, 18, 6, false, []],
      ]);
    }
    assert.equal(gm.fromUuidSync(uuids[0]).getBarAttribute("bar1").value, 30);
  });

  for (const generation of [13, 14]) {
    test(`core ${generation} applies effects and enchantments made in the core 13 shape`, async (t) => {
      const { actor } = await seatTable(t, { generation, ...(generation < oldestCore && { system: null }) });
      const changes = [
        { key: "system.abilities.con.value", mode: 2, value: "-4" },
        { key: "system.traits.dr.value", mode: 2, value: "ALL" },
        { key: "flags.world.extra", mode: 2, value: "3" },
      ];
      const data = { name: "Drained", changes, statuses: ["poisoned"], duration: { seconds: 60 } };
      const [effect] = await actor.createEmbeddedDocuments("ActiveEffect", [data]);
      const [blade] = await actor.createEmbeddedDocuments("Item", [sword()]);
      const rename = [{ key: "name", mode: 5, value: "{} of Fire" }];
      await blade.createEmbeddedDocuments("ActiveEffect", [
        { name: "Fire", type: "enchantment", origin: actor.uuid, changes: rename },
      ]);

      const { abilities, attributes, traits } = actor.system;
      same([abilities.con.value, attributes.hp.max, traits.dr.value, actor.statuses], [10, 22, ["ALL"], ["poisoned"]]);
      same(
        [actor._source.system.abilities.con.value, actor.flags.world.extra, blade.name],
        [14, 3, "Longsword of Fire"],
      );
      const stored = effect.toObject();
      same(
        generation === 13
          ? [stored.changes[0].mode, stored.duration.seconds]
          : [stored.system.changes[0].type, stored.duration.value],
        [generation === 13 ? 2 : "add", 60],
      );
      await effect.delete();
      assert.equal(actor.system.abilities.con.value, 14);
    });
  }

  test("combat turns and world time reach every client", async (t) => {
    const { world, gm, ann, id } = await seatTable(t);
    const combatants = [
      { actorId: id, initiative: 5 },
      { name: "Trap", initiative: 9 },
    ];
    const combat = gm.game.combats.get(await world.add("Combat", { combatants }));
    const seen = [];
    ann.Hooks.on("combatTurnChange", (fight, prior, now) =>
      seen.push([prior.round, now.round, fight.combatant.actor?.name]),
    );
    ann.Hooks.on("updateWorldTime", (time, delta) => seen.push([time, delta]));
    ann.Hooks.on("deleteCombat", () => seen.push("over"));

    for (const step of ["startCombat", "nextTurn", "nextTurn", "endCombat"]) await combat[step]();
    await gm.game.time.advance(60);
    await world.settle();

    same(seen, [[0, 1, null], [1, 1, "Mira"], [1, 2, null], [6, 6], "over", [66, 60]]);
  });

  test("compendiums and roll tables can be read", async (t) => {
    const { world, ann } = await seatTable(t);
    const tableId = await world.add("RollTable", {
      name: "Surges",
      results: [{ range: [1, 4], description: "Frogs" }],
    });

    assert.equal(ann.fromUuidSync(spellUuid("Wish")).system?.level, undefined);
    assert.equal((await ann.fromUuid(spellUuid("Wish"))).system.level, 9);
    const index = await ann.game.packs.get("dnd5e.spells24").getIndex({ fields: ["system.level"] });
    assert.equal(index.getName("Haste").system.level, 3);
    assert.equal(ann.game.tables.get(tableId).getResultsForRoll(3)[0].description, "Frogs");
  });

  test("a restored backup and a copy hold the documents of their moment", async (t) => {
    const { world, id, actor } = await seatTable(t);
    const backup = world.snapshot();
    await actor.update({ name: "Later" });
    const copy = world.copy({ id: "copy" });
    await world.restore(backup);

    const [restored, copied] = [await world.join("GM"), await copy.join("GM")];

    same([restored.actor(id).name, copied.actor(id).name, copied.game.world.id], ["Mira", "Later", "copy"]);
  });
});
