/** My casts: one caster's cards as their player saw them, newest first. */

/** @import { CastList, PastCast } from "../types/protocol.js" */

import { renderCard } from "./card.mjs";
import { formHead, moment } from "./controls.mjs";
import { button, el, hint, problemLine } from "./dom.mjs";
import { t } from "./text.mjs";

/**
 * @param {HTMLElement} container
 * @param {{read: (before: number) => Promise<Pick<CastList, "casts" | "before">>, onClose: () => unknown}} options
 */
export function mountOwnCasts(container, { read, onClose }) {
  let before = 0;
  const problem = problemLine();
  const list = el("ol", { class: "lw-rulings", tabindex: -1 });
  const status = hint(t("Working it out…"));
  const older = button(t("Show older casts"), "older", () => problem.attempt(load), { hidden: true });

  async function load() {
    const page = await read(before).finally(() => (status.hidden = true));
    list.append(...page.casts.map(renderCast));
    before = page.before ?? 0;
    older.hidden = !before;
    Object.assign(status, { textContent: t("No casts yet."), hidden: before || list.children.length });
  }

  const footer = el("footer", { class: "lw-footer" }, problem.node, older, button(t("Close"), "cancel", onClose));
  const attrs = { class: "leywarden lw-form lw-reader", "aria-label": t("My casts") };
  container.replaceChildren(el("div", attrs, formHead(t("My casts")), status, list, footer));
  list.focus({ preventScroll: true });
  problem.attempt(load);
}

/** @param {PastCast} cast */
function renderCast({ at, visibility, card }) {
  const node = renderCard(card, { visibility });
  node.querySelector(".lw-byline")?.append(el("small", { class: "lw-stamp" }, moment(at)));
  return el("li", null, node);
}
