import assert from "node:assert/strict";
import { test } from "node:test";
import { caster, plain, srdPacks, srdSkip, srdSpells, trinket } from "../module/standin/index.mjs";
import { moduleFile, openTable } from "../module/table.mjs";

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
      for (const batch of batchesOf(spells)) {
        const items = await mira.createEmbeddedDocuments("Item", batch);
        for (const item of items) {
          table.dice({ 20: [15, 15] });
          const activity = item.system.activities.find(
            ({ id, canUse }) => canUse && castings.has(`${item.identifier}/${id}`),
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
