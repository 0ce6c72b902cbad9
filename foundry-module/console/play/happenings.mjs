/** What Foundry would report besides casts: damage, healing, rests, time and attacks. */

/** @import { Clock, Effect, Submit } from "../../types/protocol.js" */
/** @import { Seat } from "./seat.mjs" */

import { numberFault, tickBox } from "../../views/controls.mjs";
import { button, buttonRow, el, problemLine } from "../../views/dom.mjs";
import { t } from "../../views/text.mjs";
import { box, redrawer } from "../parts.mjs";

const [ROUND, HOUR, DAY] = [6, 3600, 86400];

/** @param {Seat} seat */
export function happenings(seat) {
  const { table } = seat;
  const problem = problemLine();
  const clock = el("small", { class: "lw-push", "data-clock": true });
  const triggers = buttonRow();
  const redrawTriggers = redrawer(triggers);
  const amount = el("input", {
    type: "number",
    name: "amount",
    min: 1,
    max: 999,
    value: "8",
    "aria-label": t("Amount"),
  });
  const attack = el("input", { type: "checkbox", name: "attack", checked: true });
  const magical = el("input", { type: "checkbox", name: "magical" });

  /** @type {(label: string, action: string, command: () => Submit["command"], value?: string) => HTMLElement} */
  const sends = (label, action, command, value) =>
    button(label, action, () => problem.attempt(() => seat.submit(command())), { "data-value": value });

  function points() {
    if (numberFault(amount)) throw new Error(numberFault(amount));
    return Number(amount.value);
  }

  /** @type {(label: string, action: string, seconds: number) => HTMLElement} */
  const passes = (label, action, seconds) => {
    const pass = async () => {
      const actor = seat.caster?.actor;
      /** @type {Clock} */
      const command =
        seconds === ROUND ? { kind: "clock", ended: actor, started: actor, combat: true } : { kind: "clock" };
      const time = table.time + seconds;
      await table.submit("", command, { time });
      table.time = Math.max(table.time, time);
      draw();
    };
    return button(label, action, () => problem.attempt(pass));
  };

  /** @param {Effect} effect */
  function trigger({ key: effect, label, watch }) {
    if (watch === "attacked")
      return sends(
        t("Be attacked ({label})", { label }),
        "attacked",
        () => ({ kind: "trigger", effect, event: "attacked" }),
        effect,
      );
    /** @type {(hit: boolean) => () => Submit["command"]} */
    const strike = (hit) => () => ({ kind: "trigger", effect, event: "attack", hit, targets: [seat.dummy] });
    return [
      sends(t("Hit with {label}", { label }), "hit", strike(true), effect),
      sends(t("Miss"), "miss", strike(false), effect),
    ];
  }

  function draw() {
    const watched = (seat.caster?.update.effects ?? []).filter((effect) => effect.watch);
    redrawTriggers(watched, () => watched.map(trigger));
    triggers.hidden = !watched.length;
    const time = new Date(table.time * 1000).toISOString().slice(11, 19);
    clock.textContent = t("Day {day}, {time}", { day: Math.floor(table.time / DAY) + 1, time });
  }

  const hurt = () => ({ amount: points(), attack: attack.checked, magical: magical.checked });
  const node = box(
    t("Damage, rest and time"),
    buttonRow(
      amount,
      sends(t("Take damage"), "damage", () => ({ kind: "damage", ...hurt() })),
      sends(t("Heal"), "heal", () => ({ kind: "heal", amount: points() })),
      tickBox(attack, t("Attack")),
      tickBox(magical, t("Magical")),
    ),
    triggers,
    buttonRow(
      sends(t("Short rest"), "short-rest", () => ({ kind: "rest", length: "short", new_day: false })),
      sends(t("Long rest"), "long-rest", () => ({ kind: "rest", length: "long" })),
      passes(t("+1 round"), "round", ROUND),
      passes(t("+1 hour"), "hour", HOUR),
      passes(t("+1 day"), "day", DAY),
      clock,
    ),
    problem.node,
  );
  node.classList.add("lw-happenings");
  return { node, draw };
}
