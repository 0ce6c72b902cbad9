/** What the people at a table do, through dnd5e and the module's own windows and cards. */

import { setTimeout as sleep } from "node:timers/promises";
import { MONSTER_SPELL } from "./party.mjs";
import { Windows } from "./windows.mjs";
import { parsed } from "./witness.mjs";

/** In most rounds, both players make one of these moves at once. */
const PLAYERS = {
  cast: 34,
  feature: 7,
  act: 6,
  attack: 3,
  rest: 14,
  damage: 9,
  heal: 7,
  press: 6,
  tamper: 1,
  forge: 1,
};
const ROUNDS = { together: 42, race: 4, cross: 2, adjust: 7, override: 13, time: 3, turn: 4, monster: 4, move: 1 };
const RACES = ["race", "cross", "tamper", "forge"];
/** The share of crossings in which the player's tab closes. */
const CLOSED_CROSSINGS = 0.05;
const USAGE = { create: { measuredTemplate: false }, subsequentActions: false };
const MODES = {
  13: { publicroll: 6, gmroll: 1, blindroll: 1 },
  14: { public: 6, gm: 1, blind: 1 },
};
const CONTROLS_MS = 8;
/** People slow down when nothing answers. */
const AWAY_MS = 150;
const RECENT_MESSAGES = 14;
const MESSAGES_KEPT = 6;

export class Moves {
  /** `token` is the uuid of the monster's unlinked token. `rough` multiplies the races and the cheating. */
  constructor({ table, seats, token, witness, mishaps, random, fault, rough }) {
    Object.assign(this, { table, seats, tokenUuid: token, witness, mishaps, random });
    this.windows = new Windows(table.world, random, fault);
    const scaled = ([move, weight]) => [move, RACES.includes(move) ? weight * rough : weight];
    [this.players, this.rounds] = [PLAYERS, ROUNDS].map((each) => Object.fromEntries(Object.entries(each).map(scaled)));
  }

  async playRound() {
    const { client, name } = this.random.pick(this.seats);
    await this[this.random.weighted(this.rounds)](client, client.actor(name));
    await this.table.world.settle();
    if (this.table.api(client).status() !== "connected") await sleep(AWAY_MS);
  }

  together() {
    const makeMove = ({ client, name }) => {
      const move = this.random.weighted(this.players);
      return this.mishaps.interrupting(client, () => this[move](client, client.actor(name)));
    };
    return Promise.all(this.seats.map(makeMove));
  }

  /** Both players reach for the points, or for a card's button, of the character that they share. */
  race() {
    const [move, { name }] = [this.random.weighted({ cast: 2, press: 1 }), this.seats.at(-1)];
    this.witness.count("races for one character");
    return Promise.all(this.seats.map(({ client }) => this[move](client, client.actor(name))));
  }

  /** A player is hurt, is healed or rests just as the GM's browser writes a ruling's change to their sheet. */
  async cross(client, actor) {
    const tires = this.random.chance(0.15);
    const adjusted = this.#adjust(actor, tires ? { exhaustion: 1 } : { hp: this.random.pick([-3, -1, 2, 4]) });
    await Promise.race([this.witness.nextBodyWrite(), adjusted]);
    const move = tires ? "rest" : this.random.weighted({ damage: 4, heal: 1, rest: 1 });
    await Promise.all([this.mishaps.interrupting(client, () => this[move](client, actor), CLOSED_CROSSINGS), adjusted]);
  }

  cast(client, actor) {
    const spells = actor.itemTypes.spell.filter(({ flags }) => !flags.dnd5e?.cachedFor);
    return this.#use(client, this.random.pick(spells));
  }

  /** A wand, or a feature that spends or restores a slot. */
  feature(client, actor) {
    return this.#use(client, this.random.pick([...actor.itemTypes.feat, ...actor.itemTypes.equipment]));
  }

  async monster() {
    const gm = this.#gm();
    const spell = gm?.fromUuidSync(this.tokenUuid).actor.items.getName(MONSTER_SPELL);
    if (!spell) return;
    // It has no player to rest it.
    if (this.random.chance(0.15)) await this.#adjust(spell.actor, { pool: 5 });
    else await this.#use(gm, spell, { byMonster: true });
  }

  #use(client, item, details) {
    const { random } = this;
    const activity = random.pick(item.system.activities.contents);
    const rollMode = random.weighted(MODES[client.game.release.generation]);
    this.witness.click(client, "cast", { isBlind: !rollMode.startsWith("public"), ...details });
    const used = activity.use(structuredClone(USAGE), { configure: random.chance(0.3) }, { rollMode });
    return this.windows.attend(client, used);
  }

  async act(client, actor) {
    const api = this.table.api(client);
    const button = this.random.pick((api.panel(actor)?.actions ?? []).filter(({ who }) => who !== "gm"));
    if (!button) return;
    this.witness.click(client, "act");
    const acted = api.act(actor, button.action, button.values, { dialog: this.random.chance(0.6) });
    await this.windows.attend(client, acted);
  }

  /** With a weapon, which may hold an enchantment or a spell, at the monster. */
  async attack(client, actor) {
    const [activity] = this.random.pick(actor.itemTypes.weapon).system.activities.contents;
    const { targets } = client.game.user;
    targets.add(client.fromUuidSync(this.tokenUuid));
    this.witness.click(client, "trigger");
    this.witness.count("weapon attacks");
    await this.windows.attend(client, activity.rollAttack());
    targets.clear();
    // An attack does not wait for what it sets off.
    const hasMagic = this.table.api(client).panel(actor)?.system === "veylantia";
    if (hasMagic && !client.isClosed) await this.windows.attend(client, sleep(AWAY_MS));
  }

  async rest(client, actor) {
    const length = this.random.chance(0.7) ? "long" : "short";
    const click = this.witness.click(client, "rest", { length });
    await this.windows.attend(client, actor[`${length}Rest`]({ dialog: false, chat: false }));
    click.isOwed ||= !client.isClosed;
  }

  damage(client, actor) {
    return this.#harm(client, actor, "damage", this.random.between(1, 9));
  }

  heal(client, actor) {
    return this.#harm(client, actor, "heal", -this.random.between(1, 12));
  }

  /** Rewrites the flags of the player's own character, as the browser's console can. */
  async tamper(client, actor) {
    const state = parsed(actor.flags.leywarden?.state);
    if (!state?.panel) return;
    const other = client.actor(this.seats.find(({ name }) => name !== actor.name).name);
    const gauges = state.panel.gauges.map((gauge) => ({ ...gauge, value: 99 }));
    const forged = this.random.pick([
      { ...state, applied: 999_999 },
      { ...state, applied: 0 },
      { ...state, caster: other.uuid },
      { ...state, panel: { ...state.panel, gauges } },
      {},
    ]);
    this.witness.count("flags tampered with");
    await this.windows.attend(client, actor.update({ "flags.leywarden.state": JSON.stringify(forged) }));
  }

  /** Queues damage in another character's name, or word that a spell which went off never did. */
  async forge(client, actor) {
    const { random } = this;
    const other = client.actor(this.seats.find(({ name }) => name !== actor.name).name);
    const usages = client.game.messages.contents.slice(-RECENT_MESSAGES).filter(({ type }) => type === "usage");
    const key = parsed(random.pick(usages)?.flags.leywarden?.casting)?.id;
    const { table } = parsed(actor.flags.leywarden?.state) ?? {};
    const id = client.foundry.utils.randomID(24);
    const entry = {
      id,
      table,
      uuid: actor.uuid,
      user: client.userId,
      at: Date.now(),
      time: client.game.time.worldTime,
    };
    if (!table) return;
    if (key && random.chance(0.7)) entry.report = { key, action: random.pick(["abort", "missed"]) };
    else Object.assign(entry, { caster: other.uuid, command: { kind: "damage", amount: 3 } });
    this.witness.click(client, "damage", { spares: other.uuid });
    this.witness.count("queue entries forged");
    await this.windows.attend(client, actor.update({ [`flags.leywarden.queue.${id}`]: JSON.stringify(entry) }));
  }

  adjust(_client, actor) {
    const { random } = this;
    return this.#adjust(
      actor,
      random.chance(0.5) ? { pool: random.between(1, 6) } : { hp: random.between(-4, 6) || 1 },
    );
  }

  async #adjust({ uuid }, add) {
    const gm = this.#gm();
    if (gm) await this.windows.attend(gm, this.table.api(gm).adjust(uuid, { add }));
  }

  async time() {
    const gm = this.#gm();
    if (gm) await this.windows.attend(gm, gm.game.time.advance(this.random.pick([6, 60, 3600, 28_800, 86_400])));
  }

  /** Starts a fight, moves it on or back, or ends it. */
  async turn() {
    const gm = this.#gm();
    if (!gm) return;
    const [combat] = gm.game.combats.contents;
    const step = combat?.started
      ? this.random.weighted({ nextTurn: 12, previousTurn: 1, endCombat: 1 })
      : "startCombat";
    this.witness.count("combat turns");
    if (combat) return this.windows.attend(gm, combat[step]());
    const fighters = this.table.world.database.all("Scene").flatMap(({ _id: sceneId, tokens }) => {
      return tokens.map(({ _id: tokenId, actorId }) => ({ sceneId, tokenId, actorId }));
    });
    const combatants = fighters.map((each) => ({ ...each, initiative: this.random.between(1, 25) }));
    await this.table.world.add("Combat", { combatants });
  }

  /** Moves the monster into or out of earshot. */
  async move() {
    const gm = this.#gm();
    const x = this.random.pick([200, 3000]);
    if (gm) await this.windows.attend(gm, gm.fromUuidSync(this.tokenUuid).update({ x }));
  }

  /** Between stretches, the GM hides or shows the monster, or deletes its token and takes that back. */
  async setScene() {
    const { random, table } = this;
    const token = table.gm.fromUuidSync(this.tokenUuid);
    const [hidden, scene] = [random.chance(0.25), token.parent];
    if (hidden !== Boolean(token.hidden)) await token.update({ hidden });
    await table.world.settle();
    if (!random.chance(0.2)) return;
    const data = token.toObject();
    this.witness.count("tokens deleted and restored");
    await token.delete();
    await table.quiet();
    await scene.createEmbeddedDocuments("Token", [data], { keepId: true });
    await table.quiet();
  }

  /** Between stretches, the GM clears all but the end of the chat. */
  async clearChat() {
    const { game, window } = this.table.gm;
    const ids = game.messages.contents.slice(0, -MESSAGES_KEPT).map(({ id }) => id);
    await window.ChatMessage.deleteDocuments(ids);
  }

  async override() {
    const gm = this.#gm();
    const message = gm && this.random.pick(this.#recentCards(gm));
    if (!message) return;
    const pressControl = async () => {
      const html = await message.renderHTML();
      const controls = () => [...html.querySelectorAll(".lw-controls [data-action]")];
      // A hidden ruling's controls come from the server.
      if (!controls().length) await sleep(CONTROLS_MS);
      await this.windows.pressed(this.random.pick(controls()));
    };
    await this.windows.attend(gm, pressControl());
  }

  /** A player's button on a card: the one-shot cast, an answer, or a system's own. */
  async press(client, actor) {
    const offers = ({ actor: owner, delivery, card }) =>
      owner === actor.uuid && (delivery === "ready" || card.question || card.buttons?.length);
    const message = this.random.pick(this.#recentCards(client).filter((each) => offers(rulingOn(each))));
    if (!message) return;
    const button = this.random.pick([...(await message.renderHTML()).querySelectorAll("button[data-action]")]);
    if (!button) return;
    if (button.dataset.action === "claim") this.witness.click(client, "claim").ids.add(rulingOn(message).key);
    else this.witness.click(client, "act");
    await this.windows.attend(client, this.windows.pressed(button));
  }

  async #harm(client, actor, kind, amount) {
    const isRuledOn = (this.table.api(client).panel(actor)?.intercept ?? "none") !== "none";
    const click = this.witness.click(client, kind);
    await this.windows.attend(client, actor.applyDamage(amount));
    click.isOwed = isRuledOn && !client.isClosed;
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
}

function rulingOn(message) {
  return parsed(message.flags.leywarden?.ruling);
}
