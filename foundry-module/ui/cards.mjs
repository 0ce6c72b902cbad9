/** Draws rulings into the chat log, for each user as they may see them. */

/** @import { Button, Card, Ruling } from "../types/protocol.js" */
/** @import { Posted } from "../world/cards.mjs" */
/** @import { Settled } from "../gm/settle.mjs" */
/** @import { App } from "./app.mjs" */

import { MODULE, parseFlag } from "../core/ids.mjs";
import { onCardRendered } from "../dnd5e/messages.mjs";
import { lateWarning } from "../gm/settle.mjs";
import { act } from "../player/actions.mjs";
import { claim } from "../player/paid-spells.mjs";
import { controlNames, renderCard, ruleRequest } from "../views/card.mjs";
import { button, buttonRow, div, el, pill, problemLine } from "../views/dom.mjs";
import { t, words } from "../views/text.mjs";
import { postedFor, postedOn } from "../world/cards.mjs";
import { tableId } from "../world/pairing.mjs";
import { actorFor, asUser, owns } from "../world/state.mjs";
import { openOverride } from "./gm-windows.mjs";

const SUMMARY_CONTROLS = ["undo", "redo", "fail", "cost", "allow"];

/** @param {App} app */
export function drawCards(app) {
  Hooks.on("renderChatMessageHTML", (message, html) => {
    const content = html.querySelector(".message-content");
    if (!content || !message.isContentVisible || !message.author?.isGM) return;
    const [posted, summary] = [postedOn(message), parseFlag(message.flags?.[MODULE]?.summary)];
    if (posted?.card) drawRuling(app, content, posted);
    else if (summary && game.user.isGM) content.replaceChildren(renderSummary(app, summary));
  });
  onCardRendered((message, html) => {
    if (!message.flags?.[MODULE]?.unsettled || !message.isContentVisible) return;
    const tag = pill(t("Not paid yet"));
    const when = t("It will be paid for when Leywarden is back.");
    const note = el("p", { class: "leywarden lw-unsettled" }, tag, " ", when);
    html.querySelector(".message-content")?.prepend(note);
  });
}

/**
 * @param {App} app
 * @param {HTMLElement} content
 * @param {Posted} posted
 */
function drawRuling(app, content, posted) {
  /** @type {(card: Card, controls: Ruling["controls"]) => void} */
  const draw = (card, controls) => content.replaceChildren(renderCard(card, { ...viewOf(app, posted), controls }));
  const card = /** @type {Card} */ (posted.card);
  // This card is from another table's ledger, so it gets no buttons, which would send its number.
  if (posted.table !== tableId()) return content.replaceChildren(renderCard(card));
  draw(card, posted.controls);
  if (card.veiled && game.user.isGM)
    app.session.secrets.withWholeRuling(posted, (whole) => draw(whole.secret ?? whole.card ?? card, whole.controls));
}

/**
 * @param {App} app
 * @param {Posted} posted
 * @returns {import("../views/card.mjs").CardOptions}
 */
function viewOf(app, posted) {
  const { visibility, unsettled, spent, delivery } = posted;
  return {
    gm: game.user.isGM,
    owner: owns(game.user, actorFor(posted.actor)),
    wielder: [posted.plan, ...(posted.card?.buttons ?? [])].some((each) => ownsWielder(each?.wielder)),
    visibility,
    unsettled,
    delivery: spent ? null : delivery,
    onButton: (pressed) => press(app, posted, pressed),
    onAnswer: (answer) => app.player.amend(posted, "answer", { values: { answer } }),
    onControl: (action) => openOverride(app, posted, action),
    onClaim: () => claim(app.player, posted),
  };
}

/**
 * @param {App} app
 * @param {Posted} posted
 * @param {Button} pressed
 */
function press(app, posted, pressed) {
  if (pressed.kind === "amend") return app.player.amend(posted, pressed.action, { values: pressed.values });
  if (pressed.kind !== "act")
    return app.session.requireConnection().request(ruleRequest(pressed, posted.actor, asUser(game.user)));
  if (ownsWielder(pressed.wielder) && !owns(game.user, actorFor(posted.actor))) {
    const lent = { about: posted, dialog: false, caster: posted.actor };
    return act(app.player, actorFor(pressed.wielder ?? ""), pressed, lent);
  }
  const controlled = canvas?.tokens?.controlled?.[0]?.actor;
  const actor = pressed.who === "anyone" ? (controlled ?? ownCharacter()) : actorFor(posted.actor);
  if (actor) return act(app.player, actor, pressed, { about: posted });
  throw new Error(pressed.who === "anyone" ? t("Select the token that does this.") : t("That actor no longer exists."));
}

/** @param {string} [wielder] */
function ownsWielder(wielder) {
  return Boolean(wielder && owns(game.user, actorFor(wielder)));
}

function ownCharacter() {
  const owned = game.actors.filter((/** @type {Actor} */ actor) => actor.type === "character" && actor.isOwner);
  return game.user.character ?? (owned.length === 1 && !game.user.isGM ? owned[0] : null);
}

/**
 * @param {App} app
 * @param {Settled[]} settled
 */
function renderSummary(app, settled) {
  const problem = problemLine();
  const line = (/** @type {Settled} */ { caster, title, key = "", problem: why, wouldBe }) => {
    const buttons = buttonRow();
    /** @param {Ruling["controls"]} controls */
    const offer = (controls = []) => {
      // The card may have been overridden since this was drawn.
      const open = (/** @type {string} */ action) =>
        problem.attempt(() => openOverride(app, postedFor(key) ?? posted, action));
      const useful = controls.filter((action) => SUMMARY_CONTROLS.includes(action));
      buttons.replaceChildren(...useful.map((action) => button(controlNames()[action][0], action, () => open(action))));
    };
    const posted = /** @type {Posted} */ (postedFor(key));
    if (posted?.card?.veiled) app.session.secrets.withWholeRuling(posted, (whole) => offer(whole.controls));
    else offer(posted?.controls);
    const failed = why && el("small", null, t("Not settled, so see to it by hand: {why}", { why }));
    const unpaid = !["success", "done", undefined].includes(posted?.card?.outcome);
    const warning = lateWarning(wouldBe) ?? (unpaid && t("It went ahead at the table, but its card says otherwise."));
    const odd = warning && el("small", null, warning);
    return el(
      "li",
      { class: "lw-row", "data-tone": odd || failed ? "bad" : "plain" },
      div("lw-row-text", `${caster}: ${words(title)} `, failed, odd, buttons),
    );
  };
  return el(
    "article",
    { class: "leywarden lw-card lw-summary" },
    el(
      "header",
      { class: "lw-card-head" },
      el("h4", { class: "lw-title" }, t("Settled after the server or the GM was away")),
    ),
    el("ul", { class: "lw-rows" }, settled.map(line)),
    problem.node,
  );
}
