import { host } from "./host.mjs";

let lastId = 0;

function run(entry, args) {
  if (entry.once) Hooks.off(entry.hook, entry.id);
  try {
    return entry.fn(...args);
  } catch (error) {
    Hooks.onError(`hook ${entry.hook}`, error);
  }
}

function listenersOf(hook, args) {
  host.onHook?.(hook, args);
  return [...(Hooks.events[hook] ?? [])];
}

export const Hooks = {
  events: {},

  on(hook, fn, { once = false } = {}) {
    (Hooks.events[hook] ??= []).push({ hook, id: ++lastId, fn, once });
    return lastId;
  },

  once: (hook, fn) => Hooks.on(hook, fn, { once: true }),

  off(hook, idOrListener) {
    Hooks.events[hook]?.findSplice(({ id, fn }) => id === idOrListener || fn === idOrListener);
  },

  call: (hook, ...args) => listenersOf(hook, args).every((entry) => run(entry, args) !== false),

  callAll(hook, ...args) {
    for (const entry of listenersOf(hook, args)) run(entry, args);
    return true;
  },

  onError(location, error) {
    host.report(error, location);
  },
};
