/** Heals the creatures around a caster. Each keeps a receipt, by which an override finds it wherever it has gone. */

import { MODULE, OWN_WRITE, parseFlag } from "../core/ids.mjs";
import { isCreature } from "./bodies.mjs";
import { distance, tokenOf } from "./creatures.mjs";
import { whole } from "./fields.mjs";

/**
 * @typedef {object} Receipt
 * @property {string} mark The creature, the ruling and the radius.
 * @property {number} number The version of the ruling that wrote it.
 * @property {number} given
 * @property {number} got The part of `given` that raised its hit points.
 */

const MOST_KEPT = 4;

/**
 * @param {Actor} caster
 * @param {Record<string, number>} amounts By radius in feet. A negative one takes back what this ruling gave.
 * @param {{key: string, number: number}} ruling
 */
export async function healNearby(caster, amounts, { key, number }) {
  const scenes = [game.scenes.active, game.scenes.viewed, ...game.scenes];
  const from = scenes.map((scene) => tokenOf(caster, scene)).find(Boolean);
  for (const [feet, amount] of Object.entries(amounts).sort(([, a], [, b]) => a - b)) {
    const isNear = (/** @type {Token} */ token) => distance(token, from) <= Number(feet);
    const tokens = amount > 0 ? (from?.parent.tokens.filter(isNear) ?? []) : [...game.scenes].flatMap(tokensOn);
    for (const actor of new Set(tokens.map((/** @type {Token} */ token) => token.actor))) {
      if (!isCreature(actor) || actor === from?.actor) continue;
      await changeOne(actor, amount, { mark: `${actor.uuid} ${key} ${feet}`, number });
    }
  }
}

/** @type {(scene: any) => Token[]} */
const tokensOn = (scene) => scene.tokens.contents;

/**
 * @param {Actor} actor
 * @param {number} amount
 * @param {Pick<Receipt, "mark" | "number">} name
 */
async function changeOne(actor, amount, name) {
  const stored = parseFlag(actor.flags?.[MODULE]?.healed);
  /** @type {Receipt[]} */
  const receipts = Array.isArray(stored) ? stored : [];
  const old = receipts.find((each) => each?.mark === name.mark);
  if (old?.number === name.number || (amount < 0 ? !old : actor.statuses.has("dead"))) return;
  const [given, had, before] = [whole(whole(old?.given) + amount), whole(old?.got), actor.system.attributes.hp.value];
  /** @param {number} got */
  const receipt = (got) => {
    const kept = [...receipts.filter((each) => each !== old), { ...name, given, got }].slice(-MOST_KEPT);
    return { [`flags.${MODULE}.healed`]: JSON.stringify(kept) };
  };
  if (amount < 0) {
    const got = Math.min(had, given);
    const fields = { "system.attributes.hp.value": whole(before - had + got), ...receipt(got) };
    return void (await actor.update(fields, { [OWN_WRITE]: true, dnd5e: { concentrationCheck: false } }));
  }
  await actor.update(receipt(had));
  const healed = await heal(actor, amount);
  if (healed) await actor.update(receipt(had + healed));
}

/**
 * It goes through dnd5e, so that a creature whose magic system changes healing gets a ruling of its own.
 * @type {(actor: Actor, amount: number) => Promise<number>} What dnd5e added to its hit points.
 */
async function heal(actor, amount) {
  let healed = 0;
  const hook = Hooks.on("preUpdateActor", (updated, changes, options) => {
    const sent = changes.system?.attributes?.hp?.value;
    if (updated !== actor || sent === undefined || options[OWN_WRITE]) return;
    options[OWN_WRITE] = true;
    healed = whole(sent - actor.system.attributes.hp.value, 0, amount);
  });
  await actor.applyDamage([{ value: amount, type: "healing" }]).finally(() => Hooks.off("preUpdateActor", hook));
  return healed;
}
