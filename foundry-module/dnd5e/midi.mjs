/**
 * Casting under midi-qol. It runs a workflow around each of dnd5e's uses: it turns the dialog off, may give up after
 * the card is posted, makes the rolls itself, and starts further uses that belong to the same casting.
 */

/** @import { Plan } from "../types/protocol.js" */

import { MODULE, find } from "../core/ids.mjs";
import { tokenOf } from "./creatures.mjs";

export const MIDI = "midi-qol";

/** A workflow that gets to any of these has let its spell take effect. */
const UNDER_WAY = ["preWaitForAttackRoll", "preWaitForDamageRoll", "preApplyDynamicEffects"];

/** The hooks of midi-qol's that we listen to. */
export const MIDI_HOOKS = [
  ...UNDER_WAY,
  "preAoETargetConfirmation",
  "postWaitForAttackRoll",
  "preTargetSave",
  "preTargetDamageApplication",
  "isDamaged",
  "isHealed",
  "preCleanup",
].map((name) => `${MIDI}.${name}`);

/** The keys of `MidiQOL.configSettings()` that we read. Any value of any setting will do. */
export const MIDI_SETTINGS = ["singleConcentrationRoll"];

export const hasMidi = () => Boolean(game.modules.get(MIDI)?.active);

/**
 * midi-qol requires libWrapper, whose wrappers run around any that is made without it. Of two of one type, the later
 * runs first.
 * @param {string} path
 * @param {(this: any, wrapped: (...args: any[]) => any, ...args: any[]) => unknown} wrapper
 * @param {"WRAPPER" | "MIXED"} [type] Only a mixed one may leave the wrapped method uncalled.
 */
export function wrapAroundMidi(path, wrapper, type = "WRAPPER") {
  /** @type {any} */ (globalThis).libWrapper.register(MODULE, path, wrapper, type);
}

/** By workflow, while it may yet be given up. @type {WeakMap<object, {refund: () => void, resting?: boolean}>} */
const refundable = new WeakMap();

/** One click or macro call, however many uses midi-qol makes of it. It travels in the dialog's configuration. */
export class MidiCall {
  /** That of its latest use that went ahead. @type {any} */
  workflow;

  /**
   * Notes what the caller asked for, before midi-qol's settings add to it.
   * @param {any} usage
   * @param {any} dialog
   */
  constructor({ midiOptions }, dialog) {
    this.skipsDialogs = dialog.configure === false || midiOptions?.configureDialog === false;
    this.namesTargets = Boolean(midiOptions?.targetsToUse?.size);
  }

  /**
   * A workflow has taken the user's targets before the ruling, which may let them pick others.
   * @param {any} usage
   * @param {object[]} tokens
   */
  retarget({ workflow, midiOptions }, tokens) {
    const { template, affects } = workflow?.activity.target ?? {};
    if (this.namesTargets || template?.type || affects?.type === "self") return;
    // Where midi-qol repeats the use for each target, this one has only the first.
    workflow?.setTargets(new Set(midiOptions?.targetsToUse?.size ? tokens.slice(0, 1) : tokens));
  }

  /**
   * @param {any} usage One that dnd5e has gone on with.
   * @param {() => void} refund Called if midi-qol gives up before the spell takes effect.
   */
  watch({ workflow }, refund) {
    this.workflow = workflow;
    if (workflow) refundable.set(workflow, { refund });
  }
}

/** @param {any} workflow */
async function giveUp(workflow) {
  const { refund, resting } = refundable.get(workflow) ?? {};
  refundable.delete(workflow);
  if (!refund || resting) return;
  try {
    // midi-qol leaves the card of a spell that is out of range, and its buttons would cast that spell for nothing.
    await find(workflow.itemCardUuid)?.delete();
  } finally {
    refund();
  }
}

/** @type {Parameters<typeof wrapAroundMidi>[1]} */
async function useAsOneCall(use, usage = {}, dialog = {}, ...rest) {
  if (dialog[MODULE]) return use(usage, dialog, ...rest);
  const call = new MidiCall(usage, dialog);
  let results;
  try {
    return (results = await use(usage, { ...dialog, [MODULE]: call }, ...rest));
  } finally {
    // No hook tells that the checks after the card have failed.
    if (!results) await giveUp(call.workflow);
    // It waits for its template. The table may play the spell by hand instead, and clear the card away much later.
    Object.assign(refundable.get(call.workflow) ?? {}, { resting: true });
  }
}

export function watchMidiUses() {
  if (!hasMidi()) return;
  Hooks.once("ready", () => {
    const types = Object.entries(CONFIG.DND5E.activityTypes);
    for (const type of new Map(types.map(([type, { documentClass }]) => [documentClass, type])).values())
      wrapAroundMidi(`CONFIG.DND5E.activityTypes['${type}'].documentClass.prototype.use`, useAsOneCall);
  });
  Hooks.on("dnd5e.postUseActivity", (_activity, { workflow }, { summoned }) => {
    if (summoned?.length) refundable.delete(workflow);
  });
  Hooks.on(`${MIDI}.preAoETargetConfirmation`, (workflow) => void delete refundable.get(workflow)?.resting);
  for (const name of UNDER_WAY) Hooks.on(`${MIDI}.${name}`, (workflow) => void refundable.delete(workflow));
  Hooks.on(`${MIDI}.preCleanup`, giveUp);
}

/**
 * What marks a use that midi-qol started by itself, and that may be part of an earlier casting.
 * @typedef {object} Sequel
 * @property {Message} [card] That of the use that it follows at once: for one more target, or as a triggered activity.
 * @property {boolean} [consumes] It was triggered, and set to pay for itself.
 * @property {boolean} [tick] A spell's area or lasting effect acts again.
 * @property {boolean} [madeUp] For that, midi-qol made an item that is on nobody's sheet.
 */

/** @type {(item: Item, usage: any, dialog: any, message: any) => Sequel} */
export function sequelOf(item, usage, dialog, message) {
  const options = usage.midiOptions?.workflowOptions;
  if (!options) return {};
  // For each target, midi-qol repeats the whole use on dnd5e 5.3, and starts a use of its own on 6.
  const repeated = find(dialog[MODULE]?.workflow?.itemCardUuid);
  if (repeated) return { card: repeated };
  if (options.attackSplit) return { card: game.messages.get(message.data?.system?.origin) };
  if (usage.midiOptions.isTriggered)
    return { card: find(options.triggeringWorkflowId), consumes: usage.consume?.resources !== false };
  const tick = options.isOverTime || (options.noProvokeReaction && options.autoConsumeResource === "both");
  return tick && item.type === "spell" ? { tick: true, madeUp: Boolean(item.flags[MIDI]?.syntheticItem) } : {};
}

/**
 * Whether midi-qol can have posted a further card for one casting: for another target of an attack, or for an activity
 * that the first one triggers.
 * @param {{type: string, id?: string} | undefined} first The activity on the casting's first card.
 * @param {{type: string, id?: string} | undefined} further
 */
export function mayBeSequel(first, further) {
  return hasMidi() && (further?.type === "attack" || further?.id !== first?.id);
}

/**
 * A workflow would roll against whomever the user has targeted by now, and apply its damage there.
 * @type {(targets: Plan["targets"]) => object} What to add to the use's configuration.
 */
export function aimWorkflow(targets = []) {
  const tokens = targets.flatMap(({ actor }) => (find(actor) && tokenOf(find(actor), game.scenes.viewed)) ?? []);
  const targetsToUse = new Set(tokens.map((token) => token.object ?? token));
  return hasMidi() && tokens.length ? { midiOptions: { targetsToUse, ignoreUserTargets: true } } : {};
}

/**
 * midi-qol copies an item before dnd5e asks who owns it.
 * @param {() => Item} lend Makes a copy that this user may use.
 */
export function lendToMidi(lend) {
  return hasMidi() ? Object.defineProperty(lend(), "clone", { value: lend }) : lend();
}

/** @type {(config: any) => Message | null} The card of the workflow that a roll is made for. */
export const cardOfWorkflow = (config) => find(config.workflow?.itemCardUuid);

/** @type {(roll: any) => boolean} A workflow's rolls go on its card, and get no messages of their own. */
export const isWorkflowAttack = (roll) => roll.options[MIDI]?.rollType === "attack";

/**
 * @param {(card: Message, item: Item) => Partial<Plan> | undefined} planFor
 * @param {(card: Message, item: Item) => boolean} hindersSave
 */
export function followPlansInWorkflows(planFor, hindersSave) {
  const planOf = (/** @type {any} */ workflow) => planFor(find(workflow.itemCardUuid), workflow.item) ?? {};
  /** @type {WeakMap<object, () => void>} */
  const restorers = new WeakMap();

  // For this one step the workflow's copy of the activity has no attack, so midi-qol takes every target as hit.
  Hooks.on(`${MIDI}.preWaitForAttackRoll`, (workflow) => {
    const { activity } = workflow;
    const { attack, actionType } = activity;
    if (!attack || planOf(workflow).attack !== "skip") return;
    Object.defineProperty(activity, "actionType", { value: actionType, configurable: true });
    activity.attack = undefined;
    restorers.set(workflow, () => (activity.attack = attack));
  });
  Hooks.on(`${MIDI}.postWaitForAttackRoll`, (workflow) => void restorers.get(workflow)?.());

  // The save may be rolled in another browser or by another module, and only this setting goes with every request.
  Hooks.on(`${MIDI}.preTargetSave`, (_target, workflow, save) => {
    if (hindersSave(find(workflow.itemCardUuid), workflow.item)) save.disadvantage = true;
  });
}

/**
 * midi-qol offers a spell as a reaction only while the sheet shows a slot for it, and has no hook that tells who is
 * reacting. So a caster who has none left is shown one, which is never stored.
 * @param {(actor: Actor) => boolean} ignoresSlots Whether nothing would spend that slot.
 */
export function offerReactionsWithoutSlots(ignoresSlots) {
  if (!hasMidi()) return;
  wrapAroundMidi("CONFIG.Actor.documentClass.prototype.prepareData", function (prepare, ...args) {
    prepare(...args);
    const { spells } = this.system;
    const needed = spells ? Math.max(0, ...this.items.map(reactionLevel)) : 0;
    const serves = (/** @type {any} */ slot) => slot.value > 0 && slot.level >= needed;
    const slot = needed && !Object.values(spells).some(serves) && spells[`spell${needed}`];
    if (slot && ignoresSlots(this)) slot.value = 1;
  });
}

/** @type {(item: Item) => number} The level of a spell that is cast as a reaction, or 0. */
function reactionLevel({ type, system }) {
  const reacts = (/** @type {Activity} */ { activation }) => activation?.type?.startsWith("reaction");
  return type === "spell" && system.activities?.some(reacts) ? system.level : 0;
}
