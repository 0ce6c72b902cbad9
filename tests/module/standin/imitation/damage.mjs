import { DND5E, flatValue } from "./config.mjs";

const isHealing = (type) => type in DND5E.healingTypes;

function isIgnored({ ignore }, category, type) {
  return ignore === true || ignore?.[category] === true || Boolean(ignore?.[category]?.has?.(type));
}

function hasTrait(trait, category, { type, properties }, options) {
  if (DND5E.damageTypes[type]?.isPhysical && [...(properties ?? [])].some((key) => trait.bypasses.has(key)))
    return false;
  const keys = isHealing(type) ? [type] : [type, "ALL"];
  return keys.some((key) => trait.value.has(key) && !isIgnored(options, category, key));
}

function adjustedValue(actor, damage, options) {
  const { di, dr, dv, dm } = actor.system.traits;
  const isLeftOut = options.only && damage.type && (options.only === "healing") !== isHealing(damage.type);
  if (isLeftOut || hasTrait(di, "immunity", damage, options)) return 0;
  let { value } = damage;
  for (const key of isHealing(damage.type) ? [damage.type] : [damage.type, "ALL"]) {
    const modified = value + (isIgnored(options, "modification", key) ? 0 : flatValue(dm.amount[key]));
    value = Math.sign(modified) === Math.sign(value) ? modified : 0;
  }
  value *= options.multiplier ?? 1;
  if (hasTrait(dr, "resistance", damage, options)) value = Math.trunc(value / 2);
  if (hasTrait(dv, "vulnerability", damage, options)) value *= 2;
  return damage.type === "healing" && options.invertHealing !== false ? -value : value;
}

export const TakesDamage = (Base) =>
  class extends Base {
    calculateDamage(given, options = {}) {
      const damages = Object.assign(foundry.utils.deepClone(given), { amount: 0, temp: 0, tempMax: 0 });
      if (!Hooks.call("dnd5e.preCalculateDamage", this, damages, options)) return false;
      for (const damage of damages) {
        damage.active ??= {};
        damage.value = adjustedValue(this, damage, options);
        damages[{ temphp: "temp", maximum: "tempMax" }[damage.type] ?? "amount"] += damage.value;
      }
      damages.amount = Math.trunc(damages.amount);
      return Hooks.call("dnd5e.calculateDamage", this, damages, options) && damages;
    }

    async applyDamage(given, options = {}) {
      const hp = this.system.attributes?.hp;
      if (!hp) return this;
      const isNumber = Number.isNumeric(given);
      if (isNumber) options.ignore ??= true;
      const damages = this.calculateDamage(isNumber ? [{ value: given }] : given, options);
      if (!damages) return this;

      const { amount, temp, tempMax } = damages;
      const absorbed = Math.clamp(amount, 0, hp.temp ?? 0);
      const lost = Math.clamp(amount - absorbed, tempMax - hp.damage, hp.value - tempMax);
      const updates = {
        "system.attributes.hp.temp": Math.max(hp.temp - absorbed, temp),
        "system.attributes.hp.tempmax": this._source.system.attributes.hp.tempmax - tempMax,
        "system.attributes.hp.value": hp.value - lost,
      };
      if (!Hooks.call("dnd5e.preApplyDamage", this, amount, updates, options)) return this;
      const bar = { attribute: "attributes.hp", value: amount, isDelta: false, isBar: true };
      if (!Hooks.call("modifyTokenAttribute", bar, updates)) return this;
      await this.update(updates);
      Hooks.callAll("dnd5e.applyDamage", this, amount, options);
      return this;
    }
  };
