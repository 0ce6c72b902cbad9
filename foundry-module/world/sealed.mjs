/**
 * Foundry sends every chat message and effect to every browser, whispered or not. So one that would give a spell away is
 * stored without its contents, which the GMs' browsers keep and draw in its place.
 */

import { CHANNEL, MODULE, parseFlag } from "../core/ids.mjs";
import { t } from "../views/text.mjs";
import { gmIds } from "./cards.mjs";

/** A card is a few kilobytes, and a browser gives all of Foundry five megabytes. */
const MOST_KEPT = 150;
const WHOLESALE = { recursive: false, diff: false };

const owner = () => `${game.world.id}/${game.user.id}`;
/** @returns {Record<string, {owner: string, data: any}>} By the token in the document's flags, oldest first. */
const stored = () => parseFlag(game.settings.get(MODULE, "sealed")) ?? {};
/** @type {(document: Message | ActiveEffect) => string | undefined} */
const tokenOf = (document) => document.flags?.[MODULE]?.sealed;

export function keepSealedContents() {
  game.settings.register(MODULE, "sealed", { scope: "client", config: false, type: String, default: "" });
  // Documents exist by now, and the chat log has yet to be drawn.
  Hooks.once("setup", () => {
    if (!game.user.isGM) return;
    const kept = stored();
    for (const message of game.messages) open(message, kept);
    game.socket.on(CHANNEL, (/** @type {any} */ { type, token, data } = {}, /** @type {string} */ sender) => {
      if (type !== "sealed" || !game.users.get(sender)?.isGM) return;
      keep(token, data);
      game.messages.filter((/** @type {Message} */ message) => tokenOf(message) === token).forEach(redraw);
    });
    Hooks.on("createChatMessage", (message) => tokenOf(message) && redraw(message));
  });
}

/** @type {(token: string, data: object) => void} */
function keep(token, data) {
  const entries = [...Object.entries(stored()), [token, { owner: owner(), data }]];
  game.settings.set(MODULE, "sealed", JSON.stringify(Object.fromEntries(entries.slice(-MOST_KEPT))));
}

/** @type {(token: string, data: object) => void} */
function share(token, data) {
  keep(token, data);
  game.socket.emit(CHANNEL, { type: "sealed", token, data }, { recipients: gmIds() });
}

/** @type {(document: Message | ActiveEffect, kept?: ReturnType<typeof stored>) => any} Undefined if this browser lacks them. */
function contentsOf(document, kept = stored()) {
  const entry = kept[tokenOf(document) ?? ""];
  return entry?.owner === owner() ? entry.data : undefined;
}

/** @type {(message: Message, kept?: ReturnType<typeof stored>) => boolean} Changes only this browser's copy. */
function open(message, kept) {
  const data = message.author?.isGM && contentsOf(message, kept);
  if (!data) return false;
  const flags = foundry.utils.mergeObject(data.flags, message._source.flags, { inplace: false });
  message.updateSource({ ...data, flags, whisper: message._source.whisper }, { recursive: false });
  return true;
}

/** @param {Message} message */
function redraw(message) {
  if (open(message)) ui.chat?.updateMessage(message);
}

/**
 * @param {Message} message One that a GM is about to create.
 * @param {object} flags Ours, which stay on it.
 */
export function sealMessage(message, flags) {
  const { type, system, title, flavor, content, rolls, whisper, flags: own } = message.toObject();
  const sealed = foundry.utils.randomID();
  const note = document.createElement("p");
  note.textContent = t("This card of a hidden spell is kept only in the browsers of the GMs who saw it cast.");
  const blank = { type: "base", system: {}, title: "", flavor: "", content: note.outerHTML, rolls: [], sound: null };
  message.updateSource({ ...blank, whisper: gmIds(), flags: { [MODULE]: { ...flags, sealed } } }, { recursive: false });
  share(sealed, { type, system, title, flavor, content, rolls, whisper, flags: own });
}

/**
 * @param {ActiveEffect} effect One that a GM is about to create.
 * @param {Record<string, unknown>} blank The fields to hide, with what to store in their place.
 * @param {object} flags Ours, which stay on it.
 */
export function sealEffect(effect, blank, flags) {
  const fields = Object.keys(blank).map((path) => [path, foundry.utils.getProperty(effect._source, path)]);
  const sealed = foundry.utils.randomID();
  effect.updateSource({ ...blank, [`flags.${MODULE}`]: { ...flags, sealed } });
  share(sealed, Object.fromEntries(fields));
}

/** @param {Message | ActiveEffect} document Stores its contents for everyone, if it is sealed and this browser has them. */
export async function unseal(document) {
  const data = tokenOf(document) && contentsOf(document);
  if (!data) return;
  if (document.documentName === "ChatMessage") await document.update(data, WHOLESALE);
  else await document.update({ ...data, [`flags.${MODULE}.sealed`]: "" });
}
