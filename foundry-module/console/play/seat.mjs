/** The party member being played at the practice table, and the creatures around them. */

/** @import { Caster, Creature, Submit } from "../../types/protocol.js" */
/** @import { Table } from "../table.mjs" */

import { t } from "../../views/text.mjs";
import { withoutSecrets } from "../caster.mjs";

export class Seat {
  onChange = () => {};
  #actor;
  #blind;

  /** @param {Table} table */
  constructor(table) {
    this.table = table;
    this.#actor = table.choices.get("member");
    this.#blind = table.choices.get("rolls") === "blind";
  }

  /** @returns {"public" | "blind"} */
  get visibility() {
    return this.#blind ? "blind" : "public";
  }

  set visibility(mode) {
    this.#blind = mode === "blind";
    this.table.choices.set("rolls", mode);
  }

  /** In the server's order, which starts with the easiest caster for a newcomer. */
  get party() {
    return [...this.table.casters.values()];
  }

  /** As whoever is looking may know them. @returns {Caster | undefined} */
  get caster() {
    const caster = this.table.casters.get(this.#actor) ?? this.party[0];
    return caster && this.table.asPlayer ? withoutSecrets(caster) : caster;
  }

  /** @returns {Creature} */
  get dummy() {
    return { actor: "practice-dummy", name: t("Practice dummy"), ac: 13, perception: 10, distance: 30 };
  }

  /** The dummy and the rest of the party. @returns {Creature[]} */
  get others() {
    const companions = this.party.filter((member) => member.actor !== this.caster?.actor);
    const modifier = (/** @type {number} */ score) => Math.floor(score / 2) - 5;
    return [
      this.dummy,
      ...companions.map(({ actor, sheet: { name, abilities } }) => ({
        actor,
        name,
        ac: 10 + modifier(abilities.dex),
        perception: 10 + modifier(abilities.wis),
        distance: 10,
      })),
    ];
  }

  /** @param {string} actor */
  take(actor) {
    this.#actor = actor;
    this.table.choices.set("member", actor);
    this.onChange();
  }

  /** @param {Submit["command"]} command */
  submit(command) {
    return this.table.submit(this.caster?.actor ?? "", command, { visibility: this.visibility });
  }
}
