/** The dialog before a cast or action: its options, price and odds. */

/** @import { Button, Form } from "../types/protocol.js" */
/** @import { Values } from "./fields.mjs" */

import { textList } from "./controls.mjs";
import { button, buttonRow, dialogKeys, div, el, fill, problemLine } from "./dom.mjs";
import { Fields } from "./fields.mjs";
import { gravestRisk, renderOdds } from "./odds.mjs";
import { t, unitOf, words } from "./text.mjs";

/**
 * @typedef {object} FormOptions
 * @property {Form} form The first quote.
 * @property {(values: Values) => Promise<Form>} quote
 * @property {(values: Values) => unknown} onSubmit Called once, or again only after it threw or rejected.
 * @property {() => unknown} onCancel
 * @property {(remedy: Button) => unknown} [onRemedy]
 * @property {string} [submitLabel]
 */

/**
 * @param {HTMLElement} container
 * @param {FormOptions} options
 * @returns {HTMLElement}
 */
export function mountForm(container, { form, quote, onSubmit, onCancel, onRemedy, submitLabel = t("Cast") }) {
  let submitted = false;
  const problem = problemLine();
  const fields = new Fields(quoteAgain);
  const heading = el("header", { class: "lw-form-head" });
  const answer = el("div", { class: "lw-answer", "aria-live": "polite" });
  const confirm = button(submitLabel, "submit", submit, { class: "lw-primary" });
  const risk = el("p", { class: "lw-risk" });
  const cancel = () => submitted || onCancel();
  const root = el(
    "div",
    { class: "leywarden lw-form", role: "group", onkeydown: dialogKeys(submit, cancel) },
    heading,
    fields.node,
    answer,
    el("footer", { class: "lw-footer" }, problem.node, risk, button(t("Cancel"), "cancel", cancel), confirm),
  );

  async function submit() {
    if (submitted || !fields.complete) return;
    submitted = true;
    await problem.attempt(async () => {
      try {
        await onSubmit(fields.values);
      } catch (error) {
        submitted = false;
        throw error;
      }
    });
  }

  async function quoteAgain() {
    root.setAttribute("aria-busy", "true");
    root.toggleAttribute("data-unsound", !fields.sound);
    confirm.disabled = !fields.complete;
    try {
      const quoted = await fields.ask(quote);
      if (!quoted) return;
      draw(quoted);
      problem.show();
    } catch (error) {
      // The price on screen was for other options, so it is taken down.
      draw({ title: form.title });
      problem.show(error);
    }
    root.removeAttribute("aria-busy");
  }

  /** @param {Button} remedy */
  function remedyButton(remedy) {
    const use = async () => {
      await onRemedy?.(remedy);
      await quoteAgain();
    };
    return button(words(remedy.label), remedy.action, () => problem.attempt(use), { "data-remedy": true });
  }

  /** @param {Form} quoted */
  function draw({ title, cost, unit, dc, odds, notes = [], refusals = [], remedies = [] }) {
    root.setAttribute("aria-label", words(title));
    fill(
      heading,
      el("h3", { class: "lw-title" }, words(title)),
      cost != null && figure("cost", t("Cost"), cost, unitOf(cost, unit)),
      dc != null && figure("dc", t("DC"), dc),
    );
    fill(
      answer,
      refusals.length > 0 &&
        div(
          "lw-refusals",
          el("strong", null, t("The rules refuse this")),
          textList(refusals),
          el("small", null, t("You can still try: it costs nothing, and the GM can let it through.")),
        ),
      onRemedy && remedies.length > 0 && buttonRow(remedies.map(remedyButton)),
      odds && renderOdds(odds, unit),
      notes.length > 0 && div("lw-notes", textList(notes)),
    );
    risk.textContent = odds ? gravestRisk(odds) : "";
    root.toggleAttribute("data-unsound", !fields.sound);
    confirm.disabled = !fields.complete;
    confirm.textContent = refusals.length ? t("Try anyway") : submitLabel;
    confirm.classList.toggle("lw-primary", !refusals.length);
  }

  fields.update(form.fields ?? []);
  draw(form);
  container.replaceChildren(root);
  (fields.firstControl ?? confirm).focus();
  return root;
}

/**
 * @param {string} key
 * @param {string} label
 * @param {number} value
 * @param {string} [unit]
 */
function figure(key, label, value, unit) {
  const amount = el("span", null, el("b", null, value), unit && ` ${unit}`);
  return el("div", { class: "lw-figure", "data-figure": key }, el("small", null, label), " ", amount);
}
