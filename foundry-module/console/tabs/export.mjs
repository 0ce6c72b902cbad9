/** The Export tab: the table's history as files. */

/** @import { Export } from "../../types/protocol.js" */
/** @import { Tab } from "../tab.mjs" */

import { button, div, el, problemLine } from "../../views/dom.mjs";
import { t } from "../../views/text.mjs";
import { pickCaster } from "../dialogs.mjs";
import { download } from "../download.mjs";
import { described } from "../parts.mjs";
import { openReading } from "../reading.mjs";

/** @type {Tab} */
export const exportTab = {
  id: "export",
  icon: "quill",
  label: () => t("Export"),
  mount(container, { table }) {
    const problem = problemLine();
    const status = el("p", { class: "lw-hint", role: "status" });
    /** @type {(format: Export["format"], title: string, about: string) => HTMLElement} */
    const offer = (format, title, about) => {
      const save = async () => (status.textContent = t("Downloaded {name}.", { name: await download(table, format) }));
      return el(
        "li",
        { class: "lw-line" },
        described(title, about),
        button(t("Download"), format, () => problem.attempt(save), { "aria-label": t("Download {title}", { title }) }),
      );
    };
    const pickReader = () => {
      if (!table.casters.size) throw new Error(t("No casters yet"));
      pickCaster(container, table, t("How magic works here"), "", (actor) =>
        openReading(container, table, actor, "guide"),
      );
    };
    const offers = [
      offer("recap", t("Recap"), t("Every ruling as readable text, secret rolls included. For GMs.")),
      offer("player-recap", t("Player-safe recap"), t("The same story without what blind and private casts hide.")),
      offer("csv", t("Spreadsheet (CSV)"), t("One line for each ruling, secret rolls included. For GMs.")),
      el(
        "li",
        { class: "lw-line" },
        described(t("How magic works here"), t("A handout for one caster's player, with their own numbers.")),
        button(t("Open…"), "guide", () => problem.attempt(pickReader)),
      ),
    ];
    container.append(div("lw-column", el("ul", { class: "lw-lines" }, offers), problem.node, status));
  },
};
