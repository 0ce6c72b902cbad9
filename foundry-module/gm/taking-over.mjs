/** Takes over the points that a caster had spent in another module, when it first has a pool of ours. */

/** @import { Submit } from "../types/protocol.js" */
/** @import { Lease } from "./lease.mjs" */

import { derivedId } from "../core/ids.mjs";
import { short } from "../dnd5e/fields.mjs";
import { otherPoints } from "../dnd5e/other-points.mjs";
import { t } from "../views/text.mjs";
import { takenOver } from "../world/records.mjs";
import { asUser, casterId } from "../world/state.mjs";

/** @type {(lease: Lease, actor: Actor) => ReturnType<typeof otherPoints>} */
export function pointsToTakeOver({ roster }, actor) {
  const caster = casterId(actor);
  const isDue = roster.casters.get(caster)?.panel?.pool === "points" && !takenOver.value?.casters.includes(caster);
  return isDue ? otherPoints(actor) : undefined;
}

/**
 * It only ever takes points away, so an owner who edits the old count gains none.
 * @param {Lease} lease
 * @param {Actor} actor
 * @param {(order: Pick<Submit, "id" | "by" | "command" | "visibility">) => Promise<unknown>} send
 */
export async function takeOverPoints(lease, actor, send) {
  const [points, caster] = [pointsToTakeOver(lease, actor), casterId(actor)];
  if (!points) return;
  if (points.spent) {
    const reason = short(t("Already spent from {name}", { name: points.name }));
    await send({
      // With this id, a browser that takes over before the note below is stored cannot charge them again.
      id: derivedId("taken-over", caster),
      by: asUser(game.user),
      command: { kind: "adjust", add: { pool: -points.spent }, reason },
      visibility: actor.hasPlayerOwner ? "public" : "private",
    });
  }
  await takenOver.update((old) => ({ casters: [...(old?.casters ?? []), caster] }));
}
