import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { npcCaster } from "../index.mjs";
import { same, seatTable } from "./table.mjs";

describe("screens", () => {
  test("the chat log shows whispers to their recipients only, and redraws on update", async (t) => {
    const { world, gm, ann } = await seatTable(t);
    gm.Hooks.on("renderChatMessageHTML", (message, html) => html.append(`[${message.content}]`));
    const message = await gm.window.ChatMessage.create({ content: "Psst", whisper: [gm.userId] });

    await message.update({ content: "Again" });
    await world.settle();

    assert.match(gm.card(message.id).textContent, /\[Again\]$/);
    same([ann.card(message.id), ann.game.messages.get(message.id).content], [null, "Again"]);
  });

  for (const [generation, key, mode] of [
    [13, "rollMode", "blindroll"],
    [14, "messageMode", "blind"],
  ]) {
    test(`core ${generation} hides a blind roll from its author`, async (t) => {
      const { world, gm, ann } = await seatTable(t, { generation, system: null });
      await ann.game.settings.set("core", key, mode);
      ann.dice.push(17);

      const { id } = await new ann.window.Roll("1d20").toMessage();
      await world.settle();

      same(
        [gm, ann].map((client) => client.card(id).querySelector(".dice-total").textContent),
        ["17", "?"],
      );
    });
  }

  test("a dialog resolves to its form's values, or to null when dismissed", async (t) => {
    const { ann } = await seatTable(t);
    const { DialogV2 } = ann.foundry.applications.api;

    const filled = DialogV2.input({ content: '<input type="number" name="level" value="1">' });
    await ann.fill("dialog [name=level]", 4);
    await ann.click("dialog button", "Confirm");
    const dismissed = DialogV2.confirm({ content: "Sure?" });
    await ann.click("dialog [data-action=close]");

    same([await filled, await dismissed, ann.document.querySelector("dialog")], [{ level: 4 }, null, null]);
  });

  test("a sheet casts on a click and redraws its slots", async (t) => {
    const { world, gm, ann, actor } = await seatTable(t);
    const renders = ann.recordHooks(/^renderActorSheetV2$/);
    await actor.sheet.render(true);

    await ann.click('[data-tab="spells"] [data-action="use"]', "Fireball");

    assert.equal(actor.sheet.element.querySelectorAll('[data-prop="system.spells.spell3.value"] .filled').length, 1);
    assert.equal(renders.length, 2);
    const monster = await gm.actor(await world.addActor(npcCaster())).sheet.render(true);
    const tidy = await (await world.join("Ann", { sheet: "tidy" })).actor(actor.id).sheet.render(true);
    assert.ok(monster.element.matches(".dnd5e2.npc") && tidy.element.matches(".tidy5e-sheet"));
  });

  test("core 14 moves a detached sheet and its child into another window, which closes with them", async (t) => {
    const { ann, actor } = await seatTable(t, { generation: 14 });
    const { api, detached } = ann.foundry.applications;
    const sheet = await (await actor.sheet.render(true)).detachWindow();

    const child = await sheet.renderChild(new api.DialogV2({ buttons: [{ action: "ok", label: "OK" }] }));

    assert.notEqual(sheet.element.ownerDocument, ann.document);
    assert.equal(child.element.ownerDocument, sheet.element.ownerDocument);
    await sheet.close();
    await child.close();
    assert.equal(detached.windows.size, 0);
  });
});
