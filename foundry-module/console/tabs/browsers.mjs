/** The Browsers tab: who is paired with this table, and codes for more. */

/** @import { Browser } from "../../types/protocol.js" */
/** @import { Tab } from "../tab.mjs" */

import { moment } from "../../views/controls.mjs";
import { button, div, el, fill, hint, pill, problemLine } from "../../views/dom.mjs";
import { t } from "../../views/text.mjs";
import { confirmDialog } from "../dialogs.mjs";
import { box, described } from "../parts.mjs";

/** @type {Tab} */
export const browsersTab = {
  id: "browsers",
  icon: "key",
  label: () => t("Browsers"),
  mount(container, { table }) {
    const problem = problemLine();
    const list = el("ul", { class: "lw-lines" });
    const invitation = el("div", { class: "lw-invitation", role: "status" });

    /** @param {string} [revoke] */
    async function load(revoke) {
      fill(list, (await table.request({ type: "browsers", revoke })).browsers.map(line));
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
          onConfirm: () => load(id),
        });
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
        button(t("Revoke"), "revoke", revoke, { "aria-label": title }),
      );
    }

    async function invite() {
      const { code, seconds } = await table.request({ type: "invite" });
      const expiry = [t("Works once, until"), " ", moment(Date.now() + seconds * 1000)];
      fill(invitation, el("code", { class: "lw-code" }, code), el("small", null, expiry));
    }

    const pairing = box(
      t("Pair another browser"),
      el("p", null, t("Type the code into Leywarden's settings in Foundry, or into the server's page.")),
      hint(t("It gives full GM access to this table. Players never need one.")),
      el(
        "div",
        null,
        button(t("New pairing code"), "invite", () => problem.attempt(invite), { class: "lw-primary" }),
      ),
      invitation,
    );
    container.append(div("lw-column", problem.node, list, pairing));
    const onShow = () => void problem.attempt(load);
    table.on("reset", onShow);
    return { onShow };
  },
};
