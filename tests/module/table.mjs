/** A table at play: a real server, a world on the stand-in, its GMs and players, paired and with a magic system. */

import { setTimeout as sleep } from "node:timers/promises";
import { Server } from "../support/server.mjs";
import { caster, createWorld, plain } from "./standin/index.mjs";

/** Longer than the module waits before it syncs a changed sheet. */
const DEBOUNCE_MS = 180;
const WINDOWS = ["form", "question", "away"];

export const moduleFile = (path) => new URL(`../../foundry-module/${path}`, import.meta.url);

/**
 * @param test The `node:test` context. Everything is closed after it, and an uncaught error in a tab fails it.
 * @param options.system The table's magic system. With null, the world is left unpaired.
 * @param options.party Actor data by the name of the player who owns it.
 * @param options.gms Their names. Each browser is paired, and the first holds the lease.
 * @param options.rules A house-rules document, without `system`.
 * @param options.world Options for `createWorld`.
 * @param options.server A running server to share. The caller stops it.
 */
export async function openTable(test, options = {}) {
  const { system = "veylantia", party = { Ann: caster() }, gms = ["GM"], rules } = options;
  const server = options.server ?? (await Server.start());
  // Registered before the world's own hook, which throws on an uncaught error and would skip this one.
  if (!options.server) test.after(() => server.remove());
  const table = new Table(server, createWorld({ test, ...options.world }));

  for (const [player, data] of Object.entries(party)) await table.world.addActor(data, { owners: [player] });
  table.gm = await table.join(gms[0], { gm: true });
  if (system) await table.setUp(table.gm, { system, code: options.server ? await server.pairingCode() : server.code });
  for (const name of gms.slice(1)) await table.joinPairedGM(name);
  for (const player of Object.keys(party)) await table.join(player);
  if (rules) await table.houseRules(rules);
  return table;
}

export class Table {
  /** Tabs by their user's name. */
  users = {};

  constructor(server, world) {
    Object.assign(this, { server, world });
  }

  async join(name, options) {
    return (this.users[name] = await this.world.join(name, options));
  }

  /** Fills in the set-up window as a GM would. */
  async setUp(gm, { code, system, address = this.server.page, selfCheck = false }) {
    if (!selfCheck) await this.markAsChecked(gm);
    this.api(gm).openSetup();
    await gm.fill('.lw-window-setup [name="address"]', address);
    await gm.fill('.lw-window-setup [name="code"]', code);
    await gm.find('.lw-window-setup [name="system"]:not([disabled])');
    if (system) await gm.fill('.lw-window-setup [name="system"]', system);
    await gm.click('.lw-window-setup [data-action="start"]');
    await this.closed(gm, "setup");
    await this.quiet();
  }

  /** Keeps the self-check from starting by itself in the middle of a test. */
  async markAsChecked(gm) {
    const { installed } = await gm.import(this.#file("check/checks.mjs"));
    await gm.game.settings.set("leywarden", "checked", installed());
  }

  async joinPairedGM(name, options) {
    const { code } = await this.request({ type: "invite" });
    const gm = await this.join(name, { gm: true, ...options });
    await this.setUp(gm, { code });
    return gm;
  }

  // The server

  api(client = this.gm) {
    return client.game.modules.get("leywarden").api;
  }

  /** A file of the module that this world runs, which may be a copy. */
  #file(path) {
    const [folder] = this.world.options.modules;
    return folder instanceof URL ? new URL(path, folder) : moduleFile(path);
  }

  async session(gm = this.gm) {
    return (await gm.import(this.#file("leywarden.mjs"))).app.session;
  }

  /** Sends a protocol message over a GM's own connection. */
  async request(message, gm = this.gm) {
    return plain(await (await this.session(gm)).connection.request(message));
  }

  /** Replaces the house rules. `document` has the shape of the house-rules file, without `system`. */
  async houseRules(document) {
    const { system } = await this.request({ type: "roster" });
    const by = { id: this.gm.userId, name: this.gm.name, gm: true };
    await this.request({ type: "configure", by, document: { system, ...document } });
    await this.quiet();
  }

  /** The latest version of every ruling with a card, oldest first, as the ledger has it. */
  async ledger(gm = this.gm) {
    return (await this.request({ type: "history", limit: 200 }, gm)).rulings.reverse();
  }

  /** Faces by die size for the server's next rolls. */
  dice(faces) {
    this.server.nextDice(faces);
  }

  async stopServer(signal) {
    await this.server.stop(signal);
    await this.world.until(() => this.#awake().every((client) => this.api(client).status() !== "connected"));
  }

  async startServer() {
    await this.server.start();
    await this.connected();
  }

  // Waiting

  #awake() {
    return [...this.world.clients].filter((client) => !this.#frozen.has(client));
  }

  #frozen = new Set();

  /** Use these in place of the client's own, so that `quiet` does not wait for a frozen tab. */
  freeze(client) {
    this.#frozen.add(client);
    client.freeze();
  }

  thaw(client) {
    this.#frozen.delete(client);
    client.thaw();
  }

  /** The tab that holds the lease, if any does. */
  async gmWithLease() {
    for (const client of this.#awake()) if (client.game.user.isGM && (await this.session(client)).lease) return client;
    return undefined;
  }

  /** Waits until a GM has the lease, and then until it has settled everything. */
  async connected() {
    await this.world.until(() => this.gmWithLease(), { timeout: 15_000, what: "a GM with the lease" });
    await this.quiet();
  }

  /** Waits until the GM with the lease has nothing left to do and nobody writes any more. */
  async quiet() {
    const activity = async () => {
      await this.world.settle();
      const gm = await this.gmWithLease();
      const session = gm && (await this.session(gm));
      const lease = session?.lease;
      if (lease) await session.inTurn(lease, () => {}).catch(() => {});
      await this.world.settle();
      return [lease?.epoch, lease?.progress, ...this.#awake().map((client) => client.writes)].join();
    };
    for (let before = await activity(), after; ; before = after) {
      await sleep(DEBOUNCE_MS);
      if ((after = await activity()) === before) return;
    }
  }

  /** Waits for one of the module's windows to close, and fails with its complaint if it shows one. */
  closed(client, name) {
    return this.world.until(
      () => {
        const window = client.document.querySelector(`.lw-window-${name}`);
        const problem = window?.querySelector(".lw-problem:not([hidden])");
        if (problem) throw new Error(`The ${name} window says: ${problem.textContent}`);
        return !window;
      },
      { timeout: 10_000, what: `the ${name} window to close` },
    );
  }

  // Playing

  /**
   * Uses a spell or item and deals with the module's windows as `replies` says, then waits until quiet.
   * @param replies As for `attend`, and also `activity` (its index), `usage`, `dialog` and `message` for `use`.
   * @returns {{result, windows}} What `use` resolved to, and the names of the windows that opened.
   */
  cast(client, actor, itemName, { activity = 0, usage = {}, dialog = {}, message = {}, ...replies } = {}) {
    const item = client.actor(actor).items.find(({ name, flags }) => name === itemName && !flags.dnd5e?.cachedFor);
    return this.attend(client, item.system.activities.contents[activity].use(usage, dialog, message), replies);
  }

  /** Runs one of the system's actions through the macro API. */
  act(client, actor, action, replies) {
    return this.attend(client, this.api(client).act(client.actor(actor), action), replies);
  }

  async rest(client, actor, length = "long", config = {}) {
    await client.actor(actor)[`${length}Rest`]({ dialog: false, chat: false, ...config });
    await this.quiet();
  }

  /**
   * Answers the module's windows until `work` is done.
   * @param replies.options Values for the form, by field. `false` cancels it.
   * @param replies.answers Values for the questions, in order. One without a value is dismissed.
   * @param replies.away The button to press if nobody answers: "anyway", "retry" or "cancel".
   */
  async attend(client, work, { options = {}, answers = [], away } = {}) {
    const [windows, unanswered] = [[], [...answers]];
    let outcome;
    Promise.resolve(work).then(
      (result) => (outcome = { result }),
      (error) => (outcome = { error }),
    );
    const opened = () => WINDOWS.find((name) => client.document.querySelector(`.lw-window-${name} .leywarden`));
    for (;;) {
      await this.world.until(() => outcome || opened(), { timeout: 15_000, what: "a ruling or a window" });
      const name = opened();
      if (!name) break;
      windows.push(name);
      const window = client.document.querySelector(`.lw-window-${name}`);
      if (name === "away" && !away) throw new Error(`${client.name} was told: ${window.textContent}`);
      if (name !== "question" && options) await this.fill(client, `.lw-window-${name}`, options);
      const answer = name === "question" && unanswered.shift();
      const selectors = {
        form: `[data-action="${options ? "submit" : "cancel"}"]`,
        question: answer ? `[data-value="${answer}"]` : '[data-action="close"]',
        away: `[data-action="${away}"]`,
      };
      await client.click(`.lw-window-${name} ${selectors[name]}`);
      await this.world.until(() => !window.isConnected);
    }
    if (outcome.error) throw outcome.error;
    await this.quiet();
    // For a use that was stopped, midi-qol gives false where dnd5e gives nothing.
    return { result: this.world.options.midi && outcome.result === false ? undefined : outcome.result, windows };
  }

  /** Sets a form's fields in order, and waits for the new price after each. */
  async fill(client, window, values) {
    const priced = () => !client.document.querySelector(`${window} .lw-form[aria-busy]`);
    for (const [key, value] of Object.entries(values)) {
      await this.world.until(priced);
      const answer = `${window} [type="radio"][name="${key}"][value="${value ? "yes" : "no"}"]`;
      if (client.document.querySelector(answer)) await client.fill(answer, true);
      else if (!Array.isArray(value)) await client.fill(`${window} [name="${key}"]`, value);
      else for (const each of value) await client.fill(`${window} [name="${key}"][value="${each}"]`, true);
    }
    await this.world.until(priced);
  }

  /** Presses a button on a card, by its action and, if several share that, by its value or label. */
  async press(client, card, action, { value, label, ...replies } = {}) {
    const onCard = `.chat-message[data-message-id="${card.id}"]`;
    const selector = `${onCard} [data-action="${action}"]${value ? `[data-value="${value}"]` : ""}`;
    const button = await client.find(selector, label);
    button.click();
    const done = this.world.until(() => !button.hasAttribute("aria-busy"), { timeout: 15_000 });
    return this.attend(client, done, replies);
  }

  /** A GM's two clicks: a control on the card, then Apply. Gives the text of the preview. */
  async override(card, action, { values = {}, reason, gm = this.gm } = {}) {
    await gm.click(`.chat-message[data-message-id="${card.id}"] .lw-controls [data-action="${action}"]`);
    await gm.find(".lw-window-override .lw-form");
    await this.fill(gm, ".lw-window-override", { ...values, ...(reason && { reason }) });
    const preview = gm.document.querySelector(".lw-window-override").textContent;
    await gm.click('.lw-window-override [data-action="apply"]');
    await this.closed(gm, "override");
    await this.quiet();
    return preview;
  }

  // Looking

  /** The open part of each ruling in the chat, with its message's `id` and the `text` that this user sees. */
  cards(client = this.gm, { minor = false } = {}) {
    const posted = [...client.game.messages].filter((message) => message.flags.leywarden?.ruling && message.visible);
    const cards = posted.map(({ id, flags }) => ({
      ...JSON.parse(flags.leywarden.ruling),
      id,
      text: client.card(id)?.querySelector(".message-content").textContent,
    }));
    return cards.filter(({ card }) => minor || !card.minor);
  }

  lastCard(client = this.gm, options) {
    return this.cards(client, options).at(-1);
  }

  /** dnd5e's own cards, one for each time that a spell or item went off. */
  usages(client = this.gm) {
    return [...client.game.messages].filter((message) => message.type === "usage");
  }

  panel(actor, client = this.gm) {
    return plain(this.api(client).panel(client.actor(actor)));
  }

  /** The value of the pool, or of the gauge with this key. */
  points(actor, key, client = this.gm) {
    const { gauges } = this.panel(actor, client);
    return (key ? gauges.find((gauge) => gauge.key === key) : gauges[0]).value;
  }

  /** `[value, maximum]` */
  hp(actor, client = this.gm) {
    const { value, effectiveMax } = client.actor(actor).system.attributes.hp;
    return [value, effectiveMax];
  }

  /** The unspent slots of each level that has any. */
  slots(actor, client = this.gm) {
    const slots = Object.entries(client.actor(actor).system.spells).filter(([, slot]) => slot.max);
    return Object.fromEntries(slots.map(([key, slot]) => [key, slot.value]));
  }

  /** What waits to be settled. */
  queue(actor, client = this.gm) {
    return Object.values(client.actor(actor).flags.leywarden?.queue ?? {}).map((entry) => JSON.parse(entry));
  }
}
