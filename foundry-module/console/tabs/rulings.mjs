/** The Rulings tab: the whole history, with search. */

/** @import { Tab } from "../tab.mjs" */

import { select, setOptions } from "../../views/controls.mjs";
import { div } from "../../views/dom.mjs";
import { t } from "../../views/text.mjs";
import { Feed } from "../feed.mjs";
import { searchBox } from "../parts.mjs";

const TYPING_PAUSE_MS = 150;

/** @type {Tab} */
export const rulingsTab = {
  id: "rulings",
  icon: "scroll",
  label: () => t("Rulings"),
  mount(container, { table }) {
    const feed = new Feed(table, t("Every cast, rest and change appears here, ready to be overridden."));
    let timer = 0;
    const search = searchBox("search", t("Search rulings"), (search) => {
      clearTimeout(timer);
      timer = setTimeout(() => feed.narrow({ search }), TYPING_PAUSE_MS);
    });
    const caster = select("caster", [], "", (actor) => feed.narrow({ actor }), { "aria-label": t("Caster") });
    const listCasters = () => setOptions(caster, [["", t("All casters")], ...table.partyOptions]);
    table.on("casters", listCasters);
    listCasters();
    container.append(div("lw-column", div("lw-toolbar", search, caster), feed.node));
  },
};
