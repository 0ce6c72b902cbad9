/** The table's history, newest first, a page at a time and live. */

/** @import { Page, Ruling } from "../types/protocol.js" */
/** @import { Table } from "./table.mjs" */

import { button, div, el, fill, problemLine } from "../views/dom.mjs";
import { t } from "../views/text.mjs";
import { emptyState } from "./parts.mjs";
import { RulingList } from "./ruling-list.mjs";

const PAGE = 30;
/** After this many new cards the feed returns to its first page, so a console left open stays light. */
const LIVE_LIMIT = 200;

export class Feed {
  #problem = problemLine();
  #empty = el("div");
  #older = button(t("Show older rulings"), "older", () => this.#load(this.#before), { hidden: true });
  #filter = { search: "", actor: "" };
  #before = 0;
  #turn = 0;
  #arrived = 0;
  #table;
  #advice;

  /**
   * @param {Table} table
   * @param {string} advice Shown while there are no rulings.
   */
  constructor(table, advice) {
    this.#table = table;
    this.#advice = advice;
    this.list = new RulingList(table);
    this.node = div("lw-feed", this.#problem.node, this.list.node, this.#empty, this.#older);
    table.on("ruling", (ruling) => this.#arrive(ruling));
    table.on("reset", () => this.#load(0));
    this.#load(0);
  }

  /** @param {{search?: string, actor?: string}} filter */
  narrow(filter) {
    Object.assign(this.#filter, filter);
    return this.#load(0);
  }

  /** @param {Ruling} ruling */
  #arrive(ruling) {
    if (!ruling.card && !ruling.secret) return;
    if (this.list.has(ruling.root)) return this.list.put(ruling, "prepend");
    const { search, actor } = this.#filter;
    if (ruling.root !== ruling.number || (actor && actor !== ruling.actor)) return;
    // Only the server knows what a search matches.
    if (search) return void (this.list.size <= PAGE && this.#load(0));
    this.list.put(ruling, "prepend");
    fill(this.#empty);
    if (++this.#arrived === LIVE_LIMIT) this.#load(0);
  }

  /** @param {number} before */
  async #load(before) {
    const turn = ++this.#turn;
    this.node.setAttribute("aria-busy", "true");
    /** @type {Page | undefined} */
    const page = await this.#problem.attempt(() =>
      this.#table.request({ type: "history", ...this.#filter, before, limit: PAGE }),
    );
    if (turn !== this.#turn) return;
    this.node.removeAttribute("aria-busy");
    if (!page) return;
    if (before) for (const ruling of page.rulings) this.list.put(ruling, "append");
    else this.list.show(page.rulings);
    this.#arrived = 0;
    this.#before = page.before ?? 0;
    this.#older.hidden = !this.#before;
    const narrowed = this.#filter.search || this.#filter.actor;
    const nothing = narrowed
      ? emptyState(t("No ruling matches"), t("Try a spell's or a caster's name."))
      : emptyState(t("No rulings yet"), this.#advice);
    fill(this.#empty, !this.list.size && nothing);
  }
}
