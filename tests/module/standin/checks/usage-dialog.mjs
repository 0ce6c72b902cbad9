import assert from "node:assert/strict";
import { test } from "node:test";
import { caster, realSkip, spell, srdSkip, srdSpell } from "../index.mjs";
import { same, seatTable } from "./table.mjs";

test("dnd5e's own usage dialog is drawn and filled in", { skip: realSkip }, async (t) => {
  const { ann, actor, use, world } = await seatTable(t, { actor: caster({ level: 11 }) });
  const cast = (name, answer) => {
    ann.answers.usage = (activity, config, form) => answer(form);
    return use(name);
  };
  const learn = (name) => world.add("Item", srdSpell(name), actor.uuid);

  await t.test("its level picker decides which slot is spent", async () => {
    const { message } = await cast("Fireball", async (form) => {
      same(form.values, { "spell.slot": "spell3", "consume.spellSlot": true, "create.measuredTemplate": true });
      same(Object.keys(form.choices("spell.slot")), ["spell3", "spell4", "spell5", "spell6"]);
      await form.fill({ "spell.slot": "spell5" });
    });
    same([message.system.scaling, actor.system.spells.spell3.value, actor.system.spells.spell5.value], [2, 3, 1]);
  });

  await t.test("an unticked box spends nothing, and closing it casts nothing", async () => {
    assert.ok(await cast("Fireball", (form) => form.fill({ "consume.spellSlot": false })));
    assert.equal(await cast("Fireball", () => false), undefined);
    same([actor.system.spells.spell3.value, ann.document.querySelector(".activity-usage")], [3, null]);
  });

  await t.test("an enchantment's profile follows the level", { skip: srdSkip }, async () => {
    const weapon = actor.items.get(await learn("Magic Weapon"));
    const profiles = [];
    await cast("Magic Weapon", async (form) => {
      for (const slot of ["spell2", "spell3", "spell6"]) {
        await form.fill({ "spell.slot": slot });
        profiles.push(weapon.effects.get(form.values.enchantmentProfile).name.match(/\+\d/)[0]);
      }
      return false;
    });
    same(profiles, ["+1", "+2", "+3"]);
  });

  await t.test("a summons and a transformation offer their profiles", { skip: srdSkip }, async () => {
    await learn("Find Steed");
    await cast("Find Steed", async (form) => {
      await form.fill({ "create.summons": true });
      // A celestial, a fey or a fiend.
      assert.equal(Object.keys(form.choices("summons.profile")).length, 3);
      return false;
    });

    const profiles = ["Wolf", "Bear"].map((name) => ({ _id: name.padEnd(16, "0"), name }));
    const shift = { _id: "shift".padEnd(16, "0"), type: "transform", profiles };
    await world.add("Item", spell("Shift", { activities: { [shift._id]: shift } }), actor.uuid);
    await cast("Shift", async (form) => {
      await form.fill({ "transform.profile": "Bear" });
      assert.equal(form.values["transform.profile"], profiles[1]._id);
      return false;
    });
  });
});
