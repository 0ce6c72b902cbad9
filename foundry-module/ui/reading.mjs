/** The windows that a caster's panel opens for its player: How magic works here, and My casts. */

/** @import { CastList, Guide } from "../types/protocol.js" */
/** @import { Reading } from "../views/panel.mjs" */
/** @import { App } from "./app.mjs" */

import { withoutEnrichers } from "../gm/chat.mjs";
import { mountGuide } from "../views/guide.mjs";
import { mountOwnCasts } from "../views/own-casts.mjs";
import { t } from "../views/text.mjs";
import { asUser } from "../world/state.mjs";
import { openWindow } from "./window.mjs";

/** @type {(app: App, actor: Actor, page: Reading) => void} */
export function openReading(app, actor, page) {
  const frame = { title: actor.name, name: page, height: Math.min(720, innerHeight - 60) };
  if (page === "casts") {
    const read = async (/** @type {number} */ before) =>
      /** @type {CastList} */ ((await app.player.read(actor, "casts", before)).casts);
    openWindow({ ...frame, width: 420 }, (container, close) => mountOwnCasts(container, { read, onClose: close }));
    return;
  }
  const read = async () => /** @type {Guide} */ ((await app.player.read(actor, "guide")).guide);
  const gm = game.user.isGM ? gmTools(app) : undefined;
  openWindow({ ...frame, width: 640 }, (container, close) => mountGuide(container, { read, gm, onClose: close }));
}

/**
 * @param {App} app
 * @returns {import("../views/guide.mjs").GuideOptions["gm"]}
 */
function gmTools(app) {
  return {
    show: async (show) => app.session.requireConnection().request({ type: "configure", by: asUser(game.user), show }),
    async toJournal(name, html) {
      const page = { name, type: "text", title: { show: false }, text: { content: withoutEnrichers(html) } };
      await foundry.documents.JournalEntry.create({ name, pages: [page] });
      app.notices.info(t("“{name}” is in the Journal. Only GMs see it until you share it.", { name }));
    },
  };
}
