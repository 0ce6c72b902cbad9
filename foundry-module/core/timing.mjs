/** Small helpers for waiting and ordering. */

/** @param {number} ms */
export function pause(ms) {
  return new Promise((resolve) => setTimeout(resolve, ms));
}

/**
 * @param {() => unknown} condition
 * @param {number} ms
 * @returns {Promise<boolean>} Whether it came true in time.
 */
export async function until(condition, ms) {
  for (const deadline = Date.now() + ms; !condition(); await pause(20)) if (Date.now() > deadline) return false;
  return true;
}

/**
 * Calls `work` once for each key, when calls with that key have stopped for a moment.
 * @template Key
 * @param {(key: Key) => unknown} work
 * @param {number} ms
 * @returns {(key: Key) => void}
 */
export function debounceEach(work, ms) {
  const timers = new Map();
  return (key) => {
    clearTimeout(timers.get(key));
    const run = () => (timers.delete(key), work(key));
    timers.set(key, setTimeout(run, ms));
  };
}

/** Runs tasks one at a time, in the order given. */
export class Serial {
  /** @type {Promise<unknown>} */
  #last = Promise.resolve();

  /**
   * @template T
   * @param {() => T | Promise<T>} task
   * @returns {Promise<T>}
   */
  run(task) {
    const result = this.#last.then(task);
    this.#last = result.catch(() => {});
    return result;
  }

  /** Resolves when no task is left, including any that were added meanwhile. */
  async empty() {
    for (let last; last !== this.#last;) await (last = this.#last);
  }
}
