/** The whole cards and panels of blind and private casts. They live in GM browsers' memory and nowhere in Foundry. */

/** @import { Connection } from "../client/connection.mjs" */
/** @import { Panel, Ruling, Update } from "../types/protocol.js" */

import { debounceEach } from "../core/timing.mjs";
import { link } from "./link.mjs";

const KEPT = 500;
const PAGE = 200;

/** @type {Map<number, Ruling>} */
const rulings = new Map();
/** @type {Map<string, Panel>} */
const panels = new Map();
/** @type {Map<number, Array<(ruling: Ruling) => void>>} */
const wanted = new Map();
const fetchSoon = debounceEach(fetchWanted, 0);

export function keepSecrets() {
  link.on("connection", (/** @type {Connection} */ connection) => {
    rulings.clear();
    panels.clear();
    connection.on("welcome", ({ casters }) => {
      for (const { update } of casters) notePanel(update);
      fetchSoon(null);
    });
    connection.on("ruled", ({ ruling, repeat }) => {
      if (ruling.card?.veiled) noteRuling(ruling);
      if (!repeat) ruling.updates?.forEach(notePanel);
    });
  });
}

/** @param {Update} update */
function notePanel({ actor, secret }) {
  if (secret) panels.set(actor, secret);
  else panels.delete(actor);
}

/** @param {Ruling} ruling */
function noteRuling(ruling) {
  if (ruling.number > (rulings.get(ruling.root)?.number ?? 0)) rulings.set(ruling.root, ruling);
  if (rulings.size > KEPT) rulings.delete(/** @type {number} */ (rulings.keys().next().value));
}

/** @param {string} caster */
export function secretPanel(caster) {
  return panels.get(caster);
}

/**
 * @param {{root: number, number: number}} version
 * @param {(ruling: Ruling) => void} use Called at once if the ruling is at hand, or else when the server has sent it.
 */
export function withWholeRuling({ root, number }, use) {
  const known = rulings.get(root);
  if (known && known.number >= number) return use(known);
  wanted.set(root, [...(wanted.get(root) ?? []), use]);
  fetchSoon(null);
}

async function fetchWanted() {
  const roots = [...wanted.keys()].slice(0, PAGE);
  if (!roots.length || link.status !== "connected") return;
  // On failure they are asked for again after the next welcome.
  const page = await link.connection?.request({ type: "fetch", rulings: roots }).catch(() => null);
  if (!page) return;
  for (const ruling of page.rulings) {
    noteRuling(ruling);
    for (const use of wanted.get(ruling.root) ?? []) use(ruling);
  }
  for (const root of roots) wanted.delete(root);
  fetchSoon(null);
}
