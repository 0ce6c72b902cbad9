/**
 * The module's windows, panel and cards in Chromium at a small laptop's size, among dnd5e's own when that is the real
 * one. With SCREENSHOTS set to a folder, each view is saved there in light and in dark.
 */

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { chromiumSkip, launch, shows, until } from "../support/browser.mjs";
import { Server } from "../support/server.mjs";
import { withEffect } from "./playing.mjs";
import { spellUuid } from "./standin/fixtures/spells.mjs";
import { caster, createWorld, feature, npcCaster, realSkip, spell } from "./standin/index.mjs";

const LAPTOP = { width: 1366, height: 650 };

async function openPage(browser, world, name, options) {
  const context = await browser.newContext({ viewport: LAPTOP });
  context.setDefaultTimeout(15_000);
  const page = await context.newPage();
  await page.goto(await world.servePage(name, options));
  await page.waitForFunction(() => globalThis.game?.ready);
  return page;
}

/** Runs in the page. Gives what is wrong with how a view is shown, and the parts that must be in view. */
function faultsOf(view, { inView, theme }) {
  const { defaultView: window, documentElement: page } = view.ownerDocument;
  const faults = [];
  const { left, top, right, bottom } = view.getBoundingClientRect();
  if (left < 0 || top < 0 || right > page.clientWidth + 1 || bottom > page.clientHeight + 1) {
    faults.push(`it is off screen, from ${left}, ${top} to ${right}, ${bottom}`);
  }
  for (const selector of inView) {
    const target = view.querySelector(selector);
    const { x, y, width, height } = target.getBoundingClientRect();
    const isShown = (at) => target.contains(view.ownerDocument.elementFromPoint(x + width / 2, at));
    if (![y + 2, y + height - 2].every(isShown)) faults.push(`${selector} is covered or cut off`);
  }
  for (const part of view.querySelectorAll(".leywarden")) {
    if (part.scrollWidth > part.clientWidth + 2) faults.push(`${part.className} overflows sideways`);
    // Foundry's chat log is light in both themes.
    const wanted = part.closest(".chat-log") ? "light" : theme;
    if (window.getComputedStyle(part).colorScheme !== wanted) faults.push(`${part.className} is not ${wanted}`);
  }
  return faults;
}

async function look(name, view, ...inView) {
  for (const selector of inView) await view.locator(selector).first().waitFor();
  for (const theme of ["dark", "light"]) {
    await view.evaluate(({ ownerDocument: { body } }, theme) => {
      body.className = body.className.replace(/(?<= theme-)\w+/, theme);
    }, theme);
    try {
      await until(async () => assert.deepEqual(await view.evaluate(faultsOf, { inView, theme }), [], name), 5000);
    } finally {
      const folder = process.env.SCREENSHOTS;
      if (folder) await view.page().screenshot({ path: join(folder, `${name}-${theme}.png`), animations: "disabled" });
    }
  }
}

const action = (name) => `[data-action="${name}"]`;
const windowOf = (page, name) => page.locator(`.lw-window-${name}`);
const priced = (window) => window.locator(".lw-form:not([aria-busy])").waitFor();
const lastCard = (page) => page.locator(".chat-message:has(.lw-card)").last();

async function press(window, button) {
  await window.locator(button).click();
  await window.waitFor({ state: "detached" });
}

async function openSheet(page, name) {
  const id = await page.evaluate(async (name) => (await game.actors.getName(name).sheet.render(true)).id, name);
  return page.locator(`#${id}`);
}

const cast = (sheet, name) => sheet.locator(`[data-tab="spells"] ${action("use")}`, { hasText: name }).click();

const callApi = (gm, ...call) =>
  gm.evaluate(([name, value]) => game.modules.get("leywarden").api[name](game.actors.getName("Mira"), value), call);

async function seat(t, options) {
  const [server, browser] = await Promise.all([Server.start(), launch()]);
  t.after(() => Promise.all([browser.close(), server.remove()]));
  const world = createWorld({ test: t, ...options });
  const spells = ["Fire Bolt", "Shield", "Magic Missile", "Scorching Ray", "Fireball", withEffect(spell("Bless"))];
  await world.addActor(caster({ spells, items: [feature("Arcane Recovery")] }), { owners: ["Ann"] });
  const gm = await openPage(browser, world, "GM", { gm: true });
  return { server, world, gm, join: (name) => openPage(browser, world, name) };
}

async function fillSetup(gm, server) {
  // The self-check would otherwise start by itself in the middle of the test.
  await gm.evaluate(async () => {
    const { installed } = await import("/modules/leywarden/check/checks.mjs");
    await game.settings.set("leywarden", "checked", installed());
  });
  await gm.locator(action("status")).click();
  const setup = windowOf(gm, "setup");
  await setup.locator("[name=address]").fill(server.page);
  await setup.locator("[name=code]").fill(server.code);
  await setup.locator("[name=system]").selectOption("candlebre");
  return setup;
}

test("a GM and a player on laptops", { skip: chromiumSkip }, async (t) => {
  const { server, world, gm, join } = await seat(t);
  for (const name of ["Orin", "Vex", "Dame Aldith of the Nine Wells", "Nora", "Brak", "Tam", "Isolde"]) {
    await world.addActor(caster({ name, spells: [] }));
  }

  await t.test("the set-up window, once it lists the systems", async () => {
    const setup = await fillSetup(gm, server);
    await look("setup", setup, action("start"));
    await press(setup, action("start"));
  });

  const ann = await join("Ann");
  const sheet = await openSheet(ann, "Mira");
  const form = windowOf(ann, "form");
  // A window that a failed step left open would stand in the way of the next.
  t.afterEach(() =>
    ann.locator(`.lw-window ${action("close")}`).evaluateAll((buttons) => buttons.forEach((each) => each.click())),
  );

  await t.test("the panel heads the spells tab, in place of the slots", async () => {
    await look("panel", sheet.locator(".lw-on-sheet"), ".lw-gauge");
    assert.equal(await sheet.locator('.pips[data-prop^="system.spells."]').first().isVisible(), false);
  });

  await t.test("a long cast form shows its odds without scrolling", async () => {
    server.nextDice({ 20: [12] });
    await cast(sheet, "Fireball");
    await look("form", form, action("submit"), ".lw-odds");
    await form.locator("[name=scaling]").fill("2");
    await priced(form);
    await press(form, action("submit"));
    await look("card", gm.locator("#chat"), ".lw-controls .lw-button");
  });

  await t.test("cards stand among dnd5e's roll and its trays", { skip: realSkip }, async () => {
    await gm.evaluate(() => (canvas.tokens.controlled = [{ name: "Orin", actor: game.actors.getName("Orin") }]));
    // midi-qol's button would put the roll on its card, whose tray is not imitated.
    const rollAlone = () => void game.messages.contents.at(-1).getAssociatedActivity().rollDamage();
    await (world.options.midi ? ann.evaluate(rollAlone) : ann.locator(`#chat ${action("rollDamage")}`).click());
    await shows(gm.locator("damage-application"), /Orin/);
    await gm.locator(action("applyDamage")).scrollIntoViewIfNeeded();
    await look("tray", gm.locator("#chat"), action("applyDamage"));
  });

  await t.test("the override window, which grows when its preview comes", async () => {
    await lastCard(gm).locator(action("fail")).click();
    const override = windowOf(gm, "override");
    await override.locator(".lw-differences").waitFor();
    await look("override", override, action("apply"));
    await press(override, action("cancel"));
  });

  await t.test("the longest cast form shows its refusal without scrolling", async () => {
    await callApi(gm, "adjust", { set: { pool: 1 } });
    await cast(sheet, "Fireball");
    await look("form-refused", form, action("submit"), ".lw-refusals");
    await press(form, action("cancel"));
  });

  await t.test("a feature's slots, and a second click that has to be explained", async () => {
    await ann.evaluate(() => void game.actors.getName("Mira").items.getName("Arcane Recovery").use());
    await look("form-exchange", form, action("submit"), "[name=slots_1]");
    assert.equal(await form.locator(action("submit")).innerText(), "Go ahead");
    await press(form, action("submit"));
    server.nextDice({ 20: [12] });
    await cast(sheet, "Magic Missile");
    await press(form, action("submit"));
    await shows(ann.locator(".chat-message:not(:has(.lw-card))").last(), /Magic Missile/);
    await cast(sheet, "Magic Missile");
    await look("form-repeat", form, action("submit"), "[name=repeat]");
    await press(form, action("cancel"));
  });

  await t.test("a panel with actions, and an action's form", async () => {
    await callApi(gm, "enrol", "veylantia");
    await sheet.locator(action("surge")).hover();
    await look("panel-with-actions", sheet.locator(".lw-on-sheet"), action("surge"));
    await sheet.locator(action("surge")).click();
    await look("form-with-list", form, action("submit"));
    await press(form, action("cancel"));
  });

  await t.test("a form that grows at the screen's lower edge", async () => {
    await callApi(gm, "enrol", "mana-check");
    await cast(sheet, "Fireball");
    await look("form-short", form, action("submit"));
    await form.evaluate(({ id }) => void foundry.applications.instances.get(id).setPosition({ top: innerHeight }));
    const before = await form.boundingBox();
    await form.locator("[name=level]").fill("6");
    await until(async () => assert.ok((await form.boundingBox()).height > before.height), 5000);
    await look("form-grown", form, action("submit"));
    await press(form, action("cancel"));
  });

  await t.test("a question, and the GM's panel", async () => {
    server.nextDice({ 20: [2] });
    await cast(sheet, "Fireball");
    await press(form, action("submit"));
    const question = windowOf(ann, "question");
    await look("question", question, ".lw-primary");
    await press(question, ".lw-primary");
    await look("gm-panel", (await openSheet(gm, "Mira")).locator(".lw-on-sheet"), action("enrol"));
  });

  await t.test("a monster's panel", async () => {
    await world.addActor(npcCaster({ name: "Hedge Mage" }));
    await gm.waitForFunction(() => game.actors.getName("Hedge Mage"));
    await gm.evaluate(() => game.modules.get("leywarden").api.enrol(game.actors.getName("Hedge Mage"), "londolon"));
    await look("monster", (await openSheet(gm, "Hedge Mage")).locator(".lw-on-sheet"), ".lw-gauge");
  });

  await t.test("a player reads how magic works, with the tables that the GM shows", async () => {
    await callApi(gm, "enrol", "londolon");
    await shows(sheet.locator(".lw-panel"), /Londolon/i);
    await sheet.locator(action("guide")).click();
    const guide = windowOf(ann, "guide");
    await shows(guide, /How magic works for Mira[^]*You have 16 spell points/);
    await look("guide", guide, action("cancel"), "h2");
    assert.doesNotMatch(await guide.innerHTML(), /Wild magic surges|Second opinion|handout/);
    await press(guide, action("cancel"));

    await press(await openSheet(gm, "Hedge Mage"), action("close"));
    await (await openSheet(gm, "Mira")).locator(action("guide")).click();
    const gmsGuide = windowOf(gm, "guide");
    await gmsGuide.getByText("Random tables that players may read").click();
    await gmsGuide.getByLabel("Wild magic surges").check();
    await shows(gmsGuide, /Second opinion/);
    await gmsGuide.locator(action("journal")).click();
    const journal = () => ann.evaluate(() => game.journal.contents[0].pages.contents[0].text.content);
    assert.match(await until(journal), /<h2>How magic works for Mira<.h2>[^]*16 spell points[^]*Second opinion/);
    await look("guide-for-gm", gmsGuide, action("handout"), action("journal"));
    await press(gmsGuide, action("cancel"));
    await sheet.locator(action("guide")).click();
    await shows(guide, /Second opinion/);
  });

  await t.test("My casts has no blind roll, and only an owner may ask", async () => {
    const rollAs = (mode) =>
      game.release.generation < 14
        ? game.settings.set("core", "rollMode", `${mode}roll`)
        : game.settings.set("core", "messageMode", mode);
    await ann.evaluate(rollAs, "blind");
    server.nextDice({ 20: [1], 100: [1] });
    await cast(sheet, "Shield");
    await press(form, action("submit"));
    await shows(lastCard(gm), /Second opinion/);
    await ann.evaluate(rollAs, "public");
    await sheet.locator(action("own-casts")).click();
    // Reaching a spell at the foot of dnd5e's tall sheet has scrolled the page.
    await ann.evaluate(() => scrollTo(0, 0));
    const casts = windowOf(ann, "casts");
    await shows(casts.locator(".lw-card").first(), /^Shield\s+failure\s+Mira\s+Blind\s+[\d:]+\s*\w*$/i);
    await shows(casts.locator(".lw-card").last(), /Fireball[^]*DC 16/);
    assert.doesNotMatch(await casts.innerHTML(), /Second opinion|lw-controls/);
    await look("my-casts", casts, action("cancel"), ".lw-outcome");

    const refusals = await ann.evaluate(async () => {
      const { player } = (await import("/modules/leywarden/leywarden.mjs")).app;
      const read = (page) => player.read(game.actors.getName("Hedge Mage"), page).catch((error) => error.code);
      return Promise.all(["guide", "casts"].map(read));
    });
    assert.deepEqual(refusals, ["forbidden", "forbidden"]);
  });

  await t.test("the self-check, once it has its findings", async () => {
    await gm.evaluate(() => void new (game.settings.menus.get("leywarden.selfCheck").type)().render(true));
    const selfCheck = windowOf(gm, "self-check");
    await selfCheck.locator("[data-check]").first().waitFor();
    await look("self-check", selfCheck, action("copy"));
    assert.deepEqual(await selfCheck.locator('[data-ok="false"]').allTextContents(), []);
    await press(selfCheck, action("cancel"));
  });

  await t.test("the console", async () => {
    await gm.locator(action("status")).click();
    const console = windowOf(gm, "console");
    await look("console", console, "[role=tab]");
    const mira = console.locator(".lw-tile", { hasText: "Mira" });
    await mira.locator(action("guide")).click();
    await shows(console.locator("dialog"), /You have 16 spell points/);
    await look("console-guide", console.locator("dialog"), action("handout"));
    await press(console.locator("dialog"), action("cancel"));

    await mira.locator(action("own-system")).click();
    await console.locator("dialog [name=system]").selectOption("none");
    await press(console.locator("dialog"), action("submit"));
    await sheet.locator(".lw-panel").waitFor({ state: "detached" });
    await console.locator("[role=tab][data-value=rulings]").click();
    await console.locator(".lw-ruling", { hasText: "Londolon to dnd5e" }).locator(action("undo")).click();
    await press(console.locator("dialog"), action("apply"));
    await shows(sheet.locator(".lw-panel"), /Londolon[^]*15\s*\/ 16/i);
  });

  await t.test("the console's import of a RollTable, with the table that it leads to", async () => {
    const result = (low, high, more) => ({ range: [low, high], ...more });
    const grave = await world.add("RollTable", {
      name: "Grave",
      formula: "1d2",
      results: [result(1, 2, { description: `<p>You cast @UUID[${spellUuid("Wish")}].</p>` })],
    });
    const link = { type: "document", name: "Worse", documentUuid: `RollTable.${grave}` };
    const results = [result(1, 1, link), result(2, 4, { description: "Moths" })];
    await world.add("RollTable", { name: "Severity", formula: "1d5", results });
    await gm.waitForFunction(() => game.tables.getName("Severity"));
    const console = windowOf(gm, "console");
    await console.locator("[role=tab][data-value=house-rules]").click();
    await console.locator("[data-action=section][data-value=londolon]").click();
    await console.locator(action("import-table")).click();
    await gm.locator("[name=roll-table]").selectOption({ label: "Severity" });
    await shows(gm.locator(".lw-rolled"), /25%\s+Worse[^]*25%\s+You cast Wish\.[^]*75%\s+Moths/);
    await look("table-import", gm.locator(".lw-import"), action("use-table"));
    await gm.locator(action("use-table")).click();
    await shows(console.locator("[data-key=surge_table]"), /d4, 2 rows/);
    await console.locator(action("discard")).click();
  });

  await t.test("the system editor, whose draft outlasts its window and is then played from a sheet", async () => {
    const console = windowOf(gm, "console");
    await console.locator("[role=tab][data-value=system]").click();
    await console.locator(action("from-nothing")).click();
    await console.locator(action("add-step")).first().click();
    await look("system-menu", console.locator("dialog"), "[data-value=stop]");
    await console.locator("[data-value=check]").click();
    await console.locator("[name='cast.0.decides']").check();
    await console.locator("[name='cast.0.dc']").fill("17 + pro");
    await look("system-completion", console.locator("[role=listbox]"), "[role=option]");
    await console.locator("[role=option]").first().click();
    await press(console, action("close"));
    await gm.locator(action("status")).click();
    await shows(console.locator(".lw-test"), /DC\s+20/);
    await look("system-editor", console, ".lw-system [data-action=preview]", ".lw-test [data-action=submit]");

    await console.locator(`.lw-system ${action("preview")}`).click();
    await press(console.locator("dialog"), action("confirm"));
    await callApi(gm, "enrol", "my-system");
    await shows(sheet.locator(".lw-panel"), /My system/i);
    server.nextDice({ 20: [2] });
    await cast(sheet, "Shield");
    await press(form, action("submit"));
    await shows(lastCard(gm), /Failure[^]*DC 20/i);
    await callApi(gm, "enrol", "londolon");
    await shows(sheet.locator(".lw-panel"), /Londolon/i);
  });

  await t.test("the window that waits for a slow server", async () => {
    server.signal("SIGSTOP");
    try {
      await cast(sheet, "Bless");
      const waiting = windowOf(ann, "waiting");
      await look("waiting", waiting, action("cancel"));
      await press(waiting, action("cancel"));
    } finally {
      server.signal("SIGCONT");
    }
  });

  await t.test("the window that offers to cast with the server away", async () => {
    await server.stop();
    await cast(sheet, "Bless");
    const away = windowOf(ann, "away");
    await look("away", away, action("anyway"));
    await press(away, action("anyway"));
    await sheet.locator(action("close")).click();
    await look("unsettled", ann.locator("#chat"), ".lw-unsettled");
  });
});

test("on Foundry 14, a form opened from a detached sheet appears in its window", { skip: chromiumSkip }, async (t) => {
  const { server, gm } = await seat(t, { generation: 14 });
  await press(await fillSetup(gm, server), action("start"));
  const id = await (await openSheet(gm, "Mira")).getAttribute("id");
  const [popup] = await Promise.all([
    gm.waitForEvent("popup"),
    gm.evaluate(async (id) => void (await foundry.applications.instances.get(id).detachWindow()), id),
  ]);

  await cast(popup.locator(`#${id}`), "Fireball");
  const form = windowOf(popup, "form");
  await look("detached", form, action("submit"));
  await press(form, action("submit"));

  await lastCard(gm).locator(action("undo")).click();
  await look("beside-detached", windowOf(gm, "override"), action("apply"));
});

test("a system that is written as data", { skip: chromiumSkip }, async (t) => {
  const { server, world, gm, join } = await seat(t);
  const favorites = ["pact", "spell1"].map((id) => ({ type: "slots", id }));
  const vex = { classes: { wizard: 5, warlock: 2 }, system: { favorites } };
  const sheets = realSkip ? ["", "tidy", "tidy-classic"] : [""];
  for (const sheetClass of sheets)
    await world.addActor(
      { ...caster({ name: `Vex${sheetClass}`, ...vex }), flags: { core: { sheetClass } } },
      { owners: ["Ann"] },
    );
  await press(await fillSetup(gm, server), action("start"));
  const outcome = (label, test) => ({ do: "outcome", label, if: test });
  const steps = [
    { do: "roll", name: "wild", dice: "d20" },
    outcome("A surge", "wild > 20 - rank"),
    outcome("The Weave frays, and something on its far side learns the caster's name", "wild == 1"),
    outcome("Doom", "wild > 20"),
  ];
  const definition = { id: "wild", name: "Wild", pact_slots: "pact_levels", cast: steps };
  await gm.evaluate(async (definition) => {
    const { app } = await import("/modules/leywarden/leywarden.mjs");
    const by = { id: game.user.id, name: game.user.name, gm: true };
    await app.session.connection.request({
      type: "configure",
      by,
      document: { system: "wild", definitions: [definition] },
    });
  }, definition);
  const ann = await join("Ann");

  await t.test("keeps Pact Magic slots in view, and no others", async () => {
    for (const sheetClass of sheets) {
      const sheet = await openSheet(ann, `Vex${sheetClass}`);
      await sheet.locator(".lw-panel", { hasText: "Wild" }).waitFor();
      const slots = sheet.locator(
        '[data-prop^="system.spells."], [data-favorite-id], .spell-slot-tracker, .spell-slots-detail',
      );
      const kinds = await slots.evaluateAll((nodes) =>
        nodes.map((node) => {
          const { prop, favoriteId, tidySectionKey } = {
            ...node.closest("[data-tidy-section-key]")?.dataset,
            ...node.dataset,
          };
          return `${/pact/.test(prop ?? favoriteId ?? tidySectionKey) ? "pact" : "other"} ${getComputedStyle(node).display !== "none"}`;
        }),
      );
      assert.deepEqual([...new Set(kinds)].sort(), ["other false", "pact true"], sheetClass);
      if (sheetClass) continue;
      await look("pact-slots", sheet.locator(".lw-on-sheet"), ".lw-readings");
    }
  });

  await t.test("lists its outcomes with the odds", async () => {
    await cast(await openSheet(ann, "Mira"), "Fireball");
    await look("outcomes", windowOf(ann, "form"), action("submit"), ".lw-outcomes");
  });
});
