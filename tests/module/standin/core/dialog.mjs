import { ApplicationV2 } from "./applications.mjs";
import { FormDataExtended } from "./form-data.mjs";
import { escapeHTML, mergeObject, parseHTML } from "./utils.mjs";

export class DialogV2 extends ApplicationV2 {
  static DEFAULT_OPTIONS = { id: "dialog-{id}", classes: ["dialog"], tag: "dialog", form: { closeOnSubmit: true } };

  /** As in core, an element given as content is copied as HTML, so its listeners are lost. */
  _initializeApplicationOptions(given) {
    const options = super._initializeApplicationOptions(given);
    if (!options.buttons?.length) throw new Error("You must define at least one entry in config.buttons");
    if (options.content?.nodeType) {
      if (options.content.tagName !== "DIV" || options.content.attributes.length) {
        throw new Error("config.content must be a <div> element with no attributes");
      }
      options.content = options.content.innerHTML;
    }
    options.buttons = Object.fromEntries(options.buttons.map((button) => [button.action, button]));
    for (const action of Object.keys(options.buttons)) options.actions[action] = DialogV2._onClickButton;
    return options;
  }

  async _renderHTML() {
    const buttons = Object.values(this.options.buttons);
    const preferred = buttons.find((button) => button.default) ?? buttons[0];
    const draw = (button) => `<button type="${button.type ?? "submit"}" data-action="${button.action}"
      class="${button.class ?? ""}" ${button === preferred ? "autofocus" : ""} ${button.disabled ? "disabled" : ""}
      ><span>${escapeHTML(game.i18n.localize(button.label))}</span></button>`;
    const form = parseHTML(`<form class="dialog-form standard-form" autocomplete="off">
      <div class="dialog-content standard-form">${this.options.content ?? ""}</div>
      <footer class="form-footer">${buttons.map(draw).join("")}</footer></form>`);
    form.addEventListener("submit", (event) => this._onSubmit(event.submitter, event));
    return form;
  }

  _replaceHTML(form, content) {
    content.replaceChildren(form);
  }

  static _onClickButton(event, target) {
    return this._onSubmit(target, event);
  }

  async _onSubmit(target, event) {
    event.preventDefault();
    const button = this.options.buttons[target?.dataset.action];
    const result = (await button?.callback?.(event, target, this)) ?? button?.action;
    await this.options.submit?.(result, this);
    return this.options.form.closeOnSubmit ? this.close({ submitted: true }) : this;
  }

  static wait({ rejectClose = false, close, render, submit, ...options } = {}) {
    return new Promise((resolve, reject) => {
      const dialog = new this({
        ...options,
        async submit(result, app) {
          await submit?.(result, app);
          resolve(result);
        },
      });
      dialog.addEventListener("close", (event) => {
        const result = close?.(event, dialog);
        if (rejectClose) reject(new Error("Dialog was dismissed without pressing a button."));
        else resolve(result ?? null);
      });
      if (render) dialog.addEventListener("render", (event) => render(event, dialog));
      dialog.render({ force: true });
    });
  }

  static prompt({ ok, buttons = [], ...options } = {}) {
    return this.wait({ ...options, buttons: [{ action: "ok", label: "Confirm", default: true, ...ok }, ...buttons] });
  }

  static input({ ok, ...options } = {}) {
    const callback = (event, button) => new FormDataExtended(button.form).object;
    return this.prompt({ ...options, ok: { callback, ...ok } });
  }

  static confirm({ yes, no, buttons = [], ...options } = {}) {
    const answers = [
      mergeObject({ action: "yes", label: "Yes", callback: () => true }, yes),
      mergeObject({ action: "no", label: "No", default: true, callback: () => false }, no),
    ];
    return this.wait({ ...options, buttons: [...answers, ...buttons] });
  }
}
