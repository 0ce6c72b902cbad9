/** Reports changed sheets, and restores what they have lost. */

/** @import { Imports } from "../offline/imports.mjs" */
/** @import { Lease } from "./lease.mjs" */
/** @import { GmSession } from "./session.mjs" */

import { debounceEach } from "../core/timing.mjs";
import { readSheet } from "../dnd5e/sheet.mjs";
import { tagsOn } from "../world/effect-tags.mjs";
import { actorFor, asUser, casterId } from "../world/state.mjs";
import { followGear } from "./gear.mjs";
import { submit } from "./requests.mjs";
import { effectWithoutShape } from "./shapes.mjs";
import { pointsToTakeOver } from "./taking-over.mjs";

const SYNC_MS = 150;
const IMPORT_MS = 1000;
const MOST_REPAIRS = 5;

/**
 * @param {GmSession} session
 * @param {Imports} imports
 */
export function watchSheets(session, imports) {
  /** By caster, how many reviews in a row had something to restore. @type {Map<string, number>} */
  const restoredInARow = new Map();

  /** @type {(lease: Lease, caster: string) => Promise<void>} Restores what the sheet has lost, and reports the rest. */
  async function review(lease, caster) {
    const actor = actorFor(caster);
    if (!actor || !lease.roster.casters.has(caster)) return;
    await followGear(lease, actor, imports);
    const tries = restoredInARow.get(caster) ?? 0;
    restoredInARow.delete(caster);
    // Another module may undo each repair, as when it switches off a condition that the actor is immune to.
    if (tries < MOST_REPAIRS && (await lease.restore(caster))) restoredInARow.set(caster, tries + 1);
    if (imports.isUnfinished(actor)) reviewAfterImport(caster);
    await reportEndedShape(lease, actor);
    // Its new system may be the first with a pool.
    if (pointsToTakeOver(lease, actor))
      await submit(lease, { by: asUser(game.user), actor, command: { kind: "join" } });
    await sync(lease, caster, imports);
  }

  /** @type {(lease: Lease, casters: string[]) => void} Each takes its own turn, so a cast never waits for the party. */
  const reviewEach = (lease, casters) => {
    const caster = casters.shift();
    if (caster) session.inBackground(() => review(lease, caster).finally(() => reviewEach(lease, casters)), lease);
  };
  const reviewSoon = debounceEach((/** @type {string} */ caster) => {
    const { lease } = session;
    if (!lease) return;
    const concerned = [caster, ...enchantersOf(lease, caster)].filter((each) => lease.roster.casters.has(each));
    reviewEach(lease, [...new Set(concerned)]);
  }, SYNC_MS);

  const reviewAfterImport = debounceEach(
    (/** @type {string} */ caster) => session.inBackground((lease) => review(lease, caster)),
    IMPORT_MS,
  );

  const changed = (/** @type {any} */ document) => {
    let actor = document;
    while (actor && actor.documentName !== "Actor") actor = actor.parent;
    if (!session.lease || !actor) return;
    reviewSoon(casterId(actor));
    // A player cannot delete a shape that has ended, so dnd5e leaves it behind as an actor of its own.
    const former = !actor.isToken && game.actors.get(actor.flags.dnd5e?.originalActor);
    if (former) reviewSoon(casterId(former));
    if (document.documentName === "Item") for (const { caster } of tagsOn(document)) reviewSoon(caster);
  };
  for (const event of ["create", "update", "delete"]) {
    for (const type of ["Actor", "Item", "ActiveEffect"]) Hooks.on(event + type, changed);
  }
  Hooks.on(
    "updateToken",
    (token, changes) => ["name", "delta", "hidden"].some((key) => key in changes) && changed(token.actor),
  );
  Hooks.on("deleteToken", (token) => token.actorLink && changed(token.actor));
  Hooks.on("createToken", (token) => session.lease && changed(token.actor));
  session.on("lease", () => session.inBackground((lease) => reviewEach(lease, [...lease.roster.casters.keys()])));
}

/**
 * @param {Lease} lease
 * @param {string} bearer
 * @returns {string[]} The casters with magic on one of this actor's items.
 */
function enchantersOf(lease, bearer) {
  const updates = [...lease.roster.casters.values()];
  return updates
    .filter(({ effects }) => effects?.some(({ item }) => item?.startsWith(bearer)))
    .map(({ actor }) => actor);
}

/**
 * @param {Lease} lease
 * @param {Actor} actor
 */
async function reportEndedShape(lease, actor) {
  // Halfway through a ruling, a shape that is about to begin looks like one that has ended.
  await lease.caughtUp();
  const effect = effectWithoutShape(actor);
  if (!effect) return;
  const command = /** @type {const} */ ({ kind: "trigger", effect, event: "reverted" });
  await submit(lease, {
    by: asUser(game.user),
    actor,
    command,
    visibility: actor.hasPlayerOwner ? "public" : "private",
  });
}

/**
 * A sheet in the middle of an import is not sent, or the rules would forget the spells and slots that it lacks.
 * @param {Lease} lease
 * @param {string} caster
 * @param {Imports} imports
 * @param {number} [time]
 */
export async function sync(lease, caster, imports, time) {
  const actor = actorFor(caster);
  if (!actor || !lease.roster.casters.get(caster)?.panel || imports.isUnfinished(actor)) return;
  if (JSON.stringify(readSheet(actor)) === lease.lastSent.get(caster)) return;
  await submit(lease, { by: asUser(game.user), actor, command: { kind: "sync" }, time });
}
