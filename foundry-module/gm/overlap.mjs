/** Where a system says that castings of one spell do not stack, switches off all but the strongest. */

/** @import { Lease } from "./lease.mjs" */
/** @import { GmSession } from "./session.mjs" */

import { MODULE } from "../core/ids.mjs";
import { debounceEach } from "../core/timing.mjs";
import { readSpellEffect } from "../dnd5e/effects.mjs";

const DEBOUNCE_MS = 50;

/** @param {GmSession} session */
export function watchOverlaps(session) {
  const review = (/** @type {Actor} */ actor) => session.inBackground((lease) => reviewOverlaps(lease, actor));
  const reviewSoon = debounceEach(review, DEBOUNCE_MS);
  for (const event of ["create", "update", "delete"]) {
    Hooks.on(
      `${event}ActiveEffect`,
      ({ parent }) => session.lease && parent?.documentName === "Actor" && reviewSoon(parent),
    );
  }
  // The stronger one may have ended while no browser had the lease.
  session.on("lease", () =>
    game.actors.filter((/** @type {Actor} */ actor) => actor.effects.some(isSuppressed)).forEach(review),
  );
}

/** @param {ActiveEffect} effect */
function isSuppressed(effect) {
  return Boolean(effect.flags?.[MODULE]?.suppressed);
}

/**
 * @param {Lease} lease
 * @param {Actor} actor
 */
async function reviewOverlaps(lease, actor) {
  const watched = lease.roster.panels.some((panel) => panel.watch?.includes("overlap"));
  /** @type {ActiveEffect[]} */
  const all = actor.effects.contents;
  const running = all.filter(
    (effect) => watched && (!effect.disabled || isSuppressed(effect)) && !effect.duration?.expired,
  );
  const effects = running
    .sort((a, b) => (a._stats?.createdTime ?? 0) - (b._stats?.createdTime ?? 0))
    .flatMap((effect) => readSpellEffect(effect) ?? [])
    .slice(0, 200);
  // Only the server knows when two editions give one spell different names.
  const weaker = new Set(effects.length > 1 ? (await lease.request({ type: "overlap", effects })).effects : []);

  const changes = all
    .filter(
      (effect) => (weaker.has(effect.id) ? !effect.disabled : isSuppressed(effect)) && actor.effects.has(effect.id),
    )
    .map(({ id }) => ({ _id: id, disabled: weaker.has(id), [`flags.${MODULE}.suppressed`]: weaker.has(id) }));
  if (!changes.length) return;
  await lease.guard();
  await actor.updateEmbeddedDocuments("ActiveEffect", changes);
}
