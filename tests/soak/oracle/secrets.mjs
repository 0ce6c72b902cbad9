/** Reads every message that Foundry delivers to a player's tab, documents and socket alike, for what only GMs may know. */

/** JSON that is stored in a flag has its quotes escaped. */
const unescaped = (json) => json.replaceAll("\\", "");
const FOR_GMS = /"gm":true,"in_view"|"secret":\{|"casters_plan":\{|"(text|tone|rule|total|dice)":[^{}]*"gm":true/;
const ROLLED = /"faces":\[\d|"rolls":\[["{]|rolled \d/;

export class Secrets {
  /** Texts that no player may ever be sent, such as a GM's pairing token. */
  forbidden = new Set();
  #delivered = [];
  /** By key: `{root, isBlind, isUnseen, spell}`. An unseen card is only for GMs, and players may not learn the `spell`. */
  #kept = new Map();
  /** By root, how many messages had been delivered when a GM first asked to reveal it. */
  #revealed = new Map();
  #count = 0;

  constructor(database, fault, count) {
    Object.assign(this, { fault, count });
    const connect = database.connect.bind(database);
    database.connect = (userId, deliver) => {
      if (database.get("User", userId).role > 1) return connect(userId, deliver);
      return connect(userId, (json) => (this.#note(json), deliver(json)));
    };
  }

  #note(json) {
    // A write is sent to each player as the same text.
    if (json !== this.#delivered.at(-1)?.json) this.#delivered.push({ json, at: this.#count++ });
  }

  keep(key, secret) {
    this.#kept.set(key, secret);
    this.count("secret rulings watched");
  }

  see(key) {
    if (this.#kept.has(key)) this.#kept.get(key).isUnseen = false;
  }

  reveal(root) {
    if (!this.#revealed.has(root)) this.#revealed.set(root, this.#count);
  }

  /** A restored ledger gives out these numbers again. */
  forgetAfter(head) {
    for (const [key, { root }] of this.#kept) if (root > head) this.#kept.delete(key);
    for (const root of this.#revealed.keys()) if (root > head) this.#revealed.delete(root);
  }

  check() {
    for (const { json, at } of this.#delivered.splice(0)) {
      const text = unescaped(json);
      const leak = (what) => this.fault("leaked", `a player was sent ${what}: ${text.slice(0, 600)}`);
      if (FOR_GMS.test(text)) leak("a part that is marked for GMs");
      if ([...this.forbidden].some((each) => text.includes(each))) leak("a GM's token");
      const isChat = !text.includes('"documentName":"Actor"');
      for (const key of new Set(Array.from(text.matchAll(/"(?:key|id|hiddenWith)":"([\w-]+)"/g), ([, id]) => id))) {
        const { root, isBlind, isUnseen, spell } = this.#kept.get(key) ?? {};
        if (!root || at >= (this.#revealed.get(root) ?? Infinity)) continue;
        if ((isBlind || isUnseen) && ROLLED.test(text)) leak(`the dice of ruling ${root}`);
        if (isUnseen && text.includes('"whisper":[]')) leak(`the card of a hidden token, ruling ${root}`);
        // Foundry sends every sheet to every browser, with any cast that waits on it.
        if (spell && isChat && text.includes(spell)) leak(`the spell of ruling ${root}`);
      }
    }
  }
}
