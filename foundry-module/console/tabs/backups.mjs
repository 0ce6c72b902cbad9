/** The Backups tab: the whole table as a file, and going back to an earlier copy of it. */

/** @import { Tab } from "../tab.mjs" */

import { fetchTable } from "../../client/errands.mjs";
import { button, buttonRow, div, el, problemLine } from "../../views/dom.mjs";
import { t } from "../../views/text.mjs";
import { saveFile } from "../../views/files.mjs";
import { box } from "../parts.mjs";
import { backupsBox } from "../restoring.mjs";

/** @type {Tab} */
export const backupsTab = {
  id: "backups",
  icon: "chest",
  label: () => t("Backups"),
  mount(container, { table }) {
    const problem = problemLine();
    const status = el("p", { class: "lw-hint", role: "status" });
    const save = async () => {
      const file = await fetchTable(table.connection.key);
      saveFile(file.name, file);
      status.textContent = t("Downloaded {name}.", { name: file.name });
    };
    const about = t(
      "One file with every ruling and house rule, secret rolls included. Keep it somewhere else in case this computer is lost, or use it to move to another.",
    );
    const download = button(t("Download this table"), "download", () => problem.attempt(save), { class: "lw-primary" });
    const backups = backupsBox(
      () => table.connection.key,
      () => {},
    );
    const copy = box(t("Your own copy"), el("p", null, about), buttonRow(download), problem.node, status);
    container.append(div("lw-column", copy, backups.node));
    return { onShow: () => void backups.refresh() };
  },
};
