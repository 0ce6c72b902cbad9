/**
 * Keeps the roster to the actors that are in play. Any creature joins with its first command, so only the party and
 * the casters on the table are brought in ahead of that, and a large world costs nothing.
 */

/** @import { Lease } from "./lease.mjs" */
/** @import { GmSession } from "./session.mjs" */

import { MODULE, find, parseFlag } from "../core/ids.mjs";
import { debounceEach } from "../core/timing.mjs";
import { isCreature, isTransformed, mayStandFor, originalOf } from "../dnd5e/bodies.mjs";
import { isCaster } from "../dnd5e/casters.mjs";
import { isExempt, isGoverned } from "../world/governed.mjs";
import { noteSuccessor } from "../world/records.mjs";
import { actorFor, asUser, casterId, flaggedActors, panelOf, sidebarActors } from "../world/state.mjs";
import { reportDeleted, submit } from "./requests.mjs";

const SOON_MS = 100;
/** With more casting characters than this, only those that players own count as the party. */
const LARGEST_PARTY = 24;

/** @param {GmSession} session */
export function watchArrivals(session) {
  /** @type {(actors: Actor[]) => void} Each takes its own turn, so a cast never waits for the others. */
  const bringIn = (actors) => {
    const lease = session.lease;
    const next = () => {
      const actor = actors.shift();
      if (lease && actor) session.inBackground(() => join(lease, actor).finally(next), lease);
    };
    next();
  };
  const gather = () => session.inBackground((lease) => bringIn(inPlay().filter((actor) => isAwaited(lease, actor))));
  const gatherSoon = debounceEach(() => session.lease && gather(), SOON_MS);
  session.on("lease", gather);
  session.on("rules", gather);
  Hooks.on("createActor", () => gatherSoon(null));
  Hooks.on("createItem", ({ actor }) => actor && !panelOf(actor) && gatherSoon(null));
  Hooks.on("updateActor", (_actor, changes) => "ownership" in changes && gatherSoon(null));
  Hooks.on("updateScene", (_scene, changes) => changes.active && gatherSoon(null));
  Hooks.on("createScene", () => gatherSoon(null));
  Hooks.on("createToken", (token) => {
    const former = formerCaster(token);
    if (former) carryOver(session, former, token.actor);
    else if (session.lease && token.actor && isAwaited(session.lease, originalOf(token.actor))) {
      bringIn([originalOf(token.actor)]);
    }
  });

  const sweepSoon = debounceEach(() => session.inBackground(reportDeleted), SOON_MS);
  for (const type of ["Actor", "Token", "Scene"]) Hooks.on(`delete${type}`, () => sweepSoon(null));
  Hooks.on("updateToken", (_token, changes) => ("actorLink" in changes || "actorId" in changes) && sweepSoon(null));
}

/** @returns {Actor[]} The party, the active scene's creatures, and whoever has been at this table before. */
function inPlay() {
  const characters = sidebarActors().filter((actor) => actor.type === "character" && isCaster(actor));
  const party = characters.filter((actor) => characters.length <= LARGEST_PARTY || actor.hasPlayerOwner);
  const onScene = (game.scenes.active?.tokens.contents ?? []).map((/** @type {Token} */ token) => token.actor);
  const known = flaggedActors().filter((actor) => panelOf(actor) || isExempt(actor));
  return [...new Set([...party, ...onScene, ...known].filter(isCreature).map(originalOf))];
}

/**
 * @param {Lease} lease
 * @param {Actor} actor
 */
function isAwaited({ roster }, actor) {
  const listed = roster.casters.get(casterId(actor));
  if (!listed && (panelOf(actor) || isExempt(actor))) return true;
  return !listed?.panel && isGoverned(actor) && isCaster(actor);
}

/**
 * @param {Lease} lease
 * @param {Actor} actor
 */
async function join(lease, actor) {
  // It may have been deleted while it waited for its turn.
  const present = actorFor(casterId(actor));
  if (present) await submit(lease, { by: asUser(game.user), actor: present, command: { kind: "join" } });
}

/**
 * dnd5e ends an unlinked token's polymorph by making a new token from the old one's saved data, and then deleting it.
 * @param {Token} token
 * @returns {string | undefined} The caster that the new token goes on as.
 */
function formerCaster(token) {
  const old = find(parseFlag(token.actor?.flags[MODULE]?.state)?.uuid);
  const replaced =
    old?.isToken && old !== token.actor && old.token.parent === token.parent && mayStandFor(token.actor, old);
  return replaced && isTransformed(old) && !isTransformed(token.actor) ? casterId(old) : undefined;
}

/**
 * @param {GmSession} session
 * @param {string} caster
 * @param {Actor} actor
 */
function carryOver(session, caster, actor) {
  const note = () => noteSuccessor(caster, actor);
  if (session.lease) {
    // In a turn, so that neither the old token's deletion nor a cast by the new one gets ahead of it.
    session.inBackground(async (lease) => (await note(), join(lease, actor)));
  } else if (session.status !== "connected" && game.users.activeGM === game.user) note();
}
