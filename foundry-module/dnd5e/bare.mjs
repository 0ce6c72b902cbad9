/** dnd5e only posts the text of a spell that has no usable activity, and fires none of the hooks of a use. */

import { need } from "./fields.mjs";
import { hasMidi, wrapAroundMidi } from "./midi.mjs";

const PLAIN = { _id: "leywardenCasting", type: "utility" };

/**
 * dnd5e's hook for that card also fires for Display in Chat, which is no casting, so `Item#use` is wrapped instead.
 * @param {(item: Item, usage: any) => Activity | null | false} activityFor What to use in place of such a spell.
 *   Null leaves it to dnd5e, and false stops it.
 */
export function listenForBareSpells(activityFor) {
  /** @type {Parameters<typeof wrapAroundMidi>[1]} */
  async function useItem(use, usage = {}, ...rest) {
    const usable = this.system.activities?.some((/** @type {Activity} */ each) => each.canUse);
    const activity = this.type === "spell" && this.actor && !this.pack && !usable ? activityFor(this, usage) : null;
    if (activity === false) return undefined;
    return activity ? activity.use(usage, ...rest) : use(usage, ...rest);
  }

  // midi-qol replaces the method, and never calls what was there before.
  if (hasMidi())
    return void Hooks.once("ready", () => wrapAroundMidi("CONFIG.Item.documentClass.prototype.use", useItem, "MIXED"));
  Hooks.once("setup", () => {
    const { prototype } = CONFIG.Item.documentClass;
    const { use } = prototype;
    prototype.use = function (/** @type {any[]} */ ...args) {
      return useItem.call(this, use.bind(this), ...args);
    };
  });
}

/**
 * @param {Item} spell
 * @returns {Activity} One that only casts it, on a copy that is never stored.
 */
export function plainActivity(spell) {
  const copy = spell.clone({ [`system.activities.${PLAIN._id}`]: { ...PLAIN } }, { keepId: true });
  return need(copy, "system.activities", "object").get(PLAIN._id);
}
