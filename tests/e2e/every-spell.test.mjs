import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { levelOf } from "../module/playing.mjs";
import { caster, plain, realSkip, srdPacks, srdSkip, srdSpells, trinket } from "../module/standin/index.mjs";
import { moduleFile, openTable } from "../module/table.mjs";
import { PYTHON } from "../support/server.mjs";

/** By system, the only reason for which a spell may be refused. */
const FORBIDDEN = {
  veylantia: "{spell} is beyond the magic of this world.",
  londolon: null,
  candlebre: "Candle'Bre has no spells above level {level}.",
  "mana-check": null,
  "river-and-rain": null,
};
const BATCH = 20;

// Veylantia's 9th level needs a reserve of 9 points, which no ability gives alone.
const archwizard = (spells) =>
  caster({ level: 20, abilities: { int: 20 }, spells, items: [trinket("Orb", { "flags.leywarden.extraPoints": 2 })] });

const batchesOf = (list) =>
  Array.from({ length: Math.ceil(list.length / BATCH) }, (_, n) => list.slice(n * BATCH, (n + 1) * BATCH));

/** The facts that the sheet gives even for an SRD spell, with what the catalogue means by leaving each out. */
const SHEETS_FACTS = {
  ...{ name: "", level: 0, school: "", components: "", ritual: false, concentration: false },
  ...{ activation: "action", duration: 0, duration_units: "inst", range: 0, damage_die: 0 },
};
const CATALOGUES_FACTS = {
  ...{ attack: false, save: "", damaging: false, damage_type: "", healing: false, area: false },
  ...{ several_targets: false, scalable: false, summons: false, repeats: false, material_gp: 0 },
};
const FACTS = { ...SHEETS_FACTS, ...CATALOGUES_FACTS };
const factsOf = (spell) => Object.fromEntries(Object.entries(FACTS).map(([fact, none]) => [fact, spell[fact] ?? none]));

/** By the id of each spell's document. */
function catalogue(edition) {
  const file = new URL(`../../rules/leywarden_rules/srd/spells-${edition}.jsonl`, import.meta.url);
  const listed = readFileSync(file, "utf8").trim().split("\n");
  return new Map(listed.map((line) => JSON.parse(line)).map((spell) => [spell.source, spell]));
}

/** `r.spell`, as a system that is given each of these commands finds it. */
function asTheRulesSeeThem(casts, edition) {
  const script = fileURLToPath(new URL("../support/spells_as_ruled.py", import.meta.url));
  return JSON.parse(execFileSync(PYTHON, [script, edition], { input: JSON.stringify(casts), maxBuffer: 2 ** 24 }));
}

const PROFILES = { summon: "summons.profile", enchant: "enchantmentProfile", transform: "transform.profile" };
const profilesOf = (activity) => (activity.type === "enchant" ? activity.effects : activity.profiles) ?? [];
const fitsAt = (level) => (profile) => (profile.level?.min ?? 0) <= level && level <= (profile.level?.max ?? 9);

/** From dnd5e's stored data: each activity whose profiles depend on the spell's level, at each level where they change. */
function* levelsThatMatter(spells) {
  for (const { _id: item, name, system } of spells.filter(({ system }) => system.level > 0)) {
    const activities = Object.values(system.activities).filter(({ type }) => type in PROFILES);
    const bounds = activities.flatMap(profilesOf).flatMap(({ level }) => [level?.min, level?.max && level.max + 1]);
    const levels = new Set([system.level, ...bounds.filter((level) => level > system.level && level <= 9)]);
    for (const level of levels.size > 1 ? levels : []) {
      const fitting = activities.filter((activity) => profilesOf(activity).some(fitsAt(level)));
      const allowed = fitting.flatMap((activity) =>
        profilesOf(activity)
          .filter(fitsAt(level))
          .map(({ _id }) => `${activity._id}/${_id}`),
      );
      for (const { _id: activity } of activities) yield { item, name, activity, level, allowed };
    }
  }
}

/** Sends requests to the server's practice table, whose rulings no world has to apply. */
async function practiceTable({ gm, server, world }) {
  const { Connection, pair } = await gm.import(moduleFile("client/connection.mjs"));
  const { token } = await pair(server.url, { code: server.practiceLink.split("code=")[1], label: "Test" });
  const connection = new Connection({ url: server.url, token, role: "console" });
  await world.until(() => connection.status === "connected");
  const by = { id: gm.userId, name: gm.name, gm: true };
  return async (request) => (await connection.request({ by, ...request }, { timeout: 60_000 })).ruling;
}

for (const [edition, count] of Object.entries({ 2014: 319, 2024: 340 })) {
  test(`a level 20 caster and every ${edition} SRD spell`, { skip: srdSkip }, async (t) => {
    const world = { packs: srdPacks(), renderChat: false, rules: edition === "2014" ? "legacy" : "modern" };
    const table = await openTable(t, { system: "mana-check", party: { Ann: archwizard([]) }, world });
    const { gm } = table;
    const spells = srdSpells(edition).map((data) => ({ ...data, system: { ...data.system, method: "spell" } }));
    const library = gm.actor(await table.world.addActor({ ...archwizard(spells), name: "Library" }));
    const casts = plain((await gm.import(moduleFile("dnd5e/support.mjs"))).readEverything(library));
    const sheet = plain((await gm.import(moduleFile("dnd5e/sheet.mjs"))).readSheet(library));
    const send = await practiceTable(table);
    /** The activities that are castings, as `spell/id`. */
    const castings = new Set();

    await t.test("the rules get the catalogue's facts by every activity that casts it", () => {
      const [listed, seen] = [catalogue(edition), asTheRulesSeeThem(casts, edition)];
      const idOf = ({ item }) => item.split(".").at(-1);
      const differing = casts.flatMap((cast, n) => {
        const [got, wanted] = [factsOf(seen[n]), factsOf(listed.get(idOf(cast)))];
        // Its range has doubled three times by level 17, by a formula that the imitation leaves out.
        if (!realSkip && edition === "2024" && wanted.name === "Spare the Dying") wanted.range = 120;
        const wrong = Object.keys(FACTS).filter((fact) => got[fact] !== wanted[fact]);
        return wrong.map((fact) => `${wanted.name} by ${cast.activity}: ${fact} is ${got[fact]}, not ${wanted[fact]}`);
      });
      assert.deepEqual(differing, []);
      assert.equal(new Set(casts.map(idOf)).size, count);
      t.diagnostic(`${casts.length} activities`);
    });

    await t.test("what it enchants or summons fits the level cast", { skip: realSkip }, async () => {
      const { Ann: ann } = table.users;
      const cases = [...levelsThatMatter(spells)];
      const needed = spells.filter(({ _id }) => cases.some(({ item }) => item === _id));
      await ann.actor("Mira").createEmbeddedDocuments("Item", needed, { keepId: true });
      let config;
      ann.Hooks.on("dnd5e.postUseActivity", (_activity, usage) => void (config = usage));
      for (const { item, name, activity: id, level, allowed } of cases) {
        for (const shown of [true, false]) {
          const activity = ann.actor("Mira").items.get(item).system.activities.get(id);
          const usage = shown ? {} : { spell: { slot: `spell${level}` } };
          table.dice({ 20: [19] });
          const { result } = await table.attend(ann, activity.use(usage, { configure: shown }), { options: { level } });
          const profile = ann.foundry.utils.getProperty(config, PROFILES[activity.type]);
          const used = `${result.message.getAssociatedActivity().id}/${profile}`;
          const what = `${name} at level ${level}, with dialogs ${shown ? "shown" : "skipped"}`;
          assert.equal(levelOf(result.message), level, what);
          assert.ok(allowed.includes(used), `${what}, used ${used}`);
          if (activity.type === "summon") assert.match(result.message.content, /placeSummons/, what);
          // A second click while the spell lasts would ask whether it is a new casting.
          await ann.actor("Mira").endConcentration();
          await gm.game.time.advance(7200);
        }
      }
      assert.ok(cases.some(({ name, level }) => name === "Magic Weapon" && level === 6));
      await ann.actor("Mira").deleteEmbeddedDocuments("Item", [...new Set(cases.map(({ item }) => item))]);
      t.diagnostic(`${2 * cases.length} casts of ${needed.map(({ name }) => name).join(", ")}`);
    });

    for (const [system, forbidden] of Object.entries(FORBIDDEN)) {
      await t.test(`${system} rules on each, for a rested caster who knows it`, async () => {
        const [cast, refused] = [new Set(), new Set()];
        const rule = async (command) => {
          const actor = `${system}/${command.item}/${command.activity}`;
          const known = { ...sheet, spells: sheet.spells.filter(([id]) => id === command.spell.id) };
          await send({ type: "submit", actor, command: { kind: "enrol", system }, sheet: known });
          let ruling = await send({ type: "submit", actor, command });
          if (ruling.card?.question) {
            const values = { answer: ruling.card.question.default };
            ruling = await send({
              type: "amend",
              ruling: ruling.root,
              revision: ruling.number,
              action: "answer",
              values,
            });
          }
          // A ruling without a card is a follow-up, which dnd5e had marked as a casting.
          if (!ruling.card) return;
          castings.add(`${command.spell.id}/${command.activity}`);
          if (ruling.plan) return void cast.add(command.spell.id);
          assert.equal(ruling.card.rows[0].text[0], forbidden, `${command.spell.name}: ${JSON.stringify(ruling.card)}`);
          refused.add(command.spell.id);
        };
        for (const batch of batchesOf(casts)) {
          table.dice({ 20: Array(2 * BATCH).fill(15) });
          await Promise.all(batch.map(rule));
        }
        assert.equal(cast.size + refused.size, count);
        t.diagnostic(`${cast.size} cast, ${refused.size} forbidden`);
      });
    }

    const slow = { skip: !process.env.EVERY_SPELL && "it takes minutes; set EVERY_SPELL=1" };
    await t.test("each goes off in dnd5e", slow, async () => {
      const mira = gm.actor("Mira");
      // With no casting behind it, a later turn's activity asks whether it is one.
      const laterTurns = new Map(
        [...catalogue(edition).values()].map(({ name, follow_ups = [] }) => [name, follow_ups]),
      );
      for (const batch of batchesOf(spells)) {
        const items = await mira.createEmbeddedDocuments("Item", batch);
        for (const item of items) {
          table.dice({ 20: [15, 15] });
          const activity = item.system.activities.find(
            ({ id, canUse }) =>
              canUse && castings.has(`${item.identifier}/${id}`) && !laterTurns.get(item.name).includes(id),
          );
          const results = await activity.use({ create: false, subsequentActions: false }, { configure: false });
          assert.ok(results?.message.flags.leywarden?.casting, item.name);
          await mira.endConcentration();
        }
        await mira.deleteEmbeddedDocuments(
          "Item",
          Array.from(items, ({ id }) => id),
        );
        await gm.window.ChatMessage.deleteDocuments([...gm.game.messages.keys()]);
      }
    });
  });
}
