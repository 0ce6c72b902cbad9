/** Plays the self-check's scenes on a scratch actor, and removes every trace of it. */

/** @import { Connection } from "../client/connection.mjs" */
/** @import { Player } from "../player/player.mjs" */

import { pause } from "../core/timing.mjs";
import { scratchData } from "../dnd5e/scratch.mjs";
import { PLAYED_HOOKS } from "../dnd5e/support.mjs";
import { t } from "../views/text.mjs";
import { Rehearsal, removeScratch } from "./rehearsal.mjs";
import { scenes } from "./scenes.mjs";

/** @typedef {[check: string, label: string, look: () => string | Promise<string>]} Check It throws what is wrong. */

const SCENE_MS = 15_000;

/**
 * @param {Player} player
 * @param {Connection} connection
 * @param {(check: Check) => Promise<boolean>} run Records its finding, and gives whether it passed.
 */
export async function rehearse(player, connection, run) {
  const rehearsal = new Rehearsal(connection);
  const silent = new Set(PLAYED_HOOKS);
  const listeners = PLAYED_HOOKS.map((hook) => ({ hook, id: Hooks.on(hook, () => void silent.delete(hook)) }));
  /** @type {Actor} */
  let actor;

  async function create() {
    await removeScratch();
    actor = await CONFIG.Actor.documentClass.create(scratchData(), { keepId: true });
    if (!actor) throw new Error(t("Foundry or another module refused to create it."));
    return t("Players cannot see it.");
  }

  /** @param {import("./scenes.mjs").Scene[2]} play */
  async function perform(play) {
    const stalled = pause(SCENE_MS).then(() => Promise.reject(new Error(t("It did not finish."))));
    const played = await Promise.race([play({ actor, player, rehearsal }), stalled]).then(
      () => [],
      (error) => [error.message],
    );
    const faults = [...rehearsal.faults.splice(0), ...played];
    if (faults.length) throw new Error(faults.join(" "));
    return t("Works.");
  }

  function allFired() {
    if (silent.size) throw new Error(t("These never fired: {hooks}", { hooks: [...silent].join(", ") }));
    return t("All {count} fired.", { count: PLAYED_HOOKS.length });
  }

  player.relay.rehearsal = rehearsal.answer;
  if (await run(["scratch", t("A scratch actor"), create])) {
    for (const [check, label, play] of scenes()) await run([check, label, () => perform(play)]);
    await run(["played-hooks", t("Hooks in play"), allFired]);
  }
  await run(["clean-up", t("Cleaning up"), () => removeScratch().then(() => t("The scratch actor is gone."))]);
  player.relay.rehearsal = undefined;
  for (const { hook, id } of listeners) Hooks.off(hook, id);
}
