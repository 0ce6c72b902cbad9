// `foundry.applications.fields`, and the way a data field draws itself with it.
import { BooleanField, DataField, NumberField } from "../core/fields.mjs";

const element = (tag, properties) => Object.assign(document.createElement(tag), properties);

export function setInputAttributes(input, { name, disabled, placeholder, dataset = {} }) {
  if (name) input.setAttribute("name", name);
  if (placeholder) input.setAttribute("placeholder", placeholder);
  input.toggleAttribute("disabled", Boolean(disabled));
  Object.assign(input.dataset, dataset);
}

// Inputs travel through templates as HTML, so their state has to be in attributes.
function createInput(type, config) {
  const input = element("input", { type });
  if (type === "checkbox") input.toggleAttribute("checked", Boolean(config.value));
  else input.setAttribute("value", config.value ?? "");
  setInputAttributes(input, config);
  return input;
}

export const createCheckboxInput = (config) => createInput("checkbox", config);
export const createNumberInput = (config) => createInput("number", config);
export const createTextInput = (config) => createInput("text", config);

export function createSelectInput({ options, value: current, blank, localize, ...config }) {
  const select = element("select");
  const hasBlank = typeof blank === "string" && !options.some(({ value }) => value === "");
  for (const { value, label, selected, disabled } of hasBlank ? [{ value: "", label: blank }, ...options] : options) {
    const option = element("option", { textContent: localize ? game.i18n.localize(label) : label });
    option.setAttribute("value", value);
    option.toggleAttribute("selected", Boolean(selected) || String(value) === String(current));
    option.toggleAttribute("disabled", Boolean(disabled));
    select.append(option);
  }
  setInputAttributes(select, config);
  return select;
}

export function createFormGroup({ label, hint, classes = "", localize, input }) {
  const text = (key) => (localize ? game.i18n.localize(key) : key);
  const group = element("div", { className: `form-group ${classes}`.trim() });
  const fields = element("div", { className: "form-fields" });
  fields.append(...(input.outerHTML ? [input] : input));
  group.append(element("label", { textContent: text(label) }), fields);
  if (hint) group.append(element("p", { className: "hint", textContent: text(hint) }));
  return group;
}

Object.assign(DataField.prototype, {
  toInput(given) {
    const config = { ...given, name: given.name ?? this.fieldPath };
    if (config.input) return config.input(this, config);
    // A text that may be left out is offered as a blank choice.
    if (config.options) return createSelectInput({ blank: this.blank || !this.required ? "" : undefined, ...config });
    if (this instanceof BooleanField) return createCheckboxInput(config);
    return this instanceof NumberField ? createNumberInput(config) : createTextInput(config);
  },

  toFormGroup({ label = this.label, hint = this.hint, ...group }, input) {
    return createFormGroup({ ...group, label, hint, input: this.toInput(input) });
  },
});
