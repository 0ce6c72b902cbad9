/** The small windows that a cast may open. */

/** @import { Dialogs } from "../player/player.mjs" */
/** @import { Question } from "../types/protocol.js" */
/** @import { Options } from "../views/controls.mjs" */

import { renderCard } from "../views/card.mjs";
import { dialogBody, labelled, select, tickBox } from "../views/controls.mjs";
import { button, el } from "../views/dom.mjs";
import { mountForm } from "../views/form.mjs";
import { t } from "../views/text.mjs";
import { postedOn } from "../world/cards.mjs";
import { openWindow } from "./window.mjs";

/** @type {Dialogs["fillForm"]} */
export function fillForm({ title, ...options }) {
  return openWindow({ title, name: "form" }, (container, close) => {
    mountForm(container, { ...options, onSubmit: close, onCancel: () => close() });
  });
}

/** @type {Dialogs["askQuestion"]} It also closes when the question is answered elsewhere. */
export function askQuestion({ card, root, number, visibility }) {
  return openWindow({ title: card?.caster ?? "", name: "question" }, (container, close) => {
    const question = /** @type {Question} */ (card?.question);
    const shown = { .../** @type {NonNullable<typeof card>} */ (card), buttons: [], question };
    container.append(renderCard(shown, { owner: true, visibility, onAnswer: close }));
    /** @type {HTMLElement | null} */ (container.querySelector(".lw-primary"))?.focus();
    const hook = Hooks.on("updateChatMessage", (message) => {
      const posted = postedOn(message);
      if (posted?.root === root && posted.number > number) close();
    });
    return () => Hooks.off("updateChatMessage", hook);
  });
}

/** @type {Dialogs["askToCastAnyway"]} */
export function askToCastAnyway({ spell, options = {}, running }, why) {
  return openWindow({ title: spell.name, name: "away" }, (container, close) => {
    /** @type {Options} */
    const levels = [..."0123456789"].slice(spell.level).map((each) => [each, each]);
    const value = String(options.level ?? spell.level);
    const level = select("level", levels, value);
    const ritual = el("input", { type: "checkbox", name: "ritual", checked: Boolean(options.ritual) });
    const repeat = el("input", { type: "checkbox", name: "repeat", checked: Boolean(options.repeat) });
    const choices = () => ({
      ...(level.value !== value && { level: Number(level.value) }),
      ...(spell.ritual && { ritual: ritual.checked }),
      ...(running !== "no" && { repeat: repeat.checked }),
    });
    const anyway = button(t("Cast anyway"), "anyway", () => close(choices()), { class: "lw-primary" });
    container.append(
      dialogBody(
        [
          el("p", { class: "lw-warning" }, why),
          el("p", null, t("You can cast it now. It counts as a success and is paid for when Leywarden is back.")),
          spell.level > 0 && labelled(t("Spell level"), level),
          spell.ritual && tickBox(ritual, t("Cast as a ritual")),
          running !== "no" && tickBox(repeat, t("Not a new casting")),
        ],
        [button(t("Cancel"), "cancel", () => close()), button(t("Try again"), "retry", () => close("retry")), anyway],
      ),
    );
    anyway.focus();
  });
}
