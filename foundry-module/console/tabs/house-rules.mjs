/** The House rules tab: every setting as a form, previewed on the party before it is saved. */

/** @import { Configure, RulesPreview, Sheet } from "../../types/protocol.js" */
/** @import { Context, Tab } from "../tab.mjs" */
/** @import { Scope } from "../rules/draft.mjs" */

import { renderDifferences } from "../../views/differences.mjs";
import { button, buttonRow, div, el, fill, hint, problemLine } from "../../views/dom.mjs";
import { t } from "../../views/text.mjs";
import { confirmDialog } from "../dialogs.mjs";
import { download } from "../download.mjs";
import { fileButton, searchBox } from "../parts.mjs";
import { Draft, EVERY_SYSTEM } from "../rules/draft.mjs";
import { formulaHelp } from "../rules/formula-help.mjs";
import { changedScopes, scopePicker } from "../rules/scope-picker.mjs";
import { sendRules } from "../rules/sending.mjs";
import { renderSetting } from "../rules/setting.mjs";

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
        page = new RulesPage(new Draft(book, (actor) => mainClass(table.casters.get(actor)?.sheet)), context);
        container.append(page.node);
      });
    container.append(problem.node);
    table.on("reset", load);
    table.on("ruling", ({ kind }) => kind === "configure" && load());
    return { onShow: load };
  },
};

/** The casting class with the most levels. @param {Sheet} [sheet] */
function mainClass(sheet) {
  const casting = (sheet?.classes ?? []).filter(({ progression = "none" }) => progression !== "none");
  return casting.sort((a, b) => b.level - a.level)[0]?.id ?? "";
}

class RulesPage {
  #problem = problemLine();
  #sections = el("nav", { class: "lw-sections", "aria-label": t("Magic system") });
  #scopeControls = div("lw-scope");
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
    this.#scope = [table.system in draft.book.schemas ? table.system : EVERY_SYSTEM];
    const search = searchBox("search", t("Find a setting"), (text) => ((this.#wanted = text), this.#narrow()));
    const importFile = (/** @type {File} */ file) => attempt(async () => this.#propose({ toml: await file.text() }));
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
    this.#draft.book = book;
    this.#draw();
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
    fill(this.#scopeControls, scopePicker(this.#context.table, this.#draft, scope, this.#go));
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
    const sections = [{ id: EVERY_SYSTEM, name: t("Every system") }, ...table.welcome.systems].map(({ id, name }) => {
      const count = this.#draft.changes(id).reduce((sum, change) => sum + change.count, 0);
      const label = [
        el("span", null, name, id === table.system && el("small", null, " ", t("in play"))),
        count > 0 && el("span", { class: "lw-badge", title: t("Changed settings") }, count),
      ];
      return button(label, "section", () => this.#go([id]), {
        "data-value": id,
        "aria-pressed": id === this.#scope[0],
      });
    });
    fill(this.#sections, sections);
    fill(this.#shortcuts, changedScopes(table, this.#draft, this.#scope, this.#go));
    this.#status.textContent = unsaved
      ? t("Unsaved changes: {count}", { count: unsaved })
      : t("Saved, version {version}", { version: book.version });
    this.#discard.disabled = this.#save.disabled = !unsaved;
    this.#problem.show();
  }

  async #attemptSave() {
    await this.#problem.attempt(() => this.#propose({ document: this.#draft.document }));
    // A refusal names its setting as in "system.class.wizard.setting: cause".
    const refusal = this.#problem.node.textContent ?? "";
    const items = /** @type {HTMLElement[]} */ ([...this.#settings.children]);
    const blamed = items.find((item) => refusal.includes(`${[...this.#scope, item.dataset.key].join(".")}:`));
    const input = /** @type {HTMLElement | null} */ (blamed?.querySelector(".lw-setting-control > input"));
    blamed?.scrollIntoView({ block: "nearest" });
    input?.setAttribute("aria-invalid", "true");
    input?.addEventListener("input", () => input.removeAttribute("aria-invalid"), { once: true, capture: true });
    input?.focus();
  }

  /** @param {Pick<Configure, "document" | "toml">} rules */
  async #propose(rules) {
    const { table } = this.#context;
    const change = { ...rules, version: this.#draft.book.version };
    /** @type {RulesPreview} */
    const { differences } = await sendRules(table, { ...change, preview: true });
    confirmDialog(this.node, {
      title: t("What this does to the party"),
      body: [
        rules.toml != null && el("p", { class: "lw-warning" }, t("The file replaces all of this table's house rules.")),
        differences.length ? renderDifferences(differences) : el("p", null, t("Nobody's numbers change right now.")),
        hint(t("It applies from the next ruling. Earlier ones keep their rules.")),
      ],
      confirm: t("Save"),
      onConfirm: async () => {
        await sendRules(table, change);
        this.#draft.discard();
        this.#draft.book = await table.request({ type: "rules" });
        this.#draw();
      },
    });
  }
}
