import { World } from "./node/world.mjs";

export * from "./fixtures/actors.mjs";
export * from "./fixtures/features.mjs";
export * from "./fixtures/items.mjs";
export * from "./fixtures/spells.mjs";
export { oldestCore, realSkip, realSystem } from "./node/packages.mjs";
export * from "./node/srd.mjs";

export const createWorld = (options) => new World(options);

/** A copy made of this realm's objects, with Sets as arrays, as `assert.deepEqual` needs. */
export function plain(value) {
  const setsAsArrays = (key, inner) => (inner?.[Symbol.toStringTag] === "Set" ? [...inner] : inner);
  return value === undefined ? undefined : JSON.parse(JSON.stringify(value, setsAsArrays));
}
