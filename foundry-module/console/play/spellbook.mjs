/** The played caster's spells. Picking one opens the cast dialog. */

/** @import { Cast, Spell } from "../../types/protocol.js" */
/** @import { Seat } from "./seat.mjs" */

import { select, setOptions } from "../../views/controls.mjs";
import { button, div, el, fill, hint, problemLine } from "../../views/dom.mjs";
import { t } from "../../views/text.mjs";
import { panelOf } from "../caster.mjs";
import { commandDialog } from "../dialogs.mjs";
import { box, searchBox } from "../parts.mjs";

/** @param {Seat} seat */
export function spellbook(seat) {
  const problem = problemLine();
  const levels = div("lw-spells");
  const target = select("target", [], "", undefined, { "aria-label": t("Target") });
  const search = searchBox("spell", t("Find a spell"), (text) => ((wanted = text), list()));
  const node = box(t("Pick a spell to cast"), div("lw-toolbar", search, target), problem.node, levels);
  let spells = /** @type {Spell[]} */ ([]);
  let owner = "";
  let wanted = "";

  /** @param {Spell} spell */
  function cast(spell) {
    const { caster, others } = seat;
    if (!caster) return;
    /** @type {Cast} */
    const command = {
      kind: "cast",
      spell,
      targets: others.filter(({ actor }) => actor === target.value),
      observers: panelOf(caster)?.watch?.includes("observers") ? others : [],
    };
    return commandDialog(node, seat.table, caster.actor, command, seat.visibility);
  }

  /** @param {Spell} spell */
  function entry(spell) {
    const traits = [spell.attack && t("attack"), spell.concentration && t("conc."), spell.ritual && t("ritual")];
    const label = [el("span", null, spell.name), " ", el("small", null, traits.filter(Boolean).join(", "))];
    return button(label, "cast", () => problem.attempt(() => cast(spell)), { "data-value": spell.id });
  }

  function list() {
    const found = spells.filter((spell) => spell.name.toLowerCase().includes(wanted));
    const groups = [...new Set(found.map((spell) => spell.level))].sort().map((level) => {
      const title = level ? t("Level {level}", { level }) : t("Cantrips");
      const entries = found.filter((spell) => spell.level === level).map(entry);
      return el("div", { role: "group", "aria-label": title }, el("h4", null, title), entries);
    });
    fill(levels, groups, wanted && !found.length && hint(t("No such spell on this sheet.")));
  }

  async function draw() {
    const actor = seat.caster?.actor;
    if (!actor || actor === owner) return;
    owner = actor;
    spells = [];
    list();
    setOptions(
      target,
      [
        ...seat.others.map(
          ({ actor, name }) => /** @type {[string, string]} */ ([actor, t("Target: {name}", { name })]),
        ),
        ["", t("No target")],
      ],
      seat.dummy.actor,
    );
    const reply = await problem.attempt(() => seat.table.request({ type: "spellbook", actor }));
    if (actor !== owner) return;
    if (reply) spells = reply.spells;
    else owner = "";
    list();
  }

  return { node, draw };
}
