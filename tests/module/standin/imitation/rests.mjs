import { restDialog } from "../screens/dialogs.mjs";
import { DND5E, isLegacy } from "./config.mjs";
import { BasicRoll } from "./rolls.mjs";

async function advanceClock({ advanceTime, duration }) {
  if (advanceTime && game.user.isGM) await game.time.advance(60 * duration);
}

async function restGroup(group, config) {
  const members = group.system.members.map(({ actor }) => actor);
  if (!config.autoRest) {
    const { type, newDay, recoverTemp = false, recoverTempMax = false } = config;
    const targets = members.map(({ uuid }) => ({ actor: uuid }));
    const system = { handler: "rest", data: { type, newDay, recoverTemp, recoverTempMax }, targets };
    await ChatMessage.create({ type: "request", system, speaker: ChatMessage.getSpeaker({ actor: group }) });
  }
  const results = new Map();
  for (const member of members) {
    const result = config.autoRest && (await member.initiateRest({ ...config, dialog: false, advanceTime: false }));
    results.set(member, result || null);
  }
  await advanceClock(config);
  Hooks.callAll("dnd5e.groupRestCompleted", group, results);
}

function recoverHitDice(actor, result) {
  const { hd } = actor.system.attributes;
  let budget = Math.max(1, Math.floor(hd.max * (isLegacy() ? 0.5 : 1)));
  const recover = (spent) => {
    const regained = Math.min(spent, budget);
    budget -= regained;
    result.deltas.hitDice += regained;
    return spent - regained;
  };
  if (actor.type === "npc") result.updateData["system.attributes.hd.spent"] = recover(hd.spent);
  for (const { id, system } of actor.itemTypes.class) {
    if (system.hd.spent) result.updateItems.push({ _id: id, "system.hd.spent": recover(system.hd.spent) });
  }
}

function recoverHitPoints(actor, config, { updateData, deltas }) {
  const { hp } = actor.system.attributes;
  const full = config.recoverTempMax ? hp.max : hp.effectiveMax;
  updateData["system.attributes.hp.value"] = full;
  if (config.recoverTempMax) updateData["system.attributes.hp.tempmax"] = 0;
  if (config.recoverTemp) updateData["system.attributes.hp.temp"] = 0;
  deltas.hitPoints += Math.max(0, full - hp.value);
}

async function recoverUses(actor, config, { updateItems }) {
  const periods = [...DND5E.restTypes[config.type].recoverPeriods, ...(config.newDay ? ["day", "dawn", "dusk"] : [])];
  for (const item of actor.items) {
    const { uses } = item.system;
    const recovery = uses?.spent && uses.recovery.find(({ period }) => periods.includes(period));
    if (!recovery) continue;
    const regained = recovery.type === "formula" ? (await new Roll(recovery.formula).evaluate()).total : uses.spent;
    updateItems.push({ _id: item.id, "system.uses.spent": Math.max(0, uses.spent - regained) });
  }
}

export const TakesRests = (Base) =>
  class extends Base {
    shortRest(config) {
      return this.initiateRest({ ...config, type: "short" });
    }

    longRest(config) {
      return this.initiateRest({ ...config, type: "long" });
    }

    async initiateRest(given) {
      const { duration, newDay = false, recoverTemp, recoverTempMax, exhaustionDelta } = DND5E.restTypes[given.type];
      const config = {
        ...{
          dialog: true,
          chat: true,
          newDay,
          advanceTime: false,
          autoHD: false,
          recoverTemp,
          recoverTempMax,
          exhaustionDelta,
        },
        duration: duration[game.settings.get("dnd5e", "restVariant")],
        dialogClass: { configure: restDialog },
        ...given,
      };
      const clone = this.clone();
      if (!Hooks.call(`dnd5e.pre${config.type.capitalize()}Rest`, this, config)) return undefined;
      try {
        if (config.dialog) Object.assign(config, await config.dialogClass.configure(this, config));
      } catch {
        return undefined;
      }
      if (!Hooks.call(`dnd5e.${config.type}Rest`, this, config)) return undefined;
      if (this.type === "group") return restGroup(this, config);
      while (config.autoHD && this.system.attributes.hp.damage >= 3) if (!(await this.rollHitDie())) break;
      return this._completeRest(config, clone);
    }

    async _completeRest(config, clone) {
      const { attributes, resources, spells } = this.system;
      const before = clone.system.attributes;
      const longRest = config.type === "long";
      const updateData = {};
      const result = {
        ...{ type: config.type, longRest, newDay: config.newDay, request: config.request, clone },
        ...{ updateData, updateItems: [], deleteItems: [], rolls: [] },
        deltas: { hitPoints: attributes.hp.value - before.hp.value, hitDice: attributes.hd.value - before.hd.value },
      };
      if (longRest) recoverHitDice(this, result);
      if (longRest) recoverHitPoints(this, config, result);
      for (const [key, resource] of Object.entries(resources)) {
        if (resource[longRest ? "lr" : "sr"]) updateData[`system.resources.${key}.value`] = resource.max;
      }
      for (const [key, slot] of Object.entries(spells)) {
        if (longRest || slot.type === "pact") updateData[`system.spells.${key}.value`] = slot.max;
      }
      await recoverUses(this, config, result);
      if (config.exhaustionDelta && !this.statuses.has("malnutrition") && !this.statuses.has("dehydration")) {
        const exhaustion = Math.max(0, before.exhaustion + config.exhaustionDelta);
        foundry.utils.mergeObject(updateData, { "system.attributes.exhaustion": exhaustion });
      }
      if (!Hooks.call("dnd5e.preRestCompleted", this, result, config)) return result;

      await this.update(result.updateData, { isRest: true });
      await this.updateEmbeddedDocuments("Item", result.updateItems, { isRest: true });
      await advanceClock(config);
      if (config.chat) {
        const card = {
          type: "rest",
          system: { type: config.type },
          content: `${this.name} takes a ${config.type} rest.`,
        };
        result.message = await ChatMessage.create(
          { ...card, speaker: ChatMessage.getSpeaker({ actor: this }) },
          { rollMode: "roll" },
        );
      }
      Hooks.callAll("dnd5e.restCompleted", this, result, config);
      return result;
    }

    async rollHitDie(config = {}, dialog = {}, message = {}) {
      const { hd, hp } = this.system.attributes;
      const fits = ({ value, denomination }) => value && denomination === (config.denomination ?? denomination);
      const source = this.itemTypes.class.find(({ system }) => fits(system.hd));
      if (this.type === "npc" ? !hd.value : !source) return null;
      const formula = `max(${isLegacy() ? 0 : 1}, 1${source?.system.hd.denomination ?? `d${hd.denomination}`} + @abilities.con.mod)`;
      const process = {
        ...config,
        hookNames: ["hitDie"],
        subject: this,
        rolls: [{ parts: [formula], data: this.getRollData() }],
      };
      const data = { speaker: ChatMessage.getSpeaker({ actor: this }), flags: { dnd5e: { roll: { type: "hitDie" } } } };
      const rolls = await BasicRoll.build(
        process,
        { configure: false, ...dialog },
        foundry.utils.mergeObject({ data }, message),
      );
      if (!rolls.length) return null;

      const { amount } = this.calculateDamage([{ type: "healing", value: rolls[0].total }], { invertHealing: false });
      const updates = { actor: { "system.attributes.hp.value": hp.value + Math.min(hp.damage, amount) }, class: {} };
      if (source) updates.class["system.hd.spent"] = source.system.hd.spent + 1;
      else updates.actor["system.attributes.hd.spent"] = hd.spent + 1;
      const isAllowed = (hook) => Hooks.call(hook, rolls, { subject: this, updates });
      if (!["dnd5e.rollHitDie", "dnd5e.rollHitDieV2"].every(isAllowed)) return rolls;
      await this.update(updates.actor);
      await source?.update(updates.class);
      Hooks.callAll("dnd5e.postRollHitDie", rolls, { subject: this });
      return rolls;
    }
  };
