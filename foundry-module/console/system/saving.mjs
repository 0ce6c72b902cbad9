/** Saves or deletes a definition, as a new version of the house rules, after a preview. */

/** @import { RuleBook, RulesPreview } from "../../types/protocol.js" */
/** @import { Child } from "../../views/dom.mjs" */
/** @import { Table } from "../table.mjs" */
/** @import { Definition, SystemDraft } from "./draft.mjs" */

import { tickBox } from "../../views/controls.mjs";
import { div, el, fill, problemLine } from "../../views/dom.mjs";
import { t } from "../../views/text.mjs";
import { confirmDialog } from "../dialogs.mjs";
import { renderPreview } from "../rules/preview.mjs";
import { same } from "../rules/schema.mjs";
import { sendRules } from "../rules/sending.mjs";
import { idOf } from "./draft.mjs";
import { titleOf } from "./start.mjs";

/** @type {(document: RuleBook["document"], system: string) => Definition | undefined} */
export const savedAs = (document, system) =>
  document.definitions?.find((/** @type {Definition} */ each) => idOf(each) === system);

/** @param {Child} text */
const warning = (text) => el("p", { class: "lw-warning" }, text);

/**
 * @param {HTMLElement} near
 * @param {Table} table
 * @param {SystemDraft} draft Checked, and without a mistake.
 * @param {{book: RuleBook, play: boolean, onSaved: (saved: Definition) => void}} options
 */
export async function saveDialog(near, table, draft, { book, play, onSaved }) {
  const { definition, system } = draft;
  const name = titleOf(table, definition);
  const problem = problemLine();
  const shown = div("lw-preview");
  const change = () => ({ definition, version: book.version, system: playing.checked ? system : "" });
  /** @type {RulesPreview} */
  let preview;
  const show = async () => {
    playing.disabled = true;
    try {
      preview = await sendRules(table, { ...change(), preview: true });
      fill(shown, renderPreview(preview));
    } finally {
      playing.disabled = false;
    }
  };
  const onchange = () => problem.attempt(show).then(() => playing.focus());
  const playing = el("input", { type: "checkbox", name: "play", checked: play || !table.system, onchange });
  await show();
  const theirs = savedAs(book.document, system);
  const preset = table.welcome.systems.find(({ id, kind }) => id === system && kind === "preset");
  const isOwn = draft.saved && idOf(draft.saved) === system;
  const replaces = isOwn
    ? t("It was changed since you opened it. Saving replaces those changes.")
    : t("This replaces the table's saved {name}.", { name: theirs ? titleOf(table, theirs) : "" });
  confirmDialog(near, {
    title: t("Save {name}", { name }),
    body: [
      !theirs && preset && warning(t("At this table, it takes the place of the preset {name}.", { name: preset.name })),
      theirs && !same(theirs, draft.saved) && warning(replaces),
      table.system !== system && tickBox(playing, t("Play it at this table from now on")),
      problem.node,
      shown,
    ],
    confirm: t("Save"),
    onConfirm: async () => {
      await sendRules(table, change());
      onSaved(savedAs(preview.document, system) ?? definition);
    },
  });
}

/**
 * Rejects if somebody plays it, and says who.
 * @type {(near: HTMLElement, table: Table, saved: Definition, version: number, onDeleted: () => void) => Promise<void>}
 */
export async function deleteDialog(near, table, saved, version, onDeleted) {
  const change = /** @type {const} */ ({ type: "configure", by: table.by, forget: idOf(saved), version });
  const preview = await table.request({ ...change, preview: true });
  confirmDialog(near, {
    title: t("Delete {name}", { name: titleOf(table, saved) }),
    body: div("lw-preview", renderPreview(preview)),
    confirm: t("Delete"),
    onConfirm: async () => (await table.request(change), onDeleted()),
  });
}
