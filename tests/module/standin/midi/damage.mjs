// Damage is worked out where the workflow runs, and written to the sheet in a GM's browser without `applyDamage`.
import { settings } from "./settings.mjs";
import { callHooks, handlers, runAs } from "./socket.mjs";

const HP = "system.attributes.hp";
const sumOf = (damages, counts) => damages.reduce((sum, { type, value }) => sum + (counts(type) ? value : 0), 0);

/** The next line has other names for two of an entry's fields. */
const names = () =>
  settings().line === "next"
    ? { OPTIONS: "options", DAMAGES: "calculatedDamages" }
    : { OPTIONS: "calcDamageOptions", DAMAGES: "damageDetail" };

function outcomeOf(actor, damages) {
  const { value, temp, effectiveMax } = actor.system.attributes.hp;
  const amount = Math.trunc(sumOf(damages, (type) => type !== "temphp"));
  const absorbed = Math.clamp(amount, 0, temp ?? 0);
  const gained = sumOf(damages, (type) => type === "temphp");
  const newHP = Math.clamp(value - amount + absorbed, 0, effectiveMax);
  return { amount, newHP, newTempHP: Math.max((temp ?? 0) - absorbed, gained) };
}

function entryFor({ actor }, damages, midi) {
  const { OPTIONS, DAMAGES } = names();
  const options = { invertHealing: true, multiplier: midi.saved ? 0.5 : 1, ignore: { immunity: new Set() }, midi };
  const calculated = actor.calculateDamage(damages, options);
  const { value: oldHP, temp } = actor.system.attributes.hp;
  const entry = { actorUuid: actor.uuid, damageSelector: "combinedDamage", oldHP, oldTempHP: temp ?? 0 };
  return { ...entry, ...outcomeOf(actor, calculated), [OPTIONS]: options, [DAMAGES]: [...calculated] };
}

export async function dealDamage(flow) {
  const damages = flow.damageRolls.map(({ total, options }) => ({
    value: total,
    type: options.type,
    properties: new Set([...(options.properties ?? []), ...(flow.activity.isSpell ? ["spell", "mgc"] : [])]),
  }));
  const entries = [];
  for (const token of flow.hitTargets) {
    const midi = { saved: flow.saves.has(token), itemType: flow.item.type, sourceActorUuid: flow.actor.uuid };
    if (settings().line !== "5.3") midi.itemCardUuid = flow.itemCardUuid;
    const details = { item: flow.item, workflow: flow, damageItem: entryFor(token, damages, midi) };
    await callHooks("preTargetDamageApplication", token, details);
    await callHooks(details.damageItem.amount < 0 ? "isHealed" : "isDamaged", token, details);
    entries.push(details.damageItem);
  }
  await runAs(game.users.activeGM, "applyDamage", entries);
}

/** For macros. There is no workflow, and none of its hooks. */
export function applyTokenDamage(damages, tokens) {
  const entries = [...tokens].map((token) => entryFor(token, damages, { sourceActorUuid: token.actor.uuid }));
  return runAs(game.users.activeGM, "applyDamage", entries);
}

async function write(entry, amount, value, temp) {
  const [actor, options] = [fromUuidSync(entry.actorUuid), entry[names().OPTIONS]];
  const card = options.midi.itemCardUuid && fromUuidSync(options.midi.itemCardUuid);
  if (card) Object.defineProperty(options, "originatingMessage", { value: card, configurable: true });
  const updates = { [`${HP}.value`]: value, [`${HP}.temp`]: temp };
  if (!Hooks.call("dnd5e.preApplyDamage", actor, amount, updates, options)) return;
  await actor.update(updates);
  Hooks.callAll("dnd5e.applyDamage", actor, amount, options);
}

handlers.applyDamage = async (entries) => {
  const { OPTIONS, DAMAGES } = names();
  const { line, autoApplyDamage } = settings();
  const post = (flags) => {
    // Only the line for dnd5e 5.3 stores all of the options.
    const stored = (options) => (line === "5.3" ? options : { midi: options.midi });
    const undoDamage = entries.map((entry) => ({ ...entry, [OPTIONS]: stored(entry[OPTIONS]) }));
    const data = JSON.parse(JSON.stringify({ "midi-qol": { undoDamage, ...flags } }));
    return ChatMessage.create({ content: "<p>Damage</p>", flags: data });
  };
  if (line === "5.3") await post({ playerDamageCard: true });
  for (const entry of entries) {
    const { amount, newHP, newTempHP } = outcomeOf(fromUuidSync(entry.actorUuid), entry[DAMAGES]);
    Object.assign(entry, { newHP, newTempHP });
    if (autoApplyDamage.startsWith("yes")) await write(entry, amount, newHP, newTempHP);
  }
  await post();
};

/** Both buttons write stored values, and give the hook the change from old to new hit points. */
export function drawDamageCards() {
  Hooks.on("renderChatMessageHTML", (message, html) => {
    for (const action of message.flags["midi-qol"]?.undoDamage ? ["reverse", "apply"] : []) {
      const button = Object.assign(document.createElement("button"), { className: `midi-${action}` });
      button.addEventListener("click", async () => {
        for (const entry of foundry.utils.deepClone(message.flags["midi-qol"].undoDamage)) {
          const values = action === "apply" ? [entry.newHP, entry.newTempHP] : [entry.oldHP, entry.oldTempHP];
          await write(entry, entry.newHP - entry.oldHP, ...values);
        }
      });
      html.append(button);
    }
  });
}

/** midi-qol decides for itself which changes test concentration, unless the update says that none does. */
export function watchHitPoints() {
  Hooks.on("preUpdateActor", (actor, changes, options) => {
    if (options.dnd5e?.concentrationCheck === false) return;
    const hurt = foundry.utils.getProperty(changes, `${HP}.value`) < actor.system.attributes?.hp?.value;
    foundry.utils.setProperty(options, "dnd5e.concentrationCheck", hurt);
  });
  Hooks.on("updateActor", (actor, changes, _options, userId) => {
    if (userId === game.user.id && foundry.utils.getProperty(changes, `${HP}.value`) === 0) actor.endConcentration();
  });
}
