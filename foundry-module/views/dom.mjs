/** Builds DOM nodes. A string child is always text, never markup. */

/** @typedef {Node | string | number | null | undefined | false | unknown[]} Child An array holds children again. */

const PROPERTIES = new Set(["value", "checked"]);

/**
 * `on…` attributes are listeners, `style` is an object of CSS properties, and null or false leaves an attribute out.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, any> | null} [attrs]
 * @param {Child[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function el(tag, attrs, ...children) {
  const node = document.createElement(tag);
  // Children first, since a select's value needs its options.
  node.append(...nodes(children));
  for (const [name, value] of Object.entries(attrs ?? {})) {
    if (value == null) continue;
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (name === "style") for (const key in value) node.style.setProperty(key, String(value[key]));
    else if (PROPERTIES.has(name)) Object.assign(node, { [name]: value });
    else if (name.startsWith("aria-")) node.setAttribute(name, String(value));
    else if (value !== false) node.setAttribute(name, value === true ? "" : String(value));
  }
  return node;
}

/** @type {(classes: string, ...children: Child[]) => HTMLElement} */
export const div = (classes, ...children) => el("div", { class: classes }, children);
export const buttonRow = (/** @type {Child[]} */ ...children) => div("lw-buttons", children);
export const hint = (/** @type {Child[]} */ ...children) => el("p", { class: "lw-hint" }, children);
export const pill = (/** @type {Child} */ label) => el("span", { class: "lw-tag" }, label);

/**
 * @param {Child[]} children
 * @returns {Array<Node | string>}
 */
function nodes(children) {
  return children.flatMap((child) => {
    if (Array.isArray(child)) return nodes(/** @type {Child[]} */ (child));
    if (child == null || child === false || child === "") return [];
    return [typeof child === "object" ? child : String(child)];
  });
}

/**
 * Replace a node's children. Keyboard focus moves to the new control that matches the one that had it.
 * @param {HTMLElement} node
 * @param {Child[]} children
 */
export function fill(node, ...children) {
  const focused = node.ownerDocument.activeElement;
  const wanted = focused && focused !== node && node.contains(focused) ? identity(focused) : null;
  node.replaceChildren(...nodes(children));
  if (wanted === null || !focused) return;
  const controls = /** @type {HTMLElement[]} */ ([
    ...node.querySelectorAll("button, input, select, textarea, summary"),
  ]);
  const successor = controls.includes(/** @type {HTMLElement} */ (focused))
    ? /** @type {HTMLElement} */ (focused)
    : controls.find((control) => identity(control) === wanted);
  if (!successor && !node.hasAttribute("tabindex")) node.tabIndex = -1;
  (successor ?? node).focus({ preventScroll: true });
}

/** @param {Element} control */
function identity(control) {
  const own = ["name", "data-action", "data-value"].map((name) => control.getAttribute(name));
  return [control.tagName, control.closest("[data-key]")?.getAttribute("data-key"), ...own].join("|");
}

let lastId = 0;

export function uniqueId() {
  return `lw-${++lastId}`;
}

/**
 * A button that ignores clicks while its last one is still at work.
 * @param {Child} label
 * @param {string} action
 * @param {() => unknown} onClick
 * @param {Record<string, any>} [attrs]
 */
export function button(label, action, onClick, attrs = {}) {
  // data-keyboard-focus keeps Foundry's own key bindings off Tab and Space.
  const defaults = { type: "button", "data-action": action, "data-keyboard-focus": "true" };
  const node = el("button", { ...defaults, ...attrs, class: `lw-button ${attrs.class ?? ""}`.trim() }, label);
  node.addEventListener("click", async (event) => {
    // Foundry's window would treat data-action as one of its own actions.
    event.stopPropagation();
    if (node.hasAttribute("aria-busy")) return;
    const work = onClick();
    if (!(work instanceof Promise)) return;
    node.setAttribute("aria-busy", "true");
    await work.finally(() => node.removeAttribute("aria-busy"));
  });
  return node;
}

/** A place for the last error, read out when it appears. */
export function problemLine() {
  const node = el("p", { class: "lw-problem", role: "alert", hidden: true });
  /** @param {unknown} [error] Left out, it clears the line. */
  const show = (error) => {
    node.textContent = error instanceof Error ? error.message : String(error ?? "");
    node.hidden = !node.textContent;
  };
  /**
   * @template T
   * @param {() => T | Promise<T>} work
   * @returns {Promise<T | undefined>} Undefined if it failed.
   */
  const attempt = async (work) => {
    show();
    try {
      return await work();
    } catch (error) {
      return void show(error);
    }
  };
  return { node, show, attempt };
}

/**
 * Enter in a field confirms, and Escape cancels.
 * @param {() => void} confirm
 * @param {() => void} cancel
 * @returns {(event: KeyboardEvent) => void}
 */
export function dialogKeys(confirm, cancel) {
  return (event) => {
    const inField = /** @type {Element} */ (event.target).tagName === "INPUT";
    if (event.isComposing || !(event.key === "Escape" || (event.key === "Enter" && inField))) return;
    event.preventDefault();
    event.stopPropagation();
    if (event.key === "Escape") cancel();
    else confirm();
  };
}
