/**
 * Makes dnd5e's `Activity#use` wait for a ruling. Its hooks cannot be awaited, but its dialog is, so a casting's
 * dialog class is replaced with one that waits for the ruling.
 */

/** @import { Plan } from "../types/protocol.js" */

import { MODULE, find } from "../core/ids.mjs";
import { t } from "../views/text.mjs";
import { bodyOf, originalOf } from "./bodies.mjs";
import { makeRoomToConcentrate } from "./concentration.mjs";
import { leaveToRuling, spareMaterials, touchesSlots } from "./consumption.mjs";
import { scalingFor } from "./features.mjs";
import { identifierOf } from "./fields.mjs";
import { keepItemOnCard, pointCardAt, visibilityOf } from "./messages.mjs";
import { aimWorkflow, lendToMidi, sequelOf } from "./midi.mjs";
import { baseLevel, castingActivities, isCopiedScroll, isSupplied } from "./spell.mjs";
import { aimMessage } from "./targets.mjs";

/** Where a use's configuration keeps the profile of each kind of activity. @type {Record<string, string>} */
const PROFILES = { summon: "summons.profile", enchant: "enchantmentProfile", transform: "transform.profile" };

/** Usage configs that may go ahead, each with a callback for whether it did. @type {WeakMap<object, (went: boolean) => void>} */
const approved = new WeakMap();
/** @type {WeakMap<object, () => void>} */
const finishing = new WeakMap();
const unruled = new WeakSet();
const watched = new WeakSet();

/** One use of a spell's activity, on dnd5e's throwaway copy of the item. */
export class Use {
  #chosen = false;
  #supplier;
  #targeted = new Set(game.user.targets);
  /** @type {import("./midi.mjs").MidiCall | undefined} */
  #call;

  /**
   * @param {Activity} activity
   * @param {any} usage
   * @param {any} dialog
   * @param {any} message
   */
  constructor(activity, usage, dialog, message) {
    this.activity = activity;
    this.item = activity.item;
    this.actor = activity.item.actor;
    this.#supplier = (isSupplied(this.item) && this.item.system.linkedActivity?.item) || this.item;
    this.usage = usage;
    this.message = message;
    this.dialog = dialog;
    // A module that restarts a use hands back the configuration of the first try.
    const first = dialog.applicationClass?.[MODULE] ?? dialog;
    this.asked = { configure: first.configure, applicationClass: first.applicationClass };
    this.#call = dialog[MODULE];
    this.sequel = sequelOf(this.item, usage, dialog, message);
  }

  /** Only the caller can waive a choice. midi-qol turns the dialog off for every use that it can pay for. */
  get skipsDialogs() {
    return this.#call?.skipsDialogs ?? this.asked.configure === false;
  }

  get visibility() {
    return visibilityOf(this.message.rollMode ?? this.message.messageMode);
  }

  /**
   * Puts a flag of ours on the card that dnd5e will post.
   * @param {string} key
   * @param {unknown} value
   * @param {string} [flavor] Shown even with the module off.
   */
  flagCard(key, value, flavor) {
    foundry.utils.setProperty(this.message, `data.flags.${MODULE}.${key}`, value);
    if (flavor) this.message.data.flavor = flavor;
  }

  /** @param {() => Promise<boolean>} decide Whether the spell goes off. It must not reject. */
  waitFor(decide) {
    const create = async () => {
      if (!(await decide())) throw new Error("The cast was stopped.");
    };
    Object.assign(this.dialog, { configure: true, applicationClass: { create, [MODULE]: this.asked } });
    // Any number makes dnd5e go through its dialog step, even for a cantrip.
    if (this.usage.scaling === false) this.usage.scaling = 0;
  }

  /** A wand that takes more charges for a higher level asks for them in dnd5e's own dialog. */
  get asksForCharges() {
    const cast = isSupplied(this.item) && this.item.system.linkedActivity;
    return Boolean(cast && cast.consumption.scaling.allowed && !touchesSlots(cast)) && !this.skipsDialogs;
  }

  /** Whether dnd5e's own dialog has a choice that ours lacks, such as what to summon. */
  get hasNativeChoices() {
    const { activity, usage, asked } = this;
    const replaces = usage.concentration?.end && this.actor.concentration.effects.size > 1;
    const foreign = asked.applicationClass !== activity.metadata.usage.dialog;
    return !this.skipsDialogs && !this.#chosen && (activity.type in PROFILES || replaces || foreign);
  }

  /**
   * @param {number} [level] Without one, the dialog asks for the charges, which set it.
   * @returns {Promise<boolean>} False if the user closed dnd5e's dialog.
   */
  async makeNativeChoices(level) {
    const charges = level === undefined;
    if (!charges && !this.hasNativeChoices) return true;
    if (!charges) this.#setLevel(level);
    this.#chosen = true;
    const display = { ...this.dialog.options?.display, scaling: charges, consume: charges && { spellSlot: false } };
    try {
      await this.asked.applicationClass.create(this.#current, this.usage, { ...this.dialog.options, display });
      return true;
    } catch {
      return false;
    }
  }

  /** Each change to the copy makes its activities anew. */
  get #current() {
    return this.item.system.activities.get(this.activity.id);
  }

  /**
   * dnd5e picks an enchantment or a creature before it knows the level, so one that does not fit is picked again.
   * @param {number} level
   */
  #setLevel(level) {
    const { item, usage } = this;
    const base = item.type === "spell" || isCopiedScroll(item) ? baseLevel(item) : undefined;
    if (base === 0) return;
    const scaling = base ? Math.min(9, Math.max(level, base)) - base : scalingFor(this.activity, level);
    usage.scaling = scaling;
    if (base && item.type === "spell") usage.spell = { ...usage.spell, slot: `spell${base + scaling}` };
    const scroll = base && item.type !== "spell" && { "flags.dnd5e.spellLevel.value": base + scaling };
    if (scroll || scaling !== (item.flags.dnd5e?.scaling ?? 0))
      this.#changeCopy({ "flags.dnd5e.scaling": scaling, ...scroll });

    const path = PROFILES[this.activity.type];
    if (!path) return;
    if (!fittingProfiles(this.#current).length) this.#switchToFittingActivity();
    const ids = fittingProfiles(this.#current);
    if (!ids.length) return;
    const chosen = foundry.utils.getProperty(usage, path);
    // dnd5e 6 may offer a transformation with no form at all.
    const formless = !chosen && this.activity.transform?.formless;
    if (!formless && !ids.includes(chosen)) foundry.utils.setProperty(usage, path, ids[0]);
  }

  /** The 2024 Find Steed has one activity for the lower levels and another for the higher. */
  #switchToFittingActivity() {
    const { id, type, profiles, effects } = this.#current;
    const fits = (/** @type {Activity} */ other) => other.type === type && fittingProfiles(other).length > 0;
    const other = (profiles ?? effects).length > 0 && castingActivities(this.item).find(fits);
    if (!other) return;
    // dnd5e goes on with the id that was clicked, so that activity becomes a copy of the other.
    pointCardAt(this.message, other);
    this.#changeCopy({ [`system.activities.${id}`]: { ...other.toObject(), _id: id } });
  }

  /**
   * @param {Partial<Plan> & {level: number}} plan
   * @param {(went: boolean) => void} [onOutcome] Told whether dnd5e went on with the spell or gave up, and told again
   *   if midi-qol then gives up.
   */
  allow(plan, onOutcome = () => {}) {
    const { usage } = this;
    this.#setLevel(plan.level);
    if (plan.repeat) usage.consume = false;
    if (plan.materials === false) spareMaterials(this.activity, usage);
    if (plan.concentration === false && usage.concentration) usage.concentration.begin = false;
    if (usage.concentration?.begin) makeRoomToConcentrate(this.actor, usage.concentration);
    if (plan.attack === "skip" && this.activity.type === "attack") usage.subsequentActions = false;
    this.#reshape(plan);
    this.castWith(plan.ability);
    if (plan.targets?.length) aimMessage(this.message, plan.targets);
    else this.#followNewTargets();
    watchConsumption(this.activity);
    approved.set(usage, (went) => {
      onOutcome(went);
      if (went) this.#call?.watch(usage, () => onOutcome(false));
    });
  }

  /** dnd5e and midi-qol note the user's targets at the click, and the user may have marked others since. */
  #followNewTargets() {
    const tokens = [...game.user.targets].filter(({ actor }) => actor);
    const same = game.user.targets.size === this.#targeted.size && tokens.every((token) => this.#targeted.has(token));
    if (same || !tokens.length) return;
    const targets = tokens.map(({ actor, name }) => ({ actor: actor.uuid, name }));
    aimMessage(this.message, targets);
    this.#call?.retarget(this.usage, tokens);
  }

  /** @param {() => void} onFinished Called once dnd5e has posted its card, which is some writes after the outcome. */
  whenFinished(onFinished) {
    finishing.set(this.usage, onFinished);
  }

  /** Lets a use that is no casting go on as it is, with nothing spent. */
  goUnpaid() {
    this.usage.consume = false;
    this.usage.hasConsumption = this.message.hasConsumption = false;
    unruled.add(this.usage);
  }

  /** @param {Partial<Plan>} plan */
  #reshape({ range_multiplier: range = 1, target_multiplier: targets = 1, permanent }) {
    const { item, activity } = this;
    /** @type {Record<string, unknown>} */
    const changes = {};
    const home = (/** @type {string} */ field) =>
      `system.${item.type === "spell" && !activity[field].override ? "" : `activities.${activity.id}.`}${field}`;
    const multiply = (/** @type {string} */ path, /** @type {number} */ factor) => {
      const formula = foundry.utils.getProperty(item._source, path);
      if (factor !== 1 && formula) changes[path] = `(${formula}) * ${factor}`;
    };
    multiply(`${home("range")}.value`, range);
    multiply(`${home("target")}.affects.count`, targets);
    if (permanent) changes[`${home("duration")}.units`] = "disp";
    // A scroll may be gone by the time that its card's buttons are used.
    const usedUp = this.#supplier.system.uses?.autoDestroy;
    if (usedUp || !this.actor.items.has(item.id)) keepItemOnCard(this.message, item);
    if (Object.keys(changes).length) this.#changeCopy(changes);
  }

  /** @param {Plan["ability"]} ability Sets the save DC on the card, and the rolls that follow at once. */
  castWith(ability) {
    if (ability && this.item.type === "spell" && ability !== this.activity.spellcastingAbility)
      this.#changeCopy({ "system.ability": ability });
  }

  /** @param {Record<string, unknown>} changes */
  #changeCopy(changes) {
    const { item } = this;
    // As dnd5e does when it scales the copy.
    this.actor._embeddedPreparation = true;
    item.updateSource(changes);
    delete this.actor._embeddedPreparation;
    item.prepareFinalAttributes();
  }

  /** A house rule leaves this use to dnd5e, so its dialog comes after all. @returns {Promise<boolean>} */
  async goUnruled() {
    try {
      const { applicationClass, configure } = this.asked;
      if (configure !== false && !this.#chosen)
        await applicationClass.create(this.activity, this.usage, this.dialog.options);
    } catch {
      return false;
    }
    unruled.add(this.usage);
    return true;
  }

  /**
   * Lets a later activity of a spell go on by itself, at the level of the casting that it follows.
   * @param {number} level
   */
  follow(level) {
    if (this.item.type !== "spell" || !baseLevel(this.item) || levelChosen(this)) return;
    this.usage.spell = { ...this.usage.spell, slot: `spell${Math.min(9, Math.max(level, baseLevel(this.item)))}` };
    // dnd5e's picker lists only slots, and would change the level.
    this.dialog.options = { ...this.dialog.options, display: { ...this.dialog.options?.display, scaling: false } };
  }

  get tracksConcentration() {
    return !game.settings.get("dnd5e", "disableConcentration");
  }

  get isConcentratedOn() {
    return [...(this.actor.concentration?.items ?? [])].some((item) => identifierOf(item) === identifierOf(this.item));
  }
}

/** @type {(activity: Activity) => string[]} The ids of the enchantments, creatures or forms that its level allows. */
function fittingProfiles(activity) {
  return (activity.availableEnchantments ?? activity.availableProfiles ?? []).map((/** @type {any} */ { _id }) => _id);
}

/** @param {Use} use */
function levelChosen({ usage, item }) {
  return /^spell\d$/.test(usage.spell?.slot) && usage.spell.slot !== `spell${baseLevel(item)}`;
}

/**
 * No hook tells that dnd5e gave up on a use, but every way of doing so is inside `consume`.
 * @param {Activity} activity
 */
function watchConsumption(activity) {
  const prototype = Object.getPrototypeOf(activity);
  if (watched.has(prototype)) return;
  watched.add(prototype);
  const parent = Object.hasOwn(prototype, "consume")
    ? { consume: prototype.consume }
    : Object.getPrototypeOf(prototype);
  prototype.consume = async function (/** @type {any} */ usage, /** @type {any[]} */ ...rest) {
    let updates = false;
    try {
      return (updates = await parent.consume.call(this, usage, ...rest));
    } finally {
      approved.get(usage)?.(updates !== false);
      approved.delete(usage);
    }
  };
}

/**
 * @param {(use: Use) => boolean | void} onUse Runs before anything is spent. False stops the use.
 * @param {(activity: Activity, usage: any) => boolean} mayGoUnruled Decides on a use that never went through `waitFor`.
 */
export function listenForUses(onUse, mayGoUnruled) {
  Hooks.on("dnd5e.preUseActivity", (activity, usage, dialog, message) =>
    onUse(new Use(activity, usage, dialog, message)),
  );
  Hooks.on("dnd5e.preActivityConsumption", (activity, usage, message) => {
    if (!approved.has(usage)) return unruled.has(usage) || mayGoUnruled(activity, usage);
    leaveToRuling(activity, usage, message);
  });
  Hooks.on("dnd5e.postUseActivity", (_activity, usage) => void finishing.get(usage)?.());
}

/**
 * Uses the spell that a plan names. One that is not on the sheet is cast from a copy that is never stored.
 * @param {Actor} actor
 * @param {Plan} plan
 * @param {object} usage
 * @param {object} message
 */
export async function usePlanned(actor, plan, usage, message) {
  const spell = plannedSpell(actor, plan) ?? (await borrowSpell(bodyOf(actor), plan));
  const item = plan.wielder && !spell.isOwner ? lentCopy(spell) : spell;
  const choices = castingActivities(item).filter((activity) => activity.canUse);
  const activity = item.system.activities.get(plan.activity) ?? (choices.length === 1 ? choices[0] : null);
  return (activity ?? item).use({ ...usage, ...aimWorkflow(plan.targets) }, {}, message);
}

/**
 * A copy that a wielder can use. It stays the caster's spell, so every number is theirs. The use writes nothing to the
 * caster, and dnd5e lets a card's author press its buttons.
 * @param {Item} spell
 */
function lentCopy(spell) {
  const lend = () => Object.defineProperty(spell.clone({}, { keepId: true }), "isOwner", { value: true });
  return lendToMidi(lend);
}

/**
 * @param {Actor} actor
 * @param {Plan} plan
 */
function plannedSpell(actor, plan) {
  const named = find(plan.item);
  if (named?.actor && originalOf(named.actor) === originalOf(actor)) return named;
  const items = [...bodyOf(actor).items, ...originalOf(actor).items];
  const own = items.find((item) => item.type === "spell" && !isSupplied(item) && identifierOf(item) === plan.spell);
  // After an import, a wand's spell or a feature has a new id too.
  return own ?? (plan.item ? items.find((item) => item.system.activities && identifierOf(item) === plan.spell) : null);
}

/**
 * @param {Actor} actor
 * @param {Plan} plan
 */
async function borrowSpell(actor, plan) {
  const source = plan.source ? await fromUuid(plan.source) : null;
  if (source?.type !== "spell") {
    throw new Error(t("{spell} is neither on the sheet nor in a compendium that you can open.", { spell: plan.name }));
  }
  const data = foundry.utils.mergeObject(source.toObject(), {
    _id: foundry.utils.randomID(),
    "_stats.compendiumSource": plan.source,
    "system.method": "spell",
  });
  const item = new CONFIG.Item.documentClass(data, { parent: actor });
  item.prepareFinalAttributes();
  return item;
}
