/** Reading and resetting everything on a sheet that magic may spend, and using one activity. */

import { plain } from "../../module/standin/index.mjs";

const SLOTS = [..."123456789"].map((level) => `spell${level}`).concat("pact");

/** What is left of every limited use, by a name that is the same in any world. */
export function usesLeft(actor) {
  const left = { legendary: -(actor.system.resources?.legact?.spent ?? 0) };
  for (const { id, system, flags } of actor.items) {
    if (!system.uses || flags.dnd5e?.cachedFor) continue;
    const { value, max, autoDestroy } = system.uses;
    if (max) left[id] = autoDestroy ? system.quantity && (system.quantity - 1) * max + value : value;
    for (const each of system.activities ?? []) if (each.uses?.max) left[`${id}.${each.id}`] = each.uses.value;
  }
  return left;
}

export const slotsLeft = (actor) => Object.fromEntries(SLOTS.map((key) => [key, actor.system.spells[key]?.value ?? 0]));

export function difference(before, after) {
  const changes = Object.keys({ ...before, ...after }).map((key) => [key, (after[key] ?? 0) - (before[key] ?? 0)]);
  return Object.fromEntries(changes.filter(([, change]) => change));
}

/** Puts the item back as it was stored, with room for any uses that the activity gives, and one slot of each level spent. */
export async function prepare(actor, data, use, { slots }) {
  const stored = data.items.find(({ _id }) => _id === use.item);
  await actor.endConcentration();
  if (!actor.items.has(use.item)) await actor.createEmbeddedDocuments("Item", [stored], { keepId: true });
  const item = actor.items.get(use.item);
  const targets = item.system.activities.get(use.activity).consumption.targets;
  const changes = [];
  for (const { type, target, value } of targets) {
    const owner = type === "itemUses" && (actor.items.get(target) ?? item);
    const spent = owner && (/^(-|0 -)/.test(value) ? Math.min(owner.system.uses.max, 3) : 0);
    if (owner && owner.system.uses.spent !== spent) changes.push({ _id: owner.id, "system.uses.spent": spent });
  }
  if (changes.length) await actor.updateEmbeddedDocuments("Item", changes);
  const wanted = SLOTS.flatMap((key) => {
    const { max = 0, value = 0 } = actor.system.spells[key] ?? {};
    const left = slots === "full" ? max : slots === "empty" ? 0 : value;
    return left === value ? [] : [[`system.spells.${key}.value`, left]];
  });
  if (actor.system.resources?.legact?.spent) wanted.push(["system.resources.legact.spent", 0]);
  if (wanted.length) await actor.update(Object.fromEntries(wanted));
}

export function useActivity(client, actor, use) {
  client.answers.activity = (item) => item.system.activities.find((each) => each.canUse && each.consumption.spellSlot);
  const activity = actor.items.get(use.item).system.activities.get(use.activity);
  return activity.use({ create: false, subsequentActions: false }, { configure: false });
}

/** What dnd5e takes for each use with no module loaded, which is what the sweep holds Leywarden to. */
export async function nativeCosts(world, gm, { actor: data, uses }) {
  const actor = gm.actor(await world.addActor(data));
  const costs = [];
  for (const use of uses) {
    const { consumption } = actor.items.get(use.item).system.activities.get(use.activity);
    const restores = plain([...consumption.targets].map(({ type, target, value }) => ({ type, target, value }))).some(
      ({ type, target, value }) => (type === "spellSlots" || target?.startsWith("spells.")) && value.startsWith("-"),
    );
    await prepare(actor, data, use, { slots: restores ? "empty" : "full" });
    const [uses, slots] = [usesLeft(actor), slotsLeft(actor)];
    const result = await useActivity(gm, actor, use);
    await world.settle();
    const spell = result?.message.getAssociatedItem();
    costs.push({
      works: Boolean(result),
      level: spell?.type === "spell" ? spell.system.level : undefined,
      uses: difference(uses, usesLeft(actor)),
      slots: difference(slots, slotsLeft(actor)),
      pact: plain(actor.system.spells.pact),
    });
    if (!actor.items.has(use.item)) await prepare(actor, data, use, {});
  }
  return costs;
}
