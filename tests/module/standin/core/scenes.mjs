import { DocumentCollection } from "./collection.mjs";
import { hide } from "./data-model.mjs";
import { Document, ownership, text } from "./document.mjs";
import { BooleanField, DocumentIdField, NumberField, ObjectField } from "./fields.mjs";
import { tokenActorSource } from "./sources.mjs";
import { deepClone, getProperty } from "./utils.mjs";

const number = (initial) => new NumberField({ initial });

export class Scenes extends DocumentCollection {
  get active() {
    return this.find((scene) => scene.active);
  }

  /** Everyone looks at the active scene. */
  get viewed() {
    return this.active;
  }
}

export class Scene extends Document {
  static metadata = { name: "Scene", collection: "scenes" };

  static defineFields() {
    const grid = new ObjectField({ initial: { size: 100, distance: 5, units: "ft" } });
    return { name: text(), active: new BooleanField(), ownership: ownership(), grid };
  }
}

export class TokenDocument extends Document {
  static metadata = { name: "Token", collection: "tokens" };

  static defineFields() {
    return {
      name: text(),
      actorId: new DocumentIdField(),
      actorLink: new BooleanField(),
      delta: new ObjectField({ initial: { system: {}, items: [], effects: [] } }),
      x: number(0),
      y: number(0),
      width: number(1),
      height: number(1),
      elevation: number(0),
      disposition: number(-1),
      displayBars: number(0),
      hidden: new BooleanField(),
      texture: new ObjectField(),
      ring: new ObjectField(),
      bar1: new ObjectField({ initial: { attribute: "attributes.hp" } }),
      bar2: new ObjectField({ initial: { attribute: null } }),
    };
  }

  get baseActor() {
    return game.actors.get(this.actorId) ?? null;
  }

  get isLinked() {
    return this.actorLink;
  }

  get object() {
    return null;
  }

  get actor() {
    if (this.actorLink || !this.baseActor) return this.baseActor;
    if (!this._actor) hide(this, "_actor", new CONFIG.Actor.documentClass(this._actorSource(), { parent: this }));
    return this._actor;
  }

  _actorSource() {
    return tokenActorSource(this.baseActor._source, this._source.delta);
  }

  _storeDelta(delta) {
    this._source.delta = delta;
    this.delta = deepClone(delta);
    this.prepareBaseData();
  }

  /** In Foundry the delta is a document of its own. */
  prepareBaseData() {
    hide(this.delta, "toObject", () => deepClone(this._source.delta));
  }

  _refreshActor() {
    if (this._actor && this.baseActor) this._actor._adoptSource(this._actor.constructor.cleanData(this._actorSource()));
  }

  _onUpdate(changed) {
    if (changed.delta) this._refreshActor();
  }

  getUserLevel(user) {
    return this.baseActor?.getUserLevel(user) ?? 0;
  }

  hasStatusEffect(statusId) {
    return this.actor?.statuses.has(statusId) ?? false;
  }

  getBarAttribute(barName, { alternative } = {}) {
    const attribute = alternative || this[barName]?.attribute;
    const data = getProperty(this.actor?.system, attribute);
    if (Number.isNumeric(data)) return { type: "value", attribute, value: Number(data), editable: true };
    if (typeof data !== "object" || !data || !("value" in data && "max" in data)) return null;
    return { type: "bar", attribute, value: Number(data.value ?? 0), max: Number(data.max ?? 0), editable: true };
  }
}
