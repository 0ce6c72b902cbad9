import { Actor } from "../core/actors.mjs";
import { TypeDataModel } from "../core/data-model.mjs";
import { ActiveEffect } from "../core/effects.mjs";
import { staticId } from "./config.mjs";

export class EnchantmentData extends TypeDataModel {}

export class ActiveEffect5e extends ActiveEffect {
  get isAppliedEnchantment() {
    return this.type === "enchantment" && Boolean(this.origin) && this.origin !== this.parent.uuid;
  }

  get isSuppressed() {
    return super.isSuppressed || (this.type !== "enchantment" && Boolean(this.parent?.areEffectsSuppressed));
  }

  prepareDerivedData() {
    if (this.id !== staticId("exhaustion")) return;
    const level = this.getFlag("dnd5e", "exhaustionLevel") ?? 1;
    this.name = `Exhaustion ${level}`;
    if (level >= 6) this.statuses.add("dead").add("incapacitated");
  }

  /** An override may quote the current text as `{}`, and gives a group of fields as JSON. */
  apply(model, change) {
    if (change.key === "system.damage.bonus") change = { ...change, key: "system.damageBonus" };
    const current = foundry.utils.getProperty(model, change.key);
    let { value } = change;
    if (typeof current === "string" && typeof value === "string") value = value.replace("{}", current);
    else if (foundry.utils.getType(current) === "Object" && typeof value === "string") value = JSON.parse(value);
    return super.apply(model, { ...change, value });
  }

  async _preCreate(data, options, user) {
    if (this.type === "enchantment" && this.parent instanceof Actor) {
      ui.notifications.error("Enchantments can only be added to items, not directly to actors.");
      return false;
    }
    return super._preCreate(data, options, user);
  }

  _onDelete(options, userId) {
    super._onDelete(options, userId);
    if (!game.user.isActiveGM || !this.statuses.has("concentrating")) return;
    const holders = game.actors.contents.flatMap((actor) => [actor, ...actor.items]);
    for (const effect of holders.flatMap((holder) => holder.effects.contents)) {
      if (effect.flags.dnd5e?.dependentOn === this.uuid) effect.delete();
    }
  }
}
