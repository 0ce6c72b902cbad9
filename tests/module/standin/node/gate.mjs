/**
 * Every way into a tab (timers, sockets, database messages) passes its gate.
 * A held gate keeps tasks for later and a shut one drops them, so a promise that waits on one never settles.
 */
export class Gate {
  #tasks = [];
  #timers = new Map();
  #lastTimer = 0;
  #isScheduled = false;
  #holds = 0;
  isShut = false;

  constructor(report) {
    this.report = report;
  }

  get isBusy() {
    return this.#isScheduled;
  }

  /** Run `task` in a turn of the event loop of its own, after those that came before. */
  pass(task) {
    if (this.isShut) return;
    this.#tasks.push(task);
    this.#schedule();
  }

  #schedule() {
    if (this.#isScheduled || this.#holds || !this.#tasks.length) return;
    this.#isScheduled = true;
    setImmediate(() => {
      this.#isScheduled = false;
      try {
        if (!this.#holds) this.#tasks.shift()?.();
      } catch (error) {
        this.report(error, "a task");
      }
      this.#schedule();
    });
  }

  hold() {
    this.#holds++;
  }

  release() {
    this.#holds--;
    this.#schedule();
  }

  shut() {
    this.isShut = true;
    this.#tasks = [];
    for (const timer of this.#timers.values()) clearTimeout(timer);
    this.#timers.clear();
  }

  /** The timer globals of a tab. `speed` divides every delay. */
  timers(speed) {
    const start = (repeats, callback, delay = 0, ...args) => {
      const id = ++this.#lastTimer;
      const fire = () => {
        if (!this.#timers.delete(id)) return;
        if (repeats) arm();
        callback(...args);
      };
      const arm = () =>
        this.#timers.set(
          id,
          setTimeout(() => this.pass(fire), delay / speed),
        );
      if (!this.isShut) arm();
      return id;
    };
    const clear = (id) => {
      clearTimeout(this.#timers.get(id));
      this.#timers.delete(id);
    };
    return {
      setTimeout: (...args) => start(false, ...args),
      setInterval: (...args) => start(true, ...args),
      requestAnimationFrame: (callback) => start(false, () => callback(performance.now())),
      clearTimeout: clear,
      clearInterval: clear,
      cancelAnimationFrame: clear,
    };
  }
}
