/** dnd5e's chat messages. 5.3 keeps their facts in flags, and 6 in `system`. */

/**
 * @param {Message} message Or the data for one.
 * @returns {{activity?: {type: string}, item?: {type: string, uuid: string, data?: object}}}
 */
export function subjectOf(message) {
  const { flags, system } = message ?? {};
  return { activity: flags?.dnd5e?.activity ?? system?.activity, item: flags?.dnd5e?.item ?? system?.item };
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
  return game.messages.get(clicked ?? data.flags?.dnd5e?.originatingMessage ?? data.system?.origin);
}

/** @param {Message} card */
export function hasAttackRoll(card) {
  return card.getAssociatedRolls?.("attack").length > 0;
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
