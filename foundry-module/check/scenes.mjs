/**
 * What the self-check plays, in order, through the same hooks and writes as a real table. The server's rules for it have
 * 10 points: a spell costs its level and goes off one higher, a second-level one fails and hurts by 3, and damage is halved.
 */

/** @import { Player } from "../player/player.mjs" */
/** @import { PublicRuling } from "../world/cards.mjs" */
/** @import { Rehearsal } from "./rehearsal.mjs" */

import { MODULE } from "../core/ids.mjs";
import { pause, until } from "../core/timing.mjs";
import { differingBonuses, rollBonuses } from "../dnd5e/bonuses.mjs";
import { effectAdding } from "../dnd5e/effects.mjs";
import { readEverything } from "../dnd5e/support.mjs";
import { act } from "../player/actions.mjs";
import { t } from "../views/text.mjs";
import { cardId } from "../world/cards.mjs";
import { tagOf } from "../world/effect-tags.mjs";
import { panelOf } from "../world/state.mjs";
import { isScratchMessage } from "./rehearsal.mjs";
import { missingOnSheets } from "./sheets.mjs";

/** @typedef {{actor: Actor, player: Player, rehearsal: Rehearsal}} Stage */
/** @typedef {[check: string, label: string, play: (stage: Stage) => Promise<unknown>]} Scene */

/** Longer than the module waits before it reports a deleted effect. */
const REPORTED_MS = 500;

/** @returns {Scene[]} */
export function scenes() {
  return [
    ["cast", t("A cast"), cast],
    ["card", t("A card"), card],
    ["effect", t("An effect"), effect],
    ["enchantment", t("An enchantment"), enchantment],
    ["failure", t("A failed cast"), failure],
    ["undo", t("An undo"), undo],
    ["damage", t("Damage"), damage],
    ["borrowed", t("A borrowed spell"), borrowed],
    ["bonuses", t("Bonuses"), bonuses],
    ["sheet", t("The sheet"), sheet],
    ["expiry", t("An effect that expires"), expiry],
    ["rest", t("A rest"), rest],
  ];
}

/** @type {(seen: Record<string, unknown>, wanted: Record<string, unknown>) => void} The names are for a bug report. */
function expect(seen, wanted) {
  const wrong = Object.keys(wanted).filter((name) => seen[name] !== wanted[name]);
  const text = (/** @type {string} */ name) =>
    t("{name} is {seen}, not {wanted}.", { name, seen: String(seen[name]), wanted: String(wanted[name]) });
  if (wrong.length) throw new Error(wrong.map(text).join(" "));
}

/** @param {Actor} actor */
function vitals(actor) {
  const { attributes, abilities, spells } = actor.system;
  const body = { hp: attributes.hp.value, slots: spells.spell2.value, strength: abilities.str.value };
  return { points: panelOf(actor)?.gauges[0].value, deafened: actor.statuses.has("deafened"), ...body };
}

/** @type {(actor: Actor) => Item} */
const weaponOf = (actor) => actor.items.find((/** @type {Item} */ { type }) => type === "weapon");

/** @type {(actor: Actor, level: number) => Item} */
const spellOf = (actor, level) => actor.items.find((/** @type {Item} */ { system }) => system.level === level);

/** @type {(actor: Actor, level: number) => Promise<any>} */
const use = (actor, level) => spellOf(actor, level).use({}, { configure: false });

/** @returns {Message | undefined} */
const lastUsage = () =>
  game.messages.filter(isScratchMessage).findLast((/** @type {Message} */ m) => m.type === "usage");

/** @param {Stage} stage */
async function cast({ actor, player }) {
  readEverything(actor);
  await player.submit(actor, { kind: "join" });
  await use(actor, 1);
  const { level, spellLevel } = lastUsage()?.system ?? {};
  expect({ ...vitals(actor), level: level ?? spellLevel }, { points: 9, slots: 2, level: 2 });
}

/** @param {Stage} stage */
async function card({ rehearsal }) {
  const html = await game.messages.get(cardId(rehearsal.last?.key ?? ""))?.renderHTML();
  await lastUsage()?.renderHTML();
  const parts = ["[data-message-id]", ".message-content .lw-card"];
  const found = parts.map((selector) => [selector, Boolean(html?.matches(selector) || html?.querySelector(selector))]);
  expect(Object.fromEntries(found), Object.fromEntries(parts.map((selector) => [selector, true])));
}

/** @param {Stage} stage */
async function effect({ actor }) {
  expect(vitals(actor), { deafened: true, strength: 8 });
}

/** @param {Stage} stage */
async function enchantment({ actor }) {
  const { properties, damage, damageBonus } = weaponOf(actor).system;
  // dnd5e 6 moved the bonus into `damage`.
  const bonus = Number(damage?.bonus || damageBonus);
  expect({ magical: properties.has("mgc"), damageBonus: bonus }, { magical: true, damageBonus: 3 });
}

/** @param {Stage} stage */
async function failure({ actor }) {
  const before = lastUsage();
  await use(actor, 2);
  expect({ ...vitals(actor), stopped: lastUsage() === before }, { points: 7, hp: 17, slots: 2, stopped: true });
}

/** @param {Stage} stage */
async function undo({ actor, player, rehearsal }) {
  await player.amend(/** @type {PublicRuling} */ (rehearsal.last), "undo");
  expect(vitals(actor), { points: 9, hp: 20 });
}

/** @param {Stage} stage */
async function damage({ actor, rehearsal }) {
  // These are left to dnd5e, so every listener gets to hear the hook that we stop for damage.
  await actor.applyDamage([{ value: 1, type: "temphp" }]);
  await actor.update({ "system.attributes.hp.temp": 0 });
  await actor.applyDamage([{ value: 8, type: "fire" }]);
  await until(() => rehearsal.last?.kind === "damage", 2000);
  expect(vitals(actor), { hp: 16 });
}

/** @param {Stage} stage */
async function borrowed({ actor, player }) {
  const [before, values] = [lastUsage(), { source: spellOf(actor, 1).uuid }];
  await act(player, actor, { action: "borrow", values }, { dialog: false });
  const posted = lastUsage() !== before && lastUsage();
  expect({ activity: posted && posted.getAssociatedActivity()?.type }, { activity: "utility" });
}

/** @param {Stage} stage */
async function bonuses({ actor }) {
  await actor.createEmbeddedDocuments("ActiveEffect", [
    effectAdding(actor.name, "system.bonuses.abilities.save", "+1d4"),
  ]);
  const rolls = (await differingBonuses(actor)).map(({ roll }) => roll);
  if (rolls.length) throw new Error(t("These differ from dnd5e's own rolls: {rolls}", { rolls: rolls.join(", ") }));
  expect({ "save dice": rollBonuses(actor)["save.wis"]?.dice?.join() }, { "save dice": "1,4" });

  // A damage roll has hooks of its own. Like the others, it is stopped before it is rolled.
  const stop = Hooks.on("dnd5e.postRollConfiguration", (_rolls, config) => config.subject?.actor !== actor);
  const blow = weaponOf(actor).system.activities.getByType("damage")[0];
  await blow.rollDamage({}, { configure: false }, { create: false }).finally(() => {
    Hooks.off("dnd5e.postRollConfiguration", stop);
  });
}

/** @param {Stage} stage */
async function sheet({ actor }) {
  await ui.players.render();
  const missing = await missingOnSheets(actor);
  if (!document.querySelector("#players .lw-light")) missing.push("#players");
  if (missing.length) throw new Error(t("Not found: {selectors}", { selectors: missing.join("; ") }));
}

/** @param {Stage} stage */
async function expiry({ actor, rehearsal }) {
  // Only from Foundry 14 on does anyone but the server end an effect for its age.
  if (game.release.generation < 14) return;
  await actor.effects.find(tagOf)?.update({ "duration.expired": true }, { [MODULE]: true });
  await pause(REPORTED_MS);
  await rehearsal.settled();
  const dismissed = rehearsal.steps.some((step) => "command" in step && step.command.kind === "trigger");
  expect({ dismissed }, { dismissed: false });
}

/** @param {Stage} stage */
async function rest({ actor, rehearsal }) {
  await actor.rollHitDie({}, { configure: false }, { create: false });
  for (const type of ["short", "long"]) {
    const before = rehearsal.last;
    await actor.initiateRest({ type, dialog: false, chat: false, advanceTime: false, advanceBastionTurn: false });
    await until(() => rehearsal.last !== before && rehearsal.last?.kind === "rest", 2000);
  }
  const magical = weaponOf(actor).system.properties.has("mgc");
  expect({ ...vitals(actor), magical }, { points: 10, hp: 20, deafened: false, strength: 10, magical: false });
}
