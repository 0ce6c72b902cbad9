/** dnd5e fills a message's targets from what the user has targeted at that moment. A plan can name others. */

/** @import { Plan } from "../types/protocol.js" */

import { find } from "../core/ids.mjs";
import { tokenOf } from "./creatures.mjs";

/**
 * @param {any} message The configuration of a card or a roll's message in the making.
 * @param {Plan["targets"]} targets With none, the user's own stay.
 */
export function aimMessage(message, targets) {
  if (!targets?.length) return;
  // dnd5e 6 keeps them in `system`, and names the token too.
  const inSystem = Array.isArray(message.data?.system?.targets);
  const described = targets.flatMap(({ actor: uuid, name }) => {
    const actor = find(uuid);
    if (!actor) return [];
    const where = inSystem ? { actor: uuid, token: tokenOf(actor, game.scenes.viewed)?.uuid } : { uuid };
    return { name, img: actor.img, ac: actor.system.attributes?.ac?.value ?? null, ...where };
  });
  foundry.utils.setProperty(message, inSystem ? "data.system.targets" : "data.flags.dnd5e.targets", described);
}

/**
 * An area catches others too, so its damage goes to whomever the user has targeted by then.
 * @type {(activity: Activity, message: any, targets: Plan["targets"]) => void}
 */
export function aimDamage(activity, message, targets) {
  if (!(activity?.target?.template?.type && game.user.targets.size)) aimMessage(message, targets);
}

/** @type {(message: Message) => Actor[]} */
export function targetsOf({ system, flags }) {
  const targets = system?.targets ?? flags?.dnd5e?.targets;
  return Array.isArray(targets) ? targets.flatMap((target) => find(target?.actor ?? target?.uuid) ?? []) : [];
}
