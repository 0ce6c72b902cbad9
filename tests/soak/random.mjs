import { createHash } from "node:crypto";

/** A stream of choices that depends only on its name. */
export class Random {
  #drawn = 0;

  constructor(name) {
    this.name = name;
  }

  fraction() {
    return createHash("sha1").update(`${this.name}/${this.#drawn++}`).digest().readUInt32BE() / 2 ** 32;
  }

  chance(share) {
    return this.fraction() < share;
  }

  between(least, most) {
    return least + Math.floor(this.fraction() * (most - least + 1));
  }

  pick(list) {
    return list[this.between(0, list.length - 1)];
  }

  /** One key of `weights`, each as likely as its value. */
  weighted(weights) {
    return this.pick(Object.entries(weights).flatMap(([key, weight]) => Array(weight).fill(key)));
  }
}
