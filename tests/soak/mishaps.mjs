/** What goes wrong around a table: cut connections, repeated messages and closed GM tabs. */

import { setTimeout as sleep } from "node:timers/promises";

const REPEATS = 0.02; // of messages
const CUTS = 0.006; // of moves
const CLOSINGS = 0.005;

export class Mishaps {
  #active = false;
  #gms = [];
  #reopening = new Map();

  constructor(table, witness, random) {
    Object.assign(this, { table, witness, random });
  }

  /** Opens a tab whose traffic is witnessed, and may be repeated. */
  async join(name, { gm } = {}) {
    const client = await this.table.join(name, { gm, beforeBoot: (window) => this.#tapWebSockets(window) });
    client.onWrite = (operation) => this.witness.sending(client, operation);
    if (gm) this.#gms.push(client);
    else this.#tapRelay(client.game.socket);
    return client;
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
    if (random.chance(CUTS)) soon(() => (witness.count("connections cut"), gm.cutSockets()));
    if (!random.chance(CLOSINGS)) return;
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
    const reopened = sleep(delay).then(() => gm.reload());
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

  #tapRelay(socket) {
    const emit = socket.emit.bind(socket);
    socket.emit = (channel, message) => {
      this.witness.relayed(message);
      emit(channel, message);
      if (this.#repeats()) emit(channel, message);
    };
  }

  #tapWebSockets(window) {
    const mishaps = this;
    /** Requests that the server has ruled on, which may turn up again much later. */
    const [sent, ruled] = [new Map(), []];
    window.WebSocket = class extends window.WebSocket {
      constructor(...args) {
        super(...args);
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
        const { type, id } = JSON.parse(text);
        if (type === "submit" || type === "amend") sent.set(id, text);
        if (type === "hello" || !mishaps.#repeats()) return;
        super.send(ruled.length && mishaps.random.chance(0.5) ? mishaps.random.pick(ruled) : text);
      }
    };
  }
}
