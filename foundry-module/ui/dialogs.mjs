/** The small windows that a cast may open. */

/** @import { Dialogs } from "../player/player.mjs" */
/** @import { Question } from "../types/protocol.js" */

import { renderCard } from "../views/card.mjs";
import { dialogBody } from "../views/controls.mjs";
import { button, el } from "../views/dom.mjs";
import { Fields } from "../views/fields.mjs";
import { mountForm } from "../views/form.mjs";
import { t } from "../views/text.mjs";
import { postedOn } from "../world/cards.mjs";
import { openWindow } from "./window.mjs";

/** @type {Dialogs["fillForm"]} */
export function fillForm({ title, ...options }) {
  return openWindow({ title, name: "form", wideWidth: 760 }, (container, close) => {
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
export function askToCastAnyway(title, why, offered) {
  return openWindow({ title, name: "away" }, (container, close) => {
    const anyway = button(t("Cast anyway"), "anyway", () => close(fields.values), { class: "lw-primary" });
    const fields = new Fields(() => void (anyway.disabled = !fields.complete));
    fields.update(offered);
    anyway.disabled = !fields.complete;
    container.append(
      dialogBody(
        [
          el("p", { class: "lw-warning" }, why),
          el("p", null, t("You can cast it now. It counts as a success and is paid for when Leywarden is back.")),
          fields.node,
        ],
        [button(t("Cancel"), "cancel", () => close()), button(t("Try again"), "retry", () => close("retry")), anyway],
      ),
    );
    (fields.complete ? anyway : fields.firstControl)?.focus();
  });
}

/** @type {Dialogs["showWaiting"]} It leaves the keyboard where it is, so that a stray key cancels nothing. */
export function showWaiting(title, over, isFree) {
  const ifCancelled = isFree ? t("Cancelling costs nothing.") : t("If you cancel, it may still take effect.");
  return openWindow({ title, name: "waiting" }, (container, close) => {
    over.then(() => close("over"));
    container.append(
      dialogBody(
        [
          el("p", { role: "status" }, t("Waiting for the GM's browser and the Leywarden server.")),
          el("progress", { "aria-label": t("Waiting"), class: "lw-waiting" }),
          el("p", null, t("This goes ahead as soon as they answer."), " ", ifCancelled),
        ],
        [button(t("Cancel"), "cancel", () => close())],
      ),
    );
  });
}
