const isControl = (element) => element.matches("input, select, textarea") || element.constructor.formAssociated;

/** A form's values by name, with numbers and ticks in their own types. */
export class FormDataExtended {
  object = {};

  constructor(form) {
    for (const input of [...form.querySelectorAll("[name]")].filter(isControl)) {
      if (input.disabled || (input.type === "radio" && !input.checked)) continue;
      const isNumber = ["number", "range"].includes(input.type) || input.dataset.dtype === "Number";
      const typedValue = isNumber ? (input.value === "" ? null : Number(input.value)) : input.value;
      this.object[input.name] = input.type === "checkbox" ? input.checked : typedValue;
    }
  }

  get(name) {
    return this.object[name] ?? null;
  }

  has(name) {
    return name in this.object;
  }
}
