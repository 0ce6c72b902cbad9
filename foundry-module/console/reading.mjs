/** How magic works here and My casts, as dialogs of the console. */

/** @import { Reading } from "../views/panel.mjs" */
/** @import { Table } from "./table.mjs" */

import { mountGuide } from "../views/guide.mjs";
import { mountOwnCasts } from "../views/own-casts.mjs";
import { openDialog } from "./dialogs.mjs";

/** @type {(near: HTMLElement, table: Table, actor: string, page: Reading) => void} */
export function openReading(near, table, actor, page) {
  const by = table.player;
  openDialog(near, (dialog, onClose) => {
    if (page === "casts")
      return mountOwnCasts(dialog, {
        read: (before) => table.request({ type: "owncasts", by, actor, before }),
        onClose,
      });
    mountGuide(dialog, {
      read: async () => (await table.request({ type: "explain", by, actor })).guide,
      gm: by.gm ? { show: (show) => table.request({ type: "configure", by, show }) } : undefined,
      onClose,
    });
  });
}
