// What Foundry 14 deprecates is an error when a module uses it. The game system and tests may still do so.
import { host } from "./host.mjs";

const CORE = new URL("./", import.meta.url).href;

function callerOfCore() {
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = 30;
  const { stack } = new Error();
  Error.stackTraceLimit = stackTraceLimit;
  return stack.split("\n").find((frame) => frame.includes("://") && !frame.includes(CORE)) ?? "";
}

function report(what, instead) {
  Hooks.onError("a deprecated call", new Error(`Foundry 14 deprecates ${what}: use ${instead}`));
}

export function deprecated(what, instead) {
  if (!(host.generation >= 14)) return;
  const caller = callerOfCore();
  if (host.modules.some(({ base }) => base && caller.includes(base))) report(what, instead);
}

/** Makes reading a property deprecated. It gives what it did before, unless `read` says otherwise. */
export function deprecateProperty(owner, name, what, instead, read) {
  const value = read ? undefined : owner[name];
  Object.defineProperty(owner, name, {
    configurable: true,
    enumerable: false,
    get() {
      deprecated(what, instead);
      return read ? read(this) : value;
    },
    set(replacement) {
      Object.defineProperty(this, name, { value: replacement, writable: true, configurable: true });
    },
  });
}

/** Such a key in a module's own flags is that module's doing, even when it is the game system that sends it. */
export function checkSpecialKeys(changes, path = "") {
  if (!(host.generation >= 14)) return;
  for (const [key, value] of Object.entries(changes)) {
    const here = `${path}${key}`;
    if (/(^|\.)[-=]=/.test(key)) {
      const isModules = host.modules.some(({ manifest }) => here.startsWith(`flags.${manifest.id}.`));
      (isModules ? report : deprecated)(`the key ${here}`, "_del or _replace");
    } else if (value?.constructor?.name === "Object") checkSpecialKeys(value, `${here}.`);
  }
}

const OLD_DURATION = ["seconds", "rounds", "turns", "startTime", "startRound", "startTurn", "combat"];

/** @param data The expanded data of a new effect, or of changes to one. */
export function checkEffectShape({ changes, system, duration = {} }) {
  if (changes) deprecated("an effect's changes", "system.changes");
  if (system?.changes?.some?.((change) => "mode" in change)) deprecated("a change's mode", "its type");
  for (const key of OLD_DURATION.filter((name) => name in duration)) {
    deprecated(`an effect's duration.${key}`, "duration.value, duration.units and start");
  }
}
