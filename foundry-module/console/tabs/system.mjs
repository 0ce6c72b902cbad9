/** The Own system tab, where a GM builds a magic system without code. */

/** @import { RuleBook } from "../../types/protocol.js" */
/** @import { Definition } from "../system/draft.mjs" */
/** @import { Grammar } from "../system/grammar.mjs" */
/** @import { Tab } from "../tab.mjs" */

import { div, fill, problemLine } from "../../views/dom.mjs";
import { t } from "../../views/text.mjs";
import { deskOf, SystemDraft } from "../system/draft.mjs";
import { grammarOf } from "../system/grammar.mjs";
import { startPage } from "../system/start.mjs";
import { Workbench } from "../system/workbench.mjs";

/** @type {Tab} */
export const systemTab = {
  id: "system",
  icon: "wand",
  label: () => t("Own system"),
  mount(container, context) {
    const { table } = context;
    const desk = deskOf(table);
    const problem = problemLine();
    const page = div("lw-system-tab");
    /** @type {RuleBook} */
    let book;
    /** @type {Grammar} */
    let grammar;
    /** @type {Workbench | undefined} */
    let bench;

    /** @param {SystemDraft} [draft] */
    function show(draft) {
      desk.draft?.detach();
      desk.draft = draft;
      bench = draft && new Workbench(draft, { book, grammar, context, close: () => show() });
      const saved = /** @type {Definition[]} */ (book.document.definitions ?? []);
      const open = (/** @type {Definition} */ start) =>
        show(
          new SystemDraft(
            start,
            saved.find((each) => each === start),
          ),
        );
      fill(page, bench?.node ?? startPage(table, saved, open));
    }

    const load = () =>
      problem.attempt(async () => {
        [book, grammar] = await Promise.all([table.request({ type: "rules" }), grammarOf(table)]);
        if (bench) bench.rebase(book);
        else show(desk.draft);
      });
    container.append(problem.node, page);
    table.on("reset", load);
    table.on("ruling", ({ kind }) => kind === "configure" && load());
    table.on("casters", () => bench?.showStatus());
    table.on("close", () => desk.draft?.detach());
    return { onShow: () => void (book ?? load()) };
  },
};
