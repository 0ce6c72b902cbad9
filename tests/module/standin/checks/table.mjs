import assert from "node:assert/strict";
import { caster, createWorld, plain } from "../index.mjs";

/** A world of plain dnd5e with no module, a GM, and a player called Ann who owns one actor. */
export async function seatTable(test, { actor: data = caster(), ...options } = {}) {
  const world = createWorld({ test, modules: [], midi: null, ...options });
  const id = await world.addActor(data, { owners: ["Ann"] });
  const gm = await world.join("GM", { gm: true });
  const ann = await world.join("Ann");
  const actor = ann.actor(id);
  async function use(name, ...args) {
    const result = await actor.items.getName(name).use(...args);
    await world.settle();
    return result;
  }
  return { world, gm, ann, id, actor, use };
}

export const same = (actual, expected, message) => assert.deepEqual(plain(actual), expected, message);

/** The names of dnd5e hooks, from their short forms. */
export const dnd5eHooks = (names) =>
  names
    .trim()
    .split(/\s+/)
    .map((name) => `dnd5e.${name}`);
