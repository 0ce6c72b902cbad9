// What midi-qol does before and after dnd5e's `Activity#use`.
import { settings } from "./settings.mjs";
import { callHooks } from "./socket.mjs";
import { Workflow } from "./workflow.mjs";

const { deepClone } = foundry.utils;

function consumesUnasked({ item }) {
  return ["both", item.type === "spell" ? "spell" : "item"].includes(settings().consumeResource);
}

/** The imitation of dnd5e cannot try a payment, so this looks only at the slot. */
function canPay(activity, usage) {
  const { consume, spell } = activity._prepareUsageConfig(usage);
  return !consume?.spellSlot || activity.actor.system.spells[spell.slot]?.value > 0;
}

/** The next line lets dnd5e begin a use, cancels it in the hook, and starts it again. */
const isRestarted = () => settings().line === "next";

function workflowOfButton({ event }) {
  const card = game.messages.get(event?.target?.closest("[data-message-id]")?.dataset.messageId);
  return card && Workflow.getWorkflow(card.uuid);
}

const withWorkflow = (Base) =>
  class extends Base {
    async use(usage = {}, dialog = {}, message = {}) {
      if (usage.relaunched) return super.use(usage, dialog, message);
      if (isRestarted()) await super.use({ ...usage, toRestart: true }, dialog, message);
      const { line, attackPerTarget } = settings();
      if (line !== "5.3" || !attackPerTarget || !this.attack || !game.user.targets.size)
        return this.#useOnce(usage, dialog, message);

      let results;
      for (const target of [...game.user.targets]) {
        const single = deepClone(usage);
        single.midiOptions = { ...single.midiOptions, targetsToUse: new Set([target]) };
        const reset = deepClone(dialog);
        delete reset.configure;
        if (!(results = await this.#useOnce(single, reset, message))) break;
      }
      return results;
    }

    async #useOnce(usage, dialog, message) {
      if (!this.item.isOwner) return void ui.notifications.error("You may not use this activity.");
      const options = (usage.midiOptions = { workflowOptions: {}, ...usage.midiOptions });
      const activity = this.item.clone({}, { keepId: true }).system.activities.get(this.id);
      const workflow = (usage.workflow = new Workflow(activity, options));
      if (options.configureDialog === false) dialog.configure = false;
      if (dialog.configure !== true && consumesUnasked(activity)) dialog.configure = !canPay(activity, usage);
      if (!(await callHooks("preItemRollV2", { workflow, usage, dialog, message }))) return false;
      if (options.spellLevel && activity.isSpell) usage.spell = { slot: `spell${options.spellLevel}` };

      const results = await (isRestarted()
        ? activity.use({ ...usage, relaunched: true }, dialog, message)
        : super.use.call(activity, usage, dialog, message));
      if (!results) return false;
      workflow.register(results.message);
      if (!workflow.hasRightTargets()) return void (await workflow.refundAndDeleteCard());
      workflow.templates = results.templates.flat();
      await workflow.run("Start");
      return results;
    }

    /** The workflow makes the rolls, whatever `subsequentActions` says. */
    _triggerSubsequentActions() {}

    /** Once its workflow has ended, a card's Attack button starts a new use. */
    rollAttack(config = {}, ...rest) {
      const workflow = workflowOfButton(config);
      if (!workflow) return super.rollAttack(config, ...rest);
      return workflow.step === "Completed" ? this.use({ event: config.event }) : workflow.pressAttack(this);
    }

    rollDamage(config = {}, ...rest) {
      return workflowOfButton(config)?.pressDamage(this) ?? super.rollDamage(config, ...rest);
    }
  };

/** A Cast activity hands its configuration on to the spell, and a Forward activity to another activity. */
const withoutWorkflow = (Base) =>
  class extends Base {
    use(usage = {}, dialog = {}, message = {}) {
      usage.midiOptions ??= { workflowOptions: {} };
      return super.use(usage, dialog, message);
    }
  };

export function useMidiActivities() {
  for (const [type, entry] of Object.entries(CONFIG.DND5E.activityTypes)) {
    if (type === "order") continue;
    const extend = ["cast", "forward"].includes(type) ? withoutWorkflow : withWorkflow;
    entry.documentClass = extend(entry.documentClass);
  }
  Hooks.on("dnd5e.preUseActivity", (_activity, usage) => !usage.toRestart);
  Hooks.on("dnd5e.activityConsumption", (activity, { workflow, concentration, scaling }) => {
    if (!workflow) return;
    workflow.activity = activity;
    if (settings().line === "5.3" || !concentration?.begin) return;
    workflow.deferredConcentration = { scaling, end: concentration.end };
    concentration.begin = false;
  });
}
