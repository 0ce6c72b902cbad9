/** Whether any GM's browser can reach the server, as far as this browser has been told. */

/** @import { Status as LineStatus } from "../client/connection.mjs" */

import { pause } from "../core/timing.mjs";
import { t } from "../views/text.mjs";

/** @typedef {LineStatus | "unpaired" | "copied" | "stale"} Status `copied` and `stale` wait for the GM's answer. */

const SPEAK_UP_MS = 1000;
/** Best first. @type {Status[]} */
const RANKING = ["connected", "connecting", "stale", "copied", "offline", "version", "not-paired", "unpaired"];

export class Presence {
  /** By tab, since one GM may have two open. @type {Map<string, {user: string, status: Status}>} */
  tabs = new Map();

  /** @param {string} user */
  forgetUser(user) {
    for (const [tab, entry] of this.tabs) if (entry.user === user) this.tabs.delete(tab);
  }

  /**
   * Foundry does not tell when one of a GM's two tabs closes. Those still open announce themselves again when one reports trouble.
   * @param {string} user
   * @returns {Promise<void>} Once those that said nothing are forgotten.
   */
  async forgetSilentTabs(user) {
    const doubted = [...this.tabs].filter(([, entry]) => entry.user === user && entry.status === "connected");
    if (doubted.length) await pause(SPEAK_UP_MS);
    for (const [tab, entry] of doubted) if (this.tabs.get(tab) === entry) this.tabs.delete(tab);
  }

  /** @type {(own: Status) => Status | "no-gm"} The best of every GM tab's status, this one's included. */
  best(own) {
    const others = game.users.filter(
      (/** @type {FoundryUser} */ user) => user.isGM && user.active && user !== game.user,
    );
    const statuses = [...this.tabs.values()]
      .filter(({ user }) => game.users.get(user)?.active)
      .map(({ status }) => status);
    if (game.user.isGM) statuses.push(own);
    else if (!others.length) return "no-gm";
    // A GM who has not spoken yet may still answer.
    const heard = new Set([...this.tabs.values()].map(({ user }) => user));
    if (others.some((/** @type {FoundryUser} */ user) => !heard.has(user.id))) statuses.push("connecting");
    return RANKING.find((status) => statuses.includes(status)) ?? "connecting";
  }
}

/** @param {Status | "no-gm"} status */
export function explain(status) {
  return {
    connected: t("Connected to the Leywarden server."),
    connecting: t("The GM's browser has not reached the Leywarden server yet."),
    offline: t("The Leywarden server cannot be reached."),
    "no-gm": t("No GM is connected, and Leywarden works through a GM's browser."),
    unpaired: t("The GM's browser is not paired with a Leywarden server."),
    "not-paired": t("The GM's browser is not paired any more and needs a new pairing code."),
    version: t("The Leywarden module and server are different versions, and the GM has to update one."),
    stale: t("This world and the server's ledger disagree, and the GM has to decide what to do."),
    copied: t("This world is a copy of a paired one, and the GM has to decide what to do."),
  }[status];
}
