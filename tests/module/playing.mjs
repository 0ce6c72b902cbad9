/** What users do at a `Table` besides calling the module: clicks on sheets, targets, attacks and the damage tray. */

import { npcCaster, plain } from "./standin/index.mjs";

/** Clicks an item on the actor's sheet. `replies` are those of `Table#attend`. Gives dnd5e's card, if it went off. */
export async function useFromSheet(table, client, actor, itemName, replies) {
  const { sheet, items } = client.actor(actor);
  const item = items.getName(itemName);
  const { element } = await sheet.render(true);
  // The sheet drops the promise, and nothing else tells when the use is over.
  const used = new Promise((resolve) => {
    item.use = (...args) => (delete item.use, resolve(item.use(...args)));
  });
  element.querySelector(`[data-item-id="${item.id}"] [data-action="use"]`).click();
  const { result } = await table.attend(client, used, replies);
  await sheet.close();
  return result?.message;
}

/** Clicks one of the panel's actions, and waits for its card. */
export async function actFromSheet(table, client, actor, action, replies) {
  const { sheet } = client.actor(actor);
  const cards = table.cards().length;
  await sheet.render(true);
  await client.click(`.lw-on-sheet [data-action="${action}"]`);
  const posted = table.world.until(() => table.cards().length > cards, { timeout: 15_000 });
  await table.attend(client, posted, replies);
  await sheet.close();
}

export function target(client, actor) {
  client.game.user.targets.clear();
  if (actor) client.game.user.targets.add({ name: client.actor(actor).name, actor: client.actor(actor) });
}

/** Drops a creature with armour class 10 and no magic, and gives its actor's uuid. */
export async function dropCreature(table, name, { abilities, ...token } = {}) {
  const id = await table.world.addActor(npcCaster({ name, level: 0, spells: [], abilities }));
  return table.gm.fromUuidSync(await table.world.addToken(id, token)).actor.uuid;
}

export const activityOf = (client, actor, item) =>
  client.actor(actor).items.getName(item).system.activities.contents[0];

/** The level that a card of dnd5e's was cast at, which 6 renamed. */
export const levelOf = ({ system }) => system.level ?? system.spellLevel;
export const lastMessage = (client) => client.game.messages.contents.at(-1);

/** The message with the latest roll for `card`, or with any. midi-qol puts a use's rolls on its card. */
export function lastRolled(client, card) {
  const belongs = (message) => !card || message.getOriginatingMessage().id === card.id;
  return client.game.messages.contents.findLast((message) => message.rolls.length && belongs(message));
}

/** On a card of midi-qol's, the damage comes after the attack. */
export function lastRoll(client, card) {
  const { rolls } = lastRolled(client, card);
  return rolls.find((roll) => !roll.d20) ?? rolls[0];
}

/** Sees that a spell's attack or healing is rolled. dnd5e does that by itself, and midi-qol waits for the button. */
export async function rollFirst(table, client, card, button = "rollAttack") {
  if (table.world.options.midi) await table.press(client, card, button);
}

/** Moves an item to another actor's sheet, as dragging it there does. */
export async function handOver(table, from, itemName, to) {
  const item = table.gm.actor(from).items.getName(itemName);
  await table.gm.actor(to).createEmbeddedDocuments("Item", [plain(item.toObject())]);
  await item.delete();
  await table.quiet();
}

/** The names of the targets that a message of dnd5e's lists. */
export const targetsOn = ({ system, flags }) => plain((system.targets ?? flags.dnd5e.targets).map(({ name }) => name));

export async function attack(table, client, actor, weapon, face, config) {
  client.dice.push(face);
  await activityOf(client, actor, weapon).rollAttack(config);
  await table.quiet();
}

/** Rolls an item's damage or healing with these faces, and has the GM apply it to `victim` as dnd5e's tray does. */
export async function strike(table, client, actor, item, faces, victim) {
  client.dice.push(...faces);
  await activityOf(client, actor, item).rollDamage();
  await table.world.settle();
  await applyFromTray(table, lastMessage(table.gm), victim);
}

/** Opens one of dnd5e's own trays on a card with only `victim` selected, and presses its button. */
async function pressTray(table, tray, victim) {
  const { gm } = table;
  gm.select(victim);
  if (!tray.open) tray.querySelector("label").click();
  tray.querySelector('[data-mode="selected"]').click();
  if (!tray.querySelector(`[data-target-uuid="${gm.actor(victim).uuid}"]`)) throw new Error(`${victim} is not listed`);
  tray.querySelector('[data-action^="apply"]').click();
  gm.select();
  await table.quiet();
}

const trayOn = ({ gm }, message, kind) => gm.find(`[data-message-id="${message.id}"] ${kind}-application`);

/** The GM applies a damage or healing roll. The imitations have no tray, so there its calls are made directly. */
export async function applyFromTray(table, message, victim) {
  if (table.world.hasRealScreens && message.type !== "usage")
    return pressTray(table, await trayOn(table, message, "damage"), victim);
  const { gm } = table;
  const damages = message.rolls
    .filter((roll) => !roll.d20)
    .map(({ total, options }) => ({
      value: total,
      type: options.type,
      properties: new gm.window.Set(options.properties),
    }));
  const options = () => ({ isDelta: true, multiplier: 1, originatingMessage: message });
  // The tray shows a preview first.
  gm.actor(victim).calculateDamage(damages, options());
  await gm.actor(victim).applyDamage(damages, options());
  await table.quiet();
}

/** The GM puts a spell's effect on an actor from the tray on its card. Gives that effect. */
export async function applyEffect(table, card, victim) {
  const { system } = table.gm.game.messages.get(card.id);
  const item = table.gm.game.messages.get(card.id).getAssociatedItem();
  const [effect] = item.effects;
  const origin = (item.actor.effects.get(system.concentration) ?? effect).uuid;
  if (table.world.hasRealScreens) {
    await pressTray(table, await trayOn(table, card, "effect"), victim);
    return table.gm.actor(victim).effects.find((applied) => applied.origin === origin);
  }
  const dnd5e = { dependentOn: origin, scaling: system.scaling, spellLevel: levelOf({ system }) };
  const data = { ...effect.toObject(), flags: { dnd5e } };
  // dnd5e 6 names the activity, and the concentration if there is one.
  if (system.activity)
    data.system.origin = { activity: system.activity.uuid, effect: system.concentration ? origin : undefined };
  else data.origin = origin;
  const [applied] = await table.gm.actor(victim).createEmbeddedDocuments("ActiveEffect", [data]);
  await table.quiet();
  return applied;
}

/** A spell's data with an effect that adds to Strength for eight hours. */
export function withEffect(spell, strength = 1) {
  const changes = [{ key: "system.abilities.str.value", mode: 2, value: String(strength) }];
  const effect = { _id: "spellEffect00000", name: spell.name, transfer: false, duration: { seconds: 28_800 }, changes };
  const offering = ([id, activity]) => [id, { ...activity, effects: [{ _id: effect._id }] }];
  const activities = Object.fromEntries(Object.entries(spell.system.activities).map(offering));
  return { ...spell, system: { ...spell.system, activities }, effects: [effect] };
}

/** Every command that the GM's browser submits from now on. */
export async function recordCommands(table) {
  const { connection } = await table.session();
  const [sent, send] = [[], connection.send.bind(connection)];
  connection.send = (message) => {
    if (message.type === "submit") sent.push(JSON.parse(JSON.stringify(message.command)));
    return send(message);
  };
  return sent;
}
