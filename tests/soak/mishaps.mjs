/** What goes wrong around a table: cut connections, repeated messages and closed tabs. */

import { setTimeout as sleep } from "node:timers/promises";

const REPEATS = 0.02; // of messages
const CUTS = 0.006; // of moves
const CLOSINGS = 0.004;
const PLAYER_CLOSINGS = 0.004;

export class Mishaps {
  #active = false;
  #gms = [];
  #reopening = new Map();

  /** For each GM tab, requests that the server has ruled on, which may turn up again much later. */
  #ruled = new Map();

  /** `rough` multiplies the cuts and closings. */
  constructor({ table, witness, secrets, random, rough }) {
    Object.assign(this, { table, witness, secrets, random, rough });
  }

  /** Opens a tab whose traffic is witnessed, and may be repeated. */
  async join(name, { gm } = {}) {
    const client = await this.table.join(name, { gm, beforeBoot: (window) => this.#tapWebSockets(window, name, gm) });
    client.onWrite = (operation) => this.witness.sending(client, operation);
    if (gm) this.#gms.push(client);
    this.#tapRelay(client);
    return client;
  }

  async reload(client) {
    await client.reload();
    this.#tapRelay(client);
  }

  /** A restored ledger would take those requests for new ones. */
  forgetRequests() {
    for (const requests of this.#ruled.values()) requests.length = 0;
  }

  /** Now and then closes a player's tab in the middle of this move, and opens it again afterwards. */
  async interrupting(player, move, share = PLAYER_CLOSINGS) {
    const { random } = this;
    if (!random.chance(share * this.rough)) return move();
    const timer = random.chance(0.5) && setTimeout(() => player.close(), random.between(0, 150));
    if (!timer) player.closeAtWrite(random.between(1, 2), { lands: random.chance(0.5) });
    await move();
    clearTimeout(timer);
    this.witness.count("player tabs closed");
    await this.reload(player);
  }

  begin() {
    this.#active = true;
  }

  /** Called before each move. What it sets off happens during this move or a later one. */
  strike() {
    const { random, witness } = this;
    for (const gm of this.#gms) if (gm.isClosed) this.#reopen(gm, random.between(0, 1500));
    const gm = random.pick(this.#gms);
    if (this.#reopening.has(gm)) return;
    const soon = (harm) => sleep(random.between(0, 60)).then(() => this.#active && !this.#reopening.has(gm) && harm());
    if (random.chance(CUTS * this.rough)) soon(() => (witness.count("connections cut"), gm.cutSockets()));
    if (!random.chance(CLOSINGS * this.rough)) return;
    if (random.chance(0.3)) soon(() => gm.close());
    else gm.closeAtWrite(random.between(1, 6), { lands: random.chance(0.5) });
  }

  /** Brings both GMs back. */
  async end() {
    this.#active = false;
    for (const gm of this.#gms) {
      if (gm.isClosed) this.#reopen(gm, 0);
      gm.closeAtWrite(Infinity);
    }
    await Promise.all(this.#reopening.values());
  }

  #reopen(gm, delay) {
    if (this.#reopening.has(gm)) return;
    this.witness.count("GM tabs closed");
    const reopened = sleep(delay).then(() => this.reload(gm));
    this.#reopening.set(
      gm,
      reopened.then(() => this.#reopening.delete(gm)),
    );
  }

  #repeats() {
    const repeats = this.#active && this.random.chance(REPEATS);
    if (repeats) this.witness.count("messages repeated");
    return repeats;
  }

  #tapRelay({ game: { socket }, userId }) {
    const emit = socket.emit.bind(socket);
    socket.emit = (channel, message, ...options) => {
      const { type, id, command } = message.request ?? {};
      if (type === "submit") this.witness.requested(userId, id, command);
      emit(channel, message, ...options);
      if (message.request && this.#repeats()) emit(channel, message, ...options);
    };
  }

  #tapWebSockets(window, name, isGM) {
    const mishaps = this;
    const [sent, ruled] = [new Map(), []];
    this.#ruled.set(name, ruled);
    window.WebSocket = class extends window.WebSocket {
      constructor(...args) {
        super(...args);
        if (!isGM) mishaps.secrets.fault("leaked", `${name}, a player, connected to the server.`);
        this.raw?.on("message", (data, isBinary, isRepeat) => {
          const message = JSON.parse(data);
          const request = sent.get(message.id);
          sent.delete(message.id);
          if (message.type !== "ruled" || isRepeat) return;
          mishaps.witness.hear(message.ruling);
          if (request && ruled.push(request) > 30) ruled.shift();
          if (mishaps.#repeats()) this.raw.emit("message", data, isBinary, true);
        });
      }

      send(text) {
        super.send(text);
        const { type, id, by, command, token, action, preview, ruling } = JSON.parse(text);
        if (token) mishaps.secrets.forbidden.add(token);
        if (action === "reveal" && !preview) mishaps.secrets.reveal(ruling);
        if (type === "submit") mishaps.witness.requested(by.id, id, command);
        if (type === "submit" || type === "amend") sent.set(id, text);
        if (type === "hello" || !mishaps.#repeats()) return;
        super.send(ruled.length && mishaps.random.chance(0.5) ? mishaps.random.pick(ruled) : text);
      }
    };
  }
}
