/** A cast, from the click on dnd5e's button to the ruling that lets it go off. */

/** @import { Cast, Form, Submit } from "../types/protocol.js" */
/** @import { PublicRuling } from "../world/cards.mjs" */
/** @import { Use } from "../dnd5e/use.mjs" */
/** @import { Player } from "./player.mjs" */
/** @import { Answer } from "./relay.mjs" */

import { newId } from "../client/connection.mjs";
import { codeOf, isAway, messageOf } from "../core/errors.mjs";
import { MODULE } from "../core/ids.mjs";
import { listenForBareSpells, plainActivity } from "../dnd5e/bare.mjs";
import { isFighting, userTargets } from "../dnd5e/creatures.mjs";
import { keepOtherPointsOut } from "../dnd5e/other-points.mjs";
import { readSheet } from "../dnd5e/sheet.mjs";
import { readCast, sourceOfUse } from "../dnd5e/sources.mjs";
import { listenForUses } from "../dnd5e/use.mjs";
import { PendingCast } from "../offline/pending-cast.mjs";
import { enqueue } from "../offline/queue.mjs";
import { t } from "../views/text.mjs";
import { postedFor } from "../world/cards.mjs";
import { isGoverned, isSetUp, treatmentOf, unruledFor } from "../world/governed.mjs";
import { withChoices } from "./actions.mjs";
import { fieldsWhileAway, plainLevel, runsOutOf } from "./away.mjs";
import { allowRuled } from "./paid-spells.mjs";
import { goesOff } from "./player.mjs";

/** @typedef {NonNullable<Cast["source"]>} Source */

/** @param {Player} player */
export function listenForCasts(player) {
  /**
   * Foundry logs a listener's error and carries on, which would make the cast free.
   * @type {<A extends any[], R>(listener: (player: Player, ...args: A) => R) => (...args: A) => R | false}
   */
  const stopOnError =
    (listener) =>
    (...args) => {
      try {
        return listener(player, ...args);
      } catch (error) {
        player.notices.failure(error);
        return false;
      }
    };
  listenForUses(stopOnError(intercept), stopOnError(mayGoUnruled));
  listenForBareSpells(stopOnError(activityToRuleOn));
}

/**
 * @param {Activity} activity
 * @param {any} usage
 * @returns {Source | "follow-up" | null} Null for what dnd5e handles alone.
 */
function governedSource(activity, usage) {
  const { actor } = activity.item;
  const source = isGoverned(actor) && sourceOfUse(activity, usage);
  return source === "follow-up" || (source && !unruledFor(actor).includes(source)) ? source : null;
}

/**
 * @param {Player} player
 * @param {Item} spell One with no usable activity.
 * @param {any} usage
 */
function activityToRuleOn(player, spell, usage) {
  const activity = isGoverned(spell.actor) && plainActivity(spell);
  return activity && (player.paid.get(usage[MODULE]) || governedSource(activity, usage)) ? activity : null;
}

/**
 * @param {Player} player
 * @param {Use} use
 */
function intercept(player, use) {
  if (isGoverned(use.actor) && !unruledFor(use.actor).includes("spell")) keepOtherPointsOut(use.usage);
  const allowPaid = player.paid.get(use.usage[MODULE]);
  const source = allowPaid ? null : governedSource(use.activity, use.usage);
  /** @param {() => Promise<boolean>} decide */
  const waitFor = (decide) =>
    use.waitFor(async () => {
      try {
        return await decide();
      } catch (error) {
        // dnd5e swallows errors at this step.
        player.notices.failure(error);
        return false;
      }
    });
  const continued = source && player.castings.continuedBy(use);
  if (allowPaid) waitFor(() => allowPaid(use));
  else if (source === "follow-up") followEarlierCasting(player, use);
  else if (source && use.sequel.madeUp) use.goUnpaid();
  else if (continued) waitFor(async () => continueCasting(player, use, continued));
  else if (source)
    waitFor(
      async () => (!use.asksForCharges || (await use.makeNativeChoices())) && new Attempt(player, use, source).decide(),
    );
  else remindOfSetUp(player, use);
  return true;
}

/**
 * @param {Player} player
 * @param {Activity} activity
 * @param {any} usage
 */
function mayGoUnruled(player, activity, usage) {
  const source = governedSource(activity, usage);
  if (!source || source === "follow-up") return true;
  player.notices.error(
    t(
      "{spell} was stopped, because something skipped Leywarden's ruling. Cast it from the sheet, and if this keeps happening, turn off other modules that handle casting.",
      { spell: activity.item.name },
    ),
  );
  return false;
}

/**
 * @param {Player} player
 * @param {Use} use
 */
function remindOfSetUp(player, { item }) {
  if (item.type !== "spell" || isSetUp()) return;
  const text = t(
    "Leywarden is not set up, so spells follow dnd5e's rules. A GM can set it up in the module's settings.",
  );
  player.notices.warn(text, { once: true });
}

/**
 * @param {Player} player
 * @param {Use} use A later activity of a spell, which dnd5e does not count as a casting either.
 */
function followEarlierCasting(player, use) {
  const casting = player.castings.last(use.item.uuid);
  if (!casting) return;
  player.castings.noteFollowUp(use, casting);
  use.follow(casting.level);
}

/**
 * @param {Player} player
 * @param {Use} use One that another module started for a casting that is paid for.
 * @param {import("./castings.mjs").Casting} casting
 */
function continueCasting(player, use, casting) {
  player.castings.note(use, casting);
  const { ability } = player.castings.planBehind(use.sequel.card, use.item)?.plan ?? {};
  use.allow({ level: casting.level, ability, concentration: false, repeat: true });
  return true;
}

/** One click on a spell, under one command id however often it is sent. */
class Attempt {
  #id = newId();
  #player;
  #use;
  #pending;
  /** @type {Cast} */
  #command;
  /** @type {Submit["visibility"]} */
  #visibility;
  /** Whether the user has had any dialog that is due. */
  #chosen = false;
  /** Whether a request that may be ruled on has gone unanswered. */
  #unheard = false;

  /**
   * @param {Player} player
   * @param {Use} use
   * @param {Source} source
   */
  constructor(player, use, source) {
    this.#player = player;
    this.#use = use;
    this.#pending = new PendingCast(use.actor, this.#id);
    this.#visibility = use.visibility;
    const cast = readCast(use.activity, use.usage, source);
    const running = player.castings.running(use, cast.spell);
    this.#command = { ...cast, running, targets: userTargets(), in_combat: isFighting(use.actor) };
  }

  /** @returns {Promise<boolean>} Whether the spell goes off. */
  async decide() {
    if (!Hooks.call(`${MODULE}.preCast`, this.#use.actor, this.#command)) return false;
    for (;;) {
      try {
        return await this.#getRuling();
      } catch (error) {
        if (!isAway(error)) {
          await this.#pending.close();
          throw error;
        }
        if (codeOf(error) === "cancelled") return this.#cancel();
        await this.#checkSheet();
        const { spell } = this.#command;
        const choice = await this.#player.dialogs.askToCastAnyway(
          spell.name,
          messageOf(error),
          fieldsWhileAway(this.#command),
        );
        if (choice === "retry") continue;
        return (choice && (await this.#castAnyway(choice))) || this.#cancel();
      }
    }
  }

  /** An unreadable sheet must stop the cast even when nobody is there to read it. */
  async #checkSheet() {
    try {
      readSheet(this.#use.actor);
    } catch (error) {
      await this.#cancel();
      throw error;
    }
  }

  /** It may have been ruled on unheard. The note reaches the GMs who are there, and the report those who come later. */
  async #cancel() {
    this.#player.relay.tell("cancel", this.#id);
    // When the lease moves, one GM's browser can answer with the form and the next with a ruling.
    await (this.#unheard || postedFor(this.#id) ? this.#pending.report("abort") : this.#pending.close());
    return false;
  }

  /** @returns {Promise<Answer>} The ruling, unless a form must come first. */
  async #send() {
    const [use, player] = [this.#use, this.#player];
    // dnd5e's own dialog is certain to open, and needs the level.
    if (!this.#chosen && use.hasNativeChoices) return { form: await player.quote(use.actor, this.#command) };
    const form = this.#chosen ? undefined : use.skipsDialogs ? "if-needed" : "if-useful";
    await this.#pending.open();
    this.#unheard ||= player.relay.isOpen;
    const answer = await player.cast(use.actor, this.#command, { id: this.#id, visibility: this.#visibility, form });
    this.#unheard = false;
    if (answer.form) await this.#pending.close();
    return answer;
  }

  /** @returns {Promise<boolean>} */
  async #getRuling() {
    const use = this.#use;
    const { form, ruling: first } = await this.#send();
    if (form) return this.#afterForm(form);
    const ruling = first && (await this.#afterQuestions(first));
    if (ruling && goesOff(ruling)) {
      allowRuled(this.#player, use, {
        ruling,
        pending: this.#pending,
        earlier: ruling.plan?.repeat ? this.#player.castings.last(use.item.uuid) : undefined,
      });
      return true;
    }
    await this.#pending.close();
    if (ruling) explainStop(this.#player, ruling, this.#command.spell.name);
    return false;
  }

  /** @param {Form} form */
  async #afterForm(form) {
    if (form.unruled) return this.#use.goUnruled();
    if (form.free) return this.#followUp();
    if (!(await this.#choose(form))) return this.#cancel();
    this.#chosen = true;
    return this.#getRuling();
  }

  /**
   * Our dialog comes first, because what dnd5e's own offers depends on the level.
   * @param {Form} form
   * @returns {Promise<boolean>} False if the user thought better of it.
   */
  async #choose(form) {
    const [use, player] = [this.#use, this.#player];
    const asks = !use.skipsDialogs || form.fields?.some(({ unanswered }) => unanswered);
    const command = asks ? await withChoices(player, use.actor, this.#command, form) : this.#command;
    if (!command) return false;
    const changed = command !== this.#command;
    this.#command = command;
    if (!use.hasNativeChoices) return true;
    const { level, refusals } = changed ? await player.quote(use.actor, command) : form;
    return Boolean(refusals?.length) || use.makeNativeChoices(level ?? 0);
  }

  /**
   * The cast has been ruled on by now, so casting anyway is no longer on offer.
   * @param {PublicRuling} ruling
   */
  async #afterQuestions(ruling) {
    try {
      return await this.#player.answerQuestions(ruling);
    } catch (error) {
      if (isAway(error)) await this.#pending.report("missed");
      this.#player.notices.failure(error);
      return undefined;
    }
  }

  /** Lets through a use that is not a new casting, so it needs no ruling, slot or new concentration. */
  #followUp() {
    const use = this.#use;
    const casting = this.#player.castings.last(use.item.uuid);
    if (casting) this.#player.castings.noteFollowUp(use, casting);
    use.allow({ level: casting?.level ?? plainLevel(this.#command), concentration: false, repeat: true });
    return true;
  }

  /** @param {NonNullable<Cast["options"]>} choices */
  async #castAnyway(choices) {
    const use = this.#use;
    const command = { ...this.#command, options: { ...this.#command.options, ...choices } };
    const earlier = command.options.repeat ? this.#player.castings.last(use.item.uuid) : undefined;
    const level = earlier?.level ?? plainLevel(command);
    const source = runsOutOf(use.actor, command);
    if (source) this.#player.notices.warn(t("{source} has too few uses left.", { source }));
    if (source || !(await use.makeNativeChoices(level))) return false;
    await this.#pending.open("abort");
    // It is queued before it goes off, so that it cannot go off for free.
    await enqueue(use.actor, { id: this.#id, command, visibility: this.#visibility });
    const unseen = readSheet(use.actor).hidden ? "unseen" : undefined;
    const hidden = game.user.isGM && treatmentOf(use.actor)?.nameless ? "nameless" : unseen;
    const wentOff = this.#player.castings.note(use, { id: this.#id, level, hidden });
    use.flagCard("unsettled", true, t("Not paid yet: this will be paid for when Leywarden is back."));
    use.allow({ level, concentration: !command.options.repeat, repeat: Boolean(command.options.repeat) }, (went) =>
      went ? wentOff() : this.#pending.report("abort"),
    );
    use.whenFinished(() => this.#pending.close());
    return true;
  }
}

/**
 * Says in a toast why the spell did not go off, since the chat may not be on screen.
 * @param {Player} player
 * @param {PublicRuling} ruling
 * @param {string} spell
 */
function explainStop(player, { card }, spell) {
  if (card?.outcome === "refused")
    player.notices.warn(t("{spell} was refused. Its card in the chat says why.", { spell }));
  if (card?.outcome === "held" || card?.question?.who === "gm")
    player.notices.info(t("{spell} waits for the GM.", { spell }));
}
