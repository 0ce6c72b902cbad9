import { deprecated } from "./deprecations.mjs";
import { Document, text, typed } from "./document.mjs";
import { AnyField, BooleanField, DocumentIdField, ForeignDocumentField, NumberField, ObjectField } from "./fields.mjs";
import { host } from "./host.mjs";
import { ArrayField } from "./nested-fields.mjs";
import { escapeHTML, parseHTML } from "./utils.mjs";

const MESSAGES_SHOWN_AT_LOAD = 100;
const MODE_OF_ROLL_MODE = { publicroll: "public", gmroll: "gm", blindroll: "blind", selfroll: "self" };

class RollField extends AnyField {
  _cast(roll) {
    return typeof roll === "string" ? roll : JSON.stringify(roll);
  }
}

function applyMode(data, given) {
  const current = () => game.settings.get("core", game.release.generation < 14 ? "rollMode" : "messageMode");
  const named = !given || given === "roll" ? current() : given;
  if (given in MODE_OF_ROLL_MODE) deprecated(`the roll mode ${given}`, MODE_OF_ROLL_MODE[given]);
  // Core 13 knows the old names only, and leaves a message with any other name public.
  const mode = MODE_OF_ROLL_MODE[named] ?? (game.release.generation < 14 ? "public" : named);
  if (mode === "self") data.whisper = [game.userId];
  else if (mode !== "gm" && mode !== "blind") data.whisper = [];
  else if (!data.whisper?.length) data.whisper = ChatMessage.getWhisperRecipients("GM").map(({ id }) => id);
  data.blind = mode === "blind";
  return data;
}

export class ChatMessage extends Document {
  static metadata = { name: "ChatMessage", collection: "messages" };

  static defineFields() {
    return {
      ...typed("ChatMessage"),
      author: new ForeignDocumentField({ documentName: "User" }, { initial: () => game.userId }),
      timestamp: new NumberField({ initial: () => Date.now() }),
      style: new NumberField({ initial: 0 }),
      title: text(),
      flavor: text(),
      content: text(),
      sound: text(),
      speaker: new ObjectField(),
      whisper: new ArrayField(new DocumentIdField()),
      blind: new BooleanField(),
      rolls: new ArrayField(new RollField()),
    };
  }

  static async createDocuments(data, options = {}) {
    if (options.rollMode) deprecated("the option rollMode", "messageMode");
    if (options.messageMode in MODE_OF_ROLL_MODE) deprecated(`the roll mode ${options.messageMode}`, "a message mode");
    return super.createDocuments(data, options);
  }

  static applyRollMode(data, mode) {
    return applyMode(data, mode);
  }

  static getWhisperRecipients(name) {
    return game.users.filter((user) => (["GM", "DM"].includes(name.toUpperCase()) ? user.isGM : user.name === name));
  }

  static getSpeaker({ actor, token = actor?.token, alias } = {}) {
    if (!actor && !token) actor = game.user.character;
    return {
      scene: token?.parent.id ?? null,
      token: token?.id ?? null,
      actor: (actor ?? token?.actor)?.id ?? null,
      alias: alias ?? token?.name ?? actor?.name ?? game.user.name,
    };
  }

  static getSpeakerActor({ scene, token, actor } = {}) {
    return game.scenes.get(scene)?.tokens.get(token)?.actor ?? game.actors.get(actor) ?? null;
  }

  prepareDerivedData() {
    this.rolls = this._source.rolls.map((json) => Roll.fromJSON(json));
  }

  get alias() {
    return this.speaker.alias ?? this.author?.name ?? "";
  }

  get speakerActor() {
    return ChatMessage.getSpeakerActor(this.speaker);
  }

  get isAuthor() {
    return this._source.author === game.userId;
  }

  get isRoll() {
    return this.rolls.length > 0;
  }

  /** Everyone sees that a whispered roll was made. */
  get visible() {
    return !this.whisper.length || this.isRoll || this.isAuthor || this.whisper.includes(game.userId);
  }

  get isContentVisible() {
    return !this.whisper.length || this.whisper.includes(game.userId) || (this.isAuthor && !this.blind);
  }

  getUserLevel(user) {
    return user.id === this._source.author ? 3 : 0;
  }

  getRollData() {
    return this.speakerActor?.getRollData() ?? {};
  }

  applyRollMode(mode) {
    this.updateSource(applyMode({ whisper: this.whisper }, mode));
  }

  async _preCreate(data, options, user) {
    if (this.rolls.some((roll) => !roll._evaluated)) throw new Error("Rolls in a ChatMessage must be evaluated");
    const mode = (game.release.generation >= 14 && options.messageMode) || options.rollMode;
    if (mode) this.updateSource(applyMode({ whisper: this.whisper }, mode));
    return super._preCreate(data, options, user);
  }

  _onCreate(...args) {
    super._onCreate(...args);
    ui.chat.updateMessage(this);
  }

  _onUpdate(...args) {
    super._onUpdate(...args);
    ui.chat.updateMessage(this);
  }

  _onDelete(...args) {
    super._onDelete(...args);
    ui.chat.updateMessage(this);
  }

  /** Core draws a message's rolls only when its content has no markup of its own, or must be hidden. */
  async _contentHTML() {
    const isPrivate = !this.isContentVisible;
    if (!this.isRoll || (!isPrivate && /<\w/.test(this.content))) return this.content;
    return (await Promise.all(this.rolls.map((roll) => roll.render({ isPrivate })))).join("");
  }

  async renderHTML() {
    const classes = ["chat-message message flexcol", this.whisper.length && "whisper", this.blind && "blind"];
    const flavor = this.isContentVisible && this.flavor ? `<span class="flavor-text">${this.flavor}</span>` : "";
    const html = parseHTML(`<li class="${classes.filterJoin(" ")}" data-message-id="${this.id}">
      <header class="message-header flexrow"><h4 class="message-sender">${escapeHTML(this.alias)}</h4>
        <span class="message-metadata"><time class="message-timestamp"></time></span>${flavor}</header>
      <div class="message-content">${await this._contentHTML()}</div></li>`);
    Hooks.callAll("renderChatMessageHTML", this, html, { message: this.toObject(), user: game.user });
    return html;
  }
}

export class ChatLog {
  #queue = Promise.resolve();
  element = parseHTML(
    `<section id="chat" class="chat-sidebar"><ol class="chat-log themed theme-light"></ol></section>`,
  );

  async render() {
    document.body.append(this.element);
    for (const message of game.messages.contents.slice(-MESSAGES_SHOWN_AT_LOAD)) this.updateMessage(message);
    await this.#queue;
  }

  /** Bring the log in line with one message, whether it is new, changed or gone. */
  updateMessage(message) {
    if (!host.renderChat) return this.#queue;
    const draw = () => this.#draw(message).catch((error) => Hooks.onError(`rendering ${message.uuid}`, error));
    return (this.#queue = this.#queue.then(draw));
  }

  async #draw(message) {
    const html = game.messages.has(message.id) && message.visible ? await message.renderHTML() : null;
    const shown = this.element.querySelector(`.chat-message[data-message-id="${message.id}"]`);
    if (!html) shown?.remove();
    else if (shown) shown.replaceWith(html);
    else this.element.firstElementChild.append(html);
    if (html && !shown) this.scrollBottom();
  }

  scrollBottom() {
    this.element.scrollTop = this.element.scrollHeight;
  }
}
