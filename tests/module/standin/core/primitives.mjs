// What Foundry adds to the built-in types, and the newer standard methods that Node 20 lacks.
import { objectsEqual } from "./utils.mjs";

function provide(target, methods) {
  for (const [name, value] of Object.entries(methods)) {
    if (!(name in target)) Object.defineProperty(target, name, { value, writable: true, configurable: true });
  }
}

/** Array methods, run on a copy of any iterable. */
function viaArray(names, wrap = (result) => result) {
  const borrow = (name) =>
    function (...args) {
      return wrap([...this][name](...args));
    };
  return Object.fromEntries(names.map((name) => [name, borrow(name)]));
}

/** Methods written as functions of their receiver. */
function withReceiver(functions) {
  const bind = (body) =>
    function (...args) {
      return body(this, ...args);
    };
  return Object.fromEntries(Object.entries(functions).map(([name, body]) => [name, bind(body)]));
}

const SET_METHODS = {
  first: (set) => set.values().next().value,
  toObject: (set) => [...set],
  equals: (set, other) => set.size === other.size && set.isSubsetOf(other),
  intersects: (set, other) => set.some((entry) => other.has(entry)),
  isSubsetOf: (set, other) => set.every((entry) => other.has(entry)),
  isSupersetOf: (set, other) => [...other].every((entry) => set.has(entry)),
  union: (set, other) => new Set([...set, ...other]),
  intersection: (set, other) => set.filter((entry) => other.has(entry)),
  difference: (set, other) => set.filter((entry) => !other.has(entry)),
  symmetricDifference: (set, other) => set.union(other).difference(set.intersection(other)),
};

const ARRAY_METHODS = {
  equals: objectsEqual,
  filterJoin: (array, separator) => array.filter(Boolean).join(separator),
  partition: (array, test) => [array.filter((entry) => !test(entry)), array.filter(test)],
  findSplice(array, test, ...replacement) {
    const index = array.findIndex(test);
    return index < 0 ? null : array.splice(index, 1, ...replacement)[0];
  },
};

const NUMBER_METHODS = {
  signedString: (number) => (number < 0 ? String(number) : `+${number}`),
  paddedString: (number, digits) => String(number).padStart(digits, "0"),
  ordinalString: (number) =>
    number +
    ({ one: "st", two: "nd", few: "rd" }[new Intl.PluralRules("en", { type: "ordinal" }).select(number)] ?? "th"),
  between: (number, a, b) => number >= Math.min(a, b) && number <= Math.max(a, b),
  toNearest: (number, step = 1, method = "round") => Number((Math[method](number / step) * step).toFixed(8)),
};

const STRING_METHODS = {
  capitalize: (text) => text.charAt(0).toUpperCase() + text.slice(1),
  titleCase: (text) => text.toLowerCase().replace(/(^|\s)\S/g, (start) => start.toUpperCase()),
  slugify(text, { replacement = "-", strict = false } = {}) {
    const slug = text
      .normalize("NFD")
      .replace(/\p{M}/gu, "")
      .trim()
      .toLowerCase()
      .replace(/[\s-]+/g, replacement);
    return strict ? slug.replace(new RegExp(`[^a-z0-9${replacement}]`, "g"), "") : slug;
  },
};

export function extendPrimitives() {
  provide(Set.prototype, viaArray(["every", "some", "find", "reduce"]));
  provide(
    Set.prototype,
    viaArray(["filter", "map"], (entries) => new Set(entries)),
  );
  provide(Set.prototype, withReceiver(SET_METHODS));
  provide(Array.prototype, withReceiver(ARRAY_METHODS));
  provide(Number.prototype, withReceiver(NUMBER_METHODS));
  provide(String.prototype, withReceiver(STRING_METHODS));

  const iterator = Object.getPrototypeOf(Object.getPrototypeOf([].values()));
  provide(iterator, viaArray(["every", "some", "find", "reduce", "forEach"]));
  provide(
    iterator,
    viaArray(["filter", "map", "flatMap"], (entries) => entries.values()),
  );
  provide(iterator, withReceiver({ toArray: (entries) => [...entries] }));
  provide(globalThis, { Iterator: { prototype: iterator, from: (entries) => entries[Symbol.iterator]() } });

  provide(Array, { fromRange: (length, start = 0) => Array.from({ length }, (_, index) => index + start) });
  provide(Math, { clamp: (value, low, high) => Math.min(high, Math.max(value, low)) });
  provide(Math, { toRadians: (degrees) => (degrees * Math.PI) / 180 });
  provide(Number, { isNumeric: (value) => !Array.isArray(value) && value !== null && value !== "" && !isNaN(+value) });
  provide(RegExp, { escape: (text) => text.replace(/[-/\\^$*+?.()|[\]{}]/g, "\\$&") });
  provide(Promise, {
    withResolvers() {
      const resolvers = {};
      resolvers.promise = new Promise((resolve, reject) => Object.assign(resolvers, { resolve, reject }));
      return resolvers;
    },
  });
}
