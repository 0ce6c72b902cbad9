import { Actor } from "../core/actors.mjs";
import { ActiveEffect } from "../core/effects.mjs";
import { TokenDocument } from "../core/scenes.mjs";
import { isLegacy, isSix, staticId } from "./config.mjs";
import { MakesD20Tests } from "./d20-tests.mjs";
import { TakesDamage } from "./damage.mjs";
import { TakesRests } from "./rests.mjs";
import { Transforms } from "./transformation.mjs";

const { getProperty, mergeObject, setProperty } = foundry.utils;
const EXHAUSTION = staticId("exhaustion");
const BLOODIED = staticId("bloodied");
const SECONDS = { minute: 60, hour: 3600, day: 86400 };

const byIdentifier = (items) => Object.fromEntries(items.map((item) => [item.identifier, item]));

export class Actor5e extends MakesD20Tests(TakesRests(TakesDamage(Transforms(Actor)))) {
  get classes() {
    return byIdentifier(this.items.filter(({ type }) => type === "class"));
  }

  get subclasses() {
    return byIdentifier(this.items.filter(({ type }) => type === "subclass"));
  }

  get spellcastingClasses() {
    return byIdentifier(Object.values(this.classes).filter((item) => item.spellcasting.progression !== "none"));
  }

  get isPolymorphed() {
    return this.flags.dnd5e?.isPolymorphed ?? false;
  }

  get concentration() {
    const effects = this.effects.filter(
      ({ statuses, active }) => statuses.has("concentrating") && (active || !isSix()),
    );
    const items = effects.map((effect) => this.items.get(effect.flags.dnd5e?.item?.id)).filter(Boolean);
    return { effects: new Set(effects), items: new Set(items) };
  }

  prepareData() {
    this._lazy = {};
    this._isPreparing = true;
    super.prepareData();
    this._isPreparing = false;
    for (const item of this.items) item.system.prepareFinalData?.();
  }

  *allApplicableEffects() {
    for (const effect of super.allApplicableEffects()) {
      const isRider = effect.parent.flags.dnd5e?.riders?.effect?.includes(effect.id);
      if (effect.type !== "enchantment" && !isRider) yield effect;
    }
  }

  getRollData() {
    const classes = Object.entries(this.classes).map(([identifier, item]) => [
      identifier,
      { levels: item.system.levels },
    ]);
    return {
      ...this.system,
      prof: this.system.attributes?.prof,
      classes: Object.fromEntries(classes),
      flags: this.flags,
    };
  }

  async applyTempHP(amount) {
    return amount > this.system.attributes.hp.temp ? this.update({ "system.attributes.hp.temp": amount }) : this;
  }

  async modifyTokenAttribute(attribute, value, isDelta, isBar) {
    if (attribute === "attributes.hp") {
      const { hp } = this.system.attributes;
      return this.applyDamage(isDelta ? -value : hp.value + hp.temp - value, { isDelta });
    }
    if (!attribute.startsWith(".")) return super.modifyTokenAttribute(attribute, value, isDelta, isBar);
    const item = fromUuidSync(attribute, { relative: this });
    const { uses } = item.system;
    return item.update({ "system.uses.spent": uses.max - (isDelta ? uses.value + value : value) });
  }

  async beginConcentrating(activity, extra = {}) {
    const { item, duration, messageFlags } = activity;
    const length =
      duration.units in SECONDS ? { seconds: duration.value * SECONDS[duration.units] } : { rounds: duration.value };
    const flags = {
      dnd5e: { activity: messageFlags.activity, item: messageFlags.item, spellLevel: item.system.level },
    };
    const base = {
      name: `Concentrating: ${item.name}`,
      origin: item.uuid,
      statuses: ["concentrating"],
      duration: length,
    };
    const data = mergeObject({ ...base, flags }, extra);
    if (!Hooks.call("dnd5e.preBeginConcentrating", this, item, data, activity)) return undefined;
    const effect = await ActiveEffect.create(data, { parent: this });
    Hooks.callAll("dnd5e.beginConcentrating", this, item, effect, activity);
    return effect;
  }

  async endConcentration(target) {
    const isTarget = (effect) => [effect.id, effect.flags.dnd5e?.item?.id].includes(target.id ?? target);
    const ended = [];
    for (const effect of this.concentration.effects) {
      if ((target && !isTarget(effect)) || !Hooks.call("dnd5e.preEndConcentration", this, effect)) continue;
      await effect.delete();
      Hooks.callAll("dnd5e.endConcentration", this, effect);
      ended.push(effect);
    }
    return ended;
  }

  async challengeConcentration({ dc = 10 } = {}) {
    if (!this.concentration.effects.size) return null;
    return ChatMessage.create({
      content: `<div class="chat-card request-card"><button data-action="concentration" data-dc="${dc}"></button></div>`,
      whisper: game.users.filter((user) => this.testUserPermission(user, "OWNER")),
      speaker: ChatMessage.getSpeaker({ actor: this }),
    });
  }

  async _preUpdate(changed, options, user) {
    const hp = this.system.attributes?.hp;
    if (hp) setProperty(options, "dnd5e.hp", { ...hp });
    setProperty(options, "dnd5e.originalExhaustion", this.system.attributes?.exhaustion);
    if (hp?.value <= 0 && getProperty(changed, "system.attributes.hp.value") > 0) {
      setProperty(changed, "system.attributes.death", { success: 0, failure: 0 });
    }
    return super._preUpdate(changed, options, user);
  }

  _onUpdate(changed, options, userId) {
    super._onUpdate(changed, options, userId);
    const { hp, exhaustion } = changed.system?.attributes ?? {};
    if (hp) this._onHitPointsChanged(changed, options, userId);
    if (!Number.isFinite(exhaustion) || userId !== game.userId) return;
    // dnd5e 6 moves the effect's level by the difference.
    const step = exhaustion - options.dnd5e.originalExhaustion;
    if (!isSix()) this._showExhaustion(exhaustion);
    else if (step) this._showExhaustion(this.system.attributes.exhaustion + step);
  }

  async _onHitPointsChanged(changed, options, userId) {
    const isMine = userId === game.userId;
    if (isMine) await this._showBloodied();
    const [before, now] = [options.dnd5e?.hp, this.system.attributes.hp];
    if (!before || options.isRest) return;
    const changes = { hp: now.value - before.value, temp: now.temp - before.temp };
    changes.total = changes.hp + changes.temp;
    if (!changes.total) return;
    const isHurt = changes.total < 0 && (changes.temp < 0 || now.damage > 0);
    if (isMine && isHurt && options.dnd5e.concentrationCheck !== false) {
      this.challengeConcentration({ dc: Math.clamp(Math.floor(-changes.total / 2), 10, isLegacy() ? Infinity : 30) });
    }
    Hooks.callAll(changes.total > 0 ? "dnd5e.healActor" : "dnd5e.damageActor", this, changes, changed, userId);
  }

  _showBloodied() {
    const { value, effectiveMax } = this.system.attributes.hp;
    const effect = this.effects.get(BLOODIED);
    if (!effectiveMax || game.settings.get("dnd5e", "bloodied") === "none") return undefined;
    if (value > effectiveMax * CONFIG.DND5E.bloodied.threshold) return effect?.delete();
    const data = { _id: BLOODIED, name: "Bloodied", statuses: ["bloodied"] };
    return effect ?? ActiveEffect.create(data, { parent: this, keepId: true });
  }

  _showExhaustion(level) {
    const effect = this.effects.get(EXHAUSTION);
    if (level < 1) return effect?.delete();
    const stored = isSix() ? { system: { level } } : { flags: { dnd5e: { exhaustionLevel: level } } };
    const data = { _id: EXHAUSTION, name: "Exhaustion", statuses: ["exhaustion"], ...stored };
    return effect ? effect.update(stored) : ActiveEffect.create(data, { parent: this, keepId: true });
  }

  _onCreateDescendantDocuments(parent, collection, documents, data, options, userId) {
    if (userId !== game.userId || !documents.some(({ id }) => id === EXHAUSTION)) return;
    if (!this._source.system.attributes.exhaustion) this.update({ "system.attributes.exhaustion": 1 });
  }

  _onDeleteDescendantDocuments(parent, collection, documents, ids, options, userId) {
    if (userId === game.userId && ids.includes(EXHAUSTION)) this.update({ "system.attributes.exhaustion": 0 });
  }
}

export class TokenDocument5e extends TokenDocument {
  getBarAttribute(barName, options = {}) {
    const attribute = options.alternative || this[barName]?.attribute;
    const uses = attribute?.startsWith(".") && fromUuidSync(attribute, { relative: this.actor })?.system.uses;
    if (uses?.max) return { attribute, value: uses.value, max: uses.max, type: "bar", editable: true };
    const bar = super.getBarAttribute(barName, options);
    if (bar?.attribute !== "attributes.hp") return bar;
    const { hp } = this.actor.system.attributes;
    return { ...bar, value: hp.value + hp.temp, max: hp.effectiveMax };
  }
}
