/** Holds each stored ruling to what it should have cost or returned. It shares no code with the server or the rules. */

import { describeUse, priceOf, SYSTEMS, valuesOfRow } from "./prices.mjs";
import { ceiling, emptyPurse, pointsLeft, slotsLent, slotsOffSheet, withEvents } from "./purse.mjs";

const IN_FORCE = ["success", "failure", "done", "asking"];
/** Amendments that leave a ruling's price as it was. */
const NO_NEW_DECISION = ["undo", "redo", "deny", "withdraw", "reveal", "claim", "missed", "abort"];
const total = (amounts = {}) => Object.values(amounts).reduce((sum, each) => sum + each, 0);

/** `{hp: -3, slots: {spell1: -1}}` becomes `{hp: -3, "slots.spell1": -1}`. */
function amounts({ hp, max_hp, temp_hp, exhaustion, slots = {}, uses = {} } = {}) {
  const named = (group, each) => Object.entries(each).map(([key, by]) => [`${group}.${key}`, by]);
  const all = [
    ...Object.entries({ hp, max_hp, temp_hp, exhaustion }),
    ...named("slots", slots),
    ...named("uses", uses),
  ];
  return Object.fromEntries(all.filter(([, by]) => by));
}

export class Oracle {
  /** By actor: its `purse`, the `steps` that add up to it, and the numbers of its latest `rests`. Plain data. */
  accounts = new Map();

  constructor(system, fault, count) {
    Object.assign(this, { system: SYSTEMS[system], fault, count });
  }

  /**
   * @param record As the ledger stores it.
   * @param applied By actor, what Foundry reported where a sheet's bounds cut the deltas.
   * @param shown By actor, the pool on the panel that the GMs were sent.
   */
  check(record, applied = {}, shown = {}) {
    for (const part of record.parts) {
      const { actor, events = [], correction } = part;
      const differs = (what, found, expected) => {
        if (expected === undefined || found === expected) return;
        const about = [part.sheet.name, record.command?.spell?.name ?? record.command?.kind, record.amendment];
        const story = `${what} is ${found} and should be ${expected}`;
        this.fault("mispriced", `ruling ${record.number} (${about.filter(Boolean).join(", ")}): ${story}.`);
      };
      if (!this.accounts.has(actor)) this.accounts.set(actor, { purse: emptyPurse(), steps: [], rests: {} });
      const account = this.accounts.get(actor);
      const stands = IN_FORCE.includes(record.outcome);
      if (!stands)
        differs("the number of changes that stand", events.length + Object.keys(amounts(part.deltas)).length, 0);

      if (record.position) {
        const step = stepOf(account, record);
        const isPriced = record.command?.kind === "cast" && actor === record.actor;
        if (stands && isPriced && isNewDecision(record, step)) this.#checkPrice(record, part, step.before, differs);
        if (record.amendment && step.ruled) this.#checkReturn(record, part, step, account.rests, differs);
        revise(account, step, record, part, amounts(applied[actor] ?? correction?.deltas ?? part.deltas));
      }
      if (this.system.pool && actor in shown)
        differs(
          "the pool shown",
          shown[actor],
          pointsLeft(account.purse, this.system.pool(correction?.sheet ?? part.sheet)),
        );
    }
  }

  #checkPrice(record, { sheet: sent, events, deltas = {} }, before, differs) {
    // A cast may be the first to tell the server that time has passed.
    const regenerated = valuesOfRow(record.card, "{name} regenerates {hp} hit point(s).")?.hp ?? 0;
    const sheet = { ...sent, hp: sent.hp + regenerated };
    const maximum = this.system.pool?.(sheet) ?? 0;
    const pool = { left: pointsLeft(before, maximum), ceiling: ceiling(before, maximum) };
    const slots = { offSheet: slotsOffSheet(before), lent: slotsLent(before) };
    const constitutionGiven = total(events?.map(({ entry }) => entry?.drain?.con ?? 0));
    const expected = priceOf(this.system, { ...describeUse(record, sheet), ...pool, ...slots, constitutionGiven });
    const after = withEvents(before, events);
    // Temporary slots vanish when an ordinary one comes back.
    const offSheet = total(deltas.slots) > 0 ? 0 : slotsOffSheet(after) - slots.offSheet;
    if (this.system.pool) differs(`from ${pool.left}, the pool`, pointsLeft(after, maximum), expected.left);
    if (this.system.pool) differs("the change in hidden slots", total(deltas.slots), 0);
    else differs("the change in slots", total(deltas.slots) + offSheet, expected.slots);
    differs("the change in hit points", (deltas.hp ?? 0) - regenerated, expected.hp);
    differs("the change in the hit point maximum", deltas.max_hp ?? 0, expected.max_hp);
    differs("the change in charges", total(deltas.uses), expected.charges);
    differs(
      "whether the oracle has a price for it",
      Number.isInteger(expected[this.system.pool ? "left" : "slots"]),
      true,
    );
    this.count("casts priced");
  }

  /**
   * An override gives back what the sheet really lost and no rest has restored, and takes what is now ruled. Undoing a
   * rest leaves the sheet alone.
   */
  #checkReturn({ amendment, position, command }, { deltas, correction }, { ruled, taken, lastTaken }, rests, differs) {
    const [now, sent] = [amounts(deltas), amounts(correction?.deltas)];
    for (const key of Object.keys({ ...ruled, ...now, ...sent })) {
      const rested = (key === "slots.pact" ? Math.max(rests.short ?? 0, rests.long ?? 0) : rests.long) >= position;
      // A long rest lifts only one level, and refills only some sources.
      if (rested && (key === "exhaustion" || key.startsWith("uses."))) continue;
      const changed = ruled[key] === now[key] ? 0 : (now[key] ?? 0) - (taken[key] ?? 0);
      const due = amendment === "redo" ? -(lastTaken[key] ?? 0) : changed;
      differs(`the correction of ${key}`, sent[key] ?? 0, rested || command?.kind === "rest" ? 0 : due);
      this.count("corrections checked");
    }
  }
}

const isNewDecision = ({ amendment, outcome }, step) =>
  !NO_NEW_DECISION.includes(amendment) && !(amendment === "settle" && step.outcome === outcome);

/** A ruling keeps its place among the others through every override. */
function stepOf({ steps, purse }, { position, root }) {
  const index = steps.findLastIndex((step) => step.position <= position);
  if (steps[index]?.root === root) return steps[index];
  const step = { position, root, before: steps[index + 1]?.before ?? purse, taken: {} };
  steps.splice(index + 1, 0, step);
  return step;
}

function revise(account, step, { command, position, outcome, amendment, actor }, part, taken) {
  const { events, deltas } = part;
  if (command?.kind === "rest" && actor === part.actor && !step.ruled) account.rests[command.length] = position;
  for (const [key, by] of Object.entries(taken)) step.taken[key] = (step.taken[key] ?? 0) + by;
  Object.assign(step, { events, outcome, ruled: amounts(deltas) });
  if (amendment !== "reveal" && amendment !== "missed") step.lastTaken = taken;
  account.purse = step.before;
  for (const later of account.steps.slice(account.steps.lastIndexOf(step))) {
    later.before = account.purse;
    account.purse = withEvents(account.purse, later.events);
  }
}
