/** The Play tab: a practice table's stand-in for Foundry. */

/** @import { Caster } from "../../types/protocol.js" */
/** @import { Tab } from "../tab.mjs" */
/** @import { Table } from "../table.mjs" */

import { select } from "../../views/controls.mjs";
import { button, div, el, problemLine } from "../../views/dom.mjs";
import { systemOptions } from "../../views/systems.mjs";
import { t, words } from "../../views/text.mjs";
import { Feed } from "../feed.mjs";
import { sigil } from "../icons.mjs";
import { redrawer } from "../parts.mjs";
import { happenings } from "../play/happenings.mjs";
import { Seat } from "../play/seat.mjs";
import { characterSheet } from "../play/sheet.mjs";
import { spellbook } from "../play/spellbook.mjs";

/** @type {Tab} */
export const playTab = {
  id: "play",
  icon: "die",
  label: () => t("Play"),
  when: (table) => table.welcome.practice,
  mount(container, { table }) {
    const seat = new Seat(table);
    const parts = [
      systemPicker(table),
      ...[partyPicker, characterSheet, spellbook, happenings, chatLog].map((part) => part(seat)),
    ];
    const [systems, party, sheet, spells, events, chat] = parts.map((part) => part.node);
    seat.onChange = () => parts.forEach((part) => part.draw());
    table.on("casters", seat.onChange);
    table.on("viewer", seat.onChange);
    seat.onChange();
    const own = div("lw-play-own", party, sheet, div("lw-play-turn", spells, events));
    container.append(systems, div("lw-play", own, chat));
  },
};

/** @param {Table} table */
function systemPicker(table) {
  const node = el("section", { class: "lw-systems", "aria-label": t("Magic system") });
  const problem = problemLine();
  const redraw = redrawer(node);
  const contents = () => {
    const { systems } = table.welcome;
    const choices = systems
      .filter(({ kind }) => kind === "python")
      .map(({ id, name, summary }, index) => {
        const choose = () => id !== table.system && table.request({ type: "configure", by: table.by, system: id });
        const attrs = { "data-value": id, "aria-pressed": id === table.system, title: words(summary) };
        return button([sigil(index + 1), name], "system", () => problem.attempt(choose), attrs);
      });
    const others = systems.filter(({ kind }) => kind !== "python");
    const more = el(
      "select",
      {
        name: "preset",
        "aria-label": t("More systems"),
        value: others.some(({ id }) => id === table.system) ? table.system : "",
        onchange: () => problem.attempt(() => table.request({ type: "configure", by: table.by, system: more.value })),
      },
      el("option", { value: "", disabled: true }, t("Spell points and more…")),
      systemOptions(others),
    );
    const summary = words(systems.find(({ id }) => id === table.system)?.summary) || t("Pick a magic system to begin.");
    return [div("lw-picker", choices, more), el("p", null, summary), problem.node];
  };
  return { node, draw: () => redraw([table.system, table.welcome.systems], contents) };
}

/** @param {Seat} seat */
function partyPicker(seat) {
  const node = el("div", { class: "lw-party", role: "group", "aria-label": t("Party") });
  const redraw = redrawer(node);
  const member = (/** @type {Caster} */ { actor, sheet }) =>
    button(sheet.name, "member", () => seat.take(actor), {
      "data-value": actor,
      "aria-pressed": actor === seat.caster?.actor,
    });
  const names = () => seat.party.map(({ actor, sheet }) => [actor, sheet.name]);
  return { node, draw: () => redraw([seat.caster?.actor, names()], () => seat.party.map(member)) };
}

/** @param {Seat} seat */
function chatLog(seat) {
  const { table } = seat;
  const feed = new Feed(table, t("Pick a spell from the spellbook. Its card appears here, as in Foundry's chat."));
  const mode = select(
    "visibility",
    [
      ["public", t("Public rolls")],
      ["blind", t("Blind rolls")],
    ],
    seat.visibility,
    (value) => (seat.visibility = value === "blind" ? "blind" : "public"),
    { "aria-label": t("Roll mode") },
  );
  const viewer = select(
    "viewer",
    [
      ["gm", t("Seen by the GM")],
      ["player", t("Seen by the player")],
    ],
    table.asPlayer ? "player" : "gm",
    (value) => (table.asPlayer = value === "player"),
    { "aria-label": t("Whose view of the page") },
  );
  const log = div("lw-chat-log", feed.node);
  table.on("ruling", ({ root, number, card, kind, by }) => {
    if (!card || root !== number) return;
    log.scrollTop = 0;
    // On a phone the cards are below everything else.
    if (by.id === table.by.id && ["cast", "act"].includes(kind))
      feed.list.node.firstElementChild?.scrollIntoView({ block: "nearest" });
  });
  return {
    node: el("section", { class: "lw-chat", "aria-label": t("Cards") }, div("lw-toolbar", mode, viewer), log),
    draw: () => void (feed.list.player = (table.asPlayer && seat.caster?.actor) || ""),
  };
}
