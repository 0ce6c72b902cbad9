/** Tries the unsaved draft on one caster. The server keeps nothing of it, so the caster lives here. */

/** @import { Act, Bench, Button, Cast, Form, Spell, Tried, Try } from "../../types/protocol.js" */
/** @import { Options } from "../../views/controls.mjs" */
/** @import { Values } from "../../views/fields.mjs" */
/** @import { Table } from "../table.mjs" */

import { renderCard } from "../../views/card.mjs";
import { optionNodes, select, setOptions } from "../../views/controls.mjs";
import { button, buttonRow, div, el, fill, hint, problemLine } from "../../views/dom.mjs";
import { mountForm } from "../../views/form.mjs";
import { renderPanel } from "../../views/panel.mjs";
import { t } from "../../views/text.mjs";
import { renderHealth } from "../caster.mjs";
import { openDialog } from "../dialogs.mjs";
import { titleCase } from "../parts.mjs";
import { slots } from "../play/sheet.mjs";
import { same } from "../rules/schema.mjs";

/** @typedef {Omit<Try, "id" | "type">} Trial */

const CLASSES = ["artificer", "bard", "cleric", "druid", "paladin", "ranger", "sorcerer", "warlock", "wizard"];
const [ROUND, HOUR, WOUND] = [6, 3600, 5];

/** @type {(label: (number: number) => string) => Options} */
const upToTwenty = (label) => Array.from({ length: 20 }, (_, index) => [String(index + 1), label(index + 1)]);

export class TestCast {
  #problem = problemLine();
  #notice = el("p", { class: "lw-warning", hidden: true }, t("Mend the mistake to go on testing."));
  #form = div("lw-test-form");
  #card = el("div", { class: "lw-test-card", "aria-live": "polite" });
  #caster = div("lw-test-caster");
  #body = div("lw-test-body");
  #who = select("test-caster", [], "", () => this.#startOver(), { "aria-label": t("Caster") });
  #level = select(
    "test-level",
    upToTwenty((level) => t("Level {level}", { level })),
    "5",
    () => this.#startOver(),
    {
      "aria-label": t("Level"),
    },
  );
  #spell = select("test-spell", [], "", () => ((this.#options = {}), this.#refresh()), { "aria-label": t("Spell") });
  #d20 = select("test-d20", [["0", t("Roll the d20")], ...upToTwenty((face) => t("d20 shows {face}", { face }))], "0");
  /** @type {Spell[]} */
  #spells = [];
  /** @type {Values} */
  #options = {};
  /** @type {Bench | undefined} */
  #bench;
  /** Each piece of work starts from the caster that the last one left. @type {Promise<unknown>} */
  #queue = Promise.resolve();
  #table;

  /** @param {Table} table */
  constructor(table) {
    this.#table = table;
    this.#d20.setAttribute("aria-label", t("What the d20 shows"));
    /** @type {(label: string, action: string, trial: () => Trial) => HTMLElement} */
    const happens = (label, action, trial) => button(label, action, () => this.#rule(trial()));
    const turn = () => ({
      kind: /** @type {const} */ ("clock"),
      ended: this.#bench?.actor,
      started: this.#bench?.actor,
    });
    const amount = WOUND;
    this.#body.append(
      div("lw-test-choices", this.#who, this.#level, this.#spell, this.#d20),
      this.#problem.node,
      this.#form,
      this.#card,
      this.#caster,
      buttonRow(
        happens(t("Short rest"), "short-rest", () => ({ command: { kind: "rest", length: "short", new_day: false } })),
        happens(t("Long rest"), "long-rest", () => ({ command: { kind: "rest", length: "long" } })),
        happens(t("+1 round"), "round", () => ({ command: { ...turn(), combat: true }, seconds: ROUND })),
        happens(t("+1 hour"), "hour", () => ({ command: { kind: "clock" }, seconds: HOUR })),
        happens(t("Take {amount} damage", { amount }), "damage", () => ({ command: { kind: "damage", amount } })),
        happens(t("Heal {amount}", { amount }), "heal", () => ({ command: { kind: "heal", amount } })),
      ),
      hint(t("Nothing here is stored, and no real sheet changes.")),
    );
    const again = button(t("Start over"), "start-over", () => this.#startOver(), { class: "lw-quiet" });
    const heading = el("header", null, el("h3", { class: "lw-eyebrow" }, t("Test cast")), again);
    this.node = el("aside", { class: "lw-test", "aria-label": t("Test cast") }, heading, this.#notice, this.#body);
    this.listCasters();
  }

  listCasters() {
    /** @type {Options} */
    const madeUp = CLASSES.map((id) => [`:${id}`, t("A made-up {class}", { class: titleCase(id).toLowerCase() })]);
    setOptions(this.#who, [...madeUp, ...this.#table.partyOptions], this.#who.value || ":wizard");
  }

  /** The server has a new draft. @param {boolean} isSound */
  follow(isSound) {
    this.#notice.hidden = isSound;
    this.#body.inert = !isSound;
    if (isSound) this.#refresh();
  }

  /** @type {(trial: Trial) => Promise<Tried>} */
  #ask = (trial) => this.#table.request({ type: "try", bench: this.#bench, ...trial });

  /** @param {() => Promise<unknown>} work */
  #inTurn(work) {
    this.node.setAttribute("aria-busy", "true");
    const turn = (this.#queue = this.#queue.then(() => this.#problem.attempt(work)));
    return turn.then(() => turn === this.#queue && this.node.removeAttribute("aria-busy"));
  }

  #refresh = () => this.#inTurn(() => this.#draw());

  #startOver = () =>
    this.#inTurn(() => {
      [this.#bench, this.#options] = [undefined, {}];
      fill(this.#card);
      return this.#draw();
    });

  async #seat() {
    const [, caster_class] = /^:(.*)/.exec(this.#who.value) ?? [];
    this.#level.disabled = !caster_class;
    const who = caster_class ? { caster_class, level: Number(this.#level.value) } : { actor: this.#who.value };
    const { bench, spells = [], typical } = await this.#ask(who);
    const wanted = [this.#spell.value, typical, spells[0]?.id].find((id) => spells.some((spell) => spell.id === id));
    const groups = [...new Set(spells.map(({ level }) => level))].map((level) => {
      const ofLevel = spells.filter((spell) => spell.level === level);
      const label = level ? t("Level {level}", { level }) : t("Cantrips");
      return el("optgroup", { label }, optionNodes(ofLevel.map(({ id, name }) => [id, name])));
    });
    fill(this.#spell, groups);
    this.#spell.value = wanted ?? "";
    [this.#bench, this.#spells] = [bench, spells];
  }

  /** @returns {Promise<void>} */
  async #draw() {
    if (!this.#bench) await this.#seat();
    const spell = /** @type {Spell} */ (this.#spells.find(({ id }) => id === this.#spell.value));
    const cast = (/** @type {Values} */ options) => /** @type {Cast} */ ({ kind: "cast", spell, options });
    const { form, panel, bench } = await this.#ask({ command: cast(this.#options), quote: true });
    // An edit may have removed an option, or put its value out of range.
    const stillFits = (/** @type {[string, unknown]} */ [key, value]) =>
      form?.fields?.some((field) => field.key === key && same(field.value, value));
    const chosen = Object.entries(this.#options);
    if (!chosen.every(stillFits)) {
      this.#options = Object.fromEntries(chosen.filter(stillFits));
      return this.#draw();
    }
    const quote = async (/** @type {Values} */ options) => this.#quote(cast((this.#options = options)));
    const onSubmit = (/** @type {Values} */ options) => this.#rule({ command: cast(options) });
    // A form takes the focus as it is mounted, unless it is not on the page yet. The GM may be typing.
    const aside = el("div");
    if (form) mountForm(aside, { form, quote, onSubmit, onCancel() {}, onRemedy: this.#act });
    fill(this.#form, aside);
    const caster = { sheet: bench.sheet, update: { panel } };
    const onAdjust = (/** @type {Trial["command"]} */ command) => this.#rule({ command });
    fill(
      this.#caster,
      panel && renderPanel(panel, { gm: true, owner: true, onAdjust, onAction: this.#act }),
      renderHealth(caster, onAdjust),
      slots(caster),
    );
  }

  /** @param {Cast | Act} command */
  #quote = async (command) => /** @type {Form} */ ((await this.#ask({ command, quote: true })).form);

  /** @param {Button} pressed */
  #act = async ({ action, values }) => {
    const act = (/** @type {Values} */ options) =>
      /** @type {Act} */ ({ kind: "act", action, options: { ...values, ...options } });
    const form = await this.#quote(act({}));
    if (!form.ask) return this.#rule({ command: act({}) });
    return openDialog(this.node, (dialog, close) =>
      mountForm(dialog, {
        form,
        submitLabel: t("Confirm"),
        quote: (options) => this.#quote(act(options)),
        onSubmit: (options) => (close(), this.#rule({ command: act(options) })),
        onCancel: close,
      }),
    );
  };

  /** @param {Trial} trial An answer repeats its question's, from the caster as they were then. */
  #rule(trial) {
    return this.#inTurn(async () => {
      const whole = { bench: this.#bench, d20: Number(this.#d20.value), ...trial };
      try {
        const { bench, card, faces } = await this.#ask(whole);
        const onAnswer = (/** @type {string} */ answer) =>
          this.#rule({ ...whole, faces, answers: { ...whole.answers, [card?.question?.key ?? ""]: answer } });
        this.#bench = bench;
        fill(this.#card, card && renderCard(card, { gm: true, owner: true, onAnswer }));
      } finally {
        await this.#draw();
      }
      this.#card.scrollIntoView({ block: "nearest" });
    });
  }
}
