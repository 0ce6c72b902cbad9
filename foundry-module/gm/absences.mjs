/** Sees to rulings that nobody is left waiting for: the user cancelled, or their tab closed after paying. */

/** @import { Lease } from "./lease.mjs" */
/** @import { GmSession } from "./session.mjs" */
/** @import { PublicRuling } from "../world/cards.mjs" */

import { castingOn } from "../player/castings.mjs";
import { t } from "../views/text.mjs";
import { postedFor, postedOn } from "../world/cards.mjs";
import { actorFor, asUser, owns } from "../world/state.mjs";
import { isCardOf } from "./reports.mjs";
import { sendWhenCurrent } from "./requests.mjs";

const KEPT = 1000;

export class Absences {
  /** By the id of a command whose ruling was not out yet, who cancelled it. @type {Map<string, FoundryUser>} */
  #cancelled = new Map();
  /** By key, who was told to let a paid spell go off and has not yet done so. @type {Map<string, FoundryUser>} */
  #casting = new Map();
  #session;

  /** @param {GmSession} session */
  constructor(session) {
    this.#session = session;
  }

  start() {
    Hooks.on("createChatMessage", (message) => {
      const key = postedOn(message)?.key ?? "";
      const user = this.#cancelled.get(key);
      if (user) this.#session.inBackground((lease) => takeBack(lease, key, user));
      this.#casting.delete(castingOn(message)?.id ?? "");
    });
    Hooks.on("userConnected", (_user, connected) => connected || this.#offerButtons());
    this.#session.on("lease", () => this.#offerButtons());
    // The browser that was asked may have lost the lease, or its server, before it could answer.
    this.#session.on("connection", () =>
      this.#session.connection?.on("ruled", ({ ruling, repeat }) => {
        const user = game.users.get(ruling.by.id);
        if (user && !repeat && !ruling.unsettled && ruling.number === ruling.root) this.expect(user, ruling);
      }),
    );
  }

  /** @type {(user: FoundryUser, id: string) => void} It is too late once the card is out, and the dice can be seen. */
  cancel(user, id) {
    if (!postedFor(id)) remember(this.#cancelled, id, user);
  }

  /** @type {(user: FoundryUser, id: string) => boolean} */
  isCancelled(user, id) {
    return this.#cancelled.get(id) === user;
  }

  /** @type {(user: FoundryUser, ruling: PublicRuling) => void} Call it with each ruling that a user is answered with. */
  expect(user, { key, plan, delivery }) {
    if (!plan || delivery === "ready") return;
    remember(this.#casting, key, user);
    if (!user.active) this.#offerButtons();
  }

  /** @type {(user: FoundryUser, key: string) => void} A spell may go off without a card in the chat. */
  wentOff(user, key) {
    if (this.#casting.get(key) === user) this.#casting.delete(key);
  }

  #offerButtons() {
    for (const [key, user] of this.#casting) {
      if (user.active) continue;
      this.#session.inBackground(async (lease) => {
        if (this.#casting.get(key) !== user || user.active) return;
        await offerAgain(lease, key);
        this.#casting.delete(key);
      });
    }
  }
}

/** @type {(users: Map<string, FoundryUser>, key: string, user: FoundryUser) => void} */
function remember(users, key, user) {
  users.set(key, user);
  if (users.size > KEPT) users.delete(/** @type {string} */ (users.keys().next().value));
}

/** @type {(lease: Lease, key: string, user: FoundryUser) => Promise<void>} */
async function takeBack(lease, key, user) {
  const posted = postedFor(key);
  const outcome = posted?.card?.outcome ?? "";
  if (!posted || posted.kind === "enrol" || !owns(user, actorFor(posted.actor))) return;
  if (["refused", "withdrawn", "undone"].includes(outcome)) return;
  const isPaid = posted.delivery === "live" && outcome !== "asking";
  const action = outcome === "held" ? "withdraw" : isPaid ? "abort" : "undo";
  const amend = { ruling: posted.root, key, revision: posted.number, reason: t("Cancelled while it was waiting") };
  await sendWhenCurrent(lease, null, () => ({ type: "amend", by: asUser(game.user), action, ...amend }));
}

/** @type {(lease: Lease, key: string) => Promise<void>} */
async function offerAgain(lease, key) {
  const posted = postedFor(key);
  const isItsCard = (/** @type {Message} */ message) => isCardOf(message, key);
  if (!posted?.delivery || posted.delivery === "ready" || posted.spent || game.messages.some(isItsCard)) return;
  const action = posted.delivery === "live" ? "missed" : "abort";
  await sendWhenCurrent(lease, null, () => ({
    type: "amend",
    by: asUser(game.user),
    ruling: posted.root,
    key,
    action,
  }));
}
