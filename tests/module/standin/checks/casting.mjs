import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { caster, scroll, wand } from "../index.mjs";
import { dnd5eHooks, same, seatTable } from "./table.mjs";

const USE_HOOKS = /^dnd5e\.(?!render|compute|prepare|initialize)/;
const CONSUMPTION = "preUseActivity preActivityConsumption activityConsumption postActivityConsumption";
const CARD = "preCreateUsageMessage postCreateUsageMessage";

describe("casting", () => {
  test("a cast fires its hooks in order, spends a slot and posts a card", async (t) => {
    const { gm, ann, id, use } = await seatTable(t);
    const hooks = ann.recordHooks(USE_HOOKS);

    const { message } = await use("Fireball");

    same(hooks, dnd5eHooks(`${CONSUMPTION} ${CARD} preCreateActivityTemplate postUseActivity`));
    same([gm.actor(id).system.spells.spell3.value, ann.systemDialogs], [1, ["usage", "template"]]);
    same(
      [message.type, message.system.deltas.actor],
      ["usage", [{ keyPath: "system.spells.spell3.value", delta: -1 }]],
    );
    assert.equal(message.getAssociatedActivity().item.name, "Fireball");
  });

  test("the configs have dnd5e's shape, and a cantrip skips the dialog", async (t) => {
    const { ann, use } = await seatTable(t);
    const seen = [];
    ann.Hooks.on("dnd5e.preUseActivity", (activity, usage) => {
      seen.push(usage);
      return activity.item.name === "Fire Bolt";
    });

    assert.equal(await use("Haste", { mine: 1 }), undefined);
    await use("Fire Bolt", { subsequentActions: false });

    const create = { measuredTemplate: false };
    same(seen[0], {
      ...{ mine: 1, create, consume: { resources: [], spellSlot: true }, hasConsumption: true },
      ...{ spell: { slot: "spell3" }, scaling: 0, concentration: { begin: true } },
    });
    same([seen[1].consume.spellSlot, seen[1].scaling, seen[1].spell, ann.systemDialogs], [false, false, null, []]);
  });

  test("a supplied dialog class can upcast without a slot, or refuse", async (t) => {
    const { ann, actor, use } = await seatTable(t);
    let isAllowed = false;
    ann.Hooks.on("dnd5e.preUseActivity", (activity, usage, dialog, message) => {
      message.hasConsumption = usage.consume.spellSlot = false;
      dialog.applicationClass = {
        async create() {
          if (!isAllowed) throw new Error("Refused");
          usage.spell = { slot: "spell5" };
        },
      };
    });
    same([await use("Fireball"), ann.game.messages.size], [null, 0]);

    isAllowed = true;
    const { message } = await use("Fireball");
    await ann.click("[data-action=rollDamage]");

    same([message.system.scaling, actor.system.spells.spell3.value], [2, 2]);
    assert.equal(ann.card(message.id).querySelector("[data-action=consumeResource]"), null);
    assert.equal(message.getAssociatedRolls("damage")[0].rolls[0].formula, "10d6");
  });

  test("a cast with no slot left ends with a notice", async (t) => {
    const { ann, use } = await seatTable(t, { actor: caster({ level: 1 }) });

    same([await use("Fireball"), ann.notifications.map(({ type }) => type), ann.writes], [null, ["error"], 0]);
  });

  test("new concentration begins before the old one ends", async (t) => {
    const { ann, actor, use } = await seatTable(t);
    await use("Haste");
    const hooks = ann.recordHooks(/Concentrat/);

    await use("Detect Magic");

    same(hooks, dnd5eHooks("preBeginConcentrating beginConcentrating preEndConcentration endConcentration"));
    same(
      actor.concentration.items.map(({ name }) => name),
      ["Detect Magic"],
    );
  });

  test("Refund fires no hook, and Consume skips the first", async (t) => {
    const { ann, actor, use } = await seatTable(t);
    await use("Shield");
    const hooks = ann.recordHooks(USE_HOOKS);

    await ann.click("[data-action=refundResource]");
    same([hooks, actor.system.spells.spell1.value], [[], 4]);
    await ann.click("[data-action=consumeResource]");

    same([hooks, actor.system.spells.spell1.value], [dnd5eHooks(CONSUMPTION).slice(1), 3]);
  });

  test("a wand pays for its cached spell, and a scroll is used up", async (t) => {
    const items = [wand("Mage Armor"), scroll("Misty Step")];
    const { ann, actor, use } = await seatTable(t, { actor: caster({ spells: [], items }) });
    const hooks = ann.recordHooks(USE_HOOKS);

    const { message } = await use("Wand of Mage Armor");

    same(hooks, dnd5eHooks(`preUseLinkedSpell ${CONSUMPTION} ${CARD} postUseActivity postUseLinkedSpell`));
    const { system, flags } = actor.items.getName("Mage Armor");
    same([system.method, system.properties, system.linkedActivity.item.system.uses.value], ["spell", ["mgc"], 6]);
    same([message.system.cause, actor.system.spells.spell1.value], [flags.dnd5e.cachedFor, 4]);
    await use("Scroll of Misty Step");
    same(
      actor.items.map(({ name }) => name),
      ["Wizard", "Wand of Mage Armor", "Mage Armor"],
    );
  });

  test("a warlock casts at pact level, and a follow-up costs nothing", async (t) => {
    const { ann, actor, use } = await seatTable(t, { actor: caster({ class: "warlock", spells: ["Hunter's Mark"] }) });

    const { message } = await use("Hunter's Mark");
    ann.answers.activity = (item) => item.system.activities.getByType("damage")[0];
    await use("Hunter's Mark");

    same([message.system.scaling, actor.system.spells.pact.value, actor.concentration.effects.size], [2, 1, 1]);
  });
});
