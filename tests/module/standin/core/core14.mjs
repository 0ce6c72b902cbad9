// What Foundry 14 adds to 13's globals, and which of them it deprecates.
import { ApplicationV2 } from "./applications.mjs";
import { ChatMessage } from "./chat.mjs";
import { deprecated, deprecateProperty } from "./deprecations.mjs";
import { useDetachedWindows } from "./detached.mjs";
import { Document } from "./document.mjs";
import { ActiveEffect, useCore14Effects } from "./effects.mjs";
import { asKeys, DataFieldOperator, ForcedDeletion, ForcedReplacement } from "./operators.mjs";
import { mergeObject, objectsEqual } from "./utils.mjs";

function mergeWithOperators(original, other = {}, { applyOperators, ...options } = {}) {
  if ("performDeletions" in options) deprecated("mergeObject's performDeletions", "applyOperators");
  if (!applyOperators) return mergeObject(original, other, options);
  return mergeObject(original, asKeys(foundry.utils.expandObject(other)), { ...options, performDeletions: true });
}

function buildRelativeUuid(target, relative) {
  const [uuid, base] = [target, relative].map((each) => each.uuid ?? each);
  return uuid.startsWith(`${base}.`) ? uuid.slice(base.length) : uuid;
}

function addGlobals() {
  foundry.data.operators = { DataFieldOperator, ForcedDeletion, ForcedReplacement };
  Object.assign(foundry.utils, { buildRelativeUuid, equals: objectsEqual, mergeObject: mergeWithOperators });
  Object.assign(globalThis, { _del: new ForcedDeletion(), _replace: ForcedReplacement.create });
  globalThis._loc = (key, data) => game.i18n.localize(key, data);
  CONST.ACTIVE_EFFECT_CHANGE_TYPES = {
    ...{ custom: 0, multiply: 10, add: 20, subtract: 20 },
    ...{ downgrade: 30, upgrade: 40, override: 50 },
  };
  CONST.ACTIVE_EFFECT_SHOW_ICON = { NEVER: 0, CONDITIONAL: 1, ALWAYS: 2 };
  const modes = ["public", "gm", "blind", "self", "ic"];
  CONFIG.ChatMessage.modes = Object.fromEntries(modes.map((mode) => [mode, { label: mode }]));
  ChatMessage.applyMode = ChatMessage.applyRollMode;
  ChatMessage.prototype.applyMode = ChatMessage.prototype.applyRollMode;
}

export function useCore14() {
  addGlobals();
  useCore14Effects();
  useDetachedWindows(ApplicationV2);
  for (const [owner, what, instead] of [
    [CONST, "CONST.ACTIVE_EFFECT_MODES", "the names of change types"],
    [CONST, "CONST.DICE_ROLL_MODES", "CONFIG.ChatMessage.modes"],
    [foundry.utils, "foundry.utils.objectsEqual", "foundry.utils.equals"],
    [ChatMessage, "ChatMessage.applyRollMode", "applyMode"],
    [ChatMessage.prototype, "ChatMessage#applyRollMode", "applyMode"],
    [Document.prototype, "Document#getRelativeUUID", "foundry.utils.buildRelativeUuid"],
    [ActiveEffect, "ActiveEffect.applyField", "applyChangeField"],
    [ActiveEffect, "ActiveEffect.getInitialDuration", "getEffectStart"],
    [ActiveEffect.prototype, "ActiveEffect#apply", "ActiveEffect.applyChange"],
  ]) {
    deprecateProperty(owner, what.match(/\w+$/)[0], what, instead);
  }
}
