/** The System tab without a draft: the table's own systems, and the ways to start one. */

/** @import { Child } from "../../views/dom.mjs" */
/** @import { Table } from "../table.mjs" */
/** @import { Definition } from "./draft.mjs" */

import { button, buttonRow, div, el, hint, pill, problemLine } from "../../views/dom.mjs";
import { systemOptions } from "../../views/systems.mjs";
import { t } from "../../views/text.mjs";
import { box, described, fileButton } from "../parts.mjs";
import { sendDraft } from "../rules/sending.mjs";
import { idOf } from "./draft.mjs";

/** @type {(table: Table, definition: Definition) => string} */
export function titleOf(table, { name, adds_to }) {
  const system = table.welcome.systems.find(({ id }) => id === adds_to)?.name ?? adds_to;
  return adds_to ? t("Additions to {system}", { system }) : (name ?? "");
}

/** The casters who play a system. @type {(table: Table, system: string) => string[]} */
export const playersOf = (table, system) =>
  table.party.filter((caster) => caster.system === system).map(({ sheet }) => sheet.name);

/**
 * @param {Table} table
 * @param {Definition[]} saved
 * @param {(definition: Definition) => void} open
 */
export function startPage(table, saved, open) {
  const problem = problemLine();
  const { systems } = table.welcome;
  const read = async (/** @type {Parameters<typeof sendDraft>[1]} */ what) => (await sendDraft(table, what)).definition;
  /** @param {string} name A new system's id comes from its name, so no other may have it. */
  const unused = (name) => {
    let free = name;
    for (let number = 2; systems.some((system) => system.name === free); number++) free = `${name} ${number}`;
    return free;
  };

  /** @param {string} system */
  async function fromPreset(system) {
    const { id, ...preset } = await read({ system });
    delete preset.group;
    // With its id, the draft takes the place of a preset that is in play, and its casters keep their counters.
    const isPlayed = table.system === id || playersOf(table, id).length > 0;
    open(isPlayed ? { id, ...preset } : { ...preset, name: unused(t("{name} (mine)", preset)) });
  }

  /** @type {(kind: string, action: string, label: string, start: (system: string) => unknown) => Child} */
  const picker = (kind, action, label, start) => {
    const listed = systems.filter((system) => system.kind === kind);
    const value = listed.find(({ id }) => id === table.system)?.id;
    const choice = el("select", { name: action, "aria-label": label, value }, systemOptions(listed));
    return listed.length > 0 && [choice, button(t("Start"), action, () => problem.attempt(() => start(choice.value)))];
  };
  /** @type {(title: string, about: string, controls: Child) => HTMLElement} */
  const way = (title, about, controls) => div("lw-box", described(title, about), buttonRow(controls));
  const addTo = (/** @type {string} */ system) =>
    open(saved.find((each) => idOf(each) === system) ?? { adds_to: system });
  const fromFile = (/** @type {File} */ file) => problem.attempt(async () => open(await read({ file })));

  /** @param {Definition} definition */
  const own = (definition) =>
    el(
      "li",
      null,
      described(
        [titleOf(table, definition), " ", idOf(definition) === table.system && pill(t("in play"))],
        definition.summary,
      ),
      button(t("Edit"), "edit-system", () => open(definition), { "data-value": idOf(definition) }),
    );

  return div(
    "lw-system-start",
    saved.length > 0 && box(t("This table's own"), el("ul", null, saved.map(own))),
    el("h3", { class: "lw-eyebrow" }, t("Make your own magic system")),
    problem.node,
    div(
      "lw-ways",
      way(
        t("From a preset"),
        t("Change a system that already works."),
        picker("preset", "from-preset", t("Preset"), fromPreset),
      ),
      way(
        t("From nothing"),
        t("Say step by step what happens when a spell is cast."),
        button(t("Start"), "from-nothing", () => open({ name: unused(t("My system")) })),
      ),
      way(
        t("Add to a system"),
        t("Give it counters and steps, such as corruption."),
        picker("python", "add-to", t("Magic system"), addTo),
      ),
      way(
        t("From a file"),
        t("Open a system that another GM has shared."),
        fileButton(t("Choose a file…"), "system-file", ".toml", fromFile),
      ),
    ),
    hint(t("To change only a cost or a DC, the House rules tab is quicker.")),
  );
}
