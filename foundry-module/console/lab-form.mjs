/** The balance lab's form. The server checks the same bounds again. */

/** @import { Experiment, Simulate } from "../types/protocol.js" */
/** @import { Child } from "../views/dom.mjs" */
/** @import { Options } from "../views/controls.mjs" */
/** @import { Table } from "./table.mjs" */

import { labelled, select, setOptions, tickBox } from "../views/controls.mjs";
import { div, el, fill } from "../views/dom.mjs";
import { underHeadings } from "../views/systems.mjs";
import { t } from "../views/text.mjs";
import { box } from "./parts.mjs";

/** @returns {Options} */
const classes = () => [
  ["artificer", t("Artificer")],
  ["bard", t("Bard")],
  ["cleric", t("Cleric")],
  ["druid", t("Druid")],
  ["paladin", t("Paladin")],
  ["ranger", t("Ranger")],
  ["sorcerer", t("Sorcerer")],
  ["warlock", t("Warlock")],
  ["wizard", t("Wizard")],
];

/** @type {(label: string, name: keyof Experiment, value: number, min: number, max: number) => HTMLElement} */
const number = (label, name, value, min, max) =>
  labelled(label, el("input", { type: "number", name, value, min, max, required: true }));

/** @type {(label: string, name: keyof Experiment, options: Options, value?: string) => HTMLElement} */
const choice = (label, name, options, value = "") => labelled(label, select(name, options, value));

/** @param {Child[]} fields */
const pairs = (...fields) => div("lw-lab-pairs", fields);

/**
 * @param {Table} table
 * @param {() => unknown} onSubmit
 * @param {Child} footer
 */
export function experimentForm(table, onSubmit, footer) {
  const made = el(
    "fieldset",
    { class: "lw-lab-pairs" },
    choice(t("Class"), "caster_class", classes(), "wizard"),
    choice(t("Edition"), "edition", [
      ["2014", "2014"],
      ["2024", "2024"],
    ]),
    number(t("From level"), "lowest_level", 1, 1, 20),
    number(t("To level"), "highest_level", 10, 1, 20),
    number(t("Casting ability"), "score", 18, 1, 30),
    number(t("Constitution"), "constitution", 14, 1, 30),
  );
  const showMade = () => (made.hidden = made.disabled = Boolean(who.value));
  const who = select("actor", [], "", showMade, { "aria-label": t("Caster") });
  function listCasters() {
    setOptions(who, [["", t("A typical caster")], ...table.partyOptions]);
    showMade();
  }
  table.on("casters", listCasters);
  listCasters();

  const systems = el("fieldset", { class: "lw-lab-systems", "aria-label": t("Systems") });
  function listSystems() {
    const ticks = new Map([...systems.querySelectorAll("input")].map(({ value, checked }) => [value, checked]));
    const boxes = underHeadings(table.welcome.systems, ({ id, name, kind }) => {
      const checked = ticks.get(id) ?? (table.system ? id === table.system : kind === "python");
      return tickBox(el("input", { type: "checkbox", name: "systems", value: id, checked }), name);
    });
    fill(systems, boxes);
  }
  table.on("reset", listSystems);
  table.on("ruling", (ruling) => ruling.systems && listSystems());
  listSystems();

  const spell = el("input", { type: "text", name: "spell", maxlength: 256, placeholder: t("Best available") });
  const node = el(
    "form",
    {
      class: "lw-lab-form",
      "aria-label": t("Experiment"),
      onsubmit(/** @type {Event} */ event) {
        // Foundry's window would otherwise handle the submission as its own.
        event.preventDefault();
        event.stopPropagation();
        onSubmit();
      },
    },
    box(
      t("Compare"),
      systems,
      choice(t("Rules"), "rules", [
        ["house", t("This table's house rules")],
        ["defaults", t("The defaults")],
        ["both", t("House rules against the defaults")],
      ]),
    ),
    box(t("Caster"), who, made),
    box(
      t("The day"),
      pairs(
        labelled(t("Spell"), spell),
        choice(t("Play"), "style", [
          ["cautious", t("Cautious")],
          ["reckless", t("Reckless")],
        ]),
        number(t("Short rests"), "short_rests", 2, 0, 10),
        number(t("Most casts"), "most_casts", 60, 1, 500),
        number(t("Days per level"), "days", 500, 1, 100_000),
        number(t("Seed"), "seed", 1, 0, Number.MAX_SAFE_INTEGER),
      ),
    ),
    // Enter in a field submits only a form that has a submit button.
    el("button", { type: "submit", hidden: true }),
    div("lw-lab-go", footer),
  );

  /** @type {(draft?: string) => Omit<Simulate, "id">} `draft` is the id of the editor's, which is played first. */
  function read(draft) {
    /** @type {Experiment & Record<string, unknown>} */
    const experiment = { systems: [] };
    for (const control of /** @type {NodeListOf<HTMLInputElement>} */ (node.querySelectorAll("[name]:enabled"))) {
      if (control.type === "checkbox") experiment.systems.push(...(control.checked ? [control.value] : []));
      else if (control.name !== who.name)
        experiment[control.name] = control.type === "number" ? Number(control.value) : control.value.trim();
    }
    if (draft) experiment.systems = [...new Set([draft, ...experiment.systems])];
    if (!experiment.systems.length) throw new Error(t("Pick at least one system."));
    return { type: "simulate", experiment, actor: who.value, draft: Boolean(draft) };
  }

  return { node, read };
}
