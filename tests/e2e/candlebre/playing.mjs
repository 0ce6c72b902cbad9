/** A Candle'Bre table at which Ann owns every caster, and what she does there. */

import { useFromSheet } from "../../module/playing.mjs";
import { plain, spell } from "../../module/standin/index.mjs";
import { openTable } from "../../module/table.mjs";

/** A spell of each level, with the author's cost, energy and DC for it. */
export const LADDER = [
  ["Light", 1, 5, 10],
  ["Shield", 2, 10, 12],
  ["Misty Step", 3, 15, 14],
  ["Fireball", 5, 30, 16],
  ["Ice Storm", 6, 48, 18],
  ["Cone of Cold", 7, 70, 20],
  ["Disintegrate", 9, 108, 22],
  ["Finger of Death", 10, 140, 24],
];
export const ladder = () => LADDER.map(([name], level) => spell(name, { level }));
export const NO_CHART = { results_chart: false };

export async function openCandlebre(t, [first, ...others], { rules = {}, world } = {}) {
  const table = await openTable(t, { system: "candlebre", party: { Ann: first }, rules: { candlebre: rules }, world });
  for (const data of others) await table.world.addActor(data, { owners: ["Ann"] });
  await table.quiet();
  const { GM: gm, Ann: ann } = table.users;

  /** Clicks the spell on the sheet. Gives the ruling's card, with dnd5e's as `usage` if the spell went off. */
  async function cast(actor, name, dice, options, ...answers) {
    table.dice(dice);
    const usage = await useFromSheet(table, ann, actor, name, { options, answers });
    const card = table.lastCard();
    return { ...card, usage, outcome: card.card.outcome, check: checkOn(card) };
  }

  /** Reads the cast dialog with these options filled in, and cancels it. */
  async function dialog(actor, name, options = {}) {
    const used = ann.actor(actor).items.getName(name).use();
    const form = await ann.find(".lw-window-form .lw-form");
    await table.fill(ann, ".lw-window-form", options);
    const all = (selector) => [...form.querySelectorAll(selector)];
    const seen = {
      text: form.textContent,
      fields: all("[name]").map((field) => field.name),
      augmentations: all('[name="augment"]').map(({ value }) => value),
      cost: Number(/Cost\s*(\d+)/.exec(form.textContent)?.[1]),
      refused: all(".lw-refusals").length > 0,
    };
    await ann.click('.lw-window-form [data-action="cancel"]');
    await used;
    await table.world.until(() => !form.isConnected);
    return seen;
  }

  const set = (actor, values) => table.api().adjust(gm.actor(actor), { set: values });
  const exhaustion = (actor) => ann.actor(actor).system.attributes.exhaustion;
  const corruptions = (actor) =>
    (table.panel(actor).entries ?? []).flatMap(
      ({ label }) => /(\w+) corruption/.exec(JSON.stringify(label))?.[1] ?? [],
    );
  const held = (actor) => plain([...ann.actor(actor).concentration.items].map(({ name }) => name));
  return { table, gm, ann, cast, dialog, set, exhaustion, corruptions, held };
}

function checkOn({ card, text }) {
  const row = card.rows?.find(({ dice }) => dice?.[0].purpose === "check");
  return row && { die: row.dice[0].size, bonus: row.bonus ?? 0, dc: Number(/check against DC (\d+)/.exec(text)[1]) };
}
