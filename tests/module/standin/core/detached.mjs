// Core 14's `foundry.applications.detached`: the browser windows into which applications are moved.
import { host } from "./host.mjs";
import { randomID } from "./utils.mjs";

export const detached = {
  windows: new Map(),
  /** The window in which the user last clicked, or the detached one that opened since. */
  focused: null,

  async openWindow({ id = randomID(), position = {} } = {}) {
    const window = await host.openWindow(position);
    detached.windows.set(id, { window, applications: new Map() });
    window.document.addEventListener("click", () => (detached.focused = window), { capture: true });
    return (detached.focused = window);
  },

  checkEmpty(window) {
    for (const [id, opened] of detached.windows) {
      if (opened.window !== window || opened.applications.size) continue;
      detached.windows.delete(id);
      if (detached.focused === window) detached.focused = globalThis;
      window.close();
    }
  },
};

export function useDetachedWindows(ApplicationV2) {
  foundry.applications.detached = detached;
  document.addEventListener("click", () => (detached.focused = globalThis), { capture: true });
  Object.assign(ApplicationV2.prototype, {
    async detachWindow() {
      const windowId = randomID();
      await detached.openWindow({ id: windowId, position: this.position });
      this._insertElement(this.element, { window: { windowId } });
      this.setPosition({ left: 0, top: 0 });
      return this;
    },

    renderChild(child, options = {}) {
      this.addEventListener("close", () => child.close(), { once: true });
      return child.render({ force: true, ...options, window: { ...options.window, windowId: this.window.windowId } });
    },
  });
}
