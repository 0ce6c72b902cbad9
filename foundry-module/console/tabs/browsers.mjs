/** The Browsers tab: who is paired with this table, and codes for more. */

/** @import { Browser, BrowserList, Browsers, OpenCode } from "../../types/protocol.js" */
/** @import { Tab } from "../tab.mjs" */

import { moment } from "../../views/controls.mjs";
import { button, buttonRow, div, el, fill, hint, pill, problemLine } from "../../views/dom.mjs";
import { t } from "../../views/text.mjs";
import { askDialog, confirmDialog } from "../dialogs.mjs";
import { box, described, shownCode } from "../parts.mjs";

/** @type {Tab} */
export const browsersTab = {
  id: "browsers",
  icon: "key",
  label: () => t("Browsers"),
  mount(container, { table }) {
    const problem = problemLine();
    const list = el("ul", { class: "lw-lines lw-browsers" });
    const codeList = el("ul", { class: "lw-lines lw-open-codes" });
    /** The server keeps no code, so only those made here can be shown. By id. @type {Map<string, string>} */
    const made = new Map();

    /** @param {Omit<Browsers, "id" | "type">} [change] */
    async function load(change) {
      /** @type {BrowserList} */
      const { browsers, codes } = await table.request({ type: "browsers", ...change });
      fill(list, browsers.map(line));
      fill(codeList, codes.toReversed().map(codeLine));
    }

    /** @param {Browser} browser */
    function line({ id, label, origin, paired_at, online, own }) {
      const warning = own
        ? t("This is the browser that you are using. You will be signed out, and need a new code to return.")
        : t("It is signed out at once, and needs a new code to return.");
      const title = t("Revoke {label}", { label });
      const revoke = () =>
        confirmDialog(container, {
          title,
          body: el("p", null, warning),
          confirm: t("Revoke"),
          onConfirm: () => load({ revoke: id }),
        });
      const renaming = t("Rename {label}", { label });
      const rename = () =>
        askDialog(
          container,
          { title: renaming, fields: [{ key: "label", label: t("Name"), kind: "text", value: label }] },
          t("Rename"),
          (values) => load({ rename: id, label: String(values.label ?? "") }),
        );
      return el(
        "li",
        { class: "lw-line", "data-key": id, "data-own": own },
        described(
          [label, " ", own && pill(t("This browser"))],
          [origin && `${origin} · `, t("Paired"), " ", moment(paired_at)],
        ),
        el(
          "span",
          { class: "lw-status", "data-status": online ? "connected" : "away" },
          online ? t("Online") : t("Away"),
        ),
        button(t("Rename"), "rename", rename, { "aria-label": renaming }),
        button(t("Revoke"), "revoke", revoke, { "aria-label": title }),
      );
    }

    /** @param {OpenCode} open */
    function codeLine({ id, made_by, expires }) {
      const code = made.get(id);
      const title = made_by ? t("A code from {made_by}", { made_by }) : t("A code from the server's computer");
      return el(
        "li",
        { class: "lw-line", "data-key": id },
        code
          ? div("lw-invitation", shownCode({ code, seconds: (expires - Date.now()) / 1000 }))
          : described(title, [t("Works once, until"), " ", moment(expires)]),
        button(t("Cancel code"), "cancel-code", () => problem.attempt(() => load({ cancel: id }))),
      );
    }

    async function invite() {
      const { code, open_code } = await table.request({ type: "invite" });
      made.set(open_code, code);
      await load();
    }

    const pairing = box(
      t("Pair another browser"),
      el("p", null, t("Type the code into Leywarden's settings in Foundry, or into the server's page.")),
      hint(t("It gives full GM access to this table. Players never need one.")),
      buttonRow(button(t("New pairing code"), "invite", () => problem.attempt(invite), { class: "lw-primary" })),
      el("div", { role: "status" }, codeList),
    );
    container.append(div("lw-column", problem.node, list, pairing));
    const onShow = () => void problem.attempt(load);
    table.on("reset", onShow);
    return { onShow };
  },
};
