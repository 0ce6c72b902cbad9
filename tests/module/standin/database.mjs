// The Foundry server's part: one world's stored documents, who may write them, and the relay between clients.
import { applyChanges, EMBEDDED, overlay } from "./core/sources.mjs";
import { deepClone, randomID } from "./core/utils.mjs";

const COLLECTIONS = ["User", "Setting", "Actor", "Item", "Scene", "Combat", "RollTable", "JournalEntry", "ChatMessage"];
const NAMED = ["Actor", "Item", "ActiveEffect", "Scene", "RollTable", "User"];
const ASSISTANT = 3;
const OWNER = 3;

/** A write that Foundry would turn down, as opposed to a bug in the stand-in. */
class Refusal extends Error {}

function refuse(reason) {
  throw new Refusal(reason);
}

/** An embedded array, behind the Map methods that top-level collections have. */
function embeddedStore(entries) {
  const indexOf = (id) => entries.findIndex((entry) => entry._id === id);
  return {
    has: (id) => indexOf(id) >= 0,
    get: (id) => entries[indexOf(id)],
    set: (id, data) => entries.splice(indexOf(id) < 0 ? entries.length : indexOf(id), 1, data),
    delete: (id) => entries.splice(indexOf(id), 1),
  };
}

/** An unlinked token's items or effects. An inherited one is copied into the delta when it is first written. */
function deltaStore(inherited, own) {
  const store = embeddedStore(own);
  const find = (id) => overlay(inherited, own).find((entry) => entry._id === id);
  return {
    has: (id) => find(id) !== undefined,
    get(id) {
      if (!store.has(id) && find(id)) store.set(id, deepClone(find(id)));
      return find(id);
    },
    set: store.set,
    delete: (id) => store.set(id, { _id: id, _tombstone: true }),
  };
}

/** New items or effects for an unlinked token do not bring back the inherited ones that were deleted. */
function updateStored(stored, changes) {
  const deleted = ["items", "effects"].map((key) => [key, changes[key] && stored[key]?.filter((e) => e._tombstone)]);
  applyChanges(stored, changes);
  for (const [key, tombstones] of deleted) if (tombstones) stored[key].unshift(...tombstones);
}

function assignIds(documentName, data) {
  data._id ??= randomID();
  for (const [name, key] of Object.entries(EMBEDDED[documentName] ?? {})) {
    for (const child of data[key] ?? []) assignIds(name, child);
  }
}

export class Database {
  /** Whether a new round's time is announced before its turn. Foundry promises neither order. */
  timeFirst = false;
  #connections = new Set();
  #collections;

  constructor(world) {
    this.restore(JSON.stringify({ world, documents: {} }));
  }

  snapshot() {
    return JSON.stringify({ world: this.world, documents: this.#documents() });
  }

  restore(snapshot) {
    const { world, documents } = JSON.parse(snapshot);
    const byId = (entries = []) => new Map(entries.map((data) => [data._id, data]));
    this.world = world;
    this.#collections = Object.fromEntries(COLLECTIONS.map((name) => [name, byId(documents[name])]));
  }

  #documents() {
    return Object.fromEntries(COLLECTIONS.map((name) => [name, this.all(name)]));
  }

  all(documentName) {
    return [...this.#collections[documentName].values()];
  }

  get(documentName, id) {
    return this.#collections[documentName].get(id);
  }

  /** Open a connection. `deliver` is given each JSON message for it, and must not handle it synchronously. */
  connect(userId, deliver) {
    const connection = { userId, deliver };
    if (!this.#isActive(userId)) this.#broadcast({ kind: "presence", userId, active: true });
    this.#connections.add(connection);
    const activeUsers = [...this.#connections].map((other) => other.userId);
    return {
      welcome: JSON.stringify({ userId, activeUsers, world: this.world, documents: this.#documents() }),
      send: (json) => this.#receive(connection, JSON.parse(json)),
      close: () => {
        this.#connections.delete(connection);
        if (!this.#isActive(userId)) this.#broadcast({ kind: "presence", userId, active: false });
      },
    };
  }

  #isActive(userId) {
    return [...this.#connections].some((connection) => connection.userId === userId);
  }

  #broadcast(message, isRecipient = () => true) {
    const json = JSON.stringify(message);
    for (const connection of this.#connections) if (isRecipient(connection)) connection.deliver(json);
  }

  #receive(sender, { kind, id, operation, name, data, recipients }) {
    if (kind === "socket") {
      const isRecipient = (other) => other !== sender && (!recipients || recipients.includes(other.userId));
      this.#broadcast({ kind, name, data, senderId: sender.userId }, isRecipient);
      return;
    }
    try {
      this.write(operation, this.get("User", sender.userId), { sender, id });
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      sender.deliver(JSON.stringify({ kind, id, error: error.message }));
    }
  }

  /** Check, store and broadcast one write, all or nothing. Without a user it is the test's own set-up. */
  write({ action, documentName, parentUuid = null, entries, options = {} }, user, { sender, id } = {}) {
    const place = this.#locate(documentName, parentUuid);
    if (action === "create") for (const data of entries) assignIds(documentName, data);
    const ids = entries.map((entry) => entry._id ?? entry);
    for (const [index, entry] of entries.entries()) {
      if (action === "create")
        this.#checkNew(documentName, entry, place.store.has(entry._id) || ids.indexOf(entry._id) < index);
      else if (!place.store.has(ids[index])) refuse(`${documentName} "${ids[index]}" does not exist!`);
      const target = action === "create" ? entry : place.store.get(ids[index]);
      if (user && !this.#mayWrite(user, action, documentName, target, place)) {
        refuse(`User ${user.name} lacks permission to ${action} ${documentName} [${ids[index]}]`);
      }
    }
    for (const entry of entries) {
      if (action === "create") place.store.set(entry._id, deepClone(entry));
      else if (action === "delete") place.store.delete(entry);
      else updateStored(place.store.get(entry._id), entry);
    }

    const operation = { action, documentName, parentUuid, entries, options, userId: user?._id ?? null };
    if (place.token && documentName !== "Token") operation.tokenDelta = place.token.delta;
    const seconds = options.worldTime?.delta;
    if (seconds && this.timeFirst) this.#advanceTime(seconds, user);
    sender?.deliver(JSON.stringify({ kind: "write", id, operation }));
    this.#broadcast({ kind: "write", operation }, (other) => other !== sender);
    if (seconds && !this.timeFirst) this.#advanceTime(seconds, user);
    return ids;
  }

  #checkNew(documentName, data, isTaken) {
    if (!/^[a-zA-Z0-9]{16}$/.test(data._id)) refuse(`${documentName} _id must be 16 alphanumeric characters`);
    if (isTaken) refuse(`The _id [${data._id}] already exists within the ${documentName} collection`);
    if (NAMED.includes(documentName) && !data.name) refuse(`${documentName} name may not be blank`);
  }

  #mayWrite(user, action, documentName, target, { actor }) {
    if (user.role >= ASSISTANT) return true;
    const owns = (data) => (data?.ownership?.[user._id] ?? data?.ownership?.default) >= OWNER;
    if (actor) return owns(actor);
    if (documentName === "ChatMessage") return target.author === user._id;
    if (documentName === "Setting") return target.user === user._id;
    if (action !== "update") return false;
    if (documentName === "User") return target._id === user._id;
    if (documentName === "Token") return owns(this.get("Actor", target.actorId));
    return documentName === "Combat" || owns(target);
  }

  /** The store that holds `documentName` under a parent, with the actor and token that it lies in. */
  #locate(documentName, parentUuid) {
    const steps = [...(parentUuid?.split(".") ?? []), documentName];
    const place = { store: this.#collections[steps[0]] };
    for (let index = 0; index + 2 < steps.length; index += 2) {
      const [name, id, childName] = steps.slice(index);
      const parent = place.store.get(id) ?? refuse(`${name} "${id}" does not exist!`);
      const key = EMBEDDED[name]?.[childName];
      if (name === "Token") {
        place.token = parent;
        place.actor = this.get("Actor", parent.actorId) ?? refuse(`Actor "${parent.actorId}" does not exist!`);
        parent.delta ??= {};
        place.store = new Map([[parent.actorId, parent.delta]]);
      } else if (name === "Actor" && place.token) {
        place.store = deltaStore(place.actor[key], (parent[key] ??= []));
      } else {
        if (name === "Actor") place.actor = parent;
        place.store = embeddedStore((parent[key] ??= []));
      }
    }
    return place;
  }

  /** Store a world setting, whoever asks. */
  setSetting(key, value, user) {
    const stored = this.all("Setting").find((setting) => setting.key === key);
    const entries = [{ _id: stored?._id, key, value: JSON.stringify(value) }];
    this.write(
      { action: stored ? "update" : "create", documentName: "Setting", entries },
      user && { ...user, role: 4 },
    );
  }

  #advanceTime(seconds, user) {
    const now = Number(this.all("Setting").find(({ key }) => key === "core.time")?.value ?? 0);
    this.setSetting("core.time", now + seconds, user);
  }
}
