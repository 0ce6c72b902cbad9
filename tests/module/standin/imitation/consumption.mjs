// What using an activity costs, and the record that lets its card refund it.
import { flatValue } from "./config.mjs";

const { flattenObject, getProperty, isEmpty, mergeObject } = foundry.utils;

/** Gives an activity's consumption target what dnd5e's model has. */
export function prepareTarget(activity, target) {
  const scaled = (formula, steps) => {
    const data = activity.getRollData();
    const base = flatValue(formula || "0", data);
    return base + steps * (target.scaling.formula ? flatValue(target.scaling.formula, data) : Math.sign(base));
  };
  const steps = (mode, config) => (target.scaling.mode === mode && config?.scaling) || 0;
  const method = (value) => ({ value, configurable: true });
  Object.defineProperties(target, {
    resolveCost: method(({ config }) => new Roll(String(scaled(target.value, steps("amount", config))))),
    resolveLevel: method(({ config }) => scaled(target.target, steps("level", config))),
  });
}

function spendItemUses(item, amount, updates) {
  const { uses, quantity } = item.system;
  if (amount > uses.value) return `Not enough uses on ${item.name}.`;
  if (!uses.autoDestroy || amount < uses.value)
    updates.item.push({ _id: item.id, "system.uses.spent": uses.spent + amount });
  else if (quantity > 1) updates.item.push({ _id: item.id, "system.uses.spent": 0, "system.quantity": quantity - 1 });
  else updates.delete.push(item.id);
}

/** Add one consumption target to `updates`, or return why it cannot be paid. */
function spendTarget(activity, target, scaling, updates) {
  const { actor, item, uses, id } = activity;
  const amount = target.resolveCost({ config: { scaling } }).evaluateSync().total;
  if (target.type === "itemUses") return spendItemUses(actor.items.get(target.target) ?? item, amount, updates);
  if (target.type === "activityUses") {
    if (amount > uses.value) return `Not enough uses on ${item.name}.`;
    updates.item.push({ _id: item.id, [`system.activities.${id}.uses.spent`]: uses.spent + amount });
  } else if (["attribute", "spellSlots"].includes(target.type)) {
    const slot = () => `spells.spell${target.resolveLevel({ config: { scaling } })}.value`;
    const path = target.type === "attribute" ? target.target : slot();
    const available = getProperty(actor.system, path);
    if (amount > available) return `Not enough ${path}.`;
    updates.actor[`system.${path}`] = available - amount;
  } else throw new Error(`The imitation of dnd5e cannot consume ${target.type}`);
}

function spendTargets(activity, chosen, scaling, updates) {
  const targets = activity.consumption.targets.filter((_, index) => chosen === true || chosen?.includes?.(index));
  return targets.map((target) => spendTarget(activity, target, scaling || 0, updates));
}

function spendSlot({ actor, item }, config, updates) {
  const { method, level } = item.system;
  const key = config.spell?.slot ?? (method === "pact" ? "pact" : `spell${level + (config.scaling || 0)}`);
  const slot = actor.system.spells[key];
  if (slot && !slot.value) return `You have no available ${key} spell slots with which to cast ${item.name}.`;
  if (slot) mergeObject(updates.actor, { [`system.spells.${key}.value`]: slot.value - 1 });
}

function checkConcentration(actor, { end }) {
  const { effects } = actor.concentration;
  if (end) return effects.some(({ id }) => id === end) ? undefined : "The concentration effect to replace is missing.";
  if (effects.size >= actor.system.attributes.concentration.limit) return "You cannot concentrate on more effects.";
}

/** The writes that pay for a use, or false after telling the user why it cannot be paid. */
export function usageUpdates(activity, config) {
  const updates = { activity: {}, actor: {}, create: [], delete: [], item: [], rolls: [] };
  const { consume, cause, scaling, concentration } = config;
  if (consume === false) return updates;
  const problems = spendTargets(activity, consume === true || consume.resources, scaling, updates);
  if (consume.action) {
    const { max, spent } = activity.actor.system.resources.legact;
    if (spent >= max) problems.push("No legendary actions are left.");
    updates.actor["system.resources.legact.spent"] = spent + (activity.activation.value ?? 1);
  }
  if (cause) {
    const linked = activity.getLinkedActivity(cause.activity);
    if (linked) problems.push(...spendTargets(linked, consume === true || cause.resources, scaling, updates));
    if (linked?.type === "cast" && updates.delete.includes(linked.item.id)) updates.delete.push(activity.item.id);
  } else if ((consume === true || consume.spellSlot) && activity.requiresSpellSlot && activity.consumption.spellSlot) {
    problems.push(spendSlot(activity, config, updates));
  }
  if (concentration?.begin) problems.push(checkConcentration(activity.actor, concentration));
  for (const problem of problems) if (problem) ui.notifications.error(problem);
  return !problems.some(Boolean) && updates;
}

function deltasOf(model, changes) {
  const delta = ([keyPath, value]) => ({ keyPath, delta: value - (getProperty(model._source, keyPath) ?? 0) });
  return Object.entries(flattenObject(changes))
    .map(delta)
    .filter((entry) => entry.delta);
}

/** Write the updates, and return how they differ from what was there. */
export async function applyUsageUpdates(actor, updates) {
  const deltas = {
    actor: deltasOf(actor, updates.actor),
    item: Object.fromEntries(updates.item.map(({ _id, ...changes }) => [_id, deltasOf(actor.items.get(_id), changes)])),
    deleted: updates.delete.map((id) => actor.items.get(id).toObject()),
  };
  if (!isEmpty(updates.actor)) await actor.update(updates.actor);
  await actor.createEmbeddedDocuments("Item", updates.create, { keepId: true });
  await actor.deleteEmbeddedDocuments("Item", updates.delete);
  await actor.updateEmbeddedDocuments("Item", updates.item);
  return Object.fromEntries(Object.entries(deltas).filter(([, entries]) => !isEmpty(entries)));
}

export function refundUpdates(actor, deltas) {
  const reverse = (model, entries = []) =>
    Object.fromEntries(entries.map(({ keyPath, delta }) => [keyPath, getProperty(model._source, keyPath) - delta]));
  const item = Object.entries(deltas.item ?? {}).map(([_id, entries]) => ({
    _id,
    ...reverse(actor.items.get(_id), entries),
  }));
  return { actor: reverse(actor, deltas.actor), item, create: deltas.deleted ?? [], delete: [] };
}
