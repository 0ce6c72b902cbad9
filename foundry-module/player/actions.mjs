/** A system's own actions, and the form that comes before an action or a cast. */

/** @import { Act, Button, Cast, Form } from "../types/protocol.js" */
/** @import { Player } from "./player.mjs" */

import { newId } from "../client/connection.mjs";
import { userTargets } from "../dnd5e/creatures.mjs";
import { visibilityOf } from "../dnd5e/messages.mjs";
import { t } from "../views/text.mjs";
import { sendAndFollow } from "./paid-spells.mjs";

/**
 * Shows the form if it holds a choice, a risk or a way out of a refusal.
 * @template {Cast | Act} Command
 * @param {Player} player
 * @param {Actor} actor
 * @param {Command} command
 * @param {Form} form Its first quote.
 * @returns {Promise<Command | undefined>} Undefined if the user thought better of it.
 */
export async function withChoices(player, actor, command, form) {
  if (!form.ask) return command;
  /** @type {(values: Command["options"]) => Command} */
  const chosen = (values) => ({
    ...command,
    // A level from the form is the user's own, and no longer just that of a pact slot.
    ...(command.kind === "cast" && values?.level !== undefined && { pact_slot: false }),
    options: { ...command.options, ...values },
  });
  const values = await player.dialogs.fillForm({
    form,
    title: actor.name,
    submitLabel: command.kind === "cast" && (!command.exchange || command.exchange.casts) ? t("Cast") : t("Go ahead"),
    // The form shows that it is waiting for a price.
    quote: (values) => player.quote(actor, chosen(values), { quietly: true }),
    // Its button in the form is consent enough, and a second form would hide the first.
    onRemedy: (remedy) => act(player, actor, remedy, { dialog: false }),
  });
  return values && chosen(values);
}

/**
 * @param {Player} player
 * @param {Actor} actor
 * @param {Pick<Button, "action" | "values">} button
 * @param {{about?: {root: number, key: string}, dialog?: boolean, caster?: string}} [options] `about` is the ruling whose card held the
 *   button, and `caster` is whose card that is, if the actor only wields their item.
 */
export async function act(player, actor, { action, values = {} }, { about, dialog = true, caster } = {}) {
  const card = about && { about: about.root, about_key: about.key };
  /** @type {Act} */
  const proposed = { kind: "act", action, options: values, ...card, targets: userTargets() };
  const command = dialog ? await withChoices(player, actor, proposed, await player.quote(actor, proposed)) : proposed;
  if (!command) return undefined;
  const id = newId();
  return sendAndFollow(player, actor, id, () =>
    player.submit(actor, command, { id, visibility: visibilityOf(), caster }),
  );
}
