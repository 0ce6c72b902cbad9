/** A GM's override: preview what it would change, then apply it. */

/** @import { Amend, Later, Previewed, User } from "../types/protocol.js" */

import { controlNames, renderCard } from "./card.mjs";
import { renderDifferences } from "./differences.mjs";
import { button, dialogKeys, el, fill, problemLine } from "./dom.mjs";
import { Fields } from "./fields.mjs";
import { t, words } from "./text.mjs";

const BEHIND = { tries: 8, pauseMs: 250 };

/**
 * @typedef {object} OverrideOptions
 * @property {(message: Omit<Amend, "id">) => Promise<any>} request Rejects with an error that has a `code`.
 * @property {User} by
 * @property {number} root
 * @property {number} revision
 * @property {string} action
 * @property {() => unknown} onClose
 */

/**
 * @param {HTMLElement} container
 * @param {OverrideOptions} options
 * @returns {HTMLElement}
 */
export function mountOverride(container, { request, by, root, revision, action, onClose }) {
  let latest = 0;
  let over = false;
  let applying = false;
  const problem = problemLine();
  const fields = new Fields(() => void (previewed = preview()));
  const title = controlNames()[action]?.[1] ?? action;
  const answer = el("div", { class: "lw-answer", "aria-live": "polite" }, el("p", null, t("Working it out…")));
  const reason = el("input", { type: "text", name: "reason", maxlength: 256, autocomplete: "off" });
  const reasonField = el("label", { class: "lw-stack" }, t("Reason, shown on the card (optional)"), reason);
  const confirm = button(t("Apply"), "apply", apply, { class: "lw-primary" });
  const cancel = button(t("Cancel"), "cancel", close);
  const node = el(
    "div",
    { class: "leywarden lw-form lw-override", role: "group", "aria-label": title, onkeydown: dialogKeys(apply, close) },
    el("header", { class: "lw-form-head" }, el("h3", { class: "lw-title" }, title)),
    fields.node,
    answer,
    el("footer", { class: "lw-footer" }, reasonField, problem.node, cancel, confirm),
  );
  fields.update([]);
  container.replaceChildren(node);
  reason.focus();
  let previewed = preview();

  function close() {
    over = true;
    onClose();
  }

  /** @param {Partial<Amend>} details */
  async function amend(details) {
    for (let tries = 1; ; tries++) {
      try {
        return await request({ type: "amend", by, ruling: root, revision, action, values: fields.values, ...details });
      } catch (error) {
        if (codeOf(error) !== "behind" || tries === BEHIND.tries) throw error;
        await new Promise((resolve) => setTimeout(resolve, BEHIND.pauseMs));
        if (over) throw error;
      }
    }
  }

  /** @returns {Promise<boolean>} Whether the screen now shows what Apply would do. */
  async function preview(mayRepeat = true) {
    const turn = ++latest;
    const asked = fields.values;
    node.setAttribute("aria-busy", "true");
    try {
      /** @type {Previewed} */
      const reply = await amend({ preview: true });
      if (turn !== latest) return false;
      fields.update(reply.fields);
      if (mayRepeat && fields.differFrom(asked)) return await preview(false);
      fill(answer, consequences(reply));
      problem.show();
      const first = /** @type {HTMLElement | null} */ (fields.node.querySelector("input:not([hidden]), select"));
      if (turn === 1 && node.ownerDocument.activeElement === reason && !reason.value) first?.focus();
      return true;
    } catch (error) {
      if (turn === latest) (fill(answer), fail(error));
      return false;
    } finally {
      if (turn === latest) node.removeAttribute("aria-busy");
    }
  }

  async function apply() {
    if (applying || over) return;
    applying = true;
    try {
      // After a failed preview, Apply only previews again: nothing is committed unseen.
      if (!(await previewed)) return void (over || (previewed = preview()));
      if (over) return;
      await amend({ reason: reason.value.trim() });
      close();
    } catch (error) {
      fail(error);
    } finally {
      applying = false;
    }
  }

  /** @param {unknown} error */
  function fail(error) {
    problem.show(error);
    if (codeOf(error) !== "conflict") return;
    over = true;
    node.dataset.conflict = "";
    fields.node.hidden = reasonField.hidden = confirm.hidden = true;
    fill(answer, el("p", null, t("Nothing was changed. Close this and check the card, which has a newer ruling.")));
    cancel.textContent = t("Close");
    cancel.focus();
  }

  return node;
}

/** @param {unknown} error */
function codeOf(error) {
  return /** @type {{code?: string} | undefined} */ (error)?.code;
}

/** @param {Previewed} preview */
function consequences({ card, differences = [], later = [], warnings = [] }) {
  return [
    differences.length ? renderDifferences(differences) : el("p", { class: "lw-hint" }, t("No resource changes.")),
    warnings.map((warning) => el("p", { class: "lw-warning" }, words(warning))),
    later.length > 0 &&
      el(
        "section",
        null,
        el("h4", { class: "lw-eyebrow" }, t("Later rulings keep their outcomes")),
        el("ul", { class: "lw-entries lw-later" }, later.map(laterRuling)),
      ),
    el("section", null, el("h4", { class: "lw-eyebrow" }, t("The card afterwards")), renderCard(card, { gm: true })),
  ];
}

/** @param {Later} later */
function laterRuling({ title, why, illegal }) {
  return el(
    "li",
    { "data-illegal": illegal },
    el("span", null, words(title), el("small", null, words(why))),
    illegal && el("span", { class: "lw-tag" }, t("No longer legal")),
  );
}
