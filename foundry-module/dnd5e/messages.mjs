/** dnd5e's chat messages. 5.3 keeps their facts in flags, and 6 in `system`. */

import { cardOfWorkflow, isWorkflowAttack } from "./midi.mjs";

/**
 * @param {Message} message Or the data for one.
 * @returns {{activity?: {type: string, id?: string}, item?: {type: string, uuid: string}}}
 */
export function subjectOf(message) {
  const { flags, system } = message ?? {};
  return { activity: system?.activity ?? flags?.dnd5e?.activity, item: system?.item ?? flags?.dnd5e?.item };
}

/**
 * Lets a card's buttons find a spell that is not on the sheet. dnd5e 6 files the copy among the items that the use
 * destroyed, so the card must have no Refund button, which would put it on the sheet.
 * @param {any} message The configuration of a card in the making.
 * @param {Item} item
 */
export function keepItemOnCard(message, item) {
  foundry.utils.setProperty(message, "data.flags.dnd5e.item.data", item.toObject());
}

/**
 * Makes a card's buttons use another of its item's activities.
 * @param {any} message The configuration of a card in the making.
 * @param {Activity} activity
 */
export function pointCardAt(message, { type, id, uuid }) {
  const home = message.data?.flags?.dnd5e?.activity ? "flags.dnd5e" : "system";
  foundry.utils.setProperty(message, `data.${home}.activity`, { type, id, uuid });
}

/**
 * The usage card that a roll in the making belongs to.
 * @param {any} config
 * @param {any} message
 * @returns {Message | undefined}
 */
export function cardOfRoll(config, message) {
  const data = foundry.utils.expandObject(message?.data ?? {});
  const clicked = config.event?.target?.closest?.("[data-message-id]")?.dataset.messageId;
  const id = clicked ?? data.flags?.dnd5e?.originatingMessage ?? data.system?.origin;
  return cardOfWorkflow(config) ?? game.messages.get(id);
}

/** @param {Message} card */
export function hasAttackRoll(card) {
  return card.getAssociatedRolls?.("attack").length > 0 || card.rolls.some(isWorkflowAttack);
}

/**
 * @param {string} [mode] A roll mode of either core. The user's own, if left out.
 * @returns {"public" | "private" | "blind"}
 */
export function visibilityOf(mode) {
  mode ??= game.settings.get("core", game.release.generation < 14 ? "rollMode" : "messageMode");
  if (mode?.startsWith("blind")) return "blind";
  return /^(gm|self)/.test(mode ?? "") ? "private" : "public";
}

/** @param {(message: Message, html: HTMLElement) => void} listener Runs after dnd5e has filled in its own cards. */
export function onCardRendered(listener) {
  Hooks.on("dnd5e.renderChatMessage", listener);
}

/** @param {"public" | "private" | "blind"} visibility */
export function rollModeFor(visibility) {
  const mode = { public: "public", private: "gm", blind: "blind" }[visibility];
  return game.release.generation < 14 ? `${mode}roll` : mode;
}
