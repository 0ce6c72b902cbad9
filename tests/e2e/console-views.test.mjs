/** What the console, whose user is always a GM on a quick line, cannot show of the shared views. */

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { setImmediate as settle } from "node:timers/promises";
import { Window } from "happy-dom";

import { renderCard } from "../../foundry-module/views/card.mjs";
import { mountForm } from "../../foundry-module/views/form.mjs";
import { mountOverride } from "../../foundry-module/views/override.mjs";
import { renderPanel } from "../../foundry-module/views/panel.mjs";
import { until } from "../support/browser.mjs";

const window = new Window();
globalThis.document = window.document;
after(() => window.happyDOM.close());

const nothing = () => {};
const actions = (node) => [...node.querySelectorAll("[data-action]")].map((button) => button.dataset.action);
const priced = (level) => ({
  title: "Bolt",
  cost: level * 10,
  fields: [{ key: "level", label: "Level", kind: "number", value: level, min: 1, max: 9 }],
});

function type(input, value) {
  input.value = value;
  input.dispatchEvent(new window.Event("input"));
}

test("a late quote never replaces a newer one, and a failed one leaves no price", async () => {
  const asked = [];
  const quote = ({ level }) =>
    new Promise((resolve, reject) => asked.push({ answer: () => resolve(priced(level)), reject }));
  const form = mountForm(document.body, { form: priced(1), quote, onSubmit: nothing, onCancel: nothing });
  const level = form.querySelector("[name=level]");
  type(level, "2");
  type(level, "3");
  asked[1].answer();
  await settle();
  asked[0].answer();
  await settle();
  assert.deepEqual([form.querySelector("[data-figure=cost] b").textContent, level.value], ["30", "3"]);

  type(level, "4");
  asked[2].reject(new Error("No answer"));
  await settle();
  assert.equal(form.querySelector("[data-figure=cost]"), null);
  assert.equal(form.querySelector(".lw-problem").textContent, "No answer");
});

test("an override waits out `behind`, and applies only a preview that was on screen", async () => {
  const sent = [];
  const request = async (message) => {
    if (sent.push(message) === 1) throw Object.assign(new Error("Behind"), { code: "behind" });
    const card = { title: "Bolt", caster: "", outcome: "success" };
    return message.preview ? { fields: priced(4).fields, card, seal: "seen" } : { type: "ruled" };
  };
  let closed = false;
  const options = { request, by: {}, root: 1, revision: 2, action: "fact", onClose: () => (closed = true) };
  const node = mountOverride(document.body, options);
  node
    .querySelector("[name=reason]")
    .dispatchEvent(new window.KeyboardEvent("keydown", { key: "Enter", bubbles: true }));
  await until(() => assert.ok(node.querySelector(".lw-card")));
  assert.equal(sent.length, 2);
  node.querySelector("[data-action=apply]").click();
  await until(() => assert.ok(closed));
  assert.deepEqual(
    sent.map(({ preview, values, seal }) => [preview, values, seal]),
    [
      [true, {}, undefined],
      [true, {}, undefined],
      [undefined, { level: 4 }, "seen"],
    ],
  );
});

test("a card offers each viewer only what is theirs", () => {
  const card = {
    ...{ title: "Bolt", caster: "Ilsabet", outcome: "asking", rows: [{ text: "Secret", gm: true }] },
    buttons: ["owner", "gm", "anyone"].map((who) => ({ kind: "act", action: who, label: who, who })),
    question: { key: "pick", text: "Which?", choices: [{ value: "a", label: "A" }], default: "a", who: "gm" },
  };
  const handlers = { onButton: nothing, onAnswer: nothing, onControl: nothing, onClaim: nothing };
  const seenBy = (viewer) => renderCard(card, { ...handlers, controls: ["undo"], delivery: "ready", ...viewer });
  assert.deepEqual(actions(seenBy({})), ["anyone"]);
  assert.deepEqual(actions(seenBy({ owner: true })), ["claim", "owner", "anyone"]);
  assert.deepEqual(actions(seenBy({ gm: true })), ["answer", "claim", "owner", "gm", "anyone", "undo"]);
  assert.doesNotMatch(seenBy({ owner: true }).textContent, /Secret/);
});

test("a player's panel is read-only", () => {
  const panel = {
    title: "Magic",
    gauges: [{ key: "points", label: "Points", value: 2, max: 6 }],
    entries: [{ key: "ward", label: "Ward" }],
    actions: ["owner", "gm"].map((who) => ({ kind: "act", action: who, label: who, who })),
  };
  const node = renderPanel(panel, { owner: true, onAction: nothing, onAdjust: nothing });
  assert.match(node.textContent, /Points2 \/ 6/);
  assert.deepEqual([node.querySelector("input"), actions(node)], [null, ["owner"]]);
});
