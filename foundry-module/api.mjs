/** What macros and other modules may call, as `game.modules.get("leywarden").api`. See docs/module-api.md. */

/** @import { Act, Adjust } from "./types/protocol.js" */
/** @import { App } from "./ui/app.mjs" */

import { NAME_LENGTH } from "./client/sizes.mjs";
import { selfCheck } from "./check/checks.mjs";
import { find } from "./core/ids.mjs";
import { isCreature } from "./dnd5e/bodies.mjs";
import { act } from "./player/actions.mjs";
import { enrol } from "./player/enrol.mjs";
import { report } from "./player/events.mjs";
import { openConsole } from "./ui/gm-windows.mjs";
import { openSetup } from "./ui/setup.mjs";
import { t, words } from "./views/text.mjs";
import { treatmentOf } from "./world/governed.mjs";
import { panelOf, poolOf } from "./world/state.mjs";

/** @typedef {Actor | Token | string} Who An actor, a token, or the uuid of either. */

/** @param {Who} who */
function actorOf(who) {
  const found = typeof who === "string" ? find(who) : who;
  const actor = found?.documentName === "Actor" ? found : found?.actor;
  if (!isCreature(actor)) throw new Error(t("Select the token that does this."));
  return actor;
}

/** @param {Who} who */
function casterOf(who) {
  const actor = actorOf(who);
  if (!treatmentOf(actor)) throw new Error(t("{name} plays by no magic system.", { name: actor.name }));
  return actor;
}

/** @param {App} app */
export const createApi = (app) =>
  Object.freeze({
    status: () => app.relay.status,
    selfCheck: () => selfCheck(app),
    openSetup: () => openSetup(app),
    openConsole: () => openConsole(app),

    /** @param {Who} who */
    panel: (who) => panelOf(actorOf(who)),

    /** @param {Who} who */
    pool(who) {
      const gauge = poolOf(actorOf(who));
      return gauge ? { ...gauge, label: words(gauge.label) } : null;
    },

    /**
     * @param {Who} who
     * @param {number} points
     * @param {string} [reason]
     */
    async addPoints(who, points, reason = "") {
      if (!Number.isInteger(points)) throw new Error(t("Points must be a whole number."));
      if (typeof reason !== "string" || [...reason].length > NAME_LENGTH)
        throw new Error(t("The reason must be a text of at most {most} characters.", { most: NAME_LENGTH }));
      return report(app.player, casterOf(who), { kind: "adjust", add: { pool: points }, reason });
    },

    /**
     * @param {Who} who
     * @param {Omit<Adjust, "kind">} adjustment
     */
    adjust: async (who, adjustment) => app.player.submit(casterOf(who), { ...adjustment, kind: "adjust" }),

    /**
     * @param {Who} who
     * @param {string} action
     * @param {Act["options"]} [values]
     * @param {{dialog?: boolean}} [options]
     */
    act: async (who, action, values, { dialog = true } = {}) =>
      act(app.player, casterOf(who), { action, values }, { dialog }),

    /**
     * @param {Who} who
     * @param {string} [system]
     */
    enrol: async (who, system) => enrol(app.player, actorOf(who), system),
  });
