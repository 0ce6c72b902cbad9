/** @template {Record<string, unknown>} Events What the listeners of each event are given. */
export class Emitter {
  /** @type {Map<keyof Events, Set<(subject: any) => void>>} */
  #listeners = new Map();

  /** @type {<T extends keyof Events>(event: T, listener: (subject: Events[T]) => void) => () => void} */
  on(event, listener) {
    const listeners = this.#listeners.get(event) ?? new Set();
    this.#listeners.set(event, listeners.add(listener));
    // The caller uses this to stop listening.
    return () => void listeners.delete(listener);
  }

  /** @type {<T extends keyof Events>(event: T, subject?: Events[T]) => void} */
  emit(event, subject) {
    for (const listener of [...(this.#listeners.get(event) ?? [])]) listener(subject);
  }

  removeListeners() {
    this.#listeners.clear();
  }
}
