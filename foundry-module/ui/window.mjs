/** Foundry windows around plain DOM views. */

import { createNotices } from "./notices.mjs";

/**
 * @template Result
 * @param {{title: string, name: string, width?: number, height?: number}} frame `name` ends its CSS class.
 * @param {(container: HTMLElement, close: (result?: Result) => void) => void | (() => void)} mount May return what
 *   to do on closing.
 * @returns {Promise<Result | undefined>} Undefined if the user closed it.
 */
export function openWindow({ title, name, width = 400, height }, mount) {
  /** @type {any} */
  const Frame = class LeywardenWindow extends foundry.applications.api.ApplicationV2 {
    // The views draw and redraw themselves.
    _renderHTML() {}
    _replaceHTML() {}
  };
  const window = new Frame({
    classes: ["lw-window", `lw-window-${name}`],
    window: { title, resizable: Boolean(height) },
    position: { width, height: height ?? "auto" },
  });
  return new Promise((resolve) => {
    /** @type {void | (() => void)} */
    let unmount;
    const close = (/** @type {Result | undefined} */ result) => {
      resolve(result);
      window.close();
    };
    window.addEventListener("close", () => (resolve(undefined), unmount?.()), { once: true });
    const container = document.createElement("div");
    container.className = "lw-mount";
    window
      .render({ force: true })
      .then(() => {
        // Mounted on the page, so that a view can take the keyboard focus.
        window.element.querySelector(".window-content").append(container);
        unmount = mount(container, close);
        window.setPosition();
      })
      .catch((/** @type {unknown} */ error) => (createNotices().failure(error), close(undefined)));
  });
}

/**
 * A class for `game.settings.registerMenu`, which wants an application, that opens one of our windows instead.
 * @param {() => unknown} open
 */
export function menuOpening(open) {
  return class extends foundry.applications.api.ApplicationV2 {
    async render() {
      open();
      return this;
    }
  };
}
