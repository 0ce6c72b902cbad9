/** Notes what happens at a table from outside the module: on its sockets, and in Foundry's database. */

import { deepClone, mergeObject } from "../module/standin/core/utils.mjs";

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
const uuidOf = (id, token) => `${token ? `${token}.` : ""}Actor.${id}`;

const stored = (actor) => ({
  vitals: vitalsOf(actor.system),
  queued: queueOf(actor)
    .map(({ id }) => id)
    .join(),
});
/** What damage and healing without a ruling have done to the hit points since the last long rest. */
function unruledHitPoints(actor) {
  const entries = queueOf(actor).sort((a, b) => a.at - b.at);
  const since = entries.slice(entries.findLastIndex(({ command }) => command?.length === "long") + 1);
  return since.reduce((sum, { landed }) => sum + (landed?.hp ?? 0), 0);
}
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
  /** By number and actor, the pool on the panel that a GM was sent. */
  pools = {};
  /** What people did: `{kind, ids, wentOff}`, where `ids` are those of the requests that came of it. */
  clicks = [];
  /** The key of each card that was posted. */
  posted = [];
  /** The ids of actors whose flags a player has rewritten, until a GM writes them again. */
  tampered = new Set();
  /** When a write last landed on a sheet that had changed since its sender saw it. */
  crossedAt = 0;
  #counts = {};
  #seenByWriter = new Map();
  /** By user id, their latest click. Each does one thing at a time. */
  #doing = new Map();
  #requests = new Set();
  #onRulingSent;

  constructor(world) {
    const { database } = (this.world = world);
    const write = database.write.bind(database);
    database.write = (operation, user, ...rest) => {
      const { documentName, action, entries, parentUuid } = operation;
      const actor = () => this.#storedActor(entries[0]._id, parentUuid);
      const found = documentName === "Actor" && action === "update" && actor();
      const [before, sent] = found ? [stored(found), JSON.stringify(entries)] : [];
      const ids = write(operation, user, ...rest);
      this.activity++;
      if (found) this.#actorWritten(actor(), operation, user, before, sent);
      if (documentName === "ChatMessage" && action === "create")
        entries.forEach((data) => this.#messagePosted(data, user));
      return ids;
    };
  }

  get #tokens() {
    return this.world.database.all("Scene").flatMap(({ tokens = [] }) => tokens);
  }

  /** An unlinked token stores only how it differs from its actor in the sidebar. */
  #storedActor(id, tokenUuid) {
    const base = this.world.database.get("Actor", id);
    if (!tokenUuid) return base;
    const token = this.#tokens.find(({ _id }) => tokenUuid.endsWith(_id));
    const { attributes, spells } = base.system;
    const { system = {}, flags } = token?.delta ?? {};
    return token && { flags, system: mergeObject(deepClone({ attributes, spells }), system) };
  }

  get hasQueues() {
    const actors = [...this.world.database.all("Actor"), ...this.#tokens.map(({ delta }) => delta ?? {})];
    return actors.some((actor) => queueOf(actor).length);
  }

  /** The uuids of the hidden tokens' actors. */
  get hiddenActors() {
    return this.world.database.all("Scene").flatMap(({ _id: scene, tokens }) => {
      const hidden = tokens.filter((token) => token.hidden);
      return hidden.map(({ _id, actorId }) => uuidOf(actorId, `Scene.${scene}.Token.${_id}`));
    });
  }

  click(client, kind, details) {
    const click = { kind, ids: new Set(), wentOff: 0, ...details };
    this.clicks.push(click);
    this.#doing.set(client.userId, click);
    return click;
  }

  /** Resolves as a GM's tab next sends a change of hit points or exhaustion, before Foundry has it. */
  nextBodyWrite() {
    return new Promise((resolve) => (this.#onRulingSent = resolve));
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
    for (const { actor, panel, secret = panel } of ruling.updates ?? []) {
      if (secret) (this.pools[ruling.number] ??= {})[actor] = secret.gauges[0].value;
    }
  }

  /** A request, on Foundry's socket, in an offline queue or on its way to the server. The first sighting counts. */
  requested(userId, id, command) {
    if (this.#requests.has(id)) return;
    this.#requests.add(id);
    const click = this.#doing.get(userId);
    if (click && command?.kind === click.kind) click.ids.add(id);
  }

  /** A write as it leaves a tab, which may not have seen the latest write of another. */
  sending(client, { documentName, action, entries, parentUuid }) {
    if (documentName !== "Actor" || action !== "update") return;
    const actor = client.actor(uuidOf(entries[0]._id, parentUuid)) ?? client.actor(entries[0]._id);
    const key = client.userId + JSON.stringify(entries);
    // The oldest are dropped, so one that is sent again must move to the end.
    this.#seenByWriter.delete(key);
    this.#seenByWriter.set(key, {
      ...stored(actor._source),
      bounds: boundsOf(actor.system),
      effectLags: actor.system.attributes.exhaustion !== actor._source.system.attributes.exhaustion,
      unruled: unruledHitPoints(actor._source),
    });
    if (client.game.user.isGM && entries[0].system?.attributes) this.#onRulingSent?.();
  }

  #actorWritten(actor, { entries: [changes], options, parentUuid }, user, before, sent) {
    const flags = changes.flags?.leywarden;
    const seen = this.#seenByWriter.get(user._id + sent);
    const byGM = user.role > 1;
    for (const [id, entry] of Object.entries(flags?.queue ?? {})) {
      if (typeof entry === "string") this.requested(user._id, id, parsed(entry).command);
    }
    if (flags?.state) this.tampered[byGM ? "delete" : "add"](changes._id);
    const rest = options.isRest && this.#doing.get(user._id);
    if (rest) rest.isOwed = true;
    const crosses = !sameVitals(seen.vitals, before.vitals) || seen.effectLags;
    if (crosses) this.crossedAt = Date.now();
    this.sheetEvents.push({
      actor: uuidOf(changes._id, parentUuid),
      user: user.name,
      byGM,
      rest: rest?.length,
      isNearbyHealing: byGM && isWritten(changes, "hp") && !(flags?.state || flags?.queue || options.leywardenRepair),
      byModule: Boolean(flags || options.leywardenOwn) && !options.isRest,
      number: byGM ? parsed(flags?.state)?.applied : undefined,
      seen: seen.vitals,
      seenUnruled: seen.unruled,
      before: before.vitals,
      after: vitalsOf(actor.system),
      written: (key) => isWritten(changes, key),
      bounds: seen.bounds,
      isBehind: crosses || seen.queued !== before.queued,
      unruledHarm: queueOf(actor).some(({ landed }) => landed),
    });
    if (this.#seenByWriter.size > 50) this.#seenByWriter.delete(this.#seenByWriter.keys().next().value);
  }

  #messagePosted({ type, flags }, user) {
    // dnd5e's card for a nameless spell is stored empty.
    if (type === "usage" || flags?.leywarden?.sealed) this.#doing.get(user._id).wentOff++;
    if (flags?.leywarden?.ruling) this.posted.push(parsed(flags.leywarden.ruling).key);
  }
}

function isWritten({ system: { attributes = {}, spells = {} } = {} }, key) {
  const { hp = {}, exhaustion } = attributes;
  return ({ hp: hp.value, temp: hp.temp, tempmax: hp.tempmax, exhaustion }[key] ?? spells[key]?.value) !== undefined;
}
