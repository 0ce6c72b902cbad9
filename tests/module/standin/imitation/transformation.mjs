// Transformation, as far as the Polymorph preset needs it. There is no canvas, so linked tokens stay as they are.
const { deepClone, mergeObject } = foundry.utils;
const idsOf = (entries) => entries.map(({ _id }) => _id);

export class TransformationSetting {
  constructor({ keep = [], other = [], tempFormula = "" } = {}) {
    Object.assign(this, { keep: [...keep], other: [...other], tempFormula });
  }
}

function shapeData(actor, creature, { keep, other, tempFormula }) {
  const [own, { name, system, items }] = [actor.toObject(), creature.toObject()];
  const keepsHp = keep.includes("hp");
  if (keepsHp) system.attributes.hp = { ...own.system.attributes.hp, max: actor.system.attributes.hp.max };
  if (tempFormula) system.attributes.hp.temp = creature.system.attributes.hp.max;
  system.attributes.exhaustion = own.system.attributes.exhaustion;
  const { originalActor = actor.id, previousActorIds = [] } = own.flags.dnd5e ?? {};
  const dnd5e = { isPolymorphed: true, originalActor, previousActorIds: [...previousActorIds, actor.id] };
  return {
    ...{ type: own.type, name: `${own.name} (${name})`, ownership: own.ownership, effects: own.effects },
    system: { ...system, spells: own.system.spells },
    items: [...items, ...own.items.filter(({ type }) => keepsHp && type === "class")],
    flags: mergeObject(own.flags, { dnd5e: { ...dnd5e, transformOptions: { keep, other } } }),
  };
}

export const Transforms = (Base) =>
  class extends Base {
    async transformInto(creature, settings) {
      const data = shapeData(this, creature, settings);
      if (!this.isToken) {
        await this.constructor.create({ ...data, prototypeToken: { ...creature.prototypeToken, actorLink: true } });
        return;
      }
      const { token } = this;
      const dnd5e = { previousActorData: token.delta.toObject(), previousTokenData: { name: token.name } };
      await token.update({ name: `${token.name} (${creature.name})`, flags: { dnd5e } });
      const lost = idsOf(this._source.items).filter((id) => !idsOf(data.items).includes(id));
      await this.deleteEmbeddedDocuments("Item", lost);
      await this.update(data);
    }

    async revertOriginalForm() {
      Hooks.callAll("dnd5e.revertOriginalForm", this, {});
      const { originalActor, transformOptions } = this.flags.dnd5e;
      const kept = transformOptions.keep?.includes("hp") && {
        "system.attributes.hp.value": this.system.attributes.hp.value,
      };
      if (this.isToken) {
        const { flags, ...old } = this.token.toObject();
        const { previousActorData, previousTokenData } = flags.dnd5e;
        const delta = mergeObject(deepClone(previousActorData), kept || {});
        const data = { ...old, ...previousTokenData, delta, flags: { ...flags, dnd5e: {} } };
        const [token] = await this.token.parent.createEmbeddedDocuments("Token", [data]);
        await this.token.delete();
        return token;
      }
      const original = game.actors.get(originalActor);
      await (game.user.isGM ? this.delete() : this.unsetFlag("dnd5e", "isPolymorphed"));
      if (kept) await original.update(kept, { dnd5e: { concentrationCheck: false } });
      return original;
    }
  };
