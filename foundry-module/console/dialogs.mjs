/** The console's modal dialogs: any form, a quoted command, and a plain question. */

/** @import { Act, Cast, Form, Submit } from "../types/protocol.js" */
/** @import { Child } from "../views/dom.mjs" */
/** @import { Values } from "../views/fields.mjs" */
/** @import { Table } from "./table.mjs" */

import { newId } from "../client/connection.mjs";
import { dialogBody, formHead } from "../views/controls.mjs";
import { button, el, problemLine } from "../views/dom.mjs";
import { mountForm } from "../views/form.mjs";
import { t, words } from "../views/text.mjs";

/**
 * @param {HTMLElement} near Any node of the console, whose theme the dialog takes.
 * @param {(body: HTMLElement, close: () => void) => void} mount
 * @returns {Promise<void>} Resolves when the dialog has closed.
 */
export function openDialog(near, mount) {
  const dialog = el("dialog", { class: "lw-dialog" });
  const opener = near.ownerDocument.activeElement;
  // If the control that opened the dialog is redrawn meanwhile, the focus goes to its card or tab instead.
  const containers = [opener?.closest("[data-key]"), opener?.closest("[role=tabpanel]")];
  (near.closest(".lw-console") ?? near).append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    const close = () => {
      if (!dialog.isConnected) return resolve();
      dialog.close();
      dialog.remove();
      const target = /** @type {HTMLElement | undefined} */ ([opener, ...containers].find((node) => node?.isConnected));
      if (target && target.tabIndex < 0) target.tabIndex = -1;
      target?.focus({ preventScroll: true });
      resolve();
    };
    dialog.addEventListener("close", close);
    mount(dialog, close);
    dialog.setAttribute("aria-label", dialog.firstElementChild?.getAttribute("aria-label") ?? "");
  });
}

/**
 * Show something and ask for a go-ahead.
 * @param {HTMLElement} near
 * @param {{title: string, body: Child, confirm: string, onConfirm: () => unknown}} options
 */
export function confirmDialog(near, { title, body, confirm, onConfirm }) {
  return void openDialog(near, (dialog, close) => {
    const problem = problemLine();
    const go = () => problem.attempt(async () => (await onConfirm(), close()));
    const yes = button(confirm, "confirm", go, { class: "lw-primary" });
    const no = button(t("Cancel"), "cancel", close);
    dialog.append(dialogBody([formHead(title), body], [problem.node, no, yes], title));
    no.focus();
  });
}

/**
 * Ask for a few values that need no quote.
 * @param {HTMLElement} near
 * @param {Form} form
 * @param {string} submitLabel
 * @param {(values: Values) => unknown} onSubmit
 */
export function askDialog(near, form, submitLabel, onSubmit) {
  return void openDialog(near, (dialog, close) =>
    mountForm(dialog, {
      form,
      submitLabel,
      quote: async (values) => ({
        ...form,
        fields: form.fields?.map((field) => ({ ...field, value: values[field.key] })),
      }),
      onSubmit: async (values) => (await onSubmit(values), close()),
      onCancel: close,
    }),
  );
}

/**
 * Quote a cast or action, show its dialog and submit it. An action with nothing to decide skips the dialog.
 * @param {HTMLElement} near
 * @param {Table} table
 * @param {string} actor
 * @param {Cast | Act} command
 * @param {Submit["visibility"]} [visibility]
 */
export async function commandDialog(near, table, actor, command, visibility = "public") {
  // One id, so that submitting again after a lost answer cannot charge twice.
  const id = newId();
  const chosen = (/** @type {Values} */ values) => ({ ...command, options: { ...command.options, ...values } });
  /** @type {(values: Values) => Promise<Form>} */
  const quote = async (values) =>
    (await table.request({ type: "quote", by: table.player, actor, command: chosen(values) })).form;
  const submit = (/** @type {Values} */ values) =>
    table.submit(actor, chosen(values), { id, visibility, by: table.player });
  const form = await quote({});
  if (form.free) throw new Error(t("{name} costs nothing here, so there is nothing to rule on.", { name: form.title }));
  if (command.kind === "act" && !form.ask && !form.refusals?.length) return void (await submit({}));
  await openDialog(near, (dialog, close) =>
    mountForm(dialog, {
      form,
      quote,
      submitLabel: command.kind === "cast" ? t("Cast") : t("Confirm"),
      onSubmit: async (values) => (await submit(values), close()),
      onCancel: close,
      onRemedy: ({ action, values }) =>
        commandDialog(near, table, actor, { kind: "act", action, options: values }, visibility),
    }),
  );
}

/**
 * Ask which caster acts.
 * @param {HTMLElement} near
 * @param {Table} table
 * @param {Form["title"]} title
 * @param {string} unlikely The actor not to suggest.
 * @param {(actor: string) => unknown} onPick
 */
export function pickCaster(near, table, title, unlikely, onPick) {
  const choices = table.party.map(({ actor, sheet }) => ({ value: actor, label: sheet.name }));
  const value = choices.find((choice) => choice.value !== unlikely)?.value ?? unlikely;
  /** @type {Form} */
  const form = { title: words(title), fields: [{ key: "actor", label: t("Who?"), kind: "choice", value, choices }] };
  askDialog(near, form, t("Continue"), (values) => onPick(String(values.actor)));
}
