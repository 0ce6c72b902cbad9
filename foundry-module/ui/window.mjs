/** Foundry windows around plain DOM views. */

import { createNotices } from "./notices.mjs";

/** Pixels kept free below a window that has grown. */
const MARGIN = 12;

/**
 * @template Result
 * @param {{title: string, name: string, width?: number, wideWidth?: number, height?: number}} frame `name` ends its
 *   CSS class. It opens at `wideWidth` if it is too tall for the screen at `width`.
 * @param {(container: HTMLElement, close: (result?: Result) => void) => void | (() => void)} mount May return what
 *   to do on closing.
 * @returns {Promise<Result | undefined>} Undefined if the user closed it.
 */
export function openWindow({ title, name, width = 400, wideWidth, height }, mount) {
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
      .render({ force: true, window: focusedWindow() })
      .then(() => {
        // Mounted on the page, so that a view can take the keyboard focus.
        window.element.querySelector(".window-content").append(container);
        unmount = mount(container, close);
        centre(window, wideWidth);
        keepOnScreen(window, container);
      })
      .catch((/** @type {unknown} */ error) => (createNotices().failure(error), close(undefined)));
  });
}

/** @param {string} name The name given to `openWindow`. */
export function isOpen(name) {
  const applications = [...foundry.applications.instances.values()];
  return applications.some(({ options }) => options.classes?.includes(`lw-window-${name}`));
}

/** Foundry 14 can detach a sheet into a browser window of its own. What the user opens from there belongs there. */
function focusedWindow() {
  if (game.release.generation < 14) return {};
  const { windows, focused } = foundry.applications.detached;
  const [windowId] = [...windows].find(([, { window }]) => window === focused) ?? [];
  return windowId ? { detached: true, windowId } : {};
}

/**
 * @param {any} window
 * @param {number} [wideWidth]
 */
function centre(window, wideWidth) {
  const { element } = window;
  const { clientWidth, clientHeight } = element.ownerDocument.documentElement;
  const content = element.querySelector(".window-content");
  if (wideWidth && wideWidth <= clientWidth && content.scrollHeight > content.clientHeight) {
    window.setPosition({ width: wideWidth, left: (clientWidth - wideWidth) / 2 });
  }
  window.setPosition({ top: (clientHeight - element.offsetHeight) / 2 });
}

/**
 * Foundry places a window once, by its size at that moment, and ours grow as the server answers.
 * @param {any} window
 * @param {HTMLElement} container
 */
function keepOnScreen(window, container) {
  const { documentElement, defaultView } = window.element.ownerDocument;
  const observer = new defaultView.ResizeObserver(() => {
    if (!window.rendered || window.minimized) return;
    const lowest = documentElement.clientHeight - window.element.offsetHeight - MARGIN;
    if (window.position.top > lowest) window.setPosition({ top: lowest });
  });
  observer.observe(container);
  window.addEventListener("close", () => observer.disconnect(), { once: true });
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
