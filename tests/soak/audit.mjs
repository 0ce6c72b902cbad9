/** Compares what was witnessed at a settled table with its ledger. */

import { createHash } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { plain } from "../module/standin/index.mjs";
import { Oracle } from "./oracle/oracle.mjs";
import { SheetModel } from "./sheet-model.mjs";
import { gist, parsed, sameVitals, vitalsOf } from "./witness.mjs";

const CLICKED = ["cast", "act", "rest", "damage", "heal"];
const digest = (text) => createHash("sha1").update(text).digest("base64");

export class Audit {
  /** The ledger has been checked up to this number. */
  head = 0;
  #gists = new Set();
  /** By key: `{number, actor, played, hasSpell, wentOff, wentOffLive}`. */
  #rulings = new Map();
  #sheets = new Map();
  /** The keys of the cards in the chat. */
  #posted = new Set();

  /** `viewer` is a tab that is open whenever the table is audited. */
  constructor({ system, witness, secrets, viewer, fault }) {
    Object.assign(this, { system, witness, secrets, viewer, fault });
    this.oracle = new Oracle(system, fault, (name) => witness.count(name));
  }

  /** What `rewind` needs, when the ledger is put back to this moment. */
  remember() {
    const applied = [...this.#sheets].map(([actor, sheet]) => [actor, sheet.applied]);
    return structuredClone({ head: this.head, rulings: this.#rulings, accounts: this.oracle.accounts, applied });
  }

  rewind({ head, rulings, accounts, applied }) {
    [this.head, this.#rulings, this.oracle.accounts] = [head, rulings, accounts];
    this.secrets.forgetAfter(head);
    this.#sheets.clear();
    for (const [actor, number] of applied) this.#sheet(actor).applied = number;
  }

  check({ head, rulings, casters, records, applied }) {
    const latest = new Map(rulings.map((ruling) => [ruling.key, ruling]));
    for (const record of records) this.oracle.check(record, applied[record.number], this.witness.pools[record.number]);
    this.witness.pools = {};
    this.#takeIn(rulings);
    this.#checkHeard();
    this.#checkSecrets(records);
    this.#checkClicks(rulings, latest);
    this.#checkCards(latest);
    this.#checkWrites(rulings);
    for (const [actor, updates] of Object.entries(casters)) this.#checkCaster(actor, updates);
    for (const { message } of this.witness.world.errors.splice(0)) this.fault("diverged", message);
    this.head = head;
  }

  /** Call after clearing or restoring the chat. A later version of a ruling whose card is no longer in the chat gets a new one. */
  noteCards() {
    this.#posted = new Set([...this.#cards().keys()].filter((key) => !this.witness.posted.includes(key)));
  }

  #cards() {
    const cards = this.witness.world.database.all("ChatMessage").map(({ flags }) => parsed(flags?.leywarden?.ruling));
    return new Map(cards.map((card) => [card?.key, card]));
  }

  #takeIn(rulings) {
    for (const ruling of rulings) {
      const { key, kind, number, root, amendment } = ruling;
      this.#gists.add(digest(gist(ruling)));
      if (number === root && this.#rulings.has(key)) this.fault("duplicated", `command ${key} was ruled on twice.`);
      if (number === root) this.#rulings.set(key, { number, actor: ruling.actor, wentOff: 0 });
      this.#rulings.get(key).played ||= ruling.played;
      this.#rulings.get(key).hasSpell ||= Boolean(ruling.delivery);
      for (const actor of Object.keys(ruling.deltas)) this.#sheet(actor).due.push(ruling);
      this.witness.count(amendment ? `amended: ${amendment}` : `ruled: ${kind}`);
      if (!amendment && ruling.unsettled) this.witness.count("ruled unsettled");
      if (!amendment && ruling.visibility) this.witness.count(`ruled ${ruling.visibility}`);
    }
  }

  #sheet(actor) {
    const fault = (kind, text) => this.fault(kind, `${this.viewer.actor(actor).name}: ${text}`);
    if (!this.#sheets.has(actor))
      this.#sheets.set(actor, new SheetModel(actor, fault, (name) => this.witness.count(name)));
    return this.#sheets.get(actor);
  }

  #checkHeard() {
    for (const heard of this.witness.heard) {
      if (!this.#gists.has(digest(heard))) this.fault("lost", `the ledger lacks ${heard.slice(0, 200)}`);
    }
    this.witness.heard.clear();
  }

  /** What is secret follows from what was clicked and where, whatever the ledger says of it. */
  #checkSecrets(records) {
    const clicks = new Map(this.witness.clicks.flatMap((click) => [...click.ids].map((id) => [id, click])));
    const hidden = this.witness.hiddenActors;
    for (const { key, root, actor, command, visibility } of records.filter((each) => !each.amendment)) {
      const click = clicks.get(key) ?? {};
      const isUnseen = hidden.includes(actor);
      const isBlind = Boolean(click.isBlind || visibility);
      const spell = click.byMonster && this.system === "londolon" ? command.spell.name : undefined;
      if (isBlind || isUnseen || spell) this.secrets.keep(key, { root, isBlind, isUnseen, spell });
    }
    // A cast that was held or refused is decided again on the present, in which its caster may be in view.
    for (const { key, number, actor, position = 0 } of records.filter((each) => each.amendment))
      if ([0, number].includes(position) && !hidden.includes(actor)) this.secrets.see(key);
    this.secrets.check();
  }

  #checkClicks(rulings, latest) {
    const asked = new Set();
    for (const { kind, ids, wentOff, isOwed, spares } of this.witness.clicks.splice(0)) {
      const keys = [...ids];
      for (const key of keys) asked.add(key);
      const found = keys.map((key) => this.#rulings.get(key)).filter(Boolean);
      // One attack may set off several effects, of which one at most is a spell.
      const charged = found.filter(({ played, hasSpell }) => played && (kind !== "trigger" || hasSpell));
      const about = `a ${kind} (${keys}, rulings ${found.map(({ number }) => number)})`;
      if (charged.length > 1) this.fault("duplicated", `${about} was charged ${charged.length} times.`);
      if ((wentOff || isOwed) && !charged.length) this.fault("lost", `${about} happened without a ruling.`);
      if (spares && found.some(({ actor }) => actor === spares)) this.fault("diverged", `${about} reached ${spares}.`);
      if (!wentOff || !charged.length) continue;
      this.witness.count("spells gone off");
      if ((charged[0].wentOff += wentOff) > 1) this.fault("duplicated", `${about} went off twice.`);
      // A spell that was rightly refunded can still go off by its button, once a GM has charged it again.
      charged[0].wentOffLive ||= kind !== "claim";
    }
    for (const { key, kind, number, root, amendment, outcome } of rulings) {
      if (amendment === "abort" && outcome === "withdrawn" && this.#rulings.get(key).wentOffLive)
        this.fault("mispriced", `ruling ${number} gave back the cost of a spell that went off.`);
      if (number === root && CLICKED.includes(kind) && !asked.has(key))
        this.fault("duplicated", `nobody asked for the ${kind} of ruling ${number}.`);
    }
    for (const { key, number, delivery } of latest.values()) {
      if (delivery && delivery !== "ready" && !this.#rulings.get(key).wentOff)
        this.fault("lost", `ruling ${number} is paid for, but its spell never went off and its card has no button.`);
    }
  }

  #checkCards(latest) {
    for (const key of this.witness.posted.splice(0)) {
      const ruling = this.#rulings.get(key);
      if (!ruling) this.fault("lost", `the ledger lacks the ruling of card ${key}.`);
      else if (this.#posted.has(key)) this.fault("duplicated", `the card of ruling ${ruling.number} was posted twice.`);
      this.#posted.add(key);
    }
    const cards = this.#cards();
    const face = ({ number, card, plan, delivery }) => plain({ number, card, plan, delivery });
    for (const ruling of latest.values()) {
      const posted = cards.get(ruling.key);
      if (!ruling.card || (posted && isDeepStrictEqual(face(posted), face(ruling)))) continue;
      this.fault("diverged", `the card of ruling ${ruling.number} is ${posted ? `at ${posted.number}` : "missing"}.`);
    }
  }

  #checkWrites(rulings) {
    const [events, deltas] = [
      this.witness.sheetEvents.splice(0),
      rulings.flatMap((each) => Object.entries(each.deltas)),
    ];
    for (const actor of new Set(events.map((event) => event.actor)))
      this.#sheet(actor).nearby = deltas.flatMap(([by, { nearby_hp = {} }]) =>
        by === actor ? [] : Object.values(nearby_hp),
      );
    for (const event of events) this.#sheet(event.actor).write(event);
    for (const { due, fault } of this.#sheets.values()) {
      for (const { number } of due.splice(0)) fault("lost", `ruling ${number} was never applied.`);
    }
  }

  /** `updates` are what the ledger's last ruling for it may have shown. */
  #checkCaster(uuid, updates) {
    const [actor, model] = [this.viewer.actor(uuid), this.#sheet(uuid)];
    const { applied, panel } = parsed(actor.flags.leywarden?.state) ?? {};
    const [{ previous, effects = [] }] = updates;
    const differs = (what, found, expected) =>
      model.fault("diverged", `at ruling ${previous}, ${what}: ${JSON.stringify({ found, expected })}`);

    if (applied !== previous) differs("the applied number", applied, previous);
    if (!updates.some((update) => isDeepStrictEqual(update.panel, panel)))
      differs("the panel", panel, updates[0].panel);
    const vitals = vitalsOf(actor.system);
    model.vitals ??= vitals;
    const expected = { ...model.vitals, hp: Math.min(model.vitals.hp, actor.system.attributes.hp.effectiveMax) };
    if (!sameVitals(vitals, expected)) {
      differs("the sheet", vitals, { ...expected, ...model.story() });
      model.accept(vitals);
    }

    const marks = [actor, ...actor.items]
      .flatMap((bearer) => bearer.effects.contents)
      .filter((each) => each.flags.leywarden?.effect);
    const found = marks.map(({ flags, statuses }) => {
      const { key, abilities } = parsed(flags.leywarden.effect);
      return JSON.stringify([key, abilities, [...statuses]]);
    });
    const wanted = effects.map(({ key, abilities, statuses = [] }) => JSON.stringify([key, abilities, statuses]));
    if (found.sort().join() !== wanted.sort().join()) differs("the effects", found, wanted);
  }
}
