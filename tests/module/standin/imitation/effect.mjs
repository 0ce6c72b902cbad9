import { Actor } from "../core/actors.mjs";
import { TypeDataModel } from "../core/data-model.mjs";
import { ActiveEffect } from "../core/effects.mjs";
import { ObjectField } from "../core/fields.mjs";
import { isSix, staticId } from "./config.mjs";
import { currentPath } from "./modifiers.mjs";
import { fieldsFor } from "./schemas.mjs";

class EffectData extends TypeDataModel {
  static defineSchema = () => (isSix() ? fieldsFor({ origin: new ObjectField(), level: null }) : {});
}

export const EFFECT_MODELS = { enchantment: EffectData, ...(isSix() && { base: class extends EffectData {} }) };

export class ActiveEffect5e extends ActiveEffect {
  get isAppliedEnchantment() {
    const applied = isSix() ? this.transfer : Boolean(this.origin) && this.origin !== this.parent.uuid;
    return this.type === "enchantment" && applied;
  }

  get isExpiryTrackable() {
    return !(isSix() && this.flags.dnd5e?.isTemporary);
  }

  get exhaustionLevel() {
    return (isSix() ? this.system.level : this.flags.dnd5e?.exhaustionLevel) ?? 1;
  }

  get isSuppressed() {
    return super.isSuppressed || (this.type !== "enchantment" && Boolean(this.parent?.areEffectsSuppressed));
  }

  prepareBaseData() {
    const { effect, behavior, activity, item, actor } = this.system.origin ?? {};
    this.origin = effect ?? behavior ?? activity ?? item ?? actor ?? this.origin;
    super.prepareBaseData();
  }

  /** dnd5e 6 redirects the keys of fields that it has moved, and looks its rules up when it rolls. */
  static applyChange(model, change) {
    if (change.type.startsWith("dnd5e.")) return {};
    return super.applyChange(model, {
      ...change,
      key: change.key.replace(/(?<=^system\.).*/, (path) => currentPath(path)),
    });
  }

  prepareDerivedData() {
    if (this.id !== staticId("exhaustion")) return;
    const level = this.exhaustionLevel;
    this.name = `Exhaustion ${level}`;
    if (level >= 6) this.statuses.add("dead").add("incapacitated");
  }

  /** An override may quote the current text as `{}`, and gives a group of fields as JSON. */
  apply(model, change) {
    if (change.key === "system.damage.bonus" && !isSix()) change = { ...change, key: "system.damageBonus" };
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

  _onCreate(data, options, userId) {
    super._onCreate(data, options, userId);
    if (userId !== game.userId || !(this.parent instanceof Actor)) return;
    const riders = [...this.statuses].flatMap((status) => CONFIG.DND5E.conditionTypes[status]?.riders ?? []);
    for (const rider of riders) this.parent.toggleStatusEffect(rider, { active: true });
  }

  _onUpdate(changed, options, userId) {
    super._onUpdate(changed, options, userId);
    const isOver = isSix() && changed.duration?.expired && !this.flags.dnd5e?.dependentOn;
    if (isOver && game.user.isActiveGM && !this.target.inCombat) this.delete();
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
