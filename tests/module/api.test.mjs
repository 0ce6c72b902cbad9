import assert from "node:assert/strict";
import { test } from "node:test";
import { caster } from "./standin/index.mjs";
import { openTable } from "./table.mjs";

test("a player's mana potion is one line, for their own actor only", async (t) => {
  const table = await openTable(t, { party: { Ann: caster(), Bob: caster({ name: "Orin" }) } });
  const { Ann: ann } = table.users;
  const api = table.api(ann);
  await table.api().adjust(table.gm.actor("Mira"), { set: { pool: 1 } });

  await api.addPoints(ann.actor("Mira"), 3, "Mana potion");

  assert.equal(api.pool(ann.actor("Mira").uuid).value, 4);
  assert.equal(api.pool(ann.actor("Mira")).label, "Magic Points");
  assert.match(table.lastCard().text, /Mana potion/);
  await assert.rejects(api.addPoints(ann.actor("Orin"), 3), /You do not own Orin/);
  await assert.rejects(api.adjust(ann.actor("Mira"), { add: { hp: 9 } }), /Only a GM/);
  await assert.rejects(api.enrol(ann.actor("Mira"), "none"), /Only a GM/);
  await assert.rejects(api.addPoints(ann.actor("Mira"), 1.5), /whole number/);
});

test("other modules hear of rulings and panels, and can stop a cast", async (t) => {
  const table = await openTable(t);
  const { Ann: ann } = table.users;
  const heard = [];
  ann.Hooks.on("leywarden.ruling", ({ kind, plan }) => heard.push([kind, plan.spell]));
  ann.Hooks.on("leywarden.panel", (actor, panel) => heard.push([actor.name, panel.gauges[0].value]));
  ann.Hooks.on("leywarden.preCast", (_actor, { spell }) => spell.id !== "fireball");

  await table.cast(ann, "Mira", "Shield");
  const { result } = await table.cast(ann, "Mira", "Fireball");

  assert.equal(result, undefined);
  assert.deepEqual(heard, [
    ["cast", "shield"],
    ["Mira", 4],
  ]);
});

test("each user reads the server's cards in their own language", async (t) => {
  const table = await openTable(t);
  const { Ann: ann } = table.users;
  ann.game.i18n.translations.LEYWARDEN = { "Gained 1 Magic Point_": "1 Magiepunkt erhalten." };

  await table.act(ann, "Mira", "cannibalize");

  assert.match(table.lastCard(ann).text, /1 Magiepunkt erhalten\./);
  assert.match(table.lastCard().text, /Gained 1 Magic Point\./);
});
