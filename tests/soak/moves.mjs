/** What the people at a table do, one thing at a time, through dnd5e and the module's own windows and cards. */

import { setTimeout as sleep } from "node:timers/promises";
import { parsed } from "./witness.mjs";

const WEIGHTS = { cast: 34, act: 6, rest: 14, damage: 9, heal: 7, adjust: 8, time: 4, override: 12, press: 6 };
const MODES = {
  13: { publicroll: 6, gmroll: 1, blindroll: 1 },
  14: { public: 6, gm: 1, blind: 1 },
};
const POLL_MS = 8;
const STALL_MS = 60_000;
/** People slow down when nothing answers. */
const AWAY_MS = 150;
const RECENT_MESSAGES = 14;

export class Moves {
  constructor(table, seats, witness, random) {
    Object.assign(this, { table, seats, witness, random });
  }

  async makeOne() {
    const { client, name } = this.random.pick(this.seats);
    const move = this.random.weighted(WEIGHTS);
    await this[move](client, client.actor(name));
    await this.table.world.settle();
    if (this.table.api(client).status() !== "connected") await sleep(AWAY_MS);
  }

  cast(client, actor) {
    const { random } = this;
    const [activity] = random.pick(actor.itemTypes.spell).system.activities.contents;
    const rollMode = random.weighted(MODES[client.game.release.generation]);
    const usage = { create: { measuredTemplate: false }, subsequentActions: false };
    this.#click("cast", actor);
    return this.#attend(client, activity.use(usage, { configure: random.chance(0.3) }, { rollMode }));
  }

  async act(client, actor) {
    const api = this.table.api(client);
    const button = this.random.pick((api.panel(actor)?.actions ?? []).filter(({ who }) => who !== "gm"));
    if (!button) return;
    this.#click("act", actor);
    await this.#attend(client, api.act(actor, button.action, button.values, { dialog: this.random.chance(0.6) }));
  }

  async rest(client, actor) {
    const length = this.random.chance(0.7) ? "long" : "short";
    Object.assign(this.#click("rest", actor), { isOwed: true, length });
    await this.#attend(client, actor[`${length}Rest`]({ dialog: false, chat: false }));
  }

  damage(client, actor) {
    return this.#harm(client, actor, "damage", this.random.between(1, 9));
  }

  heal(client, actor) {
    return this.#harm(client, actor, "heal", -this.random.between(1, 12));
  }

  async adjust(_client, actor) {
    const gm = this.#gm();
    const add = this.random.chance(0.5) ? { pool: this.random.between(1, 6) } : { hp: this.random.between(-4, 6) || 1 };
    if (gm) await this.#attend(gm, this.table.api(gm).adjust(actor.uuid, { add }));
  }

  async time() {
    const gm = this.#gm();
    if (gm) await this.#attend(gm, gm.game.time.advance(this.random.pick([6, 60, 3600, 28_800, 86_400])));
  }

  async override() {
    const gm = this.#gm();
    const message = gm && this.random.pick(this.#recentCards(gm));
    if (!message) return;
    const pressControl = async () => {
      const html = await message.renderHTML();
      const controls = () => [...html.querySelectorAll(".lw-controls [data-action]")];
      // A hidden ruling's controls come from the server.
      if (!controls().length) await sleep(POLL_MS);
      await this.#pressed(this.random.pick(controls()));
    };
    await this.#attend(gm, pressControl());
  }

  /** A player's button on a card: the one-shot cast, an answer, or a system's own. */
  async press(client, actor) {
    const offers = ({ actor: owner, delivery, card }) =>
      owner === actor.uuid && (delivery === "ready" || card.question || card.buttons?.length);
    const message = this.random.pick(this.#recentCards(client).filter((each) => offers(rulingOn(each))));
    if (!message) return;
    const button = this.random.pick([...(await message.renderHTML()).querySelectorAll("button[data-action]")]);
    if (!button) return;
    if (button.dataset.action === "claim") this.#click("claim", actor).ids.add(rulingOn(message).key);
    else this.#click("act", actor);
    await this.#attend(client, this.#pressed(button));
  }

  async #harm(client, actor, kind, amount) {
    this.#click(kind, actor).isOwed = (this.table.api(client).panel(actor)?.intercept ?? "none") !== "none";
    await this.#attend(client, actor.applyDamage(amount));
  }

  #click(kind, actor) {
    const click = { kind, actor: actor.uuid, ids: new Set(), wentOff: 0 };
    this.witness.clicks.push(click);
    return click;
  }

  #gm() {
    const gm = this.table.users[this.random.pick(["GM", "Co-GM"])];
    return !gm.isClosed && gm.game?.ready ? gm : undefined;
  }

  #recentCards(client) {
    return client.game.messages.contents
      .slice(-RECENT_MESSAGES)
      .filter((each) => rulingOn(each) && each.isContentVisible);
  }

  async #pressed(button) {
    button?.click();
    for (const end = Date.now() + STALL_MS; button?.hasAttribute("aria-busy") && Date.now() < end;)
      await sleep(POLL_MS);
  }

  /** Deals with the module's windows until the work is done and the tab waits for nothing more, or is closed. */
  async #attend(client, work) {
    const { window } = client;
    let working = true;
    const finished = Promise.resolve(work)
      .catch((error) => isRefusal(error) || client.report(error, "a move"))
      .then(() => (working = false));
    const waitsForRuling = () => Object.keys(parsed(client.game.settings.get("leywarden", "owed")) ?? {}).length;
    for (const deadline = Date.now() + STALL_MS; ;) {
      await (working ? Promise.race([finished, sleep(POLL_MS)]) : this.table.world.settle());
      if (client.isClosed || client.window !== window) return;
      const open = client.document.querySelector(".lw-window");
      if (open) this.#answer(open);
      else if (!working && !waitsForRuling()) return;
      if (Date.now() > deadline)
        throw new Error(`${client.name} is stuck: ${open?.textContent ?? "no window is open"}`);
      if (!working) await sleep(POLL_MS);
    }
  }

  #answer(window) {
    const { random } = this;
    if (!window.querySelector(".leywarden") || window.querySelector("[aria-busy]")) return;
    const name = /lw-window-(\w+)/.exec(window.className)[1];
    const press = (action) => random.pick([...window.querySelectorAll(`[data-action="${action}"]`)])?.click();
    if (name === "question") return press(random.chance(0.85) ? "answer" : "close");
    if (name === "away") return press(random.weighted({ anyway: 6, retry: 1, cancel: 2 }));
    if (window.querySelector(".lw-problem:not([hidden])")) return press("cancel");
    if (random.chance(0.5) && this.#changeField(window)) return;
    press({ form: random.chance(0.95) ? "submit" : "cancel", override: "apply" }[name] ?? "close");
  }

  #changeField(window) {
    const { random } = this;
    const field = random.pick([...window.querySelectorAll(".lw-field :is(select, [type=checkbox], [type=number])")]);
    if (!field) return false;
    const least = Math.max(Number(field.min), -5);
    if (field.type === "checkbox") field.checked = !field.checked;
    else if (field.type === "number")
      field.value = String(random.between(least, Math.min(Number(field.max), least + 20)));
    else field.value = random.pick([...field.options])?.value ?? "";
    field.dispatchEvent(new field.ownerDocument.defaultView.Event("change", { bubbles: true }));
    return true;
  }
}

function rulingOn(message) {
  return parsed(message.flags.leywarden?.ruling);
}

/** One that a user would read, and play on. The stand-in's compendium holds only a few spells. */
function isRefusal({ code, message }) {
  return Boolean(code) || message.includes("nor in a compendium");
}
