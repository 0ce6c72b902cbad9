/** Rulings as live cards, with everything that a GM can do to them. */

/** @import { Button, Ruling } from "../types/protocol.js" */
/** @import { Values } from "../views/fields.mjs" */
/** @import { Table } from "./table.mjs" */

import { renderCard, ruleRequest } from "../views/card.mjs";
import { moment } from "../views/controls.mjs";
import { el, fill } from "../views/dom.mjs";
import { mountOverride } from "../views/override.mjs";
import { commandDialog, openDialog, pickCaster } from "./dialogs.mjs";

/**
 * The card that Foundry's chat would show this actor's player, if any.
 * @param {string} player
 * @param {Ruling} ruling
 */
function cardFor(player, { actor, card, visibility = "public", concealment }) {
  const witnessed = visibility === "public" && (concealment?.seen_by?.includes(player) ?? true);
  return !card?.minor && (actor === player || witnessed) ? card : undefined;
}

export class RulingList {
  node = el("ol", { class: "lw-rulings" });
  /** @type {Map<number, {ruling: Ruling, item: HTMLElement}>} */
  #shown = new Map();
  #player = "";
  #table;

  /** @param {Table} table */
  constructor(table) {
    this.#table = table;
  }

  get size() {
    return this.#shown.size;
  }

  /** @param {number} root */
  has(root) {
    return this.#shown.has(root);
  }

  /** Draw the cards as this actor's player sees them, or with "" as a GM does. @param {string} actor */
  set player(actor) {
    if (actor === this.#player) return;
    this.#player = actor;
    for (const { ruling, item } of this.#shown.values()) this.#draw(item, ruling);
  }

  /**
   * Add a ruling or redraw its card, unless a later version is shown.
   * @param {Ruling} ruling
   * @param {"prepend" | "append"} place Where a new card goes.
   */
  put(ruling, place) {
    const old = this.#shown.get(ruling.root);
    if (old && old.ruling.number >= ruling.number) return;
    const item = old?.item ?? el("li", { class: "lw-ruling", "data-key": ruling.root });
    this.#shown.set(ruling.root, { ruling, item });
    this.#draw(item, ruling);
    if (!old) this.node[place](item);
  }

  /** Show exactly these, in this order. @param {Ruling[]} rulings */
  show(rulings) {
    const wanted = new Set(rulings.map((ruling) => ruling.root));
    for (const [root, { item }] of this.#shown) {
      if (wanted.has(root)) continue;
      item.remove();
      this.#shown.delete(root);
    }
    rulings.forEach((ruling, index) => {
      this.put(ruling, "append");
      const item = /** @type {HTMLElement} */ (this.#shown.get(ruling.root)?.item);
      if (this.node.children[index] !== item) this.node.insertBefore(item, this.node.children[index]);
    });
  }

  /**
   * @param {HTMLElement} item
   * @param {Ruling} ruling
   */
  #draw(item, ruling) {
    const player = this.#player;
    const card = player ? cardFor(player, ruling) : (ruling.secret ?? ruling.card);
    item.dataset.revision = String(ruling.number);
    item.hidden = !card;
    if (!card) return fill(item);
    const { controls, delivery, visibility, unsettled } = ruling;
    const node = renderCard(card, {
      ...{ gm: !player, owner: !player || player === ruling.actor, controls, delivery, visibility, unsettled },
      onButton: (button) => this.#press(ruling, button),
      onAnswer: (answer) => this.#amend(ruling, "answer", { answer }),
      onControl: (action) => this.#override(ruling, action),
      // At a real table only Foundry can cast the spell, so a claim from here would waste it.
      onClaim: this.#table.welcome.practice ? () => this.#amend(ruling, "claim") : undefined,
    });
    const stamp = el("small", { class: "lw-stamp" }, `#${ruling.root} · ${ruling.by.name} · `, moment(ruling.at));
    node.querySelector(".lw-byline")?.append(stamp);
    fill(item, node);
  }

  /**
   * @param {Ruling} ruling
   * @param {string} action
   * @param {Values} [values]
   */
  #amend({ root, key, number }, action, values) {
    const { by, welcome } = this.#table;
    const waiting = welcome.practice;
    return this.#table.request({ type: "amend", by, ruling: root, key, revision: number, action, values, waiting });
  }

  /**
   * @param {Ruling} ruling
   * @param {Button} pressed
   */
  #press(ruling, pressed) {
    const { kind, action, label, values, who } = pressed;
    if (kind === "amend") return this.#amend(ruling, action, values);
    if (kind !== "act") return this.#table.request(ruleRequest(pressed, ruling.actor, this.#table.by));
    const act = (/** @type {string} */ actor) =>
      commandDialog(
        this.node,
        this.#table,
        actor,
        { kind, action, options: values, about: ruling.root, about_key: ruling.key },
        ruling.visibility,
      );
    return who === "anyone" ? pickCaster(this.node, this.#table, label, ruling.actor, act) : act(ruling.actor);
  }

  /**
   * @param {Ruling} ruling
   * @param {string} action
   */
  #override({ root, key, number }, action) {
    const { by, connection } = this.#table;
    const request = connection.request.bind(connection);
    openDialog(this.node, (dialog, onClose) =>
      mountOverride(dialog, { request, by, root, key, revision: number, action, onClose }),
    );
  }
}
