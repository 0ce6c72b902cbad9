import { Document, ownership, text, typed } from "./document.mjs";
import { changesOf } from "./effects.mjs";
import { FilePathField, IntegerSortField, ObjectField } from "./fields.mjs";
import { expandObject, getProperty } from "./utils.mjs";

const sheetFields = () => ({ name: text(), img: new FilePathField(), sort: new IntegerSortField() });

const PROTOTYPE_TOKEN = { actorLink: false, bar1: { attribute: "attributes.hp" }, bar2: { attribute: null } };

export class Actor extends Document {
  static metadata = { name: "Actor", collection: "actors" };

  static defineFields() {
    return { ...sheetFields(), ...typed("Actor"), ownership: ownership(), prototypeToken: new ObjectField() };
  }

  static cleanData(source, options) {
    const data = super.cleanData(source, options);
    data.prototypeToken = foundry.utils.deepClone({
      ...PROTOTYPE_TOKEN,
      texture: {},
      sight: {},
      ...data.prototypeToken,
    });
    return data;
  }

  _configure(options) {
    super._configure(options);
    Object.assign(this, { overrides: {}, statuses: new Set() });
  }

  get isToken() {
    return this.parent?.documentName === "Token";
  }

  get token() {
    return this.isToken ? this.parent : null;
  }

  get itemTypes() {
    return this.items.documentsByType;
  }

  get appliedEffects() {
    return [...this.allApplicableEffects()].filter((effect) => effect.active);
  }

  get temporaryEffects() {
    return this.appliedEffects.filter((effect) => effect.isTemporary);
  }

  get inCombat() {
    return Boolean(game.combat?.getCombatantsByActor(this).length);
  }

  get sheet() {
    if (!this._sheet) Object.defineProperty(this, "_sheet", { value: CONFIG.Actor.createSheet(this) });
    return this._sheet;
  }

  *allApplicableEffects() {
    yield* this.effects;
    for (const item of this.items) yield* item.effects.filter((effect) => effect.transfer);
  }

  prepareEmbeddedDocuments() {
    super.prepareEmbeddedDocuments();
    this.applyActiveEffects("initial");
  }

  applyActiveEffects() {
    this.statuses.clear();
    const changes = [];
    for (const effect of this.appliedEffects) {
      for (const status of effect.statuses) this.statuses.add(status);
      for (const change of changesOf(effect)) changes.push({ ...change, effect });
    }
    const overrides = {};
    for (const change of changes.sort((a, b) => a.priority - b.priority)) {
      if (!change.key) continue;
      const { effect } = change;
      const isCore13 = game.release.generation < 14;
      Object.assign(overrides, isCore13 ? effect.apply(this, change) : effect.constructor.applyChange(this, change));
    }
    this.overrides = expandObject(overrides);
  }

  getRollData() {
    return this.system;
  }

  getDependentTokens({ linked = false } = {}) {
    if (this.isToken) return [this.token];
    const tokens = game.scenes.contents.flatMap((scene) => scene.tokens.contents);
    return tokens.filter((token) => token.actorId === this.id && (token.actorLink || !linked));
  }

  /** There is no canvas, so there are token documents but no placeables. */
  getActiveTokens(linked = false, asDocuments = false) {
    return asDocuments ? this.getDependentTokens({ linked }) : [];
  }

  /** There are no files, so a wildcard matches nothing. */
  async getTokenImages() {
    return this.prototypeToken.randomImg ? [] : [this.prototypeToken.texture.src];
  }

  async getTokenDocument() {
    return new CONFIG.Token.documentClass({ name: this.name, ...this._source.prototypeToken, actorId: this.id });
  }

  _refreshTokenActors() {
    for (const token of this.getDependentTokens()) token._refreshActor();
  }

  async toggleStatusEffect(statusId, { active } = {}) {
    const status = Object.values(CONFIG.statusEffects).find(({ id }) => id === statusId);
    if (!status) throw new Error(`Invalid status ID "${statusId}" provided to Actor#toggleStatusEffect`);
    const isStatus = ({ id, statuses }) => (status._id ? id === status._id : statuses.equals(new Set([statusId])));
    const existing = this.effects.filter(isStatus).map(({ id }) => id);
    if (existing.length) {
      if (!active) await this.deleteEmbeddedDocuments("ActiveEffect", existing);
      return Boolean(active);
    }
    if (active === false) return undefined;
    const Effect = CONFIG.ActiveEffect.documentClass;
    return Effect.create(await Effect.fromStatusEffect(statusId), { parent: this, keepId: true });
  }

  async modifyTokenAttribute(attribute, value, isDelta = false, isBar = true) {
    const current = getProperty(this.system, attribute);
    const wanted = isDelta ? (isBar ? current.value : current) + value : value;
    const updates = isBar
      ? { [`system.${attribute}.value`]: Math.clamp(wanted, 0, current.max) }
      : { [`system.${attribute}`]: wanted };
    const isAllowed = Hooks.call("modifyTokenAttribute", { attribute, value, isDelta, isBar }, updates, this);
    return isAllowed ? this.update(updates) : this;
  }
}

export class Item extends Document {
  static metadata = { name: "Item", collection: "items" };

  static defineFields() {
    return { ...sheetFields(), ...typed("Item"), ownership: ownership() };
  }

  get actor() {
    return this.parent instanceof Actor ? this.parent : null;
  }

  get isOwned() {
    return this.actor !== null;
  }

  getUserLevel(user) {
    return this.parent ? this.parent.getUserLevel(user) : super.getUserLevel(user);
  }

  getRollData() {
    return this.system;
  }
}
