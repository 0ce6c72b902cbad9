import { hide } from "./data-model.mjs";
import { Document, text } from "./document.mjs";
import { BooleanField, DocumentIdField, NumberField } from "./fields.mjs";

export class Combatant extends Document {
  static metadata = { name: "Combatant", collection: "combatants" };

  static defineFields() {
    const ids = Object.fromEntries(["actorId", "tokenId", "sceneId"].map((name) => [name, new DocumentIdField()]));
    const marks = { defeated: new BooleanField(), hidden: new BooleanField() };
    return { name: text(), img: text(), ...ids, initiative: new NumberField({ initial: null }), ...marks };
  }

  prepareDerivedData() {
    this.name ||= this.token?.name ?? this.actor?.name ?? "";
  }

  get combat() {
    return this.parent;
  }

  get token() {
    return game.scenes.get(this.sceneId)?.tokens.get(this.tokenId) ?? null;
  }

  get actor() {
    return this.token?.actor ?? game.actors.get(this.actorId) ?? null;
  }
}

export class Combat extends Document {
  static metadata = { name: "Combat", collection: "combats" };

  static defineFields() {
    return {
      active: new BooleanField({ initial: true }),
      round: new NumberField({ initial: 0 }),
      turn: new NumberField({ initial: null }),
    };
  }

  prepareDerivedData() {
    this.turns = this.combatants.contents.sort((a, b) => (b.initiative ?? -99) - (a.initiative ?? -99));
    if (!this.current) hide(this, "current", this._turnState());
  }

  get started() {
    return this.round > 0;
  }

  get combatant() {
    return this.turns[this.turn];
  }

  getCombatantsByActor(actor) {
    return this.combatants.filter((combatant) => combatant.actor === actor);
  }

  _turnState() {
    const { round, turn, combatant } = this;
    return { round, turn, combatantId: combatant?.id ?? null, tokenId: combatant?.tokenId ?? null };
  }

  _onUpdate(changed) {
    if (!("round" in changed || "turn" in changed)) return;
    this.previous = this.current;
    this.current = this._turnState();
    Hooks.callAll("combatTurnChange", this, this.previous, this.current);
  }

  /** When the order changes, the turn stays with the combatant who has it. */
  _keepTurn() {
    const turn = this.turns.findIndex(({ id }) => id === this.current.combatantId);
    if (turn >= 0) this.turn = this._source.turn = turn;
    this.current = this._turnState();
  }

  _onCreateDescendantDocuments() {
    this._keepTurn();
  }

  _onUpdateDescendantDocuments() {
    this._keepTurn();
  }

  _onDeleteDescendantDocuments() {
    this._keepTurn();
  }

  async _move(hook, position, direction) {
    const seconds = this.started ? (position.round - this.round) * CONFIG.time.roundTime : 0;
    const options = { direction, worldTime: { delta: seconds } };
    Hooks.callAll(hook, this, position, options);
    await this.update(position, options);
    return this;
  }

  startCombat() {
    return this._move("combatStart", { round: 1, turn: 0 }, 1);
  }

  nextRound() {
    return this._move("combatRound", { round: this.round + 1, turn: 0 }, 1);
  }

  previousRound() {
    return this._move("combatRound", { round: Math.max(this.round - 1, 0), turn: this.turns.length - 1 }, -1);
  }

  nextTurn() {
    if (this.turn + 1 >= this.turns.length) return this.nextRound();
    return this._move("combatTurn", { round: this.round, turn: this.turn + 1 }, 1);
  }

  previousTurn() {
    if (!this.turn) return this.previousRound();
    return this._move("combatTurn", { round: this.round, turn: this.turn - 1 }, -1);
  }

  endCombat() {
    return this.delete();
  }
}
