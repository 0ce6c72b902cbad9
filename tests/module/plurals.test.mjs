import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { setTranslator, t, unitOf } from "../../foundry-module/views/text.mjs";
import { openTable } from "./table.mjs";

const POLISH = {
  "Spent {cost} Magic Point(s)_": {
    one: "Wydano {cost} punkt magii.",
    few: "Wydano {cost} punkty magii.",
    many: "Wydano {cost} punktów magii.",
  },
  "spell point(s)": { one: "punkt", few: "punkty", many: "punktów", other: "punktu" },
  "{name} has {days} days": { few: "{name}: {days} dni", other: "{name}: dni {days}" },
  "{a} shot(s) in {b} day(s)": { one: { one: "strzał, dzień", other: "strzał, dni" }, other: "strzały" },
  "{n} gap(s)": { one: "luka" },
  "{n} old form(s)": "{n} forma(s)",
};

const inPolish = () => setTranslator({ language: "pl", lookUp: (key) => POLISH[key] });

test("English plural endings agree with the server's", () => {
  setTranslator({ language: "en", lookUp: () => undefined });
  const vectors = JSON.parse(readFileSync(new URL("../vectors/plurals.json", import.meta.url)));

  for (const { template, values, expected } of vectors) assert.equal(t(template, values), expected);
});

test("a translation's form is chosen by its language's plural rules", () => {
  inPolish();
  const amounts = [1, 2, 5, 12, 22, 0];

  assert.deepEqual(
    amounts.map((cost) => t("Spent {cost} Magic Point(s).", { cost }).split(" ")[2]),
    ["punkt", "punkty", "punktów", "punktów", "punkty", "punktów"],
  );
  assert.deepEqual(
    [1, 3, 5, 1.5].map((amount) => unitOf(amount, ["spell point(s)"])),
    ["punkt", "punkty", "punktów", "punktu"],
  );
});

test("a text without a plural ending takes its form from its number, and two numbers nest", () => {
  inPolish();

  assert.equal(t("{name} has {days} days", { name: "5", days: 3 }), "5: 3 dni");
  assert.equal(t("{a} shot(s) in {b} day(s)", { a: 1, b: 1 }), "strzał, dzień");
  assert.equal(t("{a} shot(s) in {b} day(s)", { a: 1, b: 5 }), "strzał, dni");
  assert.equal(t("{a} shot(s) in {b} day(s)", { a: 2, b: 1 }), "strzały");
});

test("a missing form falls back to English, and one text for every amount still works", () => {
  inPolish();

  assert.deepEqual([t("{n} gap(s)", { n: 1 }), t("{n} gap(s)", { n: 5 })], ["luka", "5 gaps"]);
  assert.equal(t("{n} old form(s)", { n: 1 }), "1 forma");
});

test("a card is drawn with the plural forms of each user's language", async (context) => {
  const table = await openTable(context);
  const ola = await table.join("Ola", { lang: "pl" });
  ola.game.i18n.translations.LEYWARDEN = POLISH;
  // Japanese has only the form "other", also for 1.
  const rin = await table.join("Rin", { lang: "ja" });
  rin.game.i18n.translations.LEYWARDEN = { "Spent {cost} Magic Point(s)_": { one: "unused", other: "{cost}点消費。" } };

  await table.cast(table.users.Ann, "Mira", "Fireball");

  assert.match(table.lastCard(ola).text, /Wydano 1 punkt magii\./);
  assert.match(table.lastCard(rin).text, /1点消費。/);
  assert.match(table.lastCard().text, /Spent 1 Magic Point\./);
});
