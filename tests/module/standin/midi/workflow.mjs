// The steps of a use from its card on, under midi-qol's names, each between its two hooks.
import { dealDamage } from "./damage.mjs";
import { offerReactions } from "./reactions.mjs";
import { attackEachTarget, useTriggered } from "./sequels.mjs";
import { settings } from "./settings.mjs";
import { callHooks, handlers, playerFor, runAs } from "./socket.mjs";

const UNASKED = [{ configure: false }, { create: false }];
const unasked = () => foundry.utils.deepClone(UNASKED);

handlers.rollSave = async ({ actorUuid, ability, disadvantage }) => {
  const [roll] = await fromUuidSync(actorUuid).rollSavingThrow({ ability, disadvantage }, { configure: false });
  return roll.total;
};

/** Each gives the next step, or nothing to wait for the user. */
const STEPS = {
  Start: (flow) => (flow.activity.target.template.type ? "AwaitTemplate" : "AoETargetConfirmation"),
  AwaitTemplate: (flow) => flow.templates.length > 0 && "AoETargetConfirmation",

  async AoETargetConfirmation(flow) {
    if (await globalThis.MidiQOL.answers.confirmTargets(flow)) return "ValidateRoll";
    await flow.refundAndDeleteCard();
    return "Abort";
  },

  ValidateRoll: (flow) => ([...flow.targets].some((token) => token.outOfRange) ? "RollFinished" : "PreambleComplete"),

  async PreambleComplete(flow) {
    if (!(await callHooks("targetingComplete", flow))) return "Abort";
    const { deferredConcentration: deferred, actor } = flow;
    if (deferred) {
      const effect = await actor.beginConcentrating(flow.activity, { "flags.dnd5e.scaling": deferred.scaling });
      await flow.chatCard.update({ "system.concentration": effect.id });
      if (deferred.end) await actor.endConcentration(deferred.end);
    }
    return "WaitForAttackRoll";
  },

  async WaitForAttackRoll(flow) {
    const { line, attackPerTarget, autoRollAttack } = settings();
    if (flow.attackRoll) return "AttackRollComplete";
    const splits = line !== "5.3" && attackPerTarget && flow.targets.size > 1 && !flow.workflowOptions.attackSplit;
    if (splits && flow.activity.type === "attack") return attackEachTarget(flow).then(() => "RollFinished");
    if (flow.activity.attack) return autoRollAttack && (await flow.makeAttackRoll()) && "AttackRollComplete";
    flow.hitTargets = new Set(flow.targets);
    return "WaitForDamageRoll";
  },

  async AttackRollComplete(flow) {
    const { attackRoll: roll } = flow;
    const hits = ({ actor }) => roll.isCritical || roll.total >= actor.system.attributes.ac.value;
    for (const token of [...flow.targets].filter(hits)) await offerReactions(token.actor);
    flow.hitTargets = new Set([...flow.targets].filter(hits));
    return flow.hitTargets.size || !flow.targets.size ? "WaitForDamageRoll" : "RollFinished";
  },

  async WaitForDamageRoll(flow) {
    const { activity } = flow;
    if (!activity.getDamageConfig?.().rolls.length) return "WaitForSaves";
    if (!flow.damageRolls && settings().autoRollDamage !== "none") await flow.makeDamageRolls();
    return flow.damageRolls && "WaitForSaves";
  },

  async WaitForSaves(flow) {
    const { save } = flow.activity;
    if (save && settings().autoCheckSaves === "none") return "RollFinished";
    const dc = save?.dc.value ?? flow.activity._dc;
    for (const token of save ? flow.hitTargets : []) {
      const details = { actorUuid: token.actor.uuid, ability: save.ability.first() };
      await callHooks("preTargetSave", token, flow, details);
      if ((await runAs(playerFor(token.actor), "rollSave", details)) >= dc) flow.saves.add(token);
    }
    return "AllRollsComplete";
  },

  async AllRollsComplete(flow) {
    if (flow.damageRolls && flow.hitTargets.size) await dealDamage(flow);
    return "ApplyDynamicEffects";
  },

  ApplyDynamicEffects: () => "RollFinished",
  RollFinished: () => "Cleanup",

  async Abort(flow) {
    flow.aborted = true;
    await flow.chatCard?.delete();
    return "Cleanup";
  },

  Cleanup: () => "Completed",
  Completed: async (flow) => void (flow.aborted || (await useTriggered(flow))),
};

export class Workflow {
  /** The real class has these in its methods, where the self-check looks for them. */
  static names = `AoETargetConfirmation WaitForAttackRoll WaitForDamageRoll preTargetSave preTargetDamageApplication
    isDamaged isHealed ApplyDynamicEffects Cleanup`;

  /** By the uuid of its card. */
  static workflows = new Map();
  static getWorkflow = (uuid) => Workflow.workflows.get(uuid) ?? Workflow.#restore(fromUuidSync(uuid));

  /** After a reload, or in another browser, a workflow is read back from its card. Here it loses its targets. */
  static #restore(card) {
    const flow = new Workflow(card.getAssociatedActivity(), { targetsToUse: [], workflowOptions: {} });
    flow.register(card);
    flow.attackRoll = card.rolls.find(({ options }) => options["midi-qol"].rollType === "attack");
    flow.step = card.flags["midi-qol"]?.step;
    return flow;
  }

  templates = [];
  hitTargets = new Set();
  saves = new Set();

  constructor(activity, { targetsToUse, workflowOptions }) {
    this.activity = activity;
    this.targets = new Set(targetsToUse ?? game.user.targets);
    this.workflowOptions = workflowOptions;
  }

  get item() {
    return this.activity.item;
  }

  get actor() {
    return this.activity.actor;
  }

  get chatCard() {
    return fromUuidSync(this.itemCardUuid);
  }

  setTargets(targets) {
    this.targets = new Set(targets);
  }

  register(card) {
    this.id = this.itemCardUuid = card.uuid;
    Workflow.workflows.set(this.id, this);
  }

  hasRightTargets() {
    const { attack, target } = this.activity;
    return settings().requiresTargets === "none" || !attack || target.template.type || this.targets.size > 0;
  }

  async refundAndDeleteCard() {
    const { deltas } = this.chatCard.system;
    if (deltas) await this.activity.refund(deltas);
    await this.chatCard.delete();
  }

  /** A listener that returns false ends the workflow. Once it is aborting, only the hooks before a step fire. */
  async run(first) {
    for (let next = first; next; next = await STEPS[this.step](this)) {
      const aborting = this.aborted || next === "Abort";
      if (next === this.step) continue;
      if (this.step && !aborting) await callHooks(`post${this.step}`, this);
      const allowed = await callHooks(`pre${next}`, this);
      if (!aborting && (this.aborted || !allowed)) return this.run(this.aborted ? "Abort" : "RollFinished");
      this.step = next;
    }
    await this.chatCard?.update({ "flags.midi-qol": { step: this.step, activityUuid: this.activity.uuid } });
  }

  async makeAttackRoll() {
    [this.attackRoll] = await this.activity.rollAttack({ workflow: this }, ...unasked());
    this.attackRoll.options["midi-qol"] = { rollType: "attack" };
    await this.showRolls();
    return this.attackRoll;
  }

  async makeDamageRolls() {
    const config = { workflow: this, isCritical: this.attackRoll?.isCritical };
    this.damageRolls = await this.activity.rollDamage(config, ...unasked());
    for (const { options } of this.damageRolls ?? []) options["midi-qol"] = { rollType: "defaultDamage" };
    await this.showRolls();
  }

  /** Rolls go on the use's own card, and get no messages. */
  showRolls() {
    const rolls = [this.attackRoll ?? [], this.damageRolls ?? []].flat();
    return this.chatCard.update({ rolls: rolls.map((roll) => JSON.stringify(roll)) });
  }

  // The card's buttons. dnd5e hands them the sheet's activity, scaled as on the card.

  async pressAttack(activity = this.activity) {
    this.activity = activity;
    await this.makeAttackRoll();
    if (this.step === "WaitForAttackRoll") await this.run(this.step);
  }

  async pressDamage(activity) {
    this.activity = activity;
    await this.makeDamageRolls();
    if (this.step === "WaitForDamageRoll") await this.run(this.step);
  }

  pressPlaceTemplate() {
    this.templates.push({});
    return this.run(this.step);
  }
}
