/** A GM builds a magic system in the console. With SCREENSHOTS set, each view is saved in light and in dark. */

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { practiceTables, screenshot, shows, until } from "../support/browser.mjs";

const sitDown = practiceTables();
const MARKUP = "<img src=x onerror=alert(1)>";

async function openEditor(t) {
  const { gm, server } = await sitDown(t);
  const { page } = gm;
  await page.setViewportSize({ width: 1366, height: 650 });
  await gm.tab("system");
  const control = (name) => gm.panel.locator(`[name="${name}"]`);
  const at = (path) => gm.panel.locator(`[data-path="${path}"]`);
  const pane = gm.panel.locator(".lw-test");
  const checked = () => gm.panel.locator(".lw-system:not([data-checking]) .lw-test:not([aria-busy])").waitFor();
  const editor = {
    ...{ gm, server, page, control, at, pane, checked },
    status: gm.panel.locator(".lw-savebar [role=status]"),
    order: (list) =>
      at(list).evaluate((node) =>
        [...node.querySelectorAll("li.lw-step")].map((li) => li.dataset.path.slice(5) + li.dataset.step).join(" "),
      ),
    async addStep(list, kind) {
      await at(list).locator("> [data-action=add-step]").click();
      await gm.press("pick-step", kind, gm.dialog);
    },
    more: (path) => at(path).locator("[data-action=more]").first().click(),
    async name(typed) {
      await gm.dialog.locator("[name=name]").fill(typed);
      await gm.finish("confirm");
    },
    async testCast(d20) {
      await checked();
      await control("test-d20").selectOption(String(d20));
      await gm.press("submit", "", pane);
      await checked();
      return pane.locator(".lw-card");
    },
    async save({ play, preview } = {}) {
      await gm.press("preview");
      if (play) await gm.dialog.locator("[name=play]").check();
      await shows(gm.dialog, preview ?? /Rules/i);
      await editor.look("save");
      await gm.finish("confirm");
      await shows(editor.status, /^Saved/);
    },
    async look(name) {
      for (const colorScheme of ["dark", "light"]) {
        await page.emulateMedia({ colorScheme });
        await screenshot(page, `system-${name}-${colorScheme}`);
      }
      const cutOff = await page.evaluate(() =>
        [...globalThis.document.querySelectorAll(".lw-system-page, .lw-test, dialog, [role=tabpanel]")]
          .filter((node) => node.scrollWidth > node.clientWidth + 1)
          .map((node) => node.className),
      );
      assert.deepEqual(cutOff, [], name);
    },
  };
  return editor;
}

test("a roll-to-cast system with a mishap table, from nothing", async (t) => {
  const { gm, server, page, control, at, pane, status, checked, ...editor } = await openEditor(t);
  let firstCast;

  await t.test("starts with little in view, and a test cast that works", async () => {
    await shows(gm.panel, /From nothing/);
    await editor.look("start");
    await gm.press("from-nothing");
    await shows(pane, /Fireball/);
    await checked();
    await editor.look("empty");
    assert.equal(await gm.panel.locator(".lw-outline :is(input, select, button):visible").count(), 3);
    await control("name").fill("Wild weave");
  });

  await t.test("a mistake shows at its place, and a formula completes its names", async () => {
    await at("cast").locator("[data-action=add-step]").click();
    await editor.look("menu");
    await page.keyboard.type("against dc");
    await page.keyboard.press("Enter");
    await control("cast.0.name").fill("casting");
    await control("cast.0.decides").check();
    await editor.more("cast.0");
    await control("cast.0.if").fill("not cantrip");
    await editor.more("cast.0");
    await control("cast.0.dc").fill("");
    await page.keyboard.type("10 + ran");
    await shows(at("cast.0").locator(".lw-mistake"), /nothing called "ran"/);
    await shows(page.locator("[role=option]").first(), /rank\s+The level that the spell is cast at/);
    await editor.look("mistake");
    await page.keyboard.press("Enter");
    assert.equal(await control("cast.0.dc").inputValue(), "10 + rank");
    await checked();
    // With +7 against DC 13, a 6 passes.
    await shows(pane, /DC\s+13[^]*75%/);
    assert.equal(await gm.panel.locator(".lw-mistake").count(), 0);
    assert.ok(await control("cast.0.dc").evaluate((box) => box.matches(":focus")), "the test cast took the focus");
  });

  await t.test("steps are nested, moved, duplicated and removed", async () => {
    await editor.addStep("cast", "when");
    await shows(at("cast.1").locator(".lw-mistake"), /Fill this in/);
    await page.keyboard.type("casting.fu");
    await page.keyboard.press("Tab");
    await editor.addStep("cast", "outcome");
    await control("cast.2.label").fill("Mishap");
    await editor.more("cast.2");
    await gm.press("move-in");
    await editor.look("more");
    await gm.press("duplicate");
    assert.equal(await editor.order("cast"), "0check 1when 1.then.0outcome 1.then.1outcome");
    await page.keyboard.press("Alt+ArrowDown");
    assert.equal(await editor.order("cast"), "0check 1when 1.then.0outcome 1.otherwise.0outcome");
    for (const key of ["Down", "Up", "Up"]) await page.keyboard.press(`Alt+Arrow${key}`);
    assert.equal(await editor.order("cast"), "0outcome 1check 2when 2.then.0outcome");
    await at("cast.0").locator("[data-action=move-down]").click();
    await gm.press("remove-step", "", at("cast.1"));
    await at("cast.1").locator("[data-action=remove-step]").first().click();
    await gm.press("undo-edit");
    assert.equal(await editor.order("cast"), "0check 1when 1.then.0outcome");
  });

  await t.test("a table is made from its step, pasted in, and given a row with steps", async () => {
    await editor.addStep("cast.1.then", "draw");
    await shows(status, /^A box is still empty$/);
    await control("cast.1.then.1.table").selectOption({ label: "Add a table…" });
    await editor.name("Mishaps");
    await gm.press("import-table");
    await page.locator("[name=pasted]").fill(`1-3 Sparks fly.\n4-5 ${MARKUP}\n6 The weave bites.`);
    await shows(gm.dialog.locator(".lw-rolled"), /weave bites/);
    await gm.finish("use-table");
    await gm.panel.locator(".lw-table-row summary").last().click();
    await editor.addStep("table.mishaps.2.steps", "damage");
    await page.keyboard.type("2 * rnak");
    assert.equal(await control("table.mishaps.2.steps.0.amount").inputValue(), "2 * rnak");
    await shows(at("table.mishaps.2.steps.0").locator(".lw-mistake"), /did you mean "rank"/);
    await editor.look("table");

    // Undo draws the page again, with the table's rows closed.
    await control("table.mishaps.2.steps.0.amount").blur();
    await editor.addStep("cast", "stop");
    await gm.press("undo-edit");
    await gm.panel.locator("[data-section=table] > summary").click();
    await checked();
    await gm.press("show-mistake");
    await page.keyboard.press("Control+A");
    await page.keyboard.type("2 * rank");
    await gm.panel.locator("[data-section=table] > summary").click();
  });

  await t.test("the test cast has the odds and the card, carries on, rests and starts over", async () => {
    await checked();
    await shows(pane, /Mishap[^]*5%/);
    server.nextDice({ 6: [6, 4] });
    await shows(await editor.testCast(1), /Failure[^]*The weave bites/i);
    await gm.reads("hp", 26, pane);
    await gm.panel.locator(".lw-system-page").evaluate((node) => node.scrollTo(0, 0));
    await editor.look("built");
    await page.setViewportSize({ width: 1300, height: 700 });
    await pane.evaluate((node) => node.scrollTo(0, 0));
    await editor.look("tutorial");
    await page.setViewportSize({ width: 1366, height: 650 });
    assert.ok((await (await editor.testCast(1)).innerText()).includes(MARKUP));
    await gm.reads("hp", 26, pane);
    await gm.press("long-rest", "", pane);
    await gm.reads("hp", 32, pane);
    await control("test-caster").selectOption({ label: "Vesper" });
    await shows(control("test-spell"), /Eldritch Blast/);
    await gm.press("start-over");
    assert.equal((await gm.request({ type: "rules" })).document.definitions, undefined);
  });

  await t.test("one click plays it in the lab, and a reload asks first", async () => {
    await gm.press("to-lab");
    await shows(gm.panel, /your draft of Wild weave/);
    await gm.panel.locator(".lw-lab-results", { hasText: "Wild weave" }).waitFor({ timeout: 90_000 });
    await gm.tab("system");
    const warns = () => page.evaluate(() => !globalThis.dispatchEvent(new Event("beforeunload", { cancelable: true })));
    assert.equal(await warns(), true);
    await editor.save({ play: true, preview: /Veylantia\s+Wild weave[^]*a new system/ });
    assert.equal(await warns(), false);
  });

  await t.test("it is played, edited, and its first ruling is overridden under the rules of its time", async () => {
    await shows(status, /in play/);
    await gm.tab("play");
    await until(async () => assert.equal(await control("preset").inputValue(), "wild-weave"));
    server.nextDice({ 20: [1], 6: [6] });
    firstCast = await gm.cast("fireball");
    await shows(firstCast, /DC 13[^]*The weave bites/);
    await gm.reads("hp", 26);

    await gm.tab("system");
    await control("cast.0.dc").fill("20 + rank");
    await editor.save({ preview: /step 1, dc\s+10 \+ rank\s+20 \+ rank/ });
    await gm.tab("play");
    server.nextDice({ 20: [8] });
    await shows(await gm.cast("fireball"), /Failure[^]*DC 23/i);
    server.nextDice({ 20: [8] });
    await gm.press("reroll", "", firstCast);
    await gm.finish("apply");
    await shows(firstCast, /Success[^]*DC 13/i);
    await gm.reads("hp", 32);
  });

  await t.test("house rules keep it; it is downloaded, deleted once nobody plays it, and opened again", async () => {
    await gm.tab("house-rules");
    await control("hold_lethal").check();
    await gm.press("preview");
    await gm.finish("confirm");
    await gm.tab("system");
    const [file] = await Promise.all([page.waitForEvent("download"), gm.press("download-system")]);
    const buffer = readFileSync(await file.path());
    assert.equal(file.suggestedFilename(), "wild-weave.toml");
    assert.match(String(buffer), /\[\[cast\]\]\ndo = "check"\nif = "not cantrip"\nname = "casting"\ndc = "20 \+ rank"/);
    await gm.press("delete-system");
    await shows(gm.panel.locator(".lw-savebar"), /This table plays Wild weave/);
    await gm.tab("play");
    await gm.useSystem("londolon");
    await gm.tab("system");
    await until(async () => assert.equal(await status.innerText(), "Saved"));
    await gm.press("delete-system");
    await shows(gm.dialog, /deleted[^]*dropped/);
    const inLab = page.locator("[name=systems][value=wild-weave]");
    assert.equal(await inLab.count(), 1, "the lab, which was open before the save, lists it");
    await gm.finish("confirm");
    await inLab.waitFor({ state: "detached" });
    await page.locator("[name=preset] [value=wild-weave]").waitFor({ state: "detached" });
    await control("system-file").setInputFiles({ name: "shared.toml", mimeType: "text/plain", buffer });
    await shows(pane, /DC\s+23/);
  });
});

test("corruption is added to Londolon, and a preset is a start", async (t) => {
  const { gm, server, control, pane, checked, ...editor } = await openEditor(t);

  await t.test("a failed check adds it", async () => {
    await control("add-to").selectOption("londolon");
    await gm.press("add-to");
    await editor.addStep("cast", "add");
    await control("cast.0.counter").selectOption({ label: "Add a counter…" });
    await editor.name("Corruption");
    await control("counter.corruption.max").fill("10");
    await editor.more("cast.0");
    await control("cast.0.if").fill("check.failed");
    await editor.more("cast.0");
    await editor.testCast(2);
    await gm.reads("corruption", 1, pane);
    await editor.testCast(19);
    await gm.reads("corruption", 1, pane);
    await editor.look("addition");
    await editor.save({ play: true, preview: /Counter corruption[^]*Add 1 to corruption, if check.failed/ });
    await gm.tab("play");
    server.nextDice({ 20: [2] });
    await gm.cast("fireball");
    await gm.reads("corruption", 1);
  });

  await t.test("so does a row of its own table, in the house rules", async () => {
    await gm.tab("house-rules");
    await gm.panel.locator("[data-key=surge_table] summary").click();
    await gm.panel.locator(".lw-table-row summary").first().click();
    await editor.addStep("surge_table.0.steps", "add");
    await control("surge_table.0.steps.0.counter").selectOption("corruption");
    await control("surge_table.0.steps.0.amount").fill("corupt");
    await shows(editor.at("surge_table.0.steps.0").locator(".lw-mistake"), /did you mean "corruption"/);
    await control("surge_table.0.steps.0.amount").fill("3");
    await gm.panel.locator(".lw-mistake").waitFor({ state: "detached" });
    await editor.look("row");
    await gm.press("preview");
    await gm.finish("confirm");
    await gm.tab("play");
    server.nextDice({ 20: [1], 100: [1] });
    await gm.cast("shield");
    await gm.reads("corruption", 5);
  });

  await t.test("a question is answered in the test cast", async () => {
    await gm.tab("system");
    await gm.press("close-system");
    await control("from-preset").selectOption("classic-points");
    await gm.press("from-preset");
    await gm.reads("points", 27, pane);
    await editor.look("preset");
    await gm.press("close-system");
    for (const preset of await control("from-preset").locator("option").allTextContents()) {
      await control("from-preset").selectOption({ label: preset });
      await gm.press("from-preset");
      await shows(await editor.testCast(0), /Fireball/);
      await gm.panel.locator("details.lw-fold").evaluateAll((folds) => folds.forEach((fold) => (fold.open = true)));
      await editor.look(`preset-${preset.replace(/\W+/g, "-")}`);
      await gm.press("close-system");
    }
    const buffer = Buffer.from(
      `name = "Bargain"\n[[cast]]\ndo = "ask"\nname = "deal"\ntext = "Deal?"\n[[cast]]\ndo = "fail"\nif = "not deal"`,
    );
    await control("system-file").setInputFiles({ name: "bargain.toml", mimeType: "text/plain", buffer });
    await gm.press("answer", "yes", await editor.testCast(0));
    await shows(pane.locator(".lw-card"), /Success/i);
  });

  await t.test("each kind of declaration has a form that works as it is added", async () => {
    for (const kind of ["option", "setting", "value", "action", "tick"]) {
      await gm.panel.locator(`[data-section=${kind}] > summary`).click();
      await gm.press("add-part", kind);
      await editor.name(`My ${kind}`);
    }
    await control("setting.my_setting.kind").selectOption("number");
    await control("setting.my_setting.default").fill("4");
    await editor.addStep("action.my_action.steps", "damage");
    await control("action.my_action.steps.0.amount").fill("my_setting + my_value");
    await editor.more("option.my_option");
    await checked();
    await gm.press("my_action", "", pane);
    await gm.finish("submit");
    await gm.reads("hp", 27, pane);
    await editor.look("parts");
    await control("my_option").check();
    await control("option.my_option.kind").selectOption("number");
    await control("option.my_option.max").fill("3");
    await pane.locator("[name=my_option][type=number]").waitFor();
    await checked();
    assert.equal(await pane.locator(".lw-refusals").count(), 0, "the test cast kept a value that no longer fits");
    await control("value.my_value").fill('my_setting + (spell == "my_setting")');
    await gm.press("rename", "", editor.at("setting.my_setting"));
    await editor.name("Sting");
    assert.equal(await control("value.my_value").inputValue(), 'sting + (spell == "my_setting")');
    assert.equal(await control("action.my_action.steps.0.amount").inputValue(), "sting + my_value");
    for (const section of ["rest", "summary"]) await gm.panel.locator(`[data-section=${section}] > summary`).click();
    await control("summary").fill("A bargain.");
    await control("id").scrollIntoViewIfNeeded();
    await editor.look("about");
  });

  await t.test("the draft is tested again after the server restarts, and is not left without asking", async () => {
    await checked();
    await server.stop();
    await control("value.my_value").fill("2");
    await server.start();
    await gm.page.locator(".lw-status[data-status=connected]").waitFor();
    await checked();
    await gm.press("my_action", "", pane);
    await gm.finish("submit");
    await gm.reads("hp", 21, pane);
    await gm.press("close-system");
    await shows(gm.dialog, /changes to Bargain will be lost/);
  });
});
