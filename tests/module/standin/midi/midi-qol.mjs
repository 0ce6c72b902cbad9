// The entry point of the imitation of midi-qol.
import { useMidiActivities } from "./activities.mjs";
import { applyTokenDamage, drawDamageCards, watchHitPoints } from "./damage.mjs";
import { libWrapper } from "./lib-wrapper.mjs";
import { actAgain, actOverTime } from "./sequels.mjs";
import { settings } from "./settings.mjs";
import { listen } from "./socket.mjs";
import { Workflow } from "./workflow.mjs";

globalThis.libWrapper = libWrapper;
globalThis.MidiQOL = {
  configSettings: settings,
  ...{ Workflow, applyTokenDamage, actAgain, actOverTime },
  /** Stand in for midi-qol's own windows. Each may be async. */
  answers: { confirmTargets: () => true, reaction: () => undefined },
};

/** It never calls dnd5e's method, and shows the text of an item that has nothing to use. */
async function useItem(_wrapped, usage = {}, dialog = {}, message = {}) {
  const usable = this.system.activities?.find((activity) => activity.canUse);
  return usable ? usable.use(usage, dialog, message) : this.displayCard(message);
}

Hooks.once("init", () => {
  game.settings.register("midi-qol", "ConfigSettings", { scope: "world", type: Object, default: {} });
  useMidiActivities();
  drawDamageCards();
  watchHitPoints();
  listen();
});

Hooks.once("setup", () => libWrapper.register("midi-qol", "CONFIG.Item.documentClass.prototype.use", useItem, "MIXED"));
