// Using an activity: the order of its steps and hooks.
import { DataModel } from "../core/data-model.mjs";
import { activityCard } from "../screens/cards.mjs";
import { templatePreviews, usageDialog } from "../screens/dialogs.mjs";
import { isSix } from "./config.mjs";
import { applyUsageUpdates, prepareTarget, refundUpdates, usageUpdates } from "./consumption.mjs";
import { prepareCasting, prepareUses } from "./item.mjs";
import { subjectData } from "./layout.mjs";
import { BasicRoll } from "./rolls.mjs";
import { ACTIVITY_SCHEMAS, activitySchema, fieldsFor } from "./schemas.mjs";

const { deepClone, getType, isEmpty, mergeObject, setProperty } = foundry.utils;

export class ActivityUsageDialog {
  static create = usageDialog;
}

function targetDescriptors() {
  const describe = ({ name, actor, uuid }) => ({
    name,
    img: actor.img,
    ...(isSix() ? { actor: actor.uuid, token: uuid } : { uuid: actor.uuid }),
    ac: actor.system.attributes.ac.value,
  });
  return [...game.user.targets].map(describe);
}

export class Activity extends DataModel {
  static metadata = { name: "Activity", usage: { dialog: ActivityUsageDialog } };

  static defineSchema() {
    return fieldsFor({ ...activitySchema(), ...ACTIVITY_SCHEMAS[this.metadata.type]() });
  }

  get metadata() {
    return this.constructor.metadata;
  }

  get documentName() {
    return "Activity";
  }

  get id() {
    return this._id;
  }

  get item() {
    return this.parent.parent;
  }

  get actor() {
    return this.item.actor;
  }

  get uuid() {
    return `${this.item.uuid}.Activity.${this.id}`;
  }

  get relativeUUID() {
    return `.Item.${this.item.id}.Activity.${this.id}`;
  }

  get isSpell() {
    return this.item.type === "spell";
  }

  get canScale() {
    return this.consumption.scaling.allowed || Boolean(this.item.system.canScale);
  }

  /** An activity that an enchantment lends to another item. */
  get isRider() {
    return Boolean(this.item.flags.dnd5e?.riders?.activity?.includes(this.id));
  }

  get canUse() {
    return !this.isRider && (!this.visibility.requireAttunement || this.item.system.attuned);
  }

  get requiresSpellSlot() {
    return this.isSpell && Boolean(this.actor?.system.spells) && this.canScale;
  }

  get requiresConcentration() {
    return this.duration.concentration;
  }

  get spellcastingAbility() {
    const { ability, classIdentifier } = this.item.system;
    const fromClass = this.actor?.spellcastingClasses[classIdentifier]?.spellcasting.ability;
    return ability || fromClass || this.actor?.system.attributes.spellcasting || null;
  }

  get ability() {
    return this.isSpell ? this.spellcastingAbility : null;
  }

  get messageFlags() {
    const describe = ({ type, id, uuid }) => ({ type, id, uuid });
    return { activity: describe(this), item: describe(this.item), targets: targetDescriptors() };
  }

  prepareData() {
    this.name ||= this.type.capitalize();
    for (const key of this.isSpell && !this.isRider ? ["activation", "duration", "range", "target"] : []) {
      if (!this[key].override) mergeObject(this[key], this.item.system[key]);
    }
    prepareCasting(this, () => this.getRollData());
    prepareUses(this.uses, () => this.getRollData());
    for (const target of this.consumption.targets) prepareTarget(this, target);
  }

  getRollData() {
    return { ...this.item.getRollData(), mod: this.actor?.system.abilities[this.ability]?.mod ?? 0 };
  }

  getLinkedActivity(relativeUuid) {
    return fromUuidSync(relativeUuid ?? this.item.flags.dnd5e?.cachedFor, { relative: this.actor });
  }

  async use(usage = {}, dialog = {}, message = {}) {
    if (!this.item.isEmbedded) return undefined;
    if (!this.item.isOwner || !this.canUse) return void ui.notifications.error("You may not use this activity.");
    const item = this.item.clone({}, { keepId: true });
    let activity = item.system.activities.get(this.id);
    const config = activity._prepareUsageConfig(usage);
    const dialogConfig = mergeObject({ configure: true, applicationClass: this.metadata.usage.dialog }, dialog);
    // dnd5e 6 names the item only when it makes the card.
    const data = subjectData(isSix() ? { targets: targetDescriptors() } : this.messageFlags);
    const messageConfig = mergeObject({ create: true, data, hasConsumption: config.hasConsumption }, message);

    if (!Hooks.call("dnd5e.preUseActivity", activity, config, dialogConfig, messageConfig)) return undefined;
    if (dialogConfig.configure && activity._requiresConfigurationDialog(config)) {
      try {
        await dialogConfig.applicationClass.create(activity, config, dialogConfig.options);
      } catch {
        return undefined;
      }
    }
    await activity._prepareUsageScaling(config, messageConfig);
    activity = item.system.activities.get(this.id);

    const updates = await activity.consume(config, messageConfig);
    if (!updates) return undefined;
    const results = { effects: await activity._concentrate(config, messageConfig), templates: [], updates };
    results.message = await activity._createUsageMessage(messageConfig);
    if (config.create?.measuredTemplate) results.templates = await activity._placeTemplates();
    const goesOn = Hooks.call("dnd5e.postUseActivity", activity, config, results);
    if (goesOn && config.subsequentActions !== false) activity._triggerSubsequentActions(config, results);
    return results;
  }

  _prepareUsageConfig(usage) {
    const config = deepClone(usage);
    const linked = this.getLinkedActivity(config.cause?.activity);
    const linkedPays = Boolean(linked?.consumption.targets.length) && (!this.isSpell || this.consumption.spellSlot);
    if (config.create !== false) {
      (config.create ??= {}).measuredTemplate ??= Boolean(this.target.template.type) && this.target.prompt;
    }
    if (config.consume !== false) {
      const takesSlot = !linked && this.requiresSpellSlot && this.consumption.spellSlot;
      config.consume ??= {};
      config.consume.action ??= this.activation.type === "legendary" || undefined;
      config.consume.resources ??= [...this.consumption.targets.keys()];
      config.consume.spellSlot ??= takesSlot;
      config.hasConsumption = takesSlot || linkedPays || this.consumption.targets.length > 0;
    }
    this._prepareScalingConfig(config, linked);
    if (this.requiresConcentration && !game.settings.get("dnd5e", "disableConcentration")) {
      const { effects } = this.actor.concentration;
      (config.concentration ??= {}).begin ??= true;
      if (effects.size >= this.actor.system.attributes.concentration.limit)
        config.concentration.end ??= effects.first()?.id;
    }
    if (linked) config.cause = { activity: linked.relativeUUID, resources: linkedPays, ...config.cause };
    return config;
  }

  _prepareScalingConfig(config, linked) {
    const { level, method } = this.item.system;
    const linkedLevel = linked?.spell?.level;
    if (this.item.flags.dnd5e?.spellLevel || !(linked ? linked.consumption.scaling.allowed : this.canScale))
      config.scaling = false;
    else if (linkedLevel) config.scaling ??= linkedLevel - level;
    if (this.requiresSpellSlot) {
      (config.spell ??= {}).slot ??= method === "pact" && !linkedLevel ? "pact" : `spell${linkedLevel || level}`;
      config.scaling ??= Math.max(0, (this.actor.system.spells[config.spell.slot]?.level ?? 0) - level);
    }
    config.scaling ??= 0;
  }

  _requiresConfigurationDialog({ concentration, create, consume, cause, hasConsumption, scaling }) {
    const offersChoice = (group) =>
      getType(group) === "Object" && Object.values(group).some((v) => v === true || v?.length);
    const offersCost = hasConsumption && (offersChoice(consume) || cause?.resources === true);
    return Boolean(concentration?.begin || offersChoice(create) || offersCost || scaling !== false);
  }

  async _prepareUsageScaling(config, messageConfig) {
    const scrollLevel = this.item.flags.dnd5e?.spellLevel;
    const slotLevel = this.isSpell && this.actor.system.spells?.[config.spell?.slot]?.level;
    if (scrollLevel) config.scaling = Math.max(0, scrollLevel.value - scrollLevel.base);
    else if (slotLevel) {
      config.scaling = slotLevel - this.item.system.level;
      if (!isSix()) setProperty(messageConfig, "data.system.spellLevel", slotLevel);
    }
    if (!config.scaling) return;
    setProperty(messageConfig, "data.system.scaling", config.scaling);
    this.item.updateSource({ "flags.dnd5e.scaling": config.scaling });
  }

  async consume(config, messageConfig) {
    if (!Hooks.call("dnd5e.preActivityConsumption", this, config, messageConfig)) return false;
    const updates = await usageUpdates(this, config);
    if (!updates || !Hooks.call("dnd5e.activityConsumption", this, config, messageConfig, updates)) return false;
    const deltas = await applyUsageUpdates(this.actor, updates);
    if (!isEmpty(deltas)) setProperty(messageConfig, "data.system.deltas", deltas);
    if (config.cause?.activity) setProperty(messageConfig, "data.system.cause", config.cause.activity);
    return Hooks.call("dnd5e.postActivityConsumption", this, config, messageConfig, updates) && updates;
  }

  async refund(deltas) {
    await applyUsageUpdates(this.actor, refundUpdates(this.actor, deltas));
  }

  async _concentrate({ concentration, scaling }, messageConfig) {
    if (!concentration?.begin) return [];
    if (!this.duration.concentration) throw new Error("You may not begin concentrating on this item!");
    const begun = await this.actor.beginConcentrating(this, { "flags.dnd5e.scaling": scaling });
    if (begun) setProperty(messageConfig, "data.system.concentration", begun.id);
    const ended = concentration.end ? await this.actor.endConcentration(concentration.end) : [];
    return [begun, ...ended].filter(Boolean);
  }

  get _rollActions() {
    return [];
  }

  async _createUsageMessage(given) {
    const actions = [...this._rollActions];
    if (this.target.template.type) actions.push("placeTemplate");
    if (given.hasConsumption) actions.push("consumeResource", "refundResource");
    const buttons = actions.map((action) => ({
      label: action,
      dataset: { action, dc: action === "rollSave" && this._dc },
    }));
    const content = activityCard({ item: this.item, buttons });
    // A card of dnd5e 6 has no content, and is drawn from its `system`.
    const level = this.isSpell ? this.item.system.level + (this.item.flags.dnd5e?.scaling ?? 0) : null;
    const body = isSix() ? { system: { ...this.messageFlags, drawn: content, level } } : { content };
    const data = { type: "usage", ...body, speaker: ChatMessage.getSpeaker({ actor: this.actor }) };
    const config = mergeObject({ data, rollMode: BasicRoll.getMessageMode() }, given);
    Hooks.callAll("dnd5e.preCreateUsageMessage", this, config);
    ChatMessage.applyRollMode(config.data, config.rollMode);
    const card = config.create === false ? config.data : await ChatMessage.create(config.data);
    Hooks.callAll("dnd5e.postCreateUsageMessage", this, card);
    return card;
  }

  async _placeTemplates() {
    return (await Promise.all(templatePreviews(this).map((preview) => preview.drawPreview()))).filter(Boolean);
  }

  _triggerSubsequentActions() {}

  /** A click on one of the buttons of this activity's card. */
  async _onChatAction(action, event, card) {
    if (action === "placeTemplate") await this._placeTemplates();
    if (action === "refundResource" && card.system.deltas) {
      await this.refund(card.system.deltas);
      await card.update({ "system.deltas": null });
    }
    if (action === "consumeResource") {
      const { scaling, cause } = card.system;
      const messageConfig = {};
      await this.consume(
        { consume: true, event, scaling, ...(cause && { cause: { activity: cause } }) },
        messageConfig,
      );
      if (messageConfig.data) await card.update(messageConfig.data);
    }
  }
}
