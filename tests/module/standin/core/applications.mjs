import { detached } from "./detached.mjs";
import { FormDataExtended } from "./form-data.mjs";
import { deepClone, expandObject, isPlainObject, mergeObject, parseHTML } from "./utils.mjs";

export const instances = new Map();
let lastUniqueId = 0;
let topmost = 100;

function mergeOptions(target, options) {
  for (const [key, value] of Object.entries(options)) {
    if (Array.isArray(value) && Array.isArray(target[key])) target[key].push(...value);
    else if (isPlainObject(value) && isPlainObject(target[key])) mergeOptions(target[key], value);
    else target[key] = deepClone(value);
  }
  return target;
}

export class ApplicationV2 {
  static RENDER_STATES = { ERROR: -3, CLOSING: -2, CLOSED: -1, NONE: 0, RENDERING: 1, RENDERED: 2 };

  static DEFAULT_OPTIONS = {
    id: "app-{id}",
    classes: [],
    tag: "div",
    window: {
      frame: true,
      positioned: true,
      title: "",
      icon: "",
      controls: [],
      contentTag: "section",
      contentClasses: [],
    },
    actions: {},
    form: { submitOnChange: false, closeOnSubmit: false },
    position: { width: "auto", height: "auto" },
  };

  static TABS = {};

  tabGroups = {};
  #listeners = [];
  #queue = Promise.resolve();
  #element = null;
  #state = 0;
  #windowId;

  constructor(options = {}) {
    this.options = Object.freeze(this._initializeApplicationOptions(options));
    this.position = { ...this.options.position };
  }

  static *inheritanceChain() {
    for (let Type = this; Type !== Function.prototype; Type = Object.getPrototypeOf(Type)) yield Type;
  }

  _initializeApplicationOptions(options) {
    const chain = [...this.constructor.inheritanceChain()].reverse();
    const defaults = chain.filter((Type) => Object.hasOwn(Type, "DEFAULT_OPTIONS")).map((Type) => Type.DEFAULT_OPTIONS);
    return [...defaults, options].reduce(mergeOptions, { uniqueId: String(++lastUniqueId) });
  }

  get id() {
    return this.options.id.replace("{id}", this.options.uniqueId);
  }

  get title() {
    return game.i18n.localize(this.options.window.title);
  }

  get element() {
    return this.#element;
  }

  get state() {
    return this.#state;
  }

  get rendered() {
    return this.#state === ApplicationV2.RENDER_STATES.RENDERED;
  }

  get hasFrame() {
    return this.options.window.frame;
  }

  get form() {
    if (this.options.tag === "form") return this.#element;
    return this.options.window.contentTag === "form" ? this.window.content : null;
  }

  get window() {
    const parts = ["header", "title", "content"];
    const found = parts.map((part) => [part, this.#element?.querySelector(`.window-${part}`)]);
    return { ...Object.fromEntries(found), windowId: this.#windowId };
  }

  addEventListener(type, listener, { once = false } = {}) {
    this.#listeners.push({ type, listener, once });
  }

  removeEventListener(type, listener) {
    this.#listeners.findSplice((entry) => entry.type === type && entry.listener === listener);
  }

  #announce(type, ...args) {
    for (const { listener, once } of this.#listeners.filter((entry) => entry.type === type)) {
      if (once) this.removeEventListener(type, listener);
      listener({ type, target: this });
    }
    for (const { name } of this.constructor.inheritanceChain()) Hooks.callAll(`${type}${name}`, this, ...args);
  }

  #inTurn(step) {
    const result = this.#queue.then(step);
    this.#queue = result.catch(() => {});
    return result.then(() => this);
  }

  render(options = {}) {
    return this.#inTurn(() => this.#render(typeof options === "boolean" ? { force: options } : { ...options }));
  }

  async #render(options) {
    options.isFirstRender = !this.#element;
    if (this._canRender(options) === false || (options.isFirstRender && !options.force)) return;
    this._configureRenderOptions(options);
    const context = await this._prepareContext(options);
    if (options.isFirstRender) await this._preFirstRender(context, options);
    await this._preRender(context, options);
    this.#state = ApplicationV2.RENDER_STATES.RENDERING;
    if (options.isFirstRender) {
      this.#element = await this._renderFrame(options);
      this._attachFrameListeners();
    }
    this._replaceHTML(await this._renderHTML(context, options), this.window.content ?? this.#element, options);
    if (options.isFirstRender) {
      instances.set(this.id, this);
      this._insertElement(this.#element, options);
      this.bringToFront();
    }
    if (this.hasFrame) this._updateFrame(options);
    this.#state = ApplicationV2.RENDER_STATES.RENDERED;
    if (options.isFirstRender) await this._onFirstRender(context, options);
    await this._onRender(context, options);
    if (options.position) this.setPosition(options.position);
    this.#announce("render", this.#element, context, options);
  }

  _configureRenderOptions(options) {
    if (!options.isFirstRender) return;
    options.window = { title: this.title, icon: this.options.window.icon, ...options.window };
    options.position = { ...this.position, ...options.position };
  }

  async _renderFrame() {
    const { tag, classes, window: frame } = this.options;
    const element = Object.assign(document.createElement(tag), { id: this.id });
    element.className = [frame.frame && "application", ...new Set(classes)].filterJoin(" ");
    if (tag === "dialog") element.setAttribute("open", "");
    if (frame.frame) {
      const content = document.createElement(frame.contentTag);
      content.classList.add("window-content", ...frame.contentClasses);
      const header = parseHTML(`<header class="window-header"><i class="window-icon hidden"></i>
        <h1 class="window-title"></h1><button type="button" class="header-control icon fa-solid fa-xmark"
        data-action="close" aria-label="Close Window"></button></header>`);
      element.append(header, content);
    }
    return element;
  }

  _attachFrameListeners() {
    this.#element.addEventListener("click", (event) => this.#onClick(event));
    this.form?.addEventListener("submit", (event) => this._onSubmitForm(this.options.form, event));
    this.form?.addEventListener("change", (event) => this._onChangeForm(this.options.form, event));
  }

  _insertElement(element, { window: { windowId } = {} }) {
    const opened = detached.windows.get(windowId);
    opened?.applications.set(this.id, this);
    this.#windowId = windowId;
    const page = opened?.window.document ?? document;
    page.getElementById(this.id)?.remove();
    page.body.append(element);
  }

  _updateFrame(options) {
    if (options.window?.title !== undefined) this.window.title.textContent = options.window.title;
  }

  #onClick(event) {
    const target = event.target.closest("[data-action]");
    if (!target) return undefined;
    if (target.dataset.action === "close") return this.close();
    if (target.dataset.action === "tab") return this.changeTab(target.dataset.tab, target.dataset.group);
    const action = this.options.actions[target.dataset.action] ?? this._onClickAction;
    return (action.handler ?? action).call(this, event, target);
  }

  changeTab(tab, group) {
    for (const element of this.#element.querySelectorAll(`[data-group="${group}"][data-tab]`)) {
      element.classList.toggle("active", element.dataset.tab === tab);
    }
    this.tabGroups[group] = tab;
  }

  async _onSubmitForm({ handler, closeOnSubmit }, event) {
    event.preventDefault();
    await handler?.call(this, event, this.form, new FormDataExtended(this.form));
    if (closeOnSubmit) await this.close({ submitted: true });
  }

  _onChangeForm(config, event) {
    if (config.submitOnChange) this._onSubmitForm(config, event);
  }

  close(options = {}) {
    return this.#inTurn(async () => {
      if (!this.#element) return;
      await this._preClose(options);
      this.#element.remove();
      this.#element = null;
      this.#state = ApplicationV2.RENDER_STATES.CLOSED;
      instances.delete(this.id);
      const opened = detached.windows.get(this.#windowId);
      if (opened?.applications.delete(this.id)) detached.checkEmpty(opened.window);
      this.#windowId = undefined;
      this._onClose(options);
      this.#announce("close");
    });
  }

  /** As in core, a window is placed only when this is called, by the size that it has at that moment. */
  setPosition(wanted) {
    if (!this.#element || !this.options.window.positioned) return undefined;
    const position = Object.assign(this.position, this._updatePosition({ ...this.position, ...wanted }));
    Object.assign(this.#element.style, { left: `${position.left}px`, top: `${position.top}px` });
    return position;
  }

  /** A window with no place yet is centred, and any other is moved just enough to be on the page. */
  _updatePosition({ width, height, left, top }) {
    const element = this.#element;
    const pixels = (size) => (typeof size === "number" ? `${size}px` : "");
    Object.assign(element.style, { width: pixels(width), height: pixels(height) });
    const { clientWidth, clientHeight } = element.ownerDocument.documentElement;
    const within = (room, wanted) => Math.clamp(wanted ?? room / 2, 0, Math.max(room, 0));
    return {
      ...{ width, height },
      left: within(clientWidth - element.offsetWidth, left),
      top: within(clientHeight - element.offsetHeight, top),
    };
  }

  bringToFront() {
    if (this.hasFrame) this.#element.style.zIndex = String(++topmost);
  }

  async _prepareContext() {
    return {};
  }

  _renderHTML() {
    throw new Error(`${this.constructor.name} is not renderable: it must implement _renderHTML and _replaceHTML`);
  }

  _replaceHTML() {
    ApplicationV2.prototype._renderHTML.call(this);
  }

  _canRender() {}
  _onClickAction() {}
  _onClose() {}
  async _preFirstRender() {}
  async _preRender() {}
  async _onFirstRender() {}
  async _onRender() {}
  async _preClose() {}
}

export class DocumentSheetV2 extends ApplicationV2 {
  static DEFAULT_OPTIONS = {
    tag: "form",
    classes: ["sheet"],
    form: {
      // Like core, a change to any input submits every named input in the sheet.
      handler(event, form, formData) {
        return this.document.update(this._processFormData(event, form, formData));
      },
    },
  };

  get document() {
    return this.options.document;
  }

  get title() {
    return this.document.name;
  }

  get isEditable() {
    return this.document.isOwner;
  }

  async _prepareContext() {
    const { document, isEditable: editable } = this;
    return { document, editable, source: document._source, fields: document.schema.fields, rootId: this.id };
  }

  _processFormData(event, form, formData) {
    return expandObject(formData.object);
  }

  submit({ updateData } = {}) {
    const submitted = this._processFormData(null, this.form, new FormDataExtended(this.form));
    return this.document.update(mergeObject(submitted, updateData));
  }

  async _onFirstRender() {
    this.document.apps[this.id] = this;
  }

  _onClose() {
    delete this.document.apps[this.id];
  }
}

export class ActorSheetV2 extends DocumentSheetV2 {
  get actor() {
    return this.document;
  }

  get token() {
    return this.document.token;
  }
}
