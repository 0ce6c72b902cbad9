// dnd5e's own usage dialog is drawn, and then answered as a user would: through its fields and its buttons.
import { FormDataExtended } from "../core/form-data.mjs";
import { host } from "../core/host.mjs";

/** What `answers.usage` is given to look at the dialog and fill it in. */
class UsageForm {
  #dialog;

  constructor(dialog) {
    this.#dialog = dialog;
  }

  get element() {
    return this.#dialog.element;
  }

  /** The value of each field by its name, hidden ones included. */
  get values() {
    return new FormDataExtended(this.element).object;
  }

  /** The labels of a select's choices, by their values. Those that are disabled are left out. */
  choices(name) {
    const offered = [...this.#control(name).querySelectorAll("option")].filter(({ disabled }) => !disabled);
    return Object.fromEntries(offered.map(({ value, textContent }) => [value, textContent]));
  }

  /** Sets fields in order. A select takes a value or a label. The dialog redraws itself after each. */
  async fill(values) {
    for (const [name, value] of Object.entries(values)) {
      const control = this.#control(name);
      if (control.checked === value) continue;
      const redrawn = new Promise((resolve) => this.#dialog.addEventListener("render", resolve, { once: true }));
      if (typeof value === "boolean") control.click();
      else {
        control.value = control.matches("select") ? this.#choice(name, String(value)) : String(value);
        control.dispatchEvent(new Event("change", { bubbles: true }));
      }
      await redrawn;
    }
  }

  #control(name) {
    const control = this.element.querySelector(`[name="${name}"]:not([type="hidden"])`);
    if (!control) throw new Error(`The usage dialog does not offer ${name}, only ${Object.keys(this.values)}`);
    return control;
  }

  #choice(name, wanted) {
    const choices = this.choices(name);
    const found = Object.entries(choices).find((choice) => choice.includes(wanted));
    if (!found) throw new Error(`${name} does not offer ${wanted}, only ${JSON.stringify(choices)}`);
    return found[0];
  }
}

async function answer(dialog) {
  const configured = () => JSON.stringify({ ...dialog.config, event: null });
  const form = new UsageForm(dialog);
  const [before, shown] = [configured(), form.element.querySelector("[data-application-part]")];
  const isAccepted = (await host.answers.usage?.(dialog.options.activity, dialog.config, form)) !== false;
  if (!dialog.rendered) return;
  // An answer that edited the configuration itself must see that in the fields, or they would undo it.
  if (shown.isConnected && configured() !== before) await dialog.render();
  form.element.querySelector(`[data-action="${isAccepted ? "use" : "close"}"]`).click();
}

export function answerUsageDialogs(ActivityUsageDialog) {
  const { render } = ActivityUsageDialog.prototype;
  ActivityUsageDialog.prototype.render = async function (options) {
    const isOpening = !this.element && options?.force;
    try {
      await render.call(this, options);
    } catch (error) {
      // dnd5e would wait for ever, and the test would time out with no cause given.
      Hooks.onError("dnd5e's usage dialog", error);
    }
    if (!isOpening) return this;
    host.systemDialogs.push("usage");
    answer(this).catch((error) => (Hooks.onError("answering dnd5e's usage dialog", error), this.close()));
    return this;
  };
}
