/** A cast, from the click on dnd5e's button to the ruling that lets it go off. */

/** @import { Cast, Submit } from "../types/protocol.js" */
/** @import { OpenRuling } from "../core/cards.mjs" */
/** @import { Use } from "../dnd5e/use.mjs" */

import { newId } from "../client/connection.mjs";
import { isAway, messageOf } from "../core/errors.mjs";
import { MODULE } from "../core/ids.mjs";
import { tableId } from "../core/pairing.mjs";
import { enqueue } from "../core/queue.mjs";
import { panelOf, stateOf } from "../core/state.mjs";
import { listenForBareSpells, plainActivity } from "../dnd5e/bare.mjs";
import { userTargets } from "../dnd5e/creatures.mjs";
import { isCaster, readSheet } from "../dnd5e/sheet.mjs";
import { levelAskedFor, readCast, sourceOfUse } from "../dnd5e/spell.mjs";
import { listenForUses } from "../dnd5e/use.mjs";
import { askToCastAnyway } from "../ui/dialogs.mjs";
import { notify, notifyOnce, notifyFailure } from "../ui/notices.mjs";
import { t } from "../views/text.mjs";
import { withChoices } from "./actions.mjs";
import { lastCasting, noteCasting, noteFollowUp, running } from "./castings.mjs";
import { answerQuestions, goesOff, quote, submit } from "./commands.mjs";
import { Owed } from "./owed.mjs";
import { allowRuled, paidFor } from "./plans.mjs";

/** @typedef {NonNullable<Cast["source"]>} Source */

export function listenForCasts() {
  listenForUses(stopOnError(intercept), stopOnError(mayGoUnruled));
  listenForBareSpells(stopOnError(activityToRuleOn));
}

/**
 * Foundry logs a listener's error and carries on, which would make the cast free.
 * @template {any[]} Args
 * @template Result
 * @param {(...args: Args) => Result} listener
 * @returns {(...args: Args) => Result | false}
 */
function stopOnError(listener) {
  return (...args) => {
    try {
      return listener(...args);
    } catch (error) {
      notifyFailure(error);
      return false;
    }
  };
}

/**
 * @param {Activity} activity
 * @param {any} usage
 * @returns {Source | "follow-up" | null} Null for what dnd5e handles alone.
 */
function governedSource(activity, usage) {
  const panel = panelOf(activity.item.actor);
  const source = panel && sourceOfUse(activity, usage);
  return source === "follow-up" || (source && (panel.governs ?? ["spell"]).includes(source)) ? source : null;
}

/**
 * @param {Item} spell One with no usable activity.
 * @param {any} usage
 */
function activityToRuleOn(spell, usage) {
  const activity = panelOf(spell.actor) && plainActivity(spell);
  return activity && (paidFor(usage) || governedSource(activity, usage)) ? activity : null;
}

/** @param {Use} use */
function intercept(use) {
  const allowPaid = paidFor(use.usage);
  const source = allowPaid ? null : governedSource(use.activity, use.usage);
  /** @param {() => Promise<boolean>} decide */
  const waitFor = (decide) =>
    use.waitFor(async () => {
      try {
        return (await use.makeNativeChoices()) && (await decide());
      } catch (error) {
        // dnd5e swallows errors at this step.
        notifyFailure(error);
        return false;
      }
    });
  if (allowPaid) waitFor(async () => (allowPaid(use), true));
  else if (source === "follow-up") followOwnWay(use);
  else if (source) waitFor(() => new Attempt(use, source).decide());
  else remindOfEnrolment(use);
  return true;
}

/**
 * @param {Activity} activity
 * @param {any} usage
 */
function mayGoUnruled(activity, usage) {
  const source = governedSource(activity, usage);
  if (!source || source === "follow-up") return true;
  const values = { spell: activity.item.name };
  notify(
    "error",
    t(
      "{spell} was stopped, because something skipped Leywarden's ruling. Cast it from the sheet, and if this keeps happening, turn off other modules that handle casting.",
      values,
    ),
  );
  return false;
}

/** @param {Use} use */
function remindOfEnrolment({ actor, item }) {
  if (item.type !== "spell" || stateOf(actor) || !isCaster(actor)) return;
  const name = actor.name;
  if (tableId())
    notifyOnce(
      "warn",
      t(
        "{name} is not enrolled in Leywarden and casts by dnd5e's rules. A GM can enrol them at the top of their spellbook.",
        { name },
      ),
    );
  else
    notifyOnce(
      "warn",
      t("Leywarden is not set up, so spells follow dnd5e's rules. A GM can set it up in the module's settings."),
    );
}

/** @param {Use} use A later activity of a spell, which dnd5e does not count as a casting either. */
function followOwnWay(use) {
  const casting = lastCasting(use.item.uuid);
  if (!casting) return;
  noteFollowUp(use, casting);
  use.follow(casting.level);
}

/** One click on a spell, under one command id however often it is sent. */
class Attempt {
  #id = newId();
  #use;
  #owed;
  /** @type {Cast} */
  #command;
  /** @type {Submit["visibility"]} */
  #visibility;
  #sent = false;

  /**
   * @param {Use} use
   * @param {Source} source
   */
  constructor(use, source) {
    this.#use = use;
    this.#owed = new Owed(use.actor, this.#id);
    this.#visibility = use.visibility;
    // An unreadable sheet must stop the cast even when nobody is there to read it.
    readSheet(use.actor);
    const cast = readCast(use.activity, source);
    const level = levelAskedFor(use.activity, use.usage);
    const options = { ...cast.options, ...(level > cast.spell.level && { level }) };
    this.#command = { ...cast, options, running: running(use, cast.spell), targets: userTargets() };
  }

  /** @returns {Promise<boolean>} Whether the spell goes off. */
  async decide() {
    if (!Hooks.call(`${MODULE}.preCast`, this.#use.actor, this.#command)) return false;
    for (;;) {
      try {
        return await this.#getRuling();
      } catch (error) {
        if (!isAway(error)) {
          await this.#owed.close();
          throw error;
        }
        const choice = await askToCastAnyway(this.#command, messageOf(error));
        if (choice === "retry") continue;
        if (choice) return this.#castAnyway(choice);
        if (this.#sent) await this.#owed.report("missed");
        return false;
      }
    }
  }

  async #getRuling() {
    const use = this.#use;
    if (!this.#sent) {
      const form = await quote(use.actor, this.#command);
      if (form.free) return this.#followUp();
      const command = use.skipsDialogs ? this.#command : await withChoices(use.actor, this.#command, form);
      if (!command) return false;
      this.#command = command;
      this.#sent = true;
      await this.#owed.open();
    }
    const first = await submit(use.actor, this.#command, { id: this.#id, visibility: this.#visibility });
    const ruling = first && (await this.#afterQuestions(first));
    if (ruling && goesOff(ruling)) {
      // The server rules on a repeat, such as a second dart, with a minor card.
      const repeated = ruling.card?.minor && this.#command.running !== "no";
      allowRuled(use, ruling, this.#owed, repeated ? lastCasting(use.item.uuid) : undefined);
      return true;
    }
    await this.#owed.close();
    if (!first) return this.#followUp();
    if (ruling) explainStop(ruling, this.#command.spell.name);
    return false;
  }

  /**
   * The cast has been ruled on by now, so casting anyway is no longer on offer.
   * @param {OpenRuling} ruling
   */
  async #afterQuestions(ruling) {
    try {
      return await answerQuestions(ruling);
    } catch (error) {
      if (isAway(error)) await this.#owed.report("missed");
      notifyFailure(error);
      return undefined;
    }
  }

  /** Not a casting at all: no ruling, no slot and no new concentration. */
  #followUp() {
    const use = this.#use;
    // A house rule can also leave one item's spell to dnd5e, which is then a casting of its own.
    const follows = this.#command.source === "spell" || this.#command.running !== "no";
    const casting = follows ? lastCasting(use.item.uuid) : undefined;
    if (casting) noteFollowUp(use, casting);
    use.allow({ level: casting?.level ?? levelAskedFor(use.activity, use.usage), concentration: !follows });
    return true;
  }

  /** @param {NonNullable<Cast["options"]>} choices */
  async #castAnyway(choices) {
    const use = this.#use;
    const command = { ...this.#command, options: { ...this.#command.options, ...choices } };
    // Queued before it goes off, so that it cannot go off for free.
    await enqueue(use.actor, { id: this.#id, command, visibility: this.#visibility });
    await this.#owed.close();
    const earlier = command.options.repeat ? lastCasting(use.item.uuid) : undefined;
    const level = earlier?.level ?? Number(command.options.level ?? command.spell.level);
    const wentOff = noteCasting(use, { id: this.#id, level });
    use.flagCard("unsettled", true, t("Unsettled: this will be paid for when Leywarden is back."));
    use.allow({ level, concentration: !command.options.repeat }, (went) =>
      went ? wentOff() : this.#owed.report("abort"),
    );
    return true;
  }
}

/**
 * A card that is not on screen is easy to miss.
 * @param {OpenRuling} ruling
 * @param {string} spell
 */
function explainStop({ card }, spell) {
  if (card?.outcome === "refused") notify("warn", t("{spell} was refused. Its card in the chat says why.", { spell }));
  if (card?.outcome === "held" || card?.question?.who === "gm")
    notify("info", t("{spell} waits for the GM.", { spell }));
}
