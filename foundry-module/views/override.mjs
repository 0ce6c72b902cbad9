/** A GM's override: preview what it would change, then apply it. */

/** @import { Amend, Later, Previewed, User } from "../types/protocol.js" */

import { codeOf, retryWhileBehind } from "../core/errors.mjs";
import { controlNames, renderCard } from "./card.mjs";
import { formHead, labelled } from "./controls.mjs";
import { renderDifferences } from "./differences.mjs";
import { button, dialogKeys, el, fill, hint, pill, problemLine } from "./dom.mjs";
import { Fields } from "./fields.mjs";
import { t, words } from "./text.mjs";

/**
 * @typedef {object} OverrideOptions
 * @property {(message: Omit<Amend, "id">) => Promise<any>} request Rejects with an error that has a `code`.
 * @property {User} by
 * @property {number} root
 * @property {string} key
 * @property {number} revision
 * @property {string} action
 * @property {() => unknown} onClose
 */

/**
 * @param {HTMLElement} container
 * @param {OverrideOptions} options
 * @returns {HTMLElement}
 */
export function mountOverride(container, { request, by, root, key, revision, action, onClose }) {
  let over = false;
  let applying = false;
  /** The preview on screen, which is the only one that Apply can commit. @type {Previewed | undefined} */
  let shown;
  /** @type {Previewed["faces"]} */
  let faces;
  const problem = problemLine();
  const fields = new Fields(() => void preview());
  const title = controlNames()[action]?.[1] ?? action;
  const answer = el("div", { class: "lw-answer", "aria-live": "polite" }, el("p", null, t("Working it out…")));
  const reason = el("input", { type: "text", name: "reason", maxlength: 256, autocomplete: "off" });
  const reasonField = labelled(t("Reason, shown on the card (optional)"), reason);
  const confirm = button(t("Apply"), "apply", apply, { class: "lw-primary" });
  const cancel = button(t("Cancel"), "cancel", close);
  const node = el(
    "div",
    { class: "leywarden lw-form lw-override", role: "group", "aria-label": title, onkeydown: dialogKeys(apply, close) },
    formHead(title),
    fields.node,
    answer,
    el("footer", { class: "lw-footer" }, reasonField, problem.node, cancel, confirm),
  );
  fields.update([]);
  container.replaceChildren(node);
  reason.focus();
  preview({ first: true });

  function close() {
    over = true;
    onClose();
  }

  /** @param {Partial<Amend>} details */
  function amend(details) {
    return retryWhileBehind(async () => {
      // A retry must not apply an override that the GM has cancelled meanwhile.
      if (over) throw new Error(t("Cancelled."));
      const { values } = fields;
      return request({ type: "amend", by, ruling: root, key, revision, action, values, faces, ...details });
    });
  }

  /** @param {Previewed | undefined} reply */
  function show(reply) {
    shown = reply;
    faces = reply?.faces ?? faces;
    fill(answer, reply && consequences(reply));
    node.removeAttribute("aria-busy");
    showReadiness();
  }

  function showReadiness() {
    node.toggleAttribute("data-unsound", !fields.sound);
    confirm.disabled = node.hasAttribute("aria-busy") || !fields.sound;
  }

  async function preview({ first = false } = {}) {
    node.setAttribute("aria-busy", "true");
    showReadiness();
    try {
      const reply = await fields.ask(() => amend({ preview: true }));
      if (!reply) return;
      show(reply);
      problem.show();
      if (first && node.ownerDocument.activeElement === reason && !reason.value) fields.firstControl?.focus();
    } catch (error) {
      show(undefined);
      fail(error);
    }
  }

  async function apply() {
    if (applying || over || confirm.disabled) return;
    // After a failed preview, Apply only previews again: the GM must see a change before it is made.
    if (!shown) return preview();
    applying = true;
    try {
      const reply = await amend({ reason: reason.value.trim(), seal: shown.seal });
      if (reply.type !== "previewed") return close();
      fields.update(reply.fields);
      show(reply);
      problem.show(t("Something changed since your preview, so nothing was applied. Here is the new one."));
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

/** @param {Previewed} preview */
function consequences({ card, differences = [], later = [], warnings = [] }) {
  return [
    differences.length ? renderDifferences(differences) : hint(t("No resource changes.")),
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
    illegal && pill(t("No longer legal")),
  );
}
