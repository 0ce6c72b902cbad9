/** The Casters tab: everyone's bars, live and editable. */

/** @import { Caster, Choice, Form } from "../../types/protocol.js" */
/** @import { Tab } from "../tab.mjs" */
/** @import { Table } from "../table.mjs" */

import { button, div, el, fill, problemLine } from "../../views/dom.mjs";
import { byGroup } from "../../views/systems.mjs";
import { t } from "../../views/text.mjs";
import { appearance, renderHealth, renderMagic, renderName } from "../caster.mjs";
import { askDialog } from "../dialogs.mjs";
import { emptyState, redrawer, searchBox, titleCase } from "../parts.mjs";

/** The tab polls, because the server announces no change to a sheet that comes without a ruling. */
const POLL_MS = 5000;
const CONDITIONS =
  "blinded charmed deafened frightened grappled incapacitated invisible paralyzed petrified poisoned prone restrained stunned unconscious";

/** @type {Tab} */
export const castersTab = {
  id: "casters",
  icon: "hat",
  label: () => t("Casters"),
  mount(container, { table }) {
    /** @type {Map<string, ReturnType<typeof tile>>} */
    const tiles = new Map();
    const grid = el("ul", { class: "lw-tiles" });
    const empty = el("div");
    const systemName = el("b");
    let wanted = "";

    /** @param {string[]} actors */
    function draw(actors) {
      systemName.textContent = table.welcome.systems.find(({ id }) => id === table.system)?.name ?? t("none chosen");
      for (const actor of actors) {
        const caster = table.casters.get(actor);
        if (caster && !tiles.has(actor)) tiles.set(actor, tile(table, actor));
        if (caster) tiles.get(actor)?.draw(caster);
        else (tiles.get(actor)?.node.remove(), tiles.delete(actor));
      }
      arrange();
    }

    function arrange() {
      let shown = 0;
      let next = grid.firstElementChild;
      for (const { actor, sheet } of table.party) {
        const node = /** @type {HTMLElement} */ (tiles.get(actor)?.node);
        const hidden = !sheet.name.toLowerCase().includes(wanted);
        if (node.hidden !== hidden) node.hidden = hidden;
        if (!hidden) shown++;
        if (node === next) next = node.nextElementSibling;
        else grid.insertBefore(node, next);
      }
      if (shown) fill(empty);
      else if (tiles.size) fill(empty, emptyState(t("No caster matches"), t("Try another part of the name.")));
      else
        fill(
          empty,
          emptyState(t("No casters yet"), t("They appear by themselves once a GM has opened the world in Foundry.")),
        );
    }

    const toolbar = div(
      "lw-toolbar",
      searchBox("search", t("Find a caster"), (text) => ((wanted = text), arrange())),
      div(
        "lw-buttons lw-push",
        el("span", null, t("The table's system:"), " ", systemName),
        button(t("Change…"), "table-system", () => chooseTableSystem(container, table)),
      ),
    );
    container.append(toolbar, grid, empty);
    table.on("casters", draw);
    // A tile that was drawn meanwhile has the player's controls.
    table.on("viewer", () => draw([...table.casters.keys()]));
    draw([...table.casters.keys()]);
    const poll = setInterval(() => container.hidden || document.hidden || table.readRoster(), POLL_MS);
    table.on("close", () => clearInterval(poll));
    return { onShow: () => void table.readRoster() };
  },
};

/**
 * @param {Table} table
 * @param {string} actor
 */
function tile(table, actor) {
  const node = el("li", { class: "lw-box lw-tile", "data-key": actor });
  const redraw = redrawer(node);
  const problem = problemLine();
  /** @param {Caster} caster */
  const contents = (caster) => [
    renderName(caster.sheet),
    renderHealth(caster, (command) => problem.attempt(() => table.adjust(actor, command))),
    renderMagic(node, table, caster),
    problem.node,
    div(
      "lw-controls",
      caster.system !== "none" && button(t("Add effect…"), "afflict", () => addEffect(node, table, caster)),
      button(caster.own_system ? t("System: its own…") : t("System: the table's…"), "own-system", () =>
        chooseOwnSystem(node, table, caster),
      ),
    ),
  ];
  return {
    node,
    draw: (/** @type {Caster} */ caster) => redraw([appearance(caster), table.asPlayer], () => contents(caster)),
  };
}

/**
 * @param {string} title
 * @param {Choice[]} choices
 * @param {string} value
 * @param {string} hint
 * @returns {Form}
 */
function systemForm(title, choices, value, hint) {
  return { title, fields: [{ key: "system", label: t("Magic system"), kind: "choice", value, choices, hint }] };
}

/** @param {Table} table @returns {Choice[]} */
function systemsOf(table) {
  return byGroup(table.welcome.systems).flatMap(([group, members]) =>
    members.map(({ id, name }) => ({ value: id, label: name, group })),
  );
}

/**
 * @param {HTMLElement} near
 * @param {Table} table
 */
function chooseTableSystem(near, table) {
  const hint = t("Every caster without a system of its own changes at once.");
  const form = systemForm(t("The table's system"), systemsOf(table), table.system || systemsOf(table)[0].value, hint);
  askDialog(near, form, t("Change"), ({ system }) =>
    table.request({ type: "configure", by: table.by, system: String(system) }),
  );
}

/**
 * @param {HTMLElement} near
 * @param {Table} table
 * @param {Caster} caster
 */
function chooseOwnSystem(near, table, { actor, sheet, system, own_system }) {
  const options = [
    { value: "", label: t("Follow the table") },
    ...systemsOf(table),
    { value: "none", label: t("None: plain dnd5e") },
  ];
  const form = systemForm(sheet.name, options, own_system ? system : "", t("Only this caster changes."));
  askDialog(near, form, t("Change"), (values) => table.submit(actor, { kind: "enrol", system: String(values.system) }));
}

/**
 * @param {HTMLElement} near
 * @param {Table} table
 * @param {Caster} caster
 */
function addEffect(near, table, { actor, sheet }) {
  const conditions = CONDITIONS.split(" ").map((value) => ({ value, label: titleCase(value) }));
  const choices = [{ value: "", label: t("None") }, ...conditions];
  /** @type {Form} */
  const form = {
    title: t("An effect on {name}", { name: sheet.name }),
    fields: [
      { key: "label", label: t("Name"), kind: "text", value: "" },
      { key: "condition", label: t("Condition"), kind: "choice", value: "", choices },
      { key: "rounds", label: t("Rounds"), kind: "number", value: 0, min: 0, hint: t("0 lasts until you end it.") },
    ],
  };
  askDialog(near, form, t("Add"), (values) => {
    const condition = String(values.condition);
    const label = String(values.label).trim() || titleCase(condition);
    if (!label) throw new Error(t("Give the effect a name or a condition."));
    return table.submit(actor, { kind: "adjust", begin: { label, condition, rounds: Number(values.rounds) } });
  });
}
