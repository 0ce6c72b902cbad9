/** The party member being played at the practice table, and the creatures around them. */

/** @import { Caster, Creature, Submit } from "../../types/protocol.js" */
/** @import { Table } from "../table.mjs" */

import { t } from "../../views/text.mjs";

export class Seat {
  /** @type {Submit["visibility"]} */
  visibility = "public";
  onChange = () => {};
  #actor = "";

  /** @param {Table} table */
  constructor(table) {
    this.table = table;
  }

  /** In the server's order, which starts with the easiest caster for a newcomer. */
  get party() {
    return [...this.table.casters.values()];
  }

  /** @returns {Caster | undefined} */
  get caster() {
    return this.table.casters.get(this.#actor) ?? this.party[0];
  }

  /** @returns {Creature} */
  get dummy() {
    return { actor: "practice-dummy", name: t("Practice dummy"), ac: 13, perception: 10, distance: 30 };
  }

  /** The dummy and the rest of the party. @returns {Creature[]} */
  get others() {
    const companions = this.party.filter((member) => member !== this.caster);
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
    this.onChange();
  }

  /** @param {Submit["command"]} command */
  submit(command) {
    return this.table.submit(this.caster?.actor ?? "", command, { visibility: this.visibility });
  }
}
