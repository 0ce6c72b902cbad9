/** Notes what happens at a table from outside the module: on its sockets, and in Foundry's database. */

const SLOT = /^(spell\d|pact)$/;

/** Hit points, exhaustion and slots, from an actor's stored or prepared `system`. */
export function vitalsOf({ attributes: { hp, exhaustion }, spells = {} }) {
  const slots = Object.entries(spells).filter(([key, slot]) => SLOT.test(key) && slot.value);
  return {
    hp: hp.value,
    temp: hp.temp ?? 0,
    tempmax: hp.tempmax ?? 0,
    exhaustion: exhaustion ?? 0,
    ...Object.fromEntries(slots.map(([key, slot]) => [key, slot.value])),
  };
}

/** The upper bounds that dnd5e gives them. */
function boundsOf({ attributes: { hp }, spells }) {
  const slots = Object.entries(spells).filter(([key]) => SLOT.test(key));
  return { hp: hp.max, slots: Object.fromEntries(slots.map(([key, slot]) => [key, slot.max ?? 0])) };
}

export const parsed = (flag) => (flag ? JSON.parse(flag) : undefined);
const queueOf = (actor) => Object.values(actor.flags?.leywarden?.queue ?? {}).map(parsed);

const stored = (actor) => ({
  vitals: vitalsOf(actor.system),
  queued: queueOf(actor)
    .map(({ id }) => id)
    .join(),
});
export const keysOf = (...all) => Object.keys(Object.assign({}, ...all));
export const sameVitals = (a, b) => keysOf(a, b).every((key) => (a[key] ?? 0) === (b[key] ?? 0));

/** What two browsers and the ledger must agree on about a ruling. */
export const gist = ({ number, root, key, outcome, card, secret }) =>
  JSON.stringify([number, root, key, outcome, secret ?? card]);

export class Witness {
  /** Rises with everything noted. */
  activity = 0;
  /** The gist of each ruling that reached a browser. */
  heard = new Set();
  /** Writes to actors, in Foundry's order. */
  sheetEvents = [];
  /** What players did: `{kind, actor, ids, wentOff}`. The last may be under way. */
  clicks = [];
  /** The key of each card that was posted. */
  posted = [];
  #counts = {};
  #seenByWriter = new Map();

  constructor(world) {
    const { database } = (this.world = world);
    const write = database.write.bind(database);
    database.write = (operation, user, ...rest) => {
      const { documentName, action, entries } = operation;
      const actor = documentName === "Actor" && action === "update" && database.get("Actor", entries[0]._id);
      const [before, sent] = actor ? [stored(actor), JSON.stringify(entries)] : [];
      const ids = write(operation, user, ...rest);
      this.activity++;
      if (actor) this.#actorWritten(actor, operation, user, before, sent);
      if (documentName === "ChatMessage" && action === "create") entries.forEach((data) => this.#messagePosted(data));
      return ids;
    };
  }

  get hasQueues() {
    return this.world.database.all("Actor").some((actor) => queueOf(actor).length);
  }

  count(name) {
    this.#counts[name] = (this.#counts[name] ?? 0) + 1;
  }

  takeCounts() {
    const counts = this.#counts;
    this.#counts = {};
    return counts;
  }

  hear(ruling) {
    this.activity++;
    this.heard.add(gist(ruling));
  }

  /** A player's message on Foundry's socket. */
  relayed({ request }) {
    if (request?.type === "submit") this.#claimId(request.id, request.command);
  }

  /** A write as it leaves a tab, which may not have seen the latest write of another. */
  sending(client, { documentName, action, entries }) {
    if (documentName !== "Actor" || action !== "update") return;
    const { system, _source } = client.actor(entries[0]._id);
    this.#seenByWriter.set(JSON.stringify(entries), { ...stored(_source), bounds: boundsOf(system) });
  }

  #claimId(id, command) {
    const click = this.clicks.at(-1);
    if (click && command?.kind === click.kind) click.ids.add(id);
  }

  #actorWritten(actor, { entries: [changes], options }, user, before, sent) {
    const flags = changes.flags?.leywarden;
    const seen = this.#seenByWriter.get(sent);
    const byGM = user.role > 1;
    for (const [id, entry] of Object.entries(byGM ? {} : (flags?.queue ?? {})))
      this.#claimId(id, parsed(entry)?.command);
    this.sheetEvents.push({
      actor: `Actor.${actor._id}`,
      byGM,
      rest: options.isRest && this.clicks.at(-1).length,
      byModule: Boolean(flags) && !options.isRest,
      number: parsed(flags?.state)?.applied,
      before: before.vitals,
      after: vitalsOf(actor.system),
      bounds: seen.bounds,
      isBehind: !sameVitals(seen.vitals, before.vitals) || seen.queued !== before.queued,
      unruledHarm: queueOf(actor).some(({ landed }) => landed),
    });
    if (this.#seenByWriter.size > 50) this.#seenByWriter.delete(this.#seenByWriter.keys().next().value);
  }

  #messagePosted({ type, flags }) {
    if (type === "usage") this.clicks.at(-1).wentOff++;
    if (flags?.leywarden?.ruling) this.posted.push(parsed(flags.leywarden.ruling).key);
  }
}
