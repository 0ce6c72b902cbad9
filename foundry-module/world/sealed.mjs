/**
 * Foundry sends every chat message and effect to every browser, whispered or not. So one that would give a spell away is
 * stored without its contents, which the GMs' browsers keep and draw in its place.
 */

import { CHANNEL, MODULE, parseFlag } from "../core/ids.mjs";
import { t } from "../views/text.mjs";
import { gmIds } from "./cards.mjs";

/** A browser gives all of Foundry five megabytes. A card is a few kilobytes, or more once another module adds to it. */
const MOST_KEPT = { documents: 150, characters: 1_500_000 };
const UNSEALING = { recursive: false, diff: false, [MODULE]: "unseal" };
const CONTENTS = ["type", "system", "title", "flavor", "content", "rolls", "flags"];
const THIS_TAB = Math.random();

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
    game.socket.on(CHANNEL, (/** @type {any} */ { type, token, data, tab } = {}, /** @type {string} */ sender) => {
      // The sender is one of the recipients, and may have newer contents by the time that its note arrives.
      if (type !== "sealed" || tab === THIS_TAB || !game.users.get(sender)?.isGM) return;
      keep(token, data);
      game.messages.filter((/** @type {Message} */ message) => tokenOf(message) === token).forEach(redraw);
    });
    Hooks.on("createChatMessage", (message) => tokenOf(message) && redraw(message));
    Hooks.on("preUpdateChatMessage", (message, changes, options) => {
      if (tokenOf(message) && options[MODULE] !== UNSEALING[MODULE]) sealChanges(message, changes);
    });
  });
}

/** @type {(token: string, data: object) => void} */
function keep(token, data) {
  const entries = Object.entries({ ...stored(), [token]: { owner: owner(), data } }).slice(-MOST_KEPT.documents);
  let room = MOST_KEPT.characters;
  const lastDropped = entries.findLastIndex((entry) => (room -= JSON.stringify(entry).length) < 0);
  game.settings.set(MODULE, "sealed", JSON.stringify(Object.fromEntries(entries.slice(lastDropped + 1))));
}

/** @type {(token: string, data: object) => void} */
function share(token, data) {
  keep(token, data);
  game.socket.emit(CHANNEL, { type: "sealed", token, data, tab: THIS_TAB }, { recipients: gmIds() });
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
  const flags = { ...data.flags, [MODULE]: { ...data.flags[MODULE], ...message._source.flags[MODULE] } };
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
 * midi-qol writes a use's rolls and text on its card afterwards. Such changes join the kept contents, and are not stored.
 * @param {Message} message
 * @param {any} changes Only what gives nothing away is left in them.
 */
function sealChanges(message, changes) {
  const kept = message.author?.isGM && contentsOf(message);
  if (!kept) return;
  const { [MODULE]: ours, ...theirs } = changes.flags ?? {};
  /** @type {(data: any) => object} */
  const contentsIn = (data) => Object.fromEntries(Object.entries(data).filter(([key]) => CONTENTS.includes(key)));
  message.updateSource({ ...contentsIn(changes), flags: theirs });
  const now = message.toObject();
  share(String(tokenOf(message)), {
    ...kept,
    ...contentsIn(now),
    flags: { ...now.flags, [MODULE]: kept.flags[MODULE] ?? {} },
  });
  ui.chat?.updateMessage(message);
  for (const key of CONTENTS) delete changes[key];
  if (ours) changes.flags = { [MODULE]: ours };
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
  if (document.documentName === "ChatMessage") await document.update(data, { ...UNSEALING });
  else await document.update({ ...data, [`flags.${MODULE}.sealed`]: "" });
}
