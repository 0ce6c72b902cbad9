/** The House rules tab: every setting as a form, previewed on the party before it is saved. */

/** @import { RulesPreview } from "../../types/protocol.js" */
/** @import { Context, Tab } from "../tab.mjs" */
/** @import { Scope } from "../rules/draft.mjs" */

import { button, buttonRow, div, el, fill, hint, problemLine } from "../../views/dom.mjs";
import { underHeadings } from "../../views/systems.mjs";
import { t } from "../../views/text.mjs";
import { confirmDialog } from "../dialogs.mjs";
import { download } from "../download.mjs";
import { fileButton, searchBox } from "../parts.mjs";
import { Draft, EVERY_SYSTEM } from "../rules/draft.mjs";
import { formulaHelp } from "../rules/formula-help.mjs";
import { renderPreview } from "../rules/preview.mjs";
import { changedScopes, scopePicker, unmatchedName } from "../rules/scope-picker.mjs";
import { sendRules } from "../rules/sending.mjs";
import { renderSetting } from "../rules/setting.mjs";
import { unsavedEdits } from "../rules/unsaved.mjs";

/** @type {Tab} */
export const houseRulesTab = {
  id: "house-rules",
  icon: "book",
  label: () => t("House rules"),
  mount(container, context) {
    const { table } = context;
    const problem = problemLine();
    /** @type {RulesPage | undefined} */
    let page;
    const load = () =>
      problem.attempt(async () => {
        const book = await table.request({ type: "rules" });
        if (page) return page.rebase(book);
        page = new RulesPage(new Draft(book, table, unsavedEdits(table)), context);
        container.append(page.node);
      });
    container.append(problem.node);
    table.on("reset", load);
    table.on("ruling", ({ kind }) => kind === "configure" && load());
    return { onShow: load };
  },
};

class RulesPage {
  #problem = problemLine();
  #sections = el("nav", { class: "lw-sections", "aria-label": t("Magic system") });
  #scopeControls = div("lw-scope");
  #unmatched = div("lw-unmatched");
  #shortcuts = div("lw-buttons lw-shortcuts");
  #settings = el("ul", { class: "lw-settings" });
  #nothing = hint();
  #status = el("span", { role: "status" });
  #discard = button(t("Discard"), "discard", () => (this.#draft.discard(), this.#draw()));
  #save = button(t("Preview and save…"), "preview", () => this.#attemptSave(), { class: "lw-primary" });
  #wanted = "";
  /** @type {Scope} */
  #scope;
  #draft;
  #context;

  /**
   * @param {Draft} draft
   * @param {Context} context
   */
  constructor(draft, context) {
    const { table } = context;
    const { attempt } = this.#problem;
    this.#draft = draft;
    this.#context = context;
    this.#scope = [this.#inPlay];
    const search = searchBox("search", t("Find a setting"), (text) => ((this.#wanted = text), this.#narrow()));
    const importFile = (/** @type {File} */ file) => attempt(() => this.#propose({ file }));
    const files = buttonRow(
      fileButton(t("Import file…"), "import-rules", ".toml", importFile),
      button(t("Export file"), "export-rules", () => attempt(() => download(table, "rules"))),
    );
    const saving = buttonRow(this.#status, this.#discard, this.#save);
    this.node = div(
      "lw-rules",
      div("lw-rules-side", this.#sections, files),
      div(
        "lw-rules-main",
        div("lw-toolbar", this.#scopeControls, search),
        this.#unmatched,
        this.#shortcuts,
        formulaHelp(draft),
        this.#settings,
        this.#nothing,
        div("lw-savebar", this.#problem.node, saving),
      ),
    );
    this.#draw();
  }

  /** @param {Draft["book"]} book */
  rebase(book) {
    if (book.version === this.#draft.book.version) return;
    const before = this.#inPlay;
    this.#draft.book = book;
    if (this.#inPlay !== before || !(this.#scope[0] in book.schemas)) this.#scope = [this.#inPlay];
    this.#draw();
  }

  get #inPlay() {
    const { document, schemas } = this.#draft.book;
    return document.system in schemas ? document.system : EVERY_SYSTEM;
  }

  /** @param {Scope} scope */
  #go = (scope) => {
    this.#scope = scope;
    this.#draw();
    this.node.parentElement?.scrollTo(0, 0);
  };

  #draw() {
    const scope = this.#scope;
    const [section, kind, name] = scope;
    const shared = (/** @type {string} */ key) => Number(key in this.#draft.schema(EVERY_SYSTEM).properties);
    const settings = Object.entries(kind && !name ? {} : this.#draft.schema(section).properties)
      .filter(([, schema]) => (kind !== "spell" && !scope[4]) || schema.per_spell !== false)
      .sort(([a], [b]) => shared(a) - shared(b))
      .map(([key]) => renderSetting(this.#draft, scope, key, this.#context, () => this.#edited()));
    fill(this.#scopeControls, scopePicker(this.#draft, scope, this.#go));
    fill(this.#unmatched, unmatchedName(this.#draft, scope, this.#go));
    fill(this.#settings, settings);
    this.#narrow();
    this.#edited();
  }

  #narrow() {
    const items = /** @type {HTMLElement[]} */ ([...this.#settings.children]);
    for (const item of items) {
      const text = `${item.dataset.key} ${item.firstElementChild?.textContent}`.toLowerCase();
      item.hidden = !this.#wanted.split(" ").every((word) => text.includes(word));
    }
    this.#settings.hidden = items.every((item) => item.hidden);
    this.#nothing.hidden = !this.#settings.hidden;
    this.#nothing.textContent = items.length ? t("No setting matches.") : t("Choose whom the rules are for.");
  }

  #edited() {
    const { table } = this.#context;
    const { unsaved, book } = this.#draft;
    const section = (/** @type {{id: string, name: string}} */ { id, name }) => {
      const count = this.#draft.changes(id).reduce((sum, change) => sum + change.count, 0);
      const label = [
        el("span", null, name, id === book.document.system && el("small", null, " ", t("in play"))),
        count > 0 && el("span", { class: "lw-badge", title: t("Changed settings") }, count),
      ];
      return button(label, "section", () => this.#go([id]), {
        "data-value": id,
        "aria-pressed": id === this.#scope[0],
      });
    };
    const every = section({ id: EVERY_SYSTEM, name: t("Every system") });
    fill(this.#sections, every, underHeadings(table.welcome.systems, section));
    fill(this.#shortcuts, changedScopes(this.#draft, this.#scope, this.#go));
    this.#status.textContent = unsaved ? t("Unsaved changes: {count}", { count: unsaved }) : t("Saved");
    this.#discard.disabled = this.#save.disabled = !unsaved;
    this.#problem.show();
  }

  async #attemptSave() {
    await this.#problem.attempt(() => this.#propose({ document: this.#draft.document }));
    // A refusal names its setting as in "system.class.wizard.setting: cause".
    const refusal = this.#problem.node.textContent ?? "";
    const path = this.#draft.edited.find((each) => refusal.includes(` ${each.join(".")}: `));
    if (!path) return;
    const [scope, key] = [path.slice(0, -1), path[path.length - 1]];
    if (scope.join() !== this.#scope.join()) this.#go(scope);
    const blamed = this.#settings.querySelector(`:scope > [data-key="${key}"]`);
    this.#problem.show(
      refusal.replace(path.join("."), () => blamed?.querySelector("h3")?.firstChild?.textContent ?? key),
    );
    const input = /** @type {HTMLElement | null} */ (blamed?.querySelector(".lw-setting-control > input"));
    blamed?.scrollIntoView({ block: "nearest" });
    input?.setAttribute("aria-invalid", "true");
    input?.addEventListener("input", () => input.removeAttribute("aria-invalid"), { once: true, capture: true });
    input?.focus();
  }

  /** @param {{document?: Record<string, any>, file?: Blob}} rules */
  async #propose(rules) {
    const { table } = this.#context;
    const draft = this.#draft;
    const change = { ...rules, version: draft.book.version };
    /** @type {RulesPreview} */
    const preview = await sendRules(table, { ...change, preview: true });
    const scopes = Object.keys(draft.book.schemas).flatMap((section) => draft.changes(section, preview.document));
    // One spell of one caster has two names that may match nothing.
    const named = scopes.flatMap(({ scope }) => [scope.slice(0, 3), scope]);
    const warnings = new Set([
      rules.file && t("The file replaces all of this table's house rules."),
      rules.file && draft.unsaved > 0 && t("Your {count} unsaved change(s) will be dropped.", { count: draft.unsaved }),
      ...named.map((scope) => draft.names.unmatched(scope)?.warning),
    ]);
    confirmDialog(this.node, {
      title: t("Change the house rules"),
      body: [
        [...warnings].map((warning) => warning && el("p", { class: "lw-warning" }, warning)),
        renderPreview(preview),
      ],
      confirm: t("Save"),
      onConfirm: async () => {
        await sendRules(table, change);
        this.#draft.discard();
        this.rebase(await table.request({ type: "rules" }));
        this.#draw();
      },
    });
  }
}
