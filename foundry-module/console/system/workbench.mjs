/** One draft on the page: its outline, the test cast beside it, and the bar that saves it. */

/** @import { RuleBook } from "../../types/protocol.js" */
/** @import { Context } from "../tab.mjs" */
/** @import { SystemDraft } from "./draft.mjs" */
/** @import { Grammar } from "./grammar.mjs" */

import { button, buttonRow, div, el, fill, problemLine } from "../../views/dom.mjs";
import { t, words } from "../../views/text.mjs";
import { confirmDialog } from "../dialogs.mjs";
import { download } from "../download.mjs";
import { same } from "../rules/schema.mjs";
import { idOf } from "./draft.mjs";
import { isUnfinished, markFault, revealFault } from "./faults.mjs";
import { refreshNames } from "./keys.mjs";
import { Outline } from "./outline.mjs";
import { deleteDialog, savedAs, saveDialog } from "./saving.mjs";
import { titleOf } from "./start.mjs";
import { TestCast } from "./test-cast.mjs";

export class Workbench {
  #problem = problemLine();
  #title = el("h2", { class: "lw-title" });
  #status = el("span", { role: "status" });
  #find = button(t("Show me"), "show-mistake", () => this.#reveal());
  #undo = button(t("Undo"), "undo-edit", () => (this.#draft.undo(), this.#outline.draw()));
  #play = button(t("Play it here…"), "play-system", () => this.#save(true));
  #saving = button(t("Preview and save…"), "preview", () => this.#save(false), { class: "lw-primary" });
  #delete = button(t("Delete…"), "delete-system", () => this.#problem.attempt(() => this.#forget()));
  #draft;
  #book;
  #context;
  #outline;
  #test;
  #close;

  /**
   * @param {SystemDraft} draft
   * @param {{book: RuleBook, grammar: Grammar, context: Context, close: () => void}} surroundings
   */
  constructor(draft, { book, grammar, context, close }) {
    const { table } = context;
    this.#draft = draft;
    this.#book = book;
    this.#context = context;
    this.#close = close;
    const isHouseRuled = (/** @type {string} */ name) => Object.hasOwn(this.#book.document[draft.system] ?? {}, name);
    this.#outline = new Outline(draft, grammar, context, isHouseRuled);
    this.#test = new TestCast(table);
    const toLab = () => this.#ifSound(() => context.show("lab", { system: draft.system, name: this.#name }));
    const toFile = () => this.#problem.attempt(async () => (await draft.check(), download(table, "draft")));
    const tools = buttonRow(
      button(t("Try it in the lab"), "to-lab", toLab),
      button(t("Download"), "download-system", toFile),
      this.#delete,
    );
    const back = button(t("‹ Systems"), "close-system", () => this.#leave(), { class: "lw-quiet" });
    const saving = buttonRow(this.#status, this.#find, this.#undo, this.#play, this.#saving);
    const page = div("lw-system-page", el("header", null, back, this.#title, tools), this.#outline.node);
    this.node = div(
      "lw-system",
      div("lw-system-main", page, div("lw-savebar", this.#problem.node, saving)),
      this.#test.node,
    );
    // The rows of a table are drawn as it is opened, and the mistake may be in one.
    this.#outline.node.addEventListener("toggle", () => setTimeout(() => this.#mark()), true);
    this.#outline.node.addEventListener("click", () => setTimeout(() => this.#mark()), true);
    draft.on("edit", () => (this.#problem.show(), this.#outline.summarise(), this.showStatus()));
    draft.on("checked", () => this.#checked());
    draft.attach(table);
    this.showStatus();
  }

  get #name() {
    return titleOf(this.#context.table, this.#draft.definition);
  }

  /** The house rules have changed, or the connection is new. @param {RuleBook} book */
  rebase(book) {
    const draft = this.#draft;
    const saved = draft.saved && savedAs(book.document, idOf(draft.saved));
    this.#book = book;
    if (!saved && draft.saved) Object.assign(draft, { saved, start: {} });
    else if (saved && !draft.isEdited && !same(saved, draft.saved)) (draft.adopt(saved), this.#outline.draw());
    draft.attach(this.#context.table);
  }

  showStatus() {
    const { fault, saved, isEdited, isChecked, canUndo, system } = this.#draft;
    const isPlayed = system === this.#context.table.system;
    const isSaved = Boolean(saved) && !isEdited;
    const standing = isPlayed ? t("Saved, and in play") : t("Saved");
    const waiting = saved ? t("Unsaved changes") : t("Not saved yet");
    if (!fault) fill(this.#status, isSaved ? standing : waiting);
    else if (isUnfinished(this.#outline.node)) fill(this.#status, t("A box is still empty"));
    else fill(this.#status, t("Mistake: {cause}", { cause: words(fault.path.length ? fault.cause : fault.message) }));
    this.#status.title = words(fault?.message);
    this.#status.toggleAttribute("data-fault", Boolean(fault));
    this.#title.textContent = this.#name;
    this.#find.hidden = !fault?.path.length;
    this.#undo.disabled = !canUndo;
    this.#play.hidden = !isSaved || isPlayed;
    this.#saving.disabled = isSaved;
    this.#delete.hidden = !saved;
    this.node.toggleAttribute("data-checking", !isChecked);
    this.#test.listCasters();
  }

  #checked() {
    const { fault, trouble, isChecked } = this.#draft;
    if (trouble || isChecked) this.#problem.show(trouble);
    if (!isChecked) return;
    refreshNames(this.#outline.node);
    this.#mark();
    this.#test.follow(!fault);
    this.showStatus();
  }

  #mark() {
    if (this.#draft.isChecked) markFault(this.#outline.node, this.#draft.fault);
  }

  #reveal() {
    if (this.#draft.fault) revealFault(this.#outline.node, this.#draft.fault);
  }

  /** @param {() => unknown} work */
  async #ifSound(work) {
    await this.#draft.check();
    if (this.#draft.fault) this.#reveal();
    else if (this.#draft.isChecked) await this.#problem.attempt(work);
  }

  /** @param {boolean} play */
  #save(play) {
    const draft = this.#draft;
    const onSaved = (/** @type {Record<string, any>} */ saved) => (draft.adopt(saved), this.#outline.draw());
    return this.#ifSound(() => saveDialog(this.node, this.#context.table, draft, { book: this.#book, play, onSaved }));
  }

  #forget() {
    return deleteDialog(this.node, this.#context.table, this.#draft.saved ?? {}, this.#book.version, this.#close);
  }

  #leave() {
    if (!this.#draft.isEdited) return this.#close();
    confirmDialog(this.node, {
      title: t("Leave without saving?"),
      body: el("p", null, t("Your changes to {name} will be lost.", { name: this.#name })),
      confirm: t("Discard"),
      onConfirm: this.#close,
    });
  }
}
