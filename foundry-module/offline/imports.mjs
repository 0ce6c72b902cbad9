/** Tells an import that rewrites a sheet from a user's own edits, and puts back what only the flags knew. */

/** @import { State } from "../world/state.mjs" */
/** @import { Entry } from "./queue.mjs" */

import { MODULE } from "../core/ids.mjs";
import { pause, until } from "../core/timing.mjs";
import { originalOf } from "../dnd5e/bodies.mjs";
import { isSupplied } from "../dnd5e/spell.mjs";
import { tableId } from "../world/pairing.mjs";
import { flaggedActors, stateChange, stateOf } from "../world/state.mjs";
import { entryChange, queueOf } from "./queue.mjs";

/** How long an importer may pause between two of its steps. */
const PAUSE_MS = 10_000;
/** Nobody deletes this many items by hand within `BURST_MS`. */
const MANY_ITEMS = 3;
const BURST_MS = 1000;
/** An importer takes its next step sooner than a user could. */
const NEXT_STEP_MS = 60;

export class Imports {
  /** By actor, what its flags last held. @type {Map<string, {state: State | null, queue: Entry[]}>} */
  #flags = new Map();
  /** By actor, when it last showed a sign of an import. @type {Map<string, number>} */
  #signAt = new Map();
  /** The items deleted lately, less one for each that was added since. @type {Map<string, number[]>} */
  #gaps = new Map();
  /** By actor, when this browser last asked to delete one of its items or to change our flags. @type {Map<string, number>} */
  #sentAt = new Map();
  /** @type {WeakMap<Item | ActiveEffect, number>} */
  #createdAt = new WeakMap();
  /** The options of deletions, which all documents of one call share. @type {WeakSet<object>} */
  #deletions = new WeakSet();

  /** @param {() => boolean} isConnected */
  watch(isConnected) {
    for (const actor of flaggedActors()) this.#remember(actor);
    Hooks.on("createActor", (actor, options, userId) => this.#compare(actor, {}, options, userId, isConnected()));
    Hooks.on("updateActor", (actor, changes, options, userId) =>
      this.#compare(actor, changes, options, userId, isConnected()),
    );
    Hooks.on("preDeleteItem", ({ actor }) => void (actor && this.#sentAt.set(actor.uuid, Date.now())));
    Hooks.on("preUpdateActor", (actor, { flags = {} }) => {
      if (MODULE in flags || `-=${MODULE}` in flags) this.#sentAt.set(actor.uuid, Date.now());
    });
    Hooks.on("createActiveEffect", (effect) => void this.#createdAt.set(effect, Date.now()));
    Hooks.on("createItem", (item) => {
      this.#createdAt.set(item, Date.now());
      if (!isSupplied(item)) this.#gaps.get(item.actor?.uuid)?.shift();
    });
    Hooks.on("deleteActiveEffect", ({ parent }, options) => {
      if (options[MODULE]) return;
      if (options.deleteAll || this.#deletions.has(options)) this.#sign(parent?.actor ?? parent);
      this.#deletions.add(options);
    });
    Hooks.on("deleteItem", (item, options) => {
      const { actor, type } = item;
      // dnd5e adds and deletes a wand's spells along with the wand.
      if (!actor || isSupplied(item)) return;
      const gaps = [...this.#gapsIn(actor), Date.now()];
      this.#gaps.set(actor.uuid, gaps);
      const burst = gaps.filter((at) => Date.now() - at < BURST_MS).length >= MANY_ITEMS;
      if (burst || type === "class" || options.deleteAll) this.#sign(actor);
    });
  }

  /**
   * Waits to see whether this browser's deletion of an effect was the first step of an import.
   * @param {ActiveEffect} effect
   */
  async beganWith(effect) {
    const [actor, deletedAt] = [effect.parent.actor ?? effect.parent, Date.now()];
    await pause(NEXT_STEP_MS);
    // What the next step does shows only once Foundry has answered it.
    if ((this.#sentAt.get(actor.uuid) ?? 0) >= deletedAt) await until(() => this.swept(actor, effect), BURST_MS);
    return this.swept(actor, effect);
  }

  /**
   * Whether an import may have deleted this item or effect. One that was added after the import was deleted by hand.
   * @param {Actor} actor
   * @param {Item | ActiveEffect} [document] Without one, whether the actor was imported just now.
   */
  swept(actor, document) {
    const signAt = this.#signAt.get(actor?.uuid) ?? 0;
    return Date.now() - signAt < PAUSE_MS && signAt >= (this.#createdAt.get(document) ?? 0);
  }

  /**
   * Whether an import has deleted more items than it has yet added.
   * @param {Actor} actor
   */
  isUnfinished(actor) {
    return this.swept(actor) && this.#gapsIn(actor).length > 0;
  }

  /**
   * Whether this item may take the place of a namesake that is gone. One that lay beside it a moment ago may not.
   * @param {Item} item
   */
  mayReplace(item) {
    const isNew = Date.now() - (this.#createdAt.get(item) ?? 0) < PAUSE_MS;
    return isNew || this.swept(item.actor) || !this.#gapsIn(item.actor).length;
  }

  /** @param {Actor} actor */
  #gapsIn(actor) {
    return (this.#gaps.get(actor.uuid) ?? []).filter((at) => Date.now() - at < PAUSE_MS);
  }

  /** @param {Actor} actor */
  #sign(actor) {
    if (actor) this.#signAt.set(actor.uuid, Date.now());
  }

  /** @param {Actor} actor */
  #remember(actor) {
    const [state, queue] = actor.flags?.[MODULE] && actor === originalOf(actor) ? [stateOf(actor), queueOf(actor)] : [];
    if (state || queue?.length) this.#flags.set(actor.uuid, { state: state ?? null, queue: queue ?? [] });
    else this.#flags.delete(actor.uuid);
  }

  /** @type {(actor: Actor, changes: any, options: any, userId: string, connected: boolean) => void} */
  #compare(actor, changes, options, userId, connected) {
    const before = this.#flags.get(actor.uuid);
    this.#remember(actor);
    // Foundry's own import replaces the whole document in one update.
    if (options.recursive === false) this.#sign(actor);
    if (!before || options[MODULE]) return;
    const had = before.state?.table === tableId() ? before.state : null;
    const state = stateOf(actor);
    const stored = actor.flags?.[MODULE]?.queue;
    const wiped = Boolean(had && (state?.applied ?? 0) < had.applied) || options.recursive === false;
    const named = changes.flags?.[MODULE]?.queue ?? {};
    const isLost = (/** @type {Entry} */ { id, table }) =>
      table === tableId() && !stored?.[id] && !(id in named || `-=${id}` in named);
    const lost = wiped || !stored ? before.queue.filter(isLost) : [];
    if (!wiped && !lost.length) return;
    this.#sign(actor);

    // The ledger knows nothing of the queue. The state is its to restore, unless it is away.
    const kept = lost.map((entry) => entryChange(entry, {}));
    if (had && !connected && (state?.applied ?? 0) < had.applied) kept.push(stateChange(actor, had));
    const ours = game.users.has(userId) ? userId === game.user.id : game.user.isGM;
    if (ours && kept.length) actor.update(Object.assign({}, ...kept));
  }
}
