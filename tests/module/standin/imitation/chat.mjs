import { Item } from "../core/actors.mjs";
import { TypeDataModel } from "../core/data-model.mjs";
import { ForeignDocumentField, ObjectField } from "../core/fields.mjs";
import { ArrayField } from "../core/nested-fields.mjs";
import { isSix } from "./config.mjs";
import { factsOf } from "./layout.mjs";
import { fieldsFor } from "./schemas.mjs";

const optional = () => new ObjectField({ nullable: true });
const subject = () => ({ activity: optional(), item: optional(), targets: new ArrayField(new ObjectField()) });

class UsageMessageData extends TypeDataModel {
  static defineSchema() {
    const own = isSix() ? { ...subject(), level: null, drawn: "" } : { spellLevel: null };
    return fieldsFor({ cause: "", concentration: "", deltas: optional(), scaling: 0, ...own });
  }
}

class RollMessageData extends TypeDataModel {
  static defineSchema() {
    return { ...subject(), origin: new ForeignDocumentField({ documentName: "ChatMessage" }) };
  }

  get isHealing() {
    return { damage: false, healing: true }[this.parent.type];
  }
}

const ROLL_TYPES = isSix() ? ["attack", "damage", "healing", "check", "save"] : [];

export const MESSAGE_MODELS = {
  usage: UsageMessageData,
  ...Object.fromEntries(ROLL_TYPES.map((type) => [type, RollMessageData])),
};

export class ChatMessage5e extends ChatMessage {
  /** dnd5e 6 keeps the copy of an item that is gone among those that the use destroyed. */
  static migrateData(source) {
    const copy = isSix() && source.flags?.dnd5e?.item?.data;
    if (copy) {
      const deleted = [...(source.system?.deltas?.deleted ?? []), copy];
      source.system = { ...source.system, deltas: { ...source.system?.deltas, deleted } };
      delete source.flags.dnd5e.item.data;
    }
    return super.migrateData(source);
  }

  getAssociatedActor() {
    return this.speakerActor;
  }

  getAssociatedItem() {
    const { uuid, id, data } = factsOf(this).item ?? {};
    const { deltas } = (isSix() ? this.getOriginatingMessage() : this).system;
    const spent = data ?? deltas?.deleted?.find((deleted) => deleted._id === id);
    return fromUuidSync(uuid) ?? (spent && new Item.implementation(spent, { parent: this.speakerActor }));
  }

  getAssociatedActivity() {
    return this.getAssociatedItem()?.system.activities?.get(factsOf(this).activity?.id);
  }

  getOriginatingMessage() {
    return game.messages.get(factsOf(this).origin) ?? this;
  }

  getAssociatedRolls(type) {
    const isMine = ({ origin, roll }) => origin === this.id && (!type || roll === type);
    return game.messages.filter((message) => isMine(factsOf(message)));
  }

  async renderHTML(options) {
    const html = await super.renderHTML(options);
    if (this.type === "usage") this._drawUsageCard(html);
    Hooks.callAll("dnd5e.renderChatMessage", this, html);
    return html;
  }

  /** dnd5e redraws its card after core's render hook, which wipes out what listeners of that hook added. */
  _drawUsageCard(html) {
    html.querySelector(".message-content").innerHTML = `<div>${this.content || this.system.drawn}</div>`;
    const mayUse = this.isAuthor || game.user.isGM || this.speakerActor?.isOwner;
    const isSpent = Boolean(this.system.deltas);
    const hidden = { consumeResource: isSpent, refundResource: !isSpent, placeTemplate: true };
    for (const button of html.querySelectorAll(".card-buttons button")) {
      const { action } = button.dataset;
      button.hidden = !mayUse || Boolean(hidden[action]);
      button.addEventListener("click", (event) => {
        const scaled = this.getAssociatedItem().clone({ "flags.dnd5e.scaling": this.system.scaling }, { keepId: true });
        return scaled.system.activities.get(factsOf(this).activity.id)._onChatAction(action, event, this);
      });
    }
  }
}
