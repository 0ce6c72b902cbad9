import { Item } from "../core/actors.mjs";
import { TypeDataModel } from "../core/data-model.mjs";
import { ObjectField } from "../core/fields.mjs";
import { factsOf } from "./layout.mjs";
import { fieldsFor } from "./schemas.mjs";

export class UsageMessageData extends TypeDataModel {
  static defineSchema() {
    const deltas = new ObjectField({ nullable: true });
    const subject = { activity: new ObjectField(), item: new ObjectField() };
    return fieldsFor({ cause: "", concentration: "", deltas, scaling: 0, spellLevel: null, ...subject });
  }
}

export class ChatMessage5e extends ChatMessage {
  getAssociatedActor() {
    return this.speakerActor;
  }

  getAssociatedItem() {
    const { uuid, id, data } = factsOf(this).item ?? {};
    const spent = data ?? this.system.deltas?.deleted?.find((deleted) => deleted._id === id);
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
    html.querySelector(".message-content").innerHTML = `<div>${this.content}</div>`;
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
