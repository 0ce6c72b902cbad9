/** The Waiting tab: held casts and open questions, oldest first. */

/** @import { Tab } from "../tab.mjs" */

import { div } from "../../views/dom.mjs";
import { t } from "../../views/text.mjs";
import { emptyState } from "../parts.mjs";
import { RulingList } from "../ruling-list.mjs";

/** @type {Tab} */
export const waitingTab = {
  id: "waiting",
  icon: "hourglass",
  label: () => t("Waiting"),
  badge: (table) => table.waiting.size,
  mount(container, { table }) {
    const list = new RulingList(table);
    const empty = emptyState(
      t("Nothing is waiting"),
      t("Held casts and open questions gather here. Choose which casts to hold under House rules, Every system."),
    );
    const draw = () => {
      list.show([...table.waiting.values()].sort((a, b) => a.root - b.root));
      empty.hidden = list.size > 0;
    };
    table.on("waiting", draw);
    draw();
    container.append(div("lw-column", list.node, empty));
  },
};
